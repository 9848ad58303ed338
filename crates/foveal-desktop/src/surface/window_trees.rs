//! Stacks an application's windows, each with its elements, under one root of the tree.

use std::sync::Arc;

use foveal_core::element::{Element, ElementId, Entry, Role, State};
use foveal_core::error::Result;
use foveal_core::geometry::Rect;

use super::DesktopSurface;
use super::snapshot::{Origin, Readings};
use crate::accessibility::{Application, HostedElement};
use crate::app_list::{App, AppList};
use crate::desktop::IdKey;
use crate::outline::window_element;
use crate::scope::Scope;
use crate::screen::{Handle, NativeWindow, WindowKind};

/// How many layers a window has for its own popups and dialogs.
const LAYERS_IN_A_WINDOW: u32 = 1024;

/// A window and its descendants. Parent indices are relative to the window.
pub struct WindowTree {
    elements: Vec<HostedElement>,
    pub client: Option<Arc<dyn Application>>,
    /// The id by which `client` knows the window.
    client_id: ElementId,
    native: Option<NativeWindow>,
}

impl WindowTree {
    pub fn window(&self) -> &Element {
        &self.elements[0].element
    }

    pub fn handle(&self) -> Option<Handle> {
        self.native.as_ref().map(|it| it.handle)
    }
}

impl DesktopSurface {
    /// The application's windows from the bottom to the top. What a modal dialog blocks counts as below it.
    pub(super) fn window_trees(&self, app: &App, readings: &Readings) -> Result<Vec<WindowTree>> {
        let natives = app.windows.as_deref().unwrap_or_default();
        let mut trees: Vec<WindowTree> = Vec::new();
        for (client, reading) in readings {
            let mut start = 0;
            for window in reading.elements.chunk_by(|_, next| next.element.parent.is_some()) {
                let mut elements = window.to_vec();
                elements.iter_mut().flat_map(|it| &mut it.element.parent).for_each(|parent| *parent -= start);
                let native = natives.iter().find(|it| Some(it.handle) == window[0].host).cloned();
                let client_id = window[0].element.id;
                trees.push(WindowTree { elements, client: Some(client.clone()), client_id, native });
                start += window.len();
            }
        }
        let has_tree = !trees.is_empty();
        for native in app.managed() {
            match trees.iter_mut().find(|it| it.handle() == Some(native.handle)) {
                Some(tree) => {
                    tree.elements[0].element.id =
                        self.desktop.id_of(IdKey::Window(native.handle, native.pid))?
                }
                None => trees.push(self.bare_window(native, has_tree || self.scope == Scope::Screen)?),
            }
        }
        let is_a_treeless_popup = |it: &&NativeWindow| match has_tree {
            true => readings.iter().any(|(_, reading)| reading.treeless_popups.contains(&it.handle)),
            false => it.kind == WindowKind::Popup && !it.hidden && app.managed().next().is_some(),
        };
        for native in natives.iter().filter(is_a_treeless_popup) {
            let mut tree = self.bare_window(&NativeWindow { modal: true, ..native.clone() }, true)?;
            tree.elements[0].element.subrole = "popover".into();
            trees.push(tree);
        }
        let modals: Vec<Handle> =
            trees.iter().filter(|it| it.window().layer.modal).filter_map(WindowTree::handle).collect();
        trees.sort_by_cached_key(|tree| {
            let is_owned_by_a_modal =
                |it: &NativeWindow| it.self_and_owners(natives).any(|it| modals.contains(&it.handle));
            let level = natives.iter().position(|it| Some(it.handle) == tree.handle());
            (
                tree.window().layer.modal || tree.native.as_ref().is_some_and(is_owned_by_a_modal),
                level.unwrap_or(usize::MAX),
            )
        });
        Ok(trees)
    }

    /// Its one child stands for its pixels. Unless `is_listed`, for use among windows that have elements, replies show neither.
    fn bare_window(&self, native: &NativeWindow, is_listed: bool) -> Result<WindowTree> {
        let window = Element {
            id: self.desktop.id_of(IdKey::Window(native.handle, native.pid))?,
            role: Role::Window,
            text: native.title.clone(),
            state: State { incidental: !is_listed, ..State::default() },
            ..Element::default()
        };
        let window = window_element(window, Some(native), false, false);
        let contents = Element {
            id: self.desktop.id_of(IdKey::Contents(native.handle, native.pid))?,
            parent: Some(0),
            role: Role::Img,
            subrole: "canvas".into(),
            bounds: native.canvas.intersection(&window.bounds).unwrap_or(window.bounds),
            visible: window.visible.and_then(|it| it.intersection(&native.canvas)),
            state: State { incidental: !is_listed, ..State::default() },
            ..Element::default()
        };
        let hosted = |element| HostedElement { element, host: Some(native.handle), key: String::new() };
        let (client_id, elements) = (window.id, [window, contents].map(hosted).into());
        Ok(WindowTree { elements, client: None, client_id, native: Some(native.clone()) })
    }

    /// Adds an application as one modal root, since a modal dialog may block any of its windows.
    pub(super) fn join(
        &self,
        app: &App,
        name: String,
        mut trees: Vec<WindowTree>,
        app_list: &AppList,
        elements: &mut Vec<Element>,
        origins: &mut Vec<Origin>,
    ) -> Result<()> {
        let layout = &app_list.layout;
        let key_level = trees.iter().position(|it| it.handle().is_some() && it.handle() == layout.active);
        let key_level = key_level
            .or(Some(trees.len() - 1).filter(|_| self.scope != Scope::Screen || layout.windows.is_none()));
        let below =
            app_list.apps.iter().take_while(|it| it.pid != app.pid).map(|it| it.managed().count() + 1);
        let first_level = below.sum::<usize>();
        for (level, tree) in trees.iter_mut().enumerate() {
            keep_one_focus(tree, Some(level) == key_level);
            self.hide_what_is_covered(tree, app_list);
        }
        // Popups lie over all of the application's windows.
        let popup_level = first_level + trees.len();
        let (root, bounds) = (elements.len(), trees[trees.len() - 1].window().bounds);
        let id = self.desktop.id_of(IdKey::Application(app.pid))?;
        elements.push(Element { id, role: Role::Window, text: name, bounds, ..Element::default() });
        origins.push(Origin { pid: app.pid, client: None, client_id: id, host: None, window: None });
        for (level, tree) in trees.into_iter().enumerate().rev() {
            let (start, window) = (elements.len(), tree.handle());
            for HostedElement { mut element, host, .. } in tree.elements {
                let level = if host == window { first_level + level } else { popup_level };
                element.layer.z += level as u32 * LAYERS_IN_A_WINDOW;
                let client_id = if element.parent.is_none() { tree.client_id } else { element.id };
                element.parent = Some(element.parent.map_or(root, |parent| start + parent));
                element.branch_depth += 1;
                elements.push(element);
                origins.push(Origin { pid: app.pid, client: tree.client.clone(), client_id, host, window });
            }
            lift_menu_bar(&mut elements[start..], start);
        }
        Ok(())
    }

    /// What another ordinary window covers is out of view. Dialogs are left to the overlay rules.
    fn hide_what_is_covered(&self, tree: &mut WindowTree, app_list: &AppList) {
        let Some(native) = &tree.native else { return };
        let above =
            self.own_windows(app_list).into_iter().skip_while(|it| it.handle != native.handle).skip(1);
        let is_opaque = |it: &&NativeWindow| {
            !it.hidden
                && (it.kind == WindowKind::Normal || (it.kind == WindowKind::Dialog && it.pid != native.pid))
        };
        let covers: Vec<Rect> = above.filter(is_opaque).map(|it| it.bounds).collect();
        for hosted in
            tree.elements.iter_mut().filter(|it| it.host == Some(native.handle) && !it.element.layer.modal)
        {
            hosted.element.visible.take_if(|visible| covers.iter().any(|cover| cover.encloses(visible)));
        }
    }
}

/// Each window remembers a focus of its own. Only that of the window which keys would go to counts.
fn keep_one_focus(tree: &mut WindowTree, takes_the_keys: bool) {
    // LibreOffice leaves it on a toolbar's button too, when the keys go to a paragraph, and on that when
    // they go to a field or a cell.
    let claims = tree.elements.iter().enumerate().filter(|(_, it)| it.element.state.focused);
    let rank = |it: &Element| [it.role == Role::Input, it.entry == Entry::Cell, it.role == Role::Txt];
    let best = claims.max_by_key(|(at, it)| (it.element.layer.z, rank(&it.element), *at));
    let focused = best.map_or(0, |(at, _)| at);
    for (index, hosted) in tree.elements.iter_mut().enumerate() {
        hosted.element.state.focused = takes_the_keys && index == focused;
    }
}

/// While one of its menus is open, a menu bar is still in reach.
fn lift_menu_bar(window: &mut [Element], start: usize) -> Option<()> {
    let z = window.iter().find(|it| it.role == Role::Menu && it.layer.modal)?.layer.z;
    let is_open = |it: &&Element| it.role == Role::Menuitem && it.state.expanded == Some(true);
    let bar = window.iter().find(is_open)?.parent.filter(|&bar| window[bar - start].subrole == "menubar")?;
    window.iter_mut().filter(|it| it.parent == Some(bar)).for_each(|item| item.layer.z = z);
    Some(())
}
