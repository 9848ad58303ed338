//! Keeps a client up to date. Each reply that has read the surface also tells what the client has missed since the
//! last one, and in the text format it carries the outline.

use std::sync::Arc;

use foveal_core::changes::Changes;
use foveal_core::element::{Element, Role};
use foveal_core::listing::{ElementView, READ_BUDGET};
use foveal_core::outline::{ActionContext, Reporter, Style};
use foveal_core::render::{self, Format};
use foveal_core::reply_text::indented;
use foveal_core::scene::Scene;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ActionResult;

use crate::execution::Execution;

/// What came before an action gets at most this share of its reply.
const LATE_SHARE: usize = 4;
/// An outline has at least this much room, whatever the rest of its reply takes.
const LEAST_ROOM: usize = 100;
const MOST_SET_FIELDS: usize = 50;

/// What a surface's client has been told.
#[derive(Default)]
pub struct Seen {
    /// The surface as the last reply left it.
    pub scene: Option<Arc<Scene>>,
    pub reporter: Reporter,
    /// A script's step has navigated since then, so the script's end shows the page as a new one.
    has_step_navigated: bool,
    /// Each field that an action has set, as it was before and after.
    set_fields: Vec<[Element; 2]>,
}

impl Seen {
    fn catch_up(&mut self, now: Arc<Scene>) {
        (self.scene, self.has_step_navigated) = (Some(now), false);
    }
}

/// What one command has read of its surface.
#[derive(Default)]
pub struct Observed {
    pub last: Option<Arc<Scene>>,
    /// For an action that gave input: the scene before that, if it read one, and what the input was.
    pub action: Option<(Option<Arc<Scene>>, ActionContext)>,
}

/// Writes an outline with the room that the rest of `reply` leaves.
pub fn outline<T>(
    exec: &Execution<'_>,
    reply: &Reply,
    is_whole: bool,
    write: impl FnOnce(&mut Reporter, Style) -> T,
) -> T {
    // The client fills in the command's name later, so the longest name stands in for it.
    let rest = Reply { outline: Some(String::new()), action: Some("select-text".into()), ..reply.clone() };
    let room = budget(exec).saturating_sub(render::document(&rest, Format::Text).len()).max(LEAST_ROOM);
    let reporter = &mut exec.memory().seen.reporter;
    write(
        reporter,
        Style {
            masker: &exec.masker(),
            budget: (!is_whole).then_some(room),
            has_boxes: exec.options.has_boxes,
        },
    )
}

pub fn budget(exec: &Execution<'_>) -> usize {
    exec.options.budget.unwrap_or(READ_BUDGET)
}

/// Adds to a reply what has changed since `known`, which is what the client knew when it sent the command.
pub fn bring_up_to_date(
    exec: &Execution<'_>,
    command: &Command,
    known: Option<Arc<Scene>>,
    observed: Observed,
    reply: &mut Reply,
) {
    let Some(now) = observed.last.filter(|_| !exec.options.is_out_of_band) else { return };
    let (is_text, is_step) = (exec.options.format == Format::Text, exec.options.is_step);
    let (before, context) =
        observed.action.clone().unwrap_or_else(|| (Some(now.clone()), ActionContext::default()));
    let is_navigation = command.chooses_the_surface()
        || matches!(command, Command::Back {} | Command::Forward {} | Command::Reload {});
    let ends_a_navigation =
        matches!(command, Command::ChangesSince(_)) && exec.memory().seen.has_step_navigated;
    let context = ActionContext { is_navigation: is_navigation || ends_a_navigation, ..context };
    let is_action = observed.action.is_some();
    match command {
        // These give everything anew, or have reported their changes themselves.
        Command::Read(read) if reply.ok && read.scope_id.is_none() && !read.more => {
            exec.memory().seen.catch_up(now);
            return;
        }
        Command::Observe(_) | Command::LateEffects {} => return,
        Command::Bookmark(_) if is_text => return,
        _ => {}
    }
    // A page that is opened anew has taken nothing back.
    if is_navigation || matches!(command, Command::Tab(_)) {
        exec.memory().seen.set_fields.clear();
    }
    reply.reverted = reverted_fields(exec, before.as_deref().filter(|_| is_action), &now, reply);
    let has_aged = |scene: &Arc<Scene>| known.as_ref().filter(|known| !Arc::ptr_eq(&known.tree, &scene.tree));
    let late = before.as_ref().and_then(|before| has_aged(before).zip(Some(before)));
    // The steps of a script leave their changes to its end.
    if let Some((known, before)) = late.filter(|_| !is_step && !matches!(command, Command::ChangesSince(_))) {
        reply.late_changes =
            Some(Changes::between(Some(known), before, exec.diff_context())).filter(|it| !it.is_empty());
    }
    if is_text {
        let own = reply.outline.take().unwrap_or_default();
        let entered =
            reply.get::<ActionResult>().filter(|it| it.value.is_some()).and_then(|it| it.target.as_ref());
        let entered =
            entered.and_then(|it| now.tree.index_of_short(it.i)).filter(|&at| !now.tree[at].state.invalid);
        // A page that is opened again, or a tab that comes back, is shown in full.
        let start =
            before.as_ref().or(known.as_ref().filter(|it| it.tree.document.url != now.tree.document.url));
        let changes = outline(exec, reply, false, |reporter, style| {
            let with_room = |room: usize| Style { budget: Some(room.max(LEAST_ROOM)), ..style };
            let room = style.budget.unwrap_or_default().saturating_sub(own.len());
            let missed = late.filter(|_| is_action && !is_step).map(|(known, before)| {
                reporter.changes(Some(known), before, ActionContext::default(), with_room(room / LATE_SHARE))
            });
            let missed = missed
                .filter(|it| !it.is_empty())
                .map(|it| format!("before this command:\n{}", indented(&it)));
            let missed = missed.unwrap_or_default();
            entered.into_iter().for_each(|at| reporter.note_seen(&now.tree[at]));
            let style = with_room(room.saturating_sub(missed.len()));
            let start = if is_action { start } else { known.as_ref() }.map(|it| &**it);
            match is_step {
                true => tick_state(&now, context) + &reporter.step(start, &now, style),
                false if ends_a_navigation => {
                    let left = start.filter(|it| it.tree.document.url != now.tree.document.url);
                    reporter.changes(left, &now, context, style)
                }
                false if !is_action && start.is_none() => String::new(),
                false => missed + &reporter.changes(start, &now, context, style),
            }
        });
        reply.outline = Some(own + &changes);
    }
    let seen = &mut exec.memory().seen;
    if is_step { seen.has_step_navigated |= is_navigation } else { seen.catch_up(now) }
}

/// Returns a line with the state of a step's target, if that is a tick box. A later step may take the box away.
fn tick_state(scene: &Scene, context: ActionContext) -> String {
    let target = context.target.and_then(|id| scene.tree.get(id)).filter(|it| it.role.is_checkable());
    let state = target
        .and_then(|it| it.state.selected)
        .map(|is_on| if is_on { "now: checked\n" } else { "now: unchecked\n" });
    state.unwrap_or_default().into()
}

/// Returns the fields that an earlier action set and that hold their old value again, and notes the one just set.
fn reverted_fields(
    exec: &Execution<'_>,
    before: Option<&Scene>,
    now: &Scene,
    reply: &Reply,
) -> Vec<ElementView> {
    let content = |field: &Element| (field.value.clone(), field.state.selected, field.state.mixed);
    let target = before
        .zip(reply.target())
        .and_then(|(before, target)| Some(&before.tree[before.tree.index_of_short(target.i)?]));
    let current =
        |field: &Element| now.tree.get(field.id).or_else(|| now.tree.successors_of(field).next()).cloned();
    let (fields, mut reverted) = (&mut exec.memory().seen.set_fields, Vec::new());
    fields.retain(|[was, set]| {
        let Some(field) =
            current(set).filter(|it| target.is_none_or(|target| target.id != it.id && target.id != set.id))
        else {
            return false;
        };
        let index = now.tree.index_of(field.id).filter(|_| content(&field) == content(was));
        reverted.extend(index.map(|index| ElementView::brief(now, index, exec.options.format)));
        content(&field) == content(set)
    });
    let is_a_field = |it: &&Element| it.takes_value() || matches!(it.role, Role::Chk | Role::Toggle);
    let set = target.filter(is_a_field).and_then(|was| Some([was.clone(), current(was)?]));
    fields.extend(set.filter(|[was, set]| content(was) != content(set)));
    fields.drain(..fields.len().saturating_sub(MOST_SET_FIELDS));
    reverted
}
