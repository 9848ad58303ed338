//! An event tap that hears the user say stop, on a thread with a run loop.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use objc2::rc::autoreleasepool;
use objc2_core_foundation::{CFMachPort, CFRunLoop, CFRunLoopRunResult};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventTapLocation, CGEventTapOptions, CGEventTapPlacement, CGEventTapProxy,
    CGEventType, CGPreflightListenEventAccess,
};
use tokio::sync::{broadcast, oneshot};

use super::system::default_mode;
use super::{input, window_server};
use crate::fail_safe::FailSafe;
use crate::macos::stop::{self, Event};
use crate::screen::{Alarm, Watch};

/// How often the thread looks whether it is still wanted, and whether the system has switched the tap off.
const POLL_SECONDS: f64 = 0.25;
const MOVES: [CGEventType; 4] = [
    CGEventType::MouseMoved,
    CGEventType::LeftMouseDragged,
    CGEventType::RightMouseDragged,
    CGEventType::OtherMouseDragged,
];
const PRESSES: [CGEventType; 5] = [
    CGEventType::KeyDown,
    CGEventType::LeftMouseDown,
    CGEventType::RightMouseDown,
    CGEventType::OtherMouseDown,
    CGEventType::ScrollWheel,
];

pub async fn begin() -> Result<Watch> {
    let (ready, readiness) = oneshot::channel();
    crate::threads::spawn("watch", move || _ = run_tap(ready))?;
    let alarms = readiness.await.map_err(|_| {
        Error::new(Code::Unsupported, "macOS does not let foveal hear the keyboard and the pointer")
    })?;
    let is_secure = window_server::login().is_some_and(|it| it.secure_input.is_some());
    let gap = is_secure.then(|| "the stop keys are not heard while secure input is on: use a corner".into());
    Ok(Watch { alarms, gap })
}

fn run_tap(ready: oneshot::Sender<broadcast::Receiver<Alarm>>) -> Option<()> {
    let Point { x, y } = input::pointer();
    let fail_safe =
        RefCell::new(FailSafe::new(Point { x: x.floor(), y: y.floor() }, &window_server::monitors()));
    let mask = MOVES.iter().chain(&PRESSES).fold(0, |mask, kind| mask | 1 << kind.0);
    // A tap that only listens cannot delay the user's input, but it has a permission of its own.
    let options = if CGPreflightListenEventAccess() {
        CGEventTapOptions::ListenOnly
    } else {
        CGEventTapOptions::Default
    };
    let (location, placement) =
        (CGEventTapLocation::SessionEventTap, CGEventTapPlacement::HeadInsertEventTap);
    let context = ptr::from_ref(&fail_safe).cast_mut().cast();
    // SAFETY: the callback hands each event back, and its context is used only while the run loop turns below.
    let tap =
        unsafe { CGEvent::tap_create(location, placement, options, mask, Some(handle_event), context) }?;
    if let Some((source, run_loop)) =
        CFMachPort::new_run_loop_source(None, Some(&tap), 0).zip(CFRunLoop::current())
    {
        run_loop.add_source(Some(&source), default_mode());
        let _ = ready.send(fail_safe.borrow().alarms());
        let turn = || autoreleasepool(|_| CFRunLoop::run_in_mode(default_mode(), POLL_SECONDS, false));
        // A tap that is switched on again after its permission was taken away can freeze all input.
        while fail_safe.borrow().has_listeners() && super::system::is_trusted() {
            if !CGEvent::tap_is_enabled(&tap) {
                CGEvent::tap_enable(&tap, true);
            }
            if turn() == CFRunLoopRunResult::Finished {
                break;
            }
        }
    }
    CGEvent::tap_enable(&tap, false);
    tap.invalidate();
    Some(())
}

unsafe extern "C-unwind" fn handle_event(
    _: CGEventTapProxy,
    kind: CGEventType,
    event: NonNull<CGEvent>,
    context: *mut c_void,
) -> *mut CGEvent {
    // The news that the tap was switched off comes this way too, with no real event.
    if MOVES.contains(&kind) || PRESSES.contains(&kind) {
        // SAFETY: the context is the one that `run_tap` gave, on its thread, and the event is live during the call.
        let (fail_safe, event) = unsafe { (&*context.cast::<RefCell<FailSafe>>(), Some(event.as_ref())) };
        let (place, field) = (CGEvent::location(event), |field| CGEvent::integer_value_field(event, field));
        let heard = match kind {
            CGEventType::KeyDown => {
                Event::KeyDown(field(CGEventField::KeyboardEventKeycode) as u16, CGEvent::flags(event).bits())
            }
            _ if MOVES.contains(&kind) => Event::Move(Point { x: place.x, y: place.y }),
            _ => Event::Other,
        };
        let mark = field(CGEventField::EventSourceUserData);
        stop::handle_event(&mut fail_safe.borrow_mut(), heard, mark, window_server::monitors);
    }
    event.as_ptr()
}
