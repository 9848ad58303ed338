//! Follows each top-level window, and tells `Activity` where it paints.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::{Duration, Instant};

use foveal_core::geometry::Rect;
use foveal_core::lock;
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, Damage, ReportLevel};
use x11rb::protocol::xfixes::{ConnectionExt as _, RegionWrapper};
use x11rb::protocol::xproto::{ConnectionExt as _, Window};

use super::call::{Fault, Outcome, unless_refused};
use super::events;
use super::server::Server;
use super::stack::{Stack, rect_of};
use crate::activity::ActivityEvent;
use crate::threads;

/// The server gathers damage meanwhile, and sends one event for all of it.
const PACE: Duration = Duration::from_millis(16);
const MAX_RECTS: usize = 16;
/// Rectangles this close are one patch, such as the letters of a word.
const NEAR: f64 = 4.0;

#[derive(Default)]
struct PendingWork {
    painted: HashSet<(Window, Damage)>,
    destroyed: Vec<Window>,
    new_windows: bool,
    stopped: bool,
}

#[derive(Default)]
pub struct Painting {
    pending: Mutex<PendingWork>,
    wake: Condvar,
    /// Locked throughout a report, so that `layout` cannot overtake one.
    followed: Mutex<HashMap<Window, Damage>>,
    /// Since when windows draw off the screen, where covered parts are kept.
    pub redirected: OnceLock<Instant>,
}

impl Painting {
    pub fn handle_event(&self, server: &Server, event: &Event) {
        let mut pending = lock(&self.pending);
        match event {
            Event::DamageNotify(damage) => _ = pending.painted.insert((damage.drawable, damage.damage)),
            Event::DestroyNotify(end) if end.event == end.window => pending.destroyed.push(end.window),
            Event::MapNotify(_) => pending.new_windows = true,
            Event::PropertyNotify(change) if change.atom == server.atoms._NET_CLIENT_LIST_STACKING => {
                pending.new_windows = true;
            }
            _ => return,
        }
        self.wake.notify_one();
    }

    pub fn stop(&self) {
        lock(&self.pending).stopped = true;
        self.wake.notify_one();
    }

    /// Follows the windows that are new, and reports all painting that the server has told of.
    pub fn report(&self, server: &Server, stack: Option<&Stack>) -> Outcome<()> {
        let mut followed = lock(&self.followed);
        let (mut painted, destroyed) = {
            let mut pending = lock(&self.pending);
            (std::mem::take(&mut pending.painted), std::mem::take(&mut pending.destroyed))
        };
        for window in destroyed {
            followed.remove(&window);
        }
        let new = follow(server, &mut followed, stack)?;
        if !new.is_empty() {
            // It may have changed between being read and being followed.
            server.activity.note(ActivityEvent::Windows);
        }
        painted.extend(new);
        for (window, rect) in collect(server, painted)? {
            server.activity.note(ActivityEvent::Painted(window.into(), rect));
        }
        Ok(())
    }
}

pub fn start(server: &Arc<Server>) -> Outcome<()> {
    // Without this, drawing to a covered part is thrown away: no damage, and nothing to capture.
    if server.extensions.composite {
        let asked = server.conn.composite_redirect_subwindows(server.root, Redirect::AUTOMATIC)?;
        if unless_refused(asked.check())?.is_some() {
            server.painting.redirected.get_or_init(Instant::now);
        }
    }
    let stack = Stack::read(server)?;
    let present = follow(server, &mut lock(&server.painting.followed), Some(&stack))?;
    // A new damage object starts with the whole window, which is no news here.
    collect(server, present)?;
    let server = server.clone();
    threads::spawn("x11-painting", move || {
        while let Some(new_windows) = await_work(&server.painting) {
            let stack = new_windows.then(|| Stack::read(&server).ok()).flatten();
            let _ = server.painting.report(&server, stack.as_ref());
            std::thread::sleep(PACE);
        }
    })
    .map_err(Fault)
}

/// Whether windows may have come. `None` once the connection has ended.
fn await_work(painting: &Painting) -> Option<bool> {
    let idle =
        |pending: &mut PendingWork| !pending.stopped && !pending.new_windows && pending.painted.is_empty();
    let mut pending = painting.wake.wait_while(lock(&painting.pending), idle).ok()?;
    (!pending.stopped).then(|| std::mem::take(&mut pending.new_windows))
}

fn follow(
    server: &Server,
    followed: &mut HashMap<Window, Damage>,
    stack: Option<&Stack>,
) -> Outcome<Vec<(Window, Damage)>> {
    let mut new = Vec::new();
    for window in stack.iter().flat_map(|stack| stack.listed()).map(|top| top.window) {
        if followed.contains_key(&window) {
            continue;
        }
        events::follow(server, window)?;
        let damage = server.conn.generate_id()?;
        if server.extensions.damage {
            server.conn.damage_create(damage, window, ReportLevel::NON_EMPTY)?;
        }
        // Ids are used again, so a window that vanished unheard must not count as followed.
        if server.exists(window)? {
            followed.insert(window, damage);
            new.push((window, damage));
        }
    }
    Ok(new)
}

fn collect(
    server: &Server,
    painted: impl IntoIterator<Item = (Window, Damage)>,
) -> Outcome<Vec<(Window, Rect)>> {
    let conn = &server.conn;
    let mut asked = Vec::new();
    for (window, damage) in painted.into_iter().filter(|_| server.extensions.damage) {
        let region = RegionWrapper::create_region(conn, &[])?;
        conn.damage_subtract(damage, NONE, region.region())?;
        let place = conn.translate_coordinates(window, server.root, 0, 0)?;
        asked.push((window, conn.xfixes_fetch_region(region.region())?, place));
    }
    let mut all = Vec::new();
    for (window, region, place) in asked {
        if let (Some(region), Some(place)) = (unless_refused(region.reply())?, unless_refused(place.reply())?)
        {
            let rects = region.rectangles.iter().map(|part| rect_of(part.x, part.y, part.width, part.height));
            let on_screen = rects.map(|rect| rect.moved(place.dst_x.into(), place.dst_y.into()));
            all.extend(patches(on_screen).into_iter().map(|rect| (window, rect)));
        }
    }
    Ok(all)
}

/// A region comes in thin bands. This joins those that touch, and the nearest when there are too many.
fn patches(rects: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let mut patches: Vec<Rect> = Vec::new();
    for rect in rects {
        let full = patches.len() >= MAX_RECTS;
        match patches.iter_mut().min_by(|a, b| a.gap_to(&rect).total_cmp(&b.gap_to(&rect))) {
            Some(nearest) if full || nearest.gap_to(&rect) <= NEAR => *nearest = nearest.union(&rect),
            _ => patches.push(rect),
        }
    }
    patches
}
