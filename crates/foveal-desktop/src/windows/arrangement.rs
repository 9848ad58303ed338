//! An application's windows as one outline: each object once, and each popup under what opened it.

use std::collections::HashSet;

use foveal_core::element::Role;

use super::describe::{Ancestry, node};
use super::widget::{Kind, Widget};
use crate::outline::{Node, Outline, Stacking};
use crate::screen::{Handle, NativeWindow, WindowKind};

/// A menu fills at least this much of its window. The rest is shadow.
const LEAST_SHARE_OF_A_POPUP: f64 = 0.5;

/// `trees` are those of the `windows` that could be read. Both go from the bottom to the top.
pub fn outline(trees: Vec<(Handle, Widget)>, windows: &[NativeWindow], active: Option<Handle>) -> Outline {
    let (mut seen, mut roots, mut popups) = (HashSet::new(), Vec::new(), Vec::new());
    for (handle, mut tree) in trees.into_iter().rev() {
        let Some(window) = windows.iter().find(|it| it.handle == handle) else { continue };
        prune(&mut tree, handle, windows, &mut seen);
        match window.kind {
            WindowKind::Notice => {}
            WindowKind::Popup if !tree.has_content() => {}
            WindowKind::Popup => popups.insert(0, (window, popup(tree, window))),
            _ => roots.insert(0, (window, top_level(tree, window))),
        }
    }
    let has_no_tree = |it: &&NativeWindow| popups.iter().all(|(popup, _)| popup.handle != it.handle);
    for window in windows.iter().filter(|it| it.kind == WindowKind::Popup).filter(has_no_tree) {
        roots.iter_mut().rev().any(|(_, root)| assign_popup_host(root, window));
    }
    let mut loose = Vec::new();
    for (window, popup) in popups {
        let home = [window.owner, active]
            .into_iter()
            .find_map(|it| roots.iter().position(|root| Some(root.0.handle) == it));
        match home.or(roots.len().checked_sub(1)) {
            Some(home) => attach(&mut roots[home].1, popup),
            None => loose.push(popup),
        }
    }
    let roots: Vec<Node> = roots.into_iter().map(|(_, root)| root).chain(loose).collect();
    let is_active = windows.iter().any(|it| Some(it.handle) == active);
    Outline { roots, is_active, ..Outline::default() }
}

/// UI Automation lists a dialog under its owner too, and a menu's items under the item that opened it.
fn prune(widget: &mut Widget, own: Handle, windows: &[NativeWindow], seen: &mut HashSet<String>) {
    let is_another_window =
        |it: &Widget| windows.iter().any(|other| it.handle == Some(other.handle) && other.handle != own);
    seen.insert(widget.key.clone());
    widget.children.retain(|it| !is_another_window(it) && !seen.contains(&it.key));
    widget.children.iter_mut().for_each(|it| prune(it, own, windows, seen));
}

fn take_focus_from(widget: &mut Widget) {
    if widget.kind != Kind::MenuBar {
        widget.is_focused = false;
        widget.children.iter_mut().for_each(take_focus_from);
    }
}

fn top_level(mut tree: Widget, window: &NativeWindow) -> Node {
    // While the menu bar takes the keys, a field still says that it has the focus.
    if tree.any(&|bar| bar.kind == Kind::MenuBar && bar.children.iter().any(|it| it.is_focused)) {
        take_focus_from(&mut tree);
    }
    // A window that a dialog has disabled is covered, which says more than that its controls are disabled.
    let frame = Widget {
        key: tree.key,
        children: tree.children,
        scroll: tree.scroll,
        bounds: tree.bounds,
        ..Widget::default()
    };
    let mut root = node(frame, Ancestry::default());
    (root.element.role, root.element.text) = (Role::Window, window.title.clone());
    let floating = window.kind == WindowKind::Dialog;
    root.stacking = Stacking::Window { host: Some(window.handle), floating, modal: window.modal };
    root
}

fn popup(mut tree: Widget, window: &NativeWindow) -> Node {
    let is_decoration = |it: &Widget| matches!(it.kind, Kind::Decoration | Kind::TitleBar);
    tree.children.retain(|it| !is_decoration(it));
    // Toolkits wrap the menu or the list in panes.
    while matches!(tree.kind, Kind::Group | Kind::Dialog)
        && matches!(&tree.children[..], [only] if matches!(only.kind, Kind::Group | Kind::Menu | Kind::MenuBar | Kind::List))
    {
        tree = tree.children.remove(0);
    }
    let holds = |kind: Kind| tree.children.iter().any(|it| it.kind == kind);
    tree.kind = match tree.kind {
        Kind::Menu | Kind::MenuBar => Kind::Menu,
        _ if holds(Kind::MenuItem) => Kind::Menu,
        _ if holds(Kind::Item) => Kind::List,
        _ => Kind::Group,
    };
    (tree.bounds, tree.is_offscreen) = (window.bounds, false);
    let kind = tree.kind;
    let mut popup = node(tree, Ancestry { in_choices: kind == Kind::List, ..Ancestry::default() });
    if kind == Kind::Group {
        popup.element.subrole = "popover".into();
    }
    popup.stacking = Stacking::Popup { host: Some(window.handle), modal: window.modal || kind == Kind::Menu };
    popup
}

/// Pairs a menu with its window. XAML draws it in a window with no elements, and keeps those in the main tree.
fn assign_popup_host(node: &mut Node, window: &NativeWindow) -> bool {
    let bounds = node.element.bounds;
    let fills_it = window.bounds.padded(1.0).encloses(&bounds)
        && bounds.area() >= LEAST_SHARE_OF_A_POPUP * window.bounds.area();
    if fills_it && matches!(node.stacking, Stacking::Floating { .. }) {
        node.stacking = Stacking::Popup { host: Some(window.handle), modal: node.element.role == Role::Menu };
        return true;
    }
    node.children.iter_mut().rev().any(|it| assign_popup_host(it, window))
}

/// A submenu goes into the last menu that is open, and any other popup into the window.
fn attach(root: &mut Node, popup: Node) {
    let is_a_menu =
        |it: &Node| matches!(it.stacking, Stacking::Popup { .. }) && it.element.role == Role::Menu;
    let mut home = root;
    while let Some(path) = path_to(home, &is_a_menu) {
        home = follow(home, &path);
    }
    // A menu of the system's does not say that its item is expanded, but keeps that highlighted.
    let opens = |it: &Node, by_focus: bool| {
        let state = it.element.state;
        match it.element.role {
            Role::Menuitem if by_focus => state.focused && state.expanded.is_some(),
            Role::Menuitem | Role::Select | Role::Btn => state.expanded == Some(true),
            _ => false,
        }
    };
    let opener = path_to(home, &|it| opens(it, false)).or_else(|| path_to(home, &|it| opens(it, true)));
    follow(home, &opener.unwrap_or_default()).children.push(popup);
}

/// The places of the children that lead to the last such node below this one.
fn path_to(node: &Node, is_it: &impl Fn(&Node) -> bool) -> Option<Vec<usize>> {
    node.children.iter().enumerate().rev().find_map(|(at, child)| {
        let rest = if is_it(child) { Vec::new() } else { path_to(child, is_it)? };
        Some([vec![at], rest].concat())
    })
}

fn follow<'a>(node: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(node, |node, &at| &mut node.children[at])
}
