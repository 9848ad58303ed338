//! The Windows desktop, on the small Win32 program in `program/`. The tests share the one screen, so they take turns.

mod controls;
mod faults;
mod pixels;
mod twins;
// The GNU build is the one that runs under Wine.
#[cfg(target_env = "gnu")]
mod wine;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use crate::harness::{Session, eventually};

static SCREEN: Mutex<()> = Mutex::new(());

/// `cargo test` builds it unless `--test` is given, and `cargo build --examples` does.
fn program() -> PathBuf {
    // Built on Linux, the path lacks its drive.
    let foveal = std::path::absolute(env!("CARGO_BIN_EXE_foveal")).unwrap();
    let path = foveal.with_file_name("examples").join("win32-form.exe");
    assert!(path.exists(), "build the example win32-form first");
    path
}

struct Desk {
    session: Session,
    _turn: MutexGuard<'static, ()>,
}

impl Deref for Desk {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Desk {
    fn empty() -> Self {
        Self { _turn: foveal_core::lock(&SCREEN), session: Session::new() }
    }

    fn with_form() -> Self {
        let desk = Self::empty();
        desk.launch("Form");
        desk
    }

    fn launch(&self, title: &str) -> serde_json::Value {
        self.ok(&format!("launch -- '{}' {title}", program().display()))
    }

    fn seen(&self) -> Vec<String> {
        std::fs::read_to_string(self.path("seen.txt")).unwrap_or_default().lines().map(String::from).collect()
    }

    /// All that the program has got since the last call. An action has settled, so it is there already.
    #[track_caller]
    fn saw(&self, lines: &[&str]) {
        assert_eq!(self.seen(), lines);
        let _ = std::fs::remove_file(self.path("seen.txt"));
    }

    #[track_caller]
    fn await_line(&self, line: &str) {
        eventually(line, || self.seen().iter().any(|it| it == line));
    }

    /// The top left corner of the red canvas, from a picture of the whole screen.
    fn canvas(&self) -> [i64; 2] {
        let reply = self.ok("screenshot --desktop");
        let picture = crate::harness::picture(&reply);
        let is_its_corner = |x: u32, y: u32| {
            [(0, 0, RED), (199, 119, RED), (140, 70, GREEN), (159, 89, GREEN)].iter().all(
                |&(across, down, colour)| {
                    picture.get_pixel_checked(x + across, y + down).is_some_and(|it| it.0 == colour)
                },
            )
        };
        let (x, y, _) = picture
            .enumerate_pixels()
            .find(|it| it.2.0 == RED && is_its_corner(it.0, it.1))
            .expect("no canvas");
        [(x, 0), (y, 1)]
            .map(|(at, side)| i64::from(at) + reply["image"]["clip"][side].as_f64().unwrap() as i64)
    }
}

const RED: [u8; 3] = [200, 0, 0];
const GREEN: [u8; 3] = [0, 160, 0];
