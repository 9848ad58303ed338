//! The agent: the turn loop, what it reads from a model's replies, its records, and their replay.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod calibrate;
pub mod persona;
pub mod record;
pub mod reply;
pub mod report;

mod approval;
mod event;
mod eyes;
mod hands;
mod kept_crops;
mod only;
mod options;
mod place;
mod placeholders;
mod prompt;
mod replay;
mod run;
mod rut;
mod seat;
mod sitting;
mod start;
mod steering;
mod summary;
mod takeover;
mod turn;

pub use approval::Pending;
pub use event::{Event, Watcher};
pub use only::Only;
pub use options::Options;
pub use place::{DashboardAccess, Place};
pub use placeholders::{Placeholders, SHORTEST_KEY};
pub use prompt::tokens;
pub use replay::Replay;
pub use run::{Task, run};
pub use seat::Seat;
pub use sitting::RunHooks;
pub use start::overlaid;
pub use steering::{Helm, PAUSE_FILE, Steering};
pub use summary::Summary;
