//! Implements `BlockingApp` for one macOS application.

use std::time::{Duration, Instant};

use foveal_core::element::Role;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::surface::Choice;

use super::element_actions;
use super::object::{Fault, Object, Value, tolerate};
use super::quirks::Quirks;
use super::walk::{self, KeyRegistry, Visited};
use crate::accessibility::Operation;
use crate::outline::{BlockingApp, Outline};
use crate::screen::{NativeWindow, WindowKind};

/// Chrome waits two seconds before it heeds the request for its pages.
const LONGEST_TO_SHOW_PAGES: Duration = Duration::from_secs(3);
const RECHECK: Duration = Duration::from_millis(150);
/// Chromium answers a hit test with a guess that knows no paint order, and has the page's answer for the next.
const PAGE_HIT_DELAY: Duration = Duration::from_millis(30);
/// A menu item blinks, its menu fades, and only then does it act.
const MENU_DELAY: Duration = Duration::from_millis(350);

pub struct Reader<O> {
    application: O,
    quirks: Quirks,
    /// Called before each read, so that only an application in use is listened to.
    listen: Box<dyn FnMut()>,
    registry: KeyRegistry<O>,
    has_requested_web_content: bool,
    had_a_menu: bool,
    menu_closed_at: Option<Instant>,
}

impl<O: Object> Reader<O> {
    pub fn new(application: O, quirks: Quirks, listen: impl FnMut() + 'static) -> Self {
        let listen = Box::new(listen);
        let (registry, has_requested_web_content, had_a_menu, menu_closed_at) = Default::default();
        Self { application, quirks, listen, registry, has_requested_web_content, had_a_menu, menu_closed_at }
    }

    /// Asks for web content, and tells whether some is now to be expected.
    fn request_web_content(&mut self) -> Result<bool, Fault> {
        if self.has_requested_web_content {
            return Ok(false);
        }
        // Being asked for its role is what wakes Firefox.
        let [_, manual, enhanced] =
            self.application.read(["AXRole", "AXManualAccessibility", "AXEnhancedUserInterface"])?;
        let is_needed = self.quirks.is_chromium && !manual.is_true() && !enhanced.is_true();
        // Only Electron knows the first. The second also slows window managers, and works although it fails.
        if is_needed && tolerate(self.application.set("AXManualAccessibility", Value::Flag(true)))?.is_none()
        {
            tolerate(self.application.set("AXEnhancedUserInterface", Value::Flag(true)))?;
        }
        self.has_requested_web_content = true;
        Ok(is_needed)
    }

    fn visited(&self, key: &str) -> Result<&Visited<O>, Fault> {
        self.registry.visited.get(key).ok_or(Fault::Gone)
    }

    /// Returns the nearest object at or above this one that the last read visited, and that passes the test.
    fn around(&self, object: &O, test: impl Fn(&Visited<O>) -> bool) -> Option<(&String, &Visited<O>)> {
        object.self_and_ancestors().find_map(|it| {
            self.registry.visited.iter().find(|(_, visited)| test(visited) && visited.object == it)
        })
    }

    fn reveal(&self, object: &O) -> Result<bool, Fault> {
        match element_actions::act(object, &["AXScrollToVisible"]) {
            Ok(false) | Err(Fault::Unconfirmed) => {}
            outcome => return outcome,
        }
        let area = self.around(object, |it| it.role == Role::Scroll && it.object != *object);
        area.map_or(Ok(false), |(_, area)| element_actions::scroll_to(&area.object, object.frame()?))
    }
}

fn unlisted() -> Error {
    Error::new(Code::Unsupported, "macOS tells the options of a list only while it is open")
        .hint("use `select`, which opens it")
}

impl<O: Object> BlockingApp for Reader<O> {
    fn name(&mut self) -> Option<String> {
        Some(self.application.get("AXTitle").ok()?.text()).filter(|it| !it.is_empty())
    }

    fn catch_up(&mut self) -> bool {
        !matches!(self.application.get("AXRole"), Err(Fault::Gone | Fault::NotListening))
    }

    fn outline(&mut self, windows: &[NativeWindow]) -> Result<Outline> {
        let (awaits_pages, began) = (self.request_web_content()?, Instant::now());
        (self.listen)();
        let mut outline = loop {
            let outline = walk::outline(&self.application, windows, self.quirks, &mut self.registry)?;
            let has_a_page = self.registry.visited.values().any(|it| it.in_web);
            if !awaits_pages || has_a_page || began.elapsed() > LONGEST_TO_SHOW_PAGES {
                break outline;
            }
            // Some of Chrome's views show their page only after a hit test.
            for window in windows.iter().filter(|it| !it.hidden) {
                tolerate(self.application.at(window.bounds.center()))?;
            }
            std::thread::sleep(RECHECK);
        };
        let has_a_menu = windows.iter().any(|it| it.kind == WindowKind::Popup && it.modal);
        if std::mem::replace(&mut self.had_a_menu, has_a_menu) && !has_a_menu {
            self.menu_closed_at = Some(Instant::now());
        }
        outline.is_in_flux |= self.menu_closed_at.is_some_and(|it| it.elapsed() < MENU_DELAY);
        Ok(outline)
    }

    fn operate(&mut self, key: &str, operation: Operation) -> Result<Option<Duration>> {
        let Visited { object, role, in_web, .. } = self.visited(key)?;
        let is_a_pick = *role == Role::Menuitem && matches!(operation, Operation::Perform(_));
        let is_done = match operation {
            Operation::Perform(action) => match element_actions::perform(object, action) {
                Err(Fault::NoAnswer) => return Err(Error::from(Fault::NoAnswer).acted(Acted::Unknown)),
                outcome => outcome?,
            },
            Operation::Assign(value) => element_actions::assign(object, &value, *role == Role::Slider)?,
            // A page moves its caret some time after it has answered, and keys would overtake that.
            Operation::PlaceCaret(caret) => !in_web && element_actions::place_caret(object, caret)?,
            Operation::Reveal => self.reveal(object)?,
            Operation::ScrollBy(shares) => element_actions::scroll_by(object, shares)?,
            Operation::Choose(_) => return Err(unlisted()),
        };
        Ok(is_done.then_some(if is_a_pick { MENU_DELAY } else { Duration::ZERO }))
    }

    fn value(&mut self, key: &str) -> Result<String> {
        Ok(self.visited(key)?.object.get("AXValue")?.text())
    }

    fn cover_at(&mut self, key: &str, shares: Point) -> Option<String> {
        let Visited { object: own, in_web, .. } = self.visited(key).ok()?;
        let frame = own.frame().ok()?;
        let point = Point { x: frame.x + frame.width * shares.x, y: frame.y + frame.height * shares.y };
        if *in_web && self.quirks.is_chromium {
            self.application.at(point).ok()?;
            std::thread::sleep(PAGE_HIT_DELAY);
        }
        let hit = self.application.at(point).ok()?;
        if hit.self_and_ancestors().any(|it| it == *own) {
            return None;
        }
        // Text and pictures lie over controls all the time, and let the press through.
        let (key, cover) = self.around(&hit, |it| it.is_operable)?;
        own.self_and_ancestors().all(|it| it != cover.object).then(|| key.clone())
    }

    fn choices(&mut self, _: &str) -> Result<Vec<Choice>> {
        Err(unlisted())
    }
}
