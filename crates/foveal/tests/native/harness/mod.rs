//! A session of the real binary, a site and a scripted model on loopback, and the system's processes.
#![allow(dead_code, reason = "each system's tests use a part of it")]

#[path = "../../e2e/harness/model.rs"]
pub mod model;
mod processes;
mod session;
#[path = "../../e2e/harness/site.rs"]
mod site;

pub use foveal_test_support::eventually;
pub use processes::{descendants, kill};
pub use session::Session;
pub use site::{Response, Site};

/// The picture that a reply names.
pub fn picture(reply: &serde_json::Value) -> image::RgbImage {
    image::open(reply["image"]["path"].as_str().unwrap()).unwrap().into_rgb8()
}
