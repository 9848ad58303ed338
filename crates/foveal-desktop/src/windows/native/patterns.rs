//! Operating an element of UI Automation through its patterns.

use foveal_core::error::{Code, Result};
use foveal_core::geometry::Point;
use foveal_core::surface::{Caret, ElementAction};
use windows::Win32::UI::Accessibility::*;
use windows::core::{BSTR, Interface};

use super::com::{PendingActions, fault, unless_refused};
use super::object::Object;
use crate::accessibility::Operation;
use crate::values::{RangeValue, shown_number};
use crate::windows::widget::{Kind, Widget, with_line_feeds};

pub struct Patterns {
    element: IUIAutomationElement,
    kind: Kind,
    is_secret: bool,
    pending: PendingActions,
}

impl Patterns {
    pub fn new(element: IUIAutomationElement, widget: &Widget, pending: PendingActions) -> Self {
        Self { element, kind: widget.kind, is_secret: widget.is_secret, pending }
    }

    /// An element that lacks the pattern succeeds with no object, which comes as an error whose code is none.
    fn pattern<T: Interface>(&self, id: UIA_PATTERN_ID) -> Result<Option<T>> {
        // SAFETY: it takes a plain value.
        match unsafe { self.element.GetCurrentPattern(id) } {
            Ok(pattern) => Ok(pattern.cast().ok()),
            Err(cause) => Some(fault(cause)).filter(|it| it.code != Code::Unsupported).map_or(Ok(None), Err),
        }
    }

    /// False if it lacks the pattern.
    fn by<T: Interface + 'static>(
        &self,
        id: UIA_PATTERN_ID,
        call: unsafe fn(&T) -> windows::core::Result<()>,
    ) -> Result<bool> {
        let Some(pattern) = self.pattern::<T>(id)? else { return Ok(false) };
        // SAFETY: the call is a method of the pattern, with no arguments.
        self.pending.run(pattern, move |it| unsafe { call(it) })
    }

    fn press(&self) -> Result<bool> {
        let invoke = || self.by(UIA_InvokePatternId, IUIAutomationInvokePattern::Invoke);
        let toggle = || self.by(UIA_TogglePatternId, IUIAutomationTogglePattern::Toggle);
        let select = || self.by(UIA_SelectionItemPatternId, IUIAutomationSelectionItemPattern::Select);
        Ok(match self.kind {
            // Invoking a row opens it, as a double click does.
            Kind::Item | Kind::Row | Kind::Cell | Kind::Tab | Kind::Radio => {
                select()? || invoke()? || toggle()?
            }
            Kind::CheckBox => toggle()? || invoke()?,
            Kind::MenuItem | Kind::ComboBox => self.toggle_expanded()? || invoke()? || toggle()? || select()?,
            _ => invoke()? || toggle()? || select()? || self.toggle_expanded()?,
        })
    }

    fn toggle_expanded(&self) -> Result<bool> {
        type ExpandCollapse = IUIAutomationExpandCollapsePattern;
        let id = UIA_ExpandCollapsePatternId;
        let Some(pattern) = self.pattern::<ExpandCollapse>(id)? else { return Ok(false) };
        // SAFETY: it takes nothing.
        match unsafe { pattern.CurrentExpandCollapseState() }.map_err(fault)? {
            state if state == ExpandCollapseState_LeafNode => Ok(false),
            state if state == ExpandCollapseState_Collapsed => self.by(id, ExpandCollapse::Expand),
            _ => self.by(id, ExpandCollapse::Collapse),
        }
    }

    /// `wanted` gets the value and its small step, and gives the new value.
    fn set_number(&self, wanted: impl FnOnce(RangeValue, f64) -> Option<f64>) -> Result<Option<bool>> {
        let Some(range) = self.pattern::<IUIAutomationRangeValuePattern>(UIA_RangeValuePatternId)? else {
            return Ok(None);
        };
        // SAFETY: they take nothing.
        let [current, min, max, step] = unsafe {
            [range.CurrentValue(), range.CurrentMinimum(), range.CurrentMaximum(), range.CurrentSmallChange()]
        };
        let value = RangeValue {
            current: current.map_err(fault)?,
            min: min.map_err(fault)?,
            max: max.map_err(fault)?,
        };
        let Some(number) = wanted(value, step.unwrap_or(0.0)) else { return Ok(Some(false)) };
        // SAFETY: it takes a plain value.
        self.pending.run(range, move |it| unsafe { it.SetValue(number) }).map(Some)
    }

    fn step(&self, direction: f64) -> Result<bool> {
        Ok(self.set_number(|value, step| Some(value.stepped(step, direction)))? == Some(true))
    }

    fn whole_text(&self) -> Result<Option<IUIAutomationTextRange>> {
        let text = self.pattern::<IUIAutomationTextPattern>(UIA_TextPatternId)?;
        // SAFETY: it takes nothing.
        text.map(|it| unsafe { it.DocumentRange() }.map_err(fault)).transpose()
    }

    fn assign(&self, value: &str) -> Result<bool> {
        if matches!(self.kind, Kind::Slider | Kind::Spinner)
            && let Some(is_set) = self.set_number(|range, _| range.parse(value))?
        {
            return Ok(is_set);
        }
        let Some(field) = self.pattern::<IUIAutomationValuePattern>(UIA_ValuePatternId)? else {
            return Ok(false);
        };
        let value = value.to_owned();
        // SAFETY: the text outlives the call.
        self.pending.run(field, move |it| unsafe { it.SetValue(&BSTR::from(value)) })
    }

    fn place_caret(&self, caret: Caret) -> Result<bool> {
        let Some(whole) = self.whole_text().ok().flatten().filter(|_| !self.is_secret) else {
            return Ok(false);
        };
        let (start, end) = (TextPatternRangeEndpoint_Start, TextPatternRangeEndpoint_End);
        // SAFETY: the range outlives the calls.
        Ok(unsafe {
            (caret == Caret::SelectAll || whole.MoveEndpointByRange(start, &whole, end).is_ok())
                && whole.Select().is_ok()
        })
    }

    fn scroll_by(&self, shares: Point) -> Result<bool> {
        let Some(scroll) = self.pattern::<IUIAutomationScrollPattern>(UIA_ScrollPatternId)? else {
            return Ok(false);
        };
        let moved = |now: windows::core::Result<f64>, share: f64| match now {
            Ok(now @ 0.0..) if share != 0.0 => (now + share * 100.0).clamp(0.0, 100.0),
            _ => UIA_ScrollPatternNoScroll,
        };
        // SAFETY: they take plain values.
        Ok(unsafe {
            let across = moved(scroll.CurrentHorizontalScrollPercent(), shares.x);
            let down = moved(scroll.CurrentVerticalScrollPercent(), shares.y);
            across.max(down) >= 0.0 && scroll.SetScrollPercent(across, down).is_ok()
        })
    }
}

impl Object for Patterns {
    fn operate(&self, operation: Operation) -> Result<bool> {
        match operation {
            Operation::Perform(ElementAction::Press) => self.press(),
            Operation::Perform(ElementAction::ToggleExpanded) => self.toggle_expanded(),
            Operation::Perform(ElementAction::Focus) => {
                // SAFETY: it takes nothing.
                unless_refused(self.pending.run(self.element.clone(), |it| unsafe { it.SetFocus() }))
            }
            Operation::Perform(ElementAction::ContextMenu) => {
                match self.element.cast::<IUIAutomationElement3>() {
                    // SAFETY: it takes nothing.
                    Ok(element) => self.pending.run(element, |it| unsafe { it.ShowContextMenu() }),
                    Err(_) => Ok(false),
                }
            }
            Operation::Perform(ElementAction::Increment) => self.step(1.0),
            Operation::Perform(ElementAction::Decrement) => self.step(-1.0),
            Operation::Assign(value) => self.assign(&value),
            Operation::PlaceCaret(caret) => self.place_caret(caret),
            Operation::Reveal => unless_refused(
                self.by(UIA_ScrollItemPatternId, IUIAutomationScrollItemPattern::ScrollIntoView),
            ),
            Operation::ScrollBy(shares) => self.scroll_by(shares),
            Operation::Choose(_) => Ok(false),
        }
    }

    fn value(&self) -> Result<String> {
        if self.is_secret {
            return Ok(String::new());
        }
        let range = self.pattern::<IUIAutomationRangeValuePattern>(UIA_RangeValuePatternId)?;
        let field = self.pattern::<IUIAutomationValuePattern>(UIA_ValuePatternId)?;
        // SAFETY: they take plain values. A length of -1 is no limit.
        let text = unsafe {
            match (field.filter(|_| self.kind != Kind::Slider || range.is_none()), range) {
                (Some(field), _) => field.CurrentValue(),
                (None, Some(range)) => return range.CurrentValue().map(shown_number).map_err(fault),
                (None, None) => match self.whole_text()? {
                    Some(whole) => whole.GetText(-1),
                    None => self.element.CurrentName(),
                },
            }
        };
        Ok(with_line_feeds(&String::from_utf16_lossy(&text.map_err(fault)?)))
    }
}
