//! Writes a session's commands as a run's record, whoever gives them. Each command is a turn.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_client::Settings;
use foveal_core::error::{Acted, Result};
use foveal_core::secrets::names_a_credential;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, Open, Route, parse_headers};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, Details, Image, RecordResult};
use foveal_protocol::steps::Variables;
use serde_json::{Value, json};

use super::{Folder, Outcome, REPORT_FILE, Record, Run, ShownPicture, Status, Timings, Turn, picture_file};
use crate::executor::StepRecorder;
use crate::placeholders::{Placeholders, SHORTEST_KEY};
use crate::start::{recordable_keys, recorded_desktop, title};

const BLANK_PAGE: &str = "about:blank";

pub struct Shot {
    pub image: Image,
    pub png: Vec<u8>,
}

pub struct CommandTaken {
    pub command: Command,
    pub settings: Settings,
    pub reply: Reply,
    /// The surface before it.
    pub shot: Option<Shot>,
    pub time: Duration,
    pub was_taken_over: bool,
}

pub struct SessionRecord {
    record: Record,
    began: Instant,
    turns: u32,
    at: Option<String>,
    /// What a browser that is yet to be opened will be like, until a command has shown where the record begins.
    awaited_start: Option<Open>,
    has_steps: bool,
    /// A script tries a step again until its target is there, so a step's failure counts only if another command follows.
    last_try: Option<Arc<CommandTaken>>,
}

impl SessionRecord {
    /// `open` describes the session's browser, and has no URL unless a page is open.
    pub fn start(
        folder: &Folder,
        session: String,
        goal: Option<String>,
        open: Open,
        routes: Vec<Route>,
    ) -> Result<Self> {
        let page = (!open.url.is_empty()).then(|| recordable_keys(&open)).transpose()?;
        let goal = goal.unwrap_or_else(|| format!("Session {session}"));
        let run = Run { goal, session: Some(session), open: page.clone(), ..Run::default() };
        let record = Record::create(folder, &title(&run), run, Placeholders::default())?;
        let (at, awaited_start) =
            (page.as_ref().map(|_| open.url.clone()), page.is_none().then(|| open.clone()));
        let mut own = Self {
            record,
            began: Instant::now(),
            turns: 0,
            at,
            awaited_start,
            has_steps: false,
            last_try: None,
        };
        // A replay must set the routes before it loads the page.
        let reopening = (page.is_some() && !routes.is_empty()).then(|| {
            own.awaited_start = Some(open.clone());
            Command::Open(open)
        });
        for command in routes.into_iter().map(Command::Route).chain(reopening) {
            let (settings, time) = Default::default();
            own.write(&CommandTaken {
                command,
                settings,
                reply: Reply::done(),
                shot: None,
                time,
                was_taken_over: false,
            })?;
        }
        Ok(own)
    }

    pub fn folder(&self) -> &Path {
        self.record.folder()
    }

    /// Returns the turns that this has added.
    pub fn add(&mut self, taken: Arc<CommandTaken>) -> Result<Vec<Turn>> {
        let failed = self.last_try.take().filter(|it| it.command != taken.command);
        let may_be_retried =
            taken.settings.is_step && taken.reply.error.as_ref().is_some_and(|it| it.acted == Acted::No);
        self.last_try = may_be_retried.then(|| taken.clone());
        let due = failed.into_iter().chain((!may_be_retried).then_some(taken));
        due.filter_map(|taken| self.write(&taken).transpose()).collect()
    }

    fn write(&mut self, taken: &CommandTaken) -> Result<Option<Turn>> {
        let CommandTaken { command, settings, reply, .. } = taken;
        let Some(mut step) =
            Invocation::step_for(command, &settings.on).filter(|_| !matches!(command, Command::Record(_)))
        else {
            return Ok(None);
        };
        if let Command::Open(open) = command {
            step["open"] = if open.url.is_empty() {
                json!({"url": opened_url(reply)})
            } else {
                recordable_keys(open)?.into()
            };
            open.new_tab.then(|| step["open"]["new_tab"] = true.into());
        }
        let ms = (taken.time.as_secs_f64() * 10_000.0).round() / 10.0;
        let mut turn = self.next_turn(taken.shot.as_ref())?;
        (turn.taken_over, turn.timings) =
            (taken.was_taken_over, Timings { act_ms: ms, total_ms: ms, ..Timings::default() });
        // These give cookies and tokens, which a record must not keep.
        let is_private = matches!(command, Command::Cookies(_) | Command::Storage(_) | Command::Network(_));
        let result = if is_private { Default::default() } else { reply.result.clone() };
        (turn.actions, turn.results) =
            (vec![step.clone()], vec![json!(Reply { recording: None, result, ..reply.clone() })]);
        let recorder = StepRecorder { variables: &Variables::default(), keeps_points: false };
        recorder.add_to(&mut turn, &mut self.record, command, &step, reply)?;
        for secret in secrets_in(taken)
            .iter()
            .filter(|it| step.to_string().contains(json!(it).to_string().trim_matches('"')))
        {
            let placeholder = self.record.learn(secret)?;
            turn.actions
                .iter_mut()
                .chain(turn.replay.iter_mut().map(|it| &mut it.step))
                .for_each(|it| replace_in(it, secret, &placeholder));
        }
        self.note_start(taken, &mut turn)?;
        self.has_steps |= !turn.replay.is_empty();
        self.at = opened_url(reply).or(reply.changes().and_then(|it| it.url.clone())).or(self.at.take());
        self.append(&turn).map(Some)
    }

    /// The first surface of a session is where its replay begins, and so no step of it.
    fn note_start(&mut self, taken: &CommandTaken, turn: &mut Turn) -> Result<()> {
        let is_a_start =
            taken.reply.ok && (taken.command.chooses_the_surface() || taken.settings.on.is_given());
        let Some(earlier) = self.awaited_start.take_if(|_| is_a_start) else { return Ok(()) };
        let Command::Open(open) = &taken.command else {
            turn.replay.retain(|it| !it.is_one_of(&["launch"]));
            return self.record.note_start(|run| run.on = recorded_desktop(&taken.settings.on));
        };
        let url = if self.has_steps {
            BLANK_PAGE
        } else {
            turn.actions[0]["open"]["url"].as_str().unwrap_or(BLANK_PAGE)
        };
        let keys = recordable_keys(&Open {
            url: url.into(),
            emulation: earlier.emulation.overridden_by(&open.emulation),
            ..open.clone()
        })?;
        turn.replay.retain(|_| self.has_steps);
        self.record.note_start(|run| run.open = Some(keys))
    }

    fn next_turn(&self, shot: Option<&Shot>) -> Result<Turn> {
        let turn = self.turns + 1;
        shot.map(|it| self.record.add_picture(turn, &it.png)).transpose()?;
        let shown = |Shot { image, .. }: &Shot| ShownPicture {
            file: picture_file(turn),
            width: image.width,
            height: image.height,
            clip: image.clip,
            focused: false,
        };
        Ok(Turn { turn, at: self.at.clone(), picture: shot.map(shown), ..Turn::default() })
    }

    fn append(&mut self, turn: &Turn) -> Result<Turn> {
        self.record.add(turn).inspect(|_| self.turns += 1)
    }

    /// `shot` shows how the session ended.
    pub fn finish(&mut self, shot: Option<Shot>) -> Result<RecordResult> {
        self.last_try.take().map(|taken| self.write(&taken)).transpose()?;
        if shot.is_some() {
            let last = self.next_turn(shot.as_ref())?;
            self.append(&Turn {
                actions: vec![json!({"record": {"action": "stop"}})],
                results: vec![json!({"ok": true})],
                ..last
            })?;
        }
        let seconds = (self.began.elapsed().as_secs_f64() * 10.0).round() / 10.0;
        self.record.finish(Outcome {
            status: Status::Recorded,
            turns: self.turns,
            seconds,
            ..Outcome::default()
        })?;
        Ok(RecordResult {
            path: self.folder().into(),
            turns: Some(self.turns),
            report: Some(self.folder().join(REPORT_FILE)),
        })
    }
}

fn opened_url(reply: &Reply) -> Option<String> {
    let Details::Open(open) = &reply.get::<ActionResult>()?.details else { return None };
    open.url.clone()
}

/// Returns the secrets that the command may hold.
fn secrets_in(taken: &CommandTaken) -> Vec<String> {
    let values = match &taken.command {
        Command::Cookies(cookies) => cookies.edits.pairs().map(|it| it.1.to_owned()).collect(),
        Command::Storage(storage) => {
            storage.edits.pairs().filter(|it| names_a_credential(it.0)).map(|it| it.1.to_owned()).collect()
        }
        Command::Route(route) => {
            let headers = [&route.header, &route.request_header]
                .into_iter()
                .flat_map(|it| parse_headers(it).unwrap_or_default());
            headers.filter(|it| names_a_credential(&it.0)).map(|it| it.1).collect()
        }
        _ => Vec::new(),
    };
    values.into_iter().filter(|it| it.len() >= SHORTEST_KEY).chain(taken.settings.secrets.clone()).collect()
}

fn replace_in(value: &mut Value, secret: &str, placeholder: &str) {
    match value {
        Value::String(text) => *text = text.replace(secret, placeholder),
        Value::Array(items) => items.iter_mut().for_each(|it| replace_in(it, secret, placeholder)),
        Value::Object(keys) => keys.values_mut().for_each(|it| replace_in(it, secret, placeholder)),
        _ => {}
    }
}
