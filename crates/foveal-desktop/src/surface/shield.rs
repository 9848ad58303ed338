//! Keeps a model's input away from foveal's own dashboard, where it could approve or resume itself.

use foveal_core::element::{Element, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_protocol::permissions::DASHBOARD_TITLE;

use super::DesktopSurface;
use super::snapshot::Snapshot;
use crate::scope::Scope;
use crate::screen::{Handle, Layout, NativeWindow};

/// Whether the window is the dashboard, or one of its dialogs or popups.
pub fn is_dashboard(layout: &Layout, window: Option<Handle>) -> bool {
    let window = window.and_then(|handle| layout.window(handle));
    window.is_some_and(|it| it.self_and_owners(layout.all()).any(|it| it.title.contains(DASHBOARD_TITLE)))
}

fn is_dashboard_window(element: &Element) -> bool {
    element.role == Role::Window && element.text.contains(DASHBOARD_TITLE)
}

fn refuse_if(is_for_the_dashboard: bool) -> Result<()> {
    if !is_for_the_dashboard {
        return Ok(());
    }
    Err(Error::new(Code::Denied, "foveal's dashboard takes no input from a model")
        .hint("work in another window: click it, or name it with --app or --window"))
}

impl DesktopSurface {
    fn is_shielded(&self) -> bool {
        self.state().action.is_shielded
    }

    pub(super) fn shield_element(&self, snapshot: &Snapshot, index: usize) -> Result<()> {
        let is_in_it = || {
            is_dashboard(&snapshot.app_list.layout, snapshot.origins[index].window)
                || snapshot.tree.self_and_ancestors(index).any(|at| is_dashboard_window(&snapshot.tree[at]))
        };
        refuse_if(self.is_shielded() && is_in_it())
    }

    /// With no window named, keys go to the active one.
    pub(super) async fn shield_keys(&self, window: Option<Handle>) -> Result<()> {
        if !self.is_shielded() {
            return Ok(());
        }
        let layout = self.desktop.screen.layout().await?;
        refuse_if(self.may_be_dashboard(&layout, window.or(layout.active)).await?)
    }

    pub(super) async fn shield_point(&self, point: Point) -> Result<()> {
        refuse_if(self.is_shielded_at(point).await?)
    }

    pub(super) async fn is_shielded_at(&self, point: Point) -> Result<bool> {
        if !self.is_shielded() {
            return Ok(false);
        }
        let screen = &self.desktop.screen;
        let (layout, window) = tokio::try_join!(screen.layout(), screen.window_at(point))?;
        self.may_be_dashboard(&layout, window).await
    }

    /// Checks a drop point. The scope's own window is allowed even if covered, since the drag will raise it.
    pub(super) async fn shield_drop(&self, point: Point) -> Result<()> {
        if !self.is_shielded_at(point).await? {
            return Ok(());
        }
        let app_list = self.desktop.app_list().await?;
        let is_there = |it: &&NativeWindow| {
            !it.hidden && it.bounds.contains(point) && !is_dashboard(&app_list.layout, Some(it.handle))
        };
        refuse_if(self.scope == Scope::Screen || !self.own_windows(&app_list).iter().any(is_there))
    }

    /// Where the display server tells nothing of windows, any input might land on a dashboard that is open.
    async fn may_be_dashboard(&self, layout: &Layout, window: Option<Handle>) -> Result<bool> {
        if layout.windows.is_some() {
            return Ok(is_dashboard(layout, window));
        }
        let apps = self.desktop.applications().await?;
        Ok(apps.iter().flat_map(|app| &app.windows).any(|it| it.title.contains(DASHBOARD_TITLE)))
    }
}
