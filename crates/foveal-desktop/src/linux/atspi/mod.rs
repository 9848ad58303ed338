//! Elements and their actions over AT-SPI, the accessibility bus of Linux desktops.

mod application;
mod content;
mod documents;
mod drop_downs;
mod element_actions;
mod facts;
mod foreign;
pub mod link;
mod mapped;
mod rows;
pub mod scrolling;
pub mod sheet;
pub mod tab_bar;
pub mod unchanged;
mod visibility;
pub mod vocabulary;
pub mod walk;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::surface::IdSource;
use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::task::AbortHandle;
use zbus::connection::Builder;
use zbus::message::Type;
use zbus::{Connection, Message, MessageStream, OwnedVariant, Variant};

use crate::accessibility::{Accessibility, Application};
use crate::activity::{Activity, ActivityEvent, EventDetail};
use application::Client;
use link::{Link, PROPERTIES};

const REGISTRY: &str = "org.a11y.atspi.Registry";
const BUS: &str = "org.freedesktop.DBus";
/// Toolkits send only what someone has asked for. Moves are left out: there are very many, and painting shows them.
const EVENTS: [&str; 8] = [
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    "object:text-changed",
    "object:selection-changed",
    "object:model-changed",
    "window",
    "focus",
];
const EVENT_INTERFACES: [&str; 3] = ["Object", "Window", "Focus"];

pub struct Atspi {
    connection: Connection,
    activity: Arc<Activity>,
    ids: Arc<dyn IdSource>,
    clients: Mutex<HashMap<Arc<str>, Arc<Client>>>,
    listener: AbortHandle,
}

pub fn unreachable(what: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("{what} cannot be reached: {cause}"))
        .hint("install at-spi2-core and log in again, or use `launch --virtual`")
}

/// For a bus's address that another program names. Other kinds could name a host, or a program to run.
pub fn is_a_local_socket(address: &str) -> bool {
    address.starts_with("unix:") && !address.contains(';')
}

/// Asks the session's bus for the accessibility bus, which starts that, and has applications join it.
pub async fn enable(session_bus: &str) -> Result<String> {
    let ask = async {
        let session = Builder::address(session_bus).build().await?;
        let (name, path) = (Some("org.a11y.Bus"), "/org/a11y/bus");
        let address = session.call_method(name, path, name, "GetAddress", &()).await?;
        let enabled = ("org.a11y.Status", "IsEnabled", Variant::new(true));
        session.call_method(name, path, Some(PROPERTIES), "Set", &enabled).await?;
        address.body().deserialize::<String>()
    };
    ask.await.map_err(|error| unreachable("the accessibility bus", error))
}

impl Atspi {
    pub async fn connect(address: &str, activity: Arc<Activity>, ids: Arc<dyn IdSource>) -> Result<Self> {
        let failed = |error: zbus::Error| unreachable("the accessibility bus", error);
        let mut messages = Builder::address(address).build_message_stream().await.map_err(failed)?;
        let connection = Connection::from(&messages);
        let heard = activity.clone();
        let listener = tokio::spawn(async move { listen(&mut messages, &heard).await }).abort_handle();
        let atspi = Self { connection, activity, ids, clients: Mutex::default(), listener };
        atspi.subscribe().await.map_err(failed)?;
        Ok(atspi)
    }

    async fn subscribe(&self) -> zbus::Result<()> {
        let connection = &self.connection;
        for interface in EVENT_INTERFACES {
            let rule = format!("type='signal',interface='org.a11y.atspi.Event.{interface}'");
            connection.call_method(Some(BUS), "/org/freedesktop/DBus", Some(BUS), "AddMatch", &rule).await?;
        }
        let register = async |event| {
            let path = "/org/a11y/atspi/registry";
            connection.call_method(Some(REGISTRY), path, Some(REGISTRY), "RegisterEvent", &event).await
        };
        join_all(EVENTS.map(register)).await.into_iter().try_for_each(|reply| reply.map(drop))
    }

    async fn client(&self, owner: Arc<str>) -> Option<Arc<Client>> {
        if let Some(client) = lock(&self.clients).get(&owner) {
            return Some(client.clone());
        }
        let (path, method) = ("/org/freedesktop/DBus", "GetConnectionUnixProcessID");
        let reply = self.connection.call_method(Some(BUS), path, Some(BUS), method, &&*owner).await.ok()?;
        let pid = reply.body().deserialize().ok()?;
        let client =
            Client::new(self.connection.clone(), owner.clone(), pid, self.activity.clone(), self.ids.clone());
        Some(lock(&self.clients).entry(owner).or_insert(Arc::new(client)).clone())
    }
}

impl Drop for Atspi {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

#[async_trait]
impl Accessibility for Atspi {
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>> {
        let registry = Link::through_the_bus(self.connection.clone(), REGISTRY.into());
        let roots = registry.children(&registry.root).await;
        if self.connection.is_closed() {
            return Err(unreachable("the accessibility bus", "it has ended"));
        }
        lock(&self.clients).retain(|owner, _| roots.iter().any(|root| root.owner == *owner));
        let clients = join_all(roots.into_iter().map(|root| self.client(root.owner))).await;
        Ok(clients.into_iter().flatten().map(|client| client as Arc<dyn Application>).collect())
    }
}

async fn listen(messages: &mut MessageStream, activity: &Activity) {
    while let Some(message) = messages.next().await {
        if let Some(event) =
            message.ok().filter(|it| it.message_type() == Type::Signal).and_then(|it| event_of(&it))
        {
            activity.note(event);
        }
    }
}

fn event_of(signal: &Message) -> Option<ActivityEvent> {
    let (header, body) = (signal.header(), signal.body());
    header.interface().filter(|it| it.starts_with("org.a11y.atspi.Event."))?;
    // What follows these differs between toolkits.
    let details = body.deserialize_ignore_signature::<(&str, i32, i32, OwnedVariant)>();
    let detail = match (header.member()?.as_str(), details.ok().map(|(what, is_set, ..)| (what, is_set))) {
        // GTK 3 sends these as it makes an object to answer a read, which would outdate that same read.
        ("PropertyChange", Some(("renderer" | "widget", _))) | ("StateChanged", Some(("defunct", 0))) => {
            return None;
        }
        ("StateChanged", Some(("focused" | "showing", 1))) => EventDetail::Shown,
        ("Create" | "Activate", _) => EventDetail::Window,
        _ => EventDetail::Nothing,
    };
    let (application, element) = (header.sender()?.as_str().into(), header.path()?.as_str().into());
    Some(ActivityEvent::Element { application, element, detail })
}
