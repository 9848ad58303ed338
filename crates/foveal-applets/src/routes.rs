//! The routes that `AppletHost` calls. An applet cannot reach them itself.

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use serde_json::{Value, json};

use crate::compare::compare;
use crate::console::{Console, Venue};
use crate::slug::Slug;
use crate::store::Keepsake;
use crate::{Applets, Baseline, Trial, document};
use foveal_web::data_url;
use foveal_web::guard::{Routes, is_same, random_word};
use foveal_web::{self as web, Answer, assets, read_json};

const LARGEST_STATE: usize = 1 << 20;
const LARGEST_LINES: usize = 1 << 20;
const LARGEST_PAIR: usize = 64 << 20;

impl Applets {
    /// Returns the routes for `GuardedListener::serve_pages`. Serve `web::shared_files` beside them.
    pub fn routes(&self) -> Routes {
        let files = web::files(assets![
            "applets/bridge.js",
            "applets/camera.js",
            "applets/headless.js",
            "applets/host.js",
            "applets/pulse.js",
        ]);
        let guarded = Router::new()
            .route("/api/applets", get(list))
            .route("/api/applets/{slug}", get(summary))
            .route("/api/applets/{slug}/state", get(state).put(save_state))
            .route("/api/applets/{slug}/console", post(hear))
            .route("/api/applets/{slug}/test", post(test))
            .route("/api/applet-diff", post(diff))
            .with_state(self.clone());
        // A frame cannot send a header, and its URL must not hold the page's key. So it has a secret of its own.
        let frames = Router::new().route("/api/applets/{slug}/frame/{secret}", get(frame));
        Routes { public: frames.with_state(self.clone()).merge(files), guarded }
    }

    fn frame_url(&self, slug: &str) -> Result<String> {
        let mut secrets = lock(&self.frame_secrets);
        let secret = secrets.entry(slug.into()).or_insert(random_word()?);
        Ok(format!("/api/applets/{slug}/frame/{secret}"))
    }

    pub(super) fn saved_state(&self, slug: &Slug) -> Result<Value> {
        let Some(bytes) = self.store.get(slug, Keepsake::State)? else { return Ok(Value::Null) };
        serde_json::from_slice(&bytes).map_err(|error| {
            Error::io(format!("read the state of {slug}"), error)
                .hint(format!("mend or delete {}", self.store.keepsake(slug, Keepsake::State).display()))
        })
    }

    fn existing(&self, slug: &str) -> Result<Slug> {
        let slug = Slug::parse(slug)?;
        self.store.read(&slug).map(|_| slug)
    }
}

async fn list(State(applets): State<Applets>) -> Answer {
    Ok(web::json(&json!({"applets": applets.list()?})))
}

async fn summary(State(applets): State<Applets>, Path(slug): Path<String>) -> Answer {
    let parsed = Slug::parse(&slug)?;
    let mut summary = applets.store.read(&parsed)?.summary(&slug);
    summary["frame"] = applets.frame_url(parsed.as_str())?.into();
    Ok(web::json(&summary))
}

async fn frame(State(applets): State<Applets>, Path((slug, secret)): Path<(String, String)>) -> Answer {
    if !lock(&applets.frame_secrets).get(&slug).is_some_and(|it| is_same(&secret, it)) {
        let error = Error::new(Code::Denied, "this is not the URL of an applet's frame");
        return Err(error.hint("open the applet from the chat").into());
    }
    let slug = Slug::parse(&slug)?;
    let applet = applets.store.read(&slug)?;
    applets.consoles.outdate(&slug, &applet);
    let page = document::compose(&slug, &applet);
    if applets.rehearsal.is_none() {
        applets.consoles.set(&slug, Venue::Page, Console::default());
    }
    let headers = [("content-security-policy", document::POLICY), ("x-dns-prefetch-control", "off")];
    Ok((headers, Html(page)).into_response())
}

async fn state(State(applets): State<Applets>, Path(slug): Path<String>) -> Answer {
    let slug = applets.existing(&slug)?;
    Ok(web::json(&match &applets.rehearsal {
        Some(rehearsal) => lock(&rehearsal.state).clone(),
        None => applets.saved_state(&slug)?,
    }))
}

async fn save_state(State(applets): State<Applets>, Path(slug): Path<String>, body: Body) -> Answer {
    let value = read_json(body, LARGEST_STATE).await?;
    let slug = applets.existing(&slug)?;
    match &applets.rehearsal {
        Some(rehearsal) => *lock(&rehearsal.state) = value,
        None => {
            let path = applets.store.keepsake(&slug, Keepsake::State);
            off_thread(move || applets.store.put(&path, value.to_string().as_bytes())).await?;
        }
    }
    Ok(web::ok())
}

async fn hear(State(applets): State<Applets>, Path(slug): Path<String>, body: Body) -> Answer {
    let (slug, lines) = (Slug::parse(&slug)?, read_json(body, LARGEST_LINES).await?);
    for line in lines.as_array().into_iter().flatten() {
        match &applets.rehearsal {
            Some(rehearsal) => lock(&rehearsal.console).add(line),
            None => applets.consoles.add(&slug, line),
        }
    }
    Ok(web::ok())
}

async fn test(State(applets): State<Applets>, Path(slug): Path<String>, body: Body) -> Answer {
    let asked = read_json(body, LARGEST_LINES).await?;
    let saves = asked["updateBaseline"] == true;
    if saves && applets.rehearsal.is_some() {
        let error = Error::new(Code::Denied, "a baseline cannot be saved from inside a test");
        return Err(error.hint("use `foveal applet test SLUG --update-baseline`").into());
    }
    let trial =
        Trial { baseline: if saves { Baseline::Update } else { Baseline::Compare }, ..Trial::default() };
    let mut verdict = applets.test(&slug, trial).await?;
    verdict.facts["pictures"] = verdict.pictures.iter().map(|it| data_url::of_png(it)).collect();
    Ok(web::json(&verdict.facts))
}

async fn diff(body: Body) -> Answer {
    let asked = read_json(body, LARGEST_PAIR).await?;
    let work = move || {
        let (before, after) = (picture_in(&asked["before"])?, picture_in(&asked["after"])?);
        let mut found = compare(&before, &after, asked["threshold"].as_f64())?;
        found.facts["highlighted"] = found.highlighted.as_deref().map(data_url::of_png).into();
        Ok(found.facts)
    };
    Ok(web::json(&off_thread(work).await?))
}

fn picture_in(url: &Value) -> Result<Vec<u8>> {
    let bytes = url.as_str().and_then(data_url::payload).and_then(data_url::decode);
    bytes.ok_or_else(|| Error::bad_input("a picture is not a data URL", "send data:image/png;base64,…"))
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::io("finish the request", error))?
}
