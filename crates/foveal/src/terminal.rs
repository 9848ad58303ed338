//! Messages on standard error, a run's live progress there, and the user's answers on standard input.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use foveal_agent::record::{Turn, outcome_line};
use foveal_agent::{Event, PAUSE_FILE, Steering};
use foveal_core::lock;
use foveal_core::render::{Format, inline};
use foveal_core::text::{inert, one_line, shortened};
use foveal_model::Delta;
use serde_json::Value;

const LONGEST_LINE: usize = 300;
const HOW_TO_TYPE_A_HINT: &str = "press Enter, with a hint for the model before it if you like, or ";

#[derive(Default)]
struct State {
    folder: Option<PathBuf>,
    /// How many characters of the model's reply have arrived, while a status line shows that.
    received_chars: Option<usize>,
}

pub struct Terminal {
    is_quiet: bool,
    /// Whether the terminal can overwrite a line.
    is_live: bool,
    has_keyboard: bool,
    state: Mutex<State>,
}

impl Terminal {
    pub fn new(steering: Arc<Steering>, is_quiet: bool, takes_hints: bool) -> Self {
        // A background job that reads its terminal is suspended.
        let has_keyboard = takes_hints && io::stdin().is_terminal() && foveal_os::is_in_the_foreground();
        if has_keyboard {
            steering.attend();
            std::thread::spawn(move || {
                for line in io::stdin().lock().lines().map_while(Result::ok) {
                    if let Some(check) = steering.now().pending.filter(|it| it.warning.is_some()) {
                        steering.decide(
                            Some(check.id),
                            matches!(line.trim().to_lowercase().as_str(), "y" | "yes"),
                        );
                        continue;
                    }
                    if !line.trim().is_empty()
                        && let Err(error) = steering.hint(line.trim())
                    {
                        say(&format!("That hint was not taken: {error}."));
                    }
                    steering.resume();
                }
            });
        }
        Self { is_quiet, is_live: foveal_os::can_rewrite_lines(), has_keyboard, state: Mutex::default() }
    }

    pub fn show(&self, event: Event) {
        let state = &mut *lock(&self.state);
        let text = match event {
            Event::Began { run, folder: Some(folder), .. } => {
                state.folder = Some(folder.into());
                format!("Goal: {}\nRecord: {}\n", brief(&run.goal), inert(&folder.display().to_string()))
            }
            Event::Began { .. } => return,
            Event::Asking(turn) => format!("Turn {}{}\n", turn.turn, picture(turn)),
            Event::ReplyDelta { delta: Delta::Text(text) | Delta::Thinking(text), .. }
                if self.is_live && !self.is_quiet =>
            {
                let received_chars = state.received_chars.unwrap_or_default() + text.chars().count();
                state.received_chars = Some(received_chars);
                return drop(write!(io::stderr(), "\r\x1b[K  … {received_chars} characters"));
            }
            Event::ReplyDelta { delta: Delta::Retry { reason, wait, .. }, .. } => {
                format!("  {}; trying again in {:.1} s\n", brief(reason), wait.as_secs_f64())
            }
            Event::Answered(turn) => turn.thought.iter().map(|it| format!("  {}\n", brief(it))).collect(),
            Event::Acted { action, result } => {
                format!("  {} → {}\n", step(action), shortened(&outcome_line(result), LONGEST_LINE))
            }
            Event::TurnRecorded(turn) => {
                let fault =
                    turn.error.iter().map(|error| format!("  no action: {}\n", brief(&error.message)));
                let (seconds, usage) = (turn.timings.total_ms / 1000.0, turn.usage);
                let cached =
                    if usage.cached == 0 { String::new() } else { format!(" ({} cached)", usage.cached) };
                let cost =
                    format!("  {seconds:.1} s, {} tokens in{cached}, {} out\n", usage.input, usage.output);
                fault.chain([cost]).collect()
            }
            Event::SafetyCheck { warning, action } => {
                let how = if self.has_keyboard {
                    "Type yes to allow it, or anything else to end the run"
                } else {
                    "Answer on the dashboard"
                };
                format!(
                    "The model's vendor asks you to confirm {}\n  {}\n{how}.\n",
                    step(action),
                    inert(warning)
                )
            }
            Event::Notice(text) => format!("{}\n", inert(text)),
            Event::Paused(reason) => {
                let file = state.folder.as_ref().map(|it| it.join(PAUSE_FILE).display().to_string());
                let file = file.unwrap_or(format!("{PAUSE_FILE} in the run's folder"));
                let enter = if self.has_keyboard { HOW_TO_TYPE_A_HINT } else { "" };
                format!("Paused: {}.\nTo resume, {enter}delete {}\n", inert(reason), inert(&file))
            }
            Event::Resumed => "Resumed.\n".into(),
            Event::ReplyDelta { .. } | Event::Revised(_) | Event::Scrubbed(_) | Event::Ended(_) => {
                String::new()
            }
        };
        // A run that waits in silence would look hung.
        if !self.is_quiet || matches!(event, Event::Paused(_) | Event::SafetyCheck { .. }) {
            let wipe = if state.received_chars.take().is_some() { "\r\x1b[K" } else { "" };
            let _ = write!(io::stderr(), "{wipe}{text}");
        }
    }
}

/// Writes a line to standard error in one write, so that lines never mix and a reader never sees half a URL.
pub fn say(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Returns text from a page or a model as one short line that cannot control the terminal.
pub fn brief(text: &str) -> String {
    inert(&shortened(&one_line(text), LONGEST_LINE))
}

fn picture(turn: &Turn) -> String {
    let Some(it) = &turn.picture else { return String::new() };
    format!(" ({}x{}{})", it.width, it.height, if it.focused { ", focused" } else { "" })
}

fn step(action: &Value) -> String {
    let line = inline(action, Format::Yaml);
    shortened(line.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(&line), LONGEST_LINE)
        .into()
}
