//! Reports on jobs: it prints a line as each begins and ends, and keeps the JUnit report up to date.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use foveal_agent::{Event, PAUSE_FILE};
use foveal_core::error::{Error, Result};
use foveal_core::lock;
use foveal_core::text::shortened;
use foveal_model::Delta;
use foveal_os::write_whole;

use crate::jobs::Jobs;
use crate::junit::{self, Case, CaseResult};
use crate::terminal::{brief, say};

const LONGEST_NAME: usize = 80;

struct State {
    cases: Vec<Case>,
    written: Result<()>,
}

pub struct JobReporter {
    action: &'static str,
    report: Option<PathBuf>,
    is_shown: bool,
    state: Mutex<State>,
}

impl JobReporter {
    /// `unrun` has each job's name, and the result to report until it ends. The report is written at once, so that a
    /// killed process does not leave an earlier run's report behind.
    pub fn start(
        action: &'static str,
        jobs: &Jobs,
        is_shown: bool,
        unrun: impl IntoIterator<Item = (String, CaseResult)>,
    ) -> Result<Self> {
        let cases = unrun.into_iter().map(|(name, result)| Case { name, result, began: None, time: None });
        let state = Mutex::new(State { cases: cases.collect(), written: Ok(()) });
        let reporter = Self { action, report: jobs.junit.clone(), is_shown, state };
        reporter.write();
        reporter.written().map(|()| reporter)
    }

    pub fn begin(&self, at: usize) {
        lock(&self.state).cases[at].began = Some(Instant::now());
        self.show(at, "started");
    }

    pub fn end(&self, at: usize, result: CaseResult) {
        let mut state = lock(&self.state);
        let time = state.cases[at].began.map(|began| began.elapsed()).unwrap_or_default();
        state.cases[at].time = Some(time);
        let ended = state.cases.iter().filter(|case| case.time.is_some()).count();
        let (seconds, all) = (time.as_secs_f64(), state.cases.len());
        let (word, why) =
            result.error.as_ref().map_or(("ok", String::new()), |it| ("FAILED", format!(": {it}")));
        state.cases[at].result = result;
        drop(state);
        self.show(at, &format!("{word} in {seconds:.1} s, {ended} of {all} ended{why}"));
        self.write();
    }

    /// Replaces a job's name and result, as when they turn out to hold a password. The next `end` writes the change.
    pub fn revise(&self, at: usize, name: String, result: CaseResult) {
        let case = &mut lock(&self.state).cases[at];
        (case.name, case.result) = (name, result);
    }

    /// Gives this result to every job that has not ended.
    pub fn abandon(&self, result: &CaseResult) {
        for case in lock(&self.state).cases.iter_mut().filter(|case| case.time.is_none()) {
            case.result = result.clone();
        }
        self.write();
    }

    /// Prints the events that the user needs from a run whose turns are not shown.
    pub fn on_event(&self, at: usize, event: Event) {
        match event {
            Event::Notice(text) => self.show(at, text),
            Event::ReplyDelta { delta: Delta::Retry { reason, .. }, .. } => {
                self.show(at, &format!("{reason}; trying again"));
            }
            // A run that waits in silence would look hung.
            Event::Paused(why) => {
                self.show_always(at, &format!("paused: {why}; delete {PAUSE_FILE} in its folder to resume"))
            }
            Event::SafetyCheck { warning, .. } => self.show(at, warning),
            Event::Resumed => self.show(at, "resumed"),
            _ => {}
        }
    }

    /// Returns the outcome of the last attempt to write the report.
    pub fn written(&self) -> Result<(), Error> {
        lock(&self.state).written.clone()
    }

    fn write(&self) {
        if let Some(path) = &self.report {
            let state = &mut *lock(&self.state);
            state.written = write_whole(path, junit::report(self.action, &state.cases).as_bytes());
        }
    }

    fn show(&self, at: usize, line: &str) {
        if self.is_shown {
            self.show_always(at, line);
        }
    }

    fn show_always(&self, at: usize, line: &str) {
        let name = brief(&lock(&self.state).cases[at].name);
        say(&format!("[{}] {}", shortened(&name, LONGEST_NAME), brief(line)));
    }
}
