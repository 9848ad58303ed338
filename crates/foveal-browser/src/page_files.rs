//! Files into and out of a page: uploads, its HTML as shown, and PDF.

use std::path::PathBuf;

use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use serde_json::{Value, json};

use crate::Browser;
use crate::capture::decoded;
use crate::cdp::Event;
use crate::tab::Tab;

/// A file chooser that the page has opened, and that foveal has kept from appearing.
pub struct FileChooser {
    session: String,
    /// The protocol's reference to the file input.
    field: Value,
    takes_many: bool,
    pub is_unreported: bool,
}

impl FileChooser {
    pub fn from_event(event: &Event) -> Option<Self> {
        let params: Value = event.params()?;
        let field = json!({"backendNodeId": params["backendNodeId"].as_u64()?});
        Some(Self {
            session: event.session.to_owned(),
            field,
            takes_many: params["mode"] == "selectMultiple",
            is_unreported: true,
        })
    }
}

impl Tab {
    /// Intercepts choosers. It is on only during an action, so that a person still gets the real chooser.
    pub fn intercept_file_choosers(&self, enabled: bool) {
        for session in self.sessions() {
            self.connection.post(&session, "Page.setInterceptFileChooserDialog", json!({"enabled": enabled}));
        }
    }

    pub async fn upload(
        &self,
        field: Option<ElementId>,
        files: &[PathBuf],
        browser: &Browser,
    ) -> Result<bool> {
        let waiting = self.state().chooser.take();
        let chooser = match field {
            Some(id) => self.chooser_for(id).await?,
            None => waiting,
        };
        let Some(FileChooser { session, mut field, takes_many, .. }) = chooser else { return Ok(false) };
        if files.len() > 1 && !takes_many {
            return Err(Error::bad_input(
                format!("the field takes one file, and {} were given", files.len()),
                "give one",
            ));
        }
        field["files"] = json!(browser.reachable_paths(files).await?);
        self.state().requests.note_input();
        self.connection.run(&session, "DOM.setFileInputFiles", field).await?;
        Ok(true)
    }

    async fn chooser_for(&self, id: ElementId) -> Result<Option<FileChooser>> {
        let Some(takes_many) = self.call_on(id, "takesManyFiles", json!([])).await? else { return Ok(None) };
        let (world, local) = self.path_to(id)?.swap_remove(0);
        let field =
            json!({"objectId": self.run_in(&world, &format!("foveal.element({local})")).await?.object_id});
        Ok(Some(FileChooser { session: world.session.clone(), field, takes_many, is_unreported: false }))
    }

    /// Returns the visible HTML of an element, or of the page followed by its frames.
    pub async fn shown_html(&self, element: Option<ElementId>) -> Result<String> {
        if let Some(id) = element {
            return self.call_on(id, "shownHtml", json!([])).await;
        }
        self.read().await?;
        let frames = self.state().frames.clone();
        let mut parts = Vec::new();
        for frame in frames {
            parts.push(self.call::<String>(&frame.world, "shownHtml", json!([null])).await?);
        }
        parts.retain(|part| !part.trim().is_empty());
        Ok(parts.join("<hr>"))
    }

    pub async fn source_texts_with(&self, value: &str) -> Vec<String> {
        let frames = self.state().frames.clone();
        let calls = frames
            .iter()
            .map(|frame| self.call::<Vec<String>>(&frame.world, "sourceTextsWith", json!([value])));
        futures_util::future::join_all(calls).await.into_iter().flatten().flatten().collect()
    }

    pub async fn pdf(&self, landscape: bool) -> Result<Vec<u8>> {
        let params = json!({"landscape": landscape, "printBackground": true, "preferCSSPageSize": true});
        let printed: Value = self.connection.call(&self.session, "Page.printToPDF", params).await?;
        Ok(decoded(printed["data"].as_str().unwrap_or_default())?)
    }
}
