//! Whether a GTK 4 widget is really drawn. A stack's other pages and a list's spare rows keep their
//! states and their old places, and only a hit test tells.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::link::{Link, Object};
use super::vocabulary::{ACCESSIBLE, Kind, State};

const MAX_DEPTH: u32 = 12;
const MAX_CHILDREN_TRIED: usize = 6;

/// `None` if nothing in it can tell. A test also misses what is switched off, and what lies over
/// a widget that nobody has asked about yet, so only a miss on a label counts.
pub fn is_mapped<'a>(link: &'a Link, object: &'a Object, depth: u32) -> BoxFuture<'a, Option<bool>> {
    async move {
        let extents = link.extents(object).await;
        if let Some(extents) = extents {
            (!extents.is_empty() && link.states(object).await?.has(State::Sensitive)).then_some(())?;
            if link.at_point(object, extents.center()).await.is_some() {
                return Some(true);
            }
        }
        let children = link.children(object).await;
        if children.is_empty() {
            let kind = link.kind(object).await?;
            return (kind == Kind::Label).then_some(false);
        }
        // One miss settles it, unless that is in one page of an inner stack.
        let (mut mapped, has_pages) = (None, is_stack(link, object, &children).await);
        for child in children.iter().take(MAX_CHILDREN_TRIED).filter(|_| depth < MAX_DEPTH) {
            match is_mapped(link, child, depth + 1).await {
                Some(false) if depth == 0 || has_pages => mapped = Some(false),
                None => {}
                told => return told,
            }
        }
        mapped
    }
    .boxed()
}

/// Asked for one child, a stack gives a page. Asked for all, it gives what the pages hold.
pub async fn is_stack(link: &Link, object: &Object, children: &[Object]) -> bool {
    children.len() > 1
        && link.related(object, ACCESSIBLE, "GetChildAtIndex", &0).await.as_ref() != children.first()
}
