//! The isolated world of one document: calls into it, and the session ids of its elements.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::surface::IdSource;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::bundle;
use crate::cdp::{CdpError, Event};
use crate::tab::Tab;

pub const WORLD_NAME: &str = "foveal";
/// What `scripts/registry.js` throws for an element that has left the document.
const STALE: &str = "foveal: stale element";

/// An element's id within one document, counted from 0.
pub type LocalId = u64;

#[derive(Debug)]
pub enum CallError {
    /// The document was replaced or removed before it answered.
    Replaced,
    StaleElement,
    Failed(Error),
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Replaced => Error::new(Code::Stale, "the page was replaced meanwhile"),
            CallError::StaleElement => Error::new(Code::Stale, "the element left the page meanwhile"),
            CallError::Failed(error) => error,
        }
    }
}

/// A range of consecutive local ids, and the session id of its first.
struct IdRange {
    local: LocalId,
    global: u64,
    length: u64,
}

pub struct World {
    pub session: String,
    /// A number that is unique to this document.
    pub serial: u64,
    pub context_id: u64,
    unique_id: String,
    has_script: AtomicBool,
    id_ranges: Mutex<Vec<IdRange>>,
    /// The frame id of each frame element.
    pub child_frames: Mutex<HashMap<LocalId, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    pub result: RemoteValue,
    pub exception_details: Option<Thrown>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoteValue {
    pub value: Option<Value>,
    pub object_id: Option<String>,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct Thrown {
    text: String,
    exception: Option<RemoteValue>,
}

impl Thrown {
    /// Returns the error's message without its stack.
    pub fn message(&self) -> String {
        let exception = self.exception.as_ref();
        let described = exception
            .and_then(|it| it.description.clone().or_else(|| it.value.as_ref().map(Value::to_string)));
        let full = described.unwrap_or_else(|| self.text.clone());
        full.split("\n    at ").next().unwrap_or_default().to_owned()
    }
}

impl World {
    /// Keeps `worlds`, by frame id, up to date. Gives the origin of a document that has just begun.
    pub fn handle_event(event: &Event, worlds: &mut HashMap<String, Arc<World>>) -> Option<String> {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        match event.method {
            "Runtime.executionContextCreated" => {
                let context = &event.params::<Value>()?["context"];
                if context["name"] != WORLD_NAME {
                    return context["origin"].as_str().map(String::from);
                }
                let world = World {
                    session: event.session.to_owned(),
                    serial: SERIALS.fetch_add(1, Ordering::Relaxed),
                    context_id: context["id"].as_u64()?,
                    unique_id: context["uniqueId"].as_str()?.to_owned(),
                    has_script: AtomicBool::new(true),
                    id_ranges: Mutex::default(),
                    child_frames: Mutex::default(),
                };
                worlds.insert(context["auxData"]["frameId"].as_str()?.to_owned(), Arc::new(world));
            }
            "Runtime.executionContextDestroyed" => {
                let params = event.params::<Value>()?;
                worlds.retain(|_, world| params["executionContextUniqueId"] != world.unique_id);
            }
            "Runtime.executionContextsCleared" => worlds.retain(|_, world| world.session != event.session),
            _ => {}
        }
        None
    }

    /// Allocates session ids for the local ids below `issued` that have none yet.
    pub fn allocate_ids(&self, issued: LocalId, ids: &dyn IdSource) -> Result<()> {
        let mut id_ranges = lock(&self.id_ranges);
        let local = id_ranges.last().map_or(0, |last| last.local + last.length);
        let Some(length) = issued.checked_sub(local).filter(|&length| length > 0) else { return Ok(()) };
        let global = ids.take(length)?;
        match id_ranges.last_mut() {
            Some(last) if last.global + last.length == global => last.length += length,
            _ => id_ranges.push(IdRange { local, global, length }),
        }
        Ok(())
    }

    pub fn global(&self, local: LocalId) -> Option<ElementId> {
        let id_ranges = lock(&self.id_ranges);
        let range = id_ranges[..id_ranges.partition_point(|it| it.local <= local)].last()?;
        (local - range.local < range.length).then(|| ElementId(range.global + local - range.local))
    }

    pub fn local(&self, ElementId(global): ElementId) -> Option<LocalId> {
        let id_ranges = lock(&self.id_ranges);
        let range = id_ranges[..id_ranges.partition_point(|it| it.global <= global)].last()?;
        (global - range.global < range.length).then(|| range.local + global - range.global)
    }

    pub fn expression(&self, code: &str) -> Value {
        json!({"expression": code, "uniqueContextId": self.unique_id, "awaitPromise": true, "silent": true})
    }
}

impl Tab {
    /// Returns a frame's world. A frame that has no session of its own is looked for in `parent_session`.
    pub async fn world_of(&self, frame: &str, parent_session: &str) -> Result<Arc<World>, CallError> {
        let session = {
            let state = self.state();
            if state.gone {
                return Err(CallError::Failed(CdpError::Gone.into()));
            }
            if let Some(world) = state.worlds.get(frame) {
                return Ok(world.clone());
            }
            state.frame_sessions.get(frame).map_or(parent_session, String::as_str).to_owned()
        };
        // A frame that never navigated, or an error page, has run none of our scripts.
        let params = json!({"frameId": frame, "worldName": WORLD_NAME});
        self.connection
            .run(&session, "Page.createIsolatedWorld", params)
            .await
            .map_err(|it| self.classify(it))?;
        let world = self.state().worlds.get(frame).cloned().ok_or(CallError::Replaced)?;
        world.has_script.store(false, Ordering::Relaxed);
        Ok(world)
    }

    pub async fn main_world(&self) -> Result<Arc<World>, CallError> {
        self.world_of(&self.target, &self.session).await
    }

    /// Calls one of the functions that `scripts/main.js` lists.
    pub async fn call<T: DeserializeOwned>(
        &self,
        world: &World,
        name: &str,
        args: Value,
    ) -> Result<T, CallError> {
        let result = self.run_in(world, &format!("foveal.call({name:?}, {args})")).await?;
        let json = result.value.as_ref().and_then(Value::as_str).unwrap_or("null");
        crate::json::parse(json)
            .map_err(|error| CallError::Failed(CdpError::Refused(format!("{name}: {error}")).into()))
    }

    /// Calls an injected function that takes no arguments, and ignores its result.
    pub fn notify(&self, world: &World, name: &str) {
        self.connection.post(
            &world.session,
            "Runtime.evaluate",
            world.expression(&format!("foveal.call({name:?}, [])")),
        );
    }

    pub async fn run_in(&self, world: &World, code: &str) -> Result<RemoteValue, CallError> {
        if !world.has_script.swap(true, Ordering::Relaxed) {
            self.connection.post(&world.session, "Runtime.evaluate", world.expression(&bundle::ISOLATED));
        }
        let answer = self.connection.call(&world.session, "Runtime.evaluate", world.expression(code));
        let Evaluated { result, exception_details } = answer.await.map_err(|it| self.classify(it))?;
        match exception_details.map(|thrown| thrown.message()) {
            None => Ok(result),
            Some(message) if message.contains(STALE) => Err(CallError::StaleElement),
            Some(message) => Err(CallError::Failed(CdpError::Refused(message).into())),
        }
    }

    pub fn classify(&self, failure: CdpError) -> CallError {
        const REPLACED: [&str; 5] =
            ["ontext", "navigated or closed", "No frame", "Promise was collected", "not attached"];
        match &failure {
            CdpError::Gone if self.is_alive() && !self.connection.is_closed() => CallError::Replaced,
            CdpError::Refused(why) if REPLACED.iter().any(|sign| why.contains(sign)) => CallError::Replaced,
            _ => CallError::Failed(failure.into()),
        }
    }

    /// Calls a function in the main document, and retries in the new document if that one is replaced.
    pub async fn call_main<T: DeserializeOwned>(&self, name: &str, args: Value) -> Result<(Arc<World>, T)> {
        loop {
            let attempt = async {
                let world = self.main_world().await?;
                Ok((world.clone(), self.call(&world, name, args.clone()).await?))
            };
            match attempt.await {
                // No event says when the new document is ready, so this polls.
                Err(CallError::Replaced) => tokio::time::sleep(std::time::Duration::from_millis(5)).await,
                done => return Ok(done?),
            }
        }
    }
}
