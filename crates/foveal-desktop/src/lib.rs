//! A surface on a desktop's applications. `Screen` and `Accessibility` are what each system must
//! translate; all that is built on them is the same everywhere.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod accessibility;
pub mod activity;
mod census;
mod desktop;
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub mod elsewhere;
mod labels;
mod layers;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod macos;
#[cfg(not(target_os = "linux"))]
mod no_virtual_desktop;
pub mod outline;
mod scope;
pub mod screen;
pub mod sentry;
mod stage;
mod values;
pub mod windows;

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub use self::elsewhere as system;
#[cfg(target_os = "linux")]
pub use self::linux as system;
#[cfg(target_os = "macos")]
pub use self::macos as system;
#[cfg(windows)]
pub use self::windows as system;
pub use desktop::Desktop;
pub use scope::Scope;
pub use stage::Stage;
