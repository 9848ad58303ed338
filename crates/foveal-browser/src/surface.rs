//! Implements `Surface`. Each call goes to the active tab, or to the native dialog that blocks it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::invisible::{remove_invisible, without_invisible};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::surface::{
    self, Button, Capture, Caret, Choice, ConsoleLevel, Delivery, Dom, Fields, Files, Gesture,
    HistoryNavigation, HitTest, Input, Insertion, Inspection, Intent, Navigation, NeededInput, Picker,
    Scripting, SettleTimeouts, SideEffects, Surface, TabInfo, TextSelection, Typing, UploadOutcome, View,
};
use foveal_core::text::excerpt;
use foveal_core::tree::Tree;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use crate::Browser;
use crate::cdp::CdpError;
use crate::page::dialog::Part;
use crate::page::downloads::{Downloads, GRID_CANNOT_DOWNLOAD};
use crate::page::permissions::LONGEST_FOR_A_POPUP;
use crate::page::tab::Tab;
use crate::page::tabs::Tabs;

/// Waits for the popups that the action opened to load.
async fn settle_popups(tabs: &Tabs, cap: Instant) -> Result<()> {
    let tab = tabs.active()?;
    let popups = std::mem::take(&mut tab.state().popups_asked_for);
    let opened = tabs.until(|| (tabs.newly_opened().len() >= popups).then_some(()));
    // A blocked popup never opens.
    let _ = timeout(LONGEST_FOR_A_POPUP, opened).await;
    for popup in tabs.newly_opened() {
        let _ = timeout_at(cap, popup.call_main::<Value>("view", json!([]))).await;
        let _ = timeout_at(cap, popup.loaded()).await;
        tabs.activate(&tab);
    }
    Ok(())
}

#[async_trait]
impl Surface for Browser {
    fn noun(&self) -> &'static str {
        "the page"
    }

    async fn read(&self) -> Result<Arc<Tree>> {
        match self.race_dialog(self.tab()?.read()).await? {
            Ok(tree) => Ok(tree),
            Err(dialog) => self.dialog_tree(&dialog).map(Arc::new),
        }
    }

    async fn side_effects(&self) -> SideEffects {
        let mut side_effects = self.tabs.side_effects().await;
        let Ok(tab) = self.tab() else { return side_effects };
        let mut state = tab.state();
        side_effects.flashed = std::mem::take(&mut state.transient_messages);
        side_effects.flashed.iter_mut().for_each(remove_invisible);
        if state.chooser.as_mut().is_some_and(|it| std::mem::take(&mut it.is_unreported)) {
            side_effects.remarks.push("the page asks for a file: give it one with `upload FILE`".into());
        }
        side_effects
    }

    async fn view(&self) -> Result<View> {
        Ok(self.race_dialog(self.tab()?.view()).await?.unwrap_or_else(|dialog| {
            let viewport = self.dialog_viewport();
            View { viewport, page: viewport, scale: 1.0, stamp: dialog.to_string(), document: None }
        }))
    }

    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture> {
        let captured = self.race_dialog(self.tab()?.capture(view, region, zoom)).await?;
        captured.or_else(|dialog| match view.document {
            // The dialog opened after the page was measured.
            Some(_) => Err(Error::replaced()),
            None => dialog.picture(self.dialog_viewport()),
        })
    }

    async fn await_change(&self, longest: Duration) -> Result<()> {
        if self.dialog().is_some() {
            let _ = timeout(longest, self.tabs.until(|| self.dialog().is_none().then_some(()))).await;
            return Ok(());
        }
        let tab = self.tab()?;
        let changed = self.as_input((), tab.call_main("awaitChange", json!([longest.as_millis() as u64])));
        // A page that may run no script has no timers either.
        timeout(longest * 2, changed).await.unwrap_or(Ok(()))
    }

    fn tabs(&self) -> Option<&dyn surface::Tabs> {
        Some(self)
    }

    fn navigation(&self) -> Option<&dyn Navigation> {
        Some(self)
    }

    fn files(&self) -> Option<&dyn Files> {
        Some(self)
    }

    fn dom(&self) -> Option<&dyn Dom> {
        Some(self)
    }

    fn text_selection(&self) -> Option<&dyn TextSelection> {
        Some(self)
    }

    fn scripting(&self) -> Option<&dyn Scripting> {
        Some(self)
    }
}

#[async_trait]
impl Input for Browser {
    async fn begin_action(&self) -> Result<()> {
        self.edit_dialog(|dialog| dialog.is_unexpected = false);
        if self.tabs.shared().has_a_user {
            let front = self.tabs.connection.users_front_tab(&self.tab()?.target).await?;
            self.tabs.shared().users_front_tab = front;
        }
        self.tab()?.begin_watching();
        self.race_dialog(self.tab()?.begin_action()).await.map(drop)
    }

    async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool> {
        let (cap, begun) = (Instant::now() + timeouts.cap, self.tabs.shared().downloads.reported);
        let tab = self.tab()?;
        let settling = async {
            let is_settled = tab.settle(timeouts).await?;
            settle_popups(&self.tabs, cap).await?;
            let asked_for = std::mem::take(&mut tab.state().downloads_asked_for);
            let downloaded = self.tabs.until(|| {
                let downloads = &self.tabs.shared().downloads;
                (!self.tabs.is_ours || (downloads.begun >= begun + asked_for && !downloads.is_running()))
                    .then_some(())
            });
            Ok(timeout_at(cap, downloaded).await.is_ok() && is_settled)
        };
        self.as_input(true, settling).await
    }

    fn end_action(&self) {
        // A script that a dialog blocks is still part of the action, and resumes once the dialog is answered.
        if let (Ok(tab), None) = (self.tab(), self.dialog()) {
            tab.end_action();
        }
    }

    async fn reveal(&self, id: ElementId) -> Result<()> {
        self.on_page(self.tab()?.call_on(id, "reveal", json!(["center"]))).await
    }

    async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest> {
        self.race_dialog(self.tab()?.aim(id, intent, crop)).await?.or_else(|dialog| {
            let middle = dialog.part(id).and_then(|part| dialog.middle_of(part, self.dialog_viewport()));
            middle.map(HitTest::At).ok_or_else(|| dialog.blocking_error())
        })
    }

    async fn point(&self, at: Point, gesture: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery> {
        let Some(dialog) = self.dialog() else {
            return self.as_input(Delivery::Delivered, self.tab()?.point(at, gesture, meant_for)).await;
        };
        self.require_no_unexpected_dialog()?;
        // A dialog that opened after the hit test must not get a press that was meant for the page.
        let part = dialog
            .part_at(at, self.dialog_viewport())
            .filter(|_| meant_for.is_none_or(|id| dialog.part(id).is_some()));
        match (part, gesture) {
            (Some(part @ (Part::Accept | Part::Dismiss)), Gesture::Click { button: Button::Left, .. }) => {
                self.answer(&dialog, part == Part::Accept).await?;
            }
            (Some(_), Gesture::Click { .. } | Gesture::Hover) => {}
            _ => return Err(dialog.blocking_error()),
        }
        Ok(Delivery::Delivered)
    }

    async fn press(&self, chord: &Chord) -> Result<()> {
        self.require_no_unexpected_dialog()?;
        match self.edit_dialog(|dialog| (dialog.press(chord), dialog.clone())) {
            Some((Some(accept), dialog)) => self.answer(&dialog, accept).await,
            Some(_) => Ok(()),
            None => self.as_input((), self.tab()?.press(chord)).await,
        }
    }

    async fn hold_keys(&self, keys: &[Modifier]) -> Result<()> {
        self.on_page(self.tab()?.hold_keys(keys)).await
    }

    async fn type_text(&self, typing: &Typing<'_>) -> Result<()> {
        match self.edit_dialog(|dialog| dialog.enter(typing.text)) {
            Some(()) => Ok(()),
            None => self.on_page(self.tab()?.type_text(typing)).await,
        }
    }

    async fn insert_text(&self, id: ElementId, text: &str, how: Insertion) -> Result<bool> {
        match self.edit_dialog(|dialog| dialog.enter(text)) {
            Some(()) => Ok(true),
            None => self.as_input(true, self.tab()?.insert_text(id, text, how)).await,
        }
    }
}

#[async_trait]
impl Fields for Browser {
    async fn focus(&self, id: ElementId, caret: Caret) -> Result<bool> {
        if self.dialog_with_field(id).is_some() {
            return Ok(self.edit_dialog(|dialog| dialog.is_selected = caret != Caret::End).is_some());
        }
        self.on_page(self.tab()?.call_on(id, "focus", json!([caret]))).await
    }

    async fn commit(&self, id: ElementId) -> Result<()> {
        self.as_input((), self.tab()?.call_on(id, "commit", json!([]))).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        match self.dialog_with_field(id) {
            Some(dialog) => Ok(dialog.prompt_text),
            None => self.on_page(self.tab()?.field_value(id)).await,
        }
    }

    async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        self.as_input(true, self.tab()?.assign(id, value)).await
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        let mut choices: Vec<Choice> = self.on_page(self.tab()?.call_on(id, "choices", json!([]))).await?;
        choices.iter_mut().for_each(|choice| remove_invisible(&mut choice.label));
        Ok(choices)
    }

    async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()> {
        self.as_input((), self.tab()?.choose(id, positions)).await
    }
}

#[async_trait]
impl surface::Tabs for Browser {
    async fn list_tabs(&self) -> Result<Vec<TabInfo>> {
        self.tab()?;
        let tabs = self.tabs.shared().tabs.clone();
        let described = self.tabs.describe(tabs).await;
        if self.is_alive() { Ok(described) } else { Err(CdpError::Gone.into()) }
    }

    async fn activate(&self, window: u64) -> Result<()> {
        let tab = self.tabs.by_id(window)?;
        self.tabs.activate(&tab);
        Ok(())
    }

    async fn close_tab(&self, window: u64) -> Result<()> {
        let tab = self.tabs.by_id(window)?;
        if self.tabs.shared().tabs.len() == 1 {
            return Err(Error::bad_input("it is the session's only tab", "`close` ends the session"));
        }
        self.require_no_dialog()?;
        // This acts like the close button, so that a page with unsaved work can ask first.
        tab.session.request_close();
        let closed =
            self.tabs.until(|| self.dialog().map(Some).or(self.tabs.by_id(window).err().map(|_| None)));
        match timeout(Duration::from_secs(2), closed).await {
            Ok(Ok(Some(dialog))) => return Err(dialog.blocking_error()),
            Ok(closed) => drop(closed?),
            Err(_) => self.tabs.discard(&tab).await,
        }
        Ok(())
    }
}

#[async_trait]
impl Navigation for Browser {
    async fn navigate(&self, url: &str) -> Result<()> {
        self.as_navigation(self.tab()?.navigate(url)).await.map_err(|it| self.explain_for_a_snap(url, it))
    }

    async fn navigate_history(&self, way: HistoryNavigation) -> Result<()> {
        self.as_navigation(self.tab()?.navigate_history(way)).await
    }
}

#[async_trait]
impl Files for Browser {
    async fn upload(&self, field: Option<ElementId>, files: &[PathBuf]) -> Result<bool> {
        self.require_no_dialog()?;
        let files = self.readable(files).await?;
        self.as_input(true, self.tab()?.upload(field, &files, self.remote_host.as_deref())).await
    }

    async fn drop_files(&self, on: ElementId, at: Point, files: &[PathBuf]) -> Result<bool> {
        self.require_no_dialog()?;
        let files = self.readable(files).await?;
        self.as_input(true, self.tab()?.drop_files(on, at, &files, self.remote_host.as_deref())).await
    }

    async fn upload_outcome(&self) -> Result<UploadOutcome> {
        self.as_input(UploadOutcome::Unknown, self.tab()?.upload_outcome()).await
    }

    fn expect_download(&self, to: Option<&Path>) -> Result<usize> {
        if self.remote_host.is_some() {
            return Err(Error::new(Code::Unsupported, GRID_CANNOT_DOWNLOAD)
                .hint("run this step without --grid, or fetch the file with `eval`"));
        } else if !self.tabs.is_ours {
            let message = "someone else's browser keeps its downloads to itself";
            return Err(Error::new(Code::Unsupported, message)
                .hint("`click` it, and look in that browser's downloads folder"));
        }
        let documents = self.tabs.documents().iter().map(|(_, world)| world.serial).collect();
        let downloads = &mut self.tabs.shared().downloads;
        (downloads.next_destination, downloads.expected) =
            (to.map(Path::to_owned), Some((downloads.begun, documents)));
        Ok(downloads.begun)
    }

    async fn save_shown_file(&self) -> Result<bool> {
        for (tab, world) in self.tabs.documents() {
            let is_new = {
                let Downloads { expected, begun, .. } = &mut self.tabs.shared().downloads;
                expected
                    .as_mut()
                    .is_some_and(|(earlier, known)| earlier == begun && known.insert(world.serial))
            };
            let save = async { Ok(tab.call(&world, "saveShownFile", json!([])).await.unwrap_or(false)) };
            if is_new && self.on_page(save).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn await_download(&self, earlier: usize) -> Result<()> {
        let has_ended = || {
            Some(&self.tabs.shared().downloads).filter(|it| it.begun > earlier && !it.is_running()).map(drop)
        };
        self.tab()?;
        self.on_page(async { Ok(self.tabs.until(has_ended).await?) }).await
    }

    async fn pdf(&self, landscape: bool) -> Result<Vec<u8>> {
        self.on_page(self.tab()?.pdf(landscape)).await
    }
}

#[async_trait]
impl Dom for Browser {
    async fn query(&self, selector: &str) -> Result<Vec<ElementId>> {
        self.on_page(self.tab()?.query(selector)).await
    }

    async fn needed_input(&self, id: ElementId, text: &str) -> NeededInput {
        let asked = async { self.tab()?.call_on(id, "neededInput", json!([text])).await };
        self.on_page(asked).await.unwrap_or(NeededInput::ALL)
    }

    fn has_only_changed_text(&self, tree: &Tree) -> bool {
        let is_unchanged = |tab: Arc<Tab>| {
            let state = tab.state();
            let serial = Some(tree.document.serial);
            // Another client's read may have taken in changes that this tree lacks.
            let is_current = state.last_tree.document.revision == tree.document.revision;
            is_current
                && state.only_text_changed_in == serial
                && tab.page_serial(&state) == serial
                && state.frames.len() == 1
        };
        self.dialog().is_none() && self.tab().is_ok_and(is_unchanged)
    }

    async fn has_hidden(&self, name: &str) -> bool {
        let Ok(tab) = self.tab() else { return false };
        self.on_page(tab.call_main("hasHidden", json!([name]))).await.unwrap_or(false)
    }

    async fn source_texts_with(&self, value: &str) -> Vec<String> {
        self.on_page(async { Ok(self.tab()?.source_texts_with(value).await) }).await.unwrap_or_default()
    }

    async fn shown_html(&self, element: Option<ElementId>) -> Result<String> {
        let mut html = self.on_page(self.tab()?.shown_html(element)).await?;
        remove_invisible(&mut html);
        Ok(html)
    }

    async fn inspect(&self, id: ElementId, styles: &[String]) -> Result<Inspection> {
        let found: Result<Inspection, String> =
            self.on_page(self.tab()?.call_on(id, "inspectElement", json!([styles]))).await?;
        found.map_err(|name| {
            Error::bad_input(
                format!("{} is not a CSS property", excerpt(&name)),
                "give one such as font-size, or --custom",
            )
        })
    }

    fn unresized_zoom(&self) -> Result<f64> {
        self.tab()?.unresized_zoom()
    }

    async fn open_picker(&self, id: ElementId) -> Result<Option<Picker>> {
        self.on_page(self.tab()?.call_on(id, "openPicker", json!([]))).await
    }

    async fn scroll_to(&self, id: ElementId, offset: Point) -> Result<()> {
        self.on_page(self.tab()?.call_on(id, "setScrollOffset", json!([offset]))).await
    }

    async fn scroll_without_wheel(&self, id: ElementId, at: Point, by: Point) -> Result<bool> {
        self.on_page(self.tab()?.call_on(id, "scrollWithoutWheel", json!([at, by]))).await
    }

    async fn notices_scrolling(&self, id: ElementId) -> bool {
        let asked = async { self.tab()?.call_on(id, "noticesScrolling", json!([])).await };
        self.on_page(asked).await.unwrap_or(true)
    }

    async fn canvas(&self, id: ElementId) -> Result<Option<Capture>> {
        self.on_page(self.tab()?.canvas(id)).await
    }

    async fn press_unplaced(&self, id: ElementId) -> Result<()> {
        self.require_no_dialog()?;
        self.as_input((), self.tab()?.call_on(id, "activate", json!([]))).await
    }

    async fn was_drop_refused(&self, dragged: ElementId) -> bool {
        let ask = async { self.tab()?.call_on(dragged, "wasDropRefused", json!([])).await };
        self.on_page(ask).await.unwrap_or(false)
    }

    async fn opaque_cover_of(&self, id: ElementId, words: Option<&str>) -> Result<Option<String>> {
        let tab = self.tab()?;
        let in_any_frame = async {
            for (position, (world, local)) in tab.path_to(id)?.into_iter().enumerate() {
                let args = json!([local, words.filter(|_| position == 0)]);
                if let Some(cover) = tab.call::<Option<String>>(&world, "opaqueCoverOf", args).await? {
                    return Ok(Some(without_invisible(&cover).into_owned()));
                }
            }
            Ok(None)
        };
        // The page cannot answer while a native dialog is open.
        self.as_input(None, in_any_frame).await
    }

    async fn draw_lazy_content(&self, longest: Duration) -> Result<bool> {
        self.as_input(true, self.tab()?.draw_lazy_content(longest)).await
    }

    fn release_lazy_content(&self) {
        self.tab().iter().for_each(|tab| tab.release_lazy_content());
    }

    fn has_document_of(&self, id: ElementId) -> bool {
        // A dialog stops the page, and its own elements belong to no document.
        let has_element =
            || self.tab().is_ok_and(|tab| tab.state().worlds.values().any(|it| it.local(id).is_some()));
        self.dialog().is_some() || has_element()
    }
}

#[async_trait]
impl TextSelection for Browser {
    async fn selectable_text(&self, id: ElementId) -> Result<String> {
        self.on_page(self.tab()?.call_on(id, "selectableText", json!([]))).await
    }

    async fn select_range(&self, id: ElementId, range: Range<usize>) -> Result<bool> {
        self.on_page(self.tab()?.call_on(id, "selectRange", json!([range.start, range.end]))).await
    }

    async fn selected_text(&self, id: ElementId) -> Result<Option<String>> {
        self.on_page(self.tab()?.call_on(id, "selectedText", json!([]))).await
    }
}

#[async_trait]
impl Scripting for Browser {
    async fn evaluate(&self, script: &str) -> Result<Value> {
        self.require_no_dialog()?;
        let evaluated = self.race_dialog(self.tab()?.evaluate(script)).await?;
        Ok(evaluated.unwrap_or_else(|dialog| {
            self.remark(format!("the script is held by {dialog}, so it has no result"));
            Value::Null
        }))
    }

    async fn console(&self, least: ConsoleLevel, all: bool) -> Result<Vec<String>> {
        Ok(self.tabs.shared().console_log.list(least, all))
    }
}
