//! Exports a run as a test for `@playwright/test`, with its recorded effects as assertions.

mod actions;
mod checks;
mod literals;
mod locators;
mod setup;

use foveal_core::error::{Error, Result};
use foveal_protocol::command::{Open, Trigger};
use serde_json::Value;
use url::Url;

use super::plan::{ReplayPlan, ReplayStep};
use crate::record::{RecordedStep, Run};
use crate::start::recordable_keys;
use literals::{Literals, quoted};

/// More assertions than this after each step would bury the steps.
const MOST_EFFECTS: usize = 2;
const SECRET_FUNCTION: &str = "function secret(name) {
  const value = process.env[name];
  if (!value) throw new Error(`Set the environment variable ${name}.`);
  return value;
}";

/// What the steps of one test are written with.
struct Writer<'a> {
    literals: Literals<'a>,
    /// The origin that `baseURL` stands for.
    origin: Option<String>,
}

/// Returns the test's source, and warnings.
pub fn test_for(run: &Run, open: Option<&Open>, plan: &ReplayPlan) -> Result<(String, Vec<String>)> {
    let open = open.filter(|it| !it.is_vnc()).ok_or_else(|| {
        Error::bad_input(
            "the run was not on a page, and Playwright drives only browsers",
            "export a step file: give a name that ends in .yaml",
        )
    })?;
    let start = Value::from(recordable_keys(open)?);
    let urls = plan.0.iter().map(|it| &it.recorded.step["open"]["url"]);
    let origins = [&start["url"]]
        .into_iter()
        .chain(urls)
        .filter_map(|it| Some(Url::parse(it.as_str()?).ok()?.origin()));
    let origin = origins.filter(url::Origin::is_tuple).map(|it| it.ascii_serialization()).next();
    let writer = Writer { literals: Literals { variables: &run.vars, secrets: &run.secrets }, origin };

    let (options, first_lines) = writer.options(&start, &open.emulation)?;
    let (mut blocks, mut warnings) = (vec![first_lines], Vec::new());
    for (at, planned) in plan.0.iter().enumerate().filter(|it| !is_in_a_native_dialog(&it.1.recorded)) {
        let answers = Vec::from_iter(
            plan.0[at + 1..].iter().map(|it| &it.recorded).take_while(|it| is_in_a_native_dialog(it)),
        );
        blocks.push(writer.block(planned, &answers, &mut warnings));
    }
    let body = Vec::from_iter(
        blocks
            .iter()
            .filter(|it| !it.is_empty())
            .map(|lines| String::from_iter(lines.iter().map(|it| format!("  {it}\n")))),
    )
    .join("\n");
    let fixtures = if body.contains("context.") { "page, context" } else { "page" };
    let parts = [
        "import { expect, test } from \"@playwright/test\";".into(),
        if options.is_empty() {
            String::new()
        } else {
            format!("test.use({{\n{}}});", String::from_iter(options.iter().map(|it| format!("  {it},\n"))))
        },
        format!("test({}, async ({{ {fixtures} }}) => {{\n{body}}});", quoted(&run.goal)),
        if body.contains("secret(") { SECRET_FUNCTION.into() } else { String::new() },
    ];
    Ok((Vec::from_iter(parts.into_iter().filter(|it: &String| !it.is_empty())).join("\n\n") + "\n", warnings))
}

/// Returns a step's name and keys, and whether its failure is passed over.
fn parts_of(step: &Value) -> (&str, &Value, bool) {
    let inner = step["try"].get(0).unwrap_or(step);
    let (name, keys) =
        inner.as_object().and_then(|it| it.iter().next()).map_or(("", inner), |it| (it.0, it.1));
    (name, keys, step.get("try").is_some())
}

fn is_in_a_native_dialog(recorded: &RecordedStep) -> bool {
    recorded.aria.first().is_some_and(|it| it.is_in_a_native_dialog)
        && parts_of(&recorded.step).1.get("roles").is_some()
}

impl Writer<'_> {
    /// Returns the lines for a step. `answers` are the steps in the native dialogs that it brings up.
    fn block(
        &self,
        planned: &ReplayStep,
        answers: &[&RecordedStep],
        warnings: &mut Vec<String>,
    ) -> Vec<String> {
        let (recorded, number) = (&planned.recorded, planned.number);
        let (name, keys, may_fail) = parts_of(&recorded.step);
        let Some(mut action) = self.action(name, keys, &recorded.aria) else {
            warnings.push(format!(
                "{}: Playwright has nothing like this `{name}`, so the test fails there until you write it",
                planned.label()
            ));
            return vec![format!(
                "throw new Error({});",
                quoted(&format!("Write step {number}: {}", recorded.step))
            )];
        };
        warnings.extend(recorded.warning.iter().map(|warning| format!("{}: {warning}", planned.label())));
        if may_fail {
            action = [
                vec!["try {".into()],
                action.iter().map(|it| format!("  {it}")).collect(),
                vec!["} catch {}".into()],
            ]
            .concat();
        }
        let awaited = [(Trigger::Download, "download"), (Trigger::Tab, "popup")]
            .into_iter()
            .filter(|it| recorded.brings.iter().flatten().any(|trigger| *trigger == it.0));
        let mut lines = Vec::from_iter(self.dialog_handler(answers));
        lines.extend(
            awaited
                .clone()
                .map(|(_, event)| format!("const {event}{number} = page.waitForEvent(\"{event}\");")),
        );
        lines.extend(action);
        lines.extend(awaited.map(|(_, event)| format!("await {event}{number};")));
        let leaves_the_page = recorded.expect.iter().any(|keys| keys["url"].is_string());
        let is_a_heading = |keys: &Value| {
            recorded.aria.iter().any(|it| keys["text"] == it.name && it.role.as_deref() == Some("heading"))
        };
        let is_telling = |keys: &Value| !leaves_the_page || keys["url"].is_string() || is_a_heading(keys);
        // Playwright and foveal differ on what counts as shown behind a dialog, so counts are left out.
        let last = answers.last().copied().unwrap_or(recorded);
        lines.extend(
            last.expect
                .iter()
                .filter(|keys| keys["count"].is_null() && is_telling(keys))
                .filter_map(|keys| self.check(keys, &last.aria))
                .take(MOST_EFFECTS)
                .flatten(),
        );
        lines
    }

    /// Playwright answers a dialog by a handler that is set before it opens.
    fn dialog_handler(&self, answers: &[&RecordedStep]) -> Option<String> {
        let text = answers.iter().find_map(|it| it.step["type"].get("text")).map(|it| self.literals.of(it));
        let is_dismissed =
            answers.last()?.step["click"]["text"].as_str().is_some_and(|it| ["Cancel", "Stay"].contains(&it));
        let answer =
            if is_dismissed { "dismiss()".into() } else { format!("accept({})", text.unwrap_or_default()) };
        Some(format!("page.once(\"dialog\", (dialog) => dialog.{answer});"))
    }
}
