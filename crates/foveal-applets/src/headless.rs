//! Runs an applet in a headless browser with a server of its own, in the same sandbox as the chat's.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Extension;
use axum::routing::{get, post};
use foveal_client::{Client, SessionDir, Settings};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_core::lock;
use foveal_protocol::command::{ColorScheme, Command, Emulation, Open};
use foveal_protocol::reply::Reply;
use foveal_protocol::steps::{Script, Variables, invocation_from_model};
use foveal_web::guard::{GuardedListener, Routes, Visitor};
use foveal_web::{self as web, HttpResult, read_json};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::{Notify, OwnedSemaphorePermit};
use tokio::time::{sleep, timeout};

use crate::console::{Console, Host};
use crate::slug::Slug;
use crate::{Applets, TestOptions, steps};

const VIEW: Size = Size { width: 800, height: 600 };
/// An applet that answers nothing for this long counts as hung.
const LONGEST_SILENCE: Duration = Duration::from_secs(8);
const LONGEST_RUN: Duration = Duration::from_secs(120);
const MOST_PROMPTS: usize = 20;
/// How deep tests may nest. The test harness applet runs other tests inside its own.
const MOST_NESTED: usize = 2;
static RUNS: AtomicU64 = AtomicU64::new(0);

/// What a headless page stores, kept apart from the user's own state.
#[derive(Default)]
pub struct HeadlessState {
    pub state: Mutex<Value>,
    pub console: Mutex<Console>,
    /// The first few prompts, and the total count.
    prompts: Mutex<(Vec<Value>, usize)>,
    heartbeat: Notify,
    depth: usize,
}

#[derive(Default)]
pub struct TestOutcome {
    pub steps: Vec<Reply>,
    pub failures: Vec<Error>,
    pub picture: Option<Vec<u8>>,
    pub canvases: Value,
    pub console: Console,
    pub prompts: Vec<Value>,
    pub prompt_count: usize,
    pub state: Value,
}

/// Closes the browser and removes its session's folder on drop, even if the work was cancelled.
struct Browser(Arc<Client>, Option<OwnedSemaphorePermit>);

impl Drop for Browser {
    fn drop(&mut self) {
        let (client, permit) = (self.0.clone(), self.1.take());
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                close(&client).await;
                drop(permit);
            });
        }
    }
}

async fn close(client: &Client) {
    client.shut_down().await;
    client.dir().remove();
}

impl Applets {
    /// Loads an applet with its saved state, and runs no steps.
    pub(crate) async fn load_headless(&self, slug: &Slug) -> Result<TestOutcome> {
        let options = TestOptions { state: self.saved_state(slug).unwrap_or_default(), ..Default::default() };
        self.run_headless(slug, Script::default(), options).await
    }

    /// `Err` means that foveal failed; the applet's failures are in the result. Boxed, since its routes can recurse.
    pub(crate) fn run_headless<'a>(
        &'a self,
        slug: &'a Slug,
        script: Script,
        options: TestOptions,
    ) -> BoxFuture<'a, Result<TestOutcome>> {
        async move {
            let depth = self.headless.as_ref().map_or(0, |it| it.depth) + 1;
            if depth > MOST_NESTED {
                return Err(
                    Error::new(Code::Denied, "tests are nested too deeply").hint("run this one by itself")
                );
            }
            let name = format!("applet-{}-{}", std::process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
            let client =
                Arc::new(Client::tied(SessionDir::at(self.store.home().join("sessions").join(name))));
            client.precheck_script(&script, &steps::settings(&self.folders))?;
            let permit = if depth == 1 { self.browsers.clone().acquire_owned().await.ok() } else { None };
            let browser = Browser(client, permit);
            let headless = Arc::new(HeadlessState { state: options.state.into(), depth, ..Default::default() });
            let listener = GuardedListener::open(0).await?;
            let url = listener.url("/");
            let routes = Self { headless: Some(headless.clone()), ..self.clone() }.routes();
            let routes = routes.merge(page(slug, options.reply, &headless));

            let mut outcome = TestOutcome::default();
            let ending = tokio::select! {
                served = listener.serve_pages(routes, Router::new()) => served.map(|()| None),
                done = self.perform(&browser.0, url, &script, options.is_dark, &mut outcome) => done.map(|()| None),
                () = until_silent(&headless.heartbeat) => Ok(Some(hung())),
                () = sleep(LONGEST_RUN) => Ok(Some(too_long())),
            };
            close(&browser.0).await;
            outcome.failures.extend(ending?);
            outcome.console = lock(&headless.console).clone();
            (outcome.prompts, outcome.prompt_count) = lock(&headless.prompts).clone();
            outcome.state = lock(&headless.state).clone();
            self.consoles.set(slug, Host::Headless, outcome.console.clone());
            Ok(outcome)
        }
        .boxed()
    }

    async fn perform(
        &self,
        client: &Client,
        url: String,
        script: &Script,
        is_dark: bool,
        outcome: &mut TestOutcome,
    ) -> Result<()> {
        let open = Open {
            url,
            emulation: Emulation {
                viewport: Some(VIEW),
                color_scheme: Some(if is_dark { ColorScheme::Dark } else { ColorScheme::Light }),
                ..Emulation::default()
            },
            allow_domain: vec!["127.0.0.1".into()],
            // Never the user's own camera.
            browser_arg: ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
                .map(String::from)
                .into(),
            ..Open::default()
        };
        send(client, Command::Open(open)).await?;
        let rest = async {
            ask(client, "eval", json!({"js": "tester.ready()"})).await?;
            steps::play(client, script, &self.folders, outcome).await;
            outcome.canvases =
                ask(client, "eval", json!({"js": "tester.finish()"})).await?.script_value().cloned().into();
            let image = ask(client, "screenshot", json!({})).await?.image().cloned();
            let picture = image.map(|it| std::fs::read(it.path)).transpose();
            outcome.picture = picture.map_err(|error| Error::io("read the picture", error))?;
            Ok(())
        };
        let result: Result<()> = rest.await;
        outcome.failures.extend(result.err());
        Ok(())
    }
}

async fn ask(client: &Client, command: &str, keys: Value) -> Result<Reply> {
    send(client, invocation_from_model(command, &keys, &Variables::default())?.command).await
}

async fn send(client: &Client, command: Command) -> Result<Reply> {
    let settings = Settings { timeout: Some(LONGEST_SILENCE * 4), ..Settings::default() };
    client.send(command, &settings).await.into_result()
}

/// Resolves when the heartbeats stop. It waits for the first without a limit, since a browser may be slow to start.
async fn until_silent(heartbeat: &Notify) {
    heartbeat.notified().await;
    while timeout(LONGEST_SILENCE, heartbeat.notified()).await.is_ok() {}
}

fn hung() -> Error {
    let message = format!("the applet did not respond for {} s, and was stopped", LONGEST_SILENCE.as_secs());
    Error::new(Code::Timeout, message)
        .hint("look for a loop that never ends, or split long work with setTimeout")
}

fn too_long() -> Error {
    Error::new(Code::Timeout, format!("the test took over {} s", LONGEST_RUN.as_secs()))
        .hint("give it fewer steps, or shorter waits")
}

fn page(slug: &Slug, reply: Option<String>, headless: &Arc<HeadlessState>) -> Routes {
    let html = format!(
        "<!doctype html><html data-applet=\"{slug}\"><link rel=\"icon\" href=\"/health\">\
         <meta name=\"foveal-key\" content=\"{{key}}\">\
         <script type=\"module\" src=\"/assets/applets/headless.js\"></script><body>"
    );
    let reply = json!({"reply": reply.as_deref().unwrap_or("This is a test, so the prompt was not sent.")});
    let (alive, recorder) = (headless.clone(), headless.clone());
    let heartbeat = move || {
        alive.heartbeat.notify_one();
        std::future::ready(web::ok())
    };
    let record = move |body: Body| async move {
        let prompt = read_json(body, 1 << 20).await?;
        let (prompts, count) = &mut *lock(&recorder.prompts);
        prompts.extend((*count < MOST_PROMPTS).then_some(prompt));
        *count += 1;
        HttpResult::Ok(web::json(&reply))
    };
    let home = move |Extension(visitor): Extension<Visitor>| std::future::ready(visitor.page(&html));
    Routes {
        public: web::shared_files(foveal_agent::report::THEME).route("/", get(home)),
        guarded: Router::new().route("/heartbeat", post(heartbeat)).route("/prompts", post(record)),
    }
}
