//! Records where a run began, and finds the way back there for a replay.

use foveal_client::{to_url, without_login, working_folder};
use foveal_core::error::{Error, Result};
use foveal_protocol::command::{DesktopArgs, Emulation, Open};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::{Position, Url};

use crate::record::Run;
use crate::session::RunSession;

type Keys = Map<String, Value>;

/// The keys of `open` that shape the page. The rest may hold a password or name a program, or are only
/// about one session, so a replay takes them from its own flags.
const RECORDED_KEYS: [&str; 18] = [
    "url",
    "device",
    "geolocation",
    "permission",
    "offline",
    "throttle",
    "media",
    "reduced_motion",
    "time",
    "viewport",
    "scale",
    "insecure",
    "locale",
    "timezone",
    "color_scheme",
    "profile",
    "state",
    "allow_domain",
];

/// Returns the fields that are not at their default.
pub fn keys_of<T: Serialize + Default>(value: &T) -> Keys {
    let [given, usual] = [value, &T::default()].map(|it| serde_json::to_value(it).unwrap_or_default());
    let changed = given.as_object().into_iter().flatten().filter(|(key, it)| usual[key] != **it);
    changed.map(|(key, it)| (key.clone(), it.clone())).collect()
}

fn from_keys<T: DeserializeOwned>(keys: Keys) -> Result<T> {
    serde_json::from_value(keys.into()).map_err(|error| {
        Error::bad_input(
            format!("run.json does not say where the run began: {error}"),
            "give --url, --app or --desktop",
        )
    })
}

pub fn recorded_page(session: &RunSession) -> Option<Keys> {
    let emulation = Emulation { viewport: session.found_viewport, ..Emulation::default() };
    let found = Open { url: session.at(), emulation, ..Open::default() };
    recordable_keys(session.config.open.as_ref().or(session.is_a_page.then_some(&found))?).ok()
}

/// Returns the keys of `open` to record, with no password and no path that depends on the working folder.
pub fn recordable_keys(open: &Open) -> Result<Keys> {
    let folder = working_folder()?;
    let whole_path = |it: &String| match it.contains(std::path::is_separator) {
        true => folder.join(it).display().to_string(),
        false => it.clone(),
    };
    Ok(only_recorded(keys_of(&Open {
        url: without_login(to_url(&open.url, &folder)?).0,
        state: open.state.as_ref().map(|file| folder.join(file)),
        profile: open.profile.as_ref().filter(|_| !open.attach).map(whole_path),
        ..open.clone()
    })))
}

fn only_recorded(mut keys: Keys) -> Keys {
    keys.retain(|key, _| RECORDED_KEYS.contains(&key.as_str()));
    keys
}

pub fn recorded_desktop(on: &DesktopArgs) -> Option<Keys> {
    on.is_given().then(|| keys_of(on))
}

/// Returns the recorded start, overridden by the flags.
pub fn for_replay(run: &Run, open: &Open, on: &DesktopArgs) -> Result<(Option<Open>, DesktopArgs)> {
    if on.is_given() || (run.open.is_none() && open.url.is_empty()) {
        let on = if on.is_given() { on.clone() } else { from_keys(run.on.clone().unwrap_or_default())? };
        return Ok((Some(open.clone()).filter(|it| *it != Open::default()), on));
    }
    let recorded: Open = from_keys(only_recorded(run.open.clone().unwrap_or_default()))?;
    let mut open = overlaid(&recorded, open)?;
    open.url = moved_to_a_host(&recorded.url, &open.url).unwrap_or(open.url);
    Ok((Some(open), DesktopArgs::default()))
}

/// Adds the recorded path to an address that is only a host. One that ends in a slash has its own path.
fn moved_to_a_host(recorded: &str, address: &str) -> Option<String> {
    let recorded = Url::parse(recorded).ok().filter(|it| it.origin().is_tuple())?;
    let given = Url::parse(&to_url(address, &working_folder().ok()?).ok()?).ok()?;
    let is_a_host =
        given.origin().is_tuple() && &given[Position::BeforePath..] == "/" && !address.ends_with('/');
    is_a_host.then(|| format!("{}{}", &given[..Position::BeforePath], &recorded[Position::BeforePath..]))
}

/// Returns the host or the application, for the name of the run's folder.
pub fn title(run: &Run) -> String {
    let key = |keys: &Option<Keys>, key: &str| Some(keys.as_ref()?.get(key)?.as_str()?.to_owned());
    let host = || Some(Url::parse(&key(&run.open, "url")?).ok()?.host_str()?.to_owned());
    host().or_else(|| key(&run.on, "app")).unwrap_or_default()
}

/// Returns `under`, overridden by each field of `over` that is not at its default.
pub fn overlaid(under: &Open, over: &Open) -> Result<Open> {
    from_keys(keys_of(under).into_iter().chain(keys_of(over)).collect())
}
