//! The agent's loop, which takes turns until the goal is met or a limit ends the run.

use std::time::Instant;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::{inert, shortened};
use foveal_model::Model;

use crate::event::Event;
use crate::options::Options;
use crate::place::Place;
use crate::placeholders::Placeholders;
use crate::prompt::Feedback;
use crate::record::{Folder, Outcome, Persona, Record, Run, Snag, Status, Turn, gist};
use crate::reply::Ending;
use crate::rut::Rut;
use crate::sitting::{RunHooks, Sitting};
use crate::start;
use crate::summary::Summary;
use crate::turn::{Taken, Taker};

const LONGEST_GOAL: usize = 20_000;
const MOST_SNAGS: usize = 50;

#[derive(Debug, Clone)]
pub struct Task {
    pub goal: String,
    pub persona: Option<Persona>,
    pub options: Options,
    pub place: Place,
    pub folder: Folder,
}

impl Task {
    pub fn validate(&self) -> Result<()> {
        if self.goal.trim().is_empty() {
            return Err(Error::bad_input(
                "the goal is empty",
                "say what to do: foveal run \"Find the opening hours\" --url URL",
            ));
        } else if self.goal.len() > LONGEST_GOAL {
            let error = Error::new(Code::TooLarge, format!("the goal is over {LONGEST_GOAL} bytes"));
            return Err(error.hint("shorten it; --var NAME gives a long text a name to be typed by"));
        }
        self.options.validate()?;
        self.place.validate()
    }

    /// Creates the run's record. `model` is the model's name and its API key.
    pub(crate) fn open_record(&self, sitting: &Sitting, model: (&str, Option<&str>)) -> Result<Record> {
        let variables = &self.place.variables;
        let vars =
            variables.names().filter_map(|(name, _)| Some((name.into(), variables.get(name)?.clone())));
        let run = Run {
            goal: self.goal.clone(),
            mode: self.options.mode(),
            model: model.0.into(),
            persona: self.persona.clone(),
            open: start::recorded_page(&sitting.seat),
            on: start::recorded_desktop(&self.place.on),
            options: Options { crop: sitting.seat.crop(), ..self.options.clone() },
            vars: vars.collect(),
            ..Run::default()
        };
        let title = start::title(&run);
        let placeholders = Placeholders::new(variables, model.1).masking(self.place.token());
        let record = Record::create(&self.folder, &title, run, placeholders)?;
        sitting.steering.keep_file_in(Some(record.folder()));
        (sitting.tell)(Event::Began {
            run: record.run(),
            folder: record.folder(),
            seat: Some(&sitting.seat),
        });
        Ok(record)
    }
}

/// Runs a task to its end. An error means that the run never began, and has left no record.
pub async fn run(task: &Task, model: &Model, hooks: RunHooks<'_>) -> Result<Summary> {
    task.validate()?;
    hooks.steering.permissions(task.options.permitted()?);
    let mut sitting = Sitting::begin(task.place.clone(), task.options.crop, hooks).await?;
    let summary = async {
        let mut record = task.open_record(&sitting, (model.name(), model.key()))?;
        let outcome = Loop::new(&sitting, model, task, &mut record).go().await;
        Ok(conclude(&sitting, record, outcome))
    };
    let summary = summary.await;
    sitting.end().await;
    summary
}

pub(crate) fn conclude(sitting: &Sitting, mut record: Record, outcome: Outcome) -> Summary {
    let saved = record.finish(outcome);
    (sitting.tell)(Event::Ended(record.run()));
    Summary::of(&record, saved)
}

pub(crate) struct Loop<'a> {
    sitting: &'a Sitting<'a>,
    task: &'a Task,
    record: &'a mut Record,
    taker: Taker<'a>,
    rut: Rut,
    outcome: Outcome,
    /// Turns that the record had before the model's first.
    turns_before: u32,
    has_acted: bool,
}

impl<'a> Loop<'a> {
    pub fn new(sitting: &'a Sitting<'a>, model: &'a Model, task: &'a Task, record: &'a mut Record) -> Self {
        // A secret in the goal reaches the model as its name.
        let goal = Placeholders::new(&task.place.variables, task.place.token()).text(&task.goal);
        let taker = Taker::new(sitting, model, goal, &task.options);
        Self {
            sitting,
            task,
            record,
            taker,
            rut: Rut::default(),
            outcome: Outcome::default(),
            turns_before: 0,
            has_acted: false,
        }
    }

    /// Goes on from turns that are in the record already.
    pub fn after(mut self, turns: &[Turn], notice: String) -> Self {
        turns.iter().for_each(|turn| self.taker.prompter.remember(turn));
        (self.turns_before, self.outcome.turns) = (turns.len() as u32, turns.len() as u32);
        self.taker.feedback.notices.push(notice);
        self
    }

    pub async fn go(mut self) -> Outcome {
        let began = Instant::now();
        let (status, error) = loop {
            if let Some(end) = self.turn().await {
                break end;
            }
        };
        if let Some(error) = error.as_ref().filter(|_| !matches!(status, Status::Stopped | Status::Error)) {
            let last = Turn { turn: self.outcome.turns, at: Some(self.sitting.seat.at()), ..Turn::default() };
            self.snag(&last, error.message.clone());
        }
        Outcome {
            status,
            error,
            seconds: (began.elapsed().as_secs_f64() * 10.0).round() / 10.0,
            ..self.outcome
        }
    }

    /// Takes one turn. Returns the run's status and error if the run ends with it.
    async fn turn(&mut self) -> Option<(Status, Option<Error>)> {
        let (sitting, options) = (self.sitting, &self.task.options);
        if self.outcome.turns - self.turns_before == options.most_turns() {
            let error = Error::new(
                Code::LimitReached,
                format!("the goal was not met by turn {}", options.most_turns()),
            );
            let hint = match self.has_acted {
                true => "see the report, or give a larger --max-turns",
                false => {
                    "no reply held an action that could be read: see the report, and try another model or --mode"
                }
            };
            return Some((Status::MaxTurns, Some(error.hint(hint))));
        }
        let mut turn = Turn { turn: self.outcome.turns + 1, ..Turn::default() };
        let allowance = options.token_budget.map(|budget| budget.saturating_sub(self.outcome.usage.total()));
        let clock = sitting.stopwatch();
        let taking = async {
            sitting.pass_gate().await;
            self.taker.take(&mut turn, self.record, allowance).await
        };
        let end = match sitting.steering.unless_stopped(taking).await {
            Ok(taken) => self.judge(&mut turn, taken),
            Err(error) => {
                turn.error = Some(error.clone());
                let status = match error.code {
                    Code::Stopped => Status::Stopped,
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
            (sitting.tell)(Event::Revised(self.record.run()));
            match self.record.add(&turn) {
                Ok(written) => (sitting.tell)(Event::Turned(&written)),
                Err(error) => return Some((Status::Error, Some(error))),
            }
            self.taker.prompter.remember(&turn);
            self.taker.feedback = Feedback::on(&turn);
            sitting.steering.count_turn();
        }
        end
    }

    fn judge(&mut self, turn: &mut Turn, Taken { plan, seen }: Taken) -> Option<(Status, Option<Error>)> {
        let failure =
            turn.results.iter().find(|it| !it["error"].is_null()).map(|it| format!("a step {}", gist(it)));
        for why in plan.stuck.into_iter().filter(|it| !it.trim().is_empty()).chain(failure) {
            self.snag(turn, why);
        }
        match plan.ending {
            Some(Ending::Done { answer }) => {
                self.outcome.answer = Some(answer);
                return Some((Status::Done, None));
            }
            Some(Ending::GiveUp { reason }) => {
                let error = Error::new(
                    Code::GaveUp,
                    format!("the model gave up: {}", inert(&shortened(&reason, 2000))),
                );
                return Some((Status::GaveUp, Some(error.hint("the report shows how far it came"))));
            }
            None => {}
        }
        let round = self.rut.note(turn, seen);
        if let Some(notice) = round.notice() {
            (self.sitting.tell)(Event::Notice(&format!("The model is told: {notice}")));
            turn.notices.push(notice);
        }
        let most = self
            .task
            .options
            .most_repeats()
            .filter(|&most| round.repeats >= most.max(2) && !round.is_patient)?;
        let message = match &turn.error {
            Some(fault) => {
                format!("{most} replies in a row caused no action; the last because {}", fault.message)
            }
            None => format!("the model is in a loop: the same actions changed nothing {most} times"),
        };
        let hint = "see the report, and try another model or --mode; --max-repeats 0 lets it go on";
        Some((Status::Stuck, Some(Error::new(Code::LimitReached, message).hint(hint))))
    }

    fn snag(&mut self, turn: &Turn, why: String) {
        let snags = &mut self.outcome.stuck;
        let is_new = snags.last().is_none_or(|last| (&last.why, &last.at) != (&why, &turn.at));
        if self.task.persona.is_some() && is_new {
            snags.truncate(MOST_SNAGS - 1);
            snags.push(Snag { turn: turn.turn, at: turn.at.clone(), why, thought: turn.thought.clone() });
        }
    }
}
