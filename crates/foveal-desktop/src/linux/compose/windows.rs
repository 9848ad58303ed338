//! Windows and popups: the elements that the display server stacks.

use foveal_core::element::{Element, Role};
use foveal_core::geometry::Rect;

use super::describe::Ancestry;
use super::placement::Placement;
use super::{Composer, Context, Popup, Source};
use crate::layers;
use crate::linux::atspi::vocabulary::{Kind, State, Toolkit};
use crate::screen::{NativeWindow, WindowKind};

/// A window that fits no native one better than this is taken to have none.
const WORST_FIT: f64 = 160.0;
/// What a title that differs counts for, in units of misfit.
const OTHER_TITLE: f64 = 40.0;

/// A top-level node, and the native window that it turned out to be.
type Paired<'a> = (usize, Option<(&'a NativeWindow, Placement)>);

impl<'a> Composer<'a> {
    pub(super) fn add_windows(&mut self, roots: &[usize], natives: Option<&'a [NativeWindow]>) {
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
            self.composed.reading.is_in_flux |= native.is_none() && natives.is_some() && is_shown;
            if native.is_some_and(|(it, _)| it.kind == WindowKind::Notice)
                || !(is_shown || self.toolkit == Toolkit::Gtk4)
            {
                continue;
            }
            front = Some(self.add_window(root, native));
            self.add_popups();
        }
        let Some(context) = front else { return };
        for (node, native) in popups {
            let context = Context { placement: native.map_or(context.placement, |it| it.1), ..context };
            self.popups.push_back(Popup { node, is_its_children: false, opener: None, context });
        }
        self.add_popups();
    }

    /// Pairs the best fits first. The result runs from the bottom window to the top.
    fn pair(&self, roots: &[usize], natives: &'a [NativeWindow]) -> Vec<Paired<'a>> {
        let mut fits = Vec::new();
        for &root in roots {
            let node = &self.nodes[root];
            let Some(extents) = node.extents else { continue };
            let inside =
                node.children.iter().map(|&at| &self.nodes[at]).filter(|it| !self.describer.is_popover(it));
            let content = Rect::around(inside.filter_map(|it| it.extents)).unwrap_or(extents);
            for (level, native) in natives.iter().enumerate() {
                let (placement, misfit) = Placement::of_window(extents, content, native, self.toolkit);
                let is_namesake = native.title == node.facts.name;
                let is_same_kind = (native.kind == WindowKind::Popup)
                    == matches!(node.facts.kind, Kind::Window | Kind::Menu);
                // Of windows alike in all else, the active one is the upper.
                let nudge = level as f64 * if node.states.has(State::Active) { -0.01 } else { 0.01 };
                let cost =
                    misfit + OTHER_TITLE * (f64::from(!is_namesake) + f64::from(!is_same_kind)) + nudge;
                if misfit <= WORST_FIT || (is_namesake && !native.title.is_empty()) {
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

    fn add_window(&mut self, root: usize, native: Option<(&NativeWindow, Placement)>) -> Context {
        let (node, placement) = (&self.nodes[root], native.map_or(Placement::UNKNOWN, |it| it.1));
        let native = native.map(|it| it.0);
        let kind = node.facts.kind;
        let says_dialog = matches!(kind, Kind::Dialog | Kind::Alert);
        // Qt tells only the display server that a dialog is modal, and Wayland does not pass that on.
        let may_be_modal =
            self.toolkit == Toolkit::Qt && says_dialog && native.is_none_or(|it| !it.knows_its_place);
        let modal = node.states.has(State::Modal) || native.is_some_and(|it| it.modal) || may_be_modal;
        // GTK 4 gives a file chooser the role of a filler.
        let is_dialog = says_dialog || modal || native.is_some_and(|it| it.kind == WindowKind::Dialog);
        let bounds = native.map_or(node.extents.unwrap_or_default(), |it| it.bounds);
        let title = native.map(|it| it.title.clone()).filter(|it| !it.is_empty());
        let element = Element {
            role: Role::Window,
            subrole: if kind == Kind::Alert {
                "alertdialog"
            } else if is_dialog {
                "dialog"
            } else {
                ""
            }
            .into(),
            text: title.unwrap_or_else(|| self.describer.name(node)),
            bounds,
            visible: Some(bounds).filter(|_| native.is_none_or(|it| !it.hidden)),
            layer: layers::window(is_dialog, modal),
            ..Element::default()
        };
        let clip = element.visible;
        let source = Source { node: root, anchor: root, identity_key: String::new() };
        let parent = self.push(element, source, placement, 0);
        let context = Context::inside(parent, placement, clip);
        self.add_children(root, context, None);
        context
    }

    /// Adds the queued popups, and any that are found inside them.
    fn add_popups(&mut self) {
        let window = self.elements().iter().rposition(|it| it.element.parent.is_none()).unwrap_or_default();
        while let Some(popup) = self.popups.pop_front() {
            self.add_popup(popup, window);
        }
    }

    /// Where it is drawn, or `None` if it turns out to be closed.
    fn place_popup(&mut self, popup: &Popup, extents: Rect) -> Option<(Placement, Rect)> {
        let (node, placement) = (&self.nodes[popup.node], popup.context.placement);
        if self.toolkit == Toolkit::Gtk3 && self.describer.is_popover(node) {
            return Some((placement, placement.apply(extents)));
        }
        let Some(free) = &mut self.free_popups else {
            // Qt's closed lists claim to be shown, and only their windows tell.
            let is_shown = self.toolkit != Toolkit::Qt || node.facts.kind == Kind::Menu;
            return is_shown.then(|| (placement.sure_if(false), placement.apply(extents)));
        };
        let fits = free
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, placement.of_popup(extents, it, self.toolkit)?)));
        let Some((at, (placement, _))) = fits.min_by(|a, b| a.1.1.total_cmp(&b.1.1)) else {
            let is_on_its_way =
                self.toolkit != Toolkit::Qt && !self.done.contains(&node.object) && popup.opener.is_some();
            self.composed.reading.is_in_flux |= is_on_its_way;
            return None;
        };
        let bounds = free.remove(at).bounds;
        Some((placement, bounds))
    }

    fn add_popup(&mut self, popup: Popup, window: usize) -> Option<()> {
        let is_top_level = matches!(self.nodes[popup.node].facts.kind, Kind::Window | Kind::Frame);
        let index = self.sole_menu(popup.node).filter(|_| is_top_level).unwrap_or(popup.node);
        let node = &self.nodes[index];
        let items = node.children.iter().map(|&at| &self.nodes[at]);
        items.clone().find(|it| !self.done.contains(&it.object))?;
        // Chromium gives the list of a page's combo box the place of the box.
        let extents = if popup.is_its_children || popup.context.ancestry.in_web {
            Rect::around(items.filter_map(|it| it.extents))
        } else {
            node.extents
        }?;
        let (placement, bounds) = self.place_popup(&popup, extents)?;

        let in_choices = popup.context.ancestry.in_choices;
        let is_menu = node.facts.kind == Kind::Menu || self.holds_menu_items(index);
        let (role, subrole) = match (in_choices, is_menu) {
            (true, _) => (Role::List, "listbox"),
            (_, true) => (Role::Menu, ""),
            _ => (Role::Group, "popover"),
        };
        let is_in_window = self.toolkit == Toolkit::Gtk3 && self.describer.is_popover(node);
        // A popup takes the pointer for itself. One that opens from another leaves that one usable.
        let modal =
            if is_in_window { node.states.has(State::Modal) } else { !(popup.context.in_popup && is_menu) };
        let layer = layers::popup(popup.context.z, modal);
        let z = layer.z;
        let (subrole, visible, scroll) = (subrole.into(), Some(bounds), self.scroll_state(index, placement));
        let element = Element {
            parent: Some(window),
            role,
            subrole,
            bounds,
            visible,
            layer,
            scroll,
            ..Element::default()
        };
        let source = Source { node: index, anchor: index, identity_key: "popup".into() };
        let parent = self.push(element, source, placement, 1);
        popup.opener.into_iter().for_each(|at| self.elements()[at].element.state.expanded = Some(true));
        let ancestry = Ancestry { in_choices, ..Ancestry::default() };
        let context =
            Context { depth: 1, z, ancestry, in_popup: true, ..Context::inside(parent, placement, visible) };
        self.add_children(index, context, None);
        Some(())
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
