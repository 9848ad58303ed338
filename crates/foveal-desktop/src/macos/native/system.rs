//! Processes, permissions and the clipboard.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::ptr::NonNull;

use foveal_core::error::{Code, Error, Result};
use objc2::MainThreadMarker;
use objc2::rc::autoreleasepool;
use objc2_app_kit::{
    NSApplicationActivationOptions, NSApplicationActivationPolicy, NSPasteboard, NSPasteboardTypeString,
    NSRunningApplication,
};
use objc2_application_services::AXIsProcessTrusted;
use objc2_core_foundation::{CFRunLoop, CFRunLoopMode, kCFRunLoopDefaultMode};
use objc2_core_graphics::CGPreflightScreenCaptureAccess;
use objc2_foundation::{NSData, NSString};

use crate::macos::permission::Permission;
use crate::macos::quirks::Quirks;
use crate::macos::stack::ProcessKind;
use crate::screen::ClipboardFormats;

/// Looks a function up at run time, so that the binary starts on a system that lacks it.
pub fn symbol(name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the name ends in a NUL.
    NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) })
}

pub fn default_mode() -> Option<&'static CFRunLoopMode> {
    // SAFETY: it is a constant.
    unsafe { kCFRunLoopDefaultMode }
}

/// The system tells of a new display or keyboard layout through the main run loop, which nothing else turns.
pub fn pump_main_loop() {
    if MainThreadMarker::new().is_some() {
        autoreleasepool(|_| CFRunLoop::run_in_mode(default_mode(), 0.0, false));
    }
}

fn ask<T>(pid: u32, question: impl FnOnce(&NSRunningApplication) -> Option<T>) -> Option<T> {
    autoreleasepool(|_| {
        question(&*NSRunningApplication::runningApplicationWithProcessIdentifier(pid as i32)?)
    })
}

fn bundle(pid: u32) -> Option<PathBuf> {
    ask(pid, |it| Some(it.bundleURL()?.path()?.to_string().into()))
}

pub fn name(pid: u32) -> Option<String> {
    ask(pid, |it| Some(it.localizedName()?.to_string())).or_else(|| foveal_os::process_name(pid))
}

pub fn process_kind(pid: u32) -> ProcessKind {
    if bundle(pid).is_some_and(|it| it.extension().is_some_and(|it| it == "xpc")) {
        return ProcessKind::Service;
    }
    match ask(pid, |it| Some(it.activationPolicy())) {
        Some(NSApplicationActivationPolicy::Regular) => ProcessKind::Application,
        _ => ProcessKind::Background,
    }
}

pub fn quirks(pid: u32) -> Quirks {
    let identifier = ask(pid, |it| Some(it.bundleIdentifier()?.to_string())).unwrap_or_default();
    Quirks::of(&identifier, bundle(pid).as_deref())
}

/// Activates an application that has no tree. Since macOS 14 this is only a request.
pub fn activate(pid: u32) {
    #[allow(deprecated, reason = "before macOS 14, nothing happens without it")]
    ask(pid, |it| Some(it.activateWithOptions(NSApplicationActivationOptions::ActivateIgnoringOtherApps)));
}

/// The application that macOS holds responsible for this process, and so asks permissions of.
pub fn responsible_app() -> Option<String> {
    type Responsible = unsafe extern "C" fn(libc::pid_t) -> libc::pid_t;
    let function = symbol(c"responsibility_get_pid_responsible_for_pid")?;
    // SAFETY: this is the function's signature, and it takes any number.
    let pid =
        unsafe { std::mem::transmute::<NonNull<c_void>, Responsible>(function)(std::process::id() as i32) };
    // A process whose terminal has ended is said to be its own.
    name(u32::try_from(pid).ok().filter(|&it| it > 0 && it != std::process::id())?)
}

pub fn is_trusted() -> bool {
    // SAFETY: it has no preconditions, and shows no prompt.
    unsafe { AXIsProcessTrusted() }
}

fn require(permission: Permission, is_given: bool) -> Result<()> {
    if is_given { Ok(()) } else { Err(permission.denied(responsible_app().as_deref())) }
}

pub fn require_accessibility() -> Result<()> {
    require(Permission::Accessibility, is_trusted())
}

pub fn require_screen_recording() -> Result<()> {
    require(Permission::ScreenRecording, CGPreflightScreenCaptureAccess())
}

fn plain_text() -> &'static NSString {
    // SAFETY: it is a constant.
    unsafe { NSPasteboardTypeString }
}

/// It blocks while the application that copied makes the text.
pub fn clipboard() -> Option<String> {
    autoreleasepool(|_| Some(NSPasteboard::generalPasteboard().stringForType(plain_text())?.to_string()))
}

pub fn set_clipboard(text: &str) -> Result<()> {
    let is_taken = autoreleasepool(|_| {
        let pasteboard = NSPasteboard::generalPasteboard();
        pasteboard.clearContents();
        pasteboard.setString_forType(&NSString::from_str(text), plain_text())
    });
    let refusal = || Error::new(Code::Unavailable, "the clipboard did not take the text").hint("try again");
    is_taken.then_some(()).ok_or_else(refusal)
}

pub fn save_clipboard() -> ClipboardFormats {
    autoreleasepool(|_| {
        let pasteboard = NSPasteboard::generalPasteboard();
        let kinds = pasteboard.types().map(|it| it.to_vec()).unwrap_or_default();
        kinds
            .iter()
            .filter_map(|kind| Some((kind.to_string(), pasteboard.dataForType(kind)?.to_vec())))
            .collect()
    })
}

pub fn restore_clipboard(formats: &ClipboardFormats) {
    autoreleasepool(|_| {
        let pasteboard = NSPasteboard::generalPasteboard();
        pasteboard.clearContents();
        for (kind, bytes) in formats {
            pasteboard.setData_forType(Some(&NSData::with_bytes(bytes)), &NSString::from_str(kind));
        }
    });
}
