//! Turns the settings of a browser into Playwright's: those of `open`, and the steps `emulate`, `route`, `cookies` and `storage`.

use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_protocol::command::{Emulate, Emulation, parse_headers};
use serde_json::{Map, Value, json};

use super::Writer;
use super::actions::options;
use super::literals::quoted;

const USUAL_VIEWPORT: Size = Size { width: 1440, height: 900 };
/// A test cannot know the version of the browser that it will get, and pages hardly look at it.
const CHROME_VERSION: &str = "140";

fn size(Size { width, height }: Size) -> String {
    format!("{{ width: {width}, height: {height} }}")
}

impl Writer<'_> {
    /// Returns the options of `test.use`, and the test's first lines.
    pub(super) fn options(&self, start: &Value, emulation: &Emulation) -> Result<(Vec<String>, Vec<String>)> {
        let (device, value) =
            (emulation.device()?, |key: &str| start.get(key).map(|it| self.literals.of(it)));
        let all = [
            ("baseURL", self.origin.as_ref().map(|it| format!("process.env.BASE_URL ?? {}", quoted(it)))),
            (
                "viewport",
                Some(size(emulation.viewport.or(device.map(|it| it.screen)).unwrap_or(USUAL_VIEWPORT))),
            ),
            ("deviceScaleFactor", emulation.scale.or(device.map(|it| it.scale)).map(|it| it.to_string())),
            ("userAgent", device.map(|it| quoted(&it.user_agent(CHROME_VERSION)))),
            ("isMobile", device.map(|_| "true".into())),
            ("hasTouch", device.map(|_| "true".into())),
            ("locale", value("locale")),
            ("timezoneId", value("timezone")),
            ("ignoreHTTPSErrors", value("insecure")),
            ("storageState", value("state")),
        ];
        let mut lines = self
            .emulation(&Emulation { viewport: None, device: None, ..emulation.clone() })
            .unwrap_or_default();
        lines.extend(start["url"].as_str().filter(|it| *it != "about:blank").map(|url| self.goto(url)));
        Ok((all.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect(), lines))
    }

    /// Of a device, only the size can change in the middle of a test.
    fn emulation(&self, it: &Emulation) -> Option<Vec<String>> {
        let granted =
            Vec::from_iter(it.page_permissions().ok()?.into_iter().filter(|it| it.1).map(|it| it.0));
        let media = options([
            ("media", it.media.map(|it| json!(it).to_string())),
            ("colorScheme", it.color_scheme.map(|it| json!(it).to_string())),
            (
                "reducedMotion",
                it.reduced_motion.map(|is_on| quoted(if is_on { "reduce" } else { "no-preference" })),
            ),
        ]);
        let lines = [
            it.viewport
                .or(it.device().ok()?.map(|it| it.screen))
                .map(|it| format!("await page.setViewportSize({});", size(it))),
            (!media.is_empty()).then(|| format!("await page.emulateMedia({media});")),
            (!granted.is_empty()).then(|| format!("await context.grantPermissions({});", json!(granted))),
            it.place().ok()?.map(|[latitude, longitude]| {
                format!("await context.setGeolocation({{ latitude: {latitude}, longitude: {longitude} }});")
            }),
            it.fixed_time().ok()?.map(|ms| format!("await page.clock.setFixedTime({ms});")),
            it.offline.map(|is_on| format!("await context.setOffline({is_on});")),
        ];
        Some(lines.into_iter().flatten().collect())
    }

    pub(super) fn setting(&self, name: &str, keys: &Value) -> Option<Vec<String>> {
        let texts = |key: &str| {
            Vec::from_iter(
                keys[key]
                    .as_array()
                    .map_or(std::slice::from_ref(&keys[key]), Vec::as_slice)
                    .iter()
                    .filter_map(Value::as_str),
            )
        };
        let pairs = || {
            texts("set")
                .into_iter()
                .filter_map(|it| it.split_once('='))
                .map(|(name, value)| [name, value].map(|it| self.literals.string(it)))
        };
        let removed = || texts("delete").into_iter().map(|it| self.literals.string(it));
        let is_cleared = keys["clear"] == true;
        match name {
            "emulate" => {
                let mut all = Map::from_iter([("reset".into(), false.into())]);
                all.extend(keys.as_object()?.clone());
                let Emulate { emulation, reset } = serde_json::from_value(all.into()).ok()?;
                let usual = Emulation {
                    viewport: Some(USUAL_VIEWPORT),
                    offline: Some(false),
                    ..Emulation::default()
                };
                let resetting = reset.then(|| {
                    "await page.emulateMedia({ media: null, colorScheme: null, reducedMotion: null });".into()
                });
                Some(
                    resetting
                        .into_iter()
                        .chain(self.emulation(&if reset {
                            usual.overridden_by(&emulation)
                        } else {
                            emulation
                        })?)
                        .collect(),
                )
            }
            "route" => self.route(keys),
            "cookies" => {
                let place = keys["domain"].as_str().map_or("url: new URL(page.url()).origin".into(), |it| {
                    format!("domain: {}, path: \"/\"", quoted(it))
                });
                let lines = is_cleared.then(|| "await context.clearCookies();".into()).into_iter();
                let lines = lines
                    .chain(removed().map(|name| format!("await context.clearCookies({{ name: {name} }});")));
                Some(
                    lines
                        .chain(pairs().map(|[name, value]| {
                            format!(
                                "await context.addCookies([{{ name: {name}, value: {value}, {place} }}]);"
                            )
                        }))
                        .collect(),
                )
            }
            "storage" => {
                let store = if keys["kind"] == "session" { "sessionStorage" } else { "localStorage" };
                let lines =
                    is_cleared.then(|| format!("await page.evaluate(() => {store}.clear());")).into_iter();
                let lines =
                    lines.chain(removed().map(|name| {
                        format!("await page.evaluate((name) => {store}.removeItem(name), {name});")
                    }));
                Some(lines.chain(pairs().map(|[name, value]| format!("await page.evaluate(([name, value]) => {store}.setItem(name, value), [{name}, {value}]);"))).collect())
            }
            _ => None,
        }
    }

    fn route(&self, keys: &Value) -> Option<Vec<String>> {
        let value = |key: &str| keys.get(key).map(|it| self.literals.of(it));
        let pattern = self.literals.url_pattern(keys["url"].as_str().unwrap_or("*"));
        if keys["clear"] == true {
            return Some(vec![if keys.get("url").is_some() {
                format!("await context.unroute({pattern});")
            } else {
                "await context.unrouteAll();".into()
            }]);
        }
        if let Some(file) = value("har") {
            let otherwise = quoted(if keys["abort"] == true { "abort" } else { "fallback" });
            return Some(vec![format!(
                "await context.routeFromHAR({file}, {{ url: {pattern}, notFound: {otherwise} }});"
            )]);
        }
        let headers = |key: &str, own: &str| {
            let given =
                parse_headers(&serde_json::from_value::<Vec<String>>(keys.get(key)?.clone()).ok()?).ok()?;
            let given = given.iter().map(|(name, value)| {
                format!("{}: {}", quoted(&name.to_lowercase()), self.literals.string(value))
            });
            Some(format!("{{ {own}{} }}", Vec::from_iter(given).join(", ")))
        };
        let mut body = Vec::new();
        body.extend(keys["method"].as_str().map(|it| {
            format!(
                "if (route.request().method() !== {}) return route.fallback();",
                quoted(&it.to_uppercase())
            )
        }));
        body.extend(value("delay").map(|ms| format!("await new Promise((done) => setTimeout(done, {ms}));")));
        let sent = options([("headers", headers("request_header", "...route.request().headers(), "))]);
        let is_json = keys["body"].as_str().is_some_and(|it| it.starts_with(['{', '[']));
        if keys["abort"] == true {
            body.push("await route.abort();".into());
        } else if ["status", "body", "file"].iter().any(|key| keys.get(key).is_some()) {
            let kind = is_json.then(|| quoted("application/json"));
            let answer = options([
                ("status", value("status")),
                ("contentType", kind),
                ("headers", headers("header", "")),
                ("body", value("body")),
                ("path", value("file")),
            ]);
            body.push(format!("await route.fulfill({answer});"));
        } else if let Some(changed) = headers("header", "...response.headers(), ") {
            body.extend([
                format!("const response = await route.fetch({sent});"),
                format!("await route.fulfill({{ response, headers: {changed} }});"),
            ]);
        } else {
            body.push(format!("await route.continue({sent});"));
        }
        let times = value("times").map(|it| format!(", {{ times: {it} }}")).unwrap_or_default();
        let (first, last) =
            (format!("await context.route({pattern}, async (route) => {{"), format!("}}{times});"));
        Some([first].into_iter().chain(body.iter().map(|it| format!("  {it}"))).chain([last]).collect())
    }
}
