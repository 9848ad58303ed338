//! The sessions in use: the server's own, that of the client's project, and guests, which a model names.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use foveal_client::{Client, SessionDir};
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use futures_util::future::join_all;
use tokio::time::timeout;

/// Each guest session may hold a browser.
const MOST_GUESTS: usize = 4;
const PROBE_LIMIT: Duration = Duration::from_secs(2);

pub struct Sessions {
    pub own: Arc<Client>,
    /// It is chosen once, so that a change of roots loses neither its pages nor its list of domains.
    pub project: OnceLock<Arc<Client>>,
    guests: Mutex<BTreeMap<String, Arc<Client>>>,
    /// Held while a guest is looked up, so that none comes into use between being found idle and being removed.
    lookup: tokio::sync::Mutex<()>,
}

impl Sessions {
    pub fn new(own: SessionDir) -> Self {
        Self {
            own: Arc::new(Client::tied(own)),
            project: OnceLock::new(),
            guests: Mutex::default(),
            lookup: tokio::sync::Mutex::default(),
        }
    }

    pub async fn guest(&self, name: &str) -> Result<Arc<Client>> {
        let dir = SessionDir::named(Some(name))?;
        let _lookup = self.lookup.lock().await;
        let has_room = |guests: &BTreeMap<_, _>| guests.contains_key(name) || guests.len() < MOST_GUESTS;
        if !has_room(&lock(&self.guests)) {
            self.remove_closed().await;
        }
        let mut guests = lock(&self.guests);
        if !has_room(&guests) {
            let names = guests.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(Error::new(
                Code::TooLarge,
                format!("{MOST_GUESTS} other sessions are in use already: {names}"),
            )
            .hint("use one of them, or end one with `do` and a `close` step"));
        }
        Ok(guests.entry(name.into()).or_insert_with(|| Arc::new(Client::tied(dir))).clone())
    }

    async fn remove_closed(&self) {
        let idle: Vec<_> =
            lock(&self.guests).values().filter(|it| Arc::strong_count(it) == 1).cloned().collect();
        for client in idle {
            if timeout(PROBE_LIMIT, client.is_running()).await == Ok(false) {
                lock(&self.guests).remove(&client.dir().name());
            }
        }
    }

    /// Ends the sessions that this server started.
    pub async fn close(&self) {
        let mut all: Vec<_> = lock(&self.guests).values().chain([&self.own]).cloned().collect();
        all.extend(self.project.get().cloned());
        join_all(all.iter().map(|client| client.shut_down())).await;
    }
}
