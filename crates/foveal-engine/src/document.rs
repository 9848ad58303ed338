//! The page as a document: `markdown` and `pdf`.

use std::collections::{HashMap, HashSet};

use foveal_core::error::{Code, Error, Result};
use foveal_core::listing::Omitted;
use foveal_core::resolve::Wanted;
use foveal_core::target::{Filter, Target};
use foveal_core::text::{is_unsafe, shortened};
use foveal_protocol::command::{Markdown, Pdf};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{FileResult, MarkdownResult};
use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, HandlerResult, Handlers};
use htmd::options::{BulletListMarker, Options};

use crate::application_text::html_of;
use crate::capabilities::require;
use crate::execution::Execution;
use crate::markdown_escapes::without_needless_escapes;

const BUDGET: usize = 32_000;
const MOST_NAVIGATION_BLOCKS: usize = 200;
/// The converter recurses, and a page may nest hundreds deep.
const CONVERTER_STACK: usize = 64 << 20;

pub async fn markdown(exec: &Execution<'_>, markdown: &Markdown) -> Result<Reply> {
    let filter = Filter { selector: markdown.selector.clone(), no_auto_scope: true, ..Filter::default() };
    let target = Target::new("--selector", &None, &filter);
    let queried = exec.query(target).await?;
    let tree = &queried.scene.tree;
    let element = target.is_given().then(|| queried.search(target, Wanted::Anything).one()).transpose()?;
    let (mut html, is_complete) = match exec.surface.dom() {
        Some(dom) => (dom.shown_html(element.map(|it| tree[it.index].id)).await?, false),
        None => html_of(exec, &queried.scene).await?,
    };
    // Passwords are masked first, since Markdown's escapes could disguise one.
    exec.masker().mask_html(&mut html);
    let is_whole = markdown.all || markdown.out.is_some() || target.is_given();
    let has_dropped =
        !is_whole && drop_repeated_navigation(&mut html, &tree.document.url, &mut exec.memory().navigation);
    let text = convert(html)?;

    let (url, note) = (
        shortened(&tree.document.url, 300).into(),
        tree.document.why_incomplete.clone().filter(|_| !is_complete),
    );
    let result = MarkdownResult { url, ..MarkdownResult::default() };
    if let Some(path) = &markdown.out {
        exec.write_output(path, text.into_bytes()).await?;
        return Ok(Reply { note, ..Reply::with(MarkdownResult { path: Some(path.clone()), ..result }) });
    }
    // Of a terminal, the newest lines matter most.
    let start = (text.len().saturating_sub(BUDGET)..).find(|&at| text.is_char_boundary(at)).unwrap_or(0);
    if !markdown.all && start > 0 && tree.elements().iter().any(|it| it.subrole == "terminal") && is_complete
    {
        let newest = text[start..].split_once('\n').map_or("", |(_, lines)| lines);
        let omitted = Some(Omitted {
            count: text.len() - newest.len(),
            hint: "older bytes; use --all or --out FILE".into(),
        });
        return Ok(Reply::with(MarkdownResult {
            markdown: Some(format!("```\n{newest}")),
            omitted,
            ..result
        }));
    }
    let end = (0..=BUDGET).rfind(|&at| text.is_char_boundary(at));
    let end = end.filter(|_| !markdown.all && text.len() > BUDGET);
    let omitted = end.map(|end| Omitted {
        count: text.len() - end,
        hint: "bytes; use --selector, --all or --out FILE".into(),
    });
    let shown = format!("{}\n", text[..end.unwrap_or(text.len())].trim_end());
    let mut reply =
        Reply { note, ..Reply::with(MarkdownResult { markdown: Some(shown), omitted, ..result }) };
    if has_dropped {
        reply.add_note("repeated navigation is left out: --all has it");
    }
    Ok(reply)
}

/// Removes each block of links that stands earlier on this page, or that another page had. Returns whether any did.
fn drop_repeated_navigation(html: &mut String, url: &str, known: &mut HashMap<String, String>) -> bool {
    if known.len() > MOST_NAVIGATION_BLOCKS {
        known.clear();
    }
    // The page's own text is escaped, and these tags are never nested.
    let (mut parts, mut on_this_page) = (html.split("<nav>"), HashSet::new());
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for (links, rest) in parts.filter_map(|part| part.split_once("</nav>")) {
        if on_this_page.insert(links) && *known.entry(links.into()).or_insert_with(|| url.into()) == url {
            kept.extend(["<nav>", links, "</nav>"]);
        }
        kept += rest;
    }
    std::mem::replace(html, kept).len() != html.len()
}

pub async fn pdf(exec: &Execution<'_>, pdf: &Pdf) -> Result<Reply> {
    exec.progress.wait_for("the page to be printed");
    let hint = "use `screenshot`, or the application's own way to print";
    let bytes = require(exec.surface.files(), "`pdf` works", hint)?.pdf(pdf.landscape).await?;
    let storage = &exec.engine.storage;
    if let Some(path) = pdf.out.clone() {
        return exec.write_output(&path, bytes).await.map(|()| Reply::with(FileResult { path }));
    }
    let path = storage.pictures.join(format!("{}.pdf", storage.picture_ids.take(1)?));
    exec.write_session_file(&path, bytes).await?;
    Ok(Reply::with(FileResult { path }))
}

fn convert(html: String) -> Result<String> {
    let work = move || {
        let options = Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            ..Options::default()
        };
        HtmlToMarkdown::builder().options(options).add_handler(vec!["s"], struck_out).build().convert(&html)
    };
    let thread = std::thread::Builder::new().stack_size(CONVERTER_STACK).spawn(work);
    let converted = thread.ok().and_then(|it| it.join().ok()?.ok());
    let text = converted.ok_or_else(|| {
        Error::new(Code::Unsupported, "the page could not be made into Markdown").hint("use `read --all`")
    })?;
    let harmless: String =
        text.trim().chars().map(|c| if c != '\n' && is_unsafe(c) { ' ' } else { c }).collect();
    Ok(without_needless_escapes(&harmless) + "\n")
}

fn struck_out(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let inside = handlers.walk_children_content(element.node, element.context);
    Some(inside.replacen(inside.trim(), &format!("~~{}~~", inside.trim()), 1).into())
}
