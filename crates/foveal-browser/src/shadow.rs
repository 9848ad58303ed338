//! Finds declarative closed shadow roots. No script made them, so only the protocol can see them.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::tab::Tab;
use crate::world::World;

const OBJECT_GROUP: &str = "foveal-shadow";

impl Tab {
    /// Inspects the walk's candidate hosts. Returns whether it has given the walk a new root.
    pub async fn open_closed_roots(&self, world: &World) -> bool {
        let call =
            |method: &str, params: Value| self.connection.call::<Value>(&world.session, method, params);
        let mut candidates = world.expression("foveal.takeHostCandidates()");
        candidates["objectGroup"] = OBJECT_GROUP.into();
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
            let params = json!({"backendNodeId": root["backendNodeId"], "executionContextId": world.context_id, "objectGroup": OBJECT_GROUP});
            let resolved = call("DOM.resolveNode", params).await.unwrap_or_default();
            let params = json!({"objectId": resolved["object"]["objectId"], "functionDeclaration": "function () { foveal.addClosedRoot(this) }"});
            found |= call("Runtime.callFunctionOn", params).await.is_ok();
        }
        self.connection.post(
            &world.session,
            "Runtime.releaseObjectGroup",
            json!({"objectGroup": OBJECT_GROUP}),
        );
        found
    }
}
