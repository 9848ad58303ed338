//! A program that the session started, and the wait for its first window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_desktop::{Desktop, system};
use foveal_engine::CommandProgress;
use foveal_os::{Program, Supervised};
use foveal_protocol::command::Launch;
use foveal_protocol::results::AppView;

use crate::desktops::Attached;
use foveal_client::socket::Caller;

/// Joining the accessibility bus and ending raise no event on the screen.
const RECHECK: Duration = Duration::from_millis(10);
const LONGEST_TO_JOIN: Duration = Duration::from_secs(3);
/// A program that hands its work to one that is running ends before the window shows.
const LONGEST_HANDOVER: Duration = Duration::from_secs(2);

pub struct Launched {
    name: String,
    words: Vec<String>,
    process: Supervised,
    pub output: PathBuf,
}

impl Launched {
    pub fn start(launch: &Launch, caller: &Caller, attached: &Attached, output: PathBuf) -> Result<Self> {
        let environment = match &attached.virtual_desktop {
            Some((virtual_desktop, _)) => virtual_desktop.environment(&caller.environment),
            None => caller.environment.clone(),
        };
        let program = Program {
            words: launch.program.clone(),
            environment: system::with_trees(environment),
            folder: caller.folder.clone(),
            log: output.clone(),
        };
        let (name, _) = (excerpt(&launch.program[0]), std::fs::remove_file(&output));
        let process =
            Supervised::start(&program).map_err(|error| Error::io(format!("start {name}"), error))?;
        Ok(Self { name, words: program.words, process, output })
    }

    /// The frontmost of its processes that has a window.
    pub fn shown_by(&self, apps: &[AppView]) -> Option<u32> {
        let processes = self.process.processes();
        apps.iter().map(|app| app.pid).find(|pid| processes.contains(pid))
    }

    /// Whether the command line names that application: any other may open a window at the same moment.
    fn is_a_copy(&self, app: &AppView) -> bool {
        let names = [Some(app.name.clone()), foveal_os::process_name(app.pid)]
            .map(|it| it.unwrap_or_default().to_lowercase());
        let words = self.words.iter().flat_map(|word| word.split([' ', '/', std::path::MAIN_SEPARATOR]));
        // The name of a Mac's application may have spaces.
        words
            .chain(self.words.iter().flat_map(|word| word.split('/')))
            .map(|word| word.to_lowercase().trim_end_matches(".exe").trim_end_matches(".app").to_owned())
            .filter(|word| !word.is_empty())
            .any(|word| names.iter().any(|name| name.starts_with(&word) && word.len() * 2 > name.len()))
    }

    /// macOS's `open` has the system start an application, or bring it to the front, and ends at once.
    fn is_an_opener(&self) -> bool {
        cfg!(target_os = "macos") && matches!(self.words[0].as_str(), "open" | "/usr/bin/open")
    }

    /// Returns a note for the reply, if the program has ended and another process shows the window.
    pub fn handover(&self) -> Option<&'static str> {
        match self.is_an_opener() {
            true => Some("macOS runs the application, so it outlasts `close`"),
            false => {
                (!self.process.is_running()).then_some("the program handed over to a copy that was running")
            }
        }
    }

    /// The application that a program which has ended left its work to.
    fn successor<'a>(&self, apps: &'a [AppView], before: &[AppView]) -> Option<&'a AppView> {
        let earlier = before.iter().flat_map(|it| &it.windows);
        let is_changed = |app: &&AppView| {
            app.windows.iter().any(|now| !earlier.clone().any(|it| it.id == now.id && it.title == now.title))
        };
        let mut named = apps.iter().filter(|app| self.is_a_copy(app));
        let is_active = |app: &&AppView| app.windows.iter().any(|it| it.active);
        match (self.is_an_opener(), self.words.iter().any(|it| it == "-a" || it.contains(".app"))) {
            (false, _) => named.find(is_changed),
            (true, true) => named.find(|app| is_changed(app) || is_active(app)),
            // A document goes to whichever application takes its kind. The terminal changes its title meanwhile.
            (true, false) => {
                let was_active = before.iter().find(is_active).map(|it| it.pid);
                let has_a_new_window =
                    |app: &AppView| app.windows.iter().any(|now| earlier.clone().all(|it| it.id != now.id));
                apps.iter().find(is_active).filter(|app| Some(app.pid) != was_active || has_a_new_window(app))
            }
        }
    }

    /// Returns the process that shows the window. `before` has the applications from before the launch.
    pub async fn await_window(
        &self,
        desktop: &Desktop,
        before: &[AppView],
        progress: &CommandProgress,
    ) -> Result<u32> {
        progress.wait_for(format!("{} to show a window", self.name));
        let (mut shown_since, mut ended_at) = (None, None);
        loop {
            let (code, apps) = (self.process.exit_code(), desktop.applications().await?);
            let pid = match code {
                Some(0) => self.successor(&apps, before).map(|it| it.pid),
                _ => self.shown_by(&apps),
            };
            if let Some(app) = apps.iter().find(|app| Some(app.pid) == pid) {
                let may_join = desktop.accessibility_error().is_none() && system::may_offer_a_tree(app.pid);
                if app.tree
                    || !may_join
                    || shown_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_TO_JOIN
                {
                    return Ok(app.pid);
                }
            } else if let Some(code) = code
                && (code != 0
                    || (!self.is_an_opener()
                        && ended_at.get_or_insert_with(Instant::now).elapsed() > LONGEST_HANDOVER))
            {
                return Err(self.ended(code));
            }
            if progress.is_over() {
                let hint = format!(
                    "it is still running: `list` shows when it has one, and its output is in {}",
                    self.output.display()
                );
                return Err(progress.timed_out().hint(hint).acted(Acted::Yes));
            }
            tokio::time::sleep(RECHECK).await;
        }
    }

    fn ended(&self, code: i32) -> Error {
        let output = std::fs::read(&self.output).unwrap_or_default();
        let output = String::from_utf8_lossy(&output);
        let last_line = output.lines().rfind(|line| !line.trim().is_empty());
        let last_line = last_line.map(|line| format!(": {}", excerpt(line))).unwrap_or_default();
        let message = format!("{} ended with status {code} and showed no window{last_line}", self.name);
        Error::new(Code::Gone, message)
            .hint(format!("its output is in {}", self.output.display()))
            .acted(Acted::Yes)
    }

    pub async fn end(&self) {
        self.process.end().await;
    }
}
