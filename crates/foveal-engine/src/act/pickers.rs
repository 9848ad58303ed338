//! A click at a point while the browser shows a list or a picker of its own. Pointer events cannot reach that, and
//! would land on the page beneath it.

use foveal_core::element::{Element, Entry};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::Key;
use foveal_core::surface::Dom;
use foveal_vision::{ListPart, OpenList, Picture};

use super::Act;
use super::select::choose_positions;
use crate::picture::decode;

/// Closes what is open, and chooses the option at the point. Returns false if the click is for the page.
pub async fn click_in_open_picker(act: &mut Act<'_>, point: Point) -> Result<bool> {
    let scene = act.scene().await?;
    let may_have_one = |it: &&Element| matches!(it.entry, Entry::Listed | Entry::Assigned);
    let Some((dom, field)) = act.exec.surface.dom().zip(scene.tree.focused_element().filter(may_have_one))
    else {
        return Ok(false);
    };
    let Some(picker) = dom.open_picker(field.id).await? else { return Ok(false) };
    let (open, pixel) = picture_with(act, dom, point).await?;
    act.press(Key::Escape).await?;
    act.pause().await?;
    if field.entry == Entry::Assigned {
        let message = format!("the browser's picker for {field} takes no clicks, and is now closed");
        return Err(Error::new(Code::Covered, message).hint("type the value into the field"));
    }
    let (closed, _) = picture_with(act, dom, point).await?;
    let list =
        OpenList { open: &open, closed: &closed, rows: picker.rows.len(), selected_row: picker.selected_row };
    match list.part_at(pixel.x as i32, pixel.y as i32) {
        None => Ok(field.bounds.contains(point)),
        Some(ListPart::Row(row)) if picker.rows[row].is_some() => {
            let choices = act.exec.surface.choices(field.id).await?;
            choose_positions(act, field, &choices, picker.rows[row].as_slice()).await.map(|()| true)
        }
        Some(_) => Err(Error::new(
            Code::Disabled,
            format!("no option of {field} can be chosen there, and its list is now closed"),
        )
        .hint("open it again; the arrow keys and Page Down scroll it")),
    }
}

/// Returns a picture of the viewport, and where the point is in it.
async fn picture_with(act: &Act<'_>, dom: &dyn Dom, point: Point) -> Result<(Picture, Rect)> {
    let view = act.exec.view().await?;
    let capture = act.exec.surface.capture(&view, view.viewport, dom.unresized_zoom()?).await?;
    Ok((decode(&capture.png)?, capture.frame.project(Rect::new(point.x, point.y, 0.0, 0.0))))
}
