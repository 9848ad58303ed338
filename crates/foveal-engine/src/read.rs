//! `list`, `console`, `read` and `find`.

use foveal_core::changes::{LONGEST_TITLE, LONGEST_URL};
use foveal_core::element::Entry;
use foveal_core::error::{Code, Error, Result};
use foveal_core::listing::{self, ElementView, Omitted};
use foveal_core::matching::PartialMatch;
use foveal_core::render::{self, Format};
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::short_ids::ShortId;
use foveal_core::target::Target;
use foveal_core::text::shortened;
use foveal_protocol::command::{Console, Find, Read};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ActionResult;
use foveal_protocol::results::{ConsoleResult, FindResult, ListResult, ReadResult, RowsResult};

use crate::capabilities::require;
use crate::execution::{Execution, with_incomplete_hint};
use crate::seen;

/// Room for the command's name and for saying what was left out.
const CLOSING_WORDS: usize = 260;

pub async fn list(exec: &Execution<'_>) -> Result<Reply> {
    exec.progress.wait_for("the list of tabs");
    Ok(Reply::with(ListResult { tabs: Some(exec.tabs()?.list_tabs().await?), ..ListResult::default() }))
}

pub async fn console(exec: &Execution<'_>, console: &Console) -> Result<Reply> {
    let hint = "what a launched program writes is in the file that `launch` names";
    let scripting = require(exec.surface.scripting(), "there is a console", hint)?;
    let level = console.level.unwrap_or_default();
    let new = scripting.console(level, false).await?;
    Ok(Reply::with(ConsoleResult {
        console: if console.all { scripting.console(level, true).await? } else { new },
    }))
}

pub async fn read(exec: &Execution<'_>, read: &Read) -> Result<Reply> {
    exec.require_issued(read.scope_id)?;
    let scene = exec.scene_with_pixels(read.scope_id).await?;
    let (tree, document) = (&scene.tree, &scene.tree.document);
    if let Some(refusal) = &document.refusal {
        return Err(refusal.clone());
    }
    let scope =
        read.scope_id.map(|id| tree.index_of_short(id).ok_or_else(|| Error::stale(id))).transpose()?;
    let left_out = if read.more { left_out(exec, &scene)? } else { Vec::new() };
    let result = ReadResult {
        url: (!document.url.is_empty()).then(|| shortened(&document.url, LONGEST_URL).into()),
        title: Some(shortened(&document.title, LONGEST_TITLE).into()),
        overlay: scene.front_title(),
        ..ReadResult::default()
    };
    let reply = |result: ReadResult| Reply { note: document.why_incomplete.clone(), ..Reply::with(result) };
    if exec.options.format == Format::Text {
        let reply = reply(result);
        let outline = seen::outline(exec, &reply, read.all, |reporter, style| match read.more {
            true => reporter.more(&scene, style),
            false => reporter.read(&scene, scope, style),
        });
        return Ok(Reply { outline: Some(outline), ..reply });
    }
    let order = match read.more {
        true => listing::in_order(&scene, left_out.into_iter()),
        false => listing::in_order(&scene, scope.map_or(tree.indices(), |index| tree.subtree(index))),
    };
    let hint = "use `read --more`, `find`, --scope-id N or --all";
    let (elements, omitted) = fit_elements(exec, &reply(result.clone()), &scene, &order, read.all, hint);
    Ok(reply(ReadResult { elements, omitted, ..result }))
}

/// Returns the indices of the elements that the last reply left out, and that are still there.
fn left_out(exec: &Execution<'_>, scene: &Scene) -> Result<Vec<usize>> {
    let reporter = &exec.memory().seen.reporter;
    let indices =
        Vec::from_iter(scene.tree.indices().filter(|&at| reporter.left_out().contains(&scene.tree[at].id)));
    let (code, message) = match (reporter.left_out().is_empty(), indices.is_empty()) {
        (true, _) => (Code::NotFound, "nothing is left out: the replies have shown all of it"),
        (false, true) => (Code::Stale, "what was left out has gone"),
        (false, false) => return Ok(indices),
    };
    Err(Error::new(code, message).hint("`read` shows what is there now"))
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
    if exec.options.format == Format::Text {
        let reply = Reply::with(result);
        let outline =
            seen::outline(exec, &reply, find.all, |reporter, style| reporter.matches(scene, &order, style));
        return Ok(Reply { outline: Some(outline), ..reply });
    }
    let hint = "narrow with --roles, --exact or --scope-id, or use `read --more` or --all";
    let (elements, omitted) = fit_elements(exec, &Reply::with(result.clone()), scene, &order, find.all, hint);
    Ok(Reply::with(FindResult { elements, omitted, ..result }))
}

pub async fn rows(exec: &Execution<'_>, find: &Find) -> Result<Reply> {
    let queried = exec.query(find.target()).await?;
    let (rows, quality) = queried.search(find.target(), Wanted::Anything).rows()?;
    let r#match = quality.and_then(|it| it.match_kind()).map(String::from);
    let note = queried.scene.tree.document.why_incomplete.clone();
    Ok(Reply { note, ..Reply::with(RowsResult { count: rows.count(), r#match, rows: Some(rows) }) })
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
        let spent = render::document(reply, Format::Json).len() + CLOSING_WORDS;
        listing::within(scene, order, format, &mut seen::budget(exec).saturating_sub(spent))
    };
    listing::link_children(scene, order, &mut views);
    if !exec.options.is_out_of_band {
        exec.memory().seen.reporter.set_left_out(order[views.len()..].iter().map(|&at| scene.tree[at].id));
    }
    let omitted = Omitted::of(scene, &order[views.len()..], hint);
    (views, omitted)
}

/// Gives no options for a list that the page or the application draws itself.
pub async fn choices(exec: &Execution<'_>, id: ShortId) -> Result<Reply> {
    let tree = &exec.scene().await?.tree;
    let Some(list) = tree.index_of_short(id).map(|at| &tree[at]).filter(|it| it.entry == Entry::Listed)
    else {
        return Ok(Reply::done());
    };
    let choices =
        exec.surface.choices(list.id).await?.into_iter().filter(|it| !it.disabled && !it.label.is_empty());
    Ok(Reply::with(ActionResult {
        options: Some(choices.map(|it| it.label).collect()),
        ..ActionResult::default()
    }))
}
