//! `menu`: opens each menu on a path, and chooses the last item.

use std::time::Duration;

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::overlay::{Kind, Overlay};
use foveal_core::resolve::{Search, Wanted};
use foveal_core::scene::Scene;
use foveal_core::surface::{Button, Gesture};
use foveal_core::target::{Filter, Target};
use foveal_core::text::excerpt;
use foveal_protocol::command::Menu;
use tokio::time::Instant;

use super::Act;
use super::pointer::{Reached, Requirements, press_on, reach};
use super::select::first_labels;
use crate::execution::with_incomplete_hint;

/// A submenu may open only after the pointer has rested on its item.
const LONGEST_TO_OPEN: Duration = Duration::from_millis(800);
const RECHECK: Duration = Duration::from_millis(50);

pub async fn menu(act: &mut Act<'_>, menu: &Menu) -> Result<()> {
    let names = menu.names();
    act.may_skip_frame = true;
    let outcome = follow_path(act, &names, &menu.on).await;
    if outcome.as_ref().is_err_and(|error| error.code != Code::Timeout)
        && act.exec.progress.acted() == Acted::Yes
    {
        // The failure is what gets reported, whether or not the menus can be closed again.
        let _ = close_menus(act, names.len()).await;
    }
    outcome
}

async fn follow_path(act: &mut Act<'_>, names: &[&str], on: &Option<String>) -> Result<()> {
    // A click on the item that has the keyboard would only close its menu.
    if escape_stops_at_the_bar(act) && is_left_in_the_bar(&*act.scene().await?) {
        close_menus(act, 1).await?;
    }
    let mut opener: Option<Element> = None;
    if on.is_some() {
        let reached = reach(act, Target::new("--on", on, &Filter::default()), Requirements::PRESS).await?;
        press_on(act, &reached, &Gesture::Click { button: Button::Right, count: 1, modifiers: Vec::new() })
            .await?;
        act.settle().await?;
        opener = Some(reached.element().clone());
    }
    for (position, name) in names.iter().enumerate() {
        let item = find_item(act, name, opener.as_ref(), names.len() > 1).await?;
        let item = act.exec.target_for(item);
        let target = item.as_target();
        let reached = match reach(act, target, Requirements::PRESS).await {
            Err(error) if error.code == Code::Unsupported && !act.uses_actions_only => {
                act.uses_actions_only = true;
                reach(act, target, Requirements::PRESS).await?
            }
            reached => reached?,
        };
        let (item, is_last) = (reached.element(), position + 1 == names.len());
        act.name_target(&reached.scene, reached.index);
        let next = names
            .get(position + 1)
            .filter(|_| act.has_dom() && !item.state.ocr && item.state.expanded != Some(true));
        let is_open = match next {
            Some(next) => opens_on_hover(act, &reached, next).await?,
            None => item.state.expanded == Some(true),
        };
        if let Some(next) = names.get(position + 1).filter(|_| !is_open && position > 0)
            && is_a_command(act, &reached, next).await?
        {
            return Err(Error::new(
                Code::NotFound,
                format!("{item} is a command, and has no menu with {}", excerpt(next)),
            )
            .hint("end the path there to run it"));
        }
        // A click on a plain link would leave the page.
        if !is_open && (item.role != Role::Lnk || item.state.expanded.is_some() || is_last) {
            press_on(act, &reached, &Gesture::CLICK).await?;
        }
        if !is_last {
            act.settle().await?;
        }
        opener = Some(item.clone());
    }
    // An item's own action may leave the menus open.
    let Some(item) = opener else { return Ok(()) };
    if act.uses_actions_only && item.state.expanded.is_none() {
        act.settle().await?;
        let _ = close_menus(act, names.len()).await;
    }
    note_checked_state(act, &item);
    Ok(())
}

/// Whether an item shows no sign of a submenu, so that a click would run it.
async fn is_a_command(act: &Act<'_>, reached: &Reached, next: &str) -> Result<bool> {
    let (tree, item) = (&reached.scene.tree, reached.element());
    if item.role != Role::Menuitem || item.state.expanded.is_some() {
        return Ok(false);
    }
    Ok(match act.exec.surface.dom().filter(|_| !item.state.ocr) {
        Some(dom) => !dom.has_hidden(next).await && !dom.query("[aria-haspopup]").await?.contains(&item.id),
        // A menu that slides to its next page, as a popover's does, marks no item.
        None => reached.scene.layers.overlay_of(reached.index).is_some_and(|it| {
            it.kind == Kind::Menu
                && tree.elements().iter().any(|it| it.role == Role::Menuitem && it.state.expanded.is_some())
        }),
    })
}

/// Rests the pointer on an item, and returns whether that opened its menu. A click could close that again, or follow a link.
async fn opens_on_hover(act: &mut Act<'_>, reached: &Reached, next: &str) -> Result<bool> {
    press_on(act, reached, &Gesture::Hover).await?;
    let (scene, item) = (act.settled_scene().await?, reached.element());
    let is_expanded = scene.tree.get(item.id).is_some_and(|it| it.state.expanded == Some(true));
    let is_new = |(index, _): Found| reached.scene.tree.get(scene.tree[index].id).is_none();
    Ok(is_expanded || item_under(&scene, next, item).is_ok_and(is_new))
}

/// Moves the item's checked state to a note. It dates from before the choice, and would be read as its result.
fn note_checked_state(act: &mut Act<'_>, item: &Element) {
    let Some((was_on, target)) = item.state.selected.zip(act.result.target.as_mut()) else { return };
    target.s = None;
    let was = if was_on { "on" } else { "off" };
    act.reply.add_note(format!("the item was {was} before this choice; its open menu shows how it is now"));
}

async fn find_item(
    act: &mut Act<'_>,
    name: &str,
    opener: Option<&Element>,
    is_a_path: bool,
) -> Result<ElementId> {
    let given_up = Instant::now() + LONGEST_TO_OPEN.min(act.exec.progress.left());
    loop {
        let mut scene = act.scene().await?;
        let found = match opener {
            None => match first_item(&scene, name, is_a_path && act.has_dom()) {
                Err(miss) if miss.code == Code::NotFound => {
                    scene = act.exec.scene_with_pixels(None).await?;
                    act.keep_as_before(&scene);
                    let has_pixels = scene.tree.elements().iter().any(|it| it.state.ocr);
                    first_item(&scene, name, is_a_path && (act.has_dom() || has_pixels))
                }
                found => found,
            },
            Some(opener) => item_under(&scene, name, opener),
        };
        match found {
            Ok((index, match_kind)) => {
                act.result.r#match = match_kind.map(String::from).or(act.result.r#match.take());
                return Ok(scene.tree[index].id);
            }
            Err(error) if opener.is_none() || error.code != Code::NotFound || Instant::now() > given_up => {
                return Err(error);
            }
            Err(_) => act.exec.surface.await_change(RECHECK).await?,
        }
    }
}

fn escape_stops_at_the_bar(act: &Act<'_>) -> bool {
    act.exec.surface.native_windows().is_some_and(|it| it.escape_stops_at_the_menu_bar())
}

async fn close_menus(act: &mut Act<'_>, depth: usize) -> Result<()> {
    for _ in 0..depth {
        let scene = act.scene().await?;
        let is_half_closed = escape_stops_at_the_bar(act) && is_left_in_the_bar(&scene);
        if !(is_half_closed || scene.layers.reachable().any(is_a_menu)) {
            break;
        }
        act.press(Key::Escape).await?;
        act.settle().await?;
    }
    Ok(())
}

/// An item's index, and the reply's `match` if its name did not match exactly.
type Found = (usize, Option<&'static str>);

fn is_a_menu(overlay: &Overlay) -> bool {
    !overlay.kind.is_dialog() || overlay.kind == Kind::Popover
}

/// Whether a menu bar has the keyboard focus while none of its menus is open.
fn is_left_in_the_bar(scene: &Scene) -> bool {
    let holder = scene.tree.focused().and_then(|at| scene.tree[at].parent);
    holder.is_some_and(|at| scene.tree[at].subrole == "menubar") && !scene.layers.reachable().any(is_a_menu)
}

fn search(scene: &Scene, name: &str, filter: &Filter) -> Result<Found> {
    let name = Some(name.to_owned());
    let search =
        Search { scene, target: Target::new("PATH", &name, filter), wanted: Wanted::Anything, picked: None };
    let found = search.one().map_err(|error| match error.code {
        Code::Ambiguous => error.hint("give the item's whole name"),
        _ => error,
    })?;
    Ok((found.index, found.quality.match_kind()))
}

/// Finds the first item of a path: in a menu bar or an open menu, or else a button that opens a menu.
fn first_item(scene: &Scene, name: &str, may_be_a_link: bool) -> Result<Found> {
    let (items, buttons) = (["menuitem"].as_slice(), ["btn", "toggle"].as_slice());
    // A dialog that merely holds the focus leaves the menu bar in reach.
    let is_blocked = scene.layers.wall().is_some_and(|wall| wall.floor.is_some());
    let ways = [
        (items, true, false),
        (items, true, !is_blocked),
        (buttons, true, false),
        (items, false, !is_blocked),
    ];
    // A site's menu opens from a link or a plain word under the pointer.
    let ways = ways.into_iter().chain(may_be_a_link.then_some((
        ["lnk", "txt", "other", "menu", "select"].as_slice(),
        true,
        false,
    )));
    let attempts = ways.map(|(roles, exact, no_auto_scope)| {
        let roles = roles.iter().map(|&it| it.into()).collect();
        search(scene, name, &Filter { roles, exact, no_auto_scope, ..Filter::default() })
    });
    let mut attempts = attempts.filter(|it| !it.as_ref().is_err_and(|error| error.code == Code::NotFound));
    attempts.next().unwrap_or_else(|| {
        let in_a_bar = |it: &&Element| it.parent.is_some_and(|at| scene.tree[at].subrole == "menubar");
        let menus = first_labels(scene.tree.elements().iter().filter(in_a_bar).map(Element::name));
        let hint = match (scene.layers.wall(), menus.is_empty()) {
            (Some(wall), _) => format!("{} is in front: close it first", scene.title_of(wall)),
            (None, true) => "there is no menu bar: begin the path with the name of a menu's button".into(),
            (None, false) => format!("the menu bar has: {}", menus.join(", ")),
        };
        let miss = Error::new(Code::NotFound, format!("there is no menu {}", excerpt(name))).hint(hint);
        // If a part of the surface could not be read, that may be why no menu shows.
        Err(if menus.is_empty() { with_incomplete_hint(miss, scene) } else { miss })
    })
}

fn item_under(scene: &Scene, name: &str, opener: &Element) -> Result<Found> {
    let tree = &scene.tree;
    // A sliding menu shows its next page in the same popup, and the item is then gone.
    let holds_opener = |menu: &&Overlay| tree.index_of(opener.id).is_some_and(|at| tree.holds(menu.span, at));
    let mut menus: Vec<&Overlay> = scene.layers.reachable().take_while(|it| is_a_menu(it)).collect();
    menus.truncate(menus.iter().position(holds_opener).unwrap_or(menus.len()));
    // Some menus unfold in the page, right after their button.
    let unfolded = || {
        let after = tree.subtree(tree.index_of(opener.id)?).end;
        tree.elements().get(after).filter(|it| it.role == Role::Menu).map(|_| after)
    };
    let Some(menu) = menus.last().map(|it| it.span).or_else(unfolded) else {
        return Err(Error::new(Code::NotFound, format!("{opener} opened no menu"))
            .hint("end the path there, or `look` at what it did"));
    };
    let filter = Filter { scope_id: Some(tree[menu].short_id()), ..Filter::default() };
    search(scene, name, &filter).map_err(|error| {
        if error.code != Code::NotFound {
            return error;
        }
        let items = tree.elements()[tree.subtree(menu)].iter();
        let labels =
            first_labels(items.filter(|it| it.is_operable() && it.role != Role::Input).map(Element::name));
        let message = format!("the menu {} has no item {}", excerpt(opener.name()), excerpt(name));
        Error::new(Code::NotFound, message).hint(format!("it has: {}", labels.join(", ")))
    })
}
