//! Builds a layout from the window server's list and the applications' panes, and finds the window at a point.

use std::collections::HashMap;

use foveal_core::geometry::{Point, Rect};

use super::panes::{AppPanes, Pane, PaneKind, WindowPlace};
use crate::screen::{Handle, Layout, NativeWindow, WindowKind};

const MODAL_LAYER: i32 = 8;
const DOCK_LAYER: i32 = 20;
const MENU_BAR_LAYER: i32 = 24;
const STATUS_LAYER: i32 = 25;
const MENU_LAYER: i32 = 101;
const TALLEST_MENU_BAR: f64 = 60.0;
const THINNEST_WINDOW: f64 = 3.0;
/// A window over this much of a monitor may be a transparent overlay, as the Dock's is.
const NEARLY_ALL: f64 = 0.9;

/// What kind of process a window belongs to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ProcessKind {
    /// It has an icon in the Dock.
    #[default]
    Application,
    /// It draws on another's behalf, as the one for Open and Save panels does.
    Service,
    Background,
}

/// One entry of `CGWindowListCopyWindowInfo`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    pub handle: Handle,
    pub pid: u32,
    pub owner_kind: ProcessKind,
    pub owner_name: String,
    /// Empty without the Screen Recording permission.
    pub title: String,
    pub layer: i32,
    pub bounds: Rect,
    pub is_transparent: bool,
}

impl Entry {
    fn is_in_the_menu_bar(&self) -> bool {
        matches!(self.layer, MENU_BAR_LAYER | STATUS_LAYER) && self.bounds.height <= TALLEST_MENU_BAR
    }
}

/// What is on the screen, from the bottom to the top.
#[derive(Debug, Clone, Default)]
pub struct Stack {
    entries: Vec<Entry>,
    monitors: Vec<Rect>,
}

/// Each application's name and panes, by process id.
pub type PanesByApp = HashMap<u32, (String, AppPanes)>;

impl Stack {
    /// `listed` is in the window server's order, the top first. A service's windows go to the application below.
    pub fn new(listed: Vec<Entry>, monitors: Vec<Rect>) -> Self {
        let is_seen = |it: &Entry| {
            it.layer >= 0 && !it.is_transparent && it.bounds.width.min(it.bounds.height) >= THINNEST_WINDOW
        };
        let mut entries: Vec<Entry> = Vec::new();
        for mut entry in listed.into_iter().rev().filter(is_seen) {
            let is_its_host =
                |it: &&Entry| it.layer < DOCK_LAYER && it.bounds.intersection(&entry.bounds).is_some();
            if entry.owner_kind == ProcessKind::Service
                && let Some(host) = entries.iter().rfind(is_its_host)
            {
                if host.bounds.encloses(&entry.bounds) && entry.bounds.encloses(&host.bounds) {
                    continue;
                }
                (entry.pid, entry.owner_name) = (host.pid, host.owner_name.clone());
            }
            // The service's window may also lie just under its twin.
            let is_its_twin =
                |it: &mut Entry| it.owner_kind == ProcessKind::Service && it.bounds == entry.bounds;
            entries.pop_if(is_its_twin);
            entries.push(entry);
        }
        Self { entries, monitors }
    }

    /// Returns the entries that may be an application's windows, as opposed to the system's own.
    fn candidates(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        let is_transparent_overlay = |it: &Entry| {
            it.owner_kind == ProcessKind::Background
                && self.monitors.iter().any(|all| it.bounds.share_of(all) >= NEARLY_ALL)
        };
        self.entries.iter().filter(move |it| !it.is_in_the_menu_bar() && !is_transparent_overlay(it))
    }

    /// Each process that may have windows here, with its name.
    pub fn owners(&self) -> HashMap<u32, String> {
        self.candidates().map(|it| (it.pid, it.owner_name.clone())).collect()
    }

    pub fn places_of(&self, pid: u32) -> Vec<WindowPlace> {
        self.candidates().filter(|it| it.pid == pid).map(|it| (it.handle, it.bounds)).collect()
    }

    /// Whether the process has a window above that one, or any at all if none is given.
    pub fn shows_over(&self, pid: u32, window: Option<Handle>) -> bool {
        self.candidates().rev().take_while(|it| Some(it.handle) != window).any(|it| it.pid == pid)
    }

    /// Who may have the keyboard if the system does not say: the topmost process, and the topmost application,
    /// since a helper may draw over that.
    pub fn focus_candidates(&self) -> Vec<u32> {
        let ordinary = || self.candidates().filter(|it| matches!(it.layer, 0 | MODAL_LAYER));
        let application = ordinary().rfind(|it| it.owner_kind != ProcessKind::Background);
        ordinary().next_back().into_iter().chain(application).map(|it| it.pid).collect()
    }

    /// `focused` is the process that the system says has the keyboard.
    pub fn layout(&self, by_app: &PanesByApp, focused: Option<u32>, scale: f64) -> Layout {
        let mut windows = self.hidden_windows(by_app);
        for entry in self.candidates() {
            let panes = by_app.get(&entry.pid).map_or(&[][..], |(_, app_panes)| &app_panes.panes);
            let pane = panes.iter().find(|it| it.handle == Some(entry.handle));
            let Some(mut window) = shown_window(entry, pane, !panes.is_empty()) else { continue };
            if window.owner.is_none() && (window.kind != WindowKind::Normal) {
                let mut below =
                    windows.iter().filter(|it| it.pid == window.pid && !it.hidden && it.is_managed());
                let under = below.clone().rfind(|it| it.bounds.intersection(&window.bounds).is_some());
                window.owner = under.or(below.next_back()).map(|it| it.handle);
            }
            windows.push(window);
        }
        let focus_candidates = self.focus_candidates();
        let self_reported =
            focus_candidates.iter().find(|pid| by_app.get(pid).is_some_and(|(_, it)| it.is_frontmost));
        let without_tree = focus_candidates.first().filter(|pid| !by_app.contains_key(pid));
        let active = focused.or(self_reported.or(without_tree).copied());
        let active = active.and_then(|pid| key_window(&windows, pid, by_app.get(&pid).map(|(_, it)| it)));
        Layout { monitors: self.monitors.clone(), scale, windows: Some(windows), active }
    }

    /// Returns the windows that are minimised, of a hidden application, or in another Space.
    fn hidden_windows(&self, by_app: &PanesByApp) -> Vec<NativeWindow> {
        let mut windows = Vec::new();
        for (&pid, (name, app_panes)) in by_app {
            for pane in
                app_panes.panes.iter().filter(|it| matches!(it.kind, PaneKind::Standard | PaneKind::Dialog))
            {
                let is_off = |handle: &Handle| self.entries.iter().all(|it| it.handle != *handle);
                // A window that is put away calls itself a dialog.
                windows.extend(pane.handle.filter(is_off).map(|handle| NativeWindow {
                    handle,
                    pid: Some(pid),
                    title: pane.title.clone(),
                    class: name.clone(),
                    canvas: pane.frame,
                    bounds: pane.frame,
                    hidden: true,
                    knows_its_place: true,
                    ..NativeWindow::default()
                }));
            }
        }
        windows.sort_by_key(|it| it.handle);
        windows
    }

    /// The list does not tell which windows let the pointer through. So one that is no application's counts only
    /// if it belongs to `hit`, the process that the system finds at the point.
    pub fn window_at(&self, layout: &Layout, point: Point, hit: Option<u32>) -> Option<Handle> {
        let there = || self.entries.iter().rev().filter(|it| it.bounds.contains(point));
        let reached = hit.filter(|&pid| there().any(|it| it.pid == pid));
        there().find_map(|entry| {
            match layout.window(entry.handle) {
                // A helper's frame around a window, or its underlines in a text.
                Some(_)
                    if entry.owner_kind == ProcessKind::Background
                        && reached.is_some_and(|it| it != entry.pid) =>
                {
                    None
                }
                // Its elements are in its owner's tree, as those of Chrome's suggestions are.
                Some(window) if window.kind == WindowKind::Notice => window.owner.or(Some(window.handle)),
                Some(window) => Some(window.handle),
                // The menu bar is that of the window with the keyboard.
                None if entry.layer == MENU_BAR_LAYER && entry.is_in_the_menu_bar() => {
                    layout.active.or(Some(entry.handle))
                }
                None => {
                    let is_small = self.monitors.iter().all(|it| entry.bounds.share_of(it) < NEARLY_ALL);
                    let is_solid = hit.map_or(is_small && entry.layer <= MENU_LAYER, |pid| pid == entry.pid);
                    // A tooltip belongs to the process under it.
                    (is_solid && (entry.layer <= MENU_LAYER || !is_small)).then_some(entry.handle)
                }
            }
        })
    }
}

fn shown_window(entry: &Entry, pane: Option<&Pane>, has_tree: bool) -> Option<NativeWindow> {
    let kind = match (pane.map(|it| it.kind), entry.layer) {
        (Some(PaneKind::Popover | PaneKind::Menu), _) | (None, MENU_LAYER) => WindowKind::Popup,
        (Some(PaneKind::Dialog | PaneKind::Sheet), _) => WindowKind::Dialog,
        (Some(PaneKind::Standard), _) => WindowKind::Normal,
        (Some(PaneKind::Floating | PaneKind::Bare), _) => WindowKind::Utility,
        (Some(PaneKind::Badge), _) => WindowKind::Notice,
        (None, DOCK_LAYER..) => return None,
        (None, _) if has_tree && entry.title.is_empty() => WindowKind::Notice,
        (None, 0) => WindowKind::Normal,
        (None, MODAL_LAYER) => WindowKind::Dialog,
        (None, _) => WindowKind::Utility,
    };
    // Stage Manager keeps a window on the screen as a thumbnail.
    let thumbnail_of =
        pane.filter(|it| it.kind == PaneKind::Standard && entry.bounds.area() * 4.0 < it.frame.area());
    let bounds = thumbnail_of.map_or(entry.bounds, |it| it.frame);
    Some(NativeWindow {
        handle: entry.handle,
        pid: Some(entry.pid),
        // The window server's title may be cut short.
        title: pane.map(|it| &it.title).filter(|it| !it.is_empty()).unwrap_or(&entry.title).clone(),
        class: entry.owner_name.clone(),
        kind,
        canvas: bounds,
        bounds,
        modal: pane.map_or(kind == WindowKind::Dialog, |it| it.is_modal),
        owner: pane.and_then(|it| it.owner),
        hidden: thumbnail_of.is_some(),
        knows_its_place: true,
    })
}

/// A popover stands for the window that it belongs to, and a window with a sheet for that sheet.
fn key_window(windows: &[NativeWindow], pid: u32, app_panes: Option<&AppPanes>) -> Option<Handle> {
    let own = || windows.iter().filter(|it| it.pid == Some(pid) && !it.hidden);
    let panes = app_panes.map_or(&[][..], |it| &it.panes);
    let said =
        panes.iter().find(|it| it.is_key).and_then(|pane| own().find(|it| Some(it.handle) == pane.handle));
    let window = said.or_else(|| {
        own().filter(|it| it.is_managed()).max_by_key(|it| (it.modal, it.kind != WindowKind::Utility))
    })?;
    let window = if window.is_managed() { window.handle } else { window.owner? };
    let sheet_of = |window: &Handle| panes.iter().find(|it| it.owner == Some(*window))?.handle;
    let sheets = std::iter::successors(Some(window), sheet_of).take(windows.len());
    sheets.filter(|&handle| own().any(|it| it.handle == handle)).last()
}

/// The windows that would hide one of `in_front` in a picture.
pub fn covers(layout: &Layout, in_front: &[Handle]) -> Vec<Handle> {
    let above = layout.all().iter().map(|it| it.handle).skip_while(|it| !in_front.contains(it));
    above.filter(|it| !in_front.contains(it)).collect()
}
