//! `menu`: opens each menu on a path, and chooses the last item.

use std::time::Duration;

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::overlay::{Kind, Overlay};
use foveal_core::resolve::{Search, Wanted};
use foveal_core::scene::Scene;
use foveal_core::surface::Gesture;
use foveal_core::target::{Filter, Target};
use foveal_core::text::excerpt;
use foveal_protocol::command::Menu;
use tokio::time::Instant;

use super::Act;
use super::pointer::{Requirements, by_id};
use super::select::first_labels;
use crate::execution::with_caveat;

/// A submenu may open only after the pointer has rested on its item.
const LONGEST_TO_OPEN: Duration = Duration::from_millis(800);
const RECHECK: Duration = Duration::from_millis(50);

impl Act<'_> {
    pub async fn menu(&mut self, menu: &Menu) -> Result<()> {
        let names = menu.names();
        let outcome = self.follow(&names).await;
        if outcome.as_ref().is_err_and(|error| error.code != Code::Timeout)
            && self.exec.progress.acted() == Acted::Yes
        {
            // The failure is what gets reported, whether or not the menus can be closed again.
            let _ = self.close_menus(names.len()).await;
        }
        outcome
    }

    async fn follow(&mut self, names: &[&str]) -> Result<()> {
        // A click on the item that has the keyboard would only close its menu.
        if self.exec.surface.native_windows().is_some_and(|it| it.escape_stops_at_the_menu_bar())
            && is_left_in_the_bar(&*self.scene().await?)
        {
            self.close_menus(1).await?;
        }
        let mut opener: Option<Element> = None;
        for (position, name) in names.iter().enumerate() {
            let filter = by_id(self.find_item(name, opener.as_ref()).await?);
            let target = Target::new("--id", &None, &filter);
            let reached = match self.reach(target, Requirements::PRESS).await {
                Err(error) if error.code == Code::Unsupported && !self.uses_actions_only => {
                    self.uses_actions_only = true;
                    self.reach(target, Requirements::PRESS).await?
                }
                reached => reached?,
            };
            let (item, is_last) = (reached.element(), position + 1 == names.len());
            self.name_target(&reached.scene, reached.index);
            if item.state.expanded != Some(true) {
                self.press_on(&reached, target, &Gesture::CLICK).await?;
            }
            if !is_last {
                self.settle().await?;
            }
            opener = Some(item.clone());
        }
        // An item's own action may leave the menus open.
        let Some(item) = opener else { return Ok(()) };
        if self.uses_actions_only && item.state.expanded.is_none() {
            self.settle().await?;
            let _ = self.close_menus(names.len()).await;
        }
        self.note_tick(&item);
        Ok(())
    }

    /// The item's tick is from before the choice, and would read as its result.
    fn note_tick(&mut self, item: &Element) {
        let Some((was_on, target)) = item.state.selected.zip(self.result.target.as_mut()) else { return };
        target.s = None;
        let was = if was_on { "on" } else { "off" };
        self.reply
            .add_note(format!("the item was {was} before this choice; its open menu shows how it is now"));
    }

    async fn find_item(&mut self, name: &str, opener: Option<&Element>) -> Result<ElementId> {
        let given_up = Instant::now() + LONGEST_TO_OPEN.min(self.exec.progress.left());
        loop {
            let scene = self.scene().await?;
            let found = match opener {
                None => first_item(&scene, name),
                Some(opener) => item_under(&scene, name, opener),
            };
            match found {
                Ok((index, remark)) => {
                    self.result.r#match = remark.map(String::from).or(self.result.r#match.take());
                    return Ok(scene.tree[index].id);
                }
                Err(error)
                    if opener.is_none() || error.code != Code::NotFound || Instant::now() > given_up =>
                {
                    return Err(error);
                }
                Err(_) => self.exec.surface.await_change(RECHECK).await?,
            }
        }
    }

    async fn close_menus(&mut self, depth: usize) -> Result<()> {
        for _ in 0..depth {
            let scene = self.scene().await?;
            let is_half_closed =
                self.exec.surface.native_windows().is_some_and(|it| it.escape_stops_at_the_menu_bar())
                    && is_left_in_the_bar(&scene);
            if !(is_half_closed || scene.layers.reachable().any(is_a_menu)) {
                break;
            }
            self.press_all(&[Key::Escape.into()]).await?;
            self.settle().await?;
        }
        Ok(())
    }
}

type Found = (usize, Option<&'static str>);

fn is_a_menu(overlay: &Overlay) -> bool {
    !overlay.kind.is_dialog() || overlay.kind == Kind::Popover
}

/// A menu bar has the keys, with none of its menus open.
fn is_left_in_the_bar(scene: &Scene) -> bool {
    let holder = scene.tree.focused().and_then(|at| scene.tree[at].parent);
    holder.is_some_and(|at| scene.tree[at].subrole == "menubar") && !scene.layers.reachable().any(is_a_menu)
}

fn search(scene: &Scene, name: &str, filter: &Filter) -> Result<Found> {
    let name = Some(name.to_owned());
    let found =
        Search { scene, target: Target::new("PATH", &name, filter), wanted: Wanted::Anything, picked: None }
            .one()
            .map_err(|error| match error.code {
                Code::Ambiguous => error.hint("give the item's whole name"),
                _ => error,
            })?;
    Ok((found.index, found.quality.remark()))
}

/// In a menu bar or an open menu, or else a button that opens one.
fn first_item(scene: &Scene, name: &str) -> Result<Found> {
    let (items, buttons) = (["menuitem"].as_slice(), ["btn", "toggle"].as_slice());
    // A dialog that merely holds the focus leaves the menu bar in reach.
    let is_blocked = scene.layers.wall().is_some_and(|wall| wall.floor.is_some());
    let ways = [
        (items, true, false),
        (items, true, !is_blocked),
        (buttons, true, false),
        (items, false, !is_blocked),
    ];
    let attempts = ways.into_iter().map(|(roles, exact, no_auto_scope)| {
        let roles = roles.iter().map(|&it| it.into()).collect();
        search(scene, name, &Filter { roles, exact, no_auto_scope, ..Filter::default() })
    });
    let mut attempts = attempts.filter(|it| !it.as_ref().is_err_and(|error| error.code == Code::NotFound));
    attempts.next().unwrap_or_else(|| {
        let in_a_bar = |it: &&Element| it.parent.is_some_and(|at| scene.tree[at].subrole == "menubar");
        let menus =
            first_labels(scene.tree.elements().iter().filter(in_a_bar).map(|it| it.name().to_owned()));
        let hint = match (scene.layers.wall(), menus.is_empty()) {
            (Some(wall), _) => format!("{} is in front: close it first", scene.title_of(wall)),
            (None, true) => "there is no menu bar: begin the path with the name of a menu's button".into(),
            (None, false) => format!("the menu bar has: {}", menus.join(", ")),
        };
        let miss = Error::new(Code::NotFound, format!("there is no menu {}", excerpt(name))).hint(hint);
        // A caveat may say why no menu shows.
        Err(if menus.is_empty() { with_caveat(miss, scene) } else { miss })
    })
}

fn item_under(scene: &Scene, name: &str, opener: &Element) -> Result<Found> {
    let tree = &scene.tree;
    // A sliding menu shows its next page in the same popup, and the item is then gone.
    let holds_opener = |menu: &&Overlay| tree.index_of(opener.id).is_some_and(|at| tree.holds(menu.span, at));
    let mut menus: Vec<&Overlay> = scene.layers.reachable().take_while(|it| is_a_menu(it)).collect();
    menus.truncate(menus.iter().position(holds_opener).unwrap_or(menus.len()));
    let Some(menu) = menus.last() else {
        return Err(Error::new(Code::NotFound, format!("{opener} opened no menu"))
            .hint("end the path there, or `look` at what it did"));
    };
    let filter = Filter { scope_id: Some(tree[menu.span].id), ..Filter::default() };
    search(scene, name, &filter).map_err(|error| {
        if error.code != Code::NotFound {
            return error;
        }
        let items = tree
            .subtree(menu.span)
            .map(|at| &tree[at])
            .filter(|it| it.is_operable() && it.role != Role::Input);
        Error::new(
            Code::NotFound,
            format!("the menu {} has no item {}", excerpt(opener.name()), excerpt(name)),
        )
        .hint(format!("it has: {}", first_labels(items.map(|it| it.name().to_owned())).join(", ")))
    })
}
