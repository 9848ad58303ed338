//! Builds a request that fits the model's window from the goal, the earlier turns and an observation.

mod feedback;
mod history;
mod instructions;
mod steps;
pub mod tokens;
mod transcript;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_model::{Answer, Api, Coords, Image, Message, Part, Request, Screen, VisionProfile};
use foveal_protocol::permissions::Permission;
use foveal_protocol::steps::Variables;

pub use feedback::Feedback;
use history::History;
pub use instructions::instructions;
use transcript::{Counted, Transcript};

use crate::native;
use crate::observer::Observation;
use crate::only::Only;
use crate::record::{Mode, Persona, Turn};

/// The cost of a message's role, and of what a chat template puts round it.
const MESSAGE_TOKENS: u64 = 8;
/// With fewer tokens than this for feedback and elements, a model could do nothing.
const LEAST_ROOM: u64 = 120;
/// The token budget without `--context`. It keeps a long run's requests from growing.
const USUAL_ROOM: u64 = 24_000;
/// The same for a transcript, most of which comes from a cache.
const TRANSCRIPT_ROOM: u64 = 100_000;
const LEFT_OUT: &str = "(The view of this turn is left out.)";
const LONGEST_STORY: u64 = 1500;
const SMALL_WINDOW: u64 = 3000;

/// What the instructions depend on.
pub struct PromptContext<'a> {
    pub mode: Mode,
    pub vision: VisionProfile,
    pub has_heat: bool,
    pub is_a_page: bool,
    pub is_terse: bool,
    pub only: &'a Only,
    pub allowed: &'a [Permission],
    pub variables: &'a Variables,
    pub persona: Option<&'a Persona>,
}

pub struct Prompt {
    pub request: Request,
    pub story: String,
    pub text: String,
    /// The estimated size of the request.
    pub tokens: u64,
}

pub struct Prompter {
    goal: String,
    vision: VisionProfile,
    api: Api,
    /// The size of the latest picture.
    picture_size: Option<Size>,
    /// The tokens that a request may take.
    window: Option<u64>,
    /// The highest ratio so far of the server's token count to the estimate.
    excess: f64,
    history: History,
    /// For a vendor's API, this is sent in place of the history.
    transcript: Option<Transcript>,
    /// In `pixels` mode, the model's last reply.
    story: String,
}

impl Prompter {
    pub fn new(goal: String, vision: VisionProfile, window: Option<u64>, api: Api) -> Self {
        let transcript = api.is_a_vendors().then(Transcript::default);
        Self {
            goal,
            vision,
            api,
            picture_size: None,
            window,
            transcript,
            excess: 1.0,
            history: History::default(),
            story: String::new(),
        }
    }

    pub fn is_terse(&self) -> bool {
        self.window.is_some_and(|window| window < SMALL_WINDOW)
    }

    pub fn has_room_for(&self, size: Size) -> bool {
        self.picture_limit(size) == size
    }

    /// Shrinks `size` until a picture takes at most a third of the window.
    pub fn picture_limit(&self, mut size: Size) -> Size {
        let room = self.window.map_or(u64::MAX, |window| window / 3);
        while u64::from(self.vision.tokens(size)) > room && size.width.min(size.height) > 64 {
            size = Size { width: size.width * 15 / 16, height: size.height * 15 / 16 };
        }
        size
    }

    pub fn compose(
        &mut self,
        context: &PromptContext,
        feedback: &Feedback,
        seen: &Observation,
        at: &str,
    ) -> Result<Prompt> {
        let system = instructions(context);
        let goal = format!("Goal: {}\n", self.goal);
        let size = seen.picture.as_ref().map(|(image, _)| Size { width: image.width, height: image.height });
        let caption = caption(context, seen, at);
        let fixed = [&system, &goal, &caption].map(|text| tokens::estimate(text)).iter().sum::<u64>()
            + size.map_or(0, |size| self.vision.tokens(size).into())
            + 6 * MESSAGE_TOKENS;
        let mut room = match self.window.map(|window| (window as f64 / self.excess) as u64) {
            Some(window) if window < fixed + LEAST_ROOM => {
                return Err(too_small(fixed + LEAST_ROOM - window));
            }
            Some(window) => window - fixed,
            None => USUAL_ROOM,
        };
        let whole_room = room;
        let mut take = |text: String| {
            room = room.saturating_sub(tokens::estimate(&text));
            (text, room)
        };
        let shown = tokens::estimate(&seen.text);
        let feedback_room = (whole_room / 3).max(whole_room.saturating_sub(shown) * 2 / 3);
        let (feedback, left) = take(feedback.within(context.mode, feedback_room));
        let (mut messages, story, text) = if context.mode == Mode::Pixels {
            let (story, _) = take(tokens::last_words(&self.story, left.min(LONGEST_STORY)));
            let last_reply = if story.is_empty() {
                "This is your first turn.".into()
            } else {
                format!("Your last reply:\n{story}")
            };
            let text = paragraphs(&[&feedback, &caption]);
            (vec![(true, paragraphs(&[&goal, &last_reply, &text]))], story, text)
        } else {
            let (shown, left) =
                take(tokens::first_lines(&seen.text, left - self.history.least().min(left / 4)));
            let text = paragraphs(&[&feedback, &format!("{caption}{shown}")]);
            if self.transcript.is_some() {
                let picture =
                    seen.picture.iter().map(|(_, bytes)| Part::Image(Image { bytes: bytes.clone() }));
                let asked =
                    vec![Message::User([Part::Text(text.clone())].into_iter().chain(picture).collect())];
                let brief = vec![Message::user(paragraphs(&[self.history.last_outcome(), LEFT_OUT]))];
                let request = Request { system, schema: Some(steps::schema(context)), ..Request::default() };
                return Ok(self.continued(request, [asked, brief], text, size));
            }
            let (messages, spent) = self.history.messages(&goal, &text, left);
            room = room.saturating_sub(spent);
            (messages, self.history.digest(), text)
        };
        let mut last = vec![Part::Text(messages.pop().map(|(_, text)| text).unwrap_or_default())];
        last.extend(seen.picture.iter().map(|(_, bytes)| Part::Image(Image { bytes: bytes.clone() })));
        let earlier = messages.into_iter().map(|(is_users, text)| match is_users {
            true => Message::user(text),
            false => Message::assistant(text),
        });
        let request = Request {
            system,
            messages: earlier.chain([Message::User(last)]).collect(),
            schema: (context.mode != Mode::Pixels).then(|| steps::schema(context)),
            ..Request::default()
        };
        Ok(Prompt { request, story, text, tokens: fixed + whole_room - room })
    }

    /// Builds a turn of `native` mode. `results` answer the model's last calls.
    pub fn compose_for_a_tool(
        &mut self,
        context: &PromptContext,
        feedback: &Feedback,
        seen: &Observation,
        mut results: Vec<Message>,
    ) -> Prompt {
        let size = seen.picture.as_ref().map(|(image, _)| Size { width: image.width, height: image.height });
        let remarks = feedback.remarks();
        results.extend((!remarks.is_empty()).then(|| Message::user(remarks)));
        let text = Vec::from_iter(results.iter().map(|it| Part::text_in(it.parts()))).join("\n");
        if let Some((_, bytes)) = &seen.picture {
            native::add_picture(&mut results, Image { bytes: bytes.clone() }, self.api);
        }
        let without_picture = |part: &mut Part| {
            if let Part::Image(_) = part {
                *part = Part::Text(LEFT_OUT.into());
            }
        };
        let mut brief = results.clone();
        brief.iter_mut().flat_map(Message::parts_mut).for_each(without_picture);
        self.picture_size = size.or(self.picture_size);
        let screen = self.picture_size.map(|size| Screen { is_a_page: context.is_a_page, size });
        let request = Request { system: instructions(context), screen, ..Request::default() };
        self.continued(request, [results, brief], text, size)
    }

    /// Adds a turn's messages, whole and in brief, to the transcript, and gives the request all of that.
    fn continued(
        &mut self,
        request: Request,
        mut turn: [Vec<Message>; 2],
        text: String,
        size: Option<Size>,
    ) -> Prompt {
        let picture_tokens = size.map_or(0, |it| u64::from(self.vision.tokens(it)));
        let counted = |messages: Vec<Message>| {
            let cost = |it: &Message| {
                MESSAGE_TOKENS
                    + tokens::estimate(&Part::text_in(it.parts()))
                    + it.images().count() as u64 * picture_tokens
            };
            Counted { tokens: messages.iter().map(cost).sum(), messages }
        };
        let story = self.history.digest();
        let opening = |story: &str| Message::user(paragraphs(&[&format!("Goal: {}", self.goal), story]));
        let transcript = self.transcript.get_or_insert_default();
        if transcript.is_empty() {
            let earlier =
                if story.is_empty() { String::new() } else { format!("Your earlier turns:\n{story}") };
            turn.iter_mut().for_each(|messages| messages.insert(0, opening(&earlier)));
        }
        let system = tokens::estimate(&request.system);
        let room =
            self.window.map_or(TRANSCRIPT_ROOM, |it| (it as f64 / self.excess) as u64).saturating_sub(system);
        let [asked, brief] = turn.map(counted);
        let Counted { messages, tokens } =
            transcript.ask(asked, brief, counted(vec![opening("Your first turns are left out.")]), room);
        Prompt {
            request: Request { messages, is_a_prefix: true, ..request },
            story,
            text,
            tokens: tokens + system,
        }
    }

    /// Adds the model's reply to the transcript. Its calls stay calls only if they will get results.
    pub fn note_answer(&mut self, answer: &Answer, written: &str, has_results: bool) {
        let Some(transcript) = &mut self.transcript else { return };
        let Answer { text, calls, echo, .. } = answer.clone();
        let reply = match has_results {
            true => Message::Assistant { text, calls, echo },
            // Some services refuse an empty message.
            false => {
                Message::assistant(Some(written.trim()).filter(|it| !it.is_empty()).unwrap_or("(no reply)"))
            }
        };
        transcript
            .answer(reply, MESSAGE_TOKENS + tokens::estimate(written) + tokens::estimate(&answer.thinking));
    }

    /// Adjusts later estimates by the tokens that the server `counted` for a request.
    pub fn correct(&mut self, estimated: u64, counted: u64) {
        const MOST_EXCESS: f64 = 2.0;
        self.excess = self.excess.max(counted as f64 / estimated.max(1) as f64).min(MOST_EXCESS);
    }

    pub fn remember(&mut self, turn: &Turn) {
        self.history.add(turn);
        if !turn.reply.trim().is_empty() {
            self.story = turn.reply.trim().to_owned();
        }
    }
}

fn too_small(lacking: u64) -> Error {
    Error::new(Code::TooLarge, format!("the prompt does not fit the model's window: it lacks about {lacking} tokens"))
        .hint("give a larger --context, or a smaller --max-reply-tokens, --size or goal; --mode pixels needs the least")
}

fn paragraphs(texts: &[&str]) -> String {
    texts.iter().map(|text| text.trim_end()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Returns the lines that say what the picture shows and what its coordinates mean.
fn caption(context: &PromptContext, seen: &Observation, at: &str) -> String {
    let Some((image, _)) = &seen.picture else { return String::new() };
    let size = Size { width: image.width, height: image.height };
    let measure = match context.vision.coords {
        Coords::Norm => String::new(),
        Coords::Image => format!("The picture is {size} pixels.\n"),
        Coords::Resized => {
            let [width, height] = context.vision.extent(size);
            format!("The picture is {width}x{height} pixels.\n")
        }
    };
    if context.mode == Mode::Pixels {
        return measure;
    }
    let zoomed = "The picture is a zoomed view of what just appeared. Other elements are in the legend only, and can \
                  be used by id. Coordinates are relative to the picture.\n";
    let place =
        format!("{}: {}\n", if context.is_a_page { "Page" } else { "Window" }, foveal_core::text::quoted(at));
    format!("{place}{}{measure}", if image.focused { zoomed } else { "" })
}
