//! What each window says about itself, as a layout.

use foveal_core::error::Code;
use foveal_core::geometry::Rect;
use x11rb::NONE;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, MapState, Window};

use super::call::{Call, Fault, Outcome, unless_refused};
use super::events;
use super::server::{Atoms, Server};
use super::stack::{Role, Stack, TopLevel, rect_of};
use crate::linux::selection::latin1;
use crate::screen::{Layout, NativeWindow, WindowKind, window_closed};

pub const ALL_DESKTOPS: u32 = u32::MAX;

pub fn layout(server: &Server, call: &Call) -> Outcome<Layout> {
    let monitors = ask_for_monitors(server)?;
    let stack = Stack::read(server)?;
    let monitors = monitors(stack.screen)?;
    let windows = describe(server, stack.listed())?;
    let active = active(server, &stack, &windows)?;
    events::catch_up(server, call)?;
    server.painting.report(server, Some(&stack))?;
    Ok(Layout { monitors, scale: 1.0, windows: Some(windows), active })
}

/// Sends the question. What it returns reads the answer, given the whole screen.
pub fn ask_for_monitors(server: &Server) -> Outcome<impl FnOnce(Rect) -> Outcome<Vec<Rect>>> {
    let asked = server.extensions.monitors.then(|| server.conn.randr_get_monitors(server.root, true));
    let asked = asked.transpose()?;
    Ok(move |screen: Rect| {
        let reply = asked.map(|it| unless_refused(it.reply())).transpose()?.flatten();
        let all = reply.into_iter().flat_map(|reply| reply.monitors);
        let monitors: Vec<Rect> =
            all.filter_map(|it| rect_of(it.x, it.y, it.width, it.height).intersection(&screen)).collect();
        Ok(if monitors.is_empty() { vec![screen] } else { monitors })
    })
}

/// A popup that has taken the focus stands for its owner.
fn active(server: &Server, stack: &Stack, windows: &[NativeWindow]) -> Outcome<Option<u64>> {
    let Some(focused) = stack.focused(server)? else { return Ok(None) };
    let described = windows.iter().find(|window| window.handle == u64::from(focused.window));
    Ok(described
        .and_then(|window| if focused.role == Role::Managed { Some(window.handle) } else { window.owner }))
}

/// Reads the windows' properties in one round trip. Windows that have vanished are left out.
pub fn describe<'t>(
    server: &Server,
    tops: impl IntoIterator<Item = &'t TopLevel>,
) -> Outcome<Vec<NativeWindow>> {
    let desktop = server.property(server.root, server.atoms._NET_CURRENT_DESKTOP)?;
    let asked = tops.into_iter().map(|top| ask_about(server, top)).collect::<Outcome<Vec<_>>>()?;
    let desktop = desktop.number()?;
    asked.into_iter().filter_map(|answer| answer(desktop).transpose()).collect()
}

/// Sends the questions. What it returns reads the answers, given the current workspace.
fn ask_about(
    server: &Server,
    top: &TopLevel,
) -> Outcome<impl FnOnce(Option<u32>) -> Outcome<Option<NativeWindow>>> {
    let (conn, atoms, window) = (&server.conn, &server.atoms, top.window);
    let property = |name: Atom| server.property(window, name);
    let (title, old_title) = (property(atoms._NET_WM_NAME)?, property(AtomEnum::WM_NAME.into())?);
    let (class, owner) = (property(AtomEnum::WM_CLASS.into())?, property(AtomEnum::WM_TRANSIENT_FOR.into())?);
    let (types, states) = (property(atoms._NET_WM_WINDOW_TYPE)?, property(atoms._NET_WM_STATE)?);
    let (frame, shadow) = (property(atoms._NET_FRAME_EXTENTS)?, property(atoms._GTK_FRAME_EXTENTS)?);
    let (desktop, claimed_pid) = (property(atoms._NET_WM_DESKTOP)?, property(atoms._NET_WM_PID)?);
    let spec = [ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }];
    let pid = server.extensions.pids.then(|| conn.res_query_client_ids(&spec)).transpose()?;
    let place = conn.translate_coordinates(window, server.root, 0, 0)?;
    let size = conn.get_geometry(window)?;
    // Last, so that an answer shows that the window lived through all the others.
    let attributes = conn.get_window_attributes(window)?;

    Ok(move |current_desktop: Option<u32>| {
        let (Some(place), Some(size), Some(attributes)) = (
            unless_refused(place.reply())?,
            unless_refused(size.reply())?,
            unless_refused(attributes.reply())?,
        ) else {
            return Ok(None);
        };
        let canvas = rect_of(place.dst_x, place.dst_y, size.width, size.height);
        let framed = match frame.numbers()? {
            extents if extents.len() == 4 && top.role == Role::Managed => grown(canvas, &extents, 1.0),
            _ if top.frame != window => top.outline,
            _ => canvas,
        };
        let pid = pid.map(|pid| unless_refused(pid.reply())).transpose()?.flatten();
        let pid = pid.and_then(|reply| reply.ids.first()?.value.first().copied());
        let (states, owner) = (states.numbers()?, owner.number()?);
        let elsewhere = desktop
            .number()?
            .zip(current_desktop)
            .is_some_and(|(its, now)| its != now && its != ALL_DESKTOPS);
        let classes = class.bytes()?.1;
        let class = classes.split(|&byte| byte == 0).take(2).filter(|name| !name.is_empty()).last();
        let title = match title.bytes()? {
            (_, bytes) if bytes.is_empty() => old_title.bytes()?,
            title => title,
        };
        Ok(Some(NativeWindow {
            handle: window.into(),
            pid: pid.or(claimed_pid.number()?).filter(|&pid| pid != 0),
            title: text_of(atoms, title.0, &title.1),
            class: text_of(atoms, NONE, class.unwrap_or_default()),
            kind: kind_of(atoms, top, &types.numbers()?, owner.is_some()),
            canvas,
            bounds: grown(framed, &shadow.numbers()?, -1.0),
            modal: states.contains(&atoms._NET_WM_STATE_MODAL),
            owner: owner.filter(|owner| ![NONE, server.root, window].contains(owner)).map(u64::from),
            hidden: attributes.map_state != MapState::VIEWABLE
                || (top.role == Role::Managed && (elsewhere || states.contains(&atoms._NET_WM_STATE_HIDDEN))),
            knows_its_place: true,
        }))
    })
}

/// Extents are left, right, top and bottom. Ones that make no sense are ignored.
fn grown(rect: Rect, extents: &[u32], sign: f64) -> Rect {
    let Ok(extents) = <[u32; 4]>::try_from(extents) else { return rect };
    let [left, right, top, bottom] = extents.map(|side| f64::from(side) * sign);
    let new = Rect::new(rect.x - left, rect.y - top, rect.width + left + right, rect.height + top + bottom);
    if new.is_empty() || extents.iter().any(|&side| side > u16::MAX.into()) { rect } else { new }
}

/// Many programs write UTF-8 whatever type they name.
fn text_of(atoms: &Atoms, kind: Atom, bytes: &[u8]) -> String {
    let text = match str::from_utf8(bytes) {
        Err(_) if kind != atoms.UTF8_STRING => latin1(bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    // Compound text wraps what Latin-1 lacks in these escapes.
    let text =
        if kind == atoms.COMPOUND_TEXT { text.replace("\x1b%G", "").replace("\x1b%@", "") } else { text };
    text.trim_end_matches('\0').to_owned()
}

fn kind_of(atoms: &Atoms, top: &TopLevel, types: &[Atom], transient: bool) -> WindowKind {
    let known = [
        (atoms._NET_WM_WINDOW_TYPE_NORMAL, WindowKind::Normal),
        (atoms._NET_WM_WINDOW_TYPE_DIALOG, WindowKind::Dialog),
        (atoms._NET_WM_WINDOW_TYPE_UTILITY, WindowKind::Utility),
        (atoms._NET_WM_WINDOW_TYPE_TOOLBAR, WindowKind::Utility),
        (atoms._NET_WM_WINDOW_TYPE_MENU, WindowKind::Utility),
        (atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU, WindowKind::Popup),
        (atoms._NET_WM_WINDOW_TYPE_POPUP_MENU, WindowKind::Popup),
        (atoms._NET_WM_WINDOW_TYPE_COMBO, WindowKind::Popup),
        (atoms._NET_WM_WINDOW_TYPE_TOOLTIP, WindowKind::Notice),
        (atoms._NET_WM_WINDOW_TYPE_NOTIFICATION, WindowKind::Notice),
        (atoms._NET_WM_WINDOW_TYPE_SPLASH, WindowKind::Notice),
        (atoms._NET_WM_WINDOW_TYPE_DND, WindowKind::Notice),
        (atoms._NET_WM_WINDOW_TYPE_DOCK, WindowKind::Shell),
        (atoms._NET_WM_WINDOW_TYPE_DESKTOP, WindowKind::Shell),
    ];
    match types.iter().find_map(|named| known.iter().find(|(atom, _)| atom == named)).map(|known| known.1) {
        Some(kind @ (WindowKind::Notice | WindowKind::Shell)) => kind,
        _ if top.override_redirect => WindowKind::Popup,
        Some(kind) => kind,
        None if transient => WindowKind::Dialog,
        None => WindowKind::Normal,
    }
}

pub fn close(server: &Server, call: &Call, window: Window) -> Outcome<()> {
    let delete = server.atoms.WM_DELETE_WINDOW;
    let protocols = server.property(window, server.atoms.WM_PROTOCOLS)?.numbers()?;
    // A window manager would kill such a program, with all its windows and unsaved work.
    if !protocols.contains(&delete) && server.exists(window)? {
        let hint = "use the application's own way to close it";
        return Err(Fault::new(Code::Unsupported, "the window cannot be asked to close", hint));
    }
    let now = events::catch_up(server, call)?;
    let is_told = server.exists(window)? && server.tell_window(window, delete, now)?;
    is_told.then_some(()).ok_or_else(|| window_closed().into())
}
