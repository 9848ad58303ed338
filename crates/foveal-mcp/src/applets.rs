//! The applet tools. They use a browser of their own, and no session.

use foveal_applets::{Applets, ToolReply};
use foveal_core::error::{Error, Result};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};

use crate::{Server, pictures};

pub fn tools() -> impl Iterator<Item = Tool> {
    Applets::mcp_tools().into_iter().map(|tool| {
        let hints = ToolAnnotations::new().open_world(false);
        let hints = match tool.name.as_str() {
            "capture_applet_screenshot" => hints.read_only(true),
            _ => hints.read_only(false).destructive(true),
        };
        let schema = tool.parameters.as_object().cloned().unwrap_or_default();
        Tool::new(tool.name, tool.description, schema).with_annotations(hints)
    })
}

pub fn is_a_tool(name: &str) -> bool {
    tools().any(|tool| tool.name == name)
}

impl Server {
    pub(crate) async fn call_on_applets(&self, name: &str, arguments: JsonObject) -> Result<ToolReply> {
        let mut reply = self.applets.call(name, &arguments.into(), None).await;
        let max_bytes = pictures::MOST_BYTES / reply.pictures.len().max(1);
        let pictures: Result<_, _> =
            reply.pictures.into_iter().map(|it| pictures::shrink_to(it, max_bytes)).collect();
        reply.pictures = pictures.map_err(|error| Error::io("send the picture", error))?;
        Ok(reply)
    }
}
