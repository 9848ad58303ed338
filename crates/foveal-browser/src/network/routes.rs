//! The session's routes, which decide what becomes of a request. They outlive a browser.

use std::collections::HashMap;
use std::fmt::Write;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::text::excerpt;
use foveal_core::text_file::read_text;
use foveal_core::url_pattern::UrlPattern;
use foveal_os::open_file;
use foveal_protocol::command::{Route, parse_headers};
use foveal_protocol::permissions::{Permission, Permissions};
use foveal_protocol::results::RouteView;

use super::har::{self, SavedEntry};

const LARGEST_FILE: usize = 16 << 20;
const LARGEST_HAR: usize = 64 << 20;
const MOST_ROUTES: usize = 100;
const JSON: &str = "application/json";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
/// These describe how a saved body travelled, and would be wrong for it now.
const TRANSFER_HEADERS: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

pub type HeaderList = Vec<(String, String)>;

#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderList,
    pub base64: String,
    /// Its type is a guess, and a request for a script or a style sheet knows better.
    pub may_be_code: bool,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    Answer(Arc<Answer>),
    Abort,
    /// The request goes to its server.
    Forward {
        request_headers: HeaderList,
        response_headers: HeaderList,
    },
}

/// A request that waits for a decision.
pub struct Asked<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub body: Option<&'a str>,
    /// It only asks whether the real request may be sent, and so uses up nothing.
    pub is_preflight: bool,
}

struct Saved {
    request_body: Option<String>,
    outcome: Outcome,
    is_used: bool,
}

pub struct Rule {
    given: Route,
    pattern: UrlPattern,
    /// A HAR file's responses, by method and URL.
    saved: HashMap<(String, String), Vec<Saved>>,
    /// For a request that has no saved response. With `None` an older route decides.
    outcome: Option<Outcome>,
    hits: u32,
}

impl Rule {
    /// Reads the route's file, if it has one. `model` holds the permissions of a model that gave the route.
    pub fn load(route: &Route, model: Option<&Permissions>) -> Result<Self> {
        let outcome = match route {
            _ if route.abort => Some(Outcome::Abort),
            _ if route.answers() => Some(Outcome::Answer(Arc::new(answer_for(route, model)?))),
            Route { har: Some(_), .. } => None,
            _ => Some(Outcome::Forward {
                request_headers: parse_headers(&route.request_header)?,
                response_headers: parse_headers(&route.header)?,
            }),
        };
        let saved = route.har.as_deref().map(saved_responses).transpose()?.unwrap_or_default();
        Ok(Self { given: route.clone(), pattern: route.pattern()?, saved, outcome, hits: 0 })
    }

    fn decide(&mut self, asked: &Asked) -> Option<Outcome> {
        let Route { method, times, .. } = &self.given;
        let fits = method.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(asked.method))
            && self.pattern.matches(asked.url);
        (fits && times.is_none_or(|times| self.hits < times)).then_some(())?;
        // Repeated requests get the saved responses in turn, and then the last one.
        let saved = self.saved.get_mut(&(asked.method.into(), asked.url.into())).and_then(|all| {
            let has_the_body = |it: &Saved| it.request_body.as_deref() == asked.body;
            let is_any_same = all.iter().any(has_the_body);
            let fitting = Vec::from_iter((0..all.len()).filter(|&at| !is_any_same || has_the_body(&all[at])));
            let chosen = *fitting.iter().find(|&&at| !all[at].is_used).or(fitting.last())?;
            all[chosen].is_used |= !asked.is_preflight;
            Some(all[chosen].outcome.clone())
        });
        saved.or_else(|| self.outcome.clone()).inspect(|_| self.hits += u32::from(!asked.is_preflight))
    }

    fn view(&self) -> RouteView {
        let route = &self.given;
        let mut does = match &self.outcome {
            _ if route.har.is_some() => {
                format!("replays {} responses", self.saved.values().flatten().count())
            }
            Some(Outcome::Answer(answer)) => format!("answers {}", answer.status),
            Some(Outcome::Abort) => "aborts".into(),
            _ if route.header.len() + route.request_header.len() > 0 => "changes headers".into(),
            _ => "passes on".into(),
        };
        route.method.iter().for_each(|method| _ = write!(does, " for {}", method.to_uppercase()));
        route.delay.iter().for_each(|ms| _ = write!(does, " after {ms} ms"));
        route.times.iter().for_each(|times| _ = write!(does, ", {times} time(s)"));
        RouteView { url: route.url.clone().unwrap_or("*".into()), does, hits: self.hits }
    }
}

fn answer_for(route: &Route, model: Option<&Permissions>) -> Result<Answer> {
    let body = match &route.file {
        Some(file) => read_body(file)?,
        None => route.body.clone().unwrap_or_default().into_bytes(),
    };
    let text = std::str::from_utf8(&body).ok().map(|it| it.trim_start_matches('\u{feff}').trim_start());
    let by_name = route.file.as_deref().and_then(type_by_extension);
    let kind = by_name.unwrap_or(match text {
        Some(text)
            if text.starts_with(['{', '['])
                && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() =>
        {
            JSON
        }
        Some(text) if text.starts_with("<svg") => "image/svg+xml",
        Some(text) if text.starts_with('<') => "text/html; charset=utf-8",
        Some(_) => PLAIN_TEXT,
        None => "application/octet-stream",
    });
    // A page may put a response's markup into itself, and so run its scripts.
    let has_markup = text.is_some_and(|it| it.contains('<') || it.to_lowercase().contains("\\u003c"));
    let is_inert = ["javascript", "html", "xml", "wasm"].iter().all(|it| !kind.contains(it)) && !has_markup;
    let may_script =
        model.map_or(Ok(()), |it| it.require(Permission::Eval, "answer with markup or a script"));
    if !is_inert {
        may_script.clone()?;
    }
    let mut headers = parse_headers(&route.header)?;
    let is_guessed = headers.iter().all(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
    headers.extend(is_guessed.then(|| ("content-type".into(), kind.into())));
    headers.extend(may_script.is_err().then(|| ("x-content-type-options".into(), "nosniff".into())));
    Ok(Answer {
        status: route.status.map_or(200, |it| it as u16),
        headers,
        base64: BASE64_STANDARD.encode(&body),
        may_be_code: is_guessed && kind == PLAIN_TEXT && may_script.is_ok(),
    })
}

fn read_body(file: &Path) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    open_file(file).and_then(|it| it.take(LARGEST_FILE as u64 + 1).read_to_end(&mut body)).map_err(
        |error| {
            Error::bad_input(
                format!("{} cannot be read: {error}", file.display()),
                "give --file the path of a file, or use --body",
            )
        },
    )?;
    if body.len() > LARGEST_FILE {
        let message = format!("{} is over {} MB", file.display(), LARGEST_FILE >> 20);
        return Err(Error::new(Code::TooLarge, message).hint("answer with a smaller file"));
    }
    Ok(body)
}

/// A browser tells most other kinds of files by their bytes.
fn type_by_extension(file: &Path) -> Option<&'static str> {
    Some(match file.extension()?.to_str()?.to_lowercase().as_str() {
        "json" => JSON,
        "html" | "htm" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "csv" => "text/csv; charset=utf-8",
        "xml" => "application/xml",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "pdf" => "application/pdf",
        "wasm" => "application/wasm",
        _ => return None,
    })
}

fn saved_responses(file: &Path) -> Result<HashMap<(String, String), Vec<Saved>>> {
    let refusal = |why: String| {
        let hint = "give a file from `network --har`, or from a browser's \"Export HAR\"";
        Error::bad_input(format!("{} cannot be replayed: {why}", file.display()), hint)
    };
    let opened = open_file(file).map_err(|error| refusal(error.to_string()))?;
    let entries =
        har::parse(&read_text(Ok(opened), &file.display().to_string(), LARGEST_HAR)?).map_err(refusal)?;
    let mut all = HashMap::<_, Vec<Saved>>::new();
    for SavedEntry { request, response } in entries {
        let content = response.content;
        // These would be answered with an empty body that the server never sent.
        if matches!(response.status, 101 | 304)
            || (content.text.is_none() && content.size > Some(0.0) && request.method != "HEAD")
        {
            continue;
        }
        let text = content.text.unwrap_or_default();
        let base64 = match content.encoding.as_deref() {
            Some("base64") if BASE64_STANDARD.decode(&text).is_ok() => text,
            Some("base64") => {
                return Err(refusal(format!("the body of {} is not Base64", excerpt(&request.url))));
            }
            _ => BASE64_STANDARD.encode(text),
        };
        let is_lasting = |name: &str| !name.starts_with(':') && !TRANSFER_HEADERS.contains(&name);
        let headers = response
            .headers
            .iter()
            .flat_map(|it| it.value.lines().map(|value| (it.name.to_lowercase(), value.to_owned())));
        let mut headers = Vec::from_iter(headers.filter(|it| is_lasting(&it.0)));
        let kind =
            content.mime_type.filter(|it| !it.is_empty() && headers.iter().all(|it| it.0 != "content-type"));
        headers.extend(kind.map(|kind| ("content-type".into(), kind)));
        let outcome = match u16::try_from(response.status) {
            Ok(status @ 200..600) => {
                Outcome::Answer(Arc::new(Answer { status, headers, base64, may_be_code: false }))
            }
            _ => Outcome::Abort,
        };
        let saved = Saved { request_body: request.post_data.and_then(|it| it.text), outcome, is_used: false };
        let url = request.url.split('#').next().unwrap_or_default().to_owned();
        all.entry((request.method.to_uppercase(), url)).or_default().push(saved);
    }
    Ok(all)
}

/// The newest route comes first.
#[derive(Clone, Default)]
pub struct Routes(Arc<Mutex<Vec<Rule>>>);

impl Routes {
    /// It replaces a route for the same requests, unless the new one is only for some of them.
    pub fn add(&self, rule: Rule) -> Result<()> {
        let rules = &mut *lock(&self.0);
        let scope = |it: &Rule| (it.given.url.clone(), it.given.method.clone(), it.given.har.clone());
        rules.retain(|old| scope(old) != scope(&rule) || rule.given.times.is_some());
        if rules.len() == MOST_ROUTES {
            return Err(Error::new(Code::TooLarge, format!("there are {MOST_ROUTES} routes already"))
                .hint("`route --clear` removes them"));
        }
        rules.insert(0, rule);
        Ok(())
    }

    /// Removes the routes with this pattern, or with `None` all.
    pub fn clear(&self, pattern: Option<&str>) -> Result<()> {
        let removed =
            lock(&self.0).extract_if(.., |it| pattern.is_none_or(|pattern| it.view().url == pattern)).count();
        match pattern.filter(|_| removed == 0) {
            Some(pattern) => {
                Err(Error::new(Code::NotFound, format!("no route has the pattern {}", excerpt(pattern)))
                    .hint("`route` lists them"))
            }
            None => Ok(()),
        }
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub fn list(&self) -> Vec<RouteView> {
        lock(&self.0).iter().map(Rule::view).collect()
    }

    /// Returns the commands that would set the routes again.
    pub fn commands(&self) -> Vec<Route> {
        lock(&self.0).iter().rev().map(|it| it.given.clone()).collect()
    }

    /// Returns what to do with a request, and after how long.
    pub(crate) fn decide(&self, asked: &Asked) -> Option<(Outcome, Duration)> {
        lock(&self.0)
            .iter_mut()
            .find_map(|it| Some((it.decide(asked)?, Duration::from_millis(it.given.delay.unwrap_or(0)))))
    }
}
