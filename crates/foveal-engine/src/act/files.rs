//! `upload` and `download`.

use std::io;
use std::path::Path;

use foveal_core::element::{Element, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::resolve::Wanted;
use foveal_core::surface::{Gesture, UploadOutcome};
use foveal_os::{files_under, open_file};
use foveal_protocol::command::{Download, Upload};
use foveal_protocol::results::DownloadDetails;
use tokio::time::timeout;

use super::Act;
use super::pointer::{Requirements, press_on, reach};
use super::report::gather_side_effects;
use crate::expect::RECHECK;

const FILE_FIELDS: &str = "input[type=file]:enabled:not([webkitdirectory])";
const FOLDER_FIELDS: &str = "input[type=file]:enabled[webkitdirectory]";

pub async fn upload(act: &mut Act<'_>, upload: &Upload) -> Result<()> {
    // The browser would take any path, and give the page an empty file for a wrong one.
    let mut count = 0;
    for path in &upload.files {
        count += act.exec.progress.on_file(path, count_files).await.map_err(|error| {
            Error::io(format!("read {}", path.display()), error)
                .hint("give the path of a file, or of a folder with files")
        })?;
    }
    let before = act.scene().await?;
    give_files(act, upload).await?;
    let after = act.settled_scene().await?;
    let has_left = after.tree.document.serial != before.tree.document.serial;
    let outcome = if has_left { UploadOutcome::Kept } else { act.exec.files()?.upload_outcome().await? };
    let is_new = |it: &&Element| before.tree.get(it.id).is_none_or(|was| was.text != it.text);
    let mut new_elements = after.tree.elements().iter().filter(is_new);
    let has_alert = new_elements.clone().any(|it| matches!(it.subrole.as_str(), "alert" | "alertdialog"));
    let has_message = new_elements.clone().any(|it| it.role == Role::Txt);
    let is_listed =
        !has_alert && new_elements.any(|it| upload.files.iter().any(|file| lists_file(it.name(), file)));
    match outcome {
        UploadOutcome::WrongKind => {
            return Err(Error::new(Code::ValueMismatch, "the field does not accept this kind of file")
                .hint("the changes may say which kinds it takes"));
        }
        _ if outcome == UploadOutcome::Kept || is_listed => {
            act.reply.add_note(format!("the page was given {count} file(s)"))
        }
        UploadOutcome::Unknown if !has_message => {
            return act.unverified("the page took the drop, and has not read or kept the files");
        }
        _ => {
            return Err(Error::new(Code::ValueMismatch, "the page was given the files, and discarded them")
                .hint("the changes may say why: check their kind, size and number"));
        }
    }
    Ok(())
}

fn count_files(path: &Path) -> io::Result<usize> {
    if !path.is_dir() {
        return open_file(path).map(|_| 1);
    }
    Some(files_under(path)?.len())
        .filter(|&count| count > 0)
        .ok_or_else(|| io::Error::other("it holds no file"))
}

/// Whether a text is the file's name with at most its size, as in a list of attachments. A refusal says more.
fn lists_file(text: &str, file: &Path) -> bool {
    const MOST_OTHER_WORDS: usize = 1;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_a_word =
        |it: &&str| it.chars().filter(|c| c.is_alphabetic()).count() > 2 && !it.starts_with("byte");
    text.contains(&*name)
        && text.replace(&*name, " ").split_whitespace().filter(is_a_word).count() <= MOST_OTHER_WORDS
}

async fn give_files(act: &mut Act<'_>, upload: &Upload) -> Result<()> {
    let (files, target) = (act.exec.files()?, upload.target());
    if !target.is_given() && offer(act, files.upload(None, &upload.files)).await? {
        return Ok(());
    }
    if target.name.is_none() && target.filter.id.is_none() {
        let of_its_kind = if upload.files.iter().any(|it| it.is_dir()) { FOLDER_FIELDS } else { FILE_FIELDS };
        let fields = act.exec.selectors()?.query(&target.css().unwrap_or(of_its_kind.into())).await?;
        if let &[only] = fields.as_slice()
            && offer(act, files.upload(Some(only), &upload.files)).await?
        {
            return Ok(());
        }
        if !target.is_given() {
            let code = if fields.is_empty() { Code::NotFound } else { Code::Ambiguous };
            return Err(Error::new(
                code,
                format!("the page has {} file fields that could take this", fields.len()),
            )
            .hint("name the field, the button that asks for a file or the drop zone with --target"));
        }
    }
    let reached = reach(act, target, Requirements { wanted: Wanted::Upload, ..Requirements::PRESS }).await?;
    let element = reached.element();
    if offer(act, files.upload(Some(element.id), &upload.files)).await? {
        return Ok(());
    }
    // A chooser comes first, since many pages accept a drop anywhere only to keep the browser from opening it.
    press_on(act, &reached, &Gesture::CLICK).await?;
    let is_still_there = act
        .settled_scene()
        .await?
        .tree
        .get(element.id)
        .is_some_and(|it| it.bounds == element.bounds || element.visible.is_none());
    if offer(act, files.upload(None, &upload.files)).await?
        || (is_still_there && offer(act, files.drop_files(element.id, reached.point, &upload.files)).await?)
    {
        return Ok(());
    }
    Err(Error::new(Code::NotFound, format!("{element} was clicked, asked for no file, and accepts no drop"))
        .hint("name the file field, the button that opens a file chooser, or the drop zone"))
}

/// Returns whether the files were taken. If they were not, the page has had no input.
async fn offer(act: &mut Act<'_>, giving: impl Future<Output = Result<bool>>) -> Result<bool> {
    let acted = act.exec.progress.acted();
    let taken = act.dispatch_input(giving).await;
    if taken != Ok(true) && acted == Acted::No {
        act.exec.progress.set_acted(acted);
    }
    taken
}

pub async fn download(act: &mut Act<'_>, download: &Download) -> Result<()> {
    let (files, progress) = (act.exec.files()?, act.exec.progress);
    let reached = reach(act, download.target(), Requirements::PRESS).await?;
    let earlier = files.expect_download(download.out.as_deref())?;
    // The wait for the file takes the place of that for a frame.
    act.may_skip_frame = true;
    press_on(act, &reached, &Gesture::CLICK).await?;
    let has_left = act.settled_scene().await?.tree.document.url != reached.scene.tree.document.url;
    progress.wait_for(format!("a download to start and end after the click on {}", reached.element()));
    let saving = async {
        loop {
            if files.save_shown_file().await? {
                act.reply.add_note("the click only showed the file, so it was saved from there");
                return files.await_download(earlier).await;
            }
            if let Ok(ended) = timeout(RECHECK, files.await_download(earlier)).await {
                return ended;
            }
        }
    };
    let Ok(ended) = timeout(progress.left(), saving).await else {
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
