//! Each screenshot is taken by a process of its own, one at a time. While a process that has used ScreenCaptureKit
//! lives, the framework may never answer another of the same program, such as a second session's daemon.

use std::fs::File;
use std::io::Write;
use std::process::{ExitCode, Stdio};

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use tokio::process::Command;

use super::{capture, window_server};
use crate::macos::pixels::{pack, unpack};
use crate::screen::Handle;

pub const SCREENSHOT_COMMAND: &str = "take-screenshot";
/// A process that hangs must not hold the lock for ever.
const LONGEST_LIFE_SECONDS: u32 = 20;

/// The windows in `left_out` are not drawn.
pub async fn request(Rect { x, y, width, height }: Rect, left_out: &[Handle]) -> Result<Picture> {
    let unstarted = |error| Error::io("start the process that takes pictures", error);
    let output = Command::new(std::env::current_exe().map_err(unstarted)?)
        .args([SCREENSHOT_COMMAND, "--"])
        .args([x, y, width, height].map(|it| it.to_string()))
        .args(left_out.iter().map(Handle::to_string))
        .stdin(Stdio::null())
        .output()
        .await
        .map_err(unstarted)?;
    unpack(&output.stdout).unwrap_or_else(|| {
        let message = format!("the process that takes pictures gave none ({})", output.status);
        Err(Error::new(Code::Unavailable, message).hint("wake the display if it sleeps, and try again"))
    })
}

/// The screenshot process's main function. `numbers` are the region, and then the windows to leave out.
pub fn take_screenshot(numbers: &[f64]) -> ExitCode {
    let &[x, y, width, height, ref windows @ ..] = numbers else { return ExitCode::from(2) };
    // SAFETY: it only sets a timer, whose signal ends the process.
    unsafe { libc::alarm(LONGEST_LIFE_SECONDS) };
    // The program's own file is the lock, which is held until the process is gone.
    if let Ok(program) = std::env::current_exe().and_then(File::open) {
        let _ = program.lock();
        std::mem::forget(program);
    }
    window_server::connect();
    let left_out: Vec<Handle> = windows.iter().map(|&it| it as Handle).collect();
    let answer = pack(&capture::capture(Rect { x, y, width, height }, &left_out));
    let mut output = std::io::stdout();
    ExitCode::from(u8::from(output.write_all(&answer).and_then(|()| output.flush()).is_err()))
}
