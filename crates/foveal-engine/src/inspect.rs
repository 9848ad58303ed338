//! `inspect`.

use foveal_core::error::Result;
use foveal_core::listing::ElementView;
use foveal_core::resolve::Wanted;
use foveal_core::text::shortened;
use foveal_protocol::command::Inspect;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::InspectResult;

use crate::capabilities::require;
use crate::execution::Execution;
use crate::seen;

pub async fn inspect(exec: &Execution<'_>, inspect: &Inspect) -> Result<Reply> {
    let dom = require(
        exec.surface.dom(),
        "elements have attributes and styles",
        "`find --boxes` describes an element",
    )?;
    let queried = exec.query(inspect.target()).await?;
    let (scene, mut result) = (&queried.scene, InspectResult::default());
    let id = match (queried.search(inspect.target(), Wanted::Anything).one(), queried.picked.as_deref()) {
        (Ok(found), _) => {
            result.target = Some(ElementView::brief(scene, found.index, exec.options.format));
            result.r#match = found.quality.match_kind().map(String::from);
            scene.tree[found.index].id
        }
        // A selector also picks what is hidden or behind a dialog, which is often the reason to ask.
        (Err(_), Some(&[only])) if inspect.text.is_none() && inspect.target().css().is_some() => only,
        (Err(error), _) => return Err(error),
    };
    result.inspection = dom.inspect(id, &inspect.style).await?;
    let inspection = &mut result.inspection;
    let room =
        seen::budget(exec) / 2 / inspection.attributes.len().max(inspection.styles.len().div_ceil(4)).max(1);
    for text in inspection.attributes.values_mut().chain(inspection.styles.values_mut()) {
        exec.masker().mask_copy(text);
        *text = shortened(text, room).into();
    }
    Ok(Reply::with(result))
}
