//! Who has the keyboard, and giving it to a window.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use foveal_core::error::Code;
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt as _, GrabMode, GrabStatus, InputFocus, StackMode, Window,
};

use super::call::{Call, Fault, Outcome};
use super::server::Server;
use super::stack::{Role, Stack, TopLevel};
use super::windows::{ALL_DESKTOPS, describe};
use super::{barrier, events};
use crate::screen::{NativeWindow, WindowKind, window_closed};

const ACTIVATION_TIME: Duration = Duration::from_millis(1500);
/// A window manager obeys a pager, where it may ignore an application.
const AS_PAGER: u32 = 2;

pub fn activate(server: &Server, call: &Call, window: Window) -> Outcome<()> {
    let stack = Stack::read(server)?;
    let top = *stack.find(window).ok_or_else(window_closed)?;
    if top.role != Role::Managed {
        // Moving the focus would close a popup.
        return receiver(server, Some(window))?.map(drop);
    }
    if stack.focused(server)?.is_some_and(|it| it.window == window) && is_on_top(server, &stack, window)? {
        return Ok(());
    }
    let listener = server.listeners.add();
    request(server, call, &stack, window)?;
    let deadline = Instant::now() + ACTIVATION_TIME;
    barrier::window_manager(server, call)?;
    loop {
        let stack = Stack::read(server)?;
        let windows = describe(server, stack.listed())?;
        let find = |handle: u64| windows.iter().find(|it| it.handle == handle);
        let wanted = find(window.into()).ok_or_else(window_closed)?;
        let focused = stack.focused(server)?.and_then(|top| find(top.window.into()));
        let left = deadline.saturating_duration_since(Instant::now());
        // A dialog that is not modal may only be about to lose the keyboard.
        let stands_in =
            |it: &NativeWindow| (it.modal || left.is_zero()) && is_dialog_of(it, wanted, &windows);
        if !wanted.hidden && focused.is_some_and(|it| it.handle == wanted.handle || stands_in(it)) {
            return Ok(());
        }
        if left.is_zero() {
            let hint = "close what is in front of it, or click the window";
            return Err(Fault::new(
                Code::Covered,
                "the window manager did not give the window the keyboard",
                hint,
            ));
        }
        listener.within(call, left, |event, _| events::changes_windows(server, event).then_some(()))?;
    }
}

fn request(server: &Server, call: &Call, stack: &Stack, window: Window) -> Outcome<()> {
    let (conn, atoms) = (&server.conn, &server.atoms);
    let its = server.property(window, atoms._NET_WM_DESKTOP)?;
    let current = server.property(server.root, atoms._NET_CURRENT_DESKTOP)?.number()?;
    let now = events::catch_up(server, call)?;
    if !stack.has_window_manager {
        conn.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        conn.set_input_focus(InputFocus::POINTER_ROOT, window, CURRENT_TIME)?;
        return Ok(());
    }
    // Some window managers would bring the window here instead.
    if let Some(its) = its.number()?.filter(|&its| its != ALL_DESKTOPS && Some(its) != current) {
        server.tell_window_manager(server.root, atoms._NET_CURRENT_DESKTOP, [its, now, 0, 0, 0])?;
    }
    server.tell_window_manager(window, atoms._NET_ACTIVE_WINDOW, [AS_PAGER, now, 0, 0, 0])
}

fn is_on_top(server: &Server, stack: &Stack, window: Window) -> Outcome<bool> {
    let from_here = stack.listed().skip_while(|top| top.window != window);
    let windows = describe(server, from_here.filter(|top| top.role == Role::Managed))?;
    let Some((wanted, above)) = windows.split_first() else { return Ok(false) };
    let stays_above = |it: &NativeWindow| {
        matches!(it.kind, WindowKind::Shell | WindowKind::Notice) || is_dialog_of(it, wanted, &windows)
    };
    Ok(!wanted.hidden && above.iter().all(|it| it.hidden || stays_above(it)))
}

fn is_dialog_of(dialog: &NativeWindow, window: &NativeWindow, all: &[NativeWindow]) -> bool {
    dialog.self_and_owners(all).skip(1).any(|owner| owner.handle == window.handle)
        || (dialog.modal && dialog.pid.is_some() && dialog.pid == window.pid)
}

/// The window whose application would get a key now. The inner error is why `only_to` would not.
pub fn receiver(server: &Server, only_to: Option<Window>) -> Outcome<Outcome<Option<Window>>> {
    // A grab on a window that is not shown always fails, and how it fails tells whether there is one.
    let probe =
        server.conn.grab_keyboard(false, server.own, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?;
    let stack = Stack::read(server)?;
    let grabbed = probe.reply()?.status == GrabStatus::ALREADY_GRABBED;
    server.is_keyboard_diverted.fetch_and(grabbed, Ordering::Relaxed);
    let focused = stack.focused(server)?;
    let grabber = if grabbed { likely_grabber(server, &stack)? } else { None };
    let Some(window) = only_to else { return Ok(Ok(grabber.or(focused).map(|top| top.window))) };

    let wanted = stack.find(window).ok_or_else(window_closed)?;
    let is_same_client = |top: &TopLevel| server.client_of(top.window) == server.client_of(window);
    // Swing draws a list inside its window, and grabs the keyboard for that.
    let is_own_grab = grabber.map_or(!server.is_keyboard_diverted.load(Ordering::Relaxed), is_same_client);
    if grabbed && !is_own_grab {
        let hint = "close the open menu with Escape, or unlock the screen";
        return Ok(Err(Fault::new(Code::Covered, "another program has grabbed the keyboard", hint)));
    }
    let is_popup = wanted.role != Role::Managed;
    let has_focus = focused.is_some_and(|top| {
        top.window == window || (is_same_client(top) && (is_popup || top.role != Role::Managed))
    });
    if has_focus || (grabbed && is_popup) {
        return Ok(Ok(Some(window)));
    }
    let hint = "`read` again to see what is in front, and deal with that first";
    Ok(Err(Fault::new(Code::Covered, "the window does not have the keyboard", hint)))
}

/// X does not say who holds a grab. Menus and screen lockers put a window on top when they take one.
fn likely_grabber<'s>(server: &Server, stack: &'s Stack) -> Outcome<Option<&'s TopLevel>> {
    let candidates = stack.tops.iter().filter(|top| {
        top.override_redirect && top.outline.intersection(&stack.screen).is_some_and(|part| part.area() > 1.0)
    });
    let popup = describe(server, candidates)?.into_iter().rfind(|it| it.kind == WindowKind::Popup);
    Ok(popup.and_then(|popup| stack.find(super::window_of(popup.handle))))
}
