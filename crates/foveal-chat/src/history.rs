//! Turns a conversation into the messages of a request that fits the model's context window.

use foveal_agent::tokens::estimate;
use foveal_core::geometry::Size;
use foveal_model::{Image, Message, Part, Sight, ToolCall};
use foveal_vision::fit;

use crate::entry::{Entry, Outcome, Prompt, Reply, Stored, Warrant, What};
use crate::folder::Folder;
use crate::{picture, written};

const MOST_PICTURES: usize = 8;
const SMALLEST_SIDE: u32 = 224;
/// What is left of an old result or call, in tokens.
const STUB: u64 = 60;
const PER_MESSAGE: u64 = 12;

/// What a request may hold.
#[derive(Clone, Copy)]
pub struct Room {
    pub tokens: u64,
    pub sight: Sight,
    pub has_tools: bool,
    pub has_pictures: bool,
}

/// A prompt, or a reply with its results. It is kept or dropped as a whole.
struct Exchange {
    turn: u32,
    reply: Option<Reply>,
    /// The prompt, or a result for each call.
    said: Vec<Outcome>,
}

pub struct History {
    exchanges: Vec<Exchange>,
    room: Room,
}

fn as_said(prompt: &Prompt) -> Outcome {
    let text = match &prompt.applet {
        None => prompt.text.clone(),
        Some(applet) => {
            let how = if applet.warrant == Warrant::Click { "on the user's click" } else { "by itself" };
            format!(
                "[Sent by the applet \"{}\", {how}. The user did not type this.]\n{}",
                applet.slug, prompt.text
            )
        }
    };
    Outcome { text, pictures: prompt.pictures.clone(), ..Outcome::default() }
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

impl Exchange {
    fn drop_pictures(&mut self, why: &str) {
        for said in &mut self.said {
            said.pictures
                .drain(..)
                .for_each(|it| said.text += &format!("\n(The picture {} {why}.)", it.name));
        }
    }

    fn shorten(&mut self, tokens: u64) {
        self.said.iter_mut().for_each(|said| said.text = cut(&said.text, tokens));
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
    pub fn of(entries: &[Entry], last_turn: u32, room: Room) -> Self {
        let mut entries: Vec<&Entry> = entries.iter().filter(|it| it.turn <= last_turn).collect();
        entries.sort_by_key(|it| it.turn);
        let mut exchanges: Vec<Exchange> = Vec::new();
        for (at, &&Entry { turn, ref what }) in entries.iter().enumerate() {
            match what {
                What::Prompt(prompt) => {
                    exchanges.push(Exchange { turn, reply: None, said: vec![as_said(prompt)] })
                }
                What::Reply(reply)
                    if !exchanges.is_empty() && (!reply.text.is_empty() || !reply.calls.is_empty()) =>
                {
                    let mut results: Vec<&Outcome> = Vec::new();
                    results.extend(entries[at + 1..].iter().map_while(|it| match &it.what {
                        What::Result(outcome) => Some(outcome),
                        _ => None,
                    }));
                    // A damaged line must not leave a call with no result.
                    let result = |call: &ToolCall| match results.iter().find(|it| it.id == call.id) {
                        Some(&outcome) => outcome.clone(),
                        None => Outcome::failed(call, "Its result was lost."),
                    };
                    let reply = Reply { thinking: String::new(), ..reply.clone() };
                    exchanges.push(Exchange {
                        turn,
                        said: reply.calls.iter().map(result).collect(),
                        reply: Some(reply),
                    });
                }
                _ => {}
            }
        }
        let mut history = Self { exchanges, room };
        history.fit(last_turn);
        history
    }

    fn size_for(&self, picture: &Stored) -> Size {
        let Room { sight, tokens, .. } = self.room;
        let mut size = sight.largest(picture.size());
        while u64::from(sight.tokens(size)) > tokens / 2 && size.width.max(size.height) > SMALLEST_SIDE {
            let side = size.width.max(size.height) * 4 / 5;
            size = fit(size, Size { width: side, height: side });
        }
        size
    }

    fn cost_of(&self, exchange: &Exchange) -> u64 {
        let picture = |it: &Stored| u64::from(self.room.sight.tokens(self.size_for(it))) + 2 * PER_MESSAGE;
        let said = |it: &Outcome| {
            2 * PER_MESSAGE + estimate(&it.text) + it.pictures.iter().map(picture).sum::<u64>()
        };
        let call = |it: &ToolCall| 2 * PER_MESSAGE + estimate(&it.arguments);
        let reply = |it: &Reply| PER_MESSAGE + estimate(&it.text) + it.calls.iter().map(call).sum::<u64>();
        exchange.said.iter().map(said).sum::<u64>() + exchange.reply.as_ref().map_or(0, reply)
    }

    pub fn cost(&self) -> u64 {
        self.exchanges.iter().map(|it| self.cost_of(it)).sum()
    }

    /// Changes exchanges, the oldest first, until all fit.
    fn give_way(&mut self, count: usize, change: impl Fn(&mut Exchange)) {
        let mut cost = self.cost();
        for at in 0..count {
            if cost <= self.room.tokens {
                return;
            }
            cost -= self.cost_of(&self.exchanges[at]);
            change(&mut self.exchanges[at]);
            cost += self.cost_of(&self.exchanges[at]);
        }
    }

    fn fit(&mut self, turn: u32) {
        const LEFT_OUT: &str = "is left out, for room";
        let mut pictures = 0;
        for exchange in self.exchanges.iter_mut().rev() {
            if !self.room.has_pictures {
                exchange
                    .drop_pictures("cannot be shown: you take no pictures. Tell the user if that matters");
            } else if pictures >= MOST_PICTURES {
                exchange.drop_pictures(LEFT_OUT);
            }
            pictures += exchange.said.iter().map(|it| it.pictures.len()).sum::<usize>();
        }
        let old = self.exchanges.len().saturating_sub(1);
        self.give_way(old, |it| it.drop_pictures(LEFT_OUT));
        self.give_way(old, |it| {
            if it.reply.as_ref().is_some_and(|reply| !reply.calls.is_empty()) {
                it.shorten(STUB);
            }
        });
        // Whole turns go next, and then this turn's early rounds. Its prompt and its latest round stay.
        let mut cost = self.cost();
        while self
            .exchanges
            .first()
            .is_some_and(|it| it.turn != turn && (cost > self.room.tokens || it.reply.is_some()))
        {
            let gone = self.exchanges.remove(0);
            cost -= self.cost_of(&gone);
        }
        while cost > self.room.tokens && self.exchanges.len() > 2 {
            let gone = self.exchanges.remove(1);
            cost -= self.cost_of(&gone);
        }
        let mut share = self.room.tokens;
        while self.cost() > self.room.tokens && share > STUB {
            share = share * 3 / 4;
            self.exchanges.iter_mut().for_each(|it| it.shorten(share));
        }
    }

    async fn parts(&self, said: &Outcome, text: String, folder: &Folder) -> Vec<Part> {
        let mut parts = Vec::from_iter((!text.is_empty()).then_some(Part::Text(text)));
        for stored in &said.pictures {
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
        for Exchange { reply, said, .. } in &self.exchanges {
            messages.extend(reply.clone().map(|Reply { text, calls, echo, .. }| match self.room.has_tools {
                true => Message::Assistant { text, calls, echo },
                false => {
                    let lines: Vec<_> =
                        [text].into_iter().chain(calls.iter().map(written::as_text)).collect();
                    Message::assistant(lines.join("\n").trim())
                }
            }));
            for said in said {
                let Outcome { id, name, text, is_error, .. } = said;
                messages.push(if reply.is_none() {
                    Message::User(self.parts(said, text.clone(), folder).await)
                } else if self.room.has_tools {
                    let parts = self.parts(said, text.clone(), folder).await;
                    Message::ToolResult { id: id.clone(), parts, is_error: *is_error }
                } else {
                    let verdict = if *is_error { "failed" } else { "answered" };
                    let text = text.replace("</tool_response>", "<\\/tool_response>");
                    let text = format!("<tool_response>\n{name} {verdict}:\n{text}\n</tool_response>");
                    Message::User(self.parts(said, text, folder).await)
                });
            }
        }
        messages
    }
}
