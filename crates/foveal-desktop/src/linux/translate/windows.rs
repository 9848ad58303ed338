//! Windows and popups: the elements that the display server stacks.

use foveal_core::element::{Element, Role};
use foveal_core::geometry::Rect;

use super::placement::Placement;
use super::{Context, Translator};
use crate::linux::atspi::vocabulary::{Kind, State, Toolkit};
use crate::outline::{self, Stacking};
use crate::screen::{NativeWindow, WindowKind};

/// A window that fits no native one better than this is taken to have none.
const WORST_FIT: f64 = 160.0;
/// What a title that differs counts for, in units of misfit.
const MISMATCH_COST: f64 = 40.0;

/// A top-level node, and the native window that it turned out to be.
type Paired<'a> = (usize, Option<(&'a NativeWindow, Placement)>);

impl Translator<'_> {
    pub(super) fn add_windows(&mut self, roots: &[usize], natives: Option<&[NativeWindow]>) {
        let mut paired = self.pair(roots, natives.unwrap_or_default());
        paired.retain(|&(root, _)| self.nodes[root].facts.kind != Kind::ToolTip);
        let is_popup = |(root, native): &Paired| match native {
            Some((native, _)) => native.kind == WindowKind::Popup,
            None => matches!(self.nodes[*root].facts.kind, Kind::Window | Kind::Menu),
        };
        let (popups, windows): (Vec<Paired>, Vec<Paired>) = paired.into_iter().partition(is_popup);
        let mut front = None;
        for (root, native) in windows {
            // Chromium says "showing" of windows that it keeps in store.
            let sign = if self.toolkit == Toolkit::Chromium && natives.is_some() {
                State::Active
            } else {
                State::Showing
            };
            let is_shown = native.is_some() || self.nodes[root].states.has(sign);
            // Its window may be a moment behind. Until then it counts, in case it is modal.
            self.result.outline.is_in_flux |= native.is_none() && natives.is_some() && is_shown;
            if native.is_some_and(|(it, _)| it.kind == WindowKind::Notice)
                || !(is_shown || self.toolkit == Toolkit::Gtk4)
            {
                continue;
            }
            let window = self.window(root, native);
            self.result.outline.roots.push(window);
            front = Some(native.map_or(Placement::UNKNOWN, |it| it.1));
        }
        let Some(placement) = front else { return };
        for (node, native) in popups {
            let popup = self.popup(node, false, Context::new(native.map_or(placement, |it| it.1)));
            if let Some(front) = self.result.outline.roots.last_mut() {
                front.children.extend(popup);
            }
        }
    }

    /// Pairs the best fits first. The result runs from the bottom window to the top.
    fn pair<'a>(&self, roots: &[usize], natives: &'a [NativeWindow]) -> Vec<Paired<'a>> {
        let mut fits = Vec::new();
        for &root in roots {
            let node = &self.nodes[root];
            let Some(extents) = node.extents else { continue };
            let inside = node.children.iter().map(|&at| &self.nodes[at]).filter(|it| !self.is_popover(it));
            let content = Rect::around(inside.filter_map(|it| it.extents)).unwrap_or(extents);
            let extents = if extents.is_empty() { content } else { extents };
            for (level, native) in natives.iter().enumerate() {
                let (placement, misfit) = Placement::of_window(extents, content, native, self.toolkit);
                let has_same_title = native.title == node.facts.name;
                let is_same_kind = (native.kind == WindowKind::Popup)
                    == matches!(node.facts.kind, Kind::Window | Kind::Menu);
                // Of windows alike in all else, the active one is the upper.
                let nudge = level as f64 * if node.states.has(State::Active) { -0.01 } else { 0.01 };
                let cost =
                    misfit + MISMATCH_COST * (f64::from(!has_same_title) + f64::from(!is_same_kind)) + nudge;
                if misfit <= WORST_FIT || (has_same_title && !native.title.is_empty()) {
                    fits.push((cost, root, level, placement.sure_if(misfit <= WORST_FIT || native.hidden)));
                }
            }
        }
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut chosen: Vec<(usize, usize, Placement)> = Vec::new();
        for (_, root, level, placement) in fits {
            if !chosen.iter().any(|it| it.0 == root || it.1 == level) {
                chosen.push((root, level, placement));
            }
        }
        chosen.sort_by_key(|it| it.1);
        let mut unpaired: Vec<usize> =
            roots.iter().copied().filter(|root| !chosen.iter().any(|it| it.0 == *root)).collect();
        unpaired.sort_by_key(|&root| (self.nodes[root].states.has(State::Active), root));
        let paired =
            chosen.into_iter().map(|(root, level, placement)| (root, Some((&natives[level], placement))));
        paired.chain(unpaired.into_iter().map(|root| (root, None))).collect()
    }

    fn window(&mut self, root: usize, native: Option<(&NativeWindow, Placement)>) -> outline::Node {
        let (node, placement) = (&self.nodes[root], native.map_or(Placement::UNKNOWN, |it| it.1));
        let (native, kind) = (native.map(|it| it.0), node.facts.kind);
        self.result.unclaimed.retain(|it| Some(it.handle) != placement.host);
        let floating = matches!(kind, Kind::Dialog | Kind::Alert);
        // Qt tells only the display server that a dialog is modal, and Wayland does not pass that on.
        let may_be_modal =
            self.toolkit == Toolkit::Qt && floating && native.is_none_or(|it| !it.knows_its_place);
        let modal = node.states.has(State::Modal) || may_be_modal;
        let element = Element {
            role: Role::Window,
            subrole: if kind == Kind::Alert { "alertdialog" } else { "" }.into(),
            text: native
                .map(|it| it.title.clone())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| self.name(node)),
            bounds: native.map_or(node.extents.unwrap_or_default(), |it| it.bounds),
            ..Element::default()
        };
        let context = Context { window: Some(element.bounds), ..Context::new(placement) };
        outline::Node {
            stacking: Stacking::Window { host: placement.host, floating, modal },
            children: self.children(root, context),
            ..self.outline_node(root, "window", element, context)
        }
    }

    /// Returns where a popup is drawn, or `None` if it turns out to be closed.
    fn place_popup(&mut self, index: usize, extents: Rect, context: Context) -> Option<(Placement, Rect)> {
        let (node, placement) = (&self.nodes[index], context.placement);
        if self.toolkit == Toolkit::Gtk3 && self.is_popover(node) {
            return Some((placement, placement.apply(extents)));
        }
        if !self.lists_popups {
            // Qt's closed lists claim to be shown, and only their windows tell.
            let is_shown = self.toolkit != Toolkit::Qt || node.facts.kind == Kind::Menu;
            return is_shown.then(|| (placement.sure_if(false), placement.apply(extents)));
        }
        let free = self.result.unclaimed.iter().enumerate().filter(|(_, it)| it.kind == WindowKind::Popup);
        let fits = free.filter_map(|(at, it)| Some((at, placement.of_popup(extents, it, self.toolkit)?)));
        let Some((at, (placement, _))) = fits.min_by(|a, b| a.1.1.total_cmp(&b.1.1)) else {
            // Swing draws a popup in its window if it fits there.
            if self.toolkit == Toolkit::Java {
                return Some((placement, placement.apply(extents)));
            }
            let is_opening =
                self.toolkit != Toolkit::Qt && !self.done.contains(&node.object) && context.in_control;
            self.result.outline.is_in_flux |= is_opening;
            return None;
        };
        Some((placement, self.result.unclaimed.remove(at).bounds))
    }

    /// With `is_its_children`, the node is the item that opened the popup, which is the box around its children.
    pub(super) fn popup(
        &mut self,
        outer: usize,
        is_its_children: bool,
        around: Context,
    ) -> Option<outline::Node> {
        let is_top_level = matches!(self.nodes[outer].facts.kind, Kind::Window | Kind::Frame);
        let index = self.sole_menu(outer).filter(|_| is_top_level).unwrap_or(outer);
        let node = &self.nodes[index];
        let items = node.children.iter().map(|&at| &self.nodes[at]);
        items.clone().find(|it| !self.done.contains(&it.object))?;
        // Chromium and Swing give the list of a combo box the place of the box.
        let extents = if is_its_children || around.ancestry.in_web || self.toolkit == Toolkit::Java {
            Rect::around(items.filter_map(|it| it.extents))
        } else {
            node.extents
        }?;
        let mut around = around;
        // Swing measures a menu from the corner of its opener, and draws it under or beside that.
        if let Some(opener) = node.extents.filter(|_| is_its_children && self.toolkit == Toolkit::Java) {
            around.placement = match around.ancestry.parent {
                Kind::MenuBar => around.placement.shifted(0.0, opener.height),
                _ => around.placement.shifted(opener.width, opener.y - extents.y),
            };
        }
        let (placement, bounds) = self.place_popup(outer, extents, around)?;
        let (role, subrole) = match node.facts.kind == Kind::Menu || self.holds_menu_items(index) {
            _ if around.ancestry.in_choices => (Role::List, "listbox"),
            true => (Role::Menu, ""),
            false => (Role::Group, "popover"),
        };
        // A popup takes the pointer for itself, unless it is drawn in its window.
        let modal =
            !(self.toolkit == Toolkit::Gtk3 && self.is_popover(node)) || node.states.has(State::Modal);
        let scroll = self.scroll_state(index, placement);
        let element = Element { role, subrole: subrole.into(), bounds, scroll, ..Element::default() };
        let mut context = Context::new(placement);
        context.ancestry.in_choices = around.ancestry.in_choices;
        Some(outline::Node {
            stacking: Stacking::Popup { host: placement.host, modal },
            children: self.children(index, context),
            ..self.outline_node(index, "popup", element, context)
        })
    }

    /// A context menu lies alone, and sometimes deep, in a window of its own.
    fn sole_menu(&self, index: usize) -> Option<usize> {
        match self.nodes[index].children[..] {
            [only] if self.nodes[only].facts.kind == Kind::Menu => Some(only),
            [only] => self.sole_menu(only),
            _ => None,
        }
    }

    fn holds_menu_items(&self, index: usize) -> bool {
        let is_item = |&at: &usize| matches!(self.nodes[at].facts.kind, Kind::MenuItem | Kind::CheckMenuItem);
        self.nodes[index].children.iter().any(|child| is_item(child) || self.holds_menu_items(*child))
    }
}
