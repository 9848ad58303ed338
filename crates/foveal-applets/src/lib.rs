//! Applets are small web apps that a model writes, and that run in a sandboxed frame.
//!
//! Make an `Applets` on foveal's home folder. `call` runs a model's tool, `test` runs a test in a headless browser,
//! and `routes` serves applets to a page. This crate is internal to foveal and has no stable API.

mod arguments;
mod built_in;
mod capture;
mod compare;
mod console;
mod document;
mod headless;
mod parts;
mod routes;
mod schemas;
mod slug;
mod steps;
mod store;
mod testing;
mod tools;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foveal_core::error::Result;
use foveal_core::render::Format;
use futures_util::future::BoxFuture;
use include_dir::{Dir, include_dir};
use serde_json::Value;
use tokio::sync::Semaphore;

pub use testing::{Baseline, TestOptions};

use console::Consoles;
use headless::HeadlessState;
use slug::Slug;
use store::Store;

const MOST_BROWSERS: usize = 3;
static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/applets");

/// The applets of one home folder. Clones share all state.
#[derive(Clone)]
pub struct Applets {
    store: Store,
    consoles: Arc<Consoles>,
    /// The applet last written, loaded or tested: the default of a tool that names none.
    latest: Arc<Mutex<Option<Slug>>>,
    /// By slug, the secret in the URL of an applet's frame. The applet can read that URL, so it opens nothing else.
    frame_secrets: Arc<Mutex<HashMap<String, String>>>,
    browsers: Arc<Semaphore>,
    /// Folders that a test's steps may use, beside the working folder.
    folders: Vec<PathBuf>,
    format: Format,
    /// Set in the server of a headless page, which has its own state and console.
    headless: Option<Arc<HeadlessState>>,
}

/// Where the user sees applets: the chat's open page.
pub trait Pane: Send + Sync {
    /// Shows an applet. Returns false if no page is open.
    fn show(&self, slug: &str) -> bool;
    /// Reports that an applet was written, so pages refresh their list, and reload it if they show it.
    fn changed(&self, slug: &str);
    fn removed(&self, slug: &str);
    /// The slug of the applet in an open page.
    fn shown(&self) -> Option<String>;
    /// Returns a PNG of that applet, from `AppletHost.capture`. The caller sets the timeout.
    fn capture(&self) -> BoxFuture<'static, Result<Vec<u8>>>;
}

/// What a model gets from any tool.
#[derive(Debug, Clone, Default)]
pub struct ToolReply {
    pub text: String,
    /// PNG or JPEG files.
    pub pictures: Vec<Vec<u8>>,
    pub is_error: bool,
}

/// A tool's result before it is rendered as text.
pub struct ToolOutput {
    /// The reply's fields, of which `ok` says whether it succeeded.
    pub fields: Value,
    /// PNG files. A test's are the applet at the end, then its difference from the baseline.
    pictures: Vec<Vec<u8>>,
}

impl From<Value> for ToolOutput {
    fn from(fields: Value) -> Self {
        Self { fields, pictures: Vec::new() }
    }
}

impl Applets {
    /// `home` is `FOVEAL_HOME`.
    pub fn new(home: impl AsRef<Path>) -> Self {
        Self {
            store: Store::new(home.as_ref()),
            consoles: Arc::default(),
            latest: Arc::default(),
            frame_secrets: Arc::default(),
            browsers: Arc::new(Semaphore::new(MOST_BROWSERS)),
            folders: Vec::new(),
            format: Format::Text,
            headless: None,
        }
    }

    /// Lets tests use the folders of `--allow-dir`.
    #[must_use]
    pub fn allowing(self, folders: Vec<PathBuf>) -> Self {
        Self { folders, ..self }
    }

    /// Sets the format of tools' replies.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Waits for the browsers of dropped calls to end, so that a process that exits leaves nothing of them.
    pub async fn wait_for_browsers(&self) {
        let _ = self.browsers.acquire_many(MOST_BROWSERS as u32).await;
    }

    /// Lists each applet's `slug`, `name`, `description`, `built_in` and `has_test`, and `error` if it is broken.
    pub fn list(&self) -> Result<Vec<Value>> {
        self.store.list()
    }
}
