//! An endpoint for the APIs of OpenAI, Anthropic and Gemini that draws the pointer actions of each reply, as heat, on the next request's
//! picture. It forwards everything else unchanged.

mod conversations;
mod decompress;
mod error;
mod exchange;
mod headers;
mod heat;
mod past_heat;
mod picture;
mod recorder;
mod redactor;
mod relay;
mod request;
mod turn_writer;
mod upstream;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::any;
use foveal_agent::record::{Folder, Record, Run};
use foveal_agent::{Event, Placeholders, Steering, Summary};
use foveal_core::error::Result;
use foveal_model::{Api, Coords};
use tokio::sync::Semaphore;

use conversations::Conversations;
use error::ProxyError;
use exchange::{Exchange, RequestHead};
use past_heat::PastHeat;
use recorder::Recorder;
pub use upstream::Upstream;

pub const BASE_PATH: &str = "/v1";
/// Gemini's clients add this to their base URL.
const GEMINI_PATH: &str = "/v1beta";
/// How many requests are decoded at once. Each may hold a picture of 100 megapixels.
const MOST_WORKERS: usize = 4;

pub struct Proxy {
    upstream: Upstream,
    coords: Option<Coords>,
    steering: Arc<Steering>,
    conversations: Mutex<Conversations>,
    past_heat: Mutex<PastHeat>,
    recorder: Recorder,
    /// Held requests pass in the order in which they came.
    queue: tokio::sync::Mutex<()>,
    workers: Arc<Semaphore>,
}

impl Proxy {
    /// Opens the record. `watcher` is called from the thread that writes it.
    pub fn start(
        upstream: Upstream,
        coords: Option<Coords>,
        folder: &Folder,
        steering: Arc<Steering>,
        watcher: impl Fn(Event) + Send + 'static,
    ) -> Result<Arc<Self>> {
        let url = upstream.display_url();
        let run = Run { goal: format!("Proxy to {url}"), upstream: Some(url), ..Run::default() };
        let record = Record::create(folder, "proxy", run, Placeholders::default())?;
        steering.keep_file_in(Some(record.folder()));
        watcher(Event::Began { run: record.run(), folder: Some(record.folder()), session: None });
        Ok(Arc::new(Self {
            upstream,
            coords,
            steering,
            conversations: Mutex::default(),
            past_heat: Mutex::default(),
            recorder: Recorder::start(record, watcher),
            queue: tokio::sync::Mutex::default(),
            workers: Arc::new(Semaphore::new(MOST_WORKERS)),
        }))
    }

    pub fn routes(self: &Arc<Self>) -> Router {
        let paths =
            [BASE_PATH, GEMINI_PATH].map(|base| ["", "/", "/{*rest}"].map(|rest| format!("{base}{rest}")));
        paths
            .as_flattened()
            .iter()
            .fold(Router::new(), |routes, path| routes.route(path, any(forward)))
            .with_state(self.clone())
    }

    /// Records the turns under way as stopped, and writes the report.
    pub async fn finish(&self) -> Summary {
        self.steering.keep_file_in(None);
        self.recorder.finish().await
    }

    async fn wait_if_paused(&self) -> Result<(), ProxyError> {
        struct Held<'a>(&'a Recorder);
        impl Drop for Held<'_> {
            fn drop(&mut self) {
                self.0.note_held(None);
            }
        }
        let wait = async {
            let _place = self.queue.lock().await;
            if let Some(reason) = self.steering.why_paused() {
                self.recorder.note_held(Some(reason));
                // A client may give up while it is held.
                let _held = Held(&self.recorder);
                self.steering.until_resumed().await;
            }
            self.steering.count_turn();
            Ok(())
        };
        self.steering.unless_stopped(wait).await.map_err(|_| ProxyError::stopped())
    }

    /// Parsing and pixels are kept off the thread that all streams share.
    async fn open_exchange(
        self: &Arc<Self>,
        api: Api,
        head: &Parts,
        body: &Bytes,
    ) -> Option<(Exchange, Bytes)> {
        let (proxy, body) = (self.clone(), body.clone());
        let (name, keys) = (headers::conversation(&head.headers), self.upstream.keys_of(head));
        let is_retry = headers::says_retry(&head.headers);
        let model_in_path =
            head.uri.path().rsplit_once("/models/").and_then(|it| it.1.split(':').next()).map(String::from);
        let permit = self.workers.clone().acquire_owned().await.ok()?;
        let work = move || {
            let _permit = permit;
            Exchange::open(proxy, body, RequestHead { api, name, model_in_path, says_retry: is_retry, keys })
        };
        tokio::task::spawn_blocking(work).await.ok()
    }
}

async fn forward(State(proxy): State<Arc<Proxy>>, request: Request) -> Result<Response, ProxyError> {
    let (head, body) = request.into_parts();
    let mut body = error::read_body(&head.headers, body).await?;
    let url = proxy.upstream.url_for(&head)?;
    let mut exchange = None;
    // The Assistants API has messages too, under its threads.
    let asks_a_model = head.method == Method::POST && !head.uri.path().contains("/threads/");
    if let Some(api) = Api::of_path(head.uri.path()).filter(|_| asks_a_model) {
        proxy.wait_if_paused().await?;
        if let Some((opened, heated)) = proxy.open_exchange(api, &head, &body).await {
            (exchange, body) = (Some(opened), heated);
        }
    }
    let sent = proxy.steering.unless_stopped(async { Ok(proxy.upstream.send(url, &head, body).await) }).await;
    match sent.unwrap_or_else(|_| Err(ProxyError::stopped())) {
        Ok(response) => Ok(relay::pass_on(response, exchange)),
        Err(failure) => {
            exchange.iter_mut().for_each(|it| it.fail(*failure.error.clone()));
            Err(failure)
        }
    }
}
