//! The clients against servers on loopback that behave as the real services do.
//! Their stand-ins for other programs are scripts, which Windows does not run.
#![cfg(unix)]

mod anthropic;
mod calls;
mod choosing;
mod config;
mod download;
mod failures;
mod keys;
mod listing;
mod mock;
mod network;
mod params;
mod rig;
mod services;
mod serving;
mod streams;
mod vision;

/// A supervised program runs under `keep` of the current executable, which here is the test harness.
#[ctor::ctor(unsafe)]
fn run_as_supervisor() {
    let words: Vec<String> = std::env::args().collect();
    if words.len() > 3 && words[1..3] == [foveal_os::SUPERVISOR_COMMAND, "--"] {
        std::process::exit(foveal_os::supervise(&words[3..]).into());
    }
}
