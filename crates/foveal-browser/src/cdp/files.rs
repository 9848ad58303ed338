//! Hands files to a page: to a file field, or as a drag from outside the browser.

use std::path::PathBuf;

use foveal_core::geometry::Point;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CdpError, RemoteValue, Session};

const FACTS_SCRIPT: &str = "function () {
    return { takesMany: this.multiple, takesAFolder: this.webkitdirectory, showsFiles: this.isConnected && this.files.length > 0 }
}";
const CHANGE_SCRIPT: &str = "function () { return new Promise((done) => this.addEventListener('change', () => done(), { once: true })) }";

/// An `<input type=file>`. It is named by a number, so that it is not kept from being collected.
#[derive(Clone)]
pub struct FileInput {
    pub(super) session: Session,
    pub(super) node: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileInputFacts {
    pub takes_many: bool,
    pub takes_a_folder: bool,
    /// It is in its document, and holds a file.
    pub shows_files: bool,
}

#[derive(Clone, Copy, Serialize)]
pub enum DragStage {
    #[serde(rename = "dragEnter")]
    Enter,
    #[serde(rename = "dragOver")]
    Over,
    #[serde(rename = "drop")]
    Drop,
    #[serde(rename = "dragCancel")]
    Cancel,
}

impl FileInput {
    /// Starts a function on the field, and returns its result to be awaited.
    async fn start(
        &self,
        function: &str,
    ) -> Result<impl Future<Output = Result<Value, CdpError>> + use<>, CdpError> {
        let resolved: Value =
            self.session.call("DOM.resolveNode", json!({"backendNodeId": self.node})).await?;
        let object = &resolved["object"]["objectId"];
        let params = json!({"objectId": object, "functionDeclaration": function, "returnByValue": true, "awaitPromise": true});
        let result = self.session.call("Runtime.callFunctionOn", params);
        self.session.post("Runtime.releaseObject", json!({"objectId": object}));
        Ok(result)
    }

    pub async fn facts(&self) -> Result<FileInputFacts, CdpError> {
        let mut answer = self.start(FACTS_SCRIPT).await?.await?;
        serde_json::from_value(answer["result"]["value"].take())
            .map_err(|error| CdpError::Refused(error.to_string()))
    }

    pub async fn set_files(&self, files: &[PathBuf], is_a_folder: bool) -> Result<(), CdpError> {
        // The browser lists a folder in the background.
        let listed = if is_a_folder { Some(self.start(CHANGE_SCRIPT).await?) } else { None };
        self.session
            .run("DOM.setFileInputFiles", json!({"backendNodeId": self.node, "files": files}))
            .await?;
        if let Some(listed) = listed {
            listed.await?;
        }
        Ok(())
    }
}

impl Session {
    /// Releases the element's handle.
    pub async fn file_input(&self, element: &RemoteValue) -> Result<FileInput, CdpError> {
        let node = self.describe_node(element).await?["backendNodeId"].as_u64().unwrap_or_default();
        Ok(FileInput { session: self.clone(), node })
    }

    pub async fn drag_files(&self, stage: DragStage, at: Point, files: &[PathBuf]) -> Result<(), CdpError> {
        const EVERY_OPERATION: u32 = 1 | 2 | 16;
        let data = json!({"items": [], "files": files, "dragOperationsMask": EVERY_OPERATION});
        self.run("Input.dispatchDragEvent", json!({"type": stage, "x": at.x, "y": at.y, "data": data})).await
    }

    pub fn collect_garbage(&self) -> impl Future<Output = Result<(), CdpError>> + use<> {
        self.run("HeapProfiler.collectGarbage", json!({}))
    }
}
