//! The flags `--jobs` and `--junit` of `do`, `run` and `replay`, and the checks that jobs can run at once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use foveal_agent::SessionConfig;
use foveal_core::error::{Error, Result, refuse_if};
use foveal_core::text::excerpt;
use foveal_protocol::command::{Command, DesktopArgs};
use foveal_protocol::permissions::Permission;
use foveal_protocol::steps::{Script, StepKind};
use futures_util::{StreamExt, stream};

const MOST_JOBS: usize = 256;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Many at once")]
pub struct Jobs {
    /// Run up to this many files, goals or replays at once, each in a session of its own
    #[arg(long, value_name = "N", value_parser = count)]
    pub jobs: Option<usize>,
    /// Write a JUnit XML report, with a test case for each file, goal or replay
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

fn count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=MOST_JOBS).contains(count));
    count.ok_or_else(|| format!("give how many may run at once, from 1 to {MOST_JOBS}"))
}

/// Returns the error of a batch, if any of its jobs failed. `what` names the jobs, in the plural.
pub fn failure_among<'a>(
    what: &str,
    errors: impl ExactSizeIterator<Item = Option<&'a Error>>,
) -> Option<Error> {
    let (all, failures) = (errors.len(), Vec::from_iter(errors.flatten()));
    let first = *failures.first()?;
    let message = format!("{} of {all} {what} failed; the first: {first}", failures.len());
    Some(Error { message, candidates: Vec::new(), ..first.clone() })
}

/// The session that the user has named, if any.
#[derive(Debug, Clone, Default)]
pub struct SessionChoice {
    pub name: Option<String>,
    /// It was given with `--session`. `FOVEAL_SESSION` is only a default, which is ignored for jobs and on a grid.
    pub is_typed: bool,
}

impl SessionChoice {
    /// Returns the name of the session to use, or `None` for a temporary one.
    pub fn for_work(&self, prefers_its_own: bool) -> Option<String> {
        self.name.clone().filter(|name| !name.is_empty() && (self.is_typed || !prefers_its_own))
    }
}

/// The resources that a job uses, and that no other job can use at the same time.
#[derive(Default)]
pub struct SharedResources {
    real_desktop: bool,
    profiles: BTreeSet<String>,
}

impl SharedResources {
    pub fn of_config(config: &SessionConfig) -> Self {
        Self {
            real_desktop: config.on.is_given() || config.permissions.allow.contains(&Permission::Desktop),
            profiles: config.open.iter().filter_map(|open| open.profile.clone()).collect(),
        }
    }

    /// `on` holds the command line's desktop flags, which are the default for each step.
    pub fn of_script(script: &Script, on: &DesktopArgs) -> Self {
        let (mut needs, mut is_virtual, mut has_browser) = (Self::default(), false, false);
        let _ = script.clone().try_for_each(|step| {
            let (StepKind::Run(invocation)
            | StepKind::If { test: invocation, .. }
            | StepKind::ForEach { test: invocation, .. }) = &step.kind
            else {
                return Ok(());
            };
            match &invocation.command {
                Command::Open(open) => {
                    has_browser |= !open.headed && open.cdp.is_none();
                    needs.profiles.extend(open.profile.clone())
                }
                Command::Launch(launch) if launch.r#virtual => is_virtual = true,
                _ if is_virtual => {}
                Command::Launch(_) => needs.real_desktop = true,
                Command::Clipboard(_) if !has_browser => needs.real_desktop = true,
                command => {
                    needs.real_desktop |=
                        invocation.on.is_given() || (on.is_given() && command.takes_a_desktop())
                }
            }
            Ok(())
        });
        needs
    }
}

impl Jobs {
    pub fn at_once(&self) -> usize {
        self.jobs.unwrap_or(1)
    }

    pub fn is_parallel(&self) -> bool {
        self.at_once() > 1
    }

    /// Does the work for each item with its index, up to `--jobs` at once, and returns the outcomes in order.
    pub async fn run_each<I, T>(&self, items: Vec<I>, work: impl AsyncFn(usize, I) -> T) -> Vec<T> {
        let one = async |(at, item)| (at, work(at, item).await);
        let running = stream::iter(items.into_iter().enumerate()).map(one).buffer_unordered(self.at_once());
        running.collect::<BTreeMap<_, _>>().await.into_values().collect()
    }

    /// `why` completes "--jobs cannot be used, since …".
    pub fn refuse_if(&self, is_impossible: bool, why: &str, hint: &str) -> Result<()> {
        let message = format!("--jobs {} cannot be used, since {why}", self.at_once());
        refuse_if(
            is_impossible && self.is_parallel(),
            message,
            format!("{hint}, or leave out --jobs to run them in turn"),
        )
    }

    pub fn refuse_a_session(&self, session: &SessionChoice) -> Result<()> {
        let why = "each job needs a session of its own";
        self.refuse_if(session.for_work(true).is_some(), why, "leave out --session")
    }

    /// Refuses parallel jobs that would share a resource. Each comes with its name.
    pub fn refuse_sharing(&self, jobs: impl IntoIterator<Item = (String, SharedResources)>) -> Result<()> {
        let mut taken = BTreeSet::new();
        for (name, needs) in jobs {
            let why = format!("{} may use your real desktop, which has one pointer", excerpt(&name));
            let hint = "work on pages, or in step files on desktops from `launch --virtual`";
            self.refuse_if(needs.real_desktop, &why, hint)?;
            for profile in needs.profiles {
                let why = format!("the profile {} serves one browser at a time", excerpt(&profile));
                let hint = "share the login with `save-state` and --state";
                self.refuse_if(!taken.insert(profile), &why, hint)?;
            }
        }
        Ok(())
    }

    /// Refuses a `--junit` that is one of the input files. `what` names those in the message.
    pub fn refuse_overwriting(&self, inputs: &[PathBuf], what: &str) -> Result<()> {
        let Some(report) = self.junit.as_ref().and_then(|it| it.canonicalize().ok()) else { return Ok(()) };
        let is_an_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|it| it == report));
        refuse_if(
            is_an_input,
            format!("--junit names {what}"),
            "give the report a name of its own, such as report.xml",
        )
    }
}
