//! The checks before an action runs: a pause, the permitted actions, a take-over, and the user's approval.

use std::time::Instant;

use foveal_core::error::{Code, Error, Result};
use foveal_core::frame::Space;
use foveal_core::geometry::Point;
use foveal_core::listing::ElementView;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, Find, PointArgs};
use foveal_protocol::results::FindResult;
use serde::Serialize;
use serde_json::Value;

use crate::record::{Record, ShownPicture, Turn};
use crate::steering::{ControlState, Steering};
use crate::supervised::SupervisedSession;

/// An action that waits for the user's approval.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Pending {
    /// Keeps a late decision from counting for the next action.
    pub id: u64,
    pub turn: u32,
    pub action: Value,
    /// The element that the action names, if exactly one matches.
    pub target: Option<ElementView>,
    /// Where the pointer will go, on the surface.
    pub points: Vec<Point>,
    #[serde(skip)]
    decision: Option<bool>,
}

impl Steering {
    /// Sets whether each action needs approval. Turning it off lets a waiting action go ahead.
    pub fn approve_each(&self, is_on: bool) {
        self.change(|state| state.approves_each = is_on);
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
        self.change(|state| {
            state.questions += 1;
            state.pending = Some(Pending { id: state.questions, ..pending });
        });
        let decision = |state: &ControlState| state.pending.as_ref().and_then(|it| it.decision);
        let is_needless =
            |state: &ControlState| !state.approves_each || require_allowed(state, name).is_err();
        let _ = self.changes().wait_for(|state| decision(state).is_some() || is_needless(state)).await;
        let state = self.now();
        self.change(|state| state.pending = None);
        // An action that was switched off stays refused, even if it is switched on again at once.
        decision(&state).map_or(state.approves_each, |approves| !approves)
    }
}

fn require_allowed(state: &ControlState, name: &str) -> Result<()> {
    if state.is_taken_over {
        let error = Error::new(Code::Denied, "the user took over, so the rest of this turn was dropped");
        return Err(error.hint("go on from what is shown now"));
    }
    state.only.require(name)
}

impl SupervisedSession<'_> {
    /// Waits until the action may run, or returns why it may not. `invocation` is its command, if it has one.
    pub(crate) async fn authorize(
        &self,
        (name, step, invocation): (&str, &Value, Option<&Invocation>),
        turn: &Turn,
        record: &Record,
    ) -> Result<()> {
        let action = record.scrubbed(step);
        self.wait_if_paused(Some(&action)).await;
        require_allowed(&self.steering.now(), name)?;
        let Some(invocation) = invocation.filter(|_| self.steering.now().approves_each) else {
            return Ok(());
        };
        let began = Instant::now();
        let target = self.target_of(invocation).await;
        let pending = Pending {
            turn: turn.turn,
            action: action.clone(),
            target: record.scrubbed(&target),
            points: points_of(&invocation.command, turn.picture.as_ref()),
            ..Pending::default()
        };
        let is_refused = self.steering.ask_approval(name, pending).await;
        self.end_wait(began).await;
        self.wait_if_paused(Some(&action)).await;
        require_allowed(&self.steering.now(), name)?;
        let refusal =
            Error::new(Code::Denied, "the user refused this action").hint("find another way, or give up");
        if is_refused { Err(refusal) } else { Ok(()) }
    }

    /// Waits out a pause before a model's `done`, and returns false if the user has taken over.
    pub(crate) async fn may_end(&self, step: &Value, record: &Record) -> bool {
        self.wait_if_paused(Some(&record.scrubbed(step))).await;
        !self.steering.now().is_taken_over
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
        let found = self.session.client.send(find, &self.session.settings_for(invocation).ok()?).await;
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
