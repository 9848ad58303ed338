//! A small X client that a test steers, and whose events it reads.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::rust_connection::{DefaultStream, RustConnection};
use x11rb::wrapper::ConnectionExt as _;

pub fn socket_name(display: &str) -> String {
    display.replace(':', "/tmp/.X11-unix/X")
}

pub struct Client {
    pub conn: RustConnection,
    pub root: Window,
}

impl Client {
    pub fn connect(display: &str) -> Self {
        // Another test's server may have removed the socket's file as it ended.
        let address = SocketAddr::from_abstract_name(socket_name(display)).unwrap();
        let (stream, _) =
            DefaultStream::from_unix_stream(UnixStream::connect_addr(&address).unwrap()).unwrap();
        let conn = RustConnection::connect_to_stream(stream, 0).unwrap();
        Self { root: conn.setup().roots[0].root, conn }
    }

    pub fn atom(&self, name: &str) -> Atom {
        self.conn.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    pub fn create(&self, [x, y, width, height]: [i16; 4], colour: u32, popup: bool) -> Window {
        let window = self.conn.generate_id().unwrap();
        let keys = EventMask::KEY_PRESS | EventMask::KEY_RELEASE | EventMask::FOCUS_CHANGE;
        let options = CreateWindowAux::new()
            .background_pixel(colour)
            .override_redirect(u32::from(popup))
            .event_mask(keys | EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE);
        let (width, height, class) = (width as u16, height as u16, WindowClass::INPUT_OUTPUT);
        self.conn.create_window(0, window, self.root, x, y, width, height, 0, class, 0, &options).unwrap();
        window
    }

    pub fn map(&self, window: Window) -> Window {
        self.conn.map_window(window).unwrap().check().unwrap();
        window
    }

    pub fn window(&self, place: [i16; 4], colour: u32) -> Window {
        self.map(self.create(place, colour, false))
    }

    pub fn popup(&self, place: [i16; 4], colour: u32) -> Window {
        self.map(self.create(place, colour, true))
    }

    pub fn set(&self, window: Window, name: &str, kind: AtomEnum, values: &[u32]) {
        let name = self.atom(name);
        self.conn.change_property32(PropMode::REPLACE, window, name, kind, values).unwrap().check().unwrap();
    }

    pub fn set_text(&self, window: Window, name: &str, kind: &str, text: &[u8]) {
        let (name, kind) = (self.atom(name), self.atom(kind));
        self.conn.change_property8(PropMode::REPLACE, window, name, kind, text).unwrap().check().unwrap();
    }

    pub fn tell_window_manager(&self, window: Window, what: &str, value: u32) {
        let message = ClientMessageEvent::new(32, window, self.atom(what), [value, 0, 0, 0, 0]);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT;
        self.conn.send_event(false, self.root, mask, message).unwrap().check().unwrap();
    }

    pub fn focus(&self) -> Window {
        self.conn.get_input_focus().unwrap().reply().unwrap().focus
    }

    pub fn grab_keyboard(&self, window: Window) {
        let grab = self.conn.grab_keyboard(false, window, 0u32, GrabMode::ASYNC, GrabMode::ASYNC).unwrap();
        assert_eq!(grab.reply().unwrap().status, GrabStatus::SUCCESS);
    }

    /// All that the server has sent since the last time.
    pub fn events(&self) -> Vec<Event> {
        self.conn.sync().unwrap();
        std::iter::from_fn(|| self.conn.poll_for_event().unwrap()).collect()
    }

    pub fn key_presses(&self) -> Vec<KeyPressEvent> {
        let press = |event| if let Event::KeyPress(press) = event { Some(press) } else { None };
        self.events().into_iter().filter_map(press).collect()
    }

    /// The modifiers, the group and the buttons.
    pub fn state(&self) -> u16 {
        self.conn.query_pointer(self.root).unwrap().reply().unwrap().mask.into()
    }

    pub fn keymap(&self) -> Vec<Keysym> {
        self.conn.get_keyboard_mapping(8, 248).unwrap().reply().unwrap().keysyms
    }

    pub fn no_key_is_down(&self) -> bool {
        self.conn.query_keymap().unwrap().reply().unwrap().keys == [0; 32]
    }
}
