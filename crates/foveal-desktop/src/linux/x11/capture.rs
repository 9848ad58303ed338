//! A picture of the screen, with chosen windows drawn over what covers them.

use std::time::Duration;

use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use x11rb::connection::Connection;
use x11rb::protocol::composite::ConnectionExt as _;
use x11rb::protocol::shape::{ConnectionExt as _, SK};
use x11rb::protocol::xproto::{ConnectionExt as _, Rectangle, Window};

use super::call::{Call, Outcome, unless_refused};
use super::pixels::Pixels;
use super::server::Server;
use super::stack::{Stack, TopLevel, rect_of};
use super::windows::describe;
use crate::screen::off_screen;

/// Parts that were covered when we connected are blank until their application has drawn them.
const FIRST_PAINT: Duration = Duration::from_millis(300);

fn rectangle_of(rect: Rect) -> Rectangle {
    Rectangle { x: rect.x as i16, y: rect.y as i16, width: rect.width as u16, height: rect.height as u16 }
}

pub fn capture(server: &Server, call: &Call, region: Rect, in_front: &[Window]) -> Outcome<Picture> {
    let outside = || off_screen(region);
    let area = rectangle_of(region);
    let size = server.conn.get_geometry(server.root)?.reply()?;
    if region.is_empty() || !rect_of(0, 0, size.width, size.height).encloses(&region) {
        return Err(outside().into());
    }
    let region = rect_of(area.x, area.y, area.width, area.height);
    let mut covered = Vec::new();
    if let Some(since) = server.painting.redirected.get().filter(|_| !in_front.is_empty()) {
        covered = covered_windows(&Stack::read(server)?, region, in_front);
        if !covered.is_empty() {
            std::thread::sleep(FIRST_PAINT.saturating_sub(since.elapsed()));
        }
    }
    call.check_cancelled()?;
    let visual = server.conn.setup().roots[server.screen].root_visual;
    let mut rgb = Pixels::read(server, server.root, visual, area)?.ok_or_else(outside)?.rgb();
    for top in &covered {
        draw(server, top, region, &mut rgb)?;
    }
    Ok(Picture::from_pixels(area.width.into(), area.height.into(), rgb.into_iter()).ok_or_else(outside)?)
}

/// Those of `in_front` that the screen does not show as asked, bottom first.
fn covered_windows(stack: &Stack, region: Rect, in_front: &[Window]) -> Vec<TopLevel> {
    let shown: Vec<&TopLevel> = stack.tops.iter().filter(|top| top.viewable && !top.input_only).collect();
    let mut covered: Vec<TopLevel> = Vec::new();
    for (at, &window) in in_front.iter().enumerate() {
        let Some(height) = shown.iter().position(|top| top.window == window) else { continue };
        let Some(part) = shown[height].outline.intersection(&region) else { continue };
        let others_above =
            shown[height + 1..].iter().copied().filter(|top| !in_front[at..].contains(&top.window));
        if others_above.chain(&covered).any(|top| top.outline.intersection(&part).is_some()) {
            covered.push(*shown[height]);
        }
    }
    covered
}

/// A window that vanishes meanwhile is left out.
fn draw(server: &Server, top: &TopLevel, region: Rect, rgb: &mut [[u8; 3]]) -> Outcome<()> {
    let conn = &server.conn;
    let Some(attributes) = unless_refused(conn.get_window_attributes(top.frame)?.reply())? else {
        return Ok(());
    };
    let Some(window) = describe(server, [top])?.pop() else { return Ok(()) };
    // A shadow would only darken whatever covers the window.
    let has_shadow = !window.bounds.encloses(&window.canvas);
    let Some(part) = top.outline.intersection(&region) else { return Ok(()) };
    let Some(part) = (if has_shadow { part.intersection(&window.bounds) } else { Some(part) }) else {
        return Ok(());
    };

    let pixmap = conn.generate_id()?;
    conn.composite_name_window_pixmap(top.frame, pixmap)?;
    let area = rectangle_of(part.moved(-top.outline.x, -top.outline.y));
    let pixels = Pixels::read(server, pixmap, attributes.visual, area);
    conn.free_pixmap(pixmap)?;
    let blends = has_compositor(server)?;
    let Some(pixels) = pixels? else { return Ok(()) };

    let (colours, blends) = (pixels.rgb(), blends && pixels.has_alpha());
    for piece in shape_of(server, top)?.iter().filter_map(|piece| piece.intersection(&part)) {
        let (from, to) = (piece.moved(-part.x, -part.y), piece.moved(-region.x, -region.y));
        let (left, width) = (from.x as usize, piece.width as usize);
        for (y, line) in (from.y as usize..from.bottom() as usize).zip(to.y as usize..) {
            let over = &colours[y * part.width as usize + left..][..width];
            let under = &mut rgb[line * region.width as usize + to.x as usize..][..width];
            if !blends {
                under.copy_from_slice(over);
                continue;
            }
            for (x, (under, over)) in (left..).zip(under.iter_mut().zip(over)) {
                let shows = u16::from(u8::MAX - pixels.at(x, y).1);
                *under =
                    [0, 1, 2].map(|at| over[at].saturating_add((u16::from(under[at]) * shows / 255) as u8));
            }
        }
    }
    Ok(())
}

/// Without one, the screen ignores alpha, and programs leave it unset.
fn has_compositor(server: &Server) -> Outcome<bool> {
    let name = format!("_NET_WM_CM_S{}", server.screen);
    let selection = server.conn.intern_atom(false, name.as_bytes())?.reply()?.atom;
    Ok(server.conn.get_selection_owner(selection)?.reply()?.owner != x11rb::NONE)
}

fn shape_of(server: &Server, top: &TopLevel) -> Outcome<Vec<Rect>> {
    let conn = &server.conn;
    if !server.extensions.shape
        || !unless_refused(conn.shape_query_extents(top.frame)?.reply())?.is_some_and(|it| it.bounding_shaped)
    {
        return Ok(vec![top.outline]);
    }
    let (x, y) = (top.outline.x + f64::from(top.border), top.outline.y + f64::from(top.border));
    let shape = unless_refused(conn.shape_get_rectangles(top.frame, SK::BOUNDING)?.reply())?;
    let pieces = shape.into_iter().flat_map(|shape| shape.rectangles);
    Ok(pieces.map(|piece| rect_of(piece.x, piece.y, piece.width, piece.height).moved(x, y)).collect())
}
