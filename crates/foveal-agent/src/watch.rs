//! Follows a session that someone else drives, and gives a watcher the same events as a run does.

use std::path::PathBuf;
use std::sync::Arc;

use foveal_client::{Client, Settings};
use foveal_core::error::{Code, Result};
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{FollowResult, Question};

use crate::event::Event;
use crate::record::{Recorded, Run};
use crate::session::RunSession;
use crate::session_config::SessionConfig;
use crate::steering::Steering;
use crate::supervised::RunHooks;

const FOR_A_QUESTION: &str = "the agent has asked you for something";

impl Steering {
    /// A question pauses, so that the user can take over, and its end resumes.
    fn set_question(&self, question: Option<Question>) {
        let was_open =
            self.change(|state| std::mem::replace(&mut state.question, question.clone())).is_some();
        match question {
            Some(_) => self.pause(FOR_A_QUESTION),
            None if was_open && self.why_paused().as_deref() == Some(FOR_A_QUESTION) => self.resume(),
            None => {}
        }
    }
}

impl RunSession {
    /// Ends the `ask` with this number, after the user's last input.
    pub async fn answer(&self, id: u64, text: String) -> Result<()> {
        let _turn = self.user_input.lock().await;
        self.send(Command::Answer(id, text)).await.map(drop)
    }
}

/// Returns when the session closes or the steering stops, with the folder of the record. If it `is_for_a_question`, it
/// keeps no record, and also returns once that is over.
pub async fn watch(
    client: Client,
    settings: Settings,
    is_for_a_question: bool,
    RunHooks { steering, watcher }: RunHooks<'_>,
) -> Result<Option<PathBuf>> {
    let name = client.dir().name();
    let settings = Settings { is_out_of_band: true, timeout: None, ..settings };
    let session = Arc::new(RunSession::new(client, settings, SessionConfig::default()));
    let (mut folder, mut was_held) = (None, false);
    let on_event = |event: Reply| {
        let (is_first, news) = (event.event == Some(0), event.take::<FollowResult>());
        let recorded = news.folder.as_deref().and_then(|it| Recorded::open(it).ok()).map(|it| it.run);
        let run = &recorded.unwrap_or_else(|| Run {
            goal: format!("Session {name}"),
            session: Some(name.clone()),
            ..Run::default()
        });
        watcher(match is_first {
            true => Event::Began { run, folder: news.folder.as_deref(), session: Some(&session) },
            false => Event::Revised(run),
        });
        news.turn
            .and_then(|it| serde_json::from_value(it).ok())
            .inspect(|turn| watcher(Event::TurnRecorded(turn)));
        if std::mem::replace(&mut was_held, news.is_held) != news.is_held {
            watcher(if news.is_held { Event::Paused("a command is waiting") } else { Event::Resumed });
        }
        let goes_on = news.question.is_some() || !is_for_a_question;
        steering.set_question(news.question);
        folder = news.folder;
        goes_on
    };
    let following = session.client.stream(Command::Follow(!is_for_a_question), &session.settings, on_event);
    let work = async {
        tokio::select! {
            end = following => end.into_result(),
            () = hold_while_paused(&session, steering) => Ok(Reply::done()),
        }
    };
    match steering.unless_stopped(work).await {
        Err(error) if !matches!(error.code, Code::Gone | Code::Stopped) => Err(error),
        _ => Ok(folder),
    }
}

/// The session goes on as soon as this connection ends, so a watcher that is killed leaves nothing paused.
async fn hold_while_paused(session: &RunSession, steering: &Steering) {
    let mut changes = steering.changes();
    while changes.wait_for(|state| state.paused.is_some()).await.is_ok() {
        tokio::select! {
            _ = session.client.send(Command::Pause {}, &session.settings) => return,
            _ = changes.wait_for(|state| state.paused.is_none()) => {}
        }
    }
}
