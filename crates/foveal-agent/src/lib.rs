//! The agent lets a model work toward a goal on a page or a desktop, a turn at a time, and records what happens.
//! Call [`run()`] with a [`Task`], a model, and the [`RunHooks`] that steer and watch it. [`Replay`] repeats a
//! recorded run without a model, [`reply`] parses what models write, and [`record`] reads and writes a run's files.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod calibrate;
pub mod persona;
pub mod record;
pub mod reply;
pub mod report;

mod approval;
mod choose;
mod crop_store;
mod event;
mod executor;
mod loop_detector;
mod native;
mod observer;
mod only;
mod options;
mod placeholders;
mod prompt;
mod replay;
mod run;
mod session;
mod session_config;
mod start;
mod steering;
mod summary;
mod supervised;
mod takeover;
mod task;
mod turn;
mod watch;

pub use approval::Pending;
pub use event::{Event, Watcher};
pub use only::Only;
pub use options::Options;
pub use placeholders::{Placeholders, SHORTEST_KEY};
pub use prompt::tokens;
pub use replay::Replay;
pub use run::run;
pub use session::RunSession;
pub use session_config::{DashboardAccess, SessionConfig};
pub use start::overlaid;
pub use steering::{ControlState, PAUSE_FILE, Steering};
pub use summary::Summary;
pub use supervised::RunHooks;
pub use task::Task;
pub use watch::watch;
