//! Lists that a page draws itself: open it, find the option by looking, searching or scrolling,
//! click it, and check that the choice held.

use std::sync::Arc;

use foveal_core::element::{Element, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Key, Modifier};
use foveal_core::matching::{Needle, Quality};
use foveal_core::overlay::{Overlay, Placement};
use foveal_core::scene::Scene;
use foveal_core::surface::{Button, Caret, Gesture};
use foveal_core::target::TargetBuf;

use super::keys::choose_by_keys;
use super::{WIDEST_LABEL_GAP, best_labels, choice_refused, disabled_option, first_labels, only_option};
use crate::act::pointer::{Reached, Requirements, click_by_id, press_on, reach};
use crate::act::scroll::turn_wheel;
use crate::act::text_input::type_keys;
use crate::act::{Act, LONGEST_TIMER_AFTER_TYPING};

/// The options that one scene shows.
struct VisibleOptions {
    scene: Arc<Scene>,
    items: Vec<usize>,
}

impl VisibleOptions {
    /// `list` holds the scene from before it was opened.
    fn of(scene: Arc<Scene>, list: &Reached) -> Self {
        let (tree, owner) = (&scene.tree, list.element());
        let own = tree.index_of(owner.id);
        let is_inline = matches!(owner.role, Role::List | Role::Group);
        let was_open = owner.state.expanded == Some(true);
        let popup = scene.layers.reachable().next().filter(|it| {
            let is_new = list.scene.tree.get(tree[it.root].id).is_none();
            (is_new || was_open || (owner.state.focused && !it.kind.is_dialog()))
                && !own.is_some_and(|own| tree.holds(it.span, own))
        });
        let pool: Vec<usize> = match (own.filter(|_| is_inline), popup) {
            (Some(own), _) => tree.subtree(own).collect(),
            (None, Some(popup)) => tree.subtree(popup.span).collect(),
            // With no popup of its own, only what says that it is an option can be taken for one.
            (None, None) => {
                let is_fresh = |at: usize| was_open || list.scene.tree.get(tree[at].id).is_none();
                let is_open = own.is_none_or(|own| tree[own].state.expanded != Some(false));
                tree.indices()
                    .filter(|&at| is_open && is_fresh(at) && tree[at].role == Role::Option)
                    .collect()
            }
        };
        let kinds: [fn(&Element) -> bool; 3] = [
            |it| matches!(it.role, Role::Option | Role::Menuitem | Role::Radio | Role::Chk),
            |it| it.is_operable() && !it.takes_value(),
            |it| it.role == Role::Txt || it.role == Role::Cell,
        ];
        let of_kind = |kind: fn(&Element) -> bool| -> Vec<usize> {
            pool.iter().copied().filter(|&at| kind(&tree[at]) && !tree[at].name().is_empty()).collect()
        };
        let items = kinds.into_iter().map(of_kind).find(|items| !items.is_empty()).unwrap_or_default();
        Self { scene, items }
    }

    fn labels(&self) -> Vec<String> {
        self.items.iter().map(|&at| self.scene.tree[at].name().to_owned()).collect()
    }

    /// An option with a description under its title matches by the title too.
    fn exact(&self, option: &str) -> Option<Element> {
        let (tree, needle) = (&self.scene.tree, Needle::new(option, true)?);
        let whole = self.items.iter().find(|&&at| needle.score(&tree[at]).is_some());
        let by_part = || {
            self.items.iter().find(|&&at| tree.subtree(at).any(|part| needle.score(&tree[part]).is_some()))
        };
        whole.or_else(by_part).map(|&at| tree[at].clone())
    }

    fn search_field(&self) -> Option<Element> {
        self.scene.tree.focused_element().filter(|it| it.is_typable() && !it.state.readonly).cloned()
    }

    /// The box that the options scroll in, if it holds more than it has rendered.
    fn virtual_scroller(&self) -> Option<(usize, Rect)> {
        let tree = &self.scene.tree;
        let scroller = tree
            .self_and_ancestors(*self.items.first()?)
            .find(|&at| tree[at].scroll.is_some() && tree[at].parent.is_some())?;
        let rendered = Rect::around(self.items.iter().map(|&at| tree[at].bounds))?;
        let is_own = self.scene.layers.placement(scroller) == self.scene.layers.placement(self.items[0]);
        let whole = tree[scroller].scroll?.range.y + tree[scroller].bounds.height;
        (is_own && rendered.height < whole * 0.9).then_some((scroller, rendered))
    }
}

pub async fn choose_custom(act: &mut Act<'_>, list: &Reached, options: &[String]) -> Result<()> {
    act.longest_timer = LONGEST_TIMER_AFTER_TYPING;
    let (mut chosen, mut others, target) = (Vec::new(), Vec::new(), act.result.target.clone());
    for option in options {
        let shown = open_list(act, list, chosen.is_empty()).await?;
        others.extend(shown.labels());
        let picked = match find_option(act, list, shown, option).await {
            Ok(item) if item.state.disabled => Err(disabled_option(item.name())),
            found => found,
        };
        let item = match picked {
            Ok(item) => item,
            Err(error) => return close_list(act, list).await.and(Err(error)),
        };
        // A second click would deselect it.
        let is_ticked = item.state.selected == Some(true) && item.role != Role::Option;
        let (before, mut has_effect) = (act.scene().await?, false);
        if !is_ticked
            && (item.state.selected != Some(true) || !shows_choice(act, list, &item, option).await?)
        {
            if item.state.has_unknown_bounds {
                choose_by_keys(act, list, &item).await?;
            } else {
                click_by_id(act, item.id).await?;
                // In a list that is always open, that was the first input, and so named the option as the target.
                act.result.target.clone_from(&target);
            }
            // If the choice has opened a dialog, that must not be closed as if it were the list.
            let scene = act.settled_scene().await?;
            let is_new = |wall: &&Overlay| before.tree.get(scene.tree[wall.root].id).is_none();
            if let Some(wall) = scene.layers.wall().filter(is_new).filter(|wall| wall.kind.is_dialog()) {
                return act.unverified(format!(
                    "choosing {item} opened {}: answer that first",
                    scene.title_of(wall)
                ));
            }
            require_no_deeper_level(act, list, &item, option, &before).await?;
            let now = scene.tree.get(item.id);
            // It was chosen already, in a list that stays open and that did not show so.
            if now.is_some_and(|it| it.state.selected == Some(false)) && item.state.selected != Some(false) {
                click_by_id(act, item.id).await?;
                act.settle().await?;
            }
            let has_changed = scene.tree.document.revision != before.tree.document.revision;
            has_effect = has_changed && now.is_some_and(|it| it.state.selected.is_none());
        }
        let is_selected =
            act.scene().await?.tree.get(item.id).is_some_and(|it| it.state.selected == Some(true));
        chosen.push((item, option, is_selected, has_effect));
    }
    let items = Vec::from_iter(chosen.iter().filter(|it| it.2).map(|it| it.0.clone()));
    let lost = choose_again_if_replaced(act, &items).await?;
    close_list(act, list).await?;
    if let Some(lost) = lost {
        return Err(Error::new(
            Code::ValueMismatch,
            format!("{} did not keep {lost} beside the others", list.element()),
        )
        .hint("it takes fewer options: the changes show which it holds"));
    }

    let scene = act.scene().await?;
    let now = scene.tree.get(list.element().id);
    let held = now.map(|now| now.value.as_ref().unwrap_or(&now.text).clone());
    act.result.value = held.clone().filter(|held| !held.is_empty());
    for (item, option, is_selected, has_effect) in chosen {
        // "Dark Red" names "Red" too, so a value that has not moved must name it exactly.
        let is_exact =
            |held: &String| Needle::new(item.name(), true).is_some_and(|it| it.quality(held).is_some());
        let is_stuck = held.as_ref().is_some_and(|held| {
            Some(held) == list.element().value.as_ref() && others.contains(held) && !is_exact(held)
        });
        if is_selected || (!is_stuck && shows_choice(act, list, &item, option).await?) {
            continue;
        }
        match &held {
            // GTK's list of icons tells no value, whatever it shows.
            Some(held) if held.is_empty() && act.has_native_windows() => act.result.verified = Some(false),
            // A list that stays open for more choices need not show them in its own box.
            Some(held) if has_effect && !others.contains(held) => act.result.verified = Some(false),
            Some(held) if Some(held) == list.element().value.as_ref() => {
                return Err(choice_refused(list.element(), item.name(), held));
            }
            // It may show a code or a count in the option's place.
            _ => act.result.verified = Some(false),
        }
    }
    Ok(())
}

/// In some lists a plain click replaces the selection, and one with Ctrl or Cmd adds to it. Returns an item that is
/// still not selected after that.
async fn choose_again_if_replaced<'i>(
    act: &mut Act<'_>,
    items: &'i [Element],
) -> Result<Option<&'i Element>> {
    let is_lost = |scene: &Scene, item: &Element| {
        scene.tree.get(item.id).is_some_and(|it| it.state.selected == Some(false))
    };
    let (scene, earlier) = (act.scene().await?, &items[..items.len().saturating_sub(1)]);
    if earlier.iter().all(|it| is_lost(&scene, it)) {
        for item in earlier {
            let reached = reach(act, act.exec.target_for(item.id).as_target(), Requirements::PRESS).await?;
            let gesture =
                Gesture::Click { button: Button::Left, count: 1, modifiers: vec![Modifier::PRIMARY] };
            press_on(act, &reached, &gesture).await?;
            act.settle().await?;
        }
    }
    let scene = act.scene().await?;
    Ok(items.iter().find(|it| is_lost(&scene, it)))
}

/// In a cascade, a click on a branch chooses nothing, and shows its options beside the others.
async fn require_no_deeper_level(
    act: &mut Act<'_>,
    list: &Reached,
    item: &Element,
    option: &str,
    before: &Scene,
) -> Result<()> {
    let VisibleOptions { scene, items } = visible_options(act, list).await?;
    let is_beside = |it: &&Element| {
        before.tree.get(it.id).is_none()
            && it.bounds.gap_to(&item.bounds) < WIDEST_LABEL_GAP * 3.0
            && (it.bounds.x - item.bounds.x).abs() >= item.bounds.width / 2.0
    };
    let deeper = items.iter().map(|&at| &scene.tree[at]).filter(is_beside);
    let deeper = first_labels(deeper.map(Element::name));
    if deeper.is_empty() || shows_choice(act, list, item, option).await? {
        return Ok(());
    }
    Err(Error::new(Code::ValueMismatch, format!("{item} only opened further options"))
        .hint(format!("the list is still open: `click` one of {}", deeper.join(", "))))
}

/// Whether the closed list, or a chip on it, names the option.
async fn shows_choice(act: &mut Act<'_>, list: &Reached, item: &Element, option: &str) -> Result<bool> {
    let scene = act.scene().await?;
    let owner = scene.tree.get(list.element().id).unwrap_or(list.element());
    let needles = [item.name(), option].map(|name| Needle::new(name, false));
    let names_it = |text: &str| needles.iter().flatten().any(|it| it.quality(text) >= Some(Quality::Word));
    // The field may be only a search box beside the chips.
    let parent = owner.parent.and_then(|at| scene.tree.elements().get(at));
    let whole = parent.filter(|it| it.role == Role::Select).unwrap_or(owner);
    // Chips may also stand before a field that has no box of its own.
    let is_a_new_chip = |it: &Element| {
        it.role == Role::Btn
            && list.scene.tree.get(it.id).is_none()
            && it.bounds.gap_to(&whole.bounds) <= WIDEST_LABEL_GAP * 3.0
            && scene.tree.index_of(it.id) < scene.tree.index_of(whole.id)
    };
    let on_it = |it: &&Element| it.id != item.id && (whole.bounds.encloses(&it.bounds) || is_a_new_chip(it));
    let mut parts = scene.tree.elements().iter().filter(on_it);
    Ok(parts.any(|it| names_it(&it.text) || it.value.as_deref().is_some_and(names_it)))
}

async fn visible_options(act: &mut Act<'_>, list: &Reached) -> Result<VisibleOptions> {
    Ok(VisibleOptions::of(act.scene().await?, list))
}

async fn open_list(act: &mut Act<'_>, list: &Reached, is_first: bool) -> Result<VisibleOptions> {
    let shown = visible_options(act, list).await?;
    if !shown.items.is_empty() {
        return Ok(shown);
    }
    match is_first {
        true => press_on(act, list, &Gesture::CLICK).await?,
        false => click_by_id(act, list.element().id).await?,
    }
    act.settle().await?;
    visible_options(act, list).await
}

async fn find_option(
    act: &mut Act<'_>,
    list: &Reached,
    shown: VisibleOptions,
    option: &str,
) -> Result<Element> {
    if let Some(item) = shown.exact(option) {
        return Ok(item);
    }
    let mut labels = shown.labels();
    if let Some(field) = shown.search_field() {
        let earlier = act.exec.surface.value(field.id).await?;
        let found = search_for(act, list, &field, option).await?;
        // Not any match: a list may offer to create an option from what was typed.
        let is_real = |label: &String| {
            labels.contains(label) || label.to_lowercase().starts_with(&option.to_lowercase())
        };
        let real: Vec<String> = found.labels().into_iter().filter(is_real).collect();
        let item = match (found.exact(option), best_labels(&real, option)) {
            (Some(item), _) => Ok(Some(item)),
            (None, None) => only_option(act, list.element(), option, &labels, None).map(|_| None),
            (None, best) => {
                only_option(act, list.element(), option, &real, best).map(|at| found.exact(&real[at]))
            }
        };
        if let Ok(Some(item)) = item {
            return Ok(item);
        }
        search_for(act, list, &field, &earlier).await?;
        item?;
    } else if let Some(item) = scroll_through(act, list, option, &mut labels).await? {
        return Ok(item);
    }
    let label =
        labels[only_option(act, list.element(), option, &labels, best_labels(&labels, option))?].clone();
    let item = scroll_through(act, list, &label, &mut Vec::new()).await?;
    item.ok_or_else(|| choice_refused(list.element(), &label, "a list in which it is no longer shown"))
}

async fn search_for(
    act: &mut Act<'_>,
    list: &Reached,
    field: &Element,
    text: &str,
) -> Result<VisibleOptions> {
    act.focus(field, Caret::SelectAll).await?;
    if text.is_empty() {
        act.press(Key::Delete).await?;
    }
    type_keys(act, text, None).await?;
    act.settle().await?;
    visible_options(act, list).await
}

/// Goes through a virtualised list from its top, adding the labels that it passes.
async fn scroll_through(
    act: &mut Act<'_>,
    list: &Reached,
    option: &str,
    labels: &mut Vec<String>,
) -> Result<Option<Element>> {
    let mut is_rewound = false;
    loop {
        let shown = visible_options(act, list).await?;
        let fresh: Vec<String> = shown.labels().into_iter().filter(|label| !labels.contains(label)).collect();
        labels.extend(fresh);
        let (None, Some((index, rendered))) = (shown.exact(option), shown.virtual_scroller()) else {
            return Ok(shown.exact(option));
        };
        let scroller = &shown.scene.tree[index];
        let offset = scroller.scroll.map(|it| it.offset).unwrap_or_default();
        let onward = (rendered.bottom() - scroller.bounds.y).max(scroller.bounds.height / 2.0);
        let distance =
            if std::mem::replace(&mut is_rewound, true) || offset.y < 1.0 { onward } else { -offset.y };
        act.exec.progress.wait_for(format!("the option to turn up in {}", list.element()));
        if act.exec.progress.is_over() {
            return Err(act.exec.progress.timed_out());
        }
        let by = Point { x: 0.0, y: distance };
        if turn_wheel(act, &shown.scene, index, by, None).await? == Some(offset) {
            return Ok(None);
        }
    }
}

/// Escape could close a dialog around the list as well, so there it is the last resort.
async fn close_list(act: &mut Act<'_>, list: &Reached) -> Result<()> {
    let shown = visible_options(act, list).await?;
    let (scene, owner) = (&shown.scene, list.element());
    let is_expanded = scene.tree.get(owner.id).is_some_and(|it| it.state.expanded == Some(true));
    if matches!(owner.role, Role::List | Role::Group) || (shown.items.is_empty() && !is_expanded) {
        return Ok(());
    }
    let placement = scene.tree.index_of(owner.id).map(|at| scene.layers.placement(at));
    let is_in_an_overlay = matches!(placement, Some(Placement::In(_)));
    for uses_escape in [!is_in_an_overlay, is_in_an_overlay] {
        if uses_escape {
            act.press(Key::Escape).await?;
        } else if let Ok(reached) =
            reach(act, TargetBuf::by_id(owner.short_id()).as_target(), Requirements::PRESS).await
        {
            press_on(act, &reached, &Gesture::CLICK).await?;
        }
        act.settle().await?;
        if visible_options(act, list).await?.items.is_empty() {
            break;
        }
    }
    Ok(())
}
