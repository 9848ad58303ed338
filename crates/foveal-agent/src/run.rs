//! The agent's loop, which takes turns until the goal is met or a limit ends the run.

use std::time::Instant;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::{inert, shortened};
use foveal_model::Model;

use crate::event::Event;
use crate::loop_detector::LoopDetector;
use crate::options::Options;
use crate::placeholders::Placeholders;
use crate::prompt::Feedback;
use crate::record::{Blocker, Outcome, Record, Run, Status, Turn, outcome_line};
use crate::reply::Ending;
use crate::start;
use crate::summary::Summary;
use crate::supervised::{RunHooks, SupervisedSession};
use crate::task::Task;
use crate::turn::{TurnResult, TurnRunner};

const MOST_BLOCKERS: usize = 50;

impl Task {
    /// Creates the run's record, beginning with the turns that were `replayed`. There is no `model` in a plain replay.
    pub(crate) fn open_record(
        &self,
        supervised: &SupervisedSession,
        model: Option<&Model>,
        replayed: &[Turn],
    ) -> Result<Record> {
        let variables = &self.config.variables;
        let vars =
            variables.names().filter_map(|(name, _)| Some((name.into(), variables.get(name)?.clone())));
        let run = Run {
            goal: self.goal.clone(),
            mode: self.options.mode(),
            model: model.map_or("", Model::name).into(),
            persona: self.persona.clone(),
            open: start::recorded_page(&supervised.session),
            on: start::recorded_desktop(&self.config.on),
            options: Options { crop: supervised.session.crop(), ..self.options.clone() },
            vars: vars.collect(),
            ..Run::default()
        };
        let title = start::title(&run);
        let placeholders =
            Placeholders::new(variables, model.and_then(Model::key)).masking(self.config.token());
        let mut record = Record::create(&self.folder, &title, run, placeholders)?;
        supervised.steering.keep_file_in(Some(record.folder()));
        let session = Some(&supervised.session);
        (supervised.watcher)(Event::Began { run: record.run(), folder: Some(record.folder()), session });
        replayed.iter().try_for_each(|turn| record.add(turn).map(drop))?;
        Ok(record)
    }
}

/// Runs a task to its end. An error means that the run never began, and has left no record.
pub async fn run(task: &Task, model: &Model, hooks: RunHooks<'_>) -> Result<Summary> {
    task.validate()?;
    let mut supervised = SupervisedSession::begin(task, hooks).await?;
    let summary = async {
        let mut record = task.open_record(&supervised, Some(model), &[])?;
        let outcome = RunLoop::new(&supervised, model, task, &mut record).run().await;
        Ok(conclude(&supervised, record, outcome))
    };
    let summary = summary.await;
    supervised.end().await;
    summary
}

pub(crate) fn conclude(supervised: &SupervisedSession, mut record: Record, outcome: Outcome) -> Summary {
    let saved = record.finish(outcome);
    (supervised.watcher)(Event::Ended(record.run()));
    Summary::of(&record, saved)
}

pub(crate) struct RunLoop<'a> {
    supervised: &'a SupervisedSession<'a>,
    task: &'a Task,
    record: &'a mut Record,
    runner: TurnRunner<'a>,
    loop_detector: LoopDetector,
    outcome: Outcome,
    /// Turns that the record had before the model's first.
    turns_before: u32,
    has_acted: bool,
}

impl<'a> RunLoop<'a> {
    pub fn new(
        supervised: &'a SupervisedSession<'a>,
        model: &'a Model,
        task: &'a Task,
        record: &'a mut Record,
    ) -> Self {
        // A secret in the goal reaches the model as its name.
        let goal = Placeholders::new(&task.config.variables, task.config.token()).text(&task.goal);
        let runner = TurnRunner::new(supervised, model, goal, &task.options);
        Self {
            supervised,
            task,
            record,
            runner,
            loop_detector: LoopDetector::default(),
            outcome: Outcome::default(),
            turns_before: 0,
            has_acted: false,
        }
    }

    /// Goes on from turns that are in the record already.
    pub fn after(mut self, turns: &[Turn], notice: String) -> Self {
        turns.iter().for_each(|turn| self.runner.prompter.remember(turn));
        (self.turns_before, self.outcome.turns) = (turns.len() as u32, turns.len() as u32);
        self.runner.feedback.notices.push(notice);
        self
    }

    pub async fn run(mut self) -> Outcome {
        let began = Instant::now();
        let (status, error) = loop {
            if let Some(end) = self.turn().await {
                break end;
            }
        };
        if let Some(error) = error.as_ref().filter(|_| !matches!(status, Status::Stopped | Status::Error)) {
            let last =
                Turn { turn: self.outcome.turns, at: Some(self.supervised.session.at()), ..Turn::default() };
            self.note_blocker(&last, error.message.clone());
        }
        let seconds = (began.elapsed().as_secs_f64() * 10.0).round() / 10.0;
        Outcome { status, error, seconds, ..self.outcome }
    }

    /// Takes one turn. Returns the run's status and error if the run ends with it.
    async fn turn(&mut self) -> Option<(Status, Option<Error>)> {
        let (supervised, options) = (self.supervised, &self.task.options);
        // A hint is worth one more turn.
        if self.outcome.turns - self.turns_before >= options.most_turns()
            && supervised.steering.accept_ending()
        {
            let message = format!("the goal was not met by turn {}", options.most_turns());
            let hint = match self.has_acted {
                true => "see the report, or give a larger --max-turns",
                false => {
                    "no reply held an action that could be read: see the report, and try another model or --mode"
                }
            };
            return Some((Status::MaxTurns, Some(Error::new(Code::LimitReached, message).hint(hint))));
        }
        let mut turn = Turn { turn: self.outcome.turns + 1, ..Turn::default() };
        let allowance = options.token_budget.map(|budget| budget.saturating_sub(self.outcome.usage.total()));
        let clock = supervised.stopwatch();
        let taking = async {
            supervised.wait_if_paused(None).await;
            self.runner.take(&mut turn, self.record, allowance).await
        };
        let end = match supervised.steering.unless_stopped(taking).await {
            Ok(taken) => self.check_for_end(&mut turn, taken),
            Err(error) => {
                turn.error = Some(error.clone());
                let status = match error.code {
                    Code::Stopped | Code::Denied => Status::Stopped,
                    Code::LimitReached => Status::TokenBudget,
                    _ => Status::Error,
                };
                Some((status, Some(error)))
            }
        };
        // `at` is set once the model is asked. A turn that ended before that is not recorded.
        if turn.at.is_some() {
            turn.timings.total_ms = clock();
            self.outcome.turns += 1;
            self.has_acted |= !turn.actions.is_empty();
            self.outcome.usage.add(turn.usage);
            (supervised.watcher)(Event::Revised(self.record.run()));
            match self.record.add(&turn) {
                Ok(written) => (supervised.watcher)(Event::TurnRecorded(&written)),
                Err(error) => return Some((Status::Error, Some(error))),
            }
            self.runner.prompter.remember(&turn);
            self.runner.feedback = Feedback::on(&turn);
            supervised.steering.count_turn();
        }
        end
    }

    fn check_for_end(&mut self, turn: &mut Turn, result: TurnResult) -> Option<(Status, Option<Error>)> {
        let TurnResult { plan, seen } = result;
        let failed = turn.results.iter().find(|it| !it["error"].is_null());
        let failure = failed.map(|it| format!("a step {}", outcome_line(it)));
        for why in plan.stuck.into_iter().filter(|it| !it.trim().is_empty()).chain(failure) {
            self.note_blocker(turn, why);
        }
        match plan.ending {
            Some(Ending::Done { answer }) => {
                self.outcome.answer = Some(answer);
                return Some((Status::Done, None));
            }
            Some(Ending::GiveUp { reason }) => {
                let message = format!("the model gave up: {}", inert(&shortened(&reason, 2000)));
                let error = Error::new(Code::GaveUp, message);
                return Some((Status::GaveUp, Some(error.hint("the report shows how far it came"))));
            }
            None => {}
        }
        let repetition = self.loop_detector.note(turn, seen);
        if let Some(notice) = repetition.notice() {
            (self.supervised.watcher)(Event::Notice(&format!("The model is told: {notice}")));
            turn.notices.push(notice);
        }
        let most = self.task.options.most_repeats();
        let most = most.filter(|&most| repetition.repeats >= most.max(2) && !repetition.is_waiting)?;
        let message = match &turn.error {
            Some(fault) => {
                format!("{most} replies in a row caused no action; the last because {}", fault.message)
            }
            None => format!("the model is in a loop: the same actions changed nothing {most} times"),
        };
        let hint = "see the report, and try another model or --mode; --max-repeats 0 lets it go on";
        Some((Status::Stuck, Some(Error::new(Code::LimitReached, message).hint(hint))))
    }

    fn note_blocker(&mut self, turn: &Turn, why: String) {
        let blockers = &mut self.outcome.stuck;
        let is_new = blockers.last().is_none_or(|last| (&last.why, &last.at) != (&why, &turn.at));
        if self.task.persona.is_some() && is_new {
            blockers.truncate(MOST_BLOCKERS - 1);
            let (at, thought) = (turn.at.clone(), turn.thought.clone());
            blockers.push(Blocker { turn: turn.turn, at, why, thought });
        }
    }
}
