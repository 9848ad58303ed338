//! The items of tab controls, toolbars, status bars and headers.

use foveal_core::error::Result;
use foveal_core::surface::ElementAction;
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::{GA_PARENT, WM_COMMAND};

use super::remote::{RemoteControl, TEXT_ROOM};
use crate::accessibility::Operation;
use crate::windows::classes::without_mnemonic;
use crate::windows::native::object::{Object, ReadExtras};
use crate::windows::native::window::Window;
use crate::windows::records::Field::{Int, Pointer};
use crate::windows::widget::{CheckState, Kind, MAX_ROWS, Widget};

/// An item that a posted message presses.
struct PostedPress(Window, u32, usize, isize);

impl Object for PostedPress {
    fn operate(&self, operation: Operation) -> Result<bool> {
        let Self(window, message, first, second) = *self;
        let Operation::Perform(ElementAction::Press) = operation else { return Ok(false) };
        window.post(message, first, second).map(|()| true)
    }
}

fn positions(window: Window, count: u32) -> Result<std::ops::Range<usize>> {
    Ok(0..(window.ask_number(count, 0)?.max(0) as usize).min(MAX_ROWS))
}

pub fn add_tabs(window: Window, bar: &mut Widget, extras: &mut ReadExtras) -> Result<()> {
    let (mut remote, current) = (RemoteControl::new(window)?, window.ask_number(TCM_GETCURSEL, 0)?);
    for at in positions(window, TCM_GETITEMCOUNT)? {
        // TCITEM: mask, state, state mask, text, its room.
        let (_, item) =
            remote.ask(TCM_GETITEMW, at, &[Int(1), Int(0), Int(0), remote.buffer(), Int(TEXT_ROOM)])?;
        let name = without_mnemonic(&remote.text_at(item[3]));
        let (key, bounds) =
            (format!("{} tab {at} {name}", bar.key), remote.rect(TCM_GETITEMRECT, at, [0, 0])?);
        // Unlike `TCM_SETCURSEL`, this tells the parent, which then shows the page.
        extras.keep(&key, PostedPress(window, TCM_SETCURFOCUS, at, 0));
        let selected = Some(current == at as i32);
        bar.children.push(Widget { selected, ..Widget::new(key, Kind::Tab, name, bounds) });
    }
    Ok(())
}

/// The only name that a button with just a picture has.
fn tip_of(bar: Window, command: usize) -> Result<String> {
    let tips = Window(u64::from(bar.ask_number(TB_GETTOOLTIPS, 0)? as u32));
    if !tips.exists() {
        return Ok(String::new());
    }
    let mut remote = RemoteControl::new(tips)?;
    // TOOLINFO: its size, flags, window, id, a rectangle, module, text.
    let head = [Int(24 + 4 * remote.pointer_size()), Int(0), Pointer(bar.0), Pointer(command as u64)];
    let asked = [&head[..], &[Int(0); 4][..], &[Pointer(0), remote.buffer()][..]].concat();
    let (_, tool) = remote.ask(TTM_GETTEXTW, TEXT_ROOM as usize, &asked)?;
    Ok(remote.text_at(tool[9]))
}

pub fn add_tools(window: Window, bar: &mut Widget, extras: &mut ReadExtras) -> Result<()> {
    let mut remote = RemoteControl::new(window)?;
    for at in positions(window, TB_BUTTONCOUNT)? {
        // TBBUTTON: picture, command, then a byte of state and one of style.
        let (_, button) = remote.ask(TB_GETBUTTON, at, &[Int(0); 3])?;
        let (command, state, style) =
            (button[1] as usize, button[2] as u32 & 0xff, button[2] as u32 >> 8 & 0xff);
        if style & BTNS_SEP != 0 || state & TBSTATE_HIDDEN != 0 {
            continue;
        }
        let length = window.ask_number(TB_GETBUTTONTEXTW, command)?;
        let text = without_mnemonic(&remote.text(TB_GETBUTTONTEXTW, command, length)?);
        let tool = Widget {
            key: format!("{} tool {at} {command}", bar.key),
            kind: Kind::Button,
            name: if text.is_empty() { tip_of(window, command)? } else { text },
            bounds: remote.rect(TB_GETITEMRECT, at, [0, 0])?,
            check_state: (style & BTNS_CHECK != 0)
                .then(|| CheckState::numbered((state & TBSTATE_CHECKED).into())),
            is_disabled: state & TBSTATE_ENABLED == 0,
            ..Widget::default()
        };
        // One that ticks or drops down needs the pointer.
        let is_plain = style & (BTNS_CHECK | BTNS_DROPDOWN | BTNS_WHOLEDROPDOWN) == 0;
        if let Some(parent) = window.ancestor(GA_PARENT).filter(|_| is_plain) {
            extras
                .keep(&tool.key, PostedPress(parent, WM_COMMAND, command & 0xffff, window.raw().0 as isize));
        }
        bar.children.push(tool);
    }
    Ok(())
}

pub fn add_status(window: Window, bar: &mut Widget) -> Result<()> {
    let mut remote = RemoteControl::new(window)?;
    for at in positions(window, SB_GETPARTS)? {
        let length = window.ask_number(SB_GETTEXTLENGTHW, at)? & 0xffff;
        let (name, bounds) = (remote.text(SB_GETTEXTW, at, length)?, remote.rect(SB_GETRECT, at, [0, 0])?);
        bar.children.push(Widget::new(format!("{} part {at}", bar.key), Kind::Text, name, bounds));
    }
    Ok(())
}

pub fn add_headers(window: Window, bar: &mut Widget) -> Result<()> {
    let mut remote = RemoteControl::new(window)?;
    for at in positions(window, HDM_GETITEMCOUNT)? {
        // HDITEM: mask, width, text, bitmap, the text's room.
        let asked = [Int(HDI_TEXT.0 as i32), Int(0), remote.buffer(), Pointer(0), Int(TEXT_ROOM)];
        let (_, item) = remote.ask(HDM_GETITEMW, at, &asked)?;
        let (name, bounds) = (remote.text_at(item[2]), remote.rect(HDM_GETITEMRECT, at, [0, 0])?);
        let header = Widget::new(format!("{} column {at}", bar.key), Kind::Header, name, bounds);
        bar.children.push(Widget { is_pressable: window.style() & HDS_BUTTONS != 0, ..header });
    }
    Ok(())
}
