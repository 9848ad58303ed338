//! Runs an applet's test, and compares its picture with the baseline.

use foveal_core::error::Result;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::CommandResult;
use serde_json::{Value, json};

use crate::compare::compare;
use crate::headless::{Outcome, Plan};
use crate::slug::Slug;
use crate::store::Keepsake;
use crate::{Applets, Verdict, steps};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Baseline {
    /// Compare the picture with the baseline, if there is one.
    #[default]
    Compare,
    /// The picture becomes the baseline, if all else passes.
    Update,
    Skip,
}

#[derive(Debug, Clone, Default)]
pub struct Trial {
    /// A list of steps, or the text of a step file. The default is the applet's own test.
    pub steps: Option<Value>,
    pub baseline: Baseline,
    /// What `loadState` gives at first.
    pub state: Value,
    /// What `promptAgent` resolves to.
    pub reply: Option<String>,
    pub is_dark: bool,
}

impl Applets {
    /// An error means that the test could not run.
    pub async fn test(&self, slug: &str, trial: Trial) -> Result<Verdict> {
        let slug = Slug::parse(slug)?;
        let applet = self.store.read(&slug)?;
        let script = match trial.steps.as_ref().filter(|it| **it != json!([])) {
            Some(given) => steps::read(given)?,
            None => read_saved(&applet.test)?,
        };
        let has_steps = !script.steps.is_empty();
        let plan = Plan { script, state: trial.state, reply: trial.reply, is_dark: trial.is_dark };
        let outcome = self.rehearse(&slug, plan).await?;
        let mut verdict = Verdict { facts: facts(&slug, &outcome), pictures: Vec::new() };
        if !has_steps {
            verdict.facts["note"] = "there were no steps, so it was only loaded".into();
        }
        if let Some(picture) = outcome.picture {
            let path = self.store.result(&slug, "picture");
            self.store.put(&path, &picture)?;
            verdict.facts["picture"] = path.to_string_lossy().into();
            verdict.pictures.push(picture);
            self.hold_against_baseline(&slug, trial.baseline, &mut verdict)?;
        }
        Ok(verdict)
    }

    fn hold_against_baseline(&self, slug: &Slug, baseline: Baseline, verdict: &mut Verdict) -> Result<()> {
        let Verdict { facts, pictures } = verdict;
        let path = self.store.keepsake(slug, Keepsake::Baseline);
        facts["baseline"] = match (baseline, self.store.get(slug, Keepsake::Baseline)?) {
            (Baseline::Skip, _) => return Ok(()),
            (Baseline::Update, _) if facts["ok"] == false => {
                json!({"saved": false, "note": "a failed test's picture is not kept as the baseline"})
            }
            (Baseline::Update, _) => {
                self.store.put(&path, &pictures[0])?;
                json!({"saved": true, "path": path.to_string_lossy()})
            }
            (Baseline::Compare, None) => "none".into(),
            (Baseline::Compare, Some(saved)) => {
                let mut found = compare(&saved, &pictures[0], None).map_err(|error| {
                    error.hint(format!("update the baseline, or delete {}", path.display()))
                })?;
                if found.facts["same"] == false {
                    facts["ok"] = false.into();
                    found.facts["hint"] = "if the change is meant, update the baseline; with other steps than it was saved with, skip it".into();
                }
                if let Some(highlighted) = found.highlighted {
                    let path = self.store.result(slug, "difference");
                    self.store.put(&path, &highlighted)?;
                    found.facts["highlighted"] = path.to_string_lossy().into();
                    pictures.push(highlighted);
                }
                found.facts
            }
        };
        Ok(())
    }
}

pub fn read_saved(test: &str) -> Result<foveal_protocol::steps::Script> {
    steps::read(&test.into()).map_err(|error| error.prefixed("test.yaml"))
}

fn facts(slug: &Slug, outcome: &Outcome) -> Value {
    let errors = outcome.console.errors();
    let mut facts = json!({
        "ok": outcome.failures.is_empty() && errors.is_empty(),
        "action": "test-applet",
        "slug": slug.as_str(),
        "failures": outcome.failures,
        "console_errors": errors,
    });
    let optional = [
        ("console", json!(outcome.console.others())),
        ("steps", json!(outcome.steps.iter().map(brief).collect::<Vec<_>>())),
        ("canvases", outcome.canvases.clone()),
        ("prompts", json!(outcome.prompts)),
        (
            "prompt_count",
            json!((outcome.prompt_count > outcome.prompts.len()).then_some(outcome.prompt_count)),
        ),
        ("state", super::tools::within_bounds(&outcome.state)),
    ];
    for (key, value) in optional.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([])) {
        facts[key] = value;
    }
    facts
}

/// Removes from a step's reply what is reported once for the whole test, or is gone with its browser.
fn brief(step: &Reply) -> Reply {
    let mut step = step.clone();
    match &mut step.result {
        CommandResult::Action(it) => it.side_effects = Default::default(),
        CommandResult::Read(it) => (it.url, it.title) = Default::default(),
        CommandResult::Expect(it) => (it.url, it.title) = (None, None),
        CommandResult::Picture(it) => drop(it.image.take_if(|image| !image.path.exists())),
        _ => {}
    }
    step
}
