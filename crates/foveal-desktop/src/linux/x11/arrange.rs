//! Asks the window manager to move, size, maximise or minimise a window.

use foveal_core::error::Code;
use foveal_core::surface::Arrangement;
use x11rb::protocol::xproto::Gravity;

use super::call::{Call, Fault, Outcome};
use super::server::Server;
use super::stack::Stack;
use super::{barrier, focus, window_of};
use crate::screen::NativeWindow;

const ICONIC_STATE: u32 = 3;
/// A request from a pager with a width and a height, and then one with an x and a y. Java misses a move that comes
/// together with a change of size.
const PLACE_FLAGS: [u32; 2] = [0b10_1100 << 8, 0b10_0011 << 8];

pub fn arrange(server: &Server, call: &Call, native: &NativeWindow, how: Arrangement) -> Outcome<()> {
    let (atoms, window) = (&server.atoms, window_of(native.handle));
    if !Stack::read(server)?.has_window_manager {
        return Err(Fault::new(
            Code::Unsupported,
            "no window manager is running",
            "start one, or use `launch --virtual`",
        ));
    }
    let set_state = |is_set: bool, [first, second]: [u32; 2]| {
        server.tell_window_manager(window, atoms._NET_WM_STATE, [is_set.into(), first, second, 2, 0])
    };
    if native.hidden && how != Arrangement::Minimize {
        focus::activate(server, call, window)?;
    }
    match how {
        Arrangement::Minimize => {
            server.tell_window_manager(window, atoms.WM_CHANGE_STATE, [ICONIC_STATE, 0, 0, 0, 0])?
        }
        Arrangement::Maximize | Arrangement::Restore => {
            set_state(false, [atoms._NET_WM_STATE_FULLSCREEN, 0])?;
            let both_ways = [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT];
            set_state(how == Arrangement::Maximize, both_ways)?;
        }
        Arrangement::Place(wanted) => {
            // The request is for the application's own part, without the title bar and with any shadow.
            let (own, shown) = (native.canvas, native.bounds);
            let [x, y] = [wanted.x + own.x - shown.x, wanted.y + own.y - shown.y].map(|it| it as i32 as u32);
            let size = [wanted.width + own.width - shown.width, wanted.height + own.height - shown.height];
            let [width, height] = size.map(|it| it.max(1.0) as u32);
            for flags in PLACE_FLAGS.map(|it| it | u32::from(Gravity::STATIC)) {
                server.tell_window_manager(
                    window,
                    atoms._NET_MOVERESIZE_WINDOW,
                    [flags, x, y, width, height],
                )?;
                barrier::window_manager(server, call)?;
            }
        }
    }
    barrier::window_manager(server, call).map(drop)
}
