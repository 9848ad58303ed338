//! The phones and tablets that `--device` names.

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_core::text::{closest, excerpt};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    /// With the model's code in the user agent.
    AndroidPhone(&'static str),
    AndroidTablet(&'static str),
    IPhone,
    IPad,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Device {
    pub name: &'static str,
    /// In CSS pixels.
    pub screen: Size,
    pub scale: f64,
    pub system: System,
}

const fn device(name: &'static str, width: u32, height: u32, scale: f64, system: System) -> Device {
    Device { name, screen: Size { width, height }, scale, system }
}

const DEVICES: [Device; 20] = [
    device("Pixel 5", 393, 851, 2.75, System::AndroidPhone("Pixel 5")),
    device("Pixel 7", 412, 915, 2.625, System::AndroidPhone("Pixel 7")),
    device("Pixel 8", 412, 915, 2.625, System::AndroidPhone("Pixel 8")),
    device("Pixel 9", 412, 923, 2.625, System::AndroidPhone("Pixel 9")),
    device("Galaxy S24", 360, 780, 3.0, System::AndroidPhone("SM-S921B")),
    device("Galaxy Tab S9", 800, 1280, 2.0, System::AndroidTablet("SM-X710")),
    device("iPhone SE", 375, 667, 2.0, System::IPhone),
    device("iPhone 12", 390, 844, 3.0, System::IPhone),
    device("iPhone 13", 390, 844, 3.0, System::IPhone),
    device("iPhone 14", 390, 844, 3.0, System::IPhone),
    device("iPhone 15", 393, 852, 3.0, System::IPhone),
    device("iPhone 15 Pro", 393, 852, 3.0, System::IPhone),
    device("iPhone 15 Pro Max", 430, 932, 3.0, System::IPhone),
    device("iPhone 16", 393, 852, 3.0, System::IPhone),
    device("iPhone 16 Pro", 402, 874, 3.0, System::IPhone),
    device("iPad", 810, 1080, 2.0, System::IPad),
    device("iPad Mini", 768, 1024, 2.0, System::IPad),
    device("iPad Air", 820, 1180, 2.0, System::IPad),
    device("iPad Pro 11", 834, 1194, 2.0, System::IPad),
    device("iPad Pro 13", 1032, 1376, 2.0, System::IPad),
];

impl Device {
    /// Case, spaces and hyphens do not matter. A name that ends in "landscape" turns the device on its side.
    pub fn named(name: &str) -> Result<Self> {
        let plain = |text: &str| text.replace([' ', '-', '_'], "").to_lowercase();
        let whole = plain(name);
        let model = whole.strip_suffix("landscape").unwrap_or(&whole);
        let found = DEVICES.into_iter().find(|it| plain(it.name) == model).ok_or_else(|| {
            let names = DEVICES.map(|it| it.name);
            let guess = closest(name, names.into_iter()).map(|it| it + " ").unwrap_or_default();
            let hint =
                format!("{guess}The devices are {}, each also with \"landscape\" after it", names.join(", "));
            Error::bad_input(format!("there is no device {}", excerpt(name)), hint)
        })?;
        let turned = Size { width: found.screen.height, height: found.screen.width };
        Ok(Self { screen: if model == whole { found.screen } else { turned }, ..found })
    }

    /// `chrome` is the browser's major version.
    pub fn user_agent(&self, chrome: &str) -> String {
        let android = |model: &str, form: &str| {
            format!(
                "Mozilla/5.0 (Linux; Android 14; {model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chrome}.0.0.0 {form}Safari/537.36"
            )
        };
        let apple = |model: &str| {
            format!(
                "Mozilla/5.0 ({model} 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
            )
        };
        match self.system {
            System::AndroidPhone(model) => android(model, "Mobile "),
            System::AndroidTablet(model) => android(model, ""),
            System::IPhone => apple("iPhone; CPU iPhone OS"),
            System::IPad => apple("iPad; CPU OS"),
        }
    }
}
