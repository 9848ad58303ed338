//! The layout as it stands: the window server's list, with what each application says of its windows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::error::{Code, Error, Result};
use futures_util::future::join_all;
use tokio::sync::Mutex;

use super::ax::Ax;
use super::scout::Scout;
use super::{system, window_server};
use crate::activity::{Activity, Stir};
use crate::macos::object::{Fault, Object};
use crate::macos::panes::{Place, Sketch, sketch};
use crate::macos::pixels::largest_scale;
use crate::macos::stack::{Sketches, Stack, Trade};
use crate::screen::{Layout, WindowKind};

/// An application that takes longer is shown as it last was.
const LONGEST_FOR_A_SKETCH: Duration = Duration::from_millis(700);
const LONGEST_FOR_THE_FOCUS: Duration = Duration::from_millis(250);
/// How long what is known of the background stands, while none of its windows moves.
const SHELF_LIFE: Duration = Duration::from_secs(1);
const MOMENT: Duration = Duration::from_millis(50);

pub struct Survey {
    pub stack: Stack,
    pub layout: Layout,
    /// The processes that take accessibility requests.
    pub listeners: HashSet<u32>,
    made: Instant,
}

#[derive(Default)]
struct Acquaintance {
    scout: Scout<Result<Sketch, Fault>>,
    /// When it last answered, and what it showed then.
    answered: Option<(Instant, Vec<Place>)>,
    sketch: Option<Sketch>,
}

#[derive(Default)]
struct Knowledge {
    last: Option<Arc<Survey>>,
    acquaintances: HashMap<u32, Acquaintance>,
    focus: Scout<Option<u32>>,
    trades: HashMap<u32, Trade>,
    /// The applications with windows anywhere, also off the screen, and when they were counted.
    roll: Option<(Instant, HashMap<u32, String>)>,
}

pub struct Surveyor {
    is_trusted: bool,
    activity: Arc<Activity>,
    knowledge: Mutex<Knowledge>,
}

impl Surveyor {
    pub fn new(is_trusted: bool, activity: Arc<Activity>) -> Self {
        Self { is_trusted, activity, knowledge: Mutex::default() }
    }

    pub async fn fresh(&self) -> Result<Arc<Survey>> {
        self.survey(&mut *self.knowledge.lock().await).await
    }

    /// The one under way or just made, or else a fresh one.
    pub async fn recent(&self) -> Result<Arc<Survey>> {
        let mut knowledge = self.knowledge.lock().await;
        match knowledge.last.clone().filter(|it| it.made.elapsed() < MOMENT) {
            Some(survey) => Ok(survey),
            None => self.survey(&mut knowledge).await,
        }
    }

    async fn survey(&self, knowledge: &mut Knowledge) -> Result<Arc<Survey>> {
        system::take_reports();
        let displays = window_server::displays();
        let mut owners = knowledge.roll();
        let entries = window_server::windows(true, |pid| knowledge.trade(pid)).ok_or_else(|| {
            Error::new(Code::Gone, "the window server no longer answers")
                .hint("`close` the session, and log in again")
        })?;
        let stack = Stack::new(entries, displays.iter().map(|it| it.bounds).collect());
        owners.extend(stack.owners());
        owners.retain(|_, _| self.is_trusted);
        let focused = if self.is_trusted { knowledge.focused().await } else { None };
        let front = focused.map_or_else(|| stack.contenders(), |pid| vec![pid]);
        let known = &mut knowledge.acquaintances;
        known.retain(|pid, _| owners.contains_key(pid));
        owners.keys().for_each(|&pid| _ = known.entry(pid).or_default());
        join_all(
            known.iter_mut().map(|(&pid, it)| it.renew(pid, stack.places_of(pid), front.contains(&pid))),
        )
        .await;

        let sketch_of = |(pid, name): (u32, String)| Some((pid, (name, known[&pid].sketch.clone()?)));
        let sketches: Sketches = owners.into_iter().filter_map(sketch_of).collect();
        let layout = stack.layout(&sketches, focused, largest_scale(&displays));
        // One that is hung has a tree, and commands on it are to time out.
        let listens =
            |it: &Acquaintance| matches!(it.scout.latest(), None | Some(Ok(_) | Err(Fault::Silent)));
        let listeners = known.iter().filter(|(_, it)| listens(it)).map(|(&pid, _)| pid).collect();
        if knowledge.last.as_ref().is_some_and(|last| has_stirred(&last.layout, &layout)) {
            self.activity.note(Stir::Windows);
        }
        Ok(knowledge.last.insert(Arc::new(Survey { stack, layout, listeners, made: Instant::now() })).clone())
    }
}

fn has_stirred(before: &Layout, after: &Layout) -> bool {
    let places = |layout: &Layout| -> Vec<Place> {
        let windows = layout.windows.iter().flatten().filter(|it| it.kind != WindowKind::Notice);
        windows.map(|it| (it.handle, it.bounds)).collect()
    };
    before.active != after.active || places(before) != places(after)
}

impl Knowledge {
    fn trade(&mut self, pid: u32) -> Trade {
        *self.trades.entry(pid).or_insert_with(|| system::trade(pid))
    }

    fn roll(&mut self) -> HashMap<u32, String> {
        if let Some((_, roll)) = self.roll.as_ref().filter(|(when, _)| when.elapsed() < SHELF_LIFE) {
            return roll.clone();
        }
        // A process may get its icon in the Dock later, and its number may go to another.
        self.trades.clear();
        let all = window_server::windows(false, |pid| self.trade(pid)).unwrap_or_default();
        let own = all.into_iter().filter(|it| it.trade == Trade::Application && it.layer == 0);
        self.roll.insert((Instant::now(), own.map(|it| (it.pid, it.owner_name)).collect())).1.clone()
    }

    /// The system often cannot tell, as with Chromium or while a menu is open. `NSWorkspace` would be out of date.
    async fn focused(&mut self) -> Option<u32> {
        let question = || Ax::system().get("AXFocusedApplication").ok()?.object()?.pid();
        let pid = self.focus.ask(LONGEST_FOR_THE_FOCUS, question).await??;
        (self.trade(pid) != Trade::Service).then_some(pid)
    }
}

impl Acquaintance {
    async fn renew(&mut self, pid: u32, places: Vec<Place>, is_in_front: bool) {
        let stands = |(when, shown): &(Instant, Vec<Place>)| when.elapsed() < SHELF_LIFE && *shown == places;
        if is_in_front || !self.answered.as_ref().is_some_and(stands) {
            let shown = places.clone();
            let question = move || sketch(&Ax::application(pid), &shown).map(|(sketch, _)| sketch);
            let answer = self.scout.ask(LONGEST_FOR_A_SKETCH, question).await;
            // One that is starting is asked again at once.
            self.answered = answer.filter(Result::is_ok).map(|_| (Instant::now(), places));
        }
        match self.scout.latest() {
            Some(Err(Fault::Silent)) | None => {}
            Some(answer) => self.sketch = answer.ok(),
        }
    }
}
