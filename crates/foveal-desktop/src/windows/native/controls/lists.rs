//! List boxes and combo boxes, which have like messages under other numbers.

use foveal_core::error::Result;
use foveal_core::geometry::Rect;
use foveal_core::surface::{Choice, ElementAction};
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::Control;
use crate::accessibility::Operation;
use crate::outline::MAX_NODES;
use crate::windows::classes::Class;
use crate::windows::native::object::{Object, ReadExtras, unlisted};
use crate::windows::native::window::{Window, rect_of, text_of};
use crate::windows::widget::{Kind, Rows, Widget};

/// An item's text is copied with no limit, and may have changed since its length was asked for.
const SLACK: usize = 32 * 1024;

struct Messages {
    count: u32,
    length: u32,
    text: u32,
    current: u32,
}

fn messages(control: Control) -> Result<Messages> {
    match control.class {
        Class::ListBox { strings: true, .. } => Ok(Messages {
            count: LB_GETCOUNT,
            length: LB_GETTEXTLEN,
            text: LB_GETTEXT,
            current: LB_GETCURSEL,
        }),
        Class::ComboBox { strings: true } => Ok(Messages {
            count: CB_GETCOUNT,
            length: CB_GETLBTEXTLEN,
            text: CB_GETLBTEXT,
            current: CB_GETCURSEL,
        }),
        _ => Err(unlisted()),
    }
}

fn label(control: Control, position: usize) -> Result<String> {
    let (window, messages) = (control.window, messages(control)?);
    let Ok(length) = usize::try_from(window.ask_number(messages.length, position)?) else {
        return Ok(String::new());
    };
    let mut units = vec![0; length + SLACK];
    // SAFETY: the buffer is longer than the control has just said that the text is.
    unsafe { window.exchange(messages.text, position, &mut units) }?;
    Ok(text_of(&units))
}

fn current(control: Control) -> Result<Option<usize>> {
    Ok(control.window.ask_number(messages(control)?.current, 0)?.try_into().ok())
}

/// What a combo box shows.
pub fn held(control: Control) -> Result<String> {
    match (control.window.text()?, current(control)?) {
        (text, Some(position))
            if text.is_empty() && control.window.style() & 3 == CBS_DROPDOWNLIST as u32 =>
        {
            label(control, position)
        }
        (text, _) => Ok(text),
    }
}

pub fn choices(control: Control) -> Result<Vec<Choice>> {
    let (count, current) = (control.window.ask_number(messages(control)?.count, 0)?, current(control)?);
    let choice = |at| {
        label(control, at).map(|label| Choice {
            value: label.clone(),
            label,
            selected: current == Some(at),
            disabled: false,
        })
    };
    (0..count.max(0) as usize).take(MAX_NODES).map(choice).collect()
}

pub fn choose(control: Control, position: usize) -> Result<()> {
    let window = control.window;
    match control.class {
        Class::ComboBox { .. } => {
            window.ask(CB_SHOWDROPDOWN, 0, 0)?;
            window.ask(CB_SETCURSEL, position, 0)?;
            [CBN_SELENDOK, CBN_SELCHANGE].into_iter().try_for_each(|code| control.notify(code))
        }
        Class::ListBox { multiple: true, .. } => {
            window.ask(
                LB_SETSEL,
                usize::from(window.ask_number(LB_GETSEL, position)? == 0),
                position as isize,
            )?;
            control.notify(LBN_SELCHANGE)
        }
        _ => window.ask(LB_SETCURSEL, position, 0).and_then(|_| control.notify(LBN_SELCHANGE)),
    }
}

fn row_bounds(window: Window, position: usize) -> Result<Rect> {
    let mut rect = [RECT::default()];
    // SAFETY: the message fills one rectangle.
    unsafe { window.exchange(LB_GETITEMRECT, position, &mut rect) }?;
    Ok(rect_of(rect[0]))
}

fn rows(window: Window) -> Result<Rows> {
    let [top, total] =
        [LB_GETTOPINDEX, LB_GETCOUNT].map(|it| window.ask_number(it, 0).map(|it| it.max(0) as usize));
    let height = window.screen_mapper()(row_bounds(window, top.clone()?)?).height;
    Ok(Rows { top: top?, total: total?, height, room: window.client().height })
}

pub fn scroll_by(window: Window, share: f64) -> Result<()> {
    let rows = rows(window)?;
    let (last, by) = (rows.last_top() as f64, share * rows.last_top() as f64);
    let top = (rows.top as f64 + by.abs().round().max(1.0).copysign(by)).clamp(0.0, last);
    window.ask(LB_SETTOPINDEX, top as usize, 0).map(drop)
}

pub fn add_rows(control: Control, list: &mut Widget, extras: &mut ReadExtras) -> Result<()> {
    let (window, rows, place) = (control.window, rows(control.window)?, control.window.screen_mapper());
    rows.apply_to(list);
    for position in rows.to_read() {
        let name = label(control, position)?;
        let (key, bounds) =
            (format!("{} row {position} {name}", list.key), place(row_bounds(window, position)?));
        let selected = Some(window.ask_number(LB_GETSEL, position)? > 0);
        let row = Widget { selected, ..Widget::new(key, Kind::Item, name, bounds) };
        extras.keep(&row.key, Row { control, position });
        list.children.push(row);
    }
    Ok(())
}

struct Row {
    control: Control,
    position: usize,
}

impl Object for Row {
    fn operate(&self, operation: Operation) -> Result<bool> {
        let (control, window, position) = (self.control, self.control.window, self.position);
        // In the list of a combo box, choosing would only move the highlight.
        let is_dropped = window.ancestor(GA_ROOT) == Some(window);
        match operation {
            Operation::Perform(ElementAction::Press) if !is_dropped => {
                choose(control, position).map(|()| true)
            }
            Operation::Reveal => window.ask(LB_SETTOPINDEX, position, 0).map(|_| true),
            _ => Ok(false),
        }
    }
}
