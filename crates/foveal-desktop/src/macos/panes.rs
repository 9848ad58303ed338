//! An application's windows, sheets, popovers and menus, each paired with the window server's window.

use foveal_core::geometry::Rect;

use super::object::{Fault, Object, Value, frame_of, tolerate};
use crate::screen::Handle;

const MAX_PANES: usize = 256;
/// How much of a frame must lie in a window, and how much of that window it must fill.
const WINDOW_FIT: (f64, f64) = (0.9, 0.9);
/// A popup's window also holds its arrow and its shadow.
const POPUP_FIT: (f64, f64) = (0.8, 0.3);
const LARGEST_BADGE: f64 = 100.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PaneKind {
    Standard,
    Dialog,
    Floating,
    Sheet,
    Popover,
    Menu,
    /// A window that does not say what it is.
    Bare,
    /// The sign for Caps Lock, the input source or screen sharing. macOS adds it to an application as a dialog.
    Badge,
}

impl PaneKind {
    fn of(role: &str, subrole: &str) -> Option<Self> {
        Some(match (role, subrole) {
            ("AXSheet", _) => Self::Sheet,
            ("AXPopover", _) => Self::Popover,
            ("AXMenu", _) => Self::Menu,
            ("AXWindow", "AXDialog" | "AXSystemDialog") => Self::Dialog,
            ("AXWindow", "AXFloatingWindow" | "AXSystemFloatingWindow") => Self::Floating,
            ("AXWindow", "" | "AXUnknown") | ("AXDrawer", _) => Self::Bare,
            ("AXWindow", _) => Self::Standard,
            _ => return None,
        })
    }

    pub fn is_popup(self) -> bool {
        matches!(self, Self::Popover | Self::Menu)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pane {
    pub handle: Option<Handle>,
    pub kind: PaneKind,
    pub title: String,
    pub frame: Rect,
    pub is_modal: bool,
    pub is_minimised: bool,
    /// The window that a sheet hangs from.
    pub owner: Option<Handle>,
    /// It has the keyboard whenever its application does.
    pub is_key: bool,
}

/// What an application says of its windows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AppPanes {
    pub panes: Vec<Pane>,
    pub is_frontmost: bool,
}

/// A window on the screen, and its bounds.
pub type WindowPlace = (Handle, Rect);

/// `shown` are the application's places, from the bottom to the top. Each pane comes with its object.
pub fn app_panes<O: Object>(application: &O, shown: &[WindowPlace]) -> Result<(AppPanes, Vec<O>), Fault> {
    let [listed, key, main, frontmost] =
        application.read(["AXWindows", "AXFocusedWindow", "AXMainWindow", "AXFrontmost"])?;
    let (key, mut free) = (key.object(), shown.to_vec());
    let (mut panes, mut objects) = (Vec::<Pane>::new(), Vec::new());
    // The list leaves out what is in another Space. The other two do not.
    for window in listed.objects().into_iter().chain(key.clone()).chain(main.object()).take(MAX_PANES) {
        if !objects.contains(&window)
            && let Some(pane) = pane(&window)?.filter(|it| it.kind != PaneKind::Sheet && !it.kind.is_popup())
        {
            panes.push(pane);
            objects.push(window);
        }
    }
    // Numbers go first, since windows may share a frame.
    let mut unplaced: Vec<&mut Pane> = panes.iter_mut().collect();
    unplaced.retain(|pane| !claim_by_number(pane, &mut free));
    // A Save panel may give the number of a window in the service that draws it.
    unplaced.retain(|it| !it.is_minimised && (it.handle.is_none() || it.kind == PaneKind::Dialog));
    unplaced.into_iter().for_each(|pane| _ = claim_by_frame(pane, &mut free));

    let mut next = 0;
    while next < panes.len().min(MAX_PANES) && !free.is_empty() {
        let children = tolerate(objects[next].get("AXChildren"))?.map(Value::objects).unwrap_or_default();
        for child in children.into_iter().take(MAX_PANES) {
            let is_a_sheet = tolerate(child.get("AXRole"))?.is_some_and(|role| role.text() == "AXSheet");
            if is_a_sheet
                && !objects.contains(&child)
                && let Some(mut sheet) = pane(&child)?
            {
                sheet.owner = panes[next].handle;
                if !claim(&mut sheet, &mut free) {
                    sheet.handle.take_if(|it| Some(*it) == sheet.owner);
                }
                panes.push(sheet);
                objects.push(child);
            }
        }
        next += 1;
    }
    // A popover or a context menu hangs from any element, or from none, so it is found by what it shows.
    for (_, bounds) in free.clone() {
        let Some(hit) = tolerate(application.at(bounds.center()))? else { continue };
        let Some((mut pane, object)) = hit.self_and_ancestors().find_map(|it| Some((pane(&it).ok()??, it)))
        else {
            continue;
        };
        if !objects.contains(&object) && claim(&mut pane, &mut free) {
            panes.push(pane);
            objects.push(object);
        }
    }
    panes.iter_mut().zip(&objects).for_each(|(pane, object)| pane.is_key = Some(object) == key.as_ref());
    Ok((AppPanes { panes, is_frontmost: frontmost.is_true() }, objects))
}

fn pane<O: Object>(object: &O) -> Result<Option<Pane>, Fault> {
    let names = ["AXRole", "AXSubrole", "AXTitle", "AXPosition", "AXSize", "AXModal", "AXMinimized"];
    let Some([role, subrole, title, position, size, modal, minimised]) = tolerate(object.read(names))? else {
        return Ok(None);
    };
    let frame = frame_of(&position, &size);
    let is_small = frame.width.max(frame.height) <= LARGEST_BADGE && !modal.is_true() && !minimised.is_true();
    Ok(PaneKind::of(&role.text(), &subrole.text()).map(|kind| Pane {
        handle: object.window_number(),
        kind: if kind == PaneKind::Dialog && is_small { PaneKind::Badge } else { kind },
        title: title.text(),
        frame,
        is_modal: modal.is_true() || matches!(kind, PaneKind::Sheet | PaneKind::Menu),
        is_minimised: minimised.is_true(),
        owner: None,
        is_key: false,
    }))
}

fn claim(pane: &mut Pane, free: &mut Vec<WindowPlace>) -> bool {
    claim_by_number(pane, free) || claim_by_frame(pane, free)
}

fn claim_by_number(pane: &Pane, free: &mut Vec<WindowPlace>) -> bool {
    free.iter().position(|(handle, _)| Some(*handle) == pane.handle).map(|at| free.remove(at)).is_some()
}

fn claim_by_frame(pane: &mut Pane, free: &mut Vec<WindowPlace>) -> bool {
    let fit = if pane.kind.is_popup() || pane.kind == PaneKind::Sheet { POPUP_FIT } else { WINDOW_FIT };
    let Some(handle) = best_fit(pane.frame, free, fit) else { return false };
    pane.handle = Some(handle);
    claim_by_number(pane, free)
}

/// The window that a menu or a popover with this frame is drawn in.
pub fn popup_place(frame: Rect, places: &[WindowPlace]) -> Option<Handle> {
    best_fit(frame, places, POPUP_FIT)
}

/// Of equals the top one, since an application lists its windows from the front.
fn best_fit(frame: Rect, places: &[WindowPlace], (inside, filled): (f64, f64)) -> Option<Handle> {
    let fits =
        |(_, bounds): &&WindowPlace| bounds.share_of(&frame) >= inside && frame.share_of(bounds) >= filled;
    let best =
        places.iter().filter(fits).max_by(|a, b| frame.share_of(&a.1).total_cmp(&frame.share_of(&b.1)));
    best.map(|(handle, _)| *handle)
}

/// Shows the window, and asks for the keyboard. Whether that worked is for the caller to see.
pub fn bring_forward<O: Object>(application: &O, shown: &[WindowPlace], window: Handle) -> Result<(), Fault> {
    let (AppPanes { panes, .. }, objects) = app_panes(application, shown)?;
    tolerate(application.set("AXHidden", Value::Flag(false)))?;
    if let Some((pane, object)) = panes.iter().zip(&objects).find(|(it, _)| it.handle == Some(window)) {
        if pane.is_minimised {
            tolerate(object.set("AXMinimized", Value::Flag(false)))?;
        }
        tolerate(object.set("AXMain", Value::Flag(true)))?;
        let _ = object.perform("AXRaise");
    }
    tolerate(application.set("AXFrontmost", Value::Flag(true))).map(drop)
}

/// False if the window has no button for that.
pub fn close<O: Object>(application: &O, shown: &[WindowPlace], window: Handle) -> Result<bool, Fault> {
    let (AppPanes { panes, .. }, objects) = app_panes(application, shown)?;
    let at = panes.iter().position(|it| it.handle == Some(window)).ok_or(Fault::Gone)?;
    let buttons = objects[at].read(["AXCloseButton", "AXCancelButton"])?;
    let is_enabled = |button: &O| button.get("AXEnabled").is_ok_and(|it| it.flag() != Some(false));
    let Some(button) = buttons.into_iter().filter_map(Value::object).find(is_enabled) else {
        return Ok(false);
    };
    match button.perform("AXPress") {
        Err(Fault::Forbidden) => Err(Fault::Forbidden),
        // It may ask first, or end before it answers. The caller sees whether the window goes.
        _ => Ok(true),
    }
}

/// Gives the window these bounds, or with none minimises it.
pub fn place<O: Object>(
    application: &O,
    shown: &[WindowPlace],
    window: Handle,
    bounds: Option<Rect>,
) -> Result<(), Fault> {
    let (AppPanes { panes, .. }, objects) = app_panes(application, shown)?;
    let object = &objects[panes.iter().position(|it| it.handle == Some(window)).ok_or(Fault::Gone)?];
    let Some(Rect { x, y, width, height }) = bounds else {
        return object.set("AXMinimized", Value::Flag(true));
    };
    // A window may not grow beyond its display, nor move to where it would not fit, so the size is set twice.
    let (size, position) = (("AXSize", Value::Pair(width, height)), ("AXPosition", Value::Pair(x, y)));
    [size.clone(), position, size]
        .into_iter()
        .try_for_each(|(name, value)| tolerate(object.set(name, value)).map(drop))
}
