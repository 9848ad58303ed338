//! Watches for the user to stop a run on their real desktop, and restores the focus afterwards.

use std::time::Instant;

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_desktop::screen::{Alarm, Signal, Watch};
use foveal_engine::CommandProgress;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::WatchStopResult;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{sleep, timeout};

use crate::desktops::Attached;
use crate::session::RequestContext;

/// Event 0, once the watch has begun.
async fn announce(context: RequestContext<'_>, is_real: bool, note: Option<String>) {
    let first = Reply { event: Some(0), note, ..Reply::with(WatchStopResult { is_real }) };
    let _ = context.events.send(first).await;
}

/// Answers the watch at once, for a surface that no user shares.
pub async fn report_no_user(context: RequestContext<'_>) -> Reply {
    announce(context, false, None).await;
    Reply::with(WatchStopResult::default())
}

/// On a real desktop it lasts until the deadline, even if nothing can be watched.
pub async fn watch(attached: &Attached, context: RequestContext<'_>) -> Result<Reply> {
    if attached.virtual_desktop.is_some() {
        return Ok(report_no_user(context).await);
    }
    let Watch { mut alarms, gap } = match context.progress.limit(attached.desktop.screen().watch_user()).await
    {
        Err(error) if error.code == Code::Unsupported => {
            let gap = format!("the screen's corners and the stop key are not watched, since {error}");
            announce(context, true, Some(gap)).await;
            sleep(context.progress.left()).await;
            return Ok(Reply::with(WatchStopResult { is_real: true }));
        }
        watch => watch?,
    };
    announce(context, true, gap).await;
    let mut count = 0;
    while let Ok(received) = timeout(context.progress.left(), alarms.recv()).await {
        let alarm = match received {
            Ok(alarm) => alarm,
            Err(RecvError::Lagged(_)) => continue,
            Err(RecvError::Closed) => {
                return Err(Error::new(Code::Gone, "the desktop can no longer be watched")
                    .hint("check that its display server is running"));
            }
        };
        count += 1;
        attached.alarm.send_replace(Some(alarm));
        let event = Reply { event: Some(count), note: Some(reason(alarm)), ..Reply::done() };
        let _ = context.events.send(event).await;
    }
    Ok(Reply::with(WatchStopResult { is_real: true }))
}

fn reason(alarm: Alarm) -> String {
    match alarm.signal {
        Signal::Corner => "the pointer was moved into a corner of the screen".into(),
        Signal::Key(name) => format!("{name} was pressed"),
    }
}

/// Waits for the next stop, and returns the error for the action that it cuts short.
pub async fn interruption(attached: &Attached, progress: &CommandProgress) -> Error {
    let (began, mut alarms) = (Instant::now(), attached.alarm.subscribe());
    let Some(alarm) = alarms.changed().await.ok().and_then(|()| *alarms.borrow()) else {
        return std::future::pending().await;
    };
    let acted = match progress.acted() {
        Acted::Unknown if alarm.last_input.is_some_and(|it| it > began) => Acted::Yes,
        acted => acted,
    };
    Error::new(Code::Denied, format!("the user stopped this action: {}", reason(alarm)))
        .hint("`look` shows how far it got")
        .acted(acted)
}

pub async fn refocus(attached: &Attached) -> Result<Reply> {
    let title = attached.desktop.refocus().await?;
    let note = title.is_none().then(|| "no window that has had input is open".into());
    Ok(Reply { note, ..Reply::done() })
}
