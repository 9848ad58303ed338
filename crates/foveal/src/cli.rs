//! The command line: the settings that every command takes, and usage errors as replies.

use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use foveal_client::Settings;
use foveal_core::error::Error;
use foveal_core::render::Format;
use foveal_core::text::one_line;
use foveal_protocol::catalogue::{COMMANDS, Spec, seconds, with_one_command};
use foveal_protocol::command::{Command, DesktopArgs, ReplyArgs};

use crate::applet::Applet;
use crate::batch::Batch;
use crate::calibrate::Calibrate;
use crate::chat::Chat;
use crate::demo::Demo;
use crate::install::Install;
use crate::jobs::SessionChoice;
use crate::mcp::Mcp;
use crate::proxy::Proxy;
use crate::replay::Replay;
use crate::run::Run;
use crate::view::View;
use crate::watch::Watch;

const EXAMPLES: &str = "Examples:
  foveal open https://example.com
  foveal read
  foveal click --text Compose
  foveal type --target Subject --text \"Lunch on Friday\"
  foveal look
  foveal launch --virtual -- mousepad
  foveal menu \"File > Save As\"
  foveal close

A name is looked for in the frontmost dialog. Every action answers with what it changed.
Exit status: 0 done, 1 refused or failed, 2 bad usage.";

/// Eyes and hands on a browser and on a desktop, for AI agents
#[derive(Parser)]
#[command(name = "foveal", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: TopCommand,
    /// The session to use; each has its own browser, virtual desktop and ids [default: one for each project folder]
    #[arg(long, global = true, env = "FOVEAL_SESSION", value_name = "NAME", help_heading = "Settings")]
    pub session: Option<String>,
    #[arg(skip)]
    is_session_typed: bool,
    /// The format of the reply
    #[arg(
        long,
        global = true,
        env = "FOVEAL_FORMAT",
        default_value = "text",
        value_parser = foveal_protocol::choices::format(),
        hide_possible_values = false,
        help_heading = "Settings"
    )]
    pub format: Format,
    /// The command's deadline in seconds [default: 10; 30 to load a page or launch]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, help_heading = "Settings")]
    timeout: Option<Duration>,
    #[command(flatten)]
    reply: ReplyArgs,
    #[command(flatten)]
    on: DesktopArgs,
}

// Only the flags of the command that is given are built. A doc comment on a struct of flags would then replace the
// command's own, so those have plain comments.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum TopCommand {
    #[command(flatten)]
    Command(Command),
    /// Run steps from YAML or JSON files, or from standard input
    #[command(after_help = "Examples:
  foveal do steps.yaml
  foveal do login.yaml --var USER=ada --secret PASSWORD
  foveal do checkout.yaml search.yaml --junit report.xml
  foveal do checkout.yaml search.yaml --jobs 2 --grid http://localhost:4444
  foveal do steps.yaml --check")]
    Do(Batch),
    /// Serve the commands as MCP tools, on standard input and output or over HTTP
    #[command(after_help = "Examples:
  foveal mcp
  foveal mcp --allow eval --allow-dir reports --secret PASSWORD
  foveal mcp --port 8931")]
    Mcp(Mcp),
    /// Give a model a goal, and let it work on a page or a desktop until that is met
    #[command(after_help = "Examples:
  foveal run \"Find the opening hours\" --url example.com --provider ollama --model qwen3-vl:8b-instruct
  foveal run \"Sign in as ada\" --url localhost:3000 --secret PASSWORD --out runs/sign-in
  foveal run \"Work out 3 x 7\" --app galculator --model local
  foveal run \"Book a table\" --url localhost:3000 --dashboard
  foveal run --persona first-visit.yaml --mode tree
  foveal run --persona first-visit.yaml --jobs 4 --grid http://localhost:4444 --junit report.xml")]
    Run(Run),
    /// Repeat a run with no model, and check that each step has its recorded effect
    #[command(after_help = "Examples:
  foveal replay runs/sign-in --secret PASSWORD
  foveal replay runs/sign-in --url staging.example.com --heal
  foveal replay runs/sign-in runs/order --jobs 2 --junit report.xml
  foveal replay runs/sign-in --export sign-in.yaml
  foveal replay runs/sign-in --export sign-in.spec.ts")]
    Replay(Replay),
    /// Show a model known targets, and report what its coordinates mean and how well it points
    #[command(after_help = "Examples:
  foveal calibrate --provider ollama --model qwen2.5vl
  foveal calibrate --model local --targets 18 --out calibration")]
    Calibrate(Calibrate),
    /// Relay another agent's requests to its model, and draw each reply's clicks on the next picture
    #[command(after_help = "Examples:
  foveal proxy --upstream http://localhost:11434/v1 --port 8800
  foveal proxy --upstream https://api.openai.com/v1 --coords image --out runs/watched --no-open

Give the agent the base URL that is printed. It keeps its own key.")]
    Proxy(Proxy),
    /// Show a finished run in the dashboard, until Ctrl-C
    #[command(
        after_help = "Examples:\n  foveal view runs/sign-in\n  foveal view runs/sign-in --port 8080 --no-open"
    )]
    View(View),
    /// Show a session on the dashboard, where you can pause its agent and take over, until Ctrl-C
    #[command(after_help = "Examples:\n  foveal watch\n  foveal watch --session checkout --no-open")]
    Watch(Watch),
    /// Chat with an agent that writes small web apps, looks at them and tests them, until Ctrl-C
    #[command(after_help = "Examples:
  foveal chat --provider ollama --model qwen3-vl:8b-instruct
  foveal chat --model local --port 8080 --no-open
  foveal chat --base-url localhost:8000 --text-tools")]
    Chat(Chat),
    /// List applets, or run one's test
    #[command(subcommand, after_help = "Examples:\n  foveal applet list\n  foveal applet test sketch-pad")]
    Applet(Applet),
    /// Print SKILL.md, which teaches an agent to use foveal
    #[command(after_help = "Examples:\n  foveal skill")]
    Skill,
    /// Print the JSON Schema of every command and result
    #[command(after_help = "Examples:\n  foveal schema")]
    Schema,
    /// Print a script that completes foveal's commands in a shell
    #[command(after_help = "Examples:\n  foveal completions bash\n  foveal completions zsh")]
    Completions { shell: clap_complete::Shell },
    /// Run a short tour on a built-in mail page, or with --desktop in a text editor, and save its pictures
    #[command(
        after_help = "Examples:\n  foveal demo\n  foveal demo --desktop\n  foveal demo --headed --out tour"
    )]
    Demo(Demo),
    /// Download a part that foveal can work without
    #[command(subcommand, after_help = "Examples:\n  foveal install browser\n  foveal install ocr")]
    Install(Install),
    /// Report what is missing on this machine, and how to get it; with --desktop, check only what desktops need
    #[command(after_help = "Examples:\n  foveal doctor\n  foveal doctor --desktop")]
    Doctor,
    /// Serves the Python and TypeScript libraries on standard input and output.
    #[command(hide = true)]
    Library,
    #[command(hide = true)]
    Daemon {
        dir: PathBuf,
        #[arg(long)]
        tied: bool,
    },
    #[command(hide = true, name = foveal_os::SUPERVISOR_COMMAND)]
    Supervise { words: Vec<String> },
    /// Holds a grid's browser. The session's folder is given only to identify it in a list of processes.
    #[command(hide = true, name = foveal_grid::LEASE_COMMAND)]
    Lease { dir: PathBuf },
    #[cfg(target_os = "macos")]
    #[command(hide = true, name = foveal_daemon::SCREENSHOT_COMMAND)]
    TakeScreenshot { numbers: Vec<f64> },
}

impl Cli {
    pub fn read() -> Result<Self, clap::Error> {
        let (whole, first_word) = (Self::command(), std::env::args_os().nth(1).unwrap_or_default());
        // Help and errors come from the whole grammar.
        let quick = with_one_command(&whole, &first_word.to_string_lossy()).try_get_matches();
        let mut matches = quick.or_else(|_| whole.try_get_matches()).or_else(|error| match error.kind() {
            ErrorKind::DisplayHelp if asks_about_a_command() => without_shared_flags().try_get_matches(),
            _ => Err(error),
        })?;
        let is_session_typed = matches.value_source("session") == Some(ValueSource::CommandLine);
        Ok(Self { is_session_typed, ..Self::from_arg_matches_mut(&mut matches)? })
    }

    pub fn named_session(&self) -> SessionChoice {
        SessionChoice { name: self.session.clone(), is_typed: self.is_session_typed }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            on: self.on.clone(),
            timeout: self.timeout,
            format: self.format,
            reply: self.reply,
            ..Settings::default()
        }
    }
}

fn asks_about_a_command() -> bool {
    let cli = Cli::command();
    std::env::args_os().skip(1).any(|word| word != "help" && cli.find_subcommand(word).is_some())
}

/// Returns the grammar with the flags that every command takes hidden. The main help lists those.
fn without_shared_flags() -> clap::Command {
    Cli::command().mut_args(|flag| {
        let is_shared = flag.is_global_set();
        flag.hide(is_shared)
    })
}

/// Returns the grammar without the internal commands, which completion scripts would otherwise offer.
pub fn without_hidden_commands() -> clap::Command {
    let whole = Cli::command();
    let shown = whole.get_subcommands().filter(|it| !it.is_hide_set()).cloned();
    clap::Command::new("foveal")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments())
        .subcommands(shown)
}

/// Turns clap's error into foveal's. If help or the version was asked for, it prints that and exits instead.
pub fn explain(error: clap::Error) -> Error {
    let text = error.to_string();
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        crate::print(&text);
        std::process::exit(error.exit_code());
    }
    let context = |kind| error.get(kind).map(|it| one_line(&it.to_string())).filter(|it| !it.is_empty());
    let similar = [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    let mut hint =
        Vec::from_iter(similar.into_iter().find_map(context).map(|it| format!("did you mean '{it}'?")));
    match command_asked_for().and_then(|name| Spec::named(&name)) {
        // A stray word is most often a value without its flag, which examples show better than a line of usage.
        Some(spec)
            if error.kind() == ErrorKind::UnknownArgument
                || context(ContextKind::InvalidArg).as_deref() == Some("[X,Y]") =>
        {
            // Another command's flag is not a typo, so suggesting a similar one would mislead.
            let mut flags = COMMANDS.iter().flat_map(|it| &it.keys).filter_map(|key| key.flag.as_ref());
            if flags.any(|flag| Some(format!("--{flag}")) == context(ContextKind::InvalidArg)) {
                hint.clear();
            }
            let examples = Vec::from_iter(spec.examples.iter().take(3).map(|it| format!("`{it}`")));
            hint.push(format!("write it like {}; --help has more", examples.join(", ")));
        }
        _ => {
            hint.extend([ContextKind::Suggested, ContextKind::Usage].into_iter().filter_map(context));
            hint.push("--help has examples".into());
        }
    }
    // clap writes a label, the message, and then its own advice in further paragraphs.
    let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Error::bad_input(one_line(message), hint.join("; "))
}

/// Returns the name of the command on a command line that did not parse.
pub fn command_asked_for() -> Option<String> {
    let (cli, mut words) = (Cli::command(), std::env::args_os().skip(1));
    loop {
        let word = words.next()?;
        if let Some(command) = cli.find_subcommand(&word) {
            return Some(command.get_name().into());
        }
        let flag = word.to_str().and_then(|word| word.strip_prefix("--"));
        if flag.is_some()
            && cli.get_arguments().any(|it| it.get_long() == flag && it.get_action().takes_values())
        {
            words.next();
        }
    }
}

/// Returns the `--format` on a command line that did not parse.
pub fn format_asked_for() -> Format {
    let words = Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
    let given = words.windows(2).find_map(|pair| match pair[0].as_str() {
        "--format" => Some(pair[1].clone()),
        _ => pair[1].strip_prefix("--format=").map(String::from),
    });
    let name = given.or_else(|| std::env::var("FOVEAL_FORMAT").ok());
    serde_json::from_value(name.into()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    /// clap checks this only when it is built with debug assertions, and otherwise gives the value to either flag.
    #[test]
    fn no_command_has_two_flags_of_one_name() {
        let mut all = super::without_hidden_commands();
        all.build();
        for command in all.get_subcommands() {
            let (mut ids, mut flags) = (HashSet::new(), HashSet::new());
            for argument in command.get_arguments() {
                let is_new =
                    ids.insert(argument.get_id()) && argument.get_long().is_none_or(|it| flags.insert(it));
                assert!(is_new, "{} has {} twice", command.get_name(), argument.get_id());
            }
        }
    }
}
