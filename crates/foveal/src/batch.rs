//! `foveal do`: scripts from files, each in its session, and what is kept of a failure.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foveal_core::command::{Command, Output, Screenshot};
use foveal_core::error::{Code, Error, Result};
use foveal_core::reply::Reply;
use foveal_core::steps::{LARGEST_FILE, Script, Variables};
use foveal_core::text_file::read_text;
use foveal_engine::write_whole;
use foveal_session::{Client, SessionDir, Settings};
use futures_util::FutureExt;

use crate::junit;
use crate::variables::Given;

const STANDARD_INPUT: &str = "-";
const FAILURES: &str = "foveal-failures";
const LONGEST_FOR_EVIDENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Batch {
    /// A list of steps, or {version, vars, steps} [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run in a fresh session, and close it afterwards, as with several files
    #[arg(long)]
    fresh: bool,
    /// Check the files, and run nothing
    #[arg(long)]
    check: bool,
    /// Write a JUnit XML report, with a test case for each file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The folder for each failure's picture and console log [default: foveal-failures, beside the report]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    #[command(flatten)]
    given: Given,
}

impl Batch {
    pub async fn run(mut self, session: Option<&str>, settings: Settings) -> Result<Reply> {
        let variables = self.given.variables()?;
        let settings = Settings { secrets: variables.secrets(), ..settings };
        if self.files.is_empty() {
            if io::stdin().is_terminal() {
                return Err(Error::bad_input("no steps were given", "name a file, or pipe the steps in"));
            }
            self.files.push(STANDARD_INPUT.into());
        }
        if self.junit.as_ref().is_some_and(|report| self.files.iter().any(|file| is_same_file(file, report)))
        {
            return Err(Error::bad_input(
                "--junit names one of the step files",
                "give the report a name of its own, such as report.xml",
            ));
        }
        let shared = Client::new(SessionDir::named(session)?);
        // A report is for CI, where a session that nobody opened must not be left running.
        let is_fresh =
            self.fresh || self.files.len() > 1 || (self.junit.is_some() && !shared.is_running().await);
        let unrun = |file: &PathBuf| {
            let error = Error::new(Code::Gone, "the batch was interrupted before this file had run")
                .hint("run it again");
            (Reply { file: Some(file.clone()), ..error.into() }, Duration::ZERO)
        };
        let mut runs: Vec<_> = self.files.iter().map(unrun).collect();
        // From the start, so that a batch that is killed leaves no earlier run's passes.
        self.write_report(&runs)?;
        let scripts: Vec<_> = self.files.iter().map(|file| load(file, &variables)).collect();
        let interruption = foveal_os::termination_requested().boxed().shared();
        let mut written = Ok(());
        for (position, script) in scripts.into_iter().enumerate() {
            let (began, stop) = (Instant::now(), interruption.clone());
            let reply = match script {
                _ if interruption.peek().is_some() => break,
                Err(error) => error.into(),
                Ok(_) if self.check => Reply::done(),
                Ok(script) if is_fresh => {
                    self.play_afresh(&script, position, &settings, stop).await.unwrap_or_else(Reply::from)
                }
                Ok(script) => self.play(&script, position, &shared, &settings, stop).await,
            };
            let file = Some(self.files[position].clone());
            runs[position] = (settings.scrub(Reply { action: None, file, ..reply }), began.elapsed());
            written = self.write_report(&runs);
        }
        let mut reply = summary(runs.into_iter().map(|(reply, _)| reply).collect());
        if let Err(error) = written {
            (reply.ok, reply.error) = (false, Some(error));
        }
        Ok(Reply { action: Some("do".into()), path: self.junit, ..reply })
    }

    fn write_report(&self, runs: &[(Reply, Duration)]) -> Result<()> {
        self.junit.as_ref().map_or(Ok(()), |path| write_whole(path, junit::report(runs).as_bytes()))
    }

    /// Its pictures and downloads stay, unless it has none.
    async fn play_afresh(
        &self,
        script: &Script,
        position: usize,
        settings: &Settings,
        stop: impl Future<Output = ()>,
    ) -> Result<Reply> {
        let client = Client::tied(SessionDir::temporary(&format!("do{}", position + 1))?);
        let reply = self.play(script, position, &client, settings, stop).await;
        client.let_go().await;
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
        if reply.ok || reply.steps.as_ref().is_none_or(Vec::is_empty) {
            return reply;
        }
        let is_for_ci = self.junit.is_some() || self.files.len() > 1 || self.fresh;
        let beside_the_report =
            || self.junit.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(FAILURES);
        let folder = self
            .artifacts
            .clone()
            .unwrap_or_else(|| if is_for_ci { beside_the_report() } else { client.dir().pictures() });
        let file = |extension: &str| {
            std::path::absolute(folder.join(format!("{}.{extension}", self.label(position))))
                .unwrap_or_default()
        };

        let settings = &Settings { timeout: Some(LONGEST_FOR_EVIDENCE), ..settings.clone() };
        let picture = Screenshot {
            output: Output { out: Some(file("png")), ..Output::default() },
            ..Screenshot::default()
        };
        let taken = client.send(Command::Screenshot(picture), settings).await;
        reply.picture = taken.image.map(|image| image.path);
        if let Some(error) = taken.error.filter(|it| it.code != Code::NoSurface) {
            reply.add_note(format!("there is no picture of the failure: {error}"));
        }
        if let Some(lines) = client.send(Command::Console {}, settings).await.console {
            let log: String =
                lines.iter().map(|line| format!("{}\n", foveal_core::text::inert(line))).collect();
            match write_whole(&file("log"), log.as_bytes()) {
                Ok(()) => {
                    (reply.console_log, reply.console) =
                        (Some(file("log")), self.junit.is_some().then_some(lines))
                }
                Err(error) => reply.add_note(error.message),
            }
        }
        reply
    }

    /// The file's name, with its number if another has that too.
    fn label(&self, position: usize) -> String {
        let stem = |file: &PathBuf| {
            file.file_stem()
                .filter(|it| *it != STANDARD_INPUT)
                .map_or("steps".into(), |it| it.to_string_lossy().into_owned())
        };
        let own = stem(&self.files[position]);
        if self.files.iter().filter(|file| stem(file) == own).count() > 1 {
            format!("{own}-{}", position + 1)
        } else {
            own
        }
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn load(file: &Path, variables: &Variables) -> Result<Script> {
    let (name, text) = match file == Path::new(STANDARD_INPUT) {
        true => ("standard input".into(), read_text(Ok(io::stdin()), "standard input", LARGEST_FILE)?),
        false => (
            file.display().to_string(),
            read_text(File::open(file), &file.display().to_string(), LARGEST_FILE)?,
        ),
    };
    Script::parse(&text, variables)
        .map_err(|error| Error { message: format!("{name}: {}", error.message), ..error })
}

/// Of several files, only those that failed show their steps.
fn summary(mut replies: Vec<Reply>) -> Reply {
    replies.iter_mut().for_each(|reply| reply.console = None);
    if replies.len() == 1 {
        return Reply { file: None, ..replies.remove(0) };
    }
    let failures: Vec<&Error> = replies.iter().filter_map(|reply| reply.error.as_ref()).collect();
    let error = failures.first().map(|first| {
        let message =
            format!("{} of {} files failed; the first: {}", failures.len(), replies.len(), first.message);
        Error { message, candidates: Vec::new(), ..(*first).clone() }
    });
    let brief = |reply: Reply| match reply.ok {
        true => Reply { file: reply.file, count: reply.steps.map(|steps| steps.len()), ..Reply::done() },
        false => Reply { changes: None, ..reply },
    };
    Reply {
        ok: error.is_none(),
        error,
        files: Some(replies.into_iter().map(brief).collect()),
        ..Reply::default()
    }
}
