//! Races each call against a native dialog, so that nothing waits on a page that cannot answer.

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Result};
use foveal_core::geometry::Rect;
use foveal_core::tree::{Document, Tree};

use super::{Dialog, Part};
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
        self.dialog().filter(|it| it.is_unexpected).map_or(Ok(()), |it| Err(it.blocking_error()))
    }

    /// Does work on the page. Returns a dialog instead if one is open or opens meanwhile.
    pub(crate) async fn race_dialog<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Result<T, Dialog>> {
        self.tabs.close_print_dialogs().await;
        tokio::select! {
            biased;
            dialog = self.tabs.until(|| self.dialog()) => Ok(Err(dialog?)),
            done = work => done.map(Ok),
            failure = self.tabs.keep_closing_print_dialogs() => Err(failure.into()),
        }
    }

    /// Does work that needs the page, and fails if a dialog is open or opens meanwhile.
    pub(crate) async fn on_page<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race_dialog(work).await?.map_err(|dialog| dialog.blocking_error())
    }

    /// Runs a navigation. A leave-page dialog fails it; any other comes from the page that it has reached.
    pub(crate) async fn as_navigation(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.require_no_dialog()?;
        let Err(dialog) = self.race_dialog(work).await? else { return Ok(()) };
        let is_blocked = dialog.asks_before_leaving() || self.tab()?.state().load.is_awaiting_a_server();
        if is_blocked { Err(dialog.blocking_error()) } else { Ok(()) }
    }

    /// Sends input. Returns `if_interrupted` if it opened a dialog or closed its own tab, which is a success.
    pub(crate) async fn as_input<T>(
        &self,
        if_interrupted: T,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let tab = self.tab()?;
        match self.race_dialog(work).await {
            Err(error) if error.code == Code::Gone && self.has_closed(&tab).await => Ok(if_interrupted),
            outcome => Ok(outcome?.unwrap_or(if_interrupted)),
        }
    }

    /// A closed tab leaves the list a moment after it stops answering; a crashed one stays in it.
    async fn has_closed(&self, tab: &Tab) -> bool {
        let left_the_list = self.tabs.until(|| self.tabs.by_id(tab.id).err());
        let has_left = tokio::time::timeout(std::time::Duration::from_millis(300), left_the_list).await;
        has_left.is_ok_and(|it| it.is_ok()) && self.tab().is_ok()
    }

    pub(crate) async fn answer(&self, dialog: &Dialog, accept: bool) -> Result<()> {
        self.tabs.connection.session(&dialog.session).answer_dialog(accept, &dialog.prompt_text);
        let is_gone = || self.tabs.shared().dialogs.iter().all(|open| open.first_id != dialog.first_id);
        Ok(self.tabs.until(|| is_gone().then_some(())).await?)
    }

    pub(crate) fn dialog_viewport(&self) -> Rect {
        let read = self.tab().map(|tab| tab.state().last_tree.document.viewport).unwrap_or_default();
        let size = self.tabs.shared().settings.viewport().unwrap_or(DEFAULT_VIEWPORT);
        if read.is_empty() { Rect::new(0.0, 0.0, size.width.into(), size.height.into()) } else { read }
    }

    pub(crate) fn dialog_tree(&self, dialog: &Dialog) -> Result<Tree> {
        let (tab, viewport) = (self.tab()?, self.dialog_viewport());
        let state = tab.state();
        let serial = tab.page_serial(&state).unwrap_or(0);
        let (last, url) = (&state.last_tree, state.load.url.clone());
        let (document, behind) = match last.document.serial == serial {
            true => (last.document.clone(), last.elements()),
            false => (Document { serial, url, ..Document::default() }, &[][..]),
        };
        Ok(dialog.tree_over(
            Document { viewport, short_ids: tab.ids.short_ids(), ..document },
            behind,
            tab.id,
        ))
    }

    /// Returns the open dialog, if the element is its text field.
    pub(crate) fn dialog_with_field(&self, id: ElementId) -> Option<Dialog> {
        self.dialog().filter(|dialog| dialog.part(id) == Some(Part::Field))
    }
}
