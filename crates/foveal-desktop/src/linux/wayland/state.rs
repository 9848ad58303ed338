//! What the compositor has told us so far.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_registry::{Event, WlRegistry};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_client::{Connection, Dispatch, QueueHandle, WEnum};

use super::clipboard::Selection;
use super::outputs::Outputs;

/// Implements `Dispatch` for an interface and its user data, with a closure `|state, proxy, event, data|`.
macro_rules! on_event {
    ($proxy:ty, $data:ty, $handler:expr) => {
        impl wayland_client::Dispatch<$proxy, $data> for State {
            fn event(
                state: &mut Self,
                proxy: &$proxy,
                event: <$proxy as wayland_client::Proxy>::Event,
                data: &$data,
                _: &wayland_client::Connection,
                _: &wayland_client::QueueHandle<Self>,
            ) {
                let handler: fn(&mut Self, &$proxy, <$proxy as wayland_client::Proxy>::Event, &$data) =
                    $handler;
                handler(state, proxy, event, data);
            }
        }
    };
}
pub(super) use on_event;

#[derive(Default)]
pub struct State {
    globals: BTreeMap<u32, String>,
    pub outputs: Outputs,
    /// The first seat. A desktop has only one.
    pub seat: Option<WlSeat>,
    pub has_keyboard: bool,
    /// How often the seat has announced a keymap.
    pub keymaps: u64,
    pub selection: Selection,
    /// Why the connection ended.
    pub lost: Option<String>,
}

impl State {
    pub fn global(&self, interface: &str) -> Option<u32> {
        self.globals.iter().find(|(_, offered)| *offered == interface).map(|(name, _)| *name)
    }
}

impl Dispatch<WlRegistry, ()> for State {
    fn event(
        state: &mut Self,
        registry: &WlRegistry,
        event: Event,
        (): &(),
        _: &Connection,
        queue: &QueueHandle<Self>,
    ) {
        match event {
            Event::Global { name, interface, version } => {
                match interface.as_str() {
                    "wl_output" => {
                        state.outputs.add(name, registry.bind(name, version.min(3), queue, name), queue)
                    }
                    "zxdg_output_manager_v1" => {
                        state.outputs.set_xdg_manager(registry.bind(name, 1, queue, ()), queue)
                    }
                    "wl_seat" if state.seat.is_none() => state.seat = Some(registry.bind(name, 1, queue, ())),
                    _ => {}
                }
                state.globals.insert(name, interface);
            }
            Event::GlobalRemove { name } => {
                state.outputs.remove(name);
                state.globals.remove(&name);
            }
            _ => {}
        }
    }
}

on_event!(WlSeat, (), |state, _, event, ()| {
    if let wl_seat::Event::Capabilities { capabilities: WEnum::Value(capabilities) } = event {
        state.has_keyboard = capabilities.contains(Capability::Keyboard);
    }
});

on_event!(WlCallback, Arc<AtomicBool>, |_, _, _, done| {
    done.store(true, Ordering::Relaxed);
});
