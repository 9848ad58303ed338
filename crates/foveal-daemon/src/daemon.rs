//! The daemon: one for each session, serving any number of clients at once.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_os::{Listener, Stream};
use foveal_protocol::reply::Reply;
use tokio::io::{AsyncReadExt, AsyncWrite, BufReader};
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{sleep, timeout};

use crate::session::Session;
use foveal_client::SessionDir;
use foveal_client::closing::{LOCK_FILE, PID_FILE};
use foveal_client::socket::{self, Greeting, LARGEST_REQUEST, Request, VERSION};

const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
/// How long a daemon with nothing open waits for the client that started it.
const FIRST_CLIENT_LIMIT: Duration = Duration::from_secs(10);
const LAST_REPLIES_LIMIT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Serving,
    Closing,
    Closed,
}

/// Runs until the session is closed or idle. It writes a line to standard output once it listens,
/// and returns at once if the session has a daemon already. One that `is_tied` to the process that
/// started it closes when its standard input does.
pub async fn serve(dir: SessionDir, is_tied: bool) -> Result<()> {
    foveal_os::leave_terminal();
    let failed = |error: io::Error| Error::io(format!("start a daemon in {}", dir.path().display()), error);
    let lock = File::create(dir.file(LOCK_FILE)).map_err(failed)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(()),
        other => other.map_err(io::Error::from).map_err(failed)?,
    }
    std::fs::write(dir.file(PID_FILE), std::process::id().to_string()).map_err(failed)?;
    let listener = Listener::bind(dir.path()).map_err(failed)?;
    let _ = std::fs::write(dir.log(), format!("foveal {}, process {}\n", *VERSION, std::process::id()));
    let _ = writeln!(io::stdout());

    let session = Rc::new(Session::new(dir));
    let phase = watch::Sender::new(Phase::Serving);
    if is_tied {
        let phase = phase.clone();
        std::thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            phase.send_modify(|phase| *phase = Phase::Closing.max(*phase));
        });
    }
    let work = async {
        let mut clients = accept_clients(&listener, &session, &phase).await;
        drop(listener);
        phase.send_replace(Phase::Closing);
        session.close().await;
        drop(lock);
        phase.send_replace(Phase::Closed);
        let _ = timeout(LAST_REPLIES_LIMIT, async { while clients.join_next().await.is_some() {} }).await;
    };
    LocalSet::new().run_until(work).await;
    Ok(())
}

/// Returns, with the clients that are still connected, when it is time to close.
async fn accept_clients(
    listener: &Listener,
    session: &Rc<Session>,
    phase: &watch::Sender<Phase>,
) -> JoinSet<io::Result<()>> {
    let mut clients = JoinSet::new();
    let mut closing = phase.subscribe();
    let mut termination = std::pin::pin!(foveal_os::termination_requested());
    loop {
        let wait_limit = if session.is_empty() { FIRST_CLIENT_LIMIT } else { IDLE_LIMIT };
        tokio::select! {
            Ok(stream) = listener.accept() => {
                clients.spawn_local(serve_client(stream, session.clone(), phase.clone()));
            }
            // A failed `open` leaves nothing to keep a daemon for.
            Some(_) = clients.join_next() => if clients.is_empty() && session.is_empty() { break },
            () = sleep(wait_limit), if clients.is_empty() => break,
            _ = closing.wait_for(|&phase| phase > Phase::Serving) => break,
            () = &mut termination => break,
        }
    }
    clients
}

async fn serve_client(stream: Stream, session: Rc<Session>, phase: watch::Sender<Phase>) -> io::Result<()> {
    let (from, mut to) = tokio::io::split(stream);
    let mut from = BufReader::new(from);
    socket::send(&mut to, &Greeting { version: VERSION.clone(), pid: std::process::id() }).await?;
    let mut phases = phase.subscribe();
    let reply = match socket::receive::<Request>(&mut from, LARGEST_REQUEST).await {
        Ok(request) if request.ends_the_session() => {
            phase.send_modify(|phase| *phase = Phase::Closing.max(*phase));
            let _ = phases.wait_for(|&phase| phase == Phase::Closed).await;
            Reply { note: session.close_warning.get().cloned(), ..Reply::done() }
        }
        Ok(request) => tokio::select! {
            biased;
            _ = phases.wait_for(|&phase| phase > Phase::Serving) => {
                Error::new(Code::Gone, "the session was closed while this command ran").acted(Acted::Unknown).into()
            }
            reply = run(&session, &request, &mut to) => reply?,
            // The client has gone, as after Ctrl-C, and its command stops with it.
            _ = from.read_u8() => return Ok(()),
        },
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            Error::new(Code::TooLarge, "the request is too large")
                .hint(format!("send at most {LARGEST_REQUEST} bytes"))
                .into()
        }
        Err(error) => Error::bad_input(
            format!("the daemon cannot read the request: {error}"),
            "`close` the session, and try again",
        )
        .into(),
    };
    socket::send(&mut to, &Reply { cause: reply.error.as_ref().and_then(|error| error.cause), ..reply }).await
}

/// Sends a stream's events as they come, and gives the reply.
async fn run(session: &Session, request: &Request, to: &mut (impl AsyncWrite + Unpin)) -> io::Result<Reply> {
    let (events, mut coming) = mpsc::channel(1);
    let work = async move { Ok(session.run(request, &events).await) };
    let relay = async {
        while let Some(event) = coming.recv().await {
            socket::send(to, &event).await?;
        }
        io::Result::Ok(())
    };
    Ok(tokio::try_join!(work, relay)?.0)
}
