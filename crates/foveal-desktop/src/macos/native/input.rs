//! Posting pointer and keyboard events. Each call posts whole presses, but for a button that `hold` keeps down.

use std::time::{Duration, Instant};

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::keys::Modifier;
use foveal_core::surface::Button;
use objc2::MainThreadMarker;
use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFilterMask, CGEventFlags, CGEventSource, CGEventSourceStateID,
    CGEventSuppressionState, CGEventTapLocation, CGEventType, CGMouseButton, CGScrollEventUnit,
};

use crate::macos::keys::{self, Flags, Stroke};
use crate::macos::stop::OWN_INPUT;

/// The wheel goes by points, since the length of a line is each application's own.
const NOTCH: i32 = 48;
/// A release that comes with its press may be missed.
const CLICK_EVENT_GAP: Duration = Duration::from_millis(12);

type Event = CFRetained<CGEvent>;

#[derive(Default)]
pub struct InputSender {
    /// Where the pointer was last sent. The system's own answer lags behind.
    pointer: Option<Point>,
    is_holding: bool,
    /// The number of the last press, which its drags and its release share.
    press: i64,
    pub last_input: Option<Instant>,
}

fn creation_failed() -> Error {
    Error::new(Code::Unavailable, "macOS would not make an input event")
}

/// By default each posted event mutes the user's own for a while, and they could not say stop.
fn source() -> Result<CFRetained<CGEventSource>> {
    let source = CGEventSource::new(CGEventSourceStateID::HIDSystemState).ok_or_else(creation_failed)?;
    CGEventSource::set_local_events_suppression_interval(Some(&source), 0.0);
    for state in [
        CGEventSuppressionState::EventSuppressionStateSuppressionInterval,
        CGEventSuppressionState::EventSuppressionStateRemoteMouseDrag,
    ] {
        CGEventSource::set_local_events_filter_during_suppression_state(
            Some(&source),
            CGEventFilterMask::all(),
            state,
        );
    }
    Ok(source)
}

/// Flags are always set: an event would inherit those of the keys that the user holds.
fn finish(event: Option<Event>, flags: Flags) -> Result<Event> {
    let event = event.ok_or_else(creation_failed)?;
    CGEvent::set_flags(Some(&event), CGEventFlags::from_bits_retain(flags));
    CGEvent::set_integer_value_field(Some(&event), CGEventField::EventSourceUserData, OWN_INPUT);
    Ok(event)
}

/// Making a keyboard event looks the layout up, which only the main thread may.
pub fn main_thread() -> Result<MainThreadMarker> {
    MainThreadMarker::new()
        .ok_or_else(|| Error::new(Code::Unavailable, "keys can be sent from the main thread only"))
}

fn key_events(strokes: &[Stroke]) -> Result<Vec<Event>> {
    let source = source()?;
    let event = |Stroke { code, is_down, flags, text }: &Stroke| {
        main_thread()?;
        // A modifier's code makes it an event of changed flags.
        let event = finish(CGEvent::new_keyboard_event(Some(&source), *code, *is_down), *flags)?;
        if !text.is_empty() {
            // SAFETY: the pointer is to that many units, which are copied.
            unsafe { CGEvent::keyboard_set_unicode_string(Some(&event), text.len() as _, text.as_ptr()) };
        }
        Ok(event)
    };
    strokes.iter().map(event).collect()
}

pub fn pointer() -> Point {
    let CGPoint { x, y } = CGEvent::location(CGEvent::new(None).as_deref());
    Point { x, y }
}

impl InputSender {
    /// All events are made before any is posted, so that a failure leaves no key or button down.
    /// The gaps are blocking sleeps, so that a command cannot be cancelled between two events.
    fn post(&mut self, events: Vec<Event>, gap: Duration) {
        for (at, event) in events.iter().enumerate() {
            std::thread::sleep(if at == 0 { Duration::ZERO } else { gap });
            CGEvent::post(CGEventTapLocation::HIDEventTap, Some(event));
        }
        self.last_input = Some(Instant::now());
    }

    /// macOS 27 heeds a press, a drag or a release only with a number that goes on from the user's own presses.
    fn next_press_number(&mut self) {
        let count = |kind| CGEventSource::counter_for_event_type(CGEventSourceStateID::HIDSystemState, kind);
        let kinds = [CGEventType::LeftMouseDown, CGEventType::RightMouseDown, CGEventType::OtherMouseDown];
        self.press = self.press.max(kinds.into_iter().map(|kind| i64::from(count(kind))).sum()) + 1;
    }

    fn place(&self) -> CGPoint {
        let Point { x, y } = self.pointer.unwrap_or_else(pointer);
        CGPoint { x, y }
    }

    fn pointer_event(
        &self,
        kind: CGEventType,
        button: CGMouseButton,
        count: u8,
        flags: Flags,
    ) -> Result<Event> {
        let event = finish(CGEvent::new_mouse_event(Some(&*source()?), kind, self.place(), button), flags)?;
        CGEvent::set_integer_value_field(Some(&event), CGEventField::MouseEventClickState, count.into());
        if kind != CGEventType::MouseMoved {
            CGEvent::set_integer_value_field(Some(&event), CGEventField::MouseEventNumber, self.press);
        }
        Ok(event)
    }

    pub fn send_keys(&mut self, strokes: &[Stroke]) -> Result<()> {
        key_events(strokes).map(|events| self.post(events, Duration::ZERO))
    }

    pub fn move_to(&mut self, to: Point) -> Result<()> {
        let from = self.pointer.replace(to).filter(|_| self.is_holding).unwrap_or_else(pointer);
        let kind = if self.is_holding { CGEventType::LeftMouseDragged } else { CGEventType::MouseMoved };
        let event = self.pointer_event(kind, CGMouseButton::Left, self.is_holding.into(), 0)?;
        // Some drags go by these alone.
        for (field, delta) in
            [(CGEventField::MouseEventDeltaX, to.x - from.x), (CGEventField::MouseEventDeltaY, to.y - from.y)]
        {
            CGEvent::set_integer_value_field(Some(&event), field, delta.round() as i64);
        }
        self.post(vec![event], Duration::ZERO);
        Ok(())
    }

    /// An application knows a double click by the count in the event, and not by the time.
    pub fn click(&mut self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        let (button, kinds) = match button {
            Button::Left => (CGMouseButton::Left, [CGEventType::LeftMouseDown, CGEventType::LeftMouseUp]),
            Button::Right => (CGMouseButton::Right, [CGEventType::RightMouseDown, CGEventType::RightMouseUp]),
            Button::Middle => {
                (CGMouseButton::Center, [CGEventType::OtherMouseDown, CGEventType::OtherMouseUp])
            }
        };
        let mut events = key_events(&keys::hold(modifiers))?;
        for nth in 1..=count {
            self.next_press_number();
            for kind in kinds {
                events.push(self.pointer_event(kind, button, nth, keys::flags_of(modifiers))?);
            }
        }
        events.extend(key_events(&keys::release(modifiers))?);
        self.post(events, CLICK_EVENT_GAP);
        Ok(())
    }

    pub fn hold(&mut self, is_down: bool) -> Result<()> {
        if is_down != self.is_holding {
            if is_down {
                self.next_press_number();
            }
            let kind = if is_down { CGEventType::LeftMouseDown } else { CGEventType::LeftMouseUp };
            self.post(vec![self.pointer_event(kind, CGMouseButton::Left, 1, 0)?], Duration::ZERO);
            self.is_holding = is_down;
        }
        Ok(())
    }

    /// The system's positive turns go up and left.
    pub fn turn_wheel(&mut self, across: i32, down: i32) -> Result<()> {
        let (source, unit) = (source()?, CGScrollEventUnit::Pixel);
        let event =
            CGEvent::new_scroll_wheel_event2(Some(&source), unit, 2, -down * NOTCH, -across * NOTCH, 0);
        let event = finish(event, 0)?;
        CGEvent::set_location(Some(&event), self.place());
        self.post(vec![event], Duration::ZERO);
        Ok(())
    }
}

impl Drop for InputSender {
    fn drop(&mut self) {
        let _ = self.hold(false);
    }
}
