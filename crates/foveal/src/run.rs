//! `foveal run`: its flags, most of which `replay` shares, and the wiring of a model, a terminal and a run.

use std::path::PathBuf;
use std::sync::Arc;

use foveal_agent::persona::{self, GoalListener, PersonaFile, PersonaRun};
use foveal_agent::record::{Folder, Mode};
use foveal_agent::{
    DashboardAccess, Event, Options, Placeholders, RunHooks, SessionConfig, Steering, Summary, Task,
};
use foveal_client::{Settings, home};
use foveal_core::error::{Error, Result, refuse_if};
use foveal_dashboard::{Dashboard, Kind};
use foveal_model::{Choice, Setup};
use foveal_protocol::command::Open;
use foveal_protocol::permissions::Permissions;
use foveal_web::guard::GuardedListener;

use crate::jobs::{Jobs, SessionChoice, SharedResources};
use crate::reporter::JobReporter;
use crate::terminal::Terminal;
use crate::variables::VariableArgs;
use crate::view;

// The flags of `open`, with its URL as the flag `--url`. Its `--secret` gives way to the run's own, which serves VNC too.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The page", mut_arg("url", |url| url.long("url")))]
#[command(mut_arg("secret", |secret| secret.long("vnc-secret").hide(true)))]
pub struct PageArgs {
    #[command(flatten)]
    pub open: Open,
}

// The flags that `run` and `replay` share.
#[derive(Debug, clap::Args)]
pub struct RunArgs {
    /// The folder for the record [default: a new one under FOVEAL_HOME/runs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// On your real desktop, start at once instead of paused
    #[arg(long)]
    yes: bool,
    /// Print no progress on standard error
    #[arg(long)]
    pub quiet: bool,
    #[command(flatten)]
    pub jobs: Jobs,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub model: Choice,
    #[command(flatten)]
    pub page: PageArgs,
    #[command(flatten)]
    permissions: Permissions,
    #[command(flatten)]
    given: VariableArgs,
}

impl RunArgs {
    pub fn setup(&self, mode: Option<Mode>) -> Result<Setup> {
        match mode {
            Some(Mode::Native) => self.model.resolve_for_a_computer_tool(&home()?),
            _ => self.model.resolve(&home()?),
        }
    }

    pub fn config(
        &self,
        open: Option<Open>,
        session: Option<String>,
        settings: Settings,
    ) -> Result<SessionConfig> {
        Ok(SessionConfig {
            session,
            open,
            on: settings.on,
            timeout: settings.timeout,
            permissions: self.permissions.clone(),
            variables: self.given.variables()?,
            yes: self.yes,
            dashboard: None,
            queues: self.jobs.is_parallel(),
        })
    }
}

#[derive(Debug, clap::Args)]
pub struct Run {
    /// What to achieve, in words
    #[arg(required_unless_present = "persona")]
    goal: Option<String>,
    /// Play the persona in this YAML file, try each of its goals, and report where it got stuck
    #[arg(long, value_name = "FILE")]
    persona: Option<PathBuf>,
    /// Watch and steer the run on a dashboard in your browser; the run starts paused
    #[arg(long)]
    dashboard: bool,
    /// Serve the dashboard on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N", requires = "dashboard")]
    port: Option<u16>,
    /// Print the dashboard's URL, and do not open it
    #[arg(long, requires = "dashboard")]
    no_open: bool,
    #[command(flatten)]
    shared: RunArgs,
}

impl Run {
    pub async fn run(self, session: &SessionChoice, settings: Settings) -> Result<Summary> {
        let Self { goal, persona, dashboard, port, no_open, shared } = self;
        let jobs = &shared.jobs;
        jobs.refuse_a_session(session)?;
        jobs.refuse_if(
            dashboard,
            "a dashboard shows one run",
            "leave out --dashboard, and `view` a run afterwards",
        )?;
        jobs.refuse_if(persona.is_none(), "there is only one goal", "list several in a --persona file")?;
        jobs.refuse_overwriting(persona.as_slice(), "the persona's file")?;
        let file = persona.as_deref().map(PersonaFile::load).transpose()?;
        let (mut open, mut options) = (shared.page.open.clone(), shared.options.clone());
        let mut goals = Vec::from_iter(goal);
        if let Some(file) = &file {
            if !settings.on.is_given() {
                open = foveal_agent::overlaid(&file.open, &open)?;
            }
            options = options.or(file.options.clone());
            if goals.is_empty() {
                goals.clone_from(&file.goals);
            }
        }
        let hint = "list them under `goals`, or give one on the command line";
        let goal =
            goals.first().cloned().ok_or_else(|| Error::bad_input("the persona has no goals", hint))?;
        refuse_if(
            open.url.is_empty() && open != Open::default(),
            "the flags for a page need its URL",
            "give --url URL, or leave them out",
        )?;
        let session = session.for_work(jobs.is_parallel() || open.grid.is_some());
        let config = shared.config(Some(open).filter(|it| !it.url.is_empty()), session, settings)?;
        jobs.refuse_sharing(
            (0..goals.len()).map(|at| (persona::subfolder(at), SharedResources::of_config(&config))),
        )?;
        config.validate()?;
        let setup = shared.setup(options.mode)?;
        options.mode = options.mode.or(setup.is_local().then_some(Mode::Choose));
        let mut task =
            Task { goal, persona: None, options, config, folder: Folder::choose(shared.out.as_deref())? };
        goals.iter().try_for_each(|goal| Task { goal: goal.clone(), ..task.clone() }.validate())?;
        let secrets = Placeholders::new(&task.config.variables, None);
        let unrun =
            |(at, goal): (usize, &String)| (case_name(at, &secrets.text(goal)), (&Summary::unrun()).into());
        let is_shown = jobs.jobs.is_some() && !shared.quiet;
        let reporter = JobReporter::start("run", jobs, is_shown, goals.iter().enumerate().map(unrun))?;
        let cases = GoalCases(&reporter);

        let listener =
            if dashboard { Some(GuardedListener::open(port.unwrap_or_default()).await?) } else { None };
        let steering = stopped_by_signals();
        let terminal = Terminal::new(steering.clone(), shared.quiet, !jobs.is_parallel());
        let dashboard = listener.map(|listener| {
            // This pause replaces the one that a run on a real desktop starts with.
            steering.pause("a run with a dashboard starts paused");
            task.config.yes = true;
            task.config.dashboard =
                Some(DashboardAccess { port: listener.port(), token: listener.token().into() });
            let dashboard = Dashboard::new(steering.clone(), Kind::Run);
            view::present(&dashboard, listener, !no_open);
            dashboard
        });
        let watcher = |event: Event| {
            dashboard.iter().for_each(|dashboard| dashboard.on_event(event));
            terminal.show(event);
        };
        let hooks = RunHooks { steering: &steering, watcher: &watcher };
        let summary = async {
            let model = steering.unless_stopped(setup.start(&|text| watcher(Event::Notice(text)))).await?;
            let summary = match &file {
                Some(PersonaFile { persona, .. }) => {
                    let persona_run =
                        PersonaRun { persona, goals: &goals, task: &task, jobs: jobs.jobs, listener: &cases };
                    persona_run.try_goals(&model, hooks).await
                }
                None => {
                    cases.begin(0);
                    let outcome = foveal_agent::run(&task, &model, hooks).await;
                    outcome.inspect(|summary| {
                        let goal = Some(secrets.knowing(&summary.passwords).text(&task.goal));
                        cases.end(0, &[Summary { goal, ..summary.clone() }]);
                    })
                }
            };
            model.stop().await;
            summary
        };
        let summary = reported(summary.await, &reporter, jobs);
        if let Some(dashboard) = &dashboard {
            dashboard.close(summary.as_ref().err()).await;
        }
        summary
    }
}

/// Reports each goal as a job.
struct GoalCases<'a>(&'a JobReporter);

fn case_name(at: usize, goal: &str) -> String {
    format!("{}: {goal}", persona::subfolder(at))
}

impl GoalListener for GoalCases<'_> {
    fn begin(&self, at: usize) {
        self.0.begin(at);
    }

    fn on_event(&self, at: usize, event: Event) {
        self.0.on_event(at, event);
    }

    fn end(&self, ended: usize, goals: &[Summary]) {
        for (at, summary) in goals.iter().enumerate() {
            self.0.revise(at, case_name(at, summary.goal.as_deref().unwrap_or_default()), summary.into());
        }
        self.0.end(ended, (&goals[ended]).into());
    }
}

/// Adds the JUnit report's path to the summary, or makes that a failure if the report could not be written.
pub fn reported(outcome: Result<Summary>, reporter: &JobReporter, jobs: &Jobs) -> Result<Summary> {
    let mut summary =
        outcome.inspect_err(|error| reporter.abandon(&(&Summary::from(error.clone())).into()))?;
    match reporter.written() {
        Ok(()) => summary.junit.clone_from(&jobs.junit),
        Err(error) => (summary.ok, summary.error) = (false, Some(error)),
    }
    Ok(summary)
}

/// Returns a new `Steering`. From now on Ctrl-C stops that, instead of ending the process.
pub fn stopped_by_signals() -> Arc<Steering> {
    let steering = Arc::new(Steering::default());
    let stopped = steering.clone();
    tokio::spawn(async move {
        foveal_os::termination_requested().await;
        stopped.stop("it was interrupted");
    });
    steering
}
