//! One of the system's controls, read and worked by its messages.

use foveal_core::error::Result;
use foveal_core::surface::{Caret, Choice, ElementAction};
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::lists;
use crate::accessibility::Operation;
use crate::windows::classes::Class;
use crate::windows::native::foreground::focus_control;
use crate::windows::native::object::Object;
use crate::windows::native::window::{Window, terminated};
use crate::windows::widget::{CheckState, Widget, with_carriage_returns, with_line_feeds};

/// The bindings leave this one out.
const TBM_GETPOS: u32 = WM_USER;

#[derive(Clone, Copy)]
pub struct Control {
    pub window: Window,
    pub class: Class,
}

impl Control {
    pub fn new(window: Window) -> Self {
        let class = match Class::of(&window.class(), window.style()) {
            Class::Unknown => Class::of(&window.base_class(), window.style()),
            class => class,
        };
        Self { window, class }
    }

    /// Describes the control, without its items.
    pub fn widget(self) -> Result<Widget> {
        use Class::*;
        let (window, class) = (self.window, self.class);
        let is_captioned = matches!(
            class,
            PushButton | FormsButton | CheckBox { .. } | Radio { .. } | GroupBox | Label | Link
        );
        let caption = if is_captioned { window.text()? } else { String::new() };
        let mut widget = class.widget(window.style(), &caption);
        (widget.key, widget.handle, widget.bounds) =
            (format!("window {}", window.0), Some(window.0), window.rect());
        match class {
            CheckBox { .. } | Radio { .. } => {
                widget.check_state = Some(CheckState::numbered(window.ask_number(BM_GETCHECK, 0)?.into()))
            }
            Edit | TrackBar | Progress => widget.value = Some(self.value()?),
            ComboBox { strings } => {
                widget.value = strings.then(|| self.value()).transpose()?;
                widget.expanded = Some(window.ask_number(CB_GETDROPPEDSTATE, 0)? != 0);
            }
            _ => {}
        }
        Ok(widget)
    }

    /// Tells its parent, as the control does after a person has used it.
    pub fn notify(self, code: u32) -> Result<()> {
        let command = (code as usize) << 16 | (self.window.number(GWL_ID) & 0xffff) as usize;
        self.parent().post(WM_COMMAND, command, self.window.raw().0 as isize)
    }

    fn parent(self) -> Window {
        self.window.ancestor(GA_PARENT).unwrap_or(self.window)
    }

    /// A group goes from one control with `WS_GROUP` to the next.
    fn check_radio(self) -> Result<()> {
        let siblings = self.parent().children();
        let mut groups = siblings.chunk_by(|_, next| !next.has(WS_GROUP));
        let group = groups.find(|it| it.contains(&self.window)).unwrap_or_default();
        let mut radios = group.iter().filter(|&&it| Self::new(it).class == self.class);
        radios.try_for_each(|&it| it.ask(BM_SETCHECK, usize::from(it == self.window), 0).map(drop))
    }

    /// `BM_CLICK` would take the focus, and may do nothing in a window that is not active.
    fn press(self) -> Result<bool> {
        let window = self.window;
        match self.class {
            Class::FormsButton => return window.post(BM_CLICK, 0, 0).map(|()| true),
            Class::ComboBox { .. } => return self.perform(ElementAction::ToggleExpanded),
            Class::CheckBox { automatic: true, states } => {
                let next = (window.ask_number(BM_GETCHECK, 0)? + 1) % i32::from(states);
                window.ask(BM_SETCHECK, next as usize, 0)?;
            }
            Class::Radio { automatic: true } => self.check_radio()?,
            Class::PushButton | Class::CheckBox { .. } | Class::Radio { .. } => {}
            _ => return Ok(false),
        }
        self.notify(BN_CLICKED).map(|()| true)
    }

    fn slide_to(self, position: i32) -> Result<()> {
        let (window, is_upright) = (self.window, self.window.style() & TBS_VERT != 0);
        window.ask(TBM_SETPOS, 1, position as isize)?;
        let (message, place) =
            (if is_upright { WM_VSCROLL } else { WM_HSCROLL }, usize::from(position as u16) << 16);
        [place | TB_THUMBTRACK as usize, place | TB_THUMBPOSITION as usize, TB_ENDTRACK as usize]
            .into_iter()
            .try_for_each(|it| self.parent().post(message, it, window.raw().0 as isize))
    }

    fn range(self) -> Result<(i32, i32)> {
        Ok((self.window.ask_number(TBM_GETRANGEMIN, 0)?, self.window.ask_number(TBM_GETRANGEMAX, 0)?))
    }

    fn perform(&self, action: ElementAction) -> Result<bool> {
        let window = self.window;
        match (action, self.class) {
            (ElementAction::Press, _) => return self.press(),
            (ElementAction::Focus, _) => focus_control(window),
            (ElementAction::ToggleExpanded, Class::ComboBox { .. }) => {
                window.post(
                    CB_SHOWDROPDOWN,
                    usize::from(window.ask_number(CB_GETDROPPEDSTATE, 0)? == 0),
                    0,
                )?;
            }
            // A place of -1 means that the keyboard asked.
            (ElementAction::ContextMenu, _) => window.post(WM_CONTEXTMENU, window.raw().0 as usize, -1)?,
            (ElementAction::Increment | ElementAction::Decrement, Class::TrackBar) => {
                let ((least, most), line) = (self.range()?, window.ask_number(TBM_GETLINESIZE, 0)?);
                let step = if action == ElementAction::Increment { line } else { line.saturating_neg() };
                self.slide_to(window.ask_number(TBM_GETPOS, 0)?.saturating_add(step).min(most).max(least))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn assign(&self, value: &str) -> Result<bool> {
        match self.class {
            // Unlike `WM_SETTEXT`, this keeps to the field's limit, and counts as an edit.
            Class::Edit => {
                self.place_caret(Caret::SelectAll)?;
                // SAFETY: the text ends with a zero.
                unsafe {
                    self.window.exchange(EM_REPLACESEL, 1, &mut terminated(&with_carriage_returns(value)))
                }?;
                Ok(true)
            }
            Class::TrackBar => {
                let (least, most) = self.range()?;
                let position = value.trim().parse().ok().filter(|it| (least..=most).contains(it));
                position.map_or(Ok(false), |it| self.slide_to(it).map(|()| true))
            }
            _ => Ok(false),
        }
    }

    fn place_caret(&self, caret: Caret) -> Result<bool> {
        let (start, end) = match caret {
            Caret::Unchanged => return Ok(true),
            _ if self.class != Class::Edit => return Ok(false),
            Caret::SelectAll => (0, -1),
            Caret::End => self.window.ask(WM_GETTEXTLENGTH, 0, 0).map(|it| (it, it))?,
        };
        self.window.ask(EM_SETSEL, start as usize, end).map(|_| true)
    }
}

impl Object for Control {
    fn operate(&self, operation: Operation) -> Result<bool> {
        match operation {
            Operation::Perform(action) => self.perform(action),
            Operation::Assign(value) => self.assign(&value),
            Operation::PlaceCaret(caret) => self.place_caret(caret),
            Operation::ScrollBy(shares) if matches!(self.class, Class::ListBox { .. }) && shares.x == 0.0 => {
                lists::scroll_by(self.window, shares.y).map(|()| true)
            }
            Operation::Choose(position) => lists::choose(*self, position).map(|()| true),
            Operation::ScrollBy(_) | Operation::Reveal => Ok(false),
        }
    }

    fn value(&self) -> Result<String> {
        let window = self.window;
        match self.class {
            Class::Edit if self.class.widget(window.style(), "").is_secret => {
                Ok("•".repeat(window.ask_number(WM_GETTEXTLENGTH, 0)?.clamp(0, 1024) as usize))
            }
            Class::TrackBar => window.ask_number(TBM_GETPOS, 0).map(|it| it.to_string()),
            Class::Progress => window.ask_number(PBM_GETPOS, 0).map(|it| it.to_string()),
            Class::ComboBox { .. } => lists::held(*self),
            _ => window.text().map(|it| with_line_feeds(&it)),
        }
    }

    fn choices(&self) -> Result<Vec<Choice>> {
        lists::choices(*self)
    }
}
