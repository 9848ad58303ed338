//! Working in each monitor's own pixels. Older versions of Windows lack some of the calls.

use windows::Win32::Graphics::Gdi::{MONITOR_DEFAULTTONEAREST, MonitorFromWindow};
use windows::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows::Win32::UI::HiDpi::*;
use windows::core::{BOOL, s, w};

use super::window::Window;

/// It holds for the whole process, and can be set only once.
pub fn become_aware() {
    type Setter = unsafe extern "system" fn(DPI_AWARENESS_CONTEXT) -> BOOL;
    // SAFETY: the function that is looked up has this signature, and the others take plain values.
    unsafe {
        let user32 = GetModuleHandleW(w!("user32.dll")).ok();
        let found = user32.and_then(|it| GetProcAddress(it, s!("SetProcessDpiAwarenessContext")));
        let setter = found.map(|it| std::mem::transmute::<unsafe extern "system" fn() -> isize, Setter>(it));
        if !setter.is_some_and(|set| set(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2).as_bool()) {
            let _ = SetProcessDpiAwareness(PROCESS_PER_MONITOR_DPI_AWARE);
        }
    }
}

/// False if a compatibility setting has forced another mode, in which Windows scales all points and pictures.
pub fn is_per_monitor() -> bool {
    // SAFETY: no handle means this process.
    unsafe { GetProcessDpiAwareness(None) }.is_ok_and(|it| it == PROCESS_PER_MONITOR_DPI_AWARE)
}

/// How many of the monitor's pixels one of the window's own takes.
pub fn dpi_scale(window: Window) -> f64 {
    let (mut across, mut down) = (0, 0);
    // SAFETY: the system checks the handles, and both numbers outlive the call.
    let own = unsafe {
        let monitor = MonitorFromWindow(window.raw(), MONITOR_DEFAULTTONEAREST);
        let _ = GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut across, &mut down);
        GetDpiForWindow(window.raw())
    };
    if own == 0 || across == 0 { 1.0 } else { f64::from(across) / f64::from(own) }
}
