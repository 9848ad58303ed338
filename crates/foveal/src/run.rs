//! `foveal run` and `foveal replay`: their flags, and the wiring of a model, a terminal and a run.

use std::path::PathBuf;
use std::sync::Arc;

use foveal_agent::persona::{self, PersonaFile};
use foveal_agent::record::{Folder, Mode};
use foveal_agent::{Crew, Event, Lookout, Options, Place, Steering, Summary, Task};
use foveal_core::command::Open;
use foveal_core::error::{Error, Result};
use foveal_core::permit::Permit;
use foveal_model::Choice;
use foveal_server::dashboard::{Dashboard, Kind};
use foveal_server::guard::Door;
use foveal_session::{Settings, home};

use crate::terminal::Terminal;
use crate::variables::Given;
use crate::view;

/// `open`'s flags, with its URL as a flag too.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The page", mut_arg("url", |url| url.long("url").required(false).default_value("").hide_default_value(true)))]
struct Page {
    #[command(flatten)]
    open: Open,
}

/// What `run` and `replay` share.
#[derive(Debug, clap::Args)]
struct Shared {
    /// The folder for the record [default: a new one under FOVEAL_HOME/runs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// On your real desktop, start at once instead of paused
    #[arg(long)]
    yes: bool,
    /// Print no progress on standard error
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    model: Choice,
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    permit: Permit,
    #[command(flatten)]
    given: Given,
}

impl Shared {
    fn place(&self, open: Option<Open>, session: Option<String>, settings: Settings) -> Result<Place> {
        Ok(Place {
            session: session.filter(|name| !name.is_empty()),
            open,
            on: settings.on,
            timeout: settings.timeout,
            permit: self.permit.clone(),
            variables: self.given.variables()?,
            yes: self.yes,
            dashboard: None,
        })
    }
}

#[derive(Debug, clap::Args)]
pub struct Run {
    /// What to achieve, in words
    #[arg(required_unless_present = "persona")]
    goal: Option<String>,
    /// Try each goal in this YAML file as its kind of user, and report where they got stuck
    #[arg(long, value_name = "FILE")]
    persona: Option<PathBuf>,
    /// Watch and steer it on a page in your browser; it starts paused
    #[arg(long)]
    dashboard: bool,
    /// Serve that page on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N", requires = "dashboard")]
    port: Option<u16>,
    /// Print that page's URL, and do not open it
    #[arg(long, requires = "dashboard")]
    no_open: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Run {
    pub async fn run(self, session: Option<String>, settings: Settings) -> Result<Summary> {
        let Self { goal, persona, dashboard, port, no_open, shared } = self;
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
        let goal = goals.first().cloned().ok_or_else(|| {
            Error::bad_input(
                "the persona has no goals",
                "list them under `goals`, or give one on the command line",
            )
        })?;
        if open.url.is_empty() && open != Open::default() {
            return Err(Error::bad_input(
                "the flags for a page need its URL",
                "give --url URL, or leave them out",
            ));
        }
        let place = shared.place(Some(open).filter(|it| !it.url.is_empty()), session, settings)?;
        place.validate()?;
        let setup = shared.model.resolve(&home()?)?;
        options.mode = options.mode.or(setup.is_local().then_some(Mode::Pixels));
        let mut task =
            Task { goal, persona: None, options, place, folder: Folder::choose(shared.out.as_deref())? };
        goals.iter().try_for_each(|goal| Task { goal: goal.clone(), ..task.clone() }.validate())?;

        let door = if dashboard { Some(Door::open(port.unwrap_or_default()).await?) } else { None };
        let (steering, terminal) = steer(shared.quiet);
        let dashboard = door.map(|door| {
            // This pause stands for that of a real desktop too.
            steering.pause("a run with a dashboard starts so");
            task.place.yes = true;
            task.place.dashboard = Some(Lookout { port: door.port(), token: door.token().into() });
            let dashboard = Dashboard::new(steering.clone(), Kind::Run);
            view::present(&dashboard, door, !no_open);
            dashboard
        });
        let watcher = |event: Event| {
            dashboard.iter().for_each(|dashboard| dashboard.hear(event));
            terminal.show(event);
        };
        let crew = Crew { steering: &steering, watcher: &watcher };
        let summary = async {
            let model = steering.unless_stopped(setup.start(&|text| watcher(Event::Notice(text)))).await?;
            let summary = match &file {
                Some(file) => persona::try_goals(&file.persona, &goals, &task, &model, crew).await,
                None => foveal_agent::run(&task, &model, crew).await,
            };
            model.stop().await;
            summary
        };
        let summary = summary.await;
        if let Some(dashboard) = &dashboard {
            dashboard.close(summary.as_ref().err()).await;
        }
        summary
    }
}

#[derive(Debug, clap::Args)]
pub struct Replay {
    /// The run's folder
    dir: PathBuf,
    /// At the first step that fails, ask a model to go on to the goal
    #[arg(long)]
    heal: bool,
    /// Run nothing, and write a `do` file that asserts each step's effect [default: DIR/steps.yaml]
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["heal", "out"])]
    export: Option<Option<PathBuf>>,
    #[command(flatten)]
    shared: Shared,
}

impl Replay {
    pub async fn run(self, session: Option<String>, settings: Settings) -> Result<Summary> {
        let shared = &self.shared;
        let (place, folder) =
            (shared.place(None, session, settings)?, Folder::choose(shared.out.as_deref())?);
        let replay =
            foveal_agent::Replay::of(&self.dir, &shared.page.open, place, shared.options.clone(), folder)?;
        if let Some(file) = &self.export {
            return replay.export(file.as_deref());
        }
        let healer = self.heal.then(|| shared.model.resolve(&home()?)).transpose()?;
        let (steering, terminal) = steer(shared.quiet);
        replay.run(healer, Crew { steering: &steering, watcher: &|event| terminal.show(event) }).await
    }
}

/// From now on Ctrl-C stops the run, instead of the process.
fn steer(is_quiet: bool) -> (Arc<Steering>, Terminal) {
    let steering = Arc::new(Steering::default());
    let stopped = steering.clone();
    tokio::spawn(async move {
        foveal_os::termination_requested().await;
        stopped.stop("it was interrupted");
    });
    (steering.clone(), Terminal::new(steering, is_quiet))
}
