//! What `open` and `emulate` set on every tab, frame and worker, as the calls that put it into effect.

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_protocol::command::{Emulation, Media};
use foveal_protocol::devices::{Device, System};
use serde_json::{Value, json};

use super::{CdpError, Interception, Session};
use crate::bundle;

type Call = (&'static str, Value);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionKind {
    Tab,
    /// A frame that runs in a process of its own.
    Frame,
    Worker,
}

/// What is not set stays as the browser has it. The emulation has been validated.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The size of a page in a browser with no window.
    pub usual_viewport: Option<Size>,
    pub emulation: Emulation,
    pub insecure: bool,
    pub interception: Interception,
    /// The browser's major version, once a device has needed it.
    pub version: String,
}

impl Settings {
    pub fn device(&self) -> Option<Device> {
        self.emulation.device().ok()?
    }

    pub fn viewport(&self) -> Option<Size> {
        self.emulation.viewport.or(self.device().map(|it| it.screen)).or(self.usual_viewport)
    }

    /// Applies to a tab what differs from `old`, and fails if the browser refuses it.
    pub async fn apply_changes(&self, old: &Self, tab: &Session) -> Result<()> {
        for (method, params) in self.changes(old, SessionKind::Tab) {
            match tab.run(method, params).await {
                Err(CdpError::Refused(why)) if why.contains("Invalid") => {
                    return Err(Error::bad_input(why, "check --locale and --timezone"));
                }
                Err(CdpError::Refused(why)) if why.contains("already in effect") => {}
                other => other?,
            }
        }
        Ok(())
    }

    /// Sends what differs from `old`, and ignores the responses.
    pub fn post_changes(&self, old: &Self, session: &Session, kind: SessionKind) {
        self.changes(old, kind).into_iter().for_each(|(method, params)| session.post(method, params));
    }

    fn changes(&self, old: &Self, kind: SessionKind) -> Vec<Call> {
        let old = old.calls(kind);
        self.calls(kind).into_iter().filter(|call| !old.contains(call)).collect()
    }

    /// Returns a call for every setting, also for one that is not set, so that a change can undo it.
    fn calls(&self, kind: SessionKind) -> Vec<Call> {
        let emulation = &self.emulation;
        let clock =
            format!("({})({})", *bundle::FIX_CLOCK, json!(emulation.fixed_time().unwrap_or_default()));
        let mut calls = Vec::from(self.interception.calls());
        calls.push(self.network_conditions());
        if kind == SessionKind::Worker {
            calls.push(("Runtime.evaluate", json!({"expression": clock})));
            return calls;
        }
        if kind == SessionKind::Tab {
            calls.extend([
                self.screen(),
                ("Security.setIgnoreCertificateErrors", json!({"ignore": self.insecure})),
            ]);
        }
        let locale = emulation.locale.as_ref().map(|tag| tag.replace('_', "-"));
        let preferences = [
            emulation.color_scheme.map(|it| json!({"name": "prefers-color-scheme", "value": it})),
            emulation.reduced_motion.map(|is_on| json!({"name": "prefers-reduced-motion", "value": if is_on { "reduce" } else { "no-preference" }})),
        ];
        let media = if emulation.media == Some(Media::Print) { "print" } else { "" };
        calls.extend([
            (
                "Emulation.setTouchEmulationEnabled",
                json!({"enabled": self.device().is_some(), "maxTouchPoints": 5}),
            ),
            ("Emulation.setLocaleOverride", json!({"locale": locale.as_deref().unwrap_or_default()})),
            self.user_agent(locale),
            (
                "Emulation.setTimezoneOverride",
                json!({"timezoneId": emulation.timezone.as_deref().unwrap_or_default()}),
            ),
            (
                "Emulation.setEmulatedMedia",
                json!({"media": media, "features": Vec::from_iter(preferences.into_iter().flatten())}),
            ),
            match emulation.place().unwrap_or_default() {
                Some([latitude, longitude]) => (
                    "Emulation.setGeolocationOverride",
                    json!({"latitude": latitude, "longitude": longitude, "accuracy": 10}),
                ),
                None => ("Emulation.clearGeolocationOverride", json!({})),
            },
            // A later script overrides an earlier one.
            ("Page.addScriptToEvaluateOnNewDocument", json!({"source": clock, "runImmediately": true})),
        ]);
        calls
    }

    fn screen(&self) -> Call {
        let (device, viewport) = (self.device(), self.viewport());
        let scale = self.emulation.scale.or(device.map(|it| it.scale));
        if viewport.is_none() && scale.is_none() {
            return ("Emulation.clearDeviceMetricsOverride", json!({}));
        }
        // A size of zero keeps the window's own size.
        let Size { width, height } = viewport.unwrap_or(Size { width: 0, height: 0 });
        let mut metrics =
            json!({"width": width, "height": height, "screenWidth": width, "screenHeight": height});
        (metrics["deviceScaleFactor"], metrics["mobile"]) =
            (scale.unwrap_or(0.0).into(), device.is_some().into());
        if device.is_some() {
            let (kind, angle) =
                if width > height { ("landscapePrimary", 90) } else { ("portraitPrimary", 0) };
            metrics["screenOrientation"] = json!({"type": kind, "angle": angle});
        }
        ("Emulation.setDeviceMetricsOverride", metrics)
    }

    fn user_agent(&self, locale: Option<String>) -> Call {
        let mut params = json!({"userAgent": "", "acceptLanguage": locale.unwrap_or_default()});
        if let Some(device) = self.device() {
            let (platform, model, navigator_platform) = match device.system {
                System::AndroidPhone(model) | System::AndroidTablet(model) => {
                    ("Android", model, "Linux armv81")
                }
                System::IPhone => ("iOS", "iPhone", "iPhone"),
                System::IPad => ("iOS", "iPad", "iPad"),
            };
            let is_a_phone = matches!(device.system, System::AndroidPhone(_) | System::IPhone);
            (params["userAgent"], params["platform"]) =
                (device.user_agent(&self.version).into(), navigator_platform.into());
            params["userAgentMetadata"] = json!({"platform": platform, "platformVersion": "", "architecture": "", "model": model, "mobile": is_a_phone});
        }
        ("Emulation.setUserAgentOverride", params)
    }

    fn network_conditions(&self) -> Call {
        let speed = self.emulation.speed().unwrap_or_default();
        let bytes_a_second = |kbps: u32| if kbps == 0 { -1 } else { i64::from(kbps) * 125 };
        let params = json!({
            "offline": self.emulation.offline.unwrap_or(false),
            "latency": speed.latency_ms,
            "downloadThroughput": bytes_a_second(speed.down_kbps),
            "uploadThroughput": bytes_a_second(speed.up_kbps),
        });
        ("Network.emulateNetworkConditions", params)
    }
}
