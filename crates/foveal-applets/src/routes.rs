//! The routes that `AppletHost` calls. An applet cannot reach them itself.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use foveal_client::{Caller, home};
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_ocr::ModelFiles;
use foveal_web::data_url;
use foveal_web::guard::{Routes, random_secret, secrets_match};
use foveal_web::{self as web, HttpResult, read_json};
use serde_json::{Value, json};

use crate::compare::{compare_padded, decode};
use crate::console::{Console, Host};
use crate::slug::Slug;
use crate::store::AppletData;
use crate::{ASSETS, Applets, Baseline, TestOptions, document};

const LARGEST_STATE: usize = 1 << 20;
const LARGEST_LINES: usize = 1 << 20;
const LARGEST_PICTURE: usize = 32 << 20;
/// Two pictures of 25 megapixels that do not compress, in Base64.
const LARGEST_PAIR: usize = 280 << 20;

impl Applets {
    /// Returns the routes for `GuardedListener::serve_pages`. Serve `web::shared_files` beside them.
    pub fn routes(&self) -> Routes {
        let files = web::files("/assets/applets", &ASSETS);
        let guarded = Router::new()
            .route("/api/applets", get(list))
            .route("/api/applets/{slug}", get(summary))
            .route("/api/applets/{slug}/state", get(state).put(save_state))
            .route("/api/applets/{slug}/console", post(add_lines))
            .route("/api/applets/{slug}/test", post(test))
            .route("/api/applet-diff", post(diff))
            .route("/api/applet-ocr", post(recognize))
            .with_state(self.clone());
        // A frame cannot send a header, and its URL must not hold the page's key. So it has a secret of its own.
        let frames = Router::new().route("/api/applets/{slug}/frame/{secret}", get(frame));
        Routes { public: frames.with_state(self.clone()).merge(files), guarded }
    }

    fn frame_url(&self, slug: &str) -> Result<String> {
        let mut secrets = lock(&self.frame_secrets);
        let secret = secrets.entry(slug.into()).or_insert(random_secret()?);
        Ok(format!("/api/applets/{slug}/frame/{secret}"))
    }

    pub(crate) fn saved_state(&self, slug: &Slug) -> Result<Value> {
        let Some(bytes) = self.store.get(slug, AppletData::State)? else { return Ok(Value::Null) };
        serde_json::from_slice(&bytes).map_err(|error| {
            Error::io(format!("read the state of {slug}"), error)
                .hint(format!("fix or delete {}", self.store.data_path(slug, AppletData::State).display()))
        })
    }

    fn state_of(&self, slug: &Slug) -> Result<Value> {
        self.headless
            .as_ref()
            .map_or_else(|| self.saved_state(slug), |headless| Ok(lock(&headless.state).clone()))
    }

    fn existing(&self, slug: &str) -> Result<Slug> {
        let slug = Slug::parse(slug)?;
        self.store.read(&slug).map(|_| slug)
    }
}

async fn list(State(applets): State<Applets>) -> HttpResult {
    Ok(web::json(&json!({"applets": applets.list()?})))
}

async fn summary(State(applets): State<Applets>, Path(slug): Path<String>) -> HttpResult {
    let parsed = Slug::parse(&slug)?;
    let mut summary = applets.store.read(&parsed)?.summary(&slug);
    summary["state_version"] = applets.state_of(&parsed).ok().map(|it| version_of(&it)).into();
    summary["frame"] = applets.frame_url(parsed.as_str())?.into();
    Ok(web::json(&summary))
}

async fn frame(State(applets): State<Applets>, Path((slug, secret)): Path<(String, String)>) -> HttpResult {
    if !lock(&applets.frame_secrets).get(&slug).is_some_and(|it| secrets_match(&secret, it)) {
        let error = Error::new(Code::Denied, "this is not the URL of an applet's frame");
        return Err(error.hint("open the applet from the chat").into());
    }
    let slug = Slug::parse(&slug)?;
    let applet = applets.store.read(&slug)?;
    applets.consoles.clear_if_changed(&slug, &applet);
    let page = document::compose(&slug, &applet);
    if applets.headless.is_none() {
        applets.consoles.set(&slug, Host::Page, Console::default());
    }
    let headers = [("content-security-policy", document::POLICY), ("x-dns-prefetch-control", "off")];
    Ok((headers, Html(page)).into_response())
}

/// Returns a state's entity tag.
fn version_of(state: &Value) -> String {
    let mut hasher = DefaultHasher::new();
    state.to_string().hash(&mut hasher);
    format!("\"{:x}\"", hasher.finish())
}

async fn state(State(applets): State<Applets>, Path(slug): Path<String>) -> HttpResult {
    let state = applets.state_of(&applets.existing(&slug)?)?;
    Ok(([(header::ETAG, version_of(&state))], web::json(&state)).into_response())
}

/// With `If-Match`, it refuses to replace any other state than that one.
async fn save_state(
    State(applets): State<Applets>,
    Path(slug): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> HttpResult {
    let value = read_json(body, LARGEST_STATE).await?;
    let (slug, version) = (applets.existing(&slug)?, version_of(&value));
    if let Some(headless) = &applets.headless {
        *lock(&headless.state) = value;
    } else {
        let save = move || {
            let check = || match headers.get(header::IF_MATCH) {
                Some(seen) if *seen != version_of(&applets.saved_state(&slug)?) => {
                    Err(Error::new(Code::Stale, "another tab has saved a newer state")
                        .hint("load that first"))
                }
                _ => Ok(()),
            };
            applets.store.put_if(
                &applets.store.data_path(&slug, AppletData::State),
                value.to_string().as_bytes(),
                check,
            )
        };
        off_thread(save).await?;
    }
    Ok(([(header::ETAG, version)], web::ok()).into_response())
}

async fn add_lines(State(applets): State<Applets>, Path(slug): Path<String>, body: Body) -> HttpResult {
    let (slug, lines) = (Slug::parse(&slug)?, read_json(body, LARGEST_LINES).await?);
    for line in lines.as_array().into_iter().flatten() {
        match &applets.headless {
            Some(headless) => lock(&headless.console).add(line),
            None => applets.consoles.add(&slug, line),
        }
    }
    Ok(web::ok())
}

async fn test(State(applets): State<Applets>, Path(slug): Path<String>, body: Body) -> HttpResult {
    let asked = read_json(body, LARGEST_LINES).await?;
    let saves = asked["updateBaseline"] == true;
    if saves && applets.headless.is_some() {
        let error = Error::new(Code::Denied, "a baseline cannot be saved from inside a test");
        return Err(error.hint("use `foveal applet test SLUG --update-baseline`").into());
    }
    let baseline = if saves { Baseline::Update } else { Baseline::Compare };
    let mut output = applets.test(&slug, TestOptions { baseline, ..Default::default() }).await?;
    output.fields["pictures"] = output.pictures.iter().map(|it| data_url::of_png(it)).collect();
    Ok(web::json(&output.fields))
}

async fn diff(body: Body) -> HttpResult {
    let asked = read_json(body, LARGEST_PAIR).await?;
    let work = move || {
        let (before, after) = (picture_in(&asked["before"])?, picture_in(&asked["after"])?);
        let threshold = asked["threshold"].as_f64();
        drop(asked);
        let mut found = compare_padded(&before, &after, threshold)?;
        found.fields["highlighted"] = found.highlighted.as_deref().map(data_url::of_png).into();
        Ok(found.fields)
    };
    Ok(web::json(&off_thread(work).await?))
}

/// It gives null if foveal's OCR is not installed.
async fn recognize(body: Body) -> HttpResult {
    let asked = read_json(body, LARGEST_PICTURE).await?;
    let work = move || {
        let Some(files) = ModelFiles::find(Caller::current()?.ocr_folder().as_deref(), &home()?)? else {
            return Ok(None);
        };
        foveal_ocr::read_page(&decode(&picture_in(&asked["picture"])?, "given")?, files).map(Some)
    };
    let page = off_thread(work).await?;
    Ok(web::json(&page.map(|it| json!({"text": it.text, "isDoubtful": it.is_doubtful})).into()))
}

fn picture_in(url: &Value) -> Result<Vec<u8>> {
    let bytes = url.as_str().and_then(data_url::payload).and_then(data_url::decode);
    bytes.ok_or_else(|| Error::bad_input("a picture is not a data URL", "send data:image/png;base64,…"))
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::io("finish the request", error))?
}
