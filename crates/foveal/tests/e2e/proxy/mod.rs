//! `foveal proxy`, between a client and an upstream that the test plays by hand.

mod clients;
mod conversations;
mod dashboard;
mod forwarding;
mod heat;
mod records;
mod rig;
mod screens;
mod steering;
mod streams;
mod vendors;
mod wire;
