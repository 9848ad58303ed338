//! The agent's tools: the applets' own, and the commands that the MCP server offers.

use std::sync::Arc;

use foveal_agent::SHORTEST_KEY;
use foveal_applets::{Applets, ToolReply};
use foveal_client::{SessionDir, Settings};
use foveal_core::error::Result;
use foveal_core::secrets::{Keys, Masker};
use foveal_core::text::excerpt;
use foveal_mcp::Server;
use foveal_model::{Tool, ToolCall};
use foveal_protocol::permissions::Permissions;
use foveal_protocol::steps::Variables;
use foveal_vision::fit_for_model;
use serde_json::{Map, Value};

use crate::conversation::Conversation;
use crate::entry::ToolResult;
use crate::pane::Pages;
use crate::{history, picture};

/// The limit on a tool's result, in tokens.
const LONGEST_RESULT: u64 = 60_000;

pub struct Tools {
    pub all: Vec<Tool>,
    pub applets: Applets,
    of_applets: Vec<String>,
    commands: Arc<Server>,
    session: SessionDir,
    /// The forms in which the chat's own token may turn up.
    token: Keys,
    secrets: Masker,
}

impl Tools {
    pub fn new(
        settings: Settings,
        permissions: Permissions,
        variables: Variables,
        token: &str,
    ) -> Result<Self> {
        let (session, mut secrets, mut forms) =
            (SessionDir::temporary("chat")?, Masker::default(), Keys::default());
        secrets.declare(&variables.secrets());
        forms.add(&format!("token={token}"));
        // A shorter one may be an ordinary word, so it is looked for only in URLs.
        if token.len() >= SHORTEST_KEY {
            forms.add(token);
        }
        let mut all = Applets::tools();
        let of_applets: Vec<String> = all.iter().map(|it| it.name.clone()).collect();
        all.extend(Server::tools_for_a_model());
        Ok(Self {
            all,
            applets: Applets::new(session.home()).allowing(permissions.allow_dir.clone()),
            of_applets,
            commands: Server::new(Some(session.clone()), settings, permissions, variables)?,
            session,
            token: forms,
            secrets,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.iter().any(|tool| tool.name == name)
    }

    /// Masks the token and the secrets in text that is saved or sent to the model.
    pub fn mask_secrets(&self, text: &mut String) {
        self.token.mask(text);
        self.secrets.mask(text);
    }

    pub async fn run(
        &self,
        call: &ToolCall,
        mut arguments: Map<String, Value>,
        conversation: &Conversation,
        pages: &Pages,
    ) -> ToolResult {
        let name = call.name.as_str();
        let ToolReply { mut text, pictures, is_error } = if self.of_applets.contains(&call.name) {
            let pane = pages.pane_of(&conversation.id);
            self.applets.call(name, &arguments.into(), Some(&pane)).await
        } else if !self.has(name) {
            let names: Vec<&str> = self.all.iter().map(|it| it.name.as_str()).collect();
            let text = format!("There is no tool {}. The tools are: {}.", excerpt(name), names.join(", "));
            return ToolResult::failed(call, text);
        } else if self.token.is_in(&Value::from(arguments.clone()).to_string()) {
            let text = "denied: your browser may not use this chat's token. Use the applet tools instead.";
            return ToolResult::failed(call, text);
        } else {
            if ["read_image", "diff"].contains(&name) {
                arguments.values_mut().for_each(|value| self.copy_picture(value, conversation));
            }
            self.commands.call_directly(name, arguments).await
        };
        // The session has masked a command's reply, and knows which of its words came from a secret.
        if self.of_applets.contains(&call.name) {
            self.mask_secrets(&mut text)
        } else {
            self.token.mask(&mut text)
        }
        let (mut text, mut stored) = (history::cut(&text, LONGEST_RESULT), Vec::new());
        for bytes in pictures {
            match picture::prepare(bytes, fit_for_model).await.and_then(|it| conversation.folder.store(&it)) {
                Ok(picture) => stored.push(picture),
                Err(error) => text += &format!("\n(A picture is missing: {error}.)"),
            }
        }
        ToolResult { id: call.id.clone(), name: call.name.clone(), text, pictures: stored, is_error }
    }

    /// A conversation's folder is out of a model's reach, so a picture that it names is copied to where it may read.
    fn copy_picture(&self, value: &mut Value, conversation: &Conversation) {
        let Some((name, bytes)) = value.as_str().and_then(|it| Some((it, conversation.folder.picture(it)?)))
        else {
            return;
        };
        let path = self.session.pictures().join(name);
        let made = self.session.create().is_ok() && std::fs::create_dir_all(self.session.pictures()).is_ok();
        if made && std::fs::write(&path, bytes).is_ok() {
            *value = path.to_string_lossy().into();
        }
    }

    pub async fn close(&self) {
        tokio::join!(self.commands.close(), self.applets.wait_for_browsers());
        // Conversations have their own copies of its pictures.
        let _ = std::fs::remove_dir_all(self.session.pictures());
        self.session.remove_all_but_results();
    }
}
