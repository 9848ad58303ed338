//! The checks before an action runs: a pause, the permitted actions, a take-over, and the user's approval.

use std::time::Instant;

use foveal_client::Settings;
use foveal_core::error::{Code, Error, Result};
use foveal_core::frame::Space;
use foveal_core::geometry::{Point, Rect};
use foveal_core::listing::ElementView;
use foveal_core::render::Format;
use foveal_core::text::{inert, one_line, shortened};
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, Find, PointArgs, Read};
use foveal_protocol::results::{FindResult, ReadResult};
use serde::Serialize;
use serde_json::Value;

use crate::event::Event;
use crate::record::{ByUser, Record, ShownPicture, Turn};
use crate::steering::{ControlState, Intervention, Steering};
use crate::supervised::SupervisedSession;

const MOST_TEXTS_BESIDE: usize = 3;
const LONGEST_WARNING: usize = 1000;

/// An action that waits for the user's approval.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Pending {
    /// Keeps a late decision from counting for the next action.
    pub id: u64,
    pub turn: u32,
    pub action: Value,
    /// The element that the action names, if exactly one matches, or that is at its point.
    pub target: Option<ElementView>,
    /// The other texts on the target's line, which tell it from its equals.
    pub beside: Vec<String>,
    /// Why the model's vendor wants the user to confirm the action. Only the user's own yes lets it run.
    pub warning: Option<String>,
    /// Where the pointer will go, on the surface.
    pub points: Vec<Point>,
    #[serde(skip)]
    decision: Option<bool>,
}

/// Why an action may not run.
pub(crate) struct Refusal {
    pub error: Error,
    pub by_user: Option<ByUser>,
}

impl Steering {
    /// Sets whether each action needs approval. Turning it off lets a waiting action go ahead.
    pub fn approve_each(&self, is_on: bool) {
        self.change(|state| state.approves_each = is_on);
    }

    /// Notes that someone is there to answer a question.
    pub fn attend(&self) {
        self.change(|state| state.is_attended = true);
    }

    /// Approves or refuses the waiting action. Returns false if none waits, or if it has another id.
    pub fn decide(&self, id: Option<u64>, approves: bool) -> bool {
        self.change(|state| {
            let waiting =
                state.pending.as_mut().filter(|it| it.decision.is_none() && id.is_none_or(|id| id == it.id));
            waiting.map(|pending| pending.decision = Some(approves)).is_some()
        })
    }

    /// Waits for the user's decision, and returns true if the action is refused.
    async fn ask_approval(&self, name: &str, pending: Pending) -> bool {
        let is_a_safety_check = pending.warning.is_some();
        self.change(|state| {
            state.questions += 1;
            state.pending = Some(Pending { id: state.questions, ..pending });
        });
        let decision = |state: &ControlState| state.pending.as_ref().and_then(|it| it.decision);
        let is_needless = |state: &ControlState| {
            !is_a_safety_check && (!state.approves_each || require_allowed(state, name).is_err())
        };
        let _ = self.changes().wait_for(|state| decision(state).is_some() || is_needless(state)).await;
        let state = self.now();
        self.change(|state| state.pending = None);
        // An action that was switched off stays refused, even if it is switched on again at once.
        decision(&state).map_or(state.approves_each, |approves| !approves)
    }
}

fn require_allowed(state: &ControlState, name: &str) -> Result<(), Refusal> {
    let (what, by_user) = match state.intervention {
        None => return state.only.require(name).map_err(|error| Refusal { error, by_user: None }),
        Some(Intervention::TakeOver) => ("took over", ByUser::TakenOver),
        Some(Intervention::NewCrop) => ("changed the crop", ByUser::NewCrop),
    };
    let error = Error::new(Code::Denied, format!("the user {what}, so the rest of this turn was dropped"));
    Err(Refusal { error: error.hint("go on from what is shown now"), by_user: Some(by_user) })
}

impl SupervisedSession<'_> {
    /// Waits until the action may run, or returns why it may not. `invocation` is its command, if it has one.
    pub(crate) async fn authorize(
        &self,
        (name, step, invocation): (&str, &Value, Option<&Invocation>),
        turn: &Turn,
        record: &Record,
    ) -> Result<(), Refusal> {
        let action = record.scrubbed(step);
        self.wait_if_paused(Some(&action)).await;
        require_allowed(&self.steering.now(), name)?;
        let Some(invocation) = invocation.filter(|_| self.steering.now().approves_each) else {
            return Ok(());
        };
        let began = Instant::now();
        let points = points_of(&invocation.command, turn.picture.as_ref());
        let (target, beside) = self.describe_target(invocation, points.first()).await;
        let pending = Pending {
            turn: turn.turn,
            action: action.clone(),
            target: record.scrubbed(&target),
            beside: record.scrubbed(&beside),
            points,
            ..Pending::default()
        };
        let is_refused = self.steering.ask_approval(name, pending).await;
        self.end_wait(began).await;
        self.wait_if_paused(Some(&action)).await;
        require_allowed(&self.steering.now(), name)?;
        let error =
            Error::new(Code::Denied, "the user refused this action").hint("find another way, or give up");
        if is_refused { Err(Refusal { error, by_user: Some(ByUser::Refused) }) } else { Ok(()) }
    }

    /// Puts a vendor's safety check to the user. Without their yes the run ends, since the vendor allows nothing else.
    pub(crate) async fn confirm(
        &self,
        warning: &str,
        step: &Value,
        turn: &Turn,
        record: &Record,
    ) -> Result<()> {
        let warning = record.scrubbed(&one_line(&shortened(warning, LONGEST_WARNING)));
        let denial = |what: &str| {
            Error::new(
                Code::Denied,
                format!("the model's vendor asks for confirmation, and {what}: {}", inert(&warning)),
            )
        };
        if !self.steering.now().is_attended && self.session.config.dashboard.is_none() {
            return Err(
                denial("no one is there to give it").hint("run it in a terminal, or with --dashboard")
            );
        }
        let (began, action) = (Instant::now(), record.scrubbed(step));
        (self.watcher)(Event::SafetyCheck { warning: &warning, action: &action });
        let pending =
            Pending { turn: turn.turn, action, warning: Some(warning.clone()), ..Pending::default() };
        let is_refused = self.steering.ask_approval("", pending).await;
        self.end_wait(began).await;
        if is_refused { Err(denial("the user declined").hint("the action did not run")) } else { Ok(()) }
    }

    /// Waits out a pause before a model's `done`, and returns what the user has done to keep the run going.
    pub(crate) async fn objection_to_ending(&self, step: &Value, record: &Record) -> Option<ByUser> {
        self.wait_if_paused(Some(&record.scrubbed(step))).await;
        match self.steering.now().intervention {
            Some(Intervention::TakeOver) => Some(ByUser::TakenOver),
            Some(Intervention::NewCrop) => Some(ByUser::NewCrop),
            None => (!self.steering.accept_ending()).then_some(ByUser::Hint),
        }
    }

    /// Returns the element that an action is for, as the surface is now, and the texts beside it.
    async fn describe_target(
        &self,
        invocation: &Invocation,
        point: Option<&Point>,
    ) -> (Option<ElementView>, Vec<String>) {
        let named = if point.is_none() { self.target_of(invocation).await } else { None };
        if named.is_none() && point.is_none() {
            return Default::default();
        }
        let settings =
            Settings { is_out_of_band: true, format: Format::Json, ..self.session.settings.clone() };
        let read =
            self.session.client.send(Command::Read(Read { all: true, ..Read::default() }), &settings).await;
        let mut shown = read.take::<ReadResult>().elements;
        shown.retain(|it| it.behind != Some(true) && !(it.t.is_empty() && it.d.is_empty()));
        let bounds = |it: &ElementView| Rect::from(it.b.map(|side| side as f64));
        let at_point = shown.iter().filter(|it| point.is_some_and(|point| bounds(it).contains(*point)));
        let Some(target) = named.or_else(|| at_point.min_by_key(|it| bounds(it).area() as u64).cloned())
        else {
            return Default::default();
        };
        let own = bounds(&target);
        let is_beside = |it: &&ElementView| {
            let other = bounds(it);
            !it.t.is_empty()
                && (own.y..own.bottom()).contains(&other.center().y)
                && other.intersection(&own).is_none()
        };
        let beside = shown.iter().filter(is_beside).take(MOST_TEXTS_BESIDE).map(|it| it.t.clone()).collect();
        (Some(target), beside)
    }

    async fn target_of(&self, invocation: &Invocation) -> Option<ElementView> {
        let (text, filter) = match &invocation.command {
            Command::Click(it) => (&it.text, &it.filter),
            Command::Hover(it) => (&it.text, &it.filter),
            Command::Action(it) => (&it.text, &it.filter),
            Command::SetValue(it) => (&it.text, &it.filter),
            Command::Scroll(it) => (&it.text, &it.filter),
            Command::Type(it) => (&it.target, &it.filter),
            Command::Select(it) => (&it.target, &it.filter),
            _ => return None,
        };
        let find = Command::Find(Find { text: text.clone(), filter: filter.clone(), all: false });
        let settings = Settings {
            is_out_of_band: true,
            format: Format::Json,
            ..self.session.settings_for(invocation).ok()?
        };
        let found = self.session.client.send(find, &settings).await;
        let found = found.get::<FindResult>().filter(|it| it.omitted.is_none())?;
        let mut found = found.elements.clone();
        if let Some(name) = text.as_ref().filter(|_| found.len() > 1) {
            found.retain(|it| {
                it.behind != Some(true) && [&it.t, &it.d].iter().any(|it| it.eq_ignore_ascii_case(name))
            });
        }
        found.pop().filter(|_| found.is_empty())
    }
}

fn points_of(command: &Command, picture: Option<&ShownPicture>) -> Vec<Point> {
    let of_args = |point_args: &PointArgs| {
        (Vec::from_iter(point_args.coordinates().map(|(x, y)| Point { x, y })), point_args.space)
    };
    let (points, space) = match command {
        Command::Click(click) => of_args(&click.point_args),
        Command::Hover(hover) => of_args(&hover.point_args),
        Command::Scroll(scroll) => of_args(&scroll.point_args),
        Command::Drag(drag) => (drag.from.into_iter().chain(drag.to).collect(), drag.space),
        _ => return Vec::new(),
    };
    let (picture, [across, down]) = match (space, picture) {
        (None | Some(Space::Surface), _) => return points,
        (Some(Space::Norm), Some(picture)) => (picture, [1000.0; 2]),
        (Some(Space::Image), Some(picture)) => (picture, [picture.width, picture.height].map(f64::from)),
        (_, None) => return Vec::new(),
    };
    let [x, y, width, height] = picture.clip.map(|side| side as f64);
    points.iter().map(|it| Point { x: x + it.x * width / across, y: y + it.y * height / down }).collect()
}
