//! Operating an object through its actions and attributes. Each gives false if the object has no way to do it.

use foveal_core::geometry::{Point, Rect};
use foveal_core::surface::{Caret, ElementAction};

use super::object::{Fault, Object, Value, tolerate};
use crate::values::RangeValue;

fn unless_refused(outcome: Result<(), Fault>) -> Result<bool, Fault> {
    match outcome {
        Err(Fault::Refused) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Performs the first of these actions that the object lists. Some objects accept any action, and do nothing.
pub fn act<O: Object>(object: &O, actions: &[&'static str]) -> Result<bool, Fault> {
    let offered = match object.actions() {
        Err(Fault::Refused) => Vec::new(),
        offered => offered?,
    };
    let Some(action) = actions.iter().find(|&action| offered.iter().any(|it| it == action)) else {
        return Ok(false);
    };
    let fault = match object.perform(action) {
        Ok(()) => return Ok(true),
        Err(Fault::Forbidden) => return Err(Fault::Forbidden),
        Err(fault) => fault,
    };
    match (fault, object.get("AXRole")) {
        // It has opened a menu or a dialog, and answers when that closes.
        (Fault::NoAnswer, Ok(_)) => Ok(true),
        // The action destroyed the object, or ended its application.
        (_, Err(Fault::Gone | Fault::NotListening)) => Ok(true),
        (_, Err(Fault::NoAnswer)) => Err(Fault::NoAnswer),
        _ => Err(Fault::Unconfirmed),
    }
}

fn set<O: Object>(object: &O, name: &'static str, value: Value<O>) -> Result<bool, Fault> {
    match object.is_settable(name) {
        Ok(true) => unless_refused(object.set(name, value)),
        Ok(false) | Err(Fault::Refused) => Ok(false),
        Err(fault) => Err(fault),
    }
}

pub fn perform<O: Object>(object: &O, action: ElementAction) -> Result<bool, Fault> {
    match action {
        ElementAction::Press => {
            Ok(act(object, &["AXPress", "AXPick"])? || set(object, "AXSelected", Value::Flag(true))?)
        }
        ElementAction::Focus => set(object, "AXFocused", Value::Flag(true)),
        ElementAction::ToggleExpanded => match object.get("AXDisclosing")?.flag() {
            Some(is_open) => set(object, "AXDisclosing", Value::Flag(!is_open)),
            None => act(object, &["AXPress", "AXShowMenu"]),
        },
        ElementAction::ContextMenu => act(object, &["AXShowMenu"]),
        ElementAction::Increment => act(object, &["AXIncrement"]),
        ElementAction::Decrement => act(object, &["AXDecrement"]),
    }
}

pub fn assign<O: Object>(object: &O, text: &str, is_a_number: bool) -> Result<bool, Fault> {
    if !is_a_number {
        return set(object, "AXValue", Value::Text(text.into()));
    }
    let [min, max] = object.read(["AXMinValue", "AXMaxValue"])?.map(|it| it.number());
    let range = RangeValue { current: 0.0, min: min.unwrap_or(f64::MIN), max: max.unwrap_or(f64::MAX) };
    range.parse(text).map_or(Ok(false), |number| set(object, "AXValue", Value::Number(number)))
}

pub fn place_caret<O: Object>(field: &O, caret: Caret) -> Result<bool, Fault> {
    let Some(length) = field.get("AXNumberOfCharacters")?.number() else { return Ok(false) };
    let range = if caret == Caret::End { Value::Pair(length, 0.0) } else { Value::Pair(0.0, length) };
    Ok(set(field, "AXSelectedTextRange", range.clone())? && field.get("AXSelectedTextRange")? == range)
}

/// A scroll bar's value runs from 0 to 1.
pub fn scroll_by<O: Object>(area: &O, shares: Point) -> Result<bool, Fault> {
    let bars = area.read(["AXHorizontalScrollBar", "AXVerticalScrollBar"])?;
    let mut has_scrolled = false;
    for (bar, share) in bars.into_iter().zip([shares.x, shares.y]).filter(|(_, share)| *share != 0.0) {
        let Some(bar) = bar.object() else { continue };
        let Some(now) = tolerate(bar.get("AXValue"))?.and_then(|it| it.number()) else { continue };
        has_scrolled |= set(&bar, "AXValue", Value::Number((now + share).clamp(0.0, 1.0)))?;
    }
    Ok(has_scrolled)
}

/// Brings the frame to the middle of the area, along each axis where it is out of view.
pub fn scroll_to<O: Object>(area: &O, frame: Rect) -> Result<bool, Fault> {
    let view = area.frame()?;
    let Some(content) = area.get("AXContents")?.object() else { return Ok(false) };
    let all = content.frame()?.union(&view);
    let share = |is_in_view: bool, distance: f64, range: f64| match is_in_view || range < 1.0 {
        true => 0.0,
        false => distance / range,
    };
    let (to, from) = (frame.center(), view.center());
    let x = share(to.x >= view.x && to.x <= view.right(), to.x - from.x, all.width - view.width);
    let y =
        share(frame.y >= view.y && frame.bottom() <= view.bottom(), to.y - from.y, all.height - view.height);
    scroll_by(area, Point { x, y })
}
