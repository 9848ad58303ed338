//! Tool calls from a model in this process. They pass the same checks as a client's calls.

use foveal_applets::ToolReply;
use foveal_core::error::Result;
use rmcp::model::JsonObject;

use crate::call::Call;
use crate::{Server, help, pictures};

impl Server {
    /// Dropping the future stops the command.
    pub async fn call_directly(&self, tool: &str, arguments: JsonObject) -> ToolReply {
        self.try_directly(tool, arguments).await.unwrap_or_else(|error| self.failure(tool, error))
    }

    async fn try_directly(&self, tool: &str, arguments: JsonObject) -> Result<ToolReply> {
        if tool == "help" {
            return help::answer(self, arguments);
        }
        let run = async |tool: &str, arguments: JsonObject| {
            let call = Call::read(tool, arguments, &self.variables)?;
            pictures::load_all(call.run(&self.sessions.own, &self.settings).await).await
        };
        let (reply, mut pictures) = run(tool, arguments).await?;
        if let Some(path) = reply.comparison().and_then(|it| it.highlighted.as_ref()) {
            let path = JsonObject::from_iter([("path".into(), path.to_string_lossy().into())]);
            pictures.extend(run("read_image", path).await.map(|it| it.1).unwrap_or_default());
        }
        Ok(self.tool_reply(&reply, pictures))
    }

    /// Ends the session.
    pub async fn close(&self) {
        self.sessions.close().await;
    }
}
