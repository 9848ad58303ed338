//! The foveal binary. It only parses, wires and prints.

mod applet;
mod batch;
mod calibrate;
mod chat;
mod cli;
mod demo;
mod doctor;
#[cfg(test)]
mod examples;
mod install;
mod jobs;
mod junit;
mod library;
mod limits;
mod mcp;
mod proxy;
mod replay;
mod reporter;
mod run;
mod terminal;
mod variables;
mod view;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use foveal_agent::Summary;
use foveal_client::{Client, SessionDir};
use foveal_core::error::{Error, Result};
use foveal_core::render::{self, Format};
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;

use cli::{Cli, TopCommand};

const SKILL: &str = include_str!("../assets/SKILL.md");

fn main() -> ExitCode {
    let cli = match Cli::read() {
        Ok(cli) => cli,
        Err(error) if cli::command_asked_for().as_deref() == Some("mcp") => {
            return mcp::refuse(cli::explain(error));
        }
        Err(error) => return answer(cli::explain(error).into(), cli::format_asked_for()),
    };
    match &cli.command {
        TopCommand::Command(command) => {
            answer(send(command.clone(), &cli).unwrap_or_else(Reply::from), cli.format)
        }
        _ => run_top_command(cli),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn send(command: Command, cli: &Cli) -> Result<Reply> {
    let client = Client::new(SessionDir::named(cli.session.as_deref())?);
    Ok(client.stream(command, &cli.settings(), |event| print_event(&event, cli.format)).await)
}

/// Runs every command that is not sent to a session. It is kept apart from `send`, because just touching its large
/// stack would make a short command a tenth slower.
#[inline(never)]
#[tokio::main(flavor = "current_thread")]
async fn run_top_command(cli: Cli) -> ExitCode {
    let (settings, format, session) = (cli.settings(), cli.format, cli.named_session());
    let reply: Result<Reply> = match cli.command {
        TopCommand::Command(_) => unreachable!("`main` sends it"),
        TopCommand::Demo(demo) if settings.on.desktop => demo.run_on_a_desktop(&settings).await,
        TopCommand::Demo(demo) => demo.run(&settings).await,
        TopCommand::Install(install) => install.run().await,
        TopCommand::Doctor => Ok(doctor::examine(settings.on.desktop).await),
        TopCommand::Supervise { words } => return foveal_os::supervise(&words).into(),
        #[cfg(target_os = "macos")]
        TopCommand::TakeScreenshot { numbers } => return foveal_daemon::take_screenshot(&numbers),
        TopCommand::Lease { .. } => {
            foveal_grid::run_lease_process().await;
            return ExitCode::SUCCESS;
        }
        TopCommand::Do(batch) => match batch.run(&session, settings).await {
            Ok((reply, status)) => return finish(&reply, format, status),
            Err(error) => Err(error),
        },
        TopCommand::Mcp(mcp) => return mcp.run(cli.session.as_deref(), settings).await,
        TopCommand::Library => {
            return report_to_stderr(
                library::serve(session.name.as_deref().filter(|_| session.is_typed)).await,
            );
        }
        TopCommand::Run(run) => return print_summary("run", run.run(&session, settings).await, format),
        TopCommand::Replay(replay) => {
            return print_summary("replay", replay.run(&session, settings).await, format);
        }
        TopCommand::Calibrate(calibrate) => match calibrate.run().await {
            Ok(found) => return finish(&found, format, u8::from(!found.ok)),
            Err(error) => Ok(Reply { action: Some("calibrate".into()), ..error.into() }),
        },
        TopCommand::Proxy(proxy) => return print_summary("proxy", proxy.run().await, format),
        TopCommand::View(view) => view.run().await,
        TopCommand::Watch(watch) => watch.run(cli.session.as_deref(), settings).await,
        TopCommand::Chat(chat) => chat.run(settings).await,
        TopCommand::Applet(applet) => return applet.run(format).await,
        TopCommand::Schema => {
            return print_whole(format!("{:#}\n", foveal_protocol::schema::of_all_commands()).as_bytes());
        }
        TopCommand::Skill => return print_whole(SKILL.as_bytes()),
        TopCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut cli::without_hidden_commands(), "foveal", &mut script);
            return print_whole(&script);
        }
        TopCommand::Daemon { dir, tied } => {
            return report_to_stderr(foveal_daemon::serve(SessionDir::at(dir), tied).await);
        }
    };
    answer(reply.unwrap_or_else(Reply::from), format)
}

/// Prints to standard output. A reader that closes the pipe early, as `head` does, is not an error.
fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

fn print_whole(bytes: &[u8]) -> ExitCode {
    match std::io::stdout().write_all(bytes) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            report_to_stderr(Err(Error::io("print it", error)))
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Prints one event of a stream, with a line of dashes after it unless it is JSON. Returns false once the reader has gone.
fn print_event(event: &Reply, format: Format) -> bool {
    let text = render::document(event, format) + if format == Format::Json { "" } else { "---\n" };
    std::io::stdout().write_all(text.as_bytes()).is_ok()
}

fn answer(reply: Reply, format: Format) -> ExitCode {
    let status = reply.exit_status();
    finish(&reply, format, status)
}

fn print_summary(action: &'static str, outcome: Result<Summary>, format: Format) -> ExitCode {
    // Once a run has begun, a failure in it never counts as bad usage.
    let status =
        outcome.as_ref().map_or_else(|error| Reply::from(error.clone()).exit_status(), |it| u8::from(!it.ok));
    finish(&Summary { action: Some(action), ..outcome.unwrap_or_else(Summary::from) }, format, status)
}

/// Prints a command's last output, and returns its exit status.
fn finish(document: &impl serde::Serialize, format: Format, status: u8) -> ExitCode {
    print(&render::document(document, format));
    ExitCode::from(status)
}

fn report_to_stderr(outcome: Result<(), Error>) -> ExitCode {
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
