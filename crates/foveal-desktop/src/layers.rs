//! Constructors for the layers of windows, popups and dialogs, shared by all systems.

use foveal_core::element::Layer;

/// Leaves room for the dialogs of a web page below.
const POPUP_Z: u32 = 32;

pub fn window(floating: bool, modal: bool) -> Layer {
    Layer { floating, painted: true, modal, native: true, ..Layer::default() }
}

/// A menu, a list or a popover that opens from something at the height `z`.
pub fn popup(z: u32, modal: bool) -> Layer {
    Layer { z: z + POPUP_Z, controlled: true, ..window(true, modal) }
}

/// What floats inside a window, as a web page's dialog does.
pub fn floating(modal: bool) -> Layer {
    Layer { native: false, ..window(true, modal) }
}
