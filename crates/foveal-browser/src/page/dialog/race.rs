//! Races each call against a native dialog, so that nothing waits on a page that cannot answer.

use std::sync::Arc;

use foveal_core::error::{Code, Result};
use foveal_core::geometry::Rect;
use foveal_core::tree::{Document, Tree};

use super::Dialog;
use crate::Browser;
use crate::browser::DEFAULT_VIEWPORT;
use crate::page::tab::Tab;

impl Browser {
    pub(crate) fn dialog(&self) -> Option<Dialog> {
        self.tabs.shared().dialogs.front().cloned()
    }

    /// Changes the open dialog, if there is one.
    pub(crate) fn edit_dialog<T>(&self, edit: impl FnOnce(&mut Dialog) -> T) -> Option<T> {
        self.tabs.shared().dialogs.front_mut().map(edit)
    }

    pub(crate) fn require_no_dialog(&self) -> Result<()> {
        self.dialog().map_or(Ok(()), |dialog| Err(dialog.blocking_error()))
    }

    pub(crate) fn require_no_unexpected_dialog(&self) -> Result<()> {
        self.dialog()
            .filter(|dialog| dialog.is_unexpected)
            .map_or(Ok(()), |dialog| Err(dialog.blocking_error()))
    }

    /// Does the work on the active tab, unless a dialog is open or opens meanwhile.
    pub(crate) async fn race_dialog<T, Work>(
        &self,
        work: impl FnOnce(Arc<Tab>) -> Work,
    ) -> Result<Result<T, Dialog>>
    where
        Work: Future<Output = Result<T>>,
    {
        let tab = self.tabs.active()?;
        self.tabs.close_print_dialogs().await;
        tokio::select! {
            biased;
            dialog = self.tabs.until(|| self.dialog()) => Ok(Err(dialog?)),
            done = work(tab) => done.map(Ok),
            failure = self.tabs.keep_closing_print_dialogs() => Err(failure.into()),
        }
    }

    /// Does work that needs the page, and fails if a dialog is open or opens meanwhile.
    pub(crate) async fn on_page<T, Work>(&self, work: impl FnOnce(Arc<Tab>) -> Work) -> Result<T>
    where
        Work: Future<Output = Result<T>>,
    {
        self.race_dialog(work).await?.map_err(|dialog| dialog.blocking_error())
    }

    /// Runs a navigation. A leave-page dialog fails it; any other comes from the page that it has reached.
    pub(crate) async fn as_navigation<Work>(&self, work: impl FnOnce(Arc<Tab>) -> Work) -> Result<()>
    where
        Work: Future<Output = Result<()>>,
    {
        self.require_no_dialog()?;
        match self.race_dialog(work).await? {
            Err(dialog)
                if dialog.asks_before_leaving()
                    || self.tabs.active()?.state().load.is_awaiting_a_server() =>
            {
                Err(dialog.blocking_error())
            }
            _ => Ok(()),
        }
    }

    /// Sends input. Returns `if_interrupted` if it opened a dialog or closed its own tab, which is a success.
    pub(crate) async fn as_input<T, Work>(
        &self,
        if_interrupted: T,
        work: impl FnOnce(Arc<Tab>) -> Work,
    ) -> Result<T>
    where
        Work: Future<Output = Result<T>>,
    {
        let tab = self.tabs.active()?;
        match self.race_dialog(work).await {
            Err(error) if error.code == Code::Gone && self.has_closed(&tab).await => Ok(if_interrupted),
            outcome => Ok(outcome?.unwrap_or(if_interrupted)),
        }
    }

    /// A closed tab leaves the list a moment after it stops answering; a crashed one stays in it.
    pub(crate) async fn has_closed(&self, tab: &Tab) -> bool {
        let left_the_list = self.tabs.until(|| self.tabs.by_id(tab.id).err());
        let has_left = tokio::time::timeout(std::time::Duration::from_millis(300), left_the_list).await;
        has_left.is_ok_and(|it| it.is_ok()) && self.tabs.active().is_ok()
    }

    pub(crate) async fn answer(&self, dialog: &Dialog, accept: bool) -> Result<()> {
        self.tabs.connection.session(&dialog.session).answer_dialog(accept, &dialog.entry);
        let is_gone = || self.tabs.shared().dialogs.iter().all(|open| open.first_id != dialog.first_id);
        Ok(self.tabs.until(|| is_gone().then_some(())).await?)
    }

    pub(crate) fn dialog_viewport(&self) -> Rect {
        let read = self.tabs.active().map(|tab| tab.state().last_tree.document.viewport).unwrap_or_default();
        let size = self.tabs.shared().settings.viewport.unwrap_or(DEFAULT_VIEWPORT);
        if read.is_empty() { Rect::new(0.0, 0.0, size.width.into(), size.height.into()) } else { read }
    }

    pub(crate) fn dialog_tree(&self, dialog: &Dialog) -> Result<Tree> {
        let (tab, viewport) = (self.tabs.active()?, self.dialog_viewport());
        let state = tab.state();
        let serial = tab.page_serial(&state).unwrap_or(0);
        Ok(match state.last_tree.document.serial == serial {
            true => dialog.over(
                Document { viewport, ..state.last_tree.document.clone() },
                state.last_tree.elements(),
                tab.id,
            ),
            false => dialog.over(
                Document { serial, viewport, url: state.load.url.clone(), ..Document::default() },
                &[],
                tab.id,
            ),
        })
    }
}
