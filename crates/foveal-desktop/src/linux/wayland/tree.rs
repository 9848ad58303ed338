//! Sway's tree of containers as a stack of windows.

use foveal_core::geometry::{Point, Rect};
use serde::Deserialize;

use crate::screen::{Handle, Layout, NativeWindow, WindowKind};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    id: Handle,
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    layout: String,
    border: String,
    current_workspace: Option<String>,
    /// With the borders, and without the title bar.
    rect: Area,
    /// Relative to `rect`.
    window_rect: Area,
    deco_rect: Area,
    focused: bool,
    visible: bool,
    fullscreen_mode: u8,
    /// The children, from the one that had the focus last.
    focus: Vec<Handle>,
    /// Only windows have one.
    shell: Option<String>,
    pid: Option<i64>,
    app_id: Option<String>,
    /// X11's name for it.
    window: Option<u64>,
    window_properties: X11Properties,
    nodes: Vec<Node>,
    floating_nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct X11Properties {
    class: Option<String>,
    transient_for: Option<u64>,
    window_type: Option<String>,
}

/// The state that a node inherits from its ancestors.
#[derive(Clone, Copy, Default)]
struct Ancestry {
    floating: bool,
    fullscreen: bool,
    /// On a workspace that is not shown, or behind a tab.
    away: bool,
    /// Its title is one in a strip of tabs.
    tabbed: bool,
}

/// Returns the window that a press at the point would go to.
pub fn window_at(layout: &Layout, point: Point) -> Option<&NativeWindow> {
    layout.all().iter().rfind(|window| !window.hidden && window.bounds.contains(point))
}

impl Node {
    /// Returns the windows under this root as a layout with no monitors.
    pub fn layout(&self) -> Layout {
        let mut found = Vec::new();
        self.gather(Ancestry::default(), &mut found);
        // What a fullscreen window covers is not visible. Its own dialogs still are, above it.
        found.sort_by_key(|(node, ancestry)| {
            (node.visible, ancestry.floating && !ancestry.fullscreen, ancestry.fullscreen)
        });
        Layout {
            active: found.iter().find(|(node, _)| node.focused).map(|(node, _)| node.id),
            windows: Some(found.iter().map(|(node, ancestry)| node.to_window(*ancestry, &found)).collect()),
            ..Layout::default()
        }
    }

    fn gather<'a>(&'a self, mut ancestry: Ancestry, found: &mut Vec<(&'a Node, Ancestry)>) {
        // Workspaces always say that they are fullscreen.
        ancestry.fullscreen |= self.fullscreen_mode != 0 && self.kind != "workspace";
        if self.shell.is_some() {
            found.push((self, ancestry));
        }
        let tabbed = matches!(self.layout.as_str(), "tabbed" | "stacked");
        let front = self.focus.iter().find(|&&id| self.nodes.iter().any(|child| child.id == id));
        for child in &self.nodes {
            let away = match self.kind.as_str() {
                "output" => child.name != self.current_workspace,
                _ => tabbed && front != Some(&child.id),
            };
            child.gather(Ancestry { away: ancestry.away || away, tabbed, ..ancestry }, found);
        }
        for child in &self.floating_nodes {
            child.gather(Ancestry { floating: true, tabbed: false, ..ancestry }, found);
        }
    }

    fn to_window(&self, ancestry: Ancestry, all: &[(&Node, Ancestry)]) -> NativeWindow {
        let (frame, content, title_bar) = (self.rect, self.window_rect, self.deco_rect.height);
        let spare = frame.height - content.height;
        let top = match self.border.as_str() {
            _ if title_bar > 0.0 => 0.0,
            // Until a new window has drawn itself, sway has made room for its borders but tells of none.
            "none" => (spare - content.x).max(0.0),
            // It counts a top border even where the edge of the screen has taken its place.
            _ => content.y.min(spare).max(0.0),
        };
        let above = if ancestry.tabbed { 0.0 } else { title_bar };
        let owner = self.owner(ancestry, all);
        NativeWindow {
            handle: self.id,
            pid: self.pid.and_then(|pid| u32::try_from(pid).ok()).filter(|&pid| pid > 0),
            title: self.name.clone().unwrap_or_default(),
            class: self.app_id.clone().or_else(|| self.window_properties.class.clone()).unwrap_or_default(),
            kind: match self.window_properties.window_type.as_deref() {
                Some("dialog") => WindowKind::Dialog,
                Some("utility" | "toolbar" | "menu") => WindowKind::Utility,
                Some("dropdown_menu" | "popup_menu") => WindowKind::Popup,
                Some("splash" | "tooltip" | "notification") => WindowKind::Notice,
                _ if owner.is_some() => WindowKind::Dialog,
                _ => WindowKind::Normal,
            },
            canvas: Rect::new(frame.x + content.x, frame.y + top, content.width, content.height),
            bounds: Rect::new(frame.x, frame.y - above, frame.width, frame.height + above),
            modal: false,
            owner,
            hidden: ancestry.away && !self.visible,
            knows_its_place: self.window.is_some(),
        }
    }

    /// Sway does not tell a Wayland window's parent, but it floats those that have one.
    /// The guess is the newest of the process's older windows.
    fn owner(&self, ancestry: Ancestry, all: &[(&Node, Ancestry)]) -> Option<Handle> {
        let mut others = all.iter().map(|(node, _)| node);
        if self.window.is_some() {
            let parent = self.window_properties.transient_for?;
            return others.find(|other| other.window == Some(parent)).map(|other| other.id);
        }
        let pid = self.pid.filter(|&pid| pid > 0 && ancestry.floating)?;
        others.filter(|other| other.pid == Some(pid) && other.id < self.id).map(|other| other.id).max()
    }
}
