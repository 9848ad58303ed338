//! Writes a run as it goes, so that whatever ends it, the record is whole up to there.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Rect;
use foveal_os::{AtomicFile, write_whole};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{
    FORMAT_VERSION, Folder, Outcome, RUN_FILE, Recorded, Run, TURNS_FILE, Turn, picture_file, turns_in,
};
use crate::placeholders::Placeholders;
use crate::report;

pub struct Record {
    folder: PathBuf,
    /// The run as it is on disk, with secrets removed.
    run: Run,
    /// The goal as it was given. Later turns may show that a word of it is no password after all.
    goal: String,
    turns: File,
    pub(crate) placeholders: Placeholders,
}

impl Record {
    /// `title` goes into the name of a fresh folder.
    pub fn create(folder: &Folder, title: &str, run: Run, placeholders: Placeholders) -> Result<Self> {
        let (folder, turns) = folder.make(title, TURNS_FILE)?;
        let started = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let goal = run.goal.clone();
        let mut record =
            Self { folder, goal, run: Run { version: FORMAT_VERSION, started, ..run }, turns, placeholders };
        record.save_run()?;
        Ok(record)
    }

    /// Removes passwords that were learned later from a finished run, and returns the updated run.
    pub fn scrub_again(folder: &Path, passwords: &[String]) -> Result<Run> {
        let run = Recorded::open(folder)?.run;
        let turns =
            File::open(folder.join(TURNS_FILE)).map_err(|error| Error::io("open the record", error))?;
        let (goal, placeholders) = (run.goal.clone(), Placeholders::default());
        let mut record = Self { folder: folder.into(), goal, run, turns, placeholders };
        record.placeholders.reserve(&record.run.secrets);
        let text = [RUN_FILE, TURNS_FILE]
            .map(|name| fs::read_to_string(folder.join(name)).unwrap_or_default())
            .concat();
        let is_in_it = |password: &&String| {
            let mut alone = Placeholders::default();
            alone.learn(password);
            alone.text(&text) != text
        };
        for password in passwords.iter().filter(is_in_it) {
            record.learn(password)?;
            record.finish(record.run.outcome.clone())?;
        }
        Ok(record.run)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn scrubbed<T: Serialize + DeserializeOwned + Clone + Default>(&self, value: &T) -> T {
        self.placeholders.scrubbed(value)
    }

    fn save_run(&mut self) -> Result<()> {
        self.run.secrets = self.placeholders.names();
        self.run.vars.retain(|name, _| !self.run.secrets.contains(name));
        self.run.goal.clone_from(&self.goal);
        self.run = self.placeholders.scrubbed(&self.run);
        let text = serde_json::to_string_pretty(&self.run).unwrap_or_default() + "\n";
        write_whole(&self.folder.join(RUN_FILE), text.as_bytes())
    }

    /// Keeps the first instructions for the run, and returns any others, which are for their turn to keep.
    pub fn note_instructions(&mut self, instructions: &str) -> Result<Option<String>> {
        if self.run.instructions.is_empty() && !instructions.is_empty() {
            self.run.instructions = instructions.into();
            return self.save_run().map(|()| None);
        }
        let is_the_runs =
            !instructions.is_empty() && self.placeholders.text(instructions) == self.run.instructions;
        Ok((!is_the_runs).then(|| instructions.into()))
    }

    /// Records the model's name, which a proxy learns from the first request.
    pub fn note_model(&mut self, model: &str) -> Result<()> {
        if !self.run.model.is_empty() || model.is_empty() {
            return Ok(());
        }
        self.run.model = model.into();
        self.save_run()
    }

    /// Records where a session began, once its first command has shown that.
    pub(crate) fn note_start(&mut self, change: impl FnOnce(&mut Run)) -> Result<()> {
        change(&mut self.run);
        self.save_run()
    }

    /// Widens the recorded crop to include this one, since a replay has one crop for all turns.
    pub fn note_crop(&mut self, crop: Option<Rect>, is_first: bool) -> Result<()> {
        let recorded = self.run.options.crop;
        self.run.options.crop =
            if is_first { crop } else { recorded.zip(crop).map(|(recorded, crop)| recorded.union(&crop)) };
        if self.run.options.crop == recorded { Ok(()) } else { self.save_run() }
    }

    pub fn add_picture(&self, turn: u32, png: &[u8]) -> Result<()> {
        write_whole(&self.folder.join(picture_file(turn)), png)
    }

    /// Appends a turn, and returns it as it was written.
    pub fn add(&mut self, turn: &Turn) -> Result<Turn> {
        self.placeholders.note_turn(turn);
        let turn = Turn { version: FORMAT_VERSION, ..self.scrubbed(turn) };
        let length = self.turns.metadata().map(|it| it.len());
        self.turns.write_all(&line(&turn)).map_err(|error| {
            // Remove the partial line. That takes a new handle, since Windows cannot truncate through one that appends.
            let for_cutting = File::options().write(true).open(self.folder.join(TURNS_FILE));
            let _ = length.and_then(|length| for_cutting?.set_len(length));
            self.unwritable(error)
        })?;
        Ok(turn)
    }

    fn unwritable(&self, error: std::io::Error) -> Error {
        Error::io(format!("write {}", self.folder.join(TURNS_FILE).display()), error)
    }

    /// Returns a password's placeholder, and removes the password from the goal and the turns already written.
    pub fn learn(&mut self, password: &str) -> Result<String> {
        let placeholder = self.placeholders.learn(password);
        if self.placeholders.names() != self.run.secrets {
            turns_in(&self.folder).map_while(Result::ok).for_each(|turn| self.placeholders.note_turn(&turn));
            self.save_run()?;
            self.rewrite_turns().map_err(|error| self.unwritable(error))?;
        }
        Ok(placeholder)
    }

    fn rewrite_turns(&mut self) -> std::io::Result<()> {
        let path = self.folder.join(TURNS_FILE);
        let mut draft = AtomicFile::create(&path)?;
        for turn in turns_in(&self.folder) {
            draft.write_all(&line(&self.scrubbed(&turn.map_err(std::io::Error::other)?)))?;
        }
        // Not every disk on Windows lets a file be replaced while it is open.
        self.turns = draft.file().try_clone()?;
        let replaced = draft.commit();
        self.turns = File::options().append(true).open(path)?;
        replaced
    }

    /// Saves the outcome and writes the report. `run()` has the outcome afterwards, even if saving failed.
    pub fn finish(&mut self, outcome: Outcome) -> Result<()> {
        self.run.outcome = outcome;
        self.save_run()?;
        report::write(&self.folder, &self.run, || turns_in(&self.folder).map_while(Result::ok))
    }
}

fn line(turn: &Turn) -> Vec<u8> {
    let mut line = serde_json::to_vec(turn).unwrap_or_default();
    line.push(b'\n');
    line
}
