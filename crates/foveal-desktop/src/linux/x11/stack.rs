//! The root's children in their real order, each with the application's window that it stands for.

use std::collections::HashMap;

use foveal_core::geometry::Rect;
use x11rb::NONE;
use x11rb::protocol::xproto::{ConnectionExt as _, MapState, Window, WindowClass};

use super::call::{Outcome, unless_refused};
use super::server::Server;

/// Window managers put a client at most this far below its frame.
const FRAME_DEPTH: usize = 4;
const POINTER_ROOT: Window = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An application's window, in the window manager's care if there is one.
    Managed,
    /// An application's override-redirect window.
    Unmanaged,
    /// Input-only, parked off the screen, or the window manager's own.
    Internal,
}

#[derive(Debug, Clone, Copy)]
pub struct TopLevel {
    pub window: Window,
    /// The root's child: the window itself, or the frame around it.
    pub frame: Window,
    /// The frame's place, with its border.
    pub outline: Rect,
    pub border: u16,
    pub role: Role,
    pub override_redirect: bool,
    pub input_only: bool,
    pub viewable: bool,
}

pub struct Stack {
    /// From the bottom to the top.
    pub tops: Vec<TopLevel>,
    /// A window manager that follows the EWMH standard is running.
    pub has_window_manager: bool,
    pub screen: Rect,
}

pub fn rect_of(x: i16, y: i16, width: u16, height: u16) -> Rect {
    Rect::new(x.into(), y.into(), width.into(), height.into())
}

impl Stack {
    pub fn read(server: &Server) -> Outcome<Self> {
        let (conn, atoms) = (&server.conn, &server.atoms);
        // The list comes first, so that every frame of a listed client is in the tree.
        let listed = server.property(server.root, atoms._NET_CLIENT_LIST_STACKING)?;
        let check = server.property(server.root, atoms._NET_SUPPORTING_WM_CHECK)?;
        let screen = conn.get_geometry(server.root)?;
        let children = conn.query_tree(server.root)?.reply()?.children;
        let screen = screen.reply().map(|size| rect_of(0, 0, size.width, size.height))?;

        let check = check.number()?.unwrap_or(NONE);
        let echo = server.property(check, atoms._NET_SUPPORTING_WM_CHECK)?;
        let asked = children.iter().map(|&child| conn.get_window_attributes(child));
        let attributes = asked.collect::<Result<Vec<_>, _>>()?;
        let mut clients = frames_of(server, listed.numbers()?)?;
        // A window manager that has died leaves its properties behind.
        let window_manager = (echo.number()? == Some(check)).then(|| server.client_of(check));
        if window_manager.is_none() {
            clients.clear();
        }

        let mut asked = Vec::new();
        for (frame, attributes) in children.into_iter().zip(attributes) {
            let Some(attributes) = unless_refused(attributes.reply())? else { continue };
            if attributes.map_state == MapState::VIEWABLE || clients.contains_key(&frame) {
                asked.push((frame, attributes, conn.get_geometry(frame)?));
            }
        }
        let mut tops = Vec::new();
        for (frame, attributes, geometry) in asked {
            let Some(place) = unless_refused(geometry.reply())? else { continue };
            let border = f64::from(place.border_width);
            let outline =
                rect_of(place.x, place.y, place.width, place.height).padded(border).moved(border, border);
            let top = TopLevel {
                window: frame,
                frame,
                outline,
                border: place.border_width,
                role: Role::Internal,
                override_redirect: attributes.override_redirect,
                input_only: attributes.class == WindowClass::INPUT_ONLY,
                viewable: attributes.map_state == MapState::VIEWABLE,
            };
            let managed = |window| TopLevel { window, role: Role::Managed, override_redirect: false, ..top };
            let of_window_manager = window_manager == Some(server.client_of(frame));
            let shows =
                outline.intersection(&screen).is_some_and(|part| part.width > 1.0 || part.height > 1.0);
            match clients.remove(&frame) {
                Some(windows) => tops.extend(windows.into_iter().map(managed)),
                None if top.input_only || of_window_manager => tops.push(top),
                None if window_manager.is_some() && !top.override_redirect => tops.push(managed(frame)),
                None => tops.push(
                    match window_manager.map_or_else(|| client_in(server, frame), |_| Ok(None))? {
                        Some(window) => managed(window),
                        None if !top.override_redirect => managed(frame),
                        None if shows => TopLevel { role: Role::Unmanaged, ..top },
                        None => top,
                    },
                ),
            }
        }
        Ok(Self { tops, has_window_manager: window_manager.is_some(), screen })
    }

    /// The windows that a layout shows.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = &TopLevel> {
        self.tops.iter().filter(|top| top.role != Role::Internal)
    }

    pub fn find(&self, window: Window) -> Option<&TopLevel> {
        self.tops.iter().find(|top| top.window == window)
    }

    /// The top-level that has the input focus, itself or in a child.
    pub fn focused(&self, server: &Server) -> Outcome<Option<&TopLevel>> {
        let mut window = server.conn.get_input_focus()?.reply()?.focus;
        if window == POINTER_ROOT || window == server.root {
            let under = server.conn.query_pointer(server.root)?.reply()?.child;
            return Ok(self.tops.iter().rfind(|top| top.frame == under));
        }
        while window != NONE && window != server.root {
            if let Some(top) = self.find(window) {
                return Ok(Some(top));
            }
            window =
                unless_refused(server.conn.query_tree(window)?.reply())?.map_or(NONE, |tree| tree.parent);
        }
        Ok(None)
    }
}

/// The clients in each child of the root, in the order given.
fn frames_of(server: &Server, clients: Vec<Window>) -> Outcome<HashMap<Window, Vec<Window>>> {
    let mut frames: HashMap<Window, Vec<Window>> = HashMap::new();
    let mut climbing: Vec<_> = clients.into_iter().map(|client| (client, client)).collect();
    while !climbing.is_empty() {
        let trees =
            climbing.iter().map(|&(_, at)| server.conn.query_tree(at)).collect::<Result<Vec<_>, _>>()?;
        for ((client, at), tree) in std::mem::take(&mut climbing).into_iter().zip(trees) {
            match unless_refused(tree.reply())? {
                Some(tree) if tree.parent == server.root => frames.entry(at).or_default().push(client),
                Some(tree) => climbing.push((client, tree.parent)),
                None => {}
            }
        }
    }
    Ok(frames)
}

/// A window manager that lists no clients still marks them with `WM_STATE`.
fn client_in(server: &Server, frame: Window) -> Outcome<Option<Window>> {
    let mut level = vec![frame];
    for _ in 0..FRAME_DEPTH {
        let mut asked = Vec::new();
        for window in level.drain(..) {
            asked.push((
                window,
                server.property(window, server.atoms.WM_STATE)?,
                server.conn.query_tree(window)?,
            ));
        }
        for (window, state, tree) in asked {
            if state.number()?.is_some_and(|state| state != 0) {
                return Ok(Some(window));
            }
            level.extend(unless_refused(tree.reply())?.into_iter().flat_map(|tree| tree.children));
        }
    }
    Ok(None)
}
