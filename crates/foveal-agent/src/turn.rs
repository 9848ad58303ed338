//! One turn: observe, ask, read the reply, act.

use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::TabInfo;
use foveal_model::{Answer, Api, Coords, Delta, Model};
use foveal_protocol::command::Command;

use crate::choose::Chooser;
use crate::event::Event;
use crate::executor::{CarryOver, Executor, PointMapper, StepRecorder};
use crate::native::ComputerTool;
use crate::observer::{Observation, Observer, Resizing};
use crate::options::{LARGE_PICTURE, Options};
use crate::prompt::{Feedback, Prompt, PromptContext, Prompter, tokens};
use crate::record::{Mode, Record, ShownPicture, Turn, Usage, picture_file};
use crate::reply::{Plan, read_answer, with_y_first};
use crate::steering::Intervention;
use crate::supervised::SupervisedSession;

/// After this many turns in a row with nothing to see, the surface is taken for lost.
const MOST_BLIND_TURNS: u32 = 2;
const HINTS_KEPT: usize = 3;
const TAKEN_OVER: &str =
    "The user took over for a while, and may have changed things. Go on from what is shown now.";

pub struct TurnRunner<'a> {
    supervised: &'a SupervisedSession<'a>,
    model: &'a Model,
    observer: Observer,
    chooser: Option<Chooser>,
    computer: Option<ComputerTool>,
    mapper: PointMapper,
    carry_over: CarryOver,
    blind_turns: u32,
    /// The user's latest hints, the newest last.
    hints: Vec<String>,
    pub prompter: Prompter,
    pub feedback: Feedback,
}

/// What the loop needs of a turn that ran to its end, beside its record.
#[derive(Default)]
pub struct TurnResult {
    /// The plan's ending is kept only if all its actions succeeded.
    pub plan: Plan,
    pub seen: Observation,
}

impl<'a> TurnRunner<'a> {
    pub fn new(
        supervised: &'a SupervisedSession<'a>,
        model: &'a Model,
        goal: String,
        options: &Options,
    ) -> Self {
        let (mode, mut vision) = (options.mode(), model.vision());
        // Calls are in 0-1000 for any model that can follow that. Those that count resized pixels cannot.
        if mode == Mode::Pixels && vision.coords == Coords::Image && !vision.is_given() {
            vision.coords = Coords::Norm;
        }
        if mode == Mode::Native && !vision.is_given() {
            vision.coords = if model.api() == Api::Gemini { Coords::Norm } else { Coords::Image };
        }
        let window = model.context().map(|tokens| tokens.saturating_sub(model.reply_tokens()).into());
        let chooser = (mode == Mode::Choose).then(|| Chooser::new(&goal, window));
        let prompter = Prompter::new(goal, vision, window, model.api());
        let usual = options.largest_picture();
        let resizing =
            match vision.for_pointing(usual).filter(|_| mode != Mode::Choose) {
                Some(size) if options.size.is_none() && prompter.has_room_for(size) => {
                    if mode == Mode::Pixels { Resizing::Exactly } else { Resizing::Enlarge }
                }
                // The model would answer in the size that its server gave the picture.
                Some(_) if model.enlarges_pictures() && vision.coords != Coords::Norm => Resizing::Enlarge,
                _ => Resizing::Never,
            };
        let within =
            if resizing == Resizing::Exactly { LARGE_PICTURE } else { prompter.picture_limit(usual) };
        let (has_heat, has_focus) = (options.has_heat(), !options.no_focus);
        Self {
            supervised,
            model,
            observer: Observer {
                mode,
                within,
                vision,
                has_heat,
                has_focus,
                resizing,
                adds_a_picture: options.asks_for_a_picture(),
            },
            chooser,
            computer: (mode == Mode::Native).then(|| ComputerTool::new(model.api())),
            mapper: PointMapper { vision, picture: None, is_resized: false, pointer: None },
            carry_over: CarryOver::default(),
            blind_turns: 0,
            hints: Vec::new(),
            prompter,
            feedback: Feedback::default(),
        }
    }

    /// Takes a turn, filling in `turn` as it goes, so that one cut short can be recorded. `allowance` is in tokens.
    pub async fn take(
        &mut self,
        turn: &mut Turn,
        record: &mut Record,
        allowance: Option<u64>,
    ) -> Result<TurnResult> {
        let supervised = self.supervised;
        let clock = supervised.stopwatch();
        let intervention = supervised.steering.hand_back();
        self.carry_over.wants_the_whole_view |= intervention.is_some();
        if intervention == Some(Intervention::TakeOver) {
            turn.taken_over = true;
            self.feedback.notices.extend((turn.turn > 1).then(|| TAKEN_OVER.into()));
            self.feedback.notices.extend(TabInfo::describe_all(&supervised.session.tabs().await));
        }
        record.note_crop(supervised.session.crop(), turn.turn == 1)?;
        let mut seen = self.observe(turn.turn == 1).await?;
        self.note_late_effects(turn).await;
        turn.timings.observe_ms = clock();
        let prompt = self.compose(record, &mut seen).await?;
        if let Some(left) = allowance.filter(|&left| prompt.tokens > left) {
            let message = format!(
                "the token budget has {left} tokens left, and the next turn takes about {}",
                prompt.tokens
            );
            return Err(Error::new(Code::LimitReached, message).hint("give a larger --token-budget"));
        }
        turn.instructions = record.note_instructions(&prompt.request.system)?;
        turn.hints.clone_from(&self.feedback.hints);
        if let Some((image, png)) = &seen.picture {
            record.add_picture(turn.turn, png)?;
            let (width, height, clip, focused) = (image.width, image.height, image.clip, image.focused);
            turn.picture = Some(ShownPicture { file: picture_file(turn.turn), width, height, clip, focused });
        }
        (turn.story, turn.prompt, turn.at) =
            (prompt.story.clone(), prompt.text.clone(), Some(supervised.session.at()));
        (supervised.watcher)(Event::Revised(record.run()));
        (supervised.watcher)(Event::Asking(&record.scrubbed(turn)));

        let answer = self.ask(&prompt, turn, record).await?;
        let mut taken = TurnResult { seen, ..TurnResult::default() };
        match self.read(&answer) {
            Ok(plan) => taken.plan = plan,
            Err(fault) => turn.error = Some(fault),
        }
        let calls = if self.computer.is_some() && turn.error.is_none() { &answer.calls[..] } else { &[] };
        self.prompter.note_answer(&answer, &turn.reply, !calls.is_empty());
        if self.observer.mode == Mode::Pixels && turn.error.is_none() && taken.plan.only_mentions_a_call() {
            turn.notices.push("No call was run: one counts only on a line of its own.".into());
        }
        turn.thought = Some(taken.plan.thought.clone()).filter(|it| !it.is_empty());
        (supervised.watcher)(Event::Answered(&record.scrubbed(turn)));

        let clock = supervised.stopwatch();
        self.mapper.picture = taken.seen.picture.as_ref().map(|(image, _)| image.clone());
        self.mapper.is_resized = taken.seen.is_resized;
        let mut executor = Executor {
            supervised,
            record,
            carry_over: &mut self.carry_over,
            turn,
            held: None,
            unreached: Default::default(),
        };
        if let Some(computer) = &mut self.computer {
            computer.run(calls, &mut executor, &mut self.mapper).await?;
        }
        let has_succeeded = calls.is_empty() && executor.carry_out(&taken.plan, &mut self.mapper).await?;
        drop(executor);
        if !has_succeeded {
            taken.plan.ending = None;
        }
        turn.timings.act_ms = clock();
        supervised.session.require_its_surface().await?;
        Ok(taken)
    }

    fn read(&mut self, answer: &Answer) -> Result<Plan> {
        match (&mut self.chooser, self.observer.mode) {
            (Some(chooser), _) => chooser.read(answer),
            (_, Mode::Native) => ComputerTool::read(answer),
            (_, mode) if self.observer.vision.writes_y_first() => read_answer(&with_y_first(answer), mode),
            (_, mode) => read_answer(answer, mode),
        }
    }

    /// A failure is tolerated for a while: the last action may have closed the application, as the goal asked.
    async fn observe(&mut self, is_first: bool) -> Result<Observation> {
        let wants_it_whole = std::mem::take(&mut self.carry_over.wants_the_whole_view) || is_first;
        if is_first && self.observer.has_heat {
            // Uses up the heat of whatever was done in the session before.
            self.observer.observe(&self.supervised.session, true).await?;
        }
        let seen = self.observer.observe(&self.supervised.session, wants_it_whole).await;
        self.blind_turns = if seen.is_ok() { 0 } else { self.blind_turns + 1 };
        seen.or_else(|error| {
            if is_first || self.blind_turns > MOST_BLIND_TURNS || error.code == Code::Io {
                return Err(error);
            }
            self.feedback.notices.push(format!("There is nothing to show you this turn: {error}."));
            Ok(Observation::default())
        })
    }

    /// Records what appeared during a turn of watching or waiting, so that a replay waits for it too.
    async fn note_late_effects(&self, turn: &mut Turn) {
        let last_action = self.carry_over.last_action;
        let Some(at) = last_action.filter(|_| self.feedback.ends_in_waiting()) else { return };
        let session = &self.supervised.session;
        let reply = session.send(Command::LateEffects {}).await;
        let effects = reply.ok().and_then(|it| it.recording).unwrap_or_default().effects;
        let recorder = StepRecorder { variables: &session.config.variables, keeps_points: false };
        turn.replay.extend(recorder.late(effects, at.elapsed()));
    }

    async fn compose(&mut self, record: &Record, seen: &mut Observation) -> Result<Prompt> {
        let (session, steering) = (&self.supervised.session, self.supervised.steering);
        self.feedback.hints = steering.take_hints();
        // In `pixels` mode the model's own story is all that lasts.
        if self.observer.mode != Mode::Pixels {
            self.feedback.earlier_hints.clone_from(&self.hints);
            self.hints.extend_from_slice(&self.feedback.hints);
            self.hints.drain(..self.hints.len().saturating_sub(HINTS_KEPT));
        }
        if std::mem::take(&mut self.carry_over.wants_notes) {
            self.feedback.notes = Some(self.carry_over.notes.iter().cloned().collect());
        }
        let context = PromptContext {
            mode: self.observer.mode,
            vision: self.observer.vision,
            has_heat: self.observer.has_heat,
            is_a_page: session.is_a_page,
            is_terse: self.prompter.is_terse(),
            only: &steering.now().only,
            allowed: &session.config.permissions.allow,
            variables: &session.config.variables,
            persona: record.run().persona.as_ref(),
        };
        match (&mut self.chooser, &mut self.computer) {
            (_, Some(computer)) => {
                Ok(self.prompter.compose_for_a_tool(&context, &self.feedback, seen, computer.take_results()))
            }
            (Some(chooser), _) => {
                Ok(chooser.compose(&context, &self.feedback, seen, session, self.model).await)
            }
            _ => self.prompter.compose(&context, &self.feedback, seen, &session.at()),
        }
    }

    async fn ask(&mut self, prompt: &Prompt, turn: &mut Turn, record: &Record) -> Result<Answer> {
        let (clock, watcher) = (self.supervised.stopwatch(), self.supervised.watcher);
        let (mut held_text, mut held_thinking) = (String::new(), String::new());
        let mut on_delta = |delta: Delta| {
            let delta = match delta {
                Delta::Text(text) => {
                    turn.reply += &text;
                    held_text += &text;
                    Delta::Text(record.placeholders.release(&mut held_text))
                }
                Delta::Thinking(text) => {
                    held_thinking += &text;
                    Delta::Thinking(record.placeholders.release(&mut held_thinking))
                }
                retry @ Delta::Retry { .. } => {
                    (turn.reply, held_text, held_thinking) = Default::default();
                    retry
                }
            };
            watcher(Event::ReplyDelta { turn: turn.turn, delta: &delta });
        };
        let answer = self.model.ask(&prompt.request, &mut on_delta).await;
        turn.timings.model_ms = clock();
        let answer = answer?;
        let calls = answer.calls.iter().map(|call| format!("\n{}({})", call.name, call.arguments));
        turn.reply = answer.text.clone() + &calls.collect::<String>();
        turn.thinking = Some(answer.thinking.clone()).filter(|it| !it.is_empty());
        turn.usage = match answer.usage {
            Some(usage) => {
                self.prompter.correct(prompt.tokens, usage.input);
                Usage { input: usage.input, output: usage.output, cached: usage.cached, estimated: false }
            }
            None => {
                let output = tokens::estimate(&turn.reply) + tokens::estimate(&answer.thinking);
                Usage { input: prompt.tokens, output, cached: 0, estimated: true }
            }
        };
        Ok(answer)
    }
}
