//! To a program on another desktop, things look as they do behind a UAC prompt: its input would go nowhere.

use windows::Win32::Foundation::GENERIC_ALL;
use windows::Win32::System::StationsAndDesktops::{CreateDesktopW, DESKTOP_CONTROL_FLAGS};
use windows::Win32::System::Threading::*;
use windows::core::{PWSTR, w};

pub fn run(line: &str) {
    let mut line: Vec<u16> = line.encode_utf16().chain([0]).collect();
    let (name, mut process) = (w!("Elsewhere"), PROCESS_INFORMATION::default());
    let start = STARTUPINFOW {
        cb: size_of::<STARTUPINFOW>() as u32,
        lpDesktop: PWSTR(name.0.cast_mut()),
        ..Default::default()
    };
    // SAFETY: the texts end with zeros, and all outlives the calls.
    unsafe {
        CreateDesktopW(name, None, None, DESKTOP_CONTROL_FLAGS(0), GENERIC_ALL.0, None).unwrap();
        let line = Some(PWSTR(line.as_mut_ptr()));
        CreateProcessW(None, line, None, None, false, CREATE_NO_WINDOW, None, None, &start, &mut process)
            .unwrap();
        WaitForSingleObject(process.hProcess, INFINITE);
    }
}
