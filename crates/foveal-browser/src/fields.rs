//! Finding fields by selector, and choosing in native lists.

use std::sync::Arc;

use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::keys::Key;
use foveal_core::text::excerpt;
use serde::Deserialize;
use serde_json::json;

use crate::tab::Tab;
use crate::world::LocalId;

impl Tab {
    pub async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()> {
        // On macOS an arrow key opens the list instead.
        if let (&[position], false) = (positions, cfg!(target_os = "macos"))
            && let Some(is_down) = self.call_on::<Option<bool>>(id, "stepUpTo", json!([position])).await?
        {
            self.press(&if is_down { Key::ArrowDown } else { Key::ArrowUp }.into()).await?;
            // The change may well have replaced the list, or the page.
            return self.call_on(id, "finishStep", json!([position])).await.or(Ok(()));
        }
        self.call_on(id, "choose", json!([positions])).await
    }

    pub async fn query(&self, selector: &str) -> Result<Vec<ElementId>> {
        #[derive(Deserialize)]
        struct Found {
            ids: Vec<LocalId>,
            issued: LocalId,
        }
        let tab = self;
        // A read first, to learn of frames and shadow trees.
        tab.read().await?;
        let worlds: Vec<_> = tab.state().frames.iter().map(|frame| frame.world.clone()).collect();
        let mut ids = Vec::new();
        for world in worlds {
            let Ok(found) = tab.call::<Option<Found>>(&world, "query", json!([selector])).await else {
                // The document that has replaced this one may hold matches of its own.
                tab.read().await?;
                if !tab.state().frames.iter().any(|frame| Arc::ptr_eq(&frame.world, &world)) {
                    return Box::pin(tab.query(selector)).await;
                }
                continue;
            };
            let found = found.ok_or_else(|| {
                Error::bad_input(
                    format!("{} is not a CSS selector", excerpt(selector)),
                    "write one such as #id, .class or a[href]",
                )
            })?;
            world.allocate_ids(found.issued, &*tab.ids)?;
            ids.extend(found.ids.into_iter().filter_map(|local| world.global(local)));
        }
        Ok(ids)
    }
}
