//! Runs JavaScript: foveal's own in a document's isolated world, and the user's in the page's world.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CdpError, Session, without_stack};
use crate::bundle;

pub(super) const WORLD_NAME: &str = "foveal";
const SHADOW_GROUP: &str = "foveal-shadow";
const USER_GROUP: &str = "foveal-eval";

/// The execution context of one document's isolated world.
pub struct Context {
    pub session: Session,
    pub(super) id: u64,
    pub(super) unique_id: String,
}

/// The handle by which an added script is removed again.
#[derive(Deserialize)]
pub struct AddedScript(pub(super) Value);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    result: RemoteValue,
    exception_details: Option<Thrown>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoteValue {
    pub value: Option<Value>,
    pub(super) object_id: Option<String>,
    pub description: Option<String>,
}

#[derive(Deserialize)]
struct Thrown {
    text: String,
    exception: Option<RemoteValue>,
}

impl Evaluated {
    /// Returns the value, or the message of what was thrown, without its stack.
    pub fn into_result(self) -> Result<RemoteValue, String> {
        let Some(Thrown { text, exception }) = self.exception_details else { return Ok(self.result) };
        let described = exception.and_then(|it| it.description.or(it.value.as_ref().map(Value::to_string)));
        Err(without_stack(&described.unwrap_or(text)).to_owned())
    }

    /// Whether the script failed to compile, so that none of it ran. An error thrown while running has a stack.
    pub fn failed_to_compile(&self, error: &str) -> bool {
        let description = self.result.description.as_deref().unwrap_or_default();
        self.exception_details.is_some()
            && description.starts_with(error)
            && without_stack(description) == description
    }
}

impl RemoteValue {
    pub fn is_object(&self) -> bool {
        self.object_id.is_some()
    }
}

impl Context {
    pub async fn evaluate(&self, code: &str) -> Result<Evaluated, CdpError> {
        self.session.call("Runtime.evaluate", self.expression(code)).await
    }

    /// Runs the code, and ignores its result.
    pub fn post(&self, code: &str) {
        self.session.post("Runtime.evaluate", self.expression(code));
    }

    fn expression(&self, code: &str) -> Value {
        json!({"expression": code, "uniqueContextId": self.unique_id, "awaitPromise": true, "silent": true})
    }

    /// Looks in the walk's candidate hosts for declarative closed shadow roots. No script made those, so only
    /// the protocol can see them. Returns whether it has given the walk a new root.
    pub async fn open_closed_roots(&self) -> bool {
        let call = |method: &str, params: Value| self.session.call::<Value>(method, params);
        let mut candidates = self.expression("foveal.takeHostCandidates()");
        candidates["objectGroup"] = SHADOW_GROUP.into();
        let Ok(list) = call("Runtime.evaluate", candidates).await else { return false };
        let params = json!({"objectId": list["result"]["objectId"], "ownProperties": true});
        let properties = call("Runtime.getProperties", params).await.unwrap_or_default();
        let hosts = properties["result"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["value"]["subtype"] == "node");
        let described = join_all(
            hosts.map(|host| call("DOM.describeNode", json!({"objectId": host["value"]["objectId"]}))),
        )
        .await;

        let mut found = false;
        for host in described.into_iter().flatten() {
            let root = &host["node"]["shadowRoots"][0];
            if root["shadowRootType"] != "closed" {
                continue;
            }
            let params = json!({"backendNodeId": root["backendNodeId"], "executionContextId": self.id, "objectGroup": SHADOW_GROUP});
            let resolved = call("DOM.resolveNode", params).await.unwrap_or_default();
            let params = json!({"objectId": resolved["object"]["objectId"], "functionDeclaration": "function () { foveal.addClosedRoot(this) }"});
            found |= call("Runtime.callFunctionOn", params).await.is_ok();
        }
        self.session.post("Runtime.releaseObjectGroup", json!({"objectGroup": SHADOW_GROUP}));
        found
    }
}

impl Session {
    /// Resolves once the page's main thread has handled all earlier calls.
    pub fn ping(&self) -> impl Future<Output = Result<(), CdpError>> {
        self.run("Runtime.evaluate", json!({"expression": "0"}))
    }

    pub fn post_script(&self, code: &str) {
        self.post("Runtime.evaluate", json!({"expression": code}));
    }

    pub fn terminate_script(&self) {
        self.post("Runtime.terminateExecution", json!({}));
    }

    pub async fn create_world(&self, frame: &str) -> Result<(), CdpError> {
        self.run("Page.createIsolatedWorld", json!({"frameId": frame, "worldName": WORLD_NAME})).await
    }

    /// Runs a script in the isolated world now, and in each new document.
    pub async fn add_isolated_script(&self, source: &str) -> Result<AddedScript, CdpError> {
        let params = json!({"source": source, "worldName": WORLD_NAME, "runImmediately": true});
        self.call("Page.addScriptToEvaluateOnNewDocument", params).await
    }

    /// Returns the id of the frame that an element shows, and releases the element's handle.
    pub async fn frame_id_of(&self, element: &RemoteValue) -> Result<Option<String>, CdpError> {
        Ok(self.describe_node(element).await?["frameId"].as_str().map(String::from))
    }

    /// Releases the element's handle.
    pub(super) async fn describe_node(&self, element: &RemoteValue) -> Result<Value, CdpError> {
        let object = json!({"objectId": element.object_id});
        let described = self.call::<Value>("DOM.describeNode", object.clone());
        self.post("Runtime.releaseObject", object);
        Ok(described.await?["node"].take())
    }

    pub async fn run_user_script(&self, script: &str) -> Result<Evaluated, CdpError> {
        let params =
            json!({"expression": script, "replMode": true, "userGesture": true, "objectGroup": USER_GROUP});
        self.call("Runtime.evaluate", params).await
    }

    /// Has the page turn an object into a string of JSON, after awaiting it if it is a promise.
    pub async fn export(&self, object: &RemoteValue) -> Result<Evaluated, CdpError> {
        let params = json!({
            "functionDeclaration": *bundle::EXPORT_VALUE,
            "objectId": object.object_id,
            "arguments": [{"objectId": object.object_id}],
            "awaitPromise": true,
        });
        self.call("Runtime.callFunctionOn", params).await
    }

    pub fn release_user_objects(&self) {
        self.post("Runtime.releaseObjectGroup", json!({"objectGroup": USER_GROUP}));
    }
}
