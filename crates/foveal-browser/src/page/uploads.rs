//! Gives files to a page, through a field, a chooser or a drop, and finds out whether it kept them.

use std::path::PathBuf;
use std::time::Duration;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::geometry::Point;
use foveal_core::surface::UploadOutcome;
use futures_util::future::{join_all, try_join_all};
use serde_json::json;
use tokio::time::sleep;

use super::tab::Tab;
use crate::RemoteHost;
use crate::cdp::{DragStage, FileInput};

/// A drop zone may appear only once something is dragged over the page.
const TIME_FOR_A_DROP_ZONE: Duration = Duration::from_millis(50);

/// A file chooser that the page has opened, and that foveal has kept from appearing.
pub struct FileChooser {
    pub input: FileInput,
    pub is_unreported: bool,
}

/// Returns the paths that the files have on the browser's machine.
async fn paths_for_browser(files: &[PathBuf], remote_host: Option<&dyn RemoteHost>) -> Result<Vec<PathBuf>> {
    match remote_host {
        Some(_) if files.iter().any(|it| it.is_dir()) => {
            Err(Error::new(Code::Unsupported, "a grid takes files, and no folder")
                .hint("run this step without --grid"))
        }
        Some(host) => try_join_all(files.iter().map(|file| host.upload(file))).await,
        None => Ok(files.to_vec()),
    }
}

impl Tab {
    /// Intercepts choosers. It is on only during an action, so that a person still gets the real chooser.
    pub fn intercept_file_choosers(&self, enabled: bool) {
        for session in self.sessions() {
            self.connection.session(&session).intercept_file_choosers(enabled);
        }
    }

    pub async fn upload(
        &self,
        field: Option<ElementId>,
        files: &[PathBuf],
        remote_host: Option<&dyn RemoteHost>,
    ) -> Result<bool> {
        let waiting = self.state().chooser.as_ref().map(|it| it.input.clone());
        let input = match field {
            Some(id) => {
                // A chooser that something else has opened must not get these files.
                self.state().chooser = None;
                self.file_input(id).await?
            }
            None => waiting,
        };
        let Some(input) = input else { return Ok(false) };
        let facts = match input.facts().await {
            // The chooser's page has gone.
            Err(_) if field.is_none() => return Ok(false),
            facts => facts?,
        };
        let folders = files.iter().filter(|it| it.is_dir()).count();
        refuse_if(
            facts.takes_a_folder && (files.len(), folders) != (1, 1),
            "the field takes one folder",
            "give the path of one",
        )?;
        refuse_if(
            !facts.takes_a_folder && folders > 0,
            "the field takes files, and no folder",
            "give the files that are in it",
        )?;
        let message = format!("the field takes one file, and {} were given", files.len());
        refuse_if(files.len() > 1 && !facts.takes_many, message, "give one")?;

        let files = paths_for_browser(files, remote_host).await?;
        self.ask_hooks("forgetFiles").await;
        {
            let mut state = self.state();
            state.requests.note_input();
            (state.chooser, state.last_file_input) = (None, Some(input.clone()));
        }
        input.set_files(&files, facts.takes_a_folder).await?;
        Ok(true)
    }

    async fn file_input(&self, id: ElementId) -> Result<Option<FileInput>> {
        if !self.call_on(id, "isFileField", json!([])).await? {
            return Ok(None);
        }
        let (world, local) = self.path_to(id)?.swap_remove(0);
        let element = self.element_handle(&world, local).await?;
        Ok(Some(world.context.session.file_input(&element).await?))
    }

    pub async fn drop_files(
        &self,
        on: ElementId,
        at: Point,
        files: &[PathBuf],
        remote_host: Option<&dyn RemoteHost>,
    ) -> Result<bool> {
        let (world, files) =
            (self.path_to(on)?.swap_remove(0).0, paths_for_browser(files, remote_host).await?);
        let at = self.input_point(at).await?;
        self.ask_hooks("forgetFiles").await;
        self.state().last_file_input = None;
        let _scale = self.scale_lock.lock().await;
        self.session.drag_files(DragStage::Enter, at, &files).await?;
        for _ in 0..2 {
            self.session.drag_files(DragStage::Over, at, &files).await?;
            sleep(TIME_FOR_A_DROP_ZONE).await;
        }
        // The browser would open a file that the page does not accept.
        let is_accepted: bool = self.call(&world, "acceptsDrop", json!([])).await?;
        self.state().requests.note_input();
        self.session
            .drag_files(if is_accepted { DragStage::Drop } else { DragStage::Cancel }, at, &files)
            .await?;
        Ok(is_accepted)
    }

    pub async fn upload_outcome(&self) -> Result<UploadOutcome> {
        let input = self.state().last_file_input.take();
        let is_in_its_field = match &input {
            // If the field's document has gone, the page has sent its form.
            Some(input) => input.facts().await.map_or(true, |it| it.shows_files),
            None => false,
        };
        if is_in_its_field || self.ask_hooks("hasUsedAFile").await {
            return Ok(UploadOutcome::Kept);
        }
        if !self.ask_hooks("hasTakenAFile").await {
            return Ok(UploadOutcome::Discarded);
        }
        if self.ask_hooks("isOfAnotherKind").await {
            return Ok(UploadOutcome::WrongKind);
        }
        // A page may empty its field, and keep the files for later. They then outlive a garbage collection.
        join_all(self.sessions().iter().map(|it| self.connection.session(it).collect_garbage())).await;
        Ok(match (self.ask_hooks("holdsAFile").await, input) {
            (true, _) => UploadOutcome::Kept,
            (false, Some(_)) => UploadOutcome::Discarded,
            (false, None) => UploadOutcome::Unknown,
        })
    }

    /// Whether the hooks of any frame answer yes.
    async fn ask_hooks(&self, question: &str) -> bool {
        let frames = self.state().frames.clone();
        let calls = frames.iter().map(|frame| self.call::<bool>(&frame.world, "askHooks", json!([question])));
        join_all(calls).await.into_iter().flatten().any(|is_so| is_so)
    }
}
