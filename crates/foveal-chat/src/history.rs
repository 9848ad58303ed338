//! Turns a conversation into the messages of a request that fits the model's context window.

use foveal_agent::tokens::estimate;
use foveal_core::geometry::Size;
use foveal_model::{Image, Message, Part, ToolCall, VisionProfile};
use foveal_vision::fit;

use crate::entry::{Consent, Entry, EntryKind, Prompt, Reply, StoredPicture, ToolResult};
use crate::folder::Folder;
use crate::{picture, text_calls};

const MOST_PICTURES: usize = 8;
const SMALLEST_SIDE: u32 = 224;
/// What is left of an old result or call, in tokens.
const STUB: u64 = 60;
const PER_MESSAGE: u64 = 12;

/// What a request may hold.
#[derive(Clone, Copy)]
pub struct Budget {
    pub tokens: u64,
    pub vision: VisionProfile,
    pub has_tools: bool,
    pub has_pictures: bool,
}

/// A prompt, or a reply with its results. It is kept or dropped as a whole.
struct Round {
    turn: u32,
    reply: Option<Reply>,
    /// The prompt, or a result for each call.
    inputs: Vec<ToolResult>,
}

pub struct History {
    rounds: Vec<Round>,
    budget: Budget,
}

fn as_input(prompt: &Prompt) -> ToolResult {
    let text = match &prompt.applet {
        None => prompt.text.clone(),
        Some(applet) => {
            let how = if applet.consent == Consent::Click { "on the user's click" } else { "by itself" };
            format!(
                "[Sent by the applet \"{}\", {how}. The user did not type this.]\n{}",
                applet.slug, prompt.text
            )
        }
    };
    ToolResult { text, pictures: prompt.pictures.clone(), ..ToolResult::default() }
}

/// Cuts out the middle of a text, so that it fits in `tokens`.
pub fn cut(text: &str, tokens: u64) -> String {
    let (cost, length) = (estimate(text), text.chars().count());
    if cost <= tokens {
        return text.into();
    }
    let kept = (length as u64 * tokens.saturating_sub(16) / cost) as usize;
    let start: String = text.chars().take(kept - kept / 4).collect();
    let end: String = text.chars().skip(length - kept / 4).collect();
    format!("{start}\n[… left out, for room …]\n{end}")
}

impl Round {
    fn drop_pictures(&mut self, why: &str) {
        for input in &mut self.inputs {
            for picture in input.pictures.drain(..) {
                input.text += &format!("\n(The picture {} {why}.)", picture.name);
            }
        }
    }

    fn shorten(&mut self, tokens: u64) {
        self.inputs.iter_mut().for_each(|input| input.text = cut(&input.text, tokens));
        for reply in self.reply.iter_mut() {
            reply.text = cut(&reply.text, tokens.max(4 * STUB));
            for call in reply.calls.iter_mut().filter(|it| estimate(&it.arguments) > tokens) {
                let mut keys: serde_json::Map<_, _> =
                    serde_json::from_str(&call.arguments).unwrap_or_default();
                keys.retain(|_, value| estimate(&value.to_string()) <= STUB / 2);
                call.arguments = serde_json::Value::from(keys).to_string();
            }
        }
    }
}

impl History {
    /// Builds the history up to `last_turn`. Later turns are still queued.
    pub fn of(entries: &[Entry], last_turn: u32, budget: Budget) -> Self {
        let mut entries: Vec<&Entry> = entries.iter().filter(|it| it.turn <= last_turn).collect();
        entries.sort_by_key(|it| it.turn);
        let mut rounds: Vec<Round> = Vec::new();
        for (at, &&Entry { turn, ref kind }) in entries.iter().enumerate() {
            match kind {
                EntryKind::Prompt(prompt) => {
                    rounds.push(Round { turn, reply: None, inputs: vec![as_input(prompt)] })
                }
                EntryKind::Reply(reply)
                    if !rounds.is_empty() && (!reply.text.is_empty() || !reply.calls.is_empty()) =>
                {
                    let mut results: Vec<&ToolResult> = Vec::new();
                    results.extend(entries[at + 1..].iter().map_while(|it| match &it.kind {
                        EntryKind::Result(outcome) => Some(outcome),
                        _ => None,
                    }));
                    // A damaged line must not leave a call with no result.
                    let result = |call: &ToolCall| match results.iter().find(|it| it.id == call.id) {
                        Some(&outcome) => outcome.clone(),
                        None => ToolResult::failed(call, "Its result was lost."),
                    };
                    let inputs = reply.calls.iter().map(result).collect();
                    let reply = Some(Reply { thinking: String::new(), ..reply.clone() });
                    rounds.push(Round { turn, reply, inputs });
                }
                _ => {}
            }
        }
        let mut history = Self { rounds, budget };
        history.fit(last_turn);
        history
    }

    fn size_for(&self, picture: &StoredPicture) -> Size {
        let Budget { vision, tokens, .. } = self.budget;
        let mut size = vision.largest(picture.size());
        while u64::from(vision.tokens(size)) > tokens / 2 && size.width.max(size.height) > SMALLEST_SIDE {
            let side = size.width.max(size.height) * 4 / 5;
            size = fit(size, Size { width: side, height: side });
        }
        size
    }

    fn cost_of(&self, round: &Round) -> u64 {
        let picture =
            |it: &StoredPicture| u64::from(self.budget.vision.tokens(self.size_for(it))) + 2 * PER_MESSAGE;
        let input = |it: &ToolResult| {
            2 * PER_MESSAGE + estimate(&it.text) + it.pictures.iter().map(picture).sum::<u64>()
        };
        let call = |it: &ToolCall| 2 * PER_MESSAGE + estimate(&it.arguments);
        let reply = |it: &Reply| PER_MESSAGE + estimate(&it.text) + it.calls.iter().map(call).sum::<u64>();
        round.inputs.iter().map(input).sum::<u64>() + round.reply.as_ref().map_or(0, reply)
    }

    pub fn cost(&self) -> u64 {
        self.rounds.iter().map(|it| self.cost_of(it)).sum()
    }

    /// Changes rounds, the oldest first, until all fit.
    fn shrink_oldest(&mut self, count: usize, change: impl Fn(&mut Round)) {
        let mut cost = self.cost();
        for at in 0..count {
            if cost <= self.budget.tokens {
                return;
            }
            cost -= self.cost_of(&self.rounds[at]);
            change(&mut self.rounds[at]);
            cost += self.cost_of(&self.rounds[at]);
        }
    }

    fn fit(&mut self, turn: u32) {
        const LEFT_OUT: &str = "is left out, for room";
        let mut pictures = 0;
        for round in self.rounds.iter_mut().rev() {
            if !self.budget.has_pictures {
                round.drop_pictures("cannot be shown: you take no pictures. Tell the user if that matters");
            } else if pictures >= MOST_PICTURES {
                round.drop_pictures(LEFT_OUT);
            }
            pictures += round.inputs.iter().map(|it| it.pictures.len()).sum::<usize>();
        }
        let old = self.rounds.len().saturating_sub(1);
        self.shrink_oldest(old, |it| it.drop_pictures(LEFT_OUT));
        self.shrink_oldest(old, |it| {
            if it.reply.as_ref().is_some_and(|reply| !reply.calls.is_empty()) {
                it.shorten(STUB);
            }
        });
        // Whole turns go next, and then this turn's early rounds. Its prompt and its latest round stay.
        let mut cost = self.cost();
        while let Some(first) = self.rounds.first()
            && first.turn != turn
            && (cost > self.budget.tokens || first.reply.is_some())
        {
            let gone = self.rounds.remove(0);
            cost -= self.cost_of(&gone);
        }
        while cost > self.budget.tokens && self.rounds.len() > 2 {
            let gone = self.rounds.remove(1);
            cost -= self.cost_of(&gone);
        }
        let mut share = self.budget.tokens;
        while self.cost() > self.budget.tokens && share > STUB {
            share = share * 3 / 4;
            self.rounds.iter_mut().for_each(|it| it.shorten(share));
        }
    }

    async fn parts(&self, input: &ToolResult, text: String, folder: &Folder) -> Vec<Part> {
        let mut parts = Vec::from_iter((!text.is_empty()).then_some(Part::Text(text)));
        for stored in &input.pictures {
            let size = self.size_for(stored);
            let bytes = match folder.picture(&stored.name) {
                Some(bytes) if size != stored.size() => {
                    picture::prepare(bytes, move |_| size).await.ok().map(|it| it.bytes)
                }
                bytes => bytes,
            };
            match bytes.map(Image::new).filter(|it| it.media_type().is_ok()) {
                Some(image) => {
                    parts.extend([Part::Text(format!("(Picture {})", stored.name)), Part::Image(image)])
                }
                None => parts.push(Part::Text("(A picture was here, but its file is lost.)".into())),
            }
        }
        parts
    }

    pub async fn messages(&self, folder: &Folder) -> Vec<Message> {
        let mut messages = Vec::new();
        let has_tools = self.budget.has_tools;
        for Round { reply, inputs, .. } in &self.rounds {
            messages.extend(reply.clone().map(|Reply { text, calls, echo, .. }| match has_tools {
                true => Message::Assistant { text, calls, echo },
                false => {
                    let lines: Vec<_> =
                        [text].into_iter().chain(calls.iter().map(text_calls::as_text)).collect();
                    Message::assistant(lines.join("\n").trim())
                }
            }));
            for input in inputs {
                let ToolResult { id, name, text, is_error, .. } = input;
                messages.push(if reply.is_none() {
                    Message::User(self.parts(input, text.clone(), folder).await)
                } else if has_tools {
                    let parts = self.parts(input, text.clone(), folder).await;
                    Message::ToolResult { id: id.clone(), parts, is_error: *is_error }
                } else {
                    let status = if *is_error { "failed" } else { "answered" };
                    let text = text.replace("</tool_response>", "<\\/tool_response>");
                    let text = format!("<tool_response>\n{name} {status}:\n{text}\n</tool_response>");
                    Message::User(self.parts(input, text, folder).await)
                });
            }
        }
        messages
    }
}
