//! Runs an applet's test, and compares its picture with the baseline.

use foveal_core::error::Result;
use foveal_protocol::reply::{CommandResult, Reply};
use serde_json::{Value, json};

use crate::compare::compare;
use crate::headless::TestOutcome;
use crate::slug::Slug;
use crate::store::AppletData;
use crate::{Applets, ToolOutput, steps};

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
pub struct TestOptions {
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
    pub async fn test(&self, slug: &str, options: TestOptions) -> Result<ToolOutput> {
        let slug = Slug::parse(slug)?;
        let applet = self.store.read(&slug)?;
        let script = match options.steps.as_ref().filter(|it| **it != json!([])) {
            Some(given) => steps::read(given)?,
            None => read_saved(&applet.test)?,
        };
        let (has_steps, baseline) = (!script.steps.is_empty(), options.baseline);
        let outcome = self.run_headless(&slug, script, options).await?;
        let mut output = ToolOutput { fields: fields(&slug, &outcome), pictures: Vec::new() };
        if !has_steps {
            output.fields["note"] = "there were no steps, so it was only loaded".into();
        }
        if let Some(picture) = outcome.picture {
            let path = self.store.result(&slug, "picture");
            self.store.put(&path, &picture)?;
            output.fields["picture"] = path.to_string_lossy().into();
            output.pictures.push(picture);
            self.apply_baseline(&slug, baseline, &mut output)?;
        }
        Ok(output)
    }

    fn apply_baseline(&self, slug: &Slug, baseline: Baseline, output: &mut ToolOutput) -> Result<()> {
        let ToolOutput { fields, pictures } = output;
        let path = self.store.data_path(slug, AppletData::Baseline);
        fields["baseline"] = match (baseline, self.store.get(slug, AppletData::Baseline)?) {
            (Baseline::Skip, _) => return Ok(()),
            (Baseline::Update, _) if fields["ok"] == false => {
                json!({"saved": false, "note": "a failed test's picture is not kept as the baseline"})
            }
            (Baseline::Update, _) => {
                self.store.put(&path, &pictures[0])?;
                json!({"saved": true, "path": path.to_string_lossy()})
            }
            (Baseline::Compare, None) => "none".into(),
            (Baseline::Compare, Some(saved)) => {
                let mut found = compare(&saved, &pictures[0]).map_err(|error| {
                    error.hint(format!("update the baseline, or delete {}", path.display()))
                })?;
                if found.fields["same"] == false {
                    fields["ok"] = false.into();
                    found.fields["hint"] = "if the change is meant, update the baseline; with other steps than it was saved with, skip it".into();
                }
                if let Some(highlighted) = found.highlighted {
                    let path = self.store.result(slug, "difference");
                    self.store.put(&path, &highlighted)?;
                    found.fields["highlighted"] = path.to_string_lossy().into();
                    pictures.push(highlighted);
                }
                found.fields
            }
        };
        Ok(())
    }
}

pub fn read_saved(test: &str) -> Result<foveal_protocol::steps::Script> {
    steps::read(&test.into()).map_err(|error| error.prefixed("test.yaml"))
}

fn fields(slug: &Slug, outcome: &TestOutcome) -> Value {
    let errors = outcome.console.errors();
    let mut fields = json!({
        "ok": outcome.failures.is_empty() && errors.is_empty(),
        "action": "test-applet",
        "slug": slug.as_str(),
        "failures": outcome.failures,
        "console_errors": errors,
    });
    let optional = [
        ("console", json!(outcome.console.others())),
        ("steps", json!(outcome.steps.iter().map(trimmed).collect::<Vec<_>>())),
        ("canvases", outcome.canvases.clone()),
        ("prompts", json!(outcome.prompts)),
        (
            "prompt_count",
            json!((outcome.prompt_count > outcome.prompts.len()).then_some(outcome.prompt_count)),
        ),
        ("state", crate::tools::truncated_state(&outcome.state)),
    ];
    for (key, value) in optional.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([])) {
        fields[key] = value;
    }
    fields
}

/// Removes from a step's reply what is reported once for the whole test, or is gone with its browser.
fn trimmed(step: &Reply) -> Reply {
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
