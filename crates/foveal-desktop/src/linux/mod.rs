//! Linux: elements from AT-SPI, and windows, pixels and input from X11 or Wayland.

mod atspi;
mod keysyms;
mod login;
mod translate;
mod virtual_desktop;
pub mod wayland;
pub mod x11;

pub use login::{TREE_VARIABLES, VARIABLES, connect, may_offer_a_tree};
pub use virtual_desktop::VirtualDesktop;
