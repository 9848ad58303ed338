//! `wait` and `assert`: the same checks, retried until the deadline.

use std::time::Duration;

use foveal_core::changes::LONGEST_URL;
use foveal_core::element::{Element, Entry};
use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::invisible::without_invisible;
use foveal_core::listing::{self, ElementView};
use foveal_core::matching::{Needle, PartialMatch};
use foveal_core::resolve::{Match, Wanted};
use foveal_core::scene::Scene;
use foveal_core::surface::Choice;
use foveal_core::target::Target;
use foveal_core::text::{excerpt, fits_glob, quoted, shortened};
use foveal_protocol::command::Expect;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ExpectResult;

use crate::execution::{Execution, QueryResult, with_incomplete_hint};
use crate::picture::baseline::looks_like;

/// Values, styles and frames change with no event to wait on.
pub const RECHECK: Duration = Duration::from_millis(100);

/// Why the expectation does not hold yet, and the elements that show it.
type UnmetExpectation = (String, Vec<ElementView>);

/// `code` is that of the failure, and tells `wait` from `assert`.
pub async fn check_until_deadline(exec: &Execution<'_>, expect: &Expect, code: Code) -> Result<Reply> {
    loop {
        let queried = exec.query(expect.target()).await?;
        let (why, candidates) = match (evaluate(exec, expect, &queried).await?, &expect.looks_like) {
            (Ok(reply), None) => return Ok(reply),
            (Ok(reply), Some(baseline)) => {
                match looks_like(exec, expect, &queried.scene, baseline, code, reply).await {
                    Err(error) if error.is(Cause::PageReplaced) => continue,
                    outcome => return outcome,
                }
            }
            (Err(unmet), _) => unmet,
        };
        let flash = flash_of(exec, expect);
        if let Some(text) = flash.as_ref().filter(|_| code == Code::Timeout) {
            let note = format!("the last action showed {}, which has gone again", excerpt(text));
            return Ok(Reply { note: Some(note), ..Reply::done() });
        }
        if exec.progress.is_over() {
            exec.progress.wait_for(why.clone());
            let message = if code == Code::Timeout {
                exec.progress.timed_out().message
            } else {
                format!("expected {why}")
            };
            let hint = match flash {
                Some(_) => "the last action showed it only in passing: `wait` accepts that",
                None => {
                    "if it is only slow, pass a longer --timeout; otherwise `read` or a picture shows what is there"
                }
            };
            let error = Error::new(code, message).hint(hint).candidates(candidates);
            return Err(with_incomplete_hint(error, &queried.scene));
        }
        exec.await_change(RECHECK).await?;
    }
}

/// The message that came and went, if its text is all that is expected.
fn flash_of(exec: &Execution<'_>, expect: &Expect) -> Option<String> {
    let is_plain = *expect == Expect { text: expect.text.clone(), ..Expect::default() };
    let needle = Needle::with(expect.text.as_ref().filter(|_| is_plain)?, PartialMatch::WordStarts)?;
    exec.memory().flashed.iter().find(|text| needle.quality(text).is_some()).cloned()
}

async fn evaluate(
    exec: &Execution<'_>,
    expect: &Expect,
    queried: &QueryResult,
) -> Result<Result<Reply, UnmetExpectation>> {
    // A doubtful match fails the check either way: "Unpaid" shows neither that "Paid" is there, nor that it has gone.
    let partial = if expect.gone { PartialMatch::Opposites } else { PartialMatch::WordStarts };
    let (scene, target) = (&queried.scene, Target { partial, ..expect.target() });
    let (mut result, mut note) = (ExpectResult::default(), None);
    let document = &scene.tree.document;
    let why_unseen = || document.why_incomplete.clone().unwrap_or_default();
    let is_about_absence = expect.gone || expect.count.is_some();
    if document.has_no_tree && document.why_incomplete.is_some() && is_about_absence {
        return Err(
            Error::new(Code::Unsupported, why_unseen()).hint("`assert --looks-like FILE` checks the picture")
        );
    }
    if expect.url.is_some() && exec.surface.navigation().is_none() {
        return Err(
            Error::new(Code::Unsupported, "an application has no URL").hint("wait for an element instead")
        );
    }
    if document.has_gaps && is_about_absence {
        return Ok(Err((format!("all to be readable, but {}", why_unseen()), Vec::new())));
    }
    let fitting = expect.title.as_ref().and_then(|glob| scene.tree.titles().find(|it| fits_glob(glob, it)));
    let globs = [
        ("URL", &expect.url, document.url.as_str(), &mut result.url),
        ("title", &expect.title, fitting.unwrap_or(&document.title), &mut result.title),
    ];
    for (noun, glob, actual, reported) in globs {
        let Some(glob) = glob else { continue };
        let shown = shortened(actual, LONGEST_URL);
        if !fits_glob(glob, actual) {
            let why = format!("a {noun} like {}, but it is {}", excerpt(glob), quoted(&shown));
            return Ok(Err((why, Vec::new())));
        }
        *reported = Some(shown.into());
    }
    if !target.is_given() {
        return Ok(Ok(Reply { note, ..Reply::with(result) }));
    }
    // A value or a tick belongs to a field, even if a heading matches the name better.
    let about_a_field = expect.value.is_some() || expect.checked.is_some();
    let fields = queried.search(target, Wanted::Settable);
    let has_fields = about_a_field && !absent_as_empty(fields.all())?.is_empty();
    let search = if has_fields { fields } else { queried.search(target, Wanted::Anything) };
    let mut all = absent_as_empty(search.all())?;
    if all.is_empty() && !about_a_field && expect.enabled.is_none() && expect.before.is_none() {
        all = search.dialog_titles();
    }
    let shown = |matches: &[Match]| listing::candidates(scene, matches.iter().map(|found| found.index));

    if let Some(count) = expect.count.or(expect.gone.then_some(0)) {
        if all.len() != count {
            let wanted = if expect.gone { "nothing".to_owned() } else { format!("{count} element(s)") };
            return Ok(Err((format!("{wanted} to match {target}, but {} do", all.len()), shown(&all))));
        }
        result.count = expect.count;
        if let Some(why) = &scene.tree.document.why_incomplete {
            result.verified = Some(false);
            note = Some(why.clone());
        }
    } else if all.is_empty() {
        let why = format!("an element to match {target}, but none does");
        return Ok(Err((why, search.miss(false, &[]).candidates)));
    }
    // Of equal matches every one must pass, or a check could succeed on the wrong one.
    let subjects = if expect.count.is_some() { all } else { absent_as_empty(search.foremost())? };
    let is_about_showing =
        expect.count.is_none() && !about_a_field && expect.enabled.is_none() && !expect.gone;
    if is_about_showing
        && let Some((index, cover)) =
            cover_over_all(exec, scene, &absent_as_empty(search.all())?, target.name).await?
    {
        let why = format!("{} to be seen, but {cover} lies over it", scene.tree[index]);
        return Ok(Err((why, shown(&subjects))));
    }
    for found in &subjects {
        if let Err(doubt) = search.require_certain(found.index) {
            return Ok(Err((format!("a certain match, but {}", doubt.message), doubt.candidates)));
        }
        if let Some(name) = expect.before.as_ref().filter(|name| !precedes(scene, found.index, name)) {
            let why = format!("{} to come before {}", scene.tree[found.index], excerpt(name));
            return Ok(Err((why, shown(&subjects))));
        }
        if let Some(why) = mismatch(exec, expect, &scene.tree[found.index]).await? {
            return Ok(Err((why, shown(&subjects))));
        }
    }
    if let Some(first) = subjects.first().filter(|_| expect.count.is_none()) {
        result.target = Some(ElementView::brief(scene, first.index, exec.options.format));
        result.r#match = first.score.quality.match_kind().map(String::from);
    }
    Ok(Ok(Reply { note, ..Reply::with(result) }))
}

/// Returns the first match and what hides it, if something opaque lies over every match.
async fn cover_over_all(
    exec: &Execution<'_>,
    scene: &Scene,
    matches: &[Match],
    words: Option<&str>,
) -> Result<Option<(usize, String)>> {
    let Some(dom) = exec.surface.dom() else { return Ok(None) };
    let mut first = None;
    for found in matches {
        let cover = match dom.opaque_cover_of(scene.tree[found.index].id, words).await {
            Ok(Some(cover)) => cover,
            // It was there at the read, and has been drawn anew since.
            Ok(None) | Err(Error { code: Code::Stale, .. }) => return Ok(None),
            Err(error) => return Err(error),
        };
        first.get_or_insert((found.index, cover));
    }
    Ok(first)
}

async fn mismatch(exec: &Execution<'_>, expect: &Expect, element: &Element) -> Result<Option<String>> {
    if let Some(wanted) = &expect.value {
        let actual = match (element.state.secret, &element.value) {
            (true, _) => exec.surface.value(element.id).await?,
            (false, Some(value)) => value.clone(),
            (false, None) if element.entry == Entry::Listed => {
                let chosen = exec.surface.choices(element.id).await?.into_iter().find(|it| it.selected);
                chosen.map(|it| it.label).unwrap_or_default()
            }
            (false, None) => element.text.clone(),
        };
        let is_chosen = |it: &Choice| it.selected && it.value == *wanted;
        let is_its_code = actual != *wanted
            && element.entry == Entry::Listed
            && exec.surface.choices(element.id).await?.iter().any(is_chosen);
        let is_as_read = !element.state.secret && actual == without_invisible(wanted);
        if actual != *wanted && !is_as_read && !is_its_code {
            return Ok(Some(match element.state.secret {
                true => format!("{element} to hold the given password, but it holds another"),
                false => {
                    format!("{element} to hold {}, but it holds {}", excerpt(wanted), excerpt(&actual))
                }
            }));
        }
    }
    let states = [
        ("checked", expect.checked, element.state.selected),
        ("enabled", expect.enabled, Some(!element.state.disabled)),
    ];
    Ok(states.into_iter().find_map(|(state, wanted, actual)| match (wanted?, actual) {
        (_, None) if element.state.mixed => {
            Some(format!("{element} to be checked or unchecked, but it is half ticked"))
        }
        (_, None) => Some(format!("{element} to be something that can be {state}")),
        (true, Some(false)) => Some(format!("{element} to be {state}, but it is not")),
        (false, Some(true)) => Some(format!("{element} not to be {state}, but it is")),
        _ => None,
    }))
}

/// Whether the element comes before the first one with this name.
fn precedes(scene: &Scene, index: usize, name: &str) -> bool {
    let needle = Needle::new(name, true);
    let has_it = |&at: &usize| needle.as_ref().is_some_and(|it| it.quality(scene.tree[at].name()).is_some());
    scene.tree.indices().find(has_it).is_some_and(|first| index < first)
}

/// With its scope or its `--near` text missing, nothing matches a target.
fn absent_as_empty(matches: Result<Vec<Match>>) -> Result<Vec<Match>> {
    match matches {
        Err(error) if matches!(error.code, Code::NotFound | Code::Stale) => Ok(Vec::new()),
        other => other,
    }
}
