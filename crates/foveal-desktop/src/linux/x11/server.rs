//! The connection to the X server, and what all threads share about it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use foveal_core::error::Code;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::cookie::Cookie;
use x11rb::errors::ConnectError;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, CreateWindowAux, EventMask, GetPropertyReply,
    Window, WindowClass,
};
use x11rb::protocol::{composite, damage, randr, res, shape, shm, xfixes, xinput, xkb, xtest};
use x11rb::reexports::x11rb_protocol::parse_display::{ConnectAddress, parse_display};
use x11rb::reexports::x11rb_protocol::xauth::Family;
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::authority;
use super::call::{Fault, Outcome, unless_refused};
use super::clipboard::Offer;
use super::events::Listeners;
use super::painting::Painting;
use super::pixels::Transport;
use super::watch::StopListener;
use crate::activity::Activity;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        AT_SPI_BUS, CLIPBOARD, INCR, TARGETS, TEXT, TIMESTAMP, UTF8_STRING, COMPOUND_TEXT,
        PLAIN_UTF8: b"text/plain;charset=utf-8",
        MULTIPLE, SAVE_TARGETS, DELETE,
        WM_CHANGE_STATE, WM_DELETE_WINDOW, WM_PROTOCOLS, WM_STATE,
        _FOVEAL_CLOCK, _FOVEAL_TRANSFER, _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST_STACKING, _NET_CURRENT_DESKTOP, _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW, _NET_WM_STATE_FULLSCREEN, _NET_WM_STATE_MAXIMIZED_HORZ, _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_SUPPORTING_WM_CHECK, _NET_WM_DESKTOP, _NET_WM_NAME, _NET_WM_PID, _NET_WM_PING,
        _NET_WM_STATE, _NET_WM_STATE_HIDDEN, _NET_WM_STATE_MODAL, _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_COMBO, _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DND, _NET_WM_WINDOW_TYPE_DOCK, _NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        _NET_WM_WINDOW_TYPE_MENU, _NET_WM_WINDOW_TYPE_NORMAL, _NET_WM_WINDOW_TYPE_NOTIFICATION,
        _NET_WM_WINDOW_TYPE_POPUP_MENU, _NET_WM_WINDOW_TYPE_SPLASH, _NET_WM_WINDOW_TYPE_TOOLBAR,
        _NET_WM_WINDOW_TYPE_TOOLTIP, _NET_WM_WINDOW_TYPE_UTILITY,
    }
}

/// An open socket, before the server has said anything.
pub struct Socket {
    stream: DefaultStream,
    screen: usize,
    cookie: Option<Vec<u8>>,
    local: bool,
}

/// Dropping it ends the connection, which wakes every thread that waits on the server.
pub struct ConnectionGuard(OwnedFd);

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(&self.0, rustix::net::Shutdown::Both);
    }
}

fn unreachable(cause: impl ToString) -> Fault {
    let hint = "check that DISPLAY names a running X server, such as :0";
    Fault::new(Code::Unavailable, cause.to_string(), hint)
}

impl Socket {
    pub fn open(display: &str, authority: Option<&Path>) -> Outcome<(Self, ConnectionGuard)> {
        let name = parse_display(Some(display)).map_err(unreachable)?;
        // The number is added to a TCP port's.
        if name.display > u16::MAX - 6000 {
            return Err(unreachable("its number is too large"));
        }
        let address = name.connect_instruction().next().ok_or_else(|| unreachable("it has no address"))?;
        let (stream, (family, host)) = connect(&address).map_err(unreachable)?;
        let connection_guard = ConnectionGuard(stream.as_fd().try_clone_to_owned().map_err(unreachable)?);
        let cookie = authority::cookie(authority, family, &host, name.display);
        let local = matches!(address, ConnectAddress::Socket(_));
        Ok((Self { stream, screen: name.screen.into(), cookie, local }, connection_guard))
    }
}

/// A local server also listens on an abstract socket of the same name, which outlasts the socket's file. A server
/// that is ending can remove the file of the next one, which has just taken its display number.
fn connect(address: &ConnectAddress) -> io::Result<(DefaultStream, (Family, Vec<u8>))> {
    DefaultStream::connect(address).or_else(|error| {
        let ConnectAddress::Socket(name) = address else { return Err(error) };
        let stream = UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?).map_err(|_| error)?;
        DefaultStream::from_unix_stream(stream)
    })
}

/// The extensions that the server may lack.
pub struct Extensions {
    pub composite: bool,
    pub damage: bool,
    pub input: bool,
    pub monitors: bool,
    pub pids: bool,
    pub raw_keys: bool,
    pub shape: bool,
    pub shm: bool,
}

impl Extensions {
    fn negotiate(conn: &RustConnection, local: bool) -> Outcome<Self> {
        let has = |name| Outcome::Ok(conn.extension_information(name)?.is_some());
        macro_rules! at_least {
            ($extension:ident, $version:expr $(, $wanted:expr)*) => {
                has($extension::X11_EXTENSION_NAME)? && {
                    let reply = $extension::query_version(conn $(, $wanted)*)?.reply()?;
                    (reply.major_version, reply.minor_version) >= $version
                }
            };
        }
        Ok(Self {
            composite: at_least!(composite, (0, 2), 0, 4),
            damage: at_least!(xfixes, (2, 0), 2, 0) && at_least!(damage, (1, 0), 1, 1),
            input: has(xtest::X11_EXTENSION_NAME)?
                && has(xkb::X11_EXTENSION_NAME)?
                && xkb::use_extension(conn, 1, 0)?.reply()?.supported,
            monitors: at_least!(randr, (1, 5), 1, 5),
            pids: has(res::X11_EXTENSION_NAME)? && res::query_version(conn, 1, 2)?.reply()?.server_minor >= 2,
            raw_keys: has(xinput::X11_EXTENSION_NAME)?
                && unless_refused(xinput::xi_query_version(conn, 2, 1)?.reply())?
                    .is_some_and(|it| (it.major_version, it.minor_version) >= (2, 1)),
            shape: has(shape::X11_EXTENSION_NAME)?,
            shm: local && at_least!(shm, (1, 2)),
        })
    }
}

pub struct Server {
    pub conn: RustConnection,
    pub screen: usize,
    pub root: Window,
    /// A window of ours that is never shown.
    pub own: Window,
    /// Whether the server is on this machine, so that its process ids are valid here.
    pub local: bool,
    pub atoms: Atoms,
    pub extensions: Extensions,
    pub activity: Arc<Activity>,
    pub listeners: Listeners,
    pub painting: Painting,
    pub stop_listener: StopListener,
    pub offer: Mutex<Offer>,
    pub transport: Mutex<Transport>,
    pub is_lost: AtomicBool,
    /// Whether a grab has taken the keyboard away from the window that has the focus, or may have before we connected.
    pub is_keyboard_diverted: AtomicBool,
    serial: AtomicU32,
}

pub struct Property<'c>(Cookie<'c, RustConnection, GetPropertyReply>);

/// A missing property and a vanished window both read as empty.
impl Property<'_> {
    pub fn numbers(self) -> Outcome<Vec<u32>> {
        let reply = unless_refused(self.0.reply())?;
        Ok(reply.and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default())
    }

    pub fn number(self) -> Outcome<Option<u32>> {
        Ok(self.numbers()?.first().copied())
    }

    /// Returns the property's type and its bytes.
    pub fn bytes(self) -> Outcome<(Atom, Vec<u8>)> {
        let reply = unless_refused(self.0.reply())?.filter(|reply| reply.format == 8);
        Ok(reply.map(|reply| (reply.type_, reply.value)).unwrap_or_default())
    }
}

/// A server grab: while it lives, the server serves no other client.
pub struct ServerGrab<'s>(&'s Server);

impl Drop for ServerGrab<'_> {
    fn drop(&mut self) {
        let _ = self.0.conn.ungrab_server();
        let _ = self.0.conn.flush();
    }
}

impl Server {
    pub fn handshake(socket: Socket, activity: Arc<Activity>) -> Outcome<Self> {
        let Socket { stream, screen, cookie, local } = socket;
        let (scheme, cookie) = cookie.map(|cookie| (authority::SCHEME.to_vec(), cookie)).unwrap_or_default();
        let conn = RustConnection::connect_to_stream_with_auth_info(stream, screen, scheme, cookie).map_err(
            |cause| match cause {
                ConnectError::SetupFailed(_) | ConnectError::SetupAuthenticate(_) => Fault::new(
                    Code::Unavailable,
                    cause.to_string().trim(),
                    "set XAUTHORITY to the file that holds this display's cookie",
                ),
                other => unreachable(other),
            },
        )?;
        let root = conn.setup().roots[screen].root;
        let atoms = Atoms::new(&conn)?.reply()?;
        let extensions = Extensions::negotiate(&conn, local)?;
        let mut server = Self {
            conn,
            screen,
            root,
            own: x11rb::NONE,
            local,
            atoms,
            extensions,
            activity,
            listeners: Listeners::default(),
            painting: Painting::default(),
            stop_listener: StopListener::default(),
            offer: Mutex::default(),
            transport: Mutex::default(),
            is_lost: AtomicBool::default(),
            is_keyboard_diverted: AtomicBool::new(true),
            serial: AtomicU32::new(1),
        };
        server.own = server.hidden_window(root)?;
        Ok(server)
    }

    pub fn hidden_window(&self, parent: Window) -> Outcome<Window> {
        let window = self.conn.generate_id()?;
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        self.conn.create_window(0, window, parent, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &events)?;
        Ok(window)
    }

    /// Asks now, so that many questions share one round trip.
    pub fn property(&self, window: Window, name: impl Into<Atom>) -> Outcome<Property<'_>> {
        Ok(Property(self.conn.get_property(false, window, name, AtomEnum::ANY, 0, 4096)?))
    }

    /// Returns once the server has carried out every request so far.
    pub fn sync(&self) -> Outcome<()> {
        self.conn.get_input_focus()?.reply()?;
        Ok(())
    }

    pub fn grab(&self) -> Outcome<ServerGrab<'_>> {
        self.conn.grab_server()?;
        Ok(ServerGrab(self))
    }

    /// Returns an id that is the same for all resources of one connection.
    pub fn client_of(&self, resource: u32) -> u32 {
        resource & !self.conn.setup().resource_id_mask
    }

    pub fn next_serial(&self) -> u32 {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    pub fn exists(&self, window: Window) -> Outcome<bool> {
        Ok(unless_refused(self.conn.get_window_attributes(window)?.reply())?.is_some())
    }

    /// Sends one of `WM_PROTOCOLS`. False if the window is gone.
    pub fn tell_window(&self, window: Window, protocol: Atom, stamp: u32) -> Outcome<bool> {
        let data = [protocol, stamp, window, 0, 0];
        let message = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, data);
        let sent = self.conn.send_event(false, window, EventMask::NO_EVENT, message)?;
        Ok(unless_refused(sent.check())?.is_some())
    }

    pub fn tell_window_manager(&self, about: Window, what: Atom, data: [u32; 5]) -> Outcome<()> {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.conn.send_event(false, self.root, mask, ClientMessageEvent::new(32, about, what, data))?;
        Ok(())
    }

    pub fn fake_input(&self, event: u8, detail: u8) -> Outcome<()> {
        self.stop_listener.expect(event, detail);
        xtest::fake_input(&self.conn, event, detail, x11rb::CURRENT_TIME, x11rb::NONE, 0, 0, 0)?;
        Ok(())
    }
}
