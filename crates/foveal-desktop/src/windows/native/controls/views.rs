//! The rows of list views and tree views.

use foveal_core::error::Result;
use foveal_core::surface::ElementAction;
use windows::Win32::UI::Controls::*;

use super::remote::{RemoteControl, TEXT_ROOM};
use crate::accessibility::Operation;
use crate::outline::MAX_NODES;
use crate::windows::native::object::{Object, ReadExtras};
use crate::windows::native::window::Window;
use crate::windows::records::Field::{Int, Pointer};
use crate::windows::widget::{CheckState, Kind, MAX_ROWS, Rows, Widget};

const MAX_COLUMNS: i32 = 32;
const FOCUSED: i32 = 1;
const SELECTED: i32 = 2;
/// The state's picture is a tick box: 1 is off, and 2 is on.
const STATE_PICTURE: i32 = 0xf000;

fn cell_text(remote: &mut RemoteControl, row: usize, column: i32) -> Result<String> {
    // LVITEM: mask, item, subitem, state, state mask, text, its room.
    let item = [Int(1), Int(row as i32), Int(column), Int(0), Int(0), remote.buffer(), Int(TEXT_ROOM)];
    let (_, item) = remote.ask(LVM_GETITEMTEXTW, row, &item)?;
    Ok(remote.text_at(item[5]))
}

/// Of icons and columns of names, the control does not tell which are in view, so that is searched for.
fn first_in_view(remote: &mut RemoteControl, total: usize) -> Result<usize> {
    let (view, mut low, mut high) = (remote.window.client(), 0, total);
    while low < high {
        let middle = (low + high) / 2;
        let bounds = remote.rect(LVM_GETITEMRECT, middle, [LVIR_BOUNDS as i32, 0])?;
        if bounds.bottom() <= view.y || bounds.right() <= view.x { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

pub fn add_list_rows(window: Window, list: &mut Widget, extras: &mut ReadExtras) -> Result<()> {
    let (mut remote, view) = (RemoteControl::new(window)?, window.client());
    let total = window.ask_number(LVM_GETITEMCOUNT, 0)?.max(0) as usize;
    let has_columns = window.style() & LVS_TYPEMASK == LVS_REPORT;
    let header = Window(u64::from(window.ask_number(LVM_GETHEADER, 0)? as u32));
    let columns = if has_columns && header.exists() { header.ask_number(HDM_GETITEMCOUNT, 0)? } else { 1 };
    let has_ticks = window.ask_number(LVM_GETEXTENDEDLISTVIEWSTYLE, 0)? as u32 & LVS_EX_CHECKBOXES != 0;
    let mut wanted = 0..total;
    if has_columns {
        let top = window.ask_number(LVM_GETTOPINDEX, 0)?.max(0) as usize;
        let first = remote.rect(LVM_GETITEMRECT, top, [LVIR_BOUNDS as i32, 0])?;
        let rows = Rows { top, total, height: first.height, room: view.bottom() - first.y };
        rows.apply_to(list);
        wanted = rows.to_read();
    } else if total > MAX_ROWS {
        let first = first_in_view(&mut remote, total)?;
        wanted = first..total.min(first + MAX_ROWS);
        list.rows = Some((wanted.clone(), total));
    }
    for position in wanted {
        let name = cell_text(&mut remote, position, 0)?;
        let state = window.ask(LVM_GETITEMSTATE, position, (SELECTED | STATE_PICTURE) as isize)? as i32;
        let mut row = Widget {
            key: format!("{} row {position} {name}", list.key),
            kind: Kind::Item,
            name,
            // Unless whole rows are selected, only the icon and the first column take a click.
            bounds: remote.rect(LVM_GETITEMRECT, position, [LVIR_SELECTBOUNDS as i32, 0])?,
            selected: Some(state & SELECTED != 0),
            check_state: has_ticks.then(|| CheckState::numbered(i64::from(state >> 12 == 2))),
            ..Widget::default()
        };
        for column in 1..columns.min(MAX_COLUMNS) {
            let (key, name) = (format!("{} {column}", row.key), cell_text(&mut remote, position, column)?);
            let bounds = remote.rect(LVM_GETSUBITEMRECT, position, [LVIR_BOUNDS as i32, column])?;
            extras.keep(&key, ListRow { window, position });
            row.children.push(Widget::new(key, Kind::Cell, name, bounds));
        }
        extras.keep(&row.key, ListRow { window, position });
        list.children.push(row);
    }
    Ok(())
}

struct ListRow {
    window: Window,
    position: usize,
}

impl Object for ListRow {
    fn operate(&self, operation: Operation) -> Result<bool> {
        match operation {
            Operation::Perform(ElementAction::Press) => {
                let mut remote = RemoteControl::new(self.window)?;
                let with = |state| [Int(0), Int(0), Int(0), Int(state), Int(SELECTED | FOCUSED)];
                // A place of -1 means all rows.
                remote.ask(LVM_SETITEMSTATE, usize::MAX, &with(0))?;
                Ok(remote.ask(LVM_SETITEMSTATE, self.position, &with(SELECTED | FOCUSED))?.0 as i32 != 0)
            }
            Operation::Reveal => Ok(self.window.ask_number(LVM_ENSUREVISIBLE, self.position)? != 0),
            _ => Ok(false),
        }
    }
}

pub fn add_tree_rows(window: Window, tree: &mut Widget, extras: &mut ReadExtras) -> Result<()> {
    let next = |how: u32, from: isize| {
        window.ask(TVM_GETNEXTITEM, how as usize, from).map(|it| (it != 0).then_some(it))
    };
    // "Visible" here means that no ancestor is collapsed.
    let (mut unfolded, mut item) = (Vec::new(), next(TVGN_ROOT, 0)?);
    while let Some(found) = item.filter(|_| unfolded.len() < MAX_NODES) {
        unfolded.push(found);
        item = next(TVGN_NEXTVISIBLE, found)?;
    }
    let (mut remote, view, first) =
        (RemoteControl::new(window)?, window.client(), next(TVGN_FIRSTVISIBLE, 0)?);
    let top = unfolded.iter().position(|&it| Some(it) == first).unwrap_or_default();
    // The rectangle begins with the item's handle. A first argument of 1 asks for that of its text.
    let bounds = |remote: &mut RemoteControl, item: isize| {
        remote.rect(TVM_GETITEMRECT, 1, [item as i32, (item as i64 >> 32) as i32])
    };
    let height = first.map_or(Ok(0.0), |it| bounds(&mut remote, it).map(|it| it.height))?;
    let rows = Rows { top, total: unfolded.len(), height, room: view.height };
    rows.apply_to(tree);
    for &item in &unfolded[rows.to_read()] {
        // TVITEM: mask, item, state, state mask, text, its room, two pictures, whether it has children.
        let mask = (TVIF_TEXT | TVIF_STATE | TVIF_CHILDREN | TVIF_HANDLE).0 as i32;
        let asked = [
            Int(mask),
            Pointer(item as u64),
            Int(0),
            Int(-1),
            remote.buffer(),
            Int(TEXT_ROOM),
            Int(0),
            Int(0),
            Int(0),
        ];
        let (_, fields) = remote.ask(TVM_GETITEMW, 0, &asked)?;
        let (name, state) = (remote.text_at(fields[4]), fields[2] as u32);
        let row = Widget {
            key: format!("{} item {item} {name}", tree.key),
            kind: Kind::Item,
            name,
            bounds: bounds(&mut remote, item)?,
            selected: Some(state & TVIS_SELECTED.0 != 0),
            check_state: (window.style() & TVS_CHECKBOXES != 0)
                .then(|| CheckState::numbered(i64::from(state >> 12 & 0xf == 2))),
            expanded: (fields[8] != 0).then_some(state & TVIS_EXPANDED.0 != 0),
            ..Widget::default()
        };
        extras.keep(&row.key, TreeRow { window, item });
        tree.children.push(row);
    }
    Ok(())
}

/// `item` is an address, which the control trusts, so the surface reads the tree again before each action.
struct TreeRow {
    window: Window,
    item: isize,
}

impl Object for TreeRow {
    fn operate(&self, operation: Operation) -> Result<bool> {
        let (message, how) = match operation {
            Operation::Perform(ElementAction::Press) => (TVM_SELECTITEM, TVGN_CARET),
            Operation::Perform(ElementAction::ToggleExpanded) => (TVM_EXPAND, TVE_TOGGLE.0),
            Operation::Reveal => return self.window.ask(TVM_ENSUREVISIBLE, 0, self.item).map(|_| true),
            _ => return Ok(false),
        };
        self.window.post(message, how as usize, self.item).map(|()| true)
    }
}
