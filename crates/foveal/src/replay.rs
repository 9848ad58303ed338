//! `foveal replay`, which repeats one recorded run or several, in turn or at once.

use std::path::{Path, PathBuf};

use foveal_agent::record::{Folder, RUN_FILE, TURNS_FILE};
use foveal_agent::{Event, RunHooks, Summary};
use foveal_client::Settings;
use foveal_core::error::{Error, Result};
use foveal_model::Setup;

use crate::jobs::{SessionChoice, SharedResources, failure_among};
use crate::reporter::JobReporter;
use crate::run::{RunArgs, reported, stopped_by_signals};
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub struct Replay {
    /// The run's folder; several are each repeated in a session of their own
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// At the first step that fails, let a model take over and finish the goal
    #[arg(long)]
    heal: bool,
    /// Run nothing, and write a `do` file that asserts each step's effect, or for NAME.spec.ts a Playwright test [default: DIR/steps.yaml]
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["heal", "out", "jobs", "junit", "grid"])]
    export: Option<Option<PathBuf>>,
    #[command(flatten)]
    shared: RunArgs,
}

impl Replay {
    pub async fn run(self, session: &SessionChoice, settings: Settings) -> Result<Summary> {
        let (shared, jobs) = (&self.shared, &self.shared.jobs);
        jobs.refuse_a_session(session)?;
        let records = self.dirs.iter().flat_map(|dir| [RUN_FILE, TURNS_FILE].map(|name| dir.join(name)));
        jobs.refuse_overwriting(&Vec::from_iter(records), "a run's record")?;
        // With --jobs, a pattern that happens to match one folder gives the same kind of reply as one that matches more.
        let is_many = self.dirs.len() > 1 || jobs.jobs.is_some();
        let has_a_grid = shared.page.open.grid()?.is_some();
        let config = shared.config(None, session.for_work(is_many || has_a_grid), settings)?;
        let load = |dir: &Path, out: Option<&Path>| {
            let (config, options) = (config.clone(), shared.options.clone());
            foveal_agent::Replay::of(dir, &shared.page.open, config, options, Folder::choose(out)?)
        };
        if let Some(file) = &self.export {
            return match &self.dirs[..] {
                [dir] => load(dir, None)?.export(file.as_deref()),
                _ => Err(Error::bad_input("--export takes one run", "export each by itself")),
            };
        }
        let names = Vec::from_iter(self.dirs.iter().map(|dir| dir.display().to_string()));
        let replays = self.dirs.iter().enumerate().map(|(at, dir)| {
            let own = |out: PathBuf| if is_many { out.join(format!("replay-{}", at + 1)) } else { out };
            load(dir, shared.out.clone().map(own).as_deref())
        });
        let replays = Vec::from_iter(replays);
        let needs = |(name, replay): (&String, &Result<foveal_agent::Replay>)| {
            Some((name.clone(), SharedResources::of_config(replay.as_ref().ok()?.config())))
        };
        jobs.refuse_sharing(names.iter().zip(&replays).filter_map(needs))?;
        if is_many {
            jobs.refuse_if(
                self.healer()?.is_some_and(|setup| setup.is_local()),
                "--heal would start the local model once for each job",
                "serve it once, and give --base-url",
            )?;
        }
        let unrun = names.into_iter().map(|name| (name, (&Summary::unrun()).into()));
        let reporter = JobReporter::start("replay", jobs, is_many && !shared.quiet, unrun)?;
        let mut outcomes = self.repeat(replays, &reporter).await;
        let outcome = if is_many { Ok(self.summarize(outcomes)) } else { outcomes.remove(0) };
        reported(outcome, &reporter, jobs)
    }

    fn healer(&self) -> Result<Option<Setup>> {
        self.heal.then(|| self.shared.setup(self.shared.options.mode)).transpose()
    }

    /// Runs the replays, and returns their outcomes in the same order.
    async fn repeat(
        &self,
        replays: Vec<Result<foveal_agent::Replay>>,
        reporter: &JobReporter,
    ) -> Vec<Result<Summary>> {
        let jobs = &self.shared.jobs;
        let steering = &stopped_by_signals();
        let terminal = &Terminal::new(steering.clone(), self.shared.quiet, !jobs.is_parallel());
        let one = async |at, replay: Result<foveal_agent::Replay>| {
            if steering.now().stopped.is_some() {
                return Ok(Summary::unrun());
            }
            reporter.begin(at);
            let steering = if jobs.is_parallel() { &steering.follower() } else { steering };
            let watcher = |event: Event| {
                if jobs.is_parallel() { reporter.on_event(at, event) } else { terminal.show(event) }
            };
            let outcome =
                async { replay?.run(self.healer()?, RunHooks { steering, watcher: &watcher }).await }.await;
            reporter.end(at, (&outcome.clone().unwrap_or_else(Summary::from)).into());
            outcome
        };
        jobs.run_each(replays, one).await
    }

    fn summarize(&self, outcomes: Vec<Result<Summary>>) -> Summary {
        let named = |(dir, outcome): (&PathBuf, Result<Summary>)| Summary {
            run: Some(dir.clone()),
            ..outcome.unwrap_or_else(Summary::from)
        };
        let replays = Vec::from_iter(self.dirs.iter().zip(outcomes).map(named));
        let error = failure_among("replays", replays.iter().map(|it| it.error.as_ref()));
        Summary { ok: error.is_none(), error, replays, ..Summary::default() }
    }
}
