//! `foveal do`, which runs step files and saves a picture and a console log of each failure.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use foveal_client::{Client, SessionDir, Settings};
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::text_file::read_text;
use foveal_os::write_whole;
use foveal_protocol::command::{Command, Console, Open, Output, Screenshot};
use foveal_protocol::reply::{Reply, ScriptResult};
use foveal_protocol::results::ConsoleResult;
use foveal_protocol::steps::{LARGEST_FILE, Script, StepKind, Variables};
use futures_util::FutureExt;

use crate::jobs::{Jobs, SessionChoice, SharedResources, failure_among};
use crate::reporter::JobReporter;
use crate::variables::VariableArgs;

const STANDARD_INPUT: &str = "-";
const FAILURES: &str = "foveal-failures";
const LONGEST_FOR_EVIDENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Batch {
    /// Step files, each with a list of steps or {version, vars, steps} [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run in a fresh session, and close it afterwards; several files always run that way
    #[arg(long)]
    fresh: bool,
    /// Check the files, and run nothing
    #[arg(long)]
    check: bool,
    /// Take the browser of each `open` step from this Selenium Grid, and give it back afterwards
    #[arg(long, value_name = "URL")]
    grid: Option<String>,
    /// The folder for each failure's picture and console log [default: foveal-failures, beside the report]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    given: VariableArgs,
}

impl Batch {
    /// Returns the reply and the exit status. Under --jobs, a malformed file is a failed job and not bad usage.
    pub async fn run(mut self, session: &SessionChoice, settings: Settings) -> Result<(Reply, u8)> {
        let variables = self.given.variables()?;
        let settings = Settings { secrets: variables.secrets(), queues: self.jobs.is_parallel(), ..settings };
        if self.files.is_empty() {
            refuse_if(io::stdin().is_terminal(), "no steps were given", "name a file, or pipe the steps in")?;
            self.files.push(STANDARD_INPUT.into());
        }
        let jobs = &self.jobs;
        jobs.refuse_overwriting(&self.files, "one of the step files")?;
        jobs.refuse_a_session(session)?;
        Open { grid: self.grid.clone(), ..Open::default() }.grid()?;
        let shared = Client::new(SessionDir::named(session.name.as_deref())?);
        // A report is for CI, which must not leave a new session running. The same goes for a grid's browser.
        let is_fresh = self.uses_fresh_sessions()
            || (self.grid.is_some() && !session.is_typed)
            || (jobs.junit.is_some() && !shared.is_running().await);
        let names = self.files.iter().map(|file| file.display().to_string());
        let cases = names.clone().zip(self.files.iter().map(|file| (&unrun(file)).into()));
        let reporter = JobReporter::start("do", jobs, jobs.jobs.is_some(), cases)?;
        let scripts: Vec<_> = self.files.iter().map(|file| self.load(file, &variables)).collect();
        let needs = |(name, script): (String, &Result<Script>)| {
            Some((name, SharedResources::of_script(script.as_ref().ok()?, &settings.on)))
        };
        jobs.refuse_sharing(names.zip(&scripts).filter_map(needs))
            .inspect_err(|error| reporter.abandon(&(&Reply::from(error.clone())).into()))?;

        let client = (!is_fresh).then_some(&shared);
        let replies = self.play_all(scripts, client, &settings, &reporter).await;
        let mut reply = summary(replies, jobs);
        if let Err(error) = reporter.written() {
            (reply.ok, reply.error) = (false, Some(error));
        }
        let status = if jobs.jobs.is_some() { u8::from(!reply.ok) } else { reply.exit_status() };
        reply.action = Some("do".into());
        Ok((edited(reply, |it| it.path.clone_from(&jobs.junit)), status))
    }

    /// Whether each file gets a session of its own, even if one is open.
    fn uses_fresh_sessions(&self) -> bool {
        self.fresh || self.files.len() > 1 || self.jobs.is_parallel()
    }

    fn load(&self, file: &Path, variables: &Variables) -> Result<Script> {
        if file.is_dir() {
            let hint = format!("name the files in it, as in {}", file.join("*.yaml").display());
            return Err(Error::bad_input(format!("{} is a folder", file.display()), hint));
        }
        let (name, text) = read_steps(file)?;
        Script::parse(&text, variables)
            .and_then(|script| self.on_the_grid(script))
            .map_err(|error| error.prefixed(&name))
    }

    /// Adds `--grid` to each `open` step that does not name a grid of its own.
    fn on_the_grid(&self, mut script: Script) -> Result<Script> {
        let Some(grid) = &self.grid else { return Ok(script) };
        script.try_for_each(|step| {
            let StepKind::Run(invocation) = &mut step.kind else { return Ok(()) };
            if let Command::Open(open) = &mut invocation.command {
                open.grid.get_or_insert_with(|| grid.clone());
            }
            invocation.command.validate().map_err(|error| step.locate(error))
        })?;
        Ok(script)
    }

    /// Returns the reply of each file. With no `client`, each has a fresh session.
    async fn play_all(
        &self,
        scripts: Vec<Result<Script>>,
        client: Option<&Client>,
        settings: &Settings,
        reporter: &JobReporter,
    ) -> Vec<Reply> {
        let interruption = &foveal_os::termination_requested().boxed().shared();
        let one = async |position: usize, script: Result<Script>| {
            if interruption.clone().now_or_never().is_some() {
                return unrun(&self.files[position]);
            }
            reporter.begin(position);
            let stop = interruption.clone();
            let reply = match (script, client) {
                (Err(error), _) => settings.mask(error).into(),
                (Ok(_), _) if self.check => Reply::done(),
                (Ok(script), Some(client)) => self.play(&script, position, client, settings, stop).await,
                (Ok(script), None) => self
                    .play_in_fresh_session(&script, position, settings, stop)
                    .await
                    .unwrap_or_else(Reply::from),
            };
            let reply =
                Reply { action: None, ..edited(reply, |it| it.file = Some(self.files[position].clone())) };
            reporter.end(position, (&reply).into());
            reply
        };
        self.jobs.run_each(scripts, one).await
    }

    /// Plays a script in a temporary session. Only that session's pictures and downloads are kept.
    async fn play_in_fresh_session(
        &self,
        script: &Script,
        position: usize,
        settings: &Settings,
        stop: impl Future<Output = ()>,
    ) -> Result<Reply> {
        let client = Client::tied(SessionDir::temporary(&format!("do{}", position + 1))?);
        let reply = self.play(script, position, &client, settings, stop).await;
        client.shut_down().await;
        client.dir().remove_all_but_results();
        Ok(reply)
    }

    async fn play(
        &self,
        script: &Script,
        position: usize,
        client: &Client,
        settings: &Settings,
        stop: impl Future<Output = ()>,
    ) -> Reply {
        let mut reply = client.play_until(script, settings, stop).await;
        if reply.ok || reply.steps().is_empty() {
            return reply;
        }
        let folder = match (&self.artifacts, &self.jobs.junit) {
            (Some(folder), _) => folder.clone(),
            (None, Some(report)) => report.with_file_name(FAILURES),
            (None, None) if self.uses_fresh_sessions() => FAILURES.into(),
            (None, None) => client.dir().pictures(),
        };
        let label = &labels(&self.files)[position];
        let file = |extension: &str| {
            std::path::absolute(folder.join(format!("{label}.{extension}"))).unwrap_or_default()
        };

        let settings = &Settings { timeout: Some(LONGEST_FOR_EVIDENCE), ..settings.clone() };
        let output = Output { out: Some(file("png")), ..Output::default() };
        let taken =
            client.send(Command::Screenshot(Screenshot { output, ..Screenshot::default() }), settings).await;
        reply = edited(reply, |it| it.picture = taken.image().map(|image| image.path.clone()));
        if let Some(error) = taken.error.filter(|it| it.code != Code::NoSurface) {
            reply.add_note(format!("there is no picture of the failure: {error}"));
        }
        if let Some(ConsoleResult { console: lines }) =
            client.send(Command::Console(Console { all: true, level: None }), settings).await.get()
        {
            let log: String =
                lines.iter().map(|line| format!("{}\n", foveal_core::text::inert(line))).collect();
            match write_whole(&file("log"), log.as_bytes()) {
                Ok(()) => {
                    let console = self.jobs.junit.is_some().then(|| lines.clone());
                    reply = edited(reply, |it| (it.console_log, it.console) = (Some(file("log")), console));
                }
                Err(error) => reply.add_note(error.message),
            }
        }
        reply
    }
}

/// Returns the reply for a file that an interruption kept from running.
fn unrun(file: &Path) -> Reply {
    let error = Error::new(Code::Gone, "the batch was interrupted before this file had run");
    edited(error.hint("run it again").into(), |it| it.file = Some(file.into()))
}

/// Reads a step file, or standard input for `-`. Returns its name for messages, and its text.
pub fn read_steps(file: &Path) -> Result<(String, String)> {
    let (name, source): (String, io::Result<Box<dyn io::Read>>) = match file == Path::new(STANDARD_INPUT) {
        true => ("standard input".into(), Ok(Box::new(io::stdin()))),
        false => (file.display().to_string(), File::open(file).map(|it| Box::new(it) as _)),
    };
    read_text(source, &name, LARGEST_FILE).map(|text| (name, text))
}

/// Returns the name of each file's picture and log: the file's own name, with its number added until that is unique.
/// Case does not count, since some file systems ignore it.
fn labels(files: &[PathBuf]) -> Vec<String> {
    let stem = |file: &PathBuf| {
        let stem = file.file_stem().filter(|it| *it != STANDARD_INPUT);
        stem.map_or("steps".into(), |it| it.to_string_lossy().into_owned())
    };
    let mut labels = Vec::from_iter(files.iter().map(stem));
    loop {
        let folded = Vec::from_iter(labels.iter().map(|label| label.to_lowercase()));
        let is_shared = |at: &usize| folded.iter().filter(|other| **other == folded[*at]).count() > 1;
        let shared = Vec::from_iter((0..labels.len()).filter(is_shared));
        if shared.is_empty() {
            return labels;
        }
        shared.into_iter().for_each(|at| labels[at] += &format!("-{}", at + 1));
    }
}

/// Joins the files' replies into one. If there are several, only those that failed show their steps.
fn summary(replies: Vec<Reply>, jobs: &Jobs) -> Reply {
    let mut replies = Vec::from_iter(replies.into_iter().map(|reply| edited(reply, |it| it.console = None)));
    // With --jobs, a pattern that happens to match one file gives the same kind of reply as one that matches more.
    if replies.len() == 1 && jobs.jobs.is_none() {
        return edited(replies.remove(0), |it| it.file = None);
    }
    let error = failure_among("files", replies.iter().map(|reply| reply.error.as_ref()));
    let brief = |reply: Reply| match reply.ok {
        true => {
            let ScriptResult { file, steps, .. } = reply.take();
            let count = steps.map(|steps| steps.len());
            Reply::with(ScriptResult { file, count, ..ScriptResult::default() })
        }
        false => edited(reply, |it| it.changes = None),
    };
    let files = Some(replies.into_iter().map(brief).collect());
    Reply { ok: error.is_none(), error, ..Reply::with(ScriptResult { files, ..ScriptResult::default() }) }
}

/// Edits a reply's `ScriptResult`, and adds an empty one first if the file could not be run.
fn edited(mut reply: Reply, edit: impl FnOnce(&mut ScriptResult)) -> Reply {
    let mut result = reply.get_mut().map(std::mem::take).unwrap_or_default();
    edit(&mut result);
    Reply { result: result.into(), ..reply }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_files_share_a_label() {
        let files = ["a/x.yaml", "b/X.json", "x-1.yaml", "y.yaml", "-"].map(PathBuf::from);
        assert_eq!(labels(&files), ["x-1-1", "X-2", "x-1-3", "y", "steps"]);
    }
}
