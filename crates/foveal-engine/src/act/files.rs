//! `upload` and `download`.

use foveal_core::element::ElementId;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::surface::Gesture;
use foveal_os::open_file;
use foveal_protocol::command::{Download, Upload};
use foveal_protocol::results::DownloadDetails;
use tokio::time::timeout;

use super::Act;
use super::pointer::{Requirements, press_on, reach};
use super::report::gather_side_effects;

const FILE_FIELDS: &str = "input[type=file]:enabled";

pub async fn upload(act: &mut Act<'_>, upload: &Upload) -> Result<()> {
    // The browser would take any path, and give the page an empty file for a wrong one.
    for path in &upload.files {
        act.exec.progress.on_file(path, open_file).await.map_err(|error| {
            Error::io(format!("read {}", path.display()), error).hint("give the path of a file")
        })?;
    }
    let target = upload.target();
    act.scene().await?;
    if !target.is_given() && offer_files(act, None, upload).await? {
        return Ok(());
    }
    if target.name.is_none() && target.filter.id.is_none() {
        let fields = act.exec.selectors()?.query(&target.css().unwrap_or(FILE_FIELDS.into())).await?;
        if let &[only] = fields.as_slice()
            && offer_files(act, Some(only), upload).await?
        {
            return Ok(());
        }
        if !target.is_given() {
            let code = if fields.is_empty() { Code::NotFound } else { Code::Ambiguous };
            return Err(Error::new(code, format!("the page has {} file fields", fields.len()))
                .hint("name the field, or the button that asks for a file, with --target"));
        }
    }
    let reached = reach(act, target, Requirements::PRESS).await?;
    if offer_files(act, Some(reached.element().id), upload).await? {
        return Ok(());
    }
    press_on(act, &reached, &Gesture::CLICK).await?;
    act.settle().await?;
    if offer_files(act, None, upload).await? {
        return Ok(());
    }
    Err(Error::new(Code::NotFound, format!("{} was clicked, and asked for no file", reached.element()))
        .hint("name the file field, or the button that opens a file chooser"))
}

/// Gives the files to a field, or with `None` to an open file chooser. Returns whether they were taken.
async fn offer_files(act: &mut Act<'_>, field: Option<ElementId>, upload: &Upload) -> Result<bool> {
    let acted = act.exec.progress.acted();
    let taken = act.dispatch_input(act.exec.files()?.upload(field, &upload.files)).await;
    match taken {
        Ok(true) => act.reply.add_note(format!("the page was given {} file(s)", upload.files.len())),
        _ if acted == Acted::No => act.exec.progress.set_acted(acted),
        _ => {}
    }
    taken
}

pub async fn download(act: &mut Act<'_>, download: &Download) -> Result<()> {
    let (files, progress) = (act.exec.files()?, act.exec.progress);
    let reached = reach(act, download.target(), Requirements::PRESS).await?;
    let earlier = files.expect_download(download.out.as_deref())?;
    press_on(act, &reached, &Gesture::CLICK).await?;
    let has_left = act.settled_scene().await?.tree.document.url != reached.scene.tree.document.url;
    if has_left && files.save_shown_file().await? {
        act.reply
            .add_note("the click only showed the file, so it was saved from the tab, which still shows it");
    }
    progress.wait_for(format!("a download to start and end after the click on {}", reached.element()));
    let Ok(ended) = timeout(progress.left(), files.await_download(earlier)).await else {
        // What the page logged may say why none came.
        gather_side_effects(act).await;
        let error = progress.timed_out();
        return Err(if has_left { error.hint("the click opened another page: `read` it") } else { error });
    };
    ended?;
    act.settled = None;
    gather_side_effects(act).await;
    let last = act.result.side_effects.downloads.last().cloned();
    act.result.details = DownloadDetails { path: last.as_ref().and_then(|it| it.path.clone()) }.into();
    match last.and_then(|it| it.cause) {
        Some(cause) => Err(Error::new(Code::Io, format!("the download failed: {cause}"))
            .hint("see what the page or that file says; then try again, or give another --out")),
        None => Ok(()),
    }
}
