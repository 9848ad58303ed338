//! Tool calls from a model in this process. They pass the same checks as a client's calls.

use foveal_applets::ToolReply;
use foveal_core::error::Result;
use foveal_model::Tool;
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::call::Call;
use crate::{Server, applets, help, pictures, tools};

impl Server {
    /// Returns the command tools and `diff`. They have no `session` key, since such a model has only one session.
    pub fn tools_for_a_model() -> Vec<Tool> {
        let plain = |tool: rmcp::model::Tool| {
            let mut parameters = Value::Object((*tool.input_schema).clone());
            parameters["properties"].as_object_mut().map(|keys| keys.shift_remove("session"));
            let description = tool.description.unwrap_or_default().into();
            Tool { name: tool.name.into(), description, parameters }
        };
        let commands = tools::TOOLS.iter().filter(|tool| !applets::is_a_tool(&tool.name));
        commands.cloned().chain([tools::diff()]).map(plain).collect()
    }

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
