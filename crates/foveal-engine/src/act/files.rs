//! `upload` and `download`.

use foveal_core::element::ElementId;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::surface::Gesture;
use foveal_os::open_file;
use foveal_protocol::command::{Download, Upload};
use foveal_protocol::results::DownloadDetails;
use tokio::time::timeout;

use super::Act;
use super::pointer::Requirements;

const FILE_FIELDS: &str = "input[type=file]:enabled";

impl Act<'_> {
    pub async fn upload(&mut self, upload: &Upload) -> Result<()> {
        // The browser would take any path, and give the page an empty file for a wrong one.
        for path in &upload.files {
            self.exec.progress.on_file(path, open_file).await.map_err(|error| {
                Error::io(format!("read {}", path.display()), error).hint("give the path of a file")
            })?;
        }
        let target = upload.target();
        self.scene().await?;
        if !target.is_given() && self.offer_files(None, upload).await? {
            return Ok(());
        }
        if target.name.is_none() && target.filter.id.is_none() {
            let fields = self.exec.selectors()?.query(&target.css().unwrap_or(FILE_FIELDS.into())).await?;
            if let &[only] = fields.as_slice()
                && self.offer_files(Some(only), upload).await?
            {
                return Ok(());
            }
            if !target.is_given() {
                let code = if fields.is_empty() { Code::NotFound } else { Code::Ambiguous };
                return Err(Error::new(code, format!("the page has {} file fields", fields.len()))
                    .hint("name the field, or the button that asks for a file, with --target"));
            }
        }
        let reached = self.reach(target, Requirements::PRESS).await?;
        if self.offer_files(Some(reached.element().id), upload).await? {
            return Ok(());
        }
        self.press_on(&reached, target, &Gesture::CLICK).await?;
        self.settle().await?;
        if self.offer_files(None, upload).await? {
            return Ok(());
        }
        Err(Error::new(Code::NotFound, format!("{} was clicked, and asked for no file", reached.element()))
            .hint("name the file field, or the button that opens a file chooser"))
    }

    /// Whether the files were taken.
    async fn offer_files(&mut self, field: Option<ElementId>, upload: &Upload) -> Result<bool> {
        let acted = self.exec.progress.acted();
        let taken = self.dispatch_input(self.exec.files()?.upload(field, &upload.files)).await;
        match taken {
            Ok(true) => self.reply.add_note(format!("the page was given {} file(s)", upload.files.len())),
            _ if acted == Acted::No => self.exec.progress.set_acted(acted),
            _ => {}
        }
        taken
    }

    pub async fn download(&mut self, download: &Download) -> Result<()> {
        let (files, progress) = (self.exec.files()?, self.exec.progress);
        let reached = self.reach(download.target(), Requirements::PRESS).await?;
        let earlier = files.expect_download(download.out.as_deref())?;
        self.press_on(&reached, download.target(), &Gesture::CLICK).await?;
        self.settle().await?;
        let has_left = self.scene().await?.tree.document.url != reached.scene.tree.document.url;
        if has_left && files.save_shown_file().await? {
            self.reply.add_note(
                "the click only showed the file, so it was saved from the tab, which still shows it",
            );
        }
        progress.wait_for(format!("a download to start and end after the click on {}", reached.element()));
        let Ok(ended) = timeout(progress.left(), files.await_download(earlier)).await else {
            // What the page logged may say why none came.
            self.gather_side_effects().await;
            let error = progress.timed_out();
            return Err(if has_left {
                error.hint("the click opened another page: `read` it")
            } else {
                error
            });
        };
        ended?;
        self.settled = None;
        self.gather_side_effects().await;
        let last = self.result.side_effects.downloads.last().cloned();
        self.result.details = DownloadDetails { path: last.as_ref().and_then(|it| it.path.clone()) }.into();
        match last.and_then(|it| it.cause) {
            Some(cause) => Err(Error::new(Code::Io, format!("the download failed: {cause}"))
                .hint("see what the page or that file says; then try again, or give another --out")),
            None => Ok(()),
        }
    }
}
