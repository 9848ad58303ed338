//! A report that CI systems read: one test case for each step file, goal or replay.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use foveal_agent::Summary;
use foveal_core::error::Error;
use foveal_core::render::{self, Format};
use foveal_core::text::inert;
use foveal_protocol::reply::{Reply, ScriptResult};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// How one job went.
#[derive(Clone, Default)]
pub struct CaseResult {
    pub error: Option<Error>,
    /// A job that never ran is an error, and one that ran and failed is a failure.
    has_run: bool,
    /// The job's reply, as text.
    text: String,
    attachments: Vec<PathBuf>,
    console: Option<Vec<String>>,
}

impl From<&Reply> for CaseResult {
    fn from(reply: &Reply) -> Self {
        let mut script = reply.get::<ScriptResult>().cloned().unwrap_or_default();
        Self {
            error: reply.error.clone(),
            has_run: !reply.steps().is_empty(),
            attachments: [&script.picture, &script.console_log].into_iter().flatten().cloned().collect(),
            console: script.console.take(),
            text: render::document(&Reply { result: script.into(), ..reply.clone() }, Format::Text),
        }
    }
}

impl From<&Summary> for CaseResult {
    fn from(summary: &Summary) -> Self {
        Self {
            error: summary.error.clone(),
            has_run: summary.status.is_some(),
            text: render::document(summary, Format::Text),
            attachments: [&summary.picture, &summary.report].into_iter().flatten().cloned().collect(),
            console: None,
        }
    }
}

pub struct Case {
    pub name: String,
    pub result: CaseResult,
    pub began: Option<Instant>,
    /// How long it took, once it has ended.
    pub time: Option<Duration>,
}

pub fn report(action: &str, cases: &[Case]) -> String {
    let (mut report, mut suite) = (Report::new("foveal"), TestSuite::new(format!("foveal {action}")));
    let total = cases.iter().filter_map(|case| case.time).sum();
    suite.set_time(total).add_test_cases(cases.iter().map(test_case));
    report.set_time(total).add_test_suite(suite);
    report.to_string().unwrap_or_default()
}

fn test_case(Case { name, result, time, .. }: &Case) -> TestCase {
    let (mut status, mut output) = (TestCaseStatus::success(), result.text.clone());
    if let Some(error) = &result.error {
        let kind = if result.has_run { NonSuccessKind::Failure } else { NonSuccessKind::Error };
        status = TestCaseStatus::non_success(kind);
        status
            .set_message(inert(&error.message))
            .set_type(render::inline(&error.code, Format::Text))
            .set_description(&result.text);
        // Jenkins and GitLab show a file that is named this way.
        output =
            result.attachments.iter().map(|path| format!("[[ATTACHMENT|{}]]\n", path.display())).collect();
    }
    let mut case = TestCase::new(inert(name), status);
    case.set_classname("foveal").set_time(time.unwrap_or_default()).set_system_out(output);
    if let Some(lines) = &result.console {
        case.set_system_err(lines.iter().map(|line| inert(line) + "\n").collect::<String>());
    }
    case
}
