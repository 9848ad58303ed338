//! What a page is told about its device, place, time and network. `open` and `emulate` share these flags.

use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::geometry::Size;
use foveal_core::text::excerpt;
use jiff::{Timestamp, civil, tz::Offset};
use serde::{Deserialize, Serialize};

use crate::devices::Device;
use crate::permissions::Permission;

const LONGEST_VIEWPORT_SIDE: u32 = 8192;
/// Each with whether it reaches the user's own devices.
const PAGE_PERMISSIONS: [(&str, bool); 10] = [
    ("geolocation", true),
    ("notifications", false),
    ("camera", true),
    ("microphone", true),
    ("clipboard-read", true),
    ("clipboard-write", true),
    ("midi", true),
    ("background-sync", false),
    ("persistent-storage", false),
    ("storage-access", false),
];
const THROTTLES: [(&str, Throttle); 4] = [
    ("slow-3g", Throttle { latency_ms: 2000, down_kbps: 400, up_kbps: 400 }),
    ("3g", Throttle { latency_ms: 560, down_kbps: 1440, up_kbps: 675 }),
    ("4g", Throttle { latency_ms: 165, down_kbps: 8100, up_kbps: 1350 }),
    ("none", Throttle { latency_ms: 0, down_kbps: 0, up_kbps: 0 }),
];

// What is not set stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct Emulation {
    /// A phone or tablet, such as "Pixel 7" or "iPhone 15 landscape", on which a click is a tap
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// The size of the page in CSS pixels [default: 1440x900]
    #[arg(long, value_name = "WxH")]
    pub viewport: Option<Size>,
    /// The number of device pixels per CSS pixel, from 0.5 to 4 [default: 1]
    #[arg(long, value_name = "N")]
    pub scale: Option<f64>,
    /// The language and region, such as de-DE
    #[arg(long, value_name = "TAG")]
    pub locale: Option<String>,
    /// The time zone, such as Europe/Lisbon
    #[arg(long, value_name = "ZONE")]
    pub timezone: Option<String>,
    /// The colour scheme that the page is told to prefer
    #[arg(long, value_name = "SCHEME")]
    pub color_scheme: Option<ColorScheme>,
    /// The device's place, which pages may then ask for
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
    pub geolocation: Option<String>,
    /// Grant a permission, such as notifications, or refuse it with NAME=denied; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub permission: Vec<String>,
    /// Cut the network off; `--offline false` brings it back
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    pub offline: Option<bool>,
    /// Slow the network down: slow-3g, 3g, 4g, a number of kilobits a second, or none
    #[arg(long, num_args = 0..=1, default_missing_value = "3g", value_name = "SPEED")]
    pub throttle: Option<String>,
    /// The style sheets to use
    #[arg(long, value_name = "MEDIUM")]
    pub media: Option<Media>,
    /// Tell the page that its user prefers less motion
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    pub reduced_motion: Option<bool>,
    /// Stop the page's clock at this moment, such as 2030-01-31T09:00:00Z; its timers still run
    #[arg(long, value_name = "TIME")]
    pub time: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Emulate {
    #[command(flatten)]
    #[serde(flatten)]
    pub emulation: Emulation,
    /// First end all emulation, also that of `open`
    #[arg(long)]
    pub reset: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Media {
    Screen,
    Print,
}

/// A speed of 0 is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Throttle {
    pub latency_ms: u32,
    pub down_kbps: u32,
    pub up_kbps: u32,
}

impl Emulate {
    /// Returns what holds after this command.
    pub fn applied_to(&self, old: &Emulation) -> Emulation {
        if self.reset { self.emulation.clone() } else { old.overridden_by(&self.emulation) }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let hint = "give a flag, such as --device \"Pixel 7\", --offline or --reset";
        refuse_if(*self == Self::default(), "there is nothing to emulate", hint)?;
        self.emulation.validate()
    }
}

impl Emulation {
    /// A new device brings its own screen.
    pub fn overridden_by(&self, new: &Self) -> Self {
        let (old, new) = (self.clone(), new.clone());
        Self {
            viewport: new.viewport.or(old.viewport.filter(|_| new.device.is_none())),
            scale: new.scale.or(old.scale.filter(|_| new.device.is_none())),
            device: new.device.or(old.device),
            locale: new.locale.or(old.locale),
            timezone: new.timezone.or(old.timezone),
            color_scheme: new.color_scheme.or(old.color_scheme),
            geolocation: new.geolocation.or(old.geolocation),
            permission: old
                .permission
                .iter()
                .filter(|it| !new.permission.contains(it))
                .chain(&new.permission)
                .cloned()
                .collect(),
            offline: new.offline.or(old.offline),
            throttle: new.throttle.or(old.throttle),
            media: new.media.or(old.media),
            reduced_motion: new.reduced_motion.or(old.reduced_motion),
            time: new.time.or(old.time),
        }
    }

    pub fn device(&self) -> Result<Option<Device>> {
        self.device.as_deref().map(Device::named).transpose()
    }

    /// Returns the latitude and the longitude.
    pub fn place(&self) -> Result<Option<[f64; 2]>> {
        let parse = |text: &str| {
            let (latitude, longitude) = text.split_once(',')?;
            let place = [latitude.trim().parse::<f64>().ok()?, longitude.trim().parse().ok()?];
            (place[0].abs() <= 90.0 && place[1].abs() <= 180.0).then_some(place)
        };
        let hint = "give a latitude from -90 to 90 and a longitude from -180 to 180, such as 38.72,-9.14";
        let refusal = || Error::bad_input("--geolocation is not a place", hint);
        self.geolocation.as_deref().map(|text| parse(text).ok_or_else(refusal)).transpose()
    }

    /// Returns each permission's name and whether it is granted. Of two with one name, the later counts.
    pub fn page_permissions(&self) -> Result<Vec<(&'static str, bool)>> {
        let parse = |given: &String| {
            let (name, state) = given.split_once('=').unwrap_or((given, "granted"));
            let known =
                PAGE_PERMISSIONS.iter().find(|it| it.0 == name && matches!(state, "granted" | "denied"));
            known.map(|it| (it.0, state == "granted")).ok_or_else(|| {
                let names = PAGE_PERMISSIONS.map(|it| it.0).join(", ");
                Error::bad_input(
                    format!("{} is not a permission", excerpt(given)),
                    format!("give NAME or NAME=denied, with one of: {names}"),
                )
            })
        };
        self.geolocation
            .iter()
            .map(|_| Ok(("geolocation", true)))
            .chain(self.permission.iter().map(parse))
            .collect()
    }

    pub fn speed(&self) -> Result<Throttle> {
        let given = self.throttle.as_deref().unwrap_or("none").to_lowercase().replace([' ', '_'], "-");
        let name = match given.as_str() {
            "fast-3g" | "slow-4g" => "3g",
            "fast-4g" => "4g",
            name => name,
        };
        let by_number =
            name.parse().ok().map(|kbps| Throttle { latency_ms: 0, down_kbps: kbps, up_kbps: kbps });
        THROTTLES.iter().find(|it| it.0 == name).map(|it| it.1).or(by_number).ok_or_else(|| {
            Error::bad_input(
                format!("{} is not a speed", excerpt(name)),
                "give slow-3g, 3g, 4g, a number of kilobits a second, or none",
            )
        })
    }

    /// Returns the milliseconds since 1970. A time with no offset is in UTC.
    pub fn fixed_time(&self) -> Result<Option<i64>> {
        let parse = |text: &str| {
            let in_utc = || Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
            let time = text.parse::<Timestamp>().ok().or_else(in_utc).map(Timestamp::as_millisecond);
            time.ok_or_else(|| {
                Error::bad_input(
                    format!("{} is not a time", excerpt(text)),
                    "give one such as 2030-01-31 or 2030-01-31T09:00:00+01:00",
                )
            })
        };
        self.time.as_deref().map(parse).transpose()
    }

    /// Returns what a model must be allowed for these flags.
    pub(crate) fn permissions(&self) -> Vec<(Permission, &'static str)> {
        let is_real = |(name, is_granted): (&str, bool)| {
            is_granted
                && PAGE_PERMISSIONS.contains(&(name, true))
                && !(name == "geolocation" && self.geolocation.is_some())
        };
        let reaches_a_device = self.page_permissions().unwrap_or_default().into_iter().any(is_real);
        Vec::from_iter(
            reaches_a_device.then_some((Permission::Desktop, "give a page your own devices or place")),
        )
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.device()?;
        self.place()?;
        self.page_permissions()?;
        self.speed()?;
        self.fixed_time()?;
        let is_tag = |tag: &str| {
            tag.split(['-', '_'])
                .all(|part| (2..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()))
        };
        refuse_if(
            self.locale.as_deref().is_some_and(|tag| !is_tag(tag)),
            "--locale is not a language tag",
            "give one such as en-GB or de-DE",
        )?;
        refuse_if(
            self.scale.is_some_and(|scale| !(0.5..=4.0).contains(&scale)),
            "--scale is out of range",
            "give 0.5 to 4, such as 1.25 or 2",
        )?;
        match self.viewport {
            Some(size) if size.width.max(size.height) > LONGEST_VIEWPORT_SIDE => {
                Err(Error::new(Code::TooLarge, format!("a viewport of {size} is too large"))
                    .hint(format!("each side may be up to {LONGEST_VIEWPORT_SIDE} pixels")))
            }
            _ => Ok(()),
        }
    }
}
