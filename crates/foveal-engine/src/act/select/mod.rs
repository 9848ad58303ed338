//! `select`: lists whose options the surface knows, and the rules that both kinds of list share.

mod custom;
mod keys;

use foveal_core::element::{Element, ElementId, Entry};
use foveal_core::error::{Code, Error, Result};
use foveal_core::matching::{Needle, PartialMatch, Quality};
use foveal_core::resolve::Wanted;
use foveal_core::surface::Choice;
use foveal_core::target::Target;
use foveal_core::text::{excerpt, shortened};
use foveal_protocol::command::Select;

use super::Act;
use super::entry::paste_into;
use super::pointer::{Reached, Requirements, reach, resolve};
use custom::choose_custom;

const MOST_OPTIONS_SHOWN: usize = 50;
const WIDEST_LABEL_GAP: f64 = 120.0;

pub async fn select(act: &mut Act<'_>, select: &Select) -> Result<()> {
    let by_id;
    let mut target = select.target();
    let (scene, index) = match resolve(act, target, Wanted::Chooser).await {
        Err(miss) if miss.code == Code::NotFound => {
            let list = roleless_list(act, target, &select.option[0]).await.ok_or(miss)?;
            by_id = act.exec.target_for(list);
            target = by_id.as_target();
            resolve(act, target, Wanted::Chooser).await?
        }
        found => found?,
    };
    // An open list may block the control that opened it.
    let reached = match scene.tree[index].state.expanded {
        Some(true) => {
            Reached { point: scene.tree[index].bounds.center(), scene, index, target: target.to_buf() }
        }
        _ => reach(act, target, Requirements { wanted: Wanted::Chooser, ..Requirements::PRESS }).await?,
    };
    choose_in(act, &reached, &select.option).await
}

/// A list with no role shows only as a clickable box, named by its own text or by the text before it.
/// Clicking something that is not a list could do anything, so the page must already hold the option as hidden text.
async fn roleless_list(act: &mut Act<'_>, target: Target<'_>, option: &str) -> Option<ElementId> {
    act.exec.has_hidden(option).await.then_some(())?;
    let queried = act.exec.query(target).await.ok()?;
    let (tree, named) = (&queried.scene.tree, queried.search(target, Wanted::Anything).one().ok()?.index);
    let near = |it: &&Element| it.bounds.gap_to(&tree[named].bounds) <= WIDEST_LABEL_GAP;
    let first = tree.elements()[named..].iter().take(3).filter(near).find(|it| it.is_operable())?;
    first.state.pressable.then_some(first.id)
}

pub async fn choose_in(act: &mut Act<'_>, list: &Reached, options: &[String]) -> Result<()> {
    match list.element().entry {
        Entry::Listed => choose_listed(act, list.element(), options).await,
        Entry::Line if act.has_dom() && enter_suggestion(act, list.element(), options).await? => Ok(()),
        _ => choose_custom(act, list, options).await,
    }
}

/// Enters an option of a field's `<datalist>`, which the browser draws outside the page. Returns false if it has none.
async fn enter_suggestion(act: &mut Act<'_>, field: &Element, options: &[String]) -> Result<bool> {
    let mut choices = act.exec.surface.choices(field.id).await?;
    choices.retain(|it| !it.disabled);
    let ([option], false) = (options, choices.is_empty()) else { return Ok(false) };
    let (values, labels): (Vec<String>, Vec<String>) =
        choices.into_iter().map(|it| (it.value, it.label)).unzip();
    let found = [best_labels(&labels, option), best_labels(&values, option)];
    let found = found.into_iter().flatten().max_by_key(|(quality, _)| *quality);
    let position = only_option(act, field, option, &values, found)?;
    paste_into(act, field, &values[position]).await.map(|()| true)
}

async fn choose_listed(act: &mut Act<'_>, list: &Element, options: &[String]) -> Result<()> {
    let surface = act.exec.surface;
    if options.len() > 1 && list.subrole.is_empty() {
        return Err(Error::bad_input(format!("{list} takes one option"), "give --option once"));
    }
    let choices = surface.choices(list.id).await?;
    let labels: Vec<String> = choices.iter().map(|it| it.label.clone()).collect();
    let enabled: Vec<String> = choices.iter().filter(|it| !it.disabled).map(|it| it.label.clone()).collect();
    let mut positions = Vec::new();
    for option in options {
        let by_label = best_labels(&labels, option);
        let by_code = choices.iter().position(|it| it.value == *option);
        let position = match (by_label, by_code) {
            (Some((Quality::Exact, found)), _) => among_equal_labels(list, &choices, &found, option)?,
            (_, Some(position)) => position,
            (None, None) => only_option(act, list, option, &enabled, None)?,
            (by_label, None) => only_option(act, list, option, &labels, by_label)?,
        };
        if choices[position].disabled {
            return Err(disabled_option(&labels[position]));
        }
        positions.push(position);
    }
    choose_positions(act, list, &choices, &positions).await
}

/// Selects exactly these of a native list's choices, and reads the list back.
pub async fn choose_positions(
    act: &mut Act<'_>,
    list: &Element,
    choices: &[Choice],
    positions: &[usize],
) -> Result<()> {
    let surface = act.exec.surface;
    if choices.iter().enumerate().all(|(at, it)| it.selected == positions.contains(&at)) {
        act.reply.add_note("it was already selected");
        act.result.value = list.value.clone();
        return Ok(());
    }
    act.note_input_target(Some(list));
    act.may_skip_frame = true;
    act.dispatch_input(surface.choose(list.id, positions)).await?;
    act.settle().await?;
    let Ok(now) = surface.choices(list.id).await else {
        act.result.verified = Some(false);
        return Ok(());
    };
    let mut held: Vec<&str> = now.iter().filter(|it| it.selected).map(|it| it.label.as_str()).collect();
    // A list may repeat its recent choices at the top.
    held.dedup();
    act.show_value(list, &held.join(", "));
    match positions.iter().find(|&&at| !held.contains(&choices[at].label.as_str())) {
        Some(&lost) => Err(choice_refused(list, &choices[lost].label, &held.join(", "))),
        None => Ok(()),
    }
}

/// Returns the position of the one best match, or else an error that lists the options.
pub fn only_option(
    act: &mut Act<'_>,
    list: &Element,
    option: &str,
    labels: &[String],
    found: Option<(Quality, Vec<usize>)>,
) -> Result<usize> {
    let (code, message, shown) = match found {
        Some((quality, found)) if found.len() == 1 => {
            act.result.r#match = quality.match_kind().map(String::from).or(act.result.r#match.take());
            return Ok(found[0]);
        }
        Some((_, found)) => {
            let message = format!("{} options of {list} match {}", found.len(), excerpt(option));
            (Code::Ambiguous, message, first_labels(found.into_iter().map(|at| &labels[at])))
        }
        None => (Code::NotFound, format!("{list} has no option {}", excerpt(option)), first_labels(labels)),
    };
    let hint = match shown.is_empty() {
        true => "it shows no options: `click` it or `type` in it, and then `click` what appears".to_owned(),
        false => format!("choose one of: {}", shown.join(", ")),
    };
    Err(Error::new(code, message).hint(hint))
}

/// Lists repeat a favourite at their top. Options that only share their text are told apart by their values.
fn among_equal_labels(list: &Element, choices: &[Choice], found: &[usize], option: &str) -> Result<usize> {
    let usable: Vec<usize> = found.iter().copied().filter(|&at| !choices[at].disabled).collect();
    let first = usable.first().copied().unwrap_or(found[0]);
    if usable.iter().all(|&at| choices[at].value == choices[first].value) {
        return Ok(first);
    }
    let verbatim: Vec<usize> = usable.iter().copied().filter(|&at| choices[at].label == option).collect();
    match (usable.iter().find(|&&at| choices[at].value == option), &verbatim[..]) {
        (Some(&only), _) | (None, &[only]) => Ok(only),
        _ => {
            let values = first_labels(usable.iter().map(|&at| &choices[at].value));
            let message = format!("{} options of {list} are {}", usable.len(), excerpt(option));
            Err(Error::new(Code::Ambiguous, message)
                .hint(format!("give --option the value of one: {}", values.join(", "))))
        }
    }
}

/// The positions of the labels that match best, and how well.
fn best_labels(labels: &[String], option: &str) -> Option<(Quality, Vec<usize>)> {
    let needle = Needle::with(option, PartialMatch::WordStarts)?;
    let qualities: Vec<Option<Quality>> = labels.iter().map(|label| needle.quality(label)).collect();
    let best = qualities.iter().copied().max()??;
    Some((best, (0..labels.len()).filter(|&at| qualities[at] == Some(best)).collect()))
}

/// Returns the first few labels for a message, and then how many are left out.
pub fn first_labels(labels: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    let mut labels = labels.into_iter().filter(|label| !label.as_ref().is_empty());
    let mut first =
        Vec::from_iter(labels.by_ref().take(MOST_OPTIONS_SHOWN).map(|it| shortened(it.as_ref(), 60).into()));
    first.extend(Some(labels.count()).filter(|&more| more > 0).map(|more| format!("… and {more} more")));
    first
}

fn disabled_option(label: &str) -> Error {
    Error::new(Code::Disabled, format!("the option {} is disabled", excerpt(label))).hint("choose another")
}

fn choice_refused(list: &Element, chosen: &str, held: &str) -> Error {
    let message = format!("{} was chosen, but {list} holds {}", excerpt(chosen), excerpt(held));
    Error::new(Code::ValueMismatch, message)
        .hint("the choice was refused: the changes show what it did instead")
}
