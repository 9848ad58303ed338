//! What a conversation is made of. Each entry is a line of its file.

use foveal_core::error::{Code, Error};
use foveal_core::geometry::Size;
use foveal_model::{ProviderData, ToolCall};
use serde::{Deserialize, Serialize};

/// A prompt that queues is written at once, so the entries of several turns may be interleaved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub turn: u32,
    #[serde(flatten)]
    pub kind: EntryKind,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EntryKind {
    Prompt(Prompt),
    Reply(Reply),
    Result(ToolResult),
    End(TurnEnd),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompt {
    pub text: String,
    pub pictures: Vec<StoredPicture>,
    pub applet: Option<AppletSender>,
}

/// The applet that sent a prompt.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AppletSender {
    pub slug: String,
    #[serde(rename = "warrant")]
    pub consent: Consent,
}

/// What let an applet's prompt through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    Click,
    Automatic,
    Allowed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    pub thinking: String,
    pub calls: Vec<ToolCall>,
    pub echo: ProviderData,
    /// The model takes no pictures, and so did not see those that this answers.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub without_pictures: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolResult {
    pub id: String,
    pub name: String,
    pub text: String,
    pub pictures: Vec<StoredPicture>,
    pub is_error: bool,
}

impl ToolResult {
    pub fn failed(call: &ToolCall, text: impl Into<String>) -> Self {
        let (id, name) = (call.id.clone(), call.name.clone());
        Self { id, name, text: text.into(), pictures: Vec::new(), is_error: true }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum TurnEnd {
    Done,
    CutOff,
    Stopped,
    Failed { error: Error },
}

impl TurnEnd {
    pub fn interrupted() -> Self {
        let error = Error::new(Code::Stopped, "foveal ended before this was answered");
        Self::Failed { error: error.hint("send it again") }
    }
}

/// A picture in the conversation's folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredPicture {
    pub name: String,
    pub width: u32,
    pub height: u32,
}

impl StoredPicture {
    pub fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }
}

pub fn of_turn(entries: &[Entry], turn: u32) -> impl DoubleEndedIterator<Item = &EntryKind> {
    entries.iter().filter(move |it| it.turn == turn).map(|it| &it.kind)
}

pub fn prompts(entries: &[Entry]) -> impl Iterator<Item = (u32, &Prompt)> {
    entries.iter().filter_map(|it| match &it.kind {
        EntryKind::Prompt(prompt) => Some((it.turn, prompt)),
        _ => None,
    })
}

/// The calls of a turn's last reply that have no result. Results come in the order of the calls.
pub fn unanswered(entries: &[Entry], turn: u32) -> Vec<ToolCall> {
    let mut answered = 0;
    for kind in of_turn(entries, turn).rev() {
        match kind {
            EntryKind::Result(_) => answered += 1,
            EntryKind::Reply(reply) => return reply.calls.iter().skip(answered).cloned().collect(),
            _ => {}
        }
    }
    Vec::new()
}

/// Returns whether a turn has had no reply yet, and whether there is a picture since its last one.
pub fn awaiting_a_reply(entries: &[Entry], turn: u32) -> (bool, bool) {
    let (mut is_first, mut has_pictures) = (false, false);
    for kind in of_turn(entries, turn).rev() {
        match kind {
            EntryKind::Prompt(it) => (is_first, has_pictures) = (true, !it.pictures.is_empty()),
            EntryKind::Result(it) => has_pictures |= !it.pictures.is_empty(),
            _ => break,
        }
    }
    (is_first, has_pictures)
}

/// Returns the model's last text in a turn.
pub fn last_text(entries: &[Entry], turn: u32) -> &str {
    let mut texts = of_turn(entries, turn).filter_map(|kind| match kind {
        EntryKind::Reply(reply) if !reply.text.is_empty() => Some(reply.text.as_str()),
        _ => None,
    });
    texts.next_back().unwrap_or_default()
}
