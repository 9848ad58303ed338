//! The applet tools. They use a browser of their own, and no session.

use foveal_applets::{Applets, ToolReply};
use foveal_core::error::{Error, Result};
use rmcp::model::JsonObject;

use crate::{Server, pictures};

pub fn is_a_tool(name: &str) -> bool {
    Applets::mcp_tools().iter().any(|tool| tool.name == name)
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
