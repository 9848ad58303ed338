//! Any program's window. Nothing here waits long for one that hangs, and a stale handle is only an error.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use windows::Win32::Foundation::{ERROR_ACCESS_DENIED, HWND, LPARAM, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Gdi::MapWindowPoints;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::BOOL;

use super::dpi;
use crate::screen::Handle;
use crate::windows::coordinates::{between, on_screen};

const MESSAGE_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_TEXT: usize = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window(pub Handle);

pub fn rect_of(rect: RECT) -> Rect {
    between(rect.left, rect.top, rect.right, rect.bottom)
}

/// Decodes UTF-16 up to the first NUL.
pub fn text_of(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|&it| it == 0).next().unwrap_or_default())
}

pub fn terminated(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

unsafe extern "system" fn gather(window: HWND, all: LPARAM) -> BOOL {
    // SAFETY: both enumerations pass the address of a vector that outlives them.
    unsafe { &mut *(all.0 as *mut Vec<Window>) }.extend(Window::of(window));
    true.into()
}

impl Window {
    /// Only 32 bits of a handle count, and the system extends their sign.
    pub fn of(raw: HWND) -> Option<Self> {
        (!raw.0.is_null()).then_some(Self(u64::from(raw.0 as usize as u32)))
    }

    pub fn raw(self) -> HWND {
        HWND(self.0 as i32 as isize as _)
    }

    /// From the top to the bottom.
    pub fn top_levels() -> Vec<Self> {
        let mut all = Vec::new();
        // SAFETY: `gather` gets the vector that it expects.
        let _ = unsafe { EnumWindows(Some(gather), LPARAM(&raw mut all as isize)) };
        all
    }

    pub fn descendants(self) -> Vec<Self> {
        let mut all = Vec::new();
        // SAFETY: `gather` gets the vector that it expects.
        let _ = unsafe { EnumChildWindows(Some(self.raw()), Some(gather), LPARAM(&raw mut all as isize)) };
        all
    }

    /// From the top to the bottom, which is the tab order too.
    pub fn children(self) -> Vec<Self> {
        const MOST: usize = 4096;
        std::iter::successors(self.related(GW_CHILD), |it| it.related(GW_HWNDNEXT)).take(MOST).collect()
    }

    pub fn foreground() -> Option<Self> {
        // SAFETY: it takes nothing.
        Self::of(unsafe { GetForegroundWindow() })
    }

    pub fn related(self, how: GET_WINDOW_CMD) -> Option<Self> {
        // SAFETY: the system checks the handle.
        Self::of(unsafe { GetWindow(self.raw(), how) }.ok()?)
    }

    pub fn ancestor(self, which: GET_ANCESTOR_FLAGS) -> Option<Self> {
        // SAFETY: the system checks the handle.
        Self::of(unsafe { GetAncestor(self.raw(), which) })
    }

    pub fn exists(self) -> bool {
        self.thread_and_pid().0 != 0
    }

    pub fn thread_and_pid(self) -> (u32, u32) {
        let mut pid = 0;
        // SAFETY: `pid` outlives the call.
        (unsafe { GetWindowThreadProcessId(self.raw(), Some(&mut pid)) }, pid)
    }

    pub fn number(self, which: WINDOW_LONG_PTR_INDEX) -> u32 {
        // SAFETY: the system checks the handle.
        unsafe { GetWindowLongW(self.raw(), which) as u32 }
    }

    pub fn style(self) -> u32 {
        self.number(GWL_STYLE)
    }

    pub fn has(self, style: WINDOW_STYLE) -> bool {
        self.style() & style.0 != 0
    }

    fn name_by(self, ask: unsafe fn(HWND, &mut [u16]) -> i32) -> String {
        let mut units = [0; 512];
        // SAFETY: each of the functions writes no more than the slice holds.
        unsafe { ask(self.raw(), &mut units) };
        text_of(&units)
    }

    pub fn class(self) -> String {
        self.name_by(GetClassNameW)
    }

    /// Returns the system class that the window's class derives from, if any.
    pub fn base_class(self) -> String {
        // SAFETY: it writes no more than the slice holds.
        self.name_by(|window, units| unsafe { RealGetWindowClassW(window, units) as i32 })
    }

    /// Returns the title that the system has stored, without asking the window.
    pub fn title(self) -> String {
        self.name_by(InternalGetWindowText)
    }

    pub fn rect(self) -> Rect {
        let mut rect = RECT::default();
        // SAFETY: `rect` outlives the call.
        let _ = unsafe { GetWindowRect(self.raw(), &mut rect) };
        rect_of(rect)
    }

    pub fn client(self) -> Rect {
        let mut rect = RECT::default();
        // SAFETY: `rect` outlives the call.
        let _ = unsafe { GetClientRect(self.raw(), &mut rect) };
        let mut corners = [POINT::default(), POINT { x: rect.right, y: rect.bottom }];
        // SAFETY: the slice carries its length. Two points are taken for a rectangle, also if it is mirrored.
        unsafe { MapWindowPoints(Some(self.raw()), None, &mut corners) };
        between(corners[0].x, corners[0].y, corners[1].x, corners[1].y)
    }

    /// Returns a function that converts the window's client rectangles to screen coordinates.
    pub fn screen_mapper(self) -> impl Fn(Rect) -> Rect {
        let (client, dpi_scale) = (self.client(), dpi::dpi_scale(self));
        move |inside| on_screen(inside, client, dpi_scale)
    }

    /// Returns the focus and menu state of the window's thread.
    pub fn input_state(self) -> GUITHREADINFO {
        let mut info = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
        // SAFETY: `info` outlives the call, and tells its size.
        let _ = unsafe { GetGUIThreadInfo(self.thread_and_pid().0, &mut info) };
        info
    }

    fn fault(self, cause: windows::core::Error) -> Error {
        match cause.code() {
            _ if !self.exists() => Error::new(Code::Stale, "the window has closed"),
            code if code == ERROR_ACCESS_DENIED.to_hresult() => {
                Error::new(Code::Denied, "Windows keeps foveal's messages from that window")
                    .hint("start its program without elevation, or run foveal as administrator")
            }
            _ => Error::new(Code::Timeout, "the application does not answer").hint("wait for it, or end it"),
        }
    }

    /// # Safety
    /// Where the system copies what `first` or `second` points to, that must be as large as the message needs.
    pub unsafe fn send_within(
        self,
        longest: Duration,
        message: u32,
        first: usize,
        second: isize,
    ) -> Result<isize> {
        let (mut answer, millis) = (0, longest.as_millis() as u32);
        // SAFETY: the caller vouches for the arguments, and `answer` outlives the call.
        let sent = unsafe {
            SendMessageTimeoutW(
                self.raw(),
                message,
                WPARAM(first),
                LPARAM(second),
                SMTO_NORMAL,
                millis,
                Some(&mut answer),
            )
        };
        if sent.0 == 0 { Err(self.fault(windows::core::Error::from_thread())) } else { Ok(answer as isize) }
    }

    /// For a message whose arguments are numbers, or addresses in the window's own process.
    pub fn ask(self, message: u32, first: usize, second: isize) -> Result<isize> {
        // SAFETY: nothing of ours is pointed to.
        unsafe { self.send_within(MESSAGE_TIMEOUT, message, first, second) }
    }

    /// For an answer of 32 bits, such as a count or -1.
    pub fn ask_number(self, message: u32, first: usize) -> Result<i32> {
        self.ask(message, first, 0).map(|it| it as i32)
    }

    /// For a message of the system's own controls, which copies the buffer between processes.
    ///
    /// # Safety
    /// The buffer must be as large as the message needs.
    pub unsafe fn exchange<T>(self, message: u32, first: usize, buffer: &mut [T]) -> Result<isize> {
        // SAFETY: the caller vouches for the size.
        unsafe { self.send_within(MESSAGE_TIMEOUT, message, first, buffer.as_mut_ptr() as isize) }
    }

    pub fn answers_within(self, longest: Duration) -> bool {
        // SAFETY: the message has no arguments.
        unsafe { self.send_within(longest, WM_NULL, 0, 0) }
            .map_or_else(|it| it.code == Code::Denied, |_| true)
    }

    /// It does not wait, so what the message sets off may open a dialog.
    pub fn post(self, message: u32, first: usize, second: isize) -> Result<()> {
        // SAFETY: the system refuses to post a message that it would have to copy memory for.
        unsafe { PostMessageW(Some(self.raw()), message, WPARAM(first), LPARAM(second)) }
            .map_err(|it| self.fault(it))
    }

    /// What the control itself says.
    pub fn text(self) -> Result<String> {
        let length = (self.ask(WM_GETTEXTLENGTH, 0, 0)?.max(0) as usize).min(LONGEST_TEXT);
        let mut units = vec![0; length + 1];
        // SAFETY: the message is told the buffer's length.
        unsafe { self.exchange(WM_GETTEXT, units.len(), &mut units) }?;
        Ok(text_of(&units))
    }
}
