//! Which applications and windows a scope takes in, and how much of the screen.

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;

use super::DesktopSurface;
use crate::app_list::{App, AppList};
use crate::desktop::IdKey;
use crate::scope::Scope;
use crate::screen::NativeWindow;

impl DesktopSurface {
    pub(super) fn in_scope<'a>(&self, app_list: &'a AppList) -> impl DoubleEndedIterator<Item = &'a App> {
        app_list.apps.iter().filter(|app| self.scope.pid().is_none_or(|pid| pid == app.pid))
    }

    /// The native windows that the scope shows, from the bottom to the top.
    pub(super) fn own_windows<'a>(&self, app_list: &'a AppList) -> Vec<&'a NativeWindow> {
        let all = app_list.layout.all();
        let own =
            all.iter().filter(|it| self.scope.pid().is_none_or(|pid| it.pid.unwrap_or_default() == pid));
        let Scope::Window(_, id) = self.scope else { return own.collect() };
        let is_it =
            |it: &NativeWindow| self.desktop.id_of(IdKey::Window(it.handle, it.pid)).is_ok_and(|it| it == id);
        if !all.iter().any(is_it) {
            return Vec::new();
        }
        let belongs = |it: &&NativeWindow| it.self_and_owners(all).any(|it| is_it(it) || it.modal);
        own.filter(|it| belongs(it) || !it.is_managed()).collect()
    }

    /// The topmost window outside the scope that hides one of the scope's own in this region.
    pub(super) fn cover_over<'a>(&self, app_list: &'a AppList, region: Rect) -> Option<&'a NativeWindow> {
        let (own, mut below, mut cover) =
            ([self.own_windows(app_list), self.newcomers(app_list)].concat(), Vec::new(), None);
        for window in app_list.layout.all().iter().filter(|it| it.is_opaque()) {
            if own.iter().any(|it| it.handle == window.handle) {
                below.extend(window.bounds.intersection(&region));
            } else if below.iter().any(|it| it.intersection(&window.bounds).is_some()) {
                cover = Some(window);
            }
        }
        cover
    }

    /// The part of the screen that the scope takes up.
    pub(super) fn area(&self, app_list: &AppList) -> Result<Rect> {
        let screen = app_list.screen();
        if self.scope.pid().is_none() || app_list.layout.windows.is_none() {
            return Ok(screen);
        }
        let own = self.own_windows(app_list);
        let newcomers = self.newcomers(app_list);
        let shown = own.iter().chain(&newcomers).filter(|it| it.is_opaque());
        match Rect::around(shown.filter_map(|it| it.bounds.snapped_out().intersection(&screen))) {
            Some(area) => Ok(area),
            None if own.is_empty() => Err(self.gone(format!("{} shows no window", self.title()))),
            None => Err(Error::new(
                Code::Covered,
                format!(
                    "{} is not on the screen: it is minimised, or in another tab or workspace",
                    self.title()
                ),
            )
            .hint("bring it to the front with `focus`")),
        }
    }
}
