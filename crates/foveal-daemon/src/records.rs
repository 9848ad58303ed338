//! The records that a session is writing: that of `record`, and one for each `watch`.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

use foveal_agent::record::{CommandTaken, Folder, SessionRecord, Shot, Turn};
use foveal_client::Settings;
use foveal_client::socket::Request;
use foveal_core::error::{Error, Result, refuse_if};
use foveal_core::geometry::Size;
use foveal_core::lock;
use foveal_os::on_own_thread;
use foveal_protocol::command::{Command, Open, Output, Record, RecordAction, Screenshot};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{FollowResult, RecordResult};
use tokio::sync::mpsc;

use crate::session::Session;

const LARGEST_PICTURE: Size = Size { width: 1440, height: 900 };

struct Writer {
    /// It is used on other threads, since its folder may be on a stalled disk.
    record: Arc<Mutex<SessionRecord>>,
    folder: PathBuf,
    /// `None` for that of `record`.
    watcher: Option<mpsc::UnboundedSender<Turn>>,
}

#[derive(Default)]
pub struct Records {
    writers: RefCell<Vec<Rc<Writer>>>,
    /// The count of a person's inputs at the last turn.
    takeovers: Cell<u64>,
    pictures: Cell<u64>,
    /// The threads that write the reports of watchers who have gone.
    finishing: RefCell<Vec<JoinHandle<Result<RecordResult>>>>,
}

impl Records {
    pub fn is_empty(&self) -> bool {
        self.writers.borrow().is_empty()
    }

    fn own(&self) -> Option<Rc<Writer>> {
        self.writers.borrow().iter().find(|it| it.watcher.is_none()).cloned()
    }

    fn remove(&self, writer: &Rc<Writer>) {
        self.writers.borrow_mut().retain(|it| !Rc::ptr_eq(it, writer));
    }
}

impl Writer {
    fn finish(&self, shot: Option<Shot>) -> impl FnOnce() -> Result<RecordResult> + use<> {
        let record = self.record.clone();
        move || lock(&record).finish(shot)
    }
}

/// Ends a watcher's record when its command is dropped.
struct WatchedRecord<'a>(&'a Records, Rc<Writer>);

impl Drop for WatchedRecord<'_> {
    fn drop(&mut self) {
        self.0.remove(&self.1);
        self.0.finishing.borrow_mut().push(std::thread::spawn(self.1.finish(None)));
    }
}

impl Session {
    pub(crate) async fn record(&self, args: &Record, request: &Request) -> Result<Reply> {
        let own = self.records.own();
        if args.action == RecordAction::Stop {
            let writer = own.ok_or_else(|| {
                Error::bad_input("the session is not being recorded", "`record start` begins a record")
            })?;
            self.records.remove(&writer);
            return on_own_thread(writer.finish(self.picture(request).await)).await.map(Reply::with);
        }
        let folder = own.as_ref().map(|it| it.folder.display().to_string()).unwrap_or_default();
        refuse_if(
            own.is_some(),
            format!("the session is being recorded already, in {folder}"),
            "`record stop` ends that first",
        )?;
        let writer = self.start_record(args.out.clone(), args.goal.clone(), None).await?;
        Ok(Reply::with(RecordResult { path: writer.folder.clone(), ..RecordResult::default() }))
    }

    async fn start_record(
        &self,
        out: Option<PathBuf>,
        goal: Option<String>,
        watcher: Option<mpsc::UnboundedSender<Turn>>,
    ) -> Result<Rc<Writer>> {
        let url = if self.is_on_a_page() { self.browsing.url().await } else { None };
        let open = Open { url: url.unwrap_or_default(), ..self.browsing.opened_like().await };
        let (routes, name) = (self.browsing.routes.commands(), self.dir.name());
        let start = move || SessionRecord::start(&Folder::choose(out.as_deref())?, name, goal, open, routes);
        let record = on_own_thread(start).await?;
        let writer =
            Rc::new(Writer { folder: record.folder().into(), record: Arc::new(Mutex::new(record)), watcher });
        self.records.takeovers.set(self.oversight.takeovers());
        self.records.writers.borrow_mut().push(writer.clone());
        Ok(writer)
    }

    /// Sends an event for each turn, pause and question, until the client goes away.
    pub(crate) async fn follow(&self, is_recorded: bool, events: &mpsc::Sender<Reply>) -> Result<Reply> {
        let (watcher, mut turns) = mpsc::unbounded_channel();
        let record = match is_recorded {
            true => Some(WatchedRecord(&self.records, self.start_record(None, None, Some(watcher)).await?)),
            false => None,
        };
        let (_watcher, mut changes, mut turn) =
            (self.oversight.add_watcher(), self.oversight.changes(), None::<Turn>);
        for number in 0.. {
            let state = changes.borrow_and_update().clone();
            let (folder, turn_json) =
                (record.as_ref().map(|it| it.1.folder.clone()), turn.take().map(|it| serde_json::json!(it)));
            let result =
                FollowResult { folder, turn: turn_json, question: state.question, is_held: state.held > 0 };
            let _ = events.send(Reply { event: Some(number), ..Reply::with(result) }).await;
            tokio::select! {
                Some(next) = turns.recv() => turn = Some(next),
                _ = changes.changed() => {}
            }
        }
        Ok(Reply::done())
    }

    /// Runs a command, and adds it to each record.
    pub(crate) async fn run_recorded(&self, request: &Request, events: &mpsc::Sender<Reply>) -> Reply {
        let command = &request.command;
        let shot = if command.is_an_action() || command.chooses_the_surface() {
            self.picture(request).await
        } else {
            None
        };
        let (began, settings) = (Instant::now(), Settings { is_recorded: true, ..request.settings.clone() });
        let was_taken_over = self.records.takeovers.get() != self.oversight.takeovers();
        let mut reply = self
            .run_now(&Request { command: command.clone(), caller: request.caller.clone(), settings }, events)
            .await;
        // What a person does for an `ask` is that step.
        self.records.takeovers.set(self.oversight.takeovers());
        let taken = CommandTaken {
            command: command.clone(),
            settings: request.settings.clone(),
            reply: reply.clone(),
            shot,
            time: began.elapsed(),
            was_taken_over,
        };
        let (taken, writers) = (Arc::new(taken), self.records.writers.borrow().clone());
        for writer in writers {
            let (record, taken) = (writer.record.clone(), taken.clone());
            match on_own_thread(move || lock(&record).add(taken)).await {
                Ok(turns) => writer
                    .watcher
                    .iter()
                    .for_each(|watcher| turns.iter().for_each(|turn| drop(watcher.send(turn.clone())))),
                Err(error) => reply.add_note(format!("this is missing from the session's record: {error}")),
            }
        }
        reply.recording.take_if(|_| !request.settings.is_recorded);
        reply
    }

    async fn picture(&self, request: &Request) -> Option<Shot> {
        let number = self.records.pictures.replace(self.records.pictures.get() + 1);
        let out = Some(self.dir.file(&format!("turn-{number}.png")));
        let output = Output { out, size: Some(LARGEST_PICTURE), ..Output::default() };
        let image = self
            .run_beside(Command::Screenshot(Screenshot { output, ..Screenshot::default() }), request)
            .await
            .image()?
            .clone();
        let png = std::fs::read(&image.path).ok()?;
        let _ = std::fs::remove_file(&image.path);
        Some(Shot { image, png })
    }

    /// Ends the records of a session that closes.
    pub(crate) async fn finish_records(&self) {
        for writer in self.records.writers.take() {
            let _ = on_own_thread(writer.finish(None)).await;
        }
        let finishing = self.records.finishing.take();
        on_own_thread(|| finishing.into_iter().for_each(|thread| drop(thread.join()))).await;
    }
}
