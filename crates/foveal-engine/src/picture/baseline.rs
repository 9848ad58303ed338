//! `assert --looks-like`: a visual regression test against a saved picture.

use std::path::Path;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::image_format::ImageFormat;
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::target::{Filter, Target};
use foveal_protocol::command::Expect;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ExpectResult;
use foveal_vision::Picture;

use super::compare::{compare, encode_for, load};
use super::crop::cropped;
use super::postprocess::cut;
use super::{capture_region, find_subject, on_one_page, require_documents_of, require_one_page};
use crate::execution::Execution;
use crate::expect::RECHECK;

/// A baseline shows its masks in this colour, so that it remembers them if the elements change size.
const MASK: [u8; 3] = [254, 1, 253];

/// `checked` is the scene in which the assertion's other conditions held. If its page is replaced, the error is
/// `Error::replaced`, and the caller checks them again on the new page.
pub async fn looks_like(
    exec: &Execution<'_>,
    expect: &Expect,
    checked: &Scene,
    baseline: &Path,
    code: Code,
    reply: Reply,
) -> Result<Reply> {
    let result = ExpectResult { baseline: Some(baseline.to_owned()), ..reply.clone().take() };
    let with =
        |comparison| Reply { result: ExpectResult { comparison, ..result.clone() }.into(), ..reply.clone() };
    if expect.update {
        if ImageFormat::named_by(baseline)? == Some(ImageFormat::Jpeg) {
            return Err(Error::bad_input("a JPEG would blur the baseline", "name it .png"));
        }
        let (mut picture, masks) = masked_picture(exec, expect, checked).await?;
        masks.into_iter().for_each(|mask| picture.fill(mask, MASK));
        exec.write_output(baseline, encode_for(baseline, &picture)?).await?;
        let mut reply = with(None);
        reply.add_note("the baseline was saved, and nothing was compared");
        return Ok(reply);
    }
    let expected = exec.progress.on_file(baseline, load_baseline).await?;
    loop {
        let (mut actual, masks) = masked_picture(exec, expect, checked).await?;
        let mut tolerance = expect.tolerance.clone();
        if !expect.mask.is_empty() || !expect.mask_text.is_empty() {
            actual.copy_colour_from(&expected, MASK);
            tolerance.ignore.extend(masks);
        }
        let (mut comparison, found) = compare(&expected, &actual, &tolerance);
        if comparison.same {
            return Ok(with(Some(comparison)));
        }
        if exec.progress.is_over() {
            let save = async |picture: &Picture, kind: &str| {
                let name =
                    format!("{}.{kind}.png", baseline.file_stem().unwrap_or_default().to_string_lossy());
                let path = exec.engine.storage.pictures.join(name);
                exec.write_session_file(&path, encode_for(&path, picture)?).await.map(|()| Some(path))
            };
            if let Some(found) = found {
                comparison.highlighted = save(&found.highlighted(&actual), "diff").await?;
            }
            comparison.actual = save(&actual, "actual").await?;
            let how = match (comparison.sizes, comparison.changed_pixels) {
                (Some([was, is]), _) => format!("it is {is}, and the baseline is {was}"),
                (None, changed) => format!("{} pixels differ", changed.unwrap_or_default()),
            };
            let error = Error::new(code, format!("it does not look like {}: {how}", baseline.display()))
                .hint("see `actual` and `highlighted`; if the change is meant, run this with --update");
            return Ok(Reply { ok: false, error: Some(error), ..with(Some(comparison)) });
        }
        exec.await_change(RECHECK).await?;
    }
}

/// The picture to compare, and the masked elements' places in it.
async fn masked_picture(
    exec: &Execution<'_>,
    expect: &Expect,
    checked: &Scene,
) -> Result<(Picture, Vec<Rect>)> {
    let take = async {
        let masks = find_masks(exec, expect).await?;
        let subject = find_subject(exec, expect.target()).await?;
        let view = exec.view().await?;
        require_one_page(&view, checked)?;
        let region = cropped(exec, subject.as_ref().map_or(view.viewport, |it| it.bounds))?;
        let capture = capture_region(exec, &view, region, None).await?;
        // The new document of a frame may have something to mask where the old one had nothing.
        if find_masks(exec, expect).await?.len() != masks.len() {
            return Err(Error::replaced());
        }
        require_documents_of(exec, masks.iter().map(|(id, _)| *id).chain(subject.map(|it| it.id)))?;
        let (picture, frame) = cut(&capture, region)?;
        Ok((picture, masks.into_iter().map(|(_, mask)| frame.project(mask).snapped_out()).collect()))
    };
    on_one_page(exec, take).await
}

/// The masked elements, each with the area that it covers.
async fn find_masks(exec: &Execution<'_>, expect: &Expect) -> Result<Vec<(ElementId, Rect)>> {
    let mut masks = Vec::new();
    let by_selector =
        expect.mask.iter().map(|css| (None, Filter { selector: Some(css.clone()), ..Filter::default() }));
    let by_name = expect.mask_text.iter().map(|name| (Some(name.clone()), Filter::default()));
    for (name, filter) in by_selector.chain(by_name).collect::<Vec<_>>() {
        let target = Target::new("--mask-text", &name, &filter);
        let queried = exec.query(target).await?;
        let found = queried.search(target, Wanted::Anything).all()?;
        let elements = found.iter().map(|it| &queried.scene.tree[it.index]);
        masks.extend(elements.map(|it| (it.id, it.bounds.padded(1.0))));
    }
    Ok(masks)
}

fn load_baseline(path: &Path) -> Result<Picture> {
    if !path.is_file() {
        return Err(Error::new(Code::AssertionFailed, format!("there is no baseline at {}", path.display()))
            .hint("check that the page looks right, then save it by running this with --update"));
    }
    load(path)
}
