//! The browser as the engine sees it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Key};
use foveal_core::surface::{
    Aim, Capture, Caret, Choice, Delivery, Gesture, Intent, Patience, Surface, View, Window,
};
use foveal_core::text::excerpt;
use foveal_core::tree::Tree;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::Browser;
use crate::cdp::BROWSER;
use crate::tab::TargetInfo;
use crate::world::LocalId;

#[async_trait]
impl Surface for Browser {
    async fn read(&self) -> Result<Arc<Tree>> {
        self.tab.read().await.map(Arc::new)
    }

    async fn windows(&self) -> Result<Vec<Window>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Described {
            target_info: TargetInfo,
        }
        let params = json!({"targetId": self.tab.target});
        let Described { target_info } = self.connection.call(BROWSER, "Target.getTargetInfo", params).await?;
        Ok(vec![Window { id: 1, title: target_info.title, url: target_info.url, active: true }])
    }

    async fn view(&self) -> Result<View> {
        self.tab.view().await
    }

    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture> {
        self.tab.capture(view, region, zoom).await
    }

    async fn canvas(&self, id: ElementId) -> Result<Option<Capture>> {
        self.tab.canvas(id).await
    }

    async fn await_change(&self, longest: Duration) -> Result<()> {
        let changed = self.tab.call_main::<()>("awaitChange", json!([longest.as_millis() as u64]));
        // A page that may run no script has no timers either.
        timeout(longest * 2, changed).await.map_or(Ok(()), |changed| changed.map(drop))
    }

    async fn begin_action(&self) -> Result<()> {
        self.tab.begin_action().await
    }

    async fn settle(&self, patience: Patience) -> Result<bool> {
        self.tab.settle(patience).await
    }

    fn end_action(&self) {
        self.tab.end_action();
    }

    async fn reveal(&self, id: ElementId) -> Result<()> {
        self.tab.call_on(id, "reveal", json!(["center"])).await
    }

    async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<Aim> {
        self.tab.aim(id, intent, crop).await
    }

    async fn point(&self, at: Point, gesture: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery> {
        self.tab.point(at, gesture, meant_for).await
    }

    async fn press(&self, chord: &Chord) -> Result<()> {
        self.tab.press(chord).await
    }

    async fn type_text(&self, text: &str) -> Result<()> {
        self.tab.type_text(text).await
    }

    async fn insert_text(&self, text: &str) -> Result<()> {
        self.tab.insert_text(text).await
    }

    async fn focus(&self, id: ElementId, caret: Caret) -> Result<bool> {
        self.tab.call_on(id, "focus", json!([caret])).await
    }

    async fn commit(&self, id: ElementId) -> Result<()> {
        self.tab.call_on(id, "commit", json!([])).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        self.tab.call_on(id, "fieldValue", json!([])).await
    }

    async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        self.tab.call_on(id, "assign", json!([value])).await
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        self.tab.call_on(id, "choices", json!([])).await
    }

    async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()> {
        // On macOS an arrow key opens the list instead.
        if let (&[position], false) = (positions, cfg!(target_os = "macos")) {
            if let Some(is_down) = self.tab.call_on::<Option<bool>>(id, "stepUpTo", json!([position])).await?
            {
                self.tab.press(&if is_down { Key::ArrowDown } else { Key::ArrowUp }.into()).await?;
                // The change may well have replaced the list, or the page.
                return self.tab.call_on(id, "finishStep", json!([position])).await.or(Ok(()));
            }
        }
        self.tab.call_on(id, "choose", json!([positions])).await
    }

    async fn query(&self, selector: &str) -> Result<Vec<ElementId>> {
        #[derive(Deserialize)]
        struct Found {
            ids: Vec<LocalId>,
            issued: LocalId,
        }
        let tab = &self.tab;
        // A read first, to learn of frames and shadow trees.
        tab.read().await?;
        let worlds: Vec<_> = tab.state().frames.iter().map(|frame| frame.world.clone()).collect();
        let mut ids = Vec::new();
        for world in worlds {
            let Ok(found) = tab.call::<Option<Found>>(&world, "query", json!([selector])).await else {
                continue;
            };
            let found = found.ok_or_else(|| {
                Error::bad_input(
                    format!("{} is not a CSS selector", excerpt(selector)),
                    "write one such as #id, .class or a[href]",
                )
            })?;
            world.cover(found.issued, &*tab.ids)?;
            ids.extend(found.ids.into_iter().filter_map(|local| world.global(local)));
        }
        Ok(ids)
    }

    async fn navigate(&self, url: &str) -> Result<()> {
        self.tab.navigate(url).await
    }

    async fn evaluate(&self, script: &str) -> Result<Value> {
        self.tab.evaluate(script).await
    }
}
