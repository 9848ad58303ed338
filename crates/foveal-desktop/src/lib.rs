//! Lets the engine read and operate desktop applications. Call `system::connect` to get a `Desktop`, pick an
//! application or a window with `Desktop::scope`, and give the engine a `DesktopSurface` for that scope.
//! Each system (`linux`, `macos`, `windows`) implements two traits: `Screen` for windows, pixels and input, and
//! `Accessibility` for elements and their actions. Everything built on those is the same on every system.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod accessibility;
pub mod activity;
mod app_list;
mod desktop;
pub mod fail_safe;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod macos;
#[cfg(not(target_os = "linux"))]
mod not_linux;
pub mod outline;
mod scope;
pub mod screen;
mod surface;
mod threads;
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub mod unsupported;
pub mod values;
pub mod windows;

#[cfg(target_os = "linux")]
pub use self::linux as system;
#[cfg(target_os = "macos")]
pub use self::macos as system;
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub use self::unsupported as system;
#[cfg(windows)]
pub use self::windows as system;
pub use desktop::Desktop;
pub use scope::Scope;
pub use surface::DesktopSurface;
