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
use super::pointer::{Reached, Requirements, by_id};

const MOST_OPTIONS_SHOWN: usize = 50;
const WIDEST_LABEL_GAP: f64 = 120.0;

impl Act<'_> {
    pub async fn select(&mut self, select: &Select) -> Result<()> {
        let stand_in;
        let mut target = select.target();
        let (scene, index) = match self.resolve(target, Wanted::Chooser).await {
            Err(miss) if miss.code == Code::NotFound => {
                stand_in = by_id(self.roleless_list(target, &select.option[0]).await.ok_or(miss)?);
                target = Target::new("--id", &None, &stand_in);
                self.resolve(target, Wanted::Chooser).await?
            }
            found => found?,
        };
        // An open list may block the control that opened it.
        let reached = match scene.tree[index].state.expanded {
            Some(true) => Reached { point: scene.tree[index].bounds.center(), scene, index },
            _ => self.reach(target, Requirements { wanted: Wanted::Chooser, ..Requirements::PRESS }).await?,
        };
        self.choose_in(&reached, target, &select.option).await
    }

    /// A list with no role shows only as a clickable box, named by its own text or by the text before it.
    /// Clicking what is no list could do anything, so the page must already hold the option as hidden text.
    async fn roleless_list(&mut self, target: Target<'_>, option: &str) -> Option<ElementId> {
        self.exec.has_hidden(option).await.then_some(())?;
        let queried = self.exec.query(target).await.ok()?;
        let (tree, named) = (&queried.scene.tree, queried.search(target, Wanted::Anything).one().ok()?.index);
        let near = |it: &&Element| it.bounds.gap_to(&tree[named].bounds) <= WIDEST_LABEL_GAP;
        let first = tree.elements()[named..].iter().take(3).filter(near).find(|it| it.is_operable())?;
        first.state.pressable.then_some(first.id)
    }

    pub(super) async fn choose_in(
        &mut self,
        list: &Reached,
        target: Target<'_>,
        options: &[String],
    ) -> Result<()> {
        match list.element().entry {
            Entry::Listed => self.choose_listed(list.element(), options).await,
            Entry::Line if self.has_dom() && self.enter_suggestion(list.element(), options).await? => Ok(()),
            _ => self.choose_custom(list, target, options).await,
        }
    }

    /// False if it is no field with a `<datalist>`. The browser draws that list outside the page.
    async fn enter_suggestion(&mut self, field: &Element, options: &[String]) -> Result<bool> {
        let mut choices = self.exec.surface.choices(field.id).await?;
        choices.retain(|it| !it.disabled);
        let ([option], false) = (options, choices.is_empty()) else { return Ok(false) };
        let (values, labels): (Vec<String>, Vec<String>) =
            choices.into_iter().map(|it| (it.value, it.label)).unzip();
        let found = [best_labels(&labels, option), best_labels(&values, option)];
        let found = found.into_iter().flatten().max_by_key(|(quality, _)| *quality);
        let position = self.only_option(field, option, &values, found)?;
        self.paste_into(field, &values[position]).await.map(|()| true)
    }

    async fn choose_listed(&mut self, list: &Element, options: &[String]) -> Result<()> {
        let surface = self.exec.surface;
        if options.len() > 1 && list.subrole.is_empty() {
            return Err(Error::bad_input(format!("{list} takes one option"), "give --option once"));
        }
        let choices = surface.choices(list.id).await?;
        let labels: Vec<String> = choices.iter().map(|it| it.label.clone()).collect();
        let enabled: Vec<String> =
            choices.iter().filter(|it| !it.disabled).map(|it| it.label.clone()).collect();
        let mut positions = Vec::new();
        for option in options {
            let by_label = best_labels(&labels, option);
            let by_code = choices.iter().position(|it| it.value == *option);
            let position = match (by_label, by_code) {
                (Some((Quality::Exact, found)), _) => among_namesakes(list, &choices, &found, option)?,
                (_, Some(position)) => position,
                (None, None) => self.only_option(list, option, &enabled, None)?,
                (by_label, None) => self.only_option(list, option, &labels, by_label)?,
            };
            if choices[position].disabled {
                return Err(disabled_option(&labels[position]));
            }
            positions.push(position);
        }
        if choices.iter().enumerate().all(|(at, it)| it.selected == positions.contains(&at)) {
            self.reply.add_note("it was already selected");
            self.result.value = list.value.clone();
            return Ok(());
        }
        self.note_input_target(Some(list));
        self.dispatch_input(surface.choose(list.id, &positions)).await?;
        self.settle().await?;
        let Ok(now) = surface.choices(list.id).await else {
            self.result.verified = Some(false);
            return Ok(());
        };
        let held: Vec<&str> = now.iter().filter(|it| it.selected).map(|it| it.label.as_str()).collect();
        self.show_value(list, &held.join(", "));
        match positions.iter().find(|&&at| !held.contains(&labels[at].as_str())) {
            Some(&lost) => Err(not_kept(list, &labels[lost], &held.join(", "))),
            None => Ok(()),
        }
    }

    /// The one best match; otherwise the error, with the options in the reply.
    fn only_option(
        &mut self,
        list: &Element,
        option: &str,
        labels: &[String],
        found: Option<(Quality, Vec<usize>)>,
    ) -> Result<usize> {
        let (code, message, shown) = match found {
            Some((quality, found)) if found.len() == 1 => {
                self.result.r#match = quality.remark().map(String::from).or(self.result.r#match.take());
                return Ok(found[0]);
            }
            Some((_, found)) => {
                let message = format!("{} options of {list} match {}", found.len(), excerpt(option));
                (Code::Ambiguous, message, first_labels(found.into_iter().map(|at| labels[at].clone())))
            }
            None => (
                Code::NotFound,
                format!("{list} has no option {}", excerpt(option)),
                first_labels(labels.iter().cloned()),
            ),
        };
        let hint = match shown.is_empty() {
            true => {
                "it shows no options: `click` it or `type` in it, and then `click` what appears".to_owned()
            }
            false => format!("choose one of: {}", shown.join(", ")),
        };
        Err(Error::new(code, message).hint(hint))
    }
}

/// Lists repeat a favourite at their top. Options that only share their text are told apart by their values.
fn among_namesakes(list: &Element, choices: &[Choice], found: &[usize], option: &str) -> Result<usize> {
    let usable: Vec<usize> = found.iter().copied().filter(|&at| !choices[at].disabled).collect();
    let first = usable.first().copied().unwrap_or(found[0]);
    if usable.iter().all(|&at| choices[at].value == choices[first].value) {
        return Ok(first);
    }
    let verbatim: Vec<usize> = usable.iter().copied().filter(|&at| choices[at].label == option).collect();
    match (usable.iter().find(|&&at| choices[at].value == option), &verbatim[..]) {
        (Some(&only), _) | (None, &[only]) => Ok(only),
        _ => {
            let values = first_labels(usable.iter().map(|&at| choices[at].value.clone()));
            Err(Error::new(
                Code::Ambiguous,
                format!("{} options of {list} are {}", usable.len(), excerpt(option)),
            )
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

pub fn first_labels(labels: impl Iterator<Item = String>) -> Vec<String> {
    let mut labels = labels.filter(|label| !label.is_empty());
    let mut first: Vec<String> =
        labels.by_ref().take(MOST_OPTIONS_SHOWN).map(|it| shortened(&it, 60).into()).collect();
    first.extend(Some(labels.count()).filter(|&more| more > 0).map(|more| format!("… and {more} more")));
    first
}

fn disabled_option(label: &str) -> Error {
    Error::new(Code::Disabled, format!("the option {} is disabled", excerpt(label))).hint("choose another")
}

fn not_kept(list: &Element, chosen: &str, held: &str) -> Error {
    Error::new(
        Code::ValueMismatch,
        format!("{} was chosen, but {list} holds {}", excerpt(chosen), excerpt(held)),
    )
    .hint("the choice was refused: see `changes` for what it did instead")
}
