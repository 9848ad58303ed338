//! `select-text`: finds words in a field or a document, selects them, and reads the selection back.

use std::ops::Range;
use std::sync::Arc;

use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Modifier;
use foveal_core::listing::{self, BRIEF_TEXT};
use foveal_core::matching::{PartialMatch, normalized, places_of};
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::surface::{Button, Gesture, Intent};
use foveal_core::target::{Filter, Target};
use foveal_core::text::{excerpt, shortened};
use foveal_protocol::command::{CaretSide, SelectText};
use foveal_protocol::results::SelectTextDetails;

use super::Act;
use super::pointer::{Requirements, aim, check_usable};

const MOST_ELEMENTS_SEARCHED: usize = 50;

/// One occurrence of the words.
struct Place {
    index: usize,
    /// In UTF-16 units.
    range: Range<usize>,
    words: String,
}

pub async fn select_text(act: &mut Act<'_>, select: &SelectText) -> Result<()> {
    let selection = act.exec.text_selection()?;
    let (scene, Place { index, range, words }) = find_place(act, select).await?;
    let element = &scene.tree[index];
    check_usable(&scene, index, Requirements::HOVER)?;
    act.name_target(&scene, index);
    act.note_input_target(Some(element));
    let (range, words) = match select.caret {
        Some(CaretSide::Before) => (range.start..range.start, String::new()),
        Some(CaretSide::After) => (range.end..range.end, String::new()),
        None => (range, words),
    };
    if !act.dispatch_input(selection.select_range(element.id, range.clone())).await? {
        select_with_pointer(act, &scene, index, range).await?;
    }
    act.settle().await?;
    // With nothing selected, an editor would copy the caret's line.
    let held =
        if words.is_empty() { Some(String::new()) } else { selection.selected_text(element.id).await? };
    act.result.details =
        SelectTextDetails { selection: held.as_deref().map(|it| shortened(it, BRIEF_TEXT).into()) }.into();
    match held {
        None => act.unverified("the editor does not tell what is selected"),
        Some(held) if normalized(&held) == normalized(&words) => Ok(()),
        Some(held) => Err(Error::new(
            Code::ValueMismatch,
            format!("{} is selected, not {}", excerpt(&held), excerpt(&words)),
        )
        .hint("the text cannot be selected, or the selection was changed at once")),
    }
}

/// Clicks at the start, and then with Shift at the end.
async fn select_with_pointer(
    act: &mut Act<'_>,
    scene: &Scene,
    index: usize,
    range: Range<usize>,
) -> Result<()> {
    let ends = [(range.start, Vec::new()), (range.end, vec![Modifier::Shift])];
    for (offset, modifiers) in ends.into_iter().take(if range.is_empty() { 1 } else { 2 }) {
        let mut point = None;
        while point.is_none() {
            point = aim(act, scene, index, &Intent::Caret { offset }).await?;
        }
        act.point(
            point.unwrap_or_default(),
            &Gesture::Click { button: Button::Left, count: 1, modifiers },
            None,
        )
        .await?;
    }
    Ok(())
}

/// Returns the elements whose text to search, in groups of which the first with the words counts.
async fn places_to_search(act: &mut Act<'_>, select: &SelectText) -> Result<(Arc<Scene>, Vec<Vec<usize>>)> {
    // `--nth` counts the occurrences of the words.
    let filter = Filter { nth: None, ..select.filter.0.clone() };
    let named = Target { filter: &filter, ..select.target() };
    let by_words = Target { name: Some(&select.text), partial: PartialMatch::Any, ..named };
    let queried = act.exec.query(if named.is_given() { named } else { by_words }).await?;
    let scene = queried.scene.clone();
    act.keep_as_before(&scene);
    if named.is_given() {
        let found = queried
            .search(named, Wanted::Field)
            .one()
            .or_else(|_| queried.search(named, Wanted::Anything).one())?;
        return Ok((scene, vec![vec![found.index]]));
    }
    let matches = queried.search(by_words, Wanted::Anything).all()?;
    let mut holders =
        Vec::from_iter(matches.iter().map(|it| it.index).filter(|&at| !scene.layers.is_behind(at)));
    holders.truncate(MOST_ELEMENTS_SEARCHED);
    holders.sort_unstable();
    let focused = scene.tree.focused().filter(|&at| scene.tree[at].is_typable());
    // Words that run over several paragraphs are in no one element.
    let page =
        scene.layers.wall().map(|it| it.root).or(scene.tree.indices().next()).filter(|_| act.has_dom());
    let is_a_document = |&at: &usize| scene.tree[at].is_a_document() && !scene.layers.is_behind(at);
    let documents = Vec::from_iter(scene.tree.indices().filter(is_a_document).filter(|_| !act.has_dom()));
    // An application's document is searched whole, since the tree has only the part in view.
    Ok((scene, vec![Vec::from_iter(focused), documents, holders, Vec::from_iter(page)]))
}

async fn find_place(act: &mut Act<'_>, select: &SelectText) -> Result<(Arc<Scene>, Place)> {
    let (scene, groups) = places_to_search(act, select).await?;
    let mut places = Vec::new();
    for group in groups {
        let mut found = Vec::new();
        for index in group.into_iter().filter(|&at| !scene.tree[at].state.has_unknown_bounds) {
            if scene.tree[index].state.ocr {
                return Err(Error::new(Code::Unsupported, "pixels do not tell what is selected")
                    .hint("select a word with `click --double`, or more with `drag`"));
            }
            let text = act.exec.text_selection()?.selectable_text(scene.tree[index].id).await?;
            let units = |end: usize| text[..end].encode_utf16().count();
            found.extend(places_of(&select.text, &text).into_iter().map(|(fit, bytes)| {
                (
                    fit,
                    Place {
                        index,
                        range: units(bytes.start)..units(bytes.end),
                        words: text[bytes].to_owned(),
                    },
                )
            }));
        }
        let best = found.iter().map(|(fit, _)| *fit).max();
        places.extend(found.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, place)| place));
        if !places.is_empty() {
            break;
        }
    }
    let (count, words) = (places.len(), excerpt(&select.text));
    let candidates = || {
        listing::candidates(
            &scene,
            Vec::from_iter(places.chunk_by(|a, b| a.index == b.index).map(|it| it[0].index)),
        )
    };
    let position = match select.filter.nth {
        _ if count == 0 => Err(Error::new(Code::NotFound, format!("no text in reach has the words {words}"))
            .hint("`read` shows the text; in a code editor, `scroll` to the words first")),
        Some(nth) if nth > count => {
            Err(Error::new(Code::NotFound, format!("--nth is past the end: {words} occurs {count} time(s)"))
                .hint(format!("--nth counts from 1 to {count}")))
        }
        None if count > 1 => Err(Error::new(Code::Ambiguous, format!("{words} occurs {count} times"))
            .hint("give more of the words, the field with --target, or --nth N (from 1)")
            .candidates(candidates())),
        nth => Ok(nth.unwrap_or(1) - 1),
    }?;
    Ok((scene, places.swap_remove(position)))
}
