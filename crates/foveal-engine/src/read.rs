//! `list`, `console`, `read` and `find`.

use foveal_core::changes::{LONGEST_TITLE, LONGEST_URL};
use foveal_core::error::{Error, Result};
use foveal_core::listing::{self, ElementView, Omitted, READ_BUDGET};
use foveal_core::matching::PartialMatch;
use foveal_core::render::{self, Format};
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::target::Target;
use foveal_core::text::shortened;
use foveal_protocol::command::{Find, Read};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ConsoleResult, FindResult, ListResult, ReadResult};

use crate::capabilities::require;
use crate::execution::{Execution, with_incomplete_hint};

/// Room for the command's name and for saying what was left out.
const CLOSING_WORDS: usize = 260;

pub async fn list(exec: &Execution<'_>) -> Result<Reply> {
    exec.progress.wait_for("the list of tabs");
    Ok(Reply::with(ListResult { tabs: Some(exec.tabs()?.list_tabs().await?), ..ListResult::default() }))
}

pub async fn console(exec: &Execution<'_>) -> Result<Reply> {
    let hint = "what a launched program writes is in the file that `launch` names";
    let scripting = require(exec.surface.scripting(), "there is a console", hint)?;
    Ok(Reply::with(ConsoleResult { console: scripting.console().await? }))
}

pub async fn read(exec: &Execution<'_>, read: &Read) -> Result<Reply> {
    exec.require_issued(read.scope_id)?;
    let scene = exec.scene().await?;
    let (tree, document) = (&scene.tree, &scene.tree.document);
    if let Some(refusal) = &document.refusal {
        return Err(refusal.clone());
    }
    let scope = read.scope_id.map(|id| tree.index_of(id).ok_or_else(|| Error::stale(id))).transpose()?;
    let order = listing::in_order(&scene, scope.map_or(tree.indices(), |index| tree.subtree(index)));
    let result = ReadResult {
        url: (!document.url.is_empty()).then(|| shortened(&document.url, LONGEST_URL).into()),
        title: Some(shortened(&document.title, LONGEST_TITLE).into()),
        overlay: scene.front_title(),
        ..ReadResult::default()
    };
    let reply = |result: ReadResult| Reply { note: document.why_incomplete.clone(), ..Reply::with(result) };
    let hint = "scroll, or use `find`, --scope-id N or --all";
    let (elements, omitted) = fit_elements(exec, &reply(result.clone()), &scene, &order, read.all, hint);
    Ok(reply(ReadResult { elements, omitted, ..result }))
}

pub async fn find(exec: &Execution<'_>, find: &Find) -> Result<Reply> {
    let queried = exec.query(find.target()).await?;
    // `find` only lists, so it may match more loosely than an action does.
    let target = Target { partial: PartialMatch::Any, ..find.target() };
    let (scene, search) = (&queried.scene, queried.search(target, Wanted::Anything));
    let order: Vec<usize> = search.all()?.iter().map(|found| found.index).collect();
    if order.is_empty() {
        let miss = with_incomplete_hint(search.miss(false, &[]), scene);
        return Ok(Reply { result: FindResult::default().into(), ..miss.into() });
    }
    let result = FindResult { overlay: scene.front_title(), count: order.len(), ..FindResult::default() };
    let hint = "narrow with --roles, --exact or --scope-id, or pass --all";
    let (elements, omitted) = fit_elements(exec, &Reply::with(result.clone()), scene, &order, find.all, hint);
    Ok(Reply::with(FindResult { elements, omitted, ..result }))
}

/// Returns the elements that fit in the budget beside the rest of the `reply`, and what is left out.
fn fit_elements(
    exec: &Execution<'_>,
    reply: &Reply,
    scene: &Scene,
    order: &[usize],
    all: bool,
    hint: &str,
) -> (Vec<ElementView>, Option<Omitted>) {
    let format = exec.options.format;
    let mut views = if all {
        order.iter().map(|&index| ElementView::of(scene, index, format, usize::MAX)).collect()
    } else {
        let spent = render::document(reply, format).len() + CLOSING_WORDS;
        listing::within(scene, order, format, &mut READ_BUDGET.saturating_sub(spent))
    };
    if format == Format::Json {
        listing::link_children(scene, order, &mut views);
    }
    let omitted = Omitted::of(scene, &order[views.len()..], hint);
    (views, omitted)
}
