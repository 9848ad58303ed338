//! Pictures by ScreenCaptureKit. It is loaded when first needed, so that the binary starts on a macOS without it.

use std::ffi::CStr;
use std::ptr::NonNull;
use std::sync::mpsc;
use std::time::Duration;

use block2::RcBlock;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use objc2::msg_send;
use objc2::rc::{Allocated, Retained, autoreleasepool};
use objc2::runtime::{AnyClass, AnyObject};
use objc2_core_foundation::{CGPoint, CGRect, CGSize};
use objc2_core_graphics::{
    CGBitmapContextCreate, CGColorSpace, CGContext, CGImage, CGImageAlphaInfo, kCGColorSpaceSRGB,
};
use objc2_foundation::{NSArray, NSError};

use super::{system, window_server};
use crate::macos::permission::{capture_failed, too_old_for_pictures};
use crate::macos::pixels::{self, DisplayRegion};
use crate::screen::Handle;

const FRAMEWORK: &CStr = c"/System/Library/Frameworks/ScreenCaptureKit.framework/ScreenCaptureKit";
/// Its service sometimes never calls back.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);

/// An `SCShareableContent`.
struct Content(Retained<AnyObject>);

// SAFETY: it is a list that never changes, and is made to be handed from the framework's queue to the caller.
unsafe impl Send for Content {}

fn class(name: &CStr) -> Result<&'static AnyClass> {
    // SAFETY: the path ends in a NUL, and the library is never unloaded.
    unsafe { libc::dlopen(FRAMEWORK.as_ptr(), libc::RTLD_LAZY) };
    AnyClass::get(name).ok_or_else(too_old_for_pictures)
}

/// Blocks. The windows in `left_out` are not drawn.
pub fn capture(region: Rect, left_out: &[Handle]) -> Result<Picture> {
    let manager = class(c"SCScreenshotManager")?;
    system::require_screen_recording()?;
    let displays = window_server::displays();
    let shots = autoreleasepool(|_| {
        let content = content()?;
        let shot = |cut: DisplayRegion| Ok((cut, capture_display(manager, &content, cut, left_out)?));
        pixels::display_regions(&displays, region).into_iter().map(shot).collect::<Result<Vec<_>>>()
    })?;
    pixels::stitch(&shots, region, pixels::largest_scale(&displays))
        .ok_or_else(|| Error::bad_input("the region has no pixels", "give a larger one"))
}

/// The framework calls back on a queue of its own, never on the main thread.
fn wait<T>(answer: &mpsc::Receiver<Result<T>>) -> Result<T> {
    answer.recv_timeout(ANSWER_TIMEOUT).unwrap_or_else(|_| {
        Err(Error::new(Code::Timeout, "macOS did not deliver the picture")
            .hint("answer its question about screen recording, if it shows one, and try again"))
    })
}

fn failure(error: Option<&NSError>) -> Error {
    let words = error.map_or("it gave no reason".into(), |it| it.localizedDescription().to_string());
    capture_failed(error.map_or(0, NSError::code), &words, system::responsible_app().as_deref())
}

fn content() -> Result<Content> {
    let (lister, (sender, answer)) = (class(c"SCShareableContent")?, mpsc::channel());
    let done = RcBlock::new(move |content: *mut AnyObject, error: *mut NSError| {
        // SAFETY: each is null or live during the call.
        let (content, error) = unsafe { (Retained::retain(content), error.as_ref()) };
        let _ = sender.send(content.map(Content).ok_or_else(|| failure(error)));
    });
    // SAFETY: these are the method's types, and it copies the block, which may run on any thread.
    let () = unsafe {
        msg_send![lister, getShareableContentExcludingDesktopWindows: false, onScreenWindowsOnly: true, completionHandler: &*done]
    };
    wait(&answer)
}

fn filter(content: &Content, display: u32, left_out: &[Handle]) -> Result<Retained<AnyObject>> {
    let asleep = || capture_failed(0, "the display is not among those that it offers", None);
    // SAFETY: these are the types of `SCShareableContent`, `SCDisplay`, `SCWindow` and `SCContentFilter`.
    unsafe {
        let displays: Retained<NSArray<AnyObject>> = msg_send![&*content.0, displays];
        let windows: Retained<NSArray<AnyObject>> = msg_send![&*content.0, windows];
        let is_wanted = |it: &Retained<AnyObject>| {
            let id: u32 = msg_send![&**it, displayID];
            id == display
        };
        let is_left_out = |it: &Retained<AnyObject>| {
            let id: u32 = msg_send![&**it, windowID];
            left_out.contains(&id.into())
        };
        let display = displays.to_vec().into_iter().find(is_wanted).ok_or_else(asleep)?;
        let windows: Vec<_> = windows.to_vec().into_iter().filter(is_left_out).collect();
        let windows = NSArray::from_retained_slice(&windows);
        let filter: Allocated<AnyObject> = msg_send![class(c"SCContentFilter")?, alloc];
        let filter: Option<_> = msg_send![filter, initWithDisplay: &*display, excludingWindows: &*windows];
        filter.ok_or_else(asleep)
    }
}

fn capture_display(
    manager: &AnyClass,
    content: &Content,
    cut: DisplayRegion,
    left_out: &[Handle],
) -> Result<Picture> {
    let (filter, (sender, answer)) = (filter(content, cut.display, left_out)?, mpsc::channel());
    let done = RcBlock::new(move |image: *mut CGImage, error: *mut NSError| {
        // SAFETY: each is null or live during the call.
        let (image, error) = unsafe { (image.as_ref(), error.as_ref()) };
        let _ = sender.send(image.and_then(picture).ok_or_else(|| failure(error)));
    });
    let Rect { x, y, width, height } = cut.source;
    let source = CGRect::new(CGPoint { x, y }, CGSize { width, height });
    // SAFETY: these are the types of `SCStreamConfiguration` and `SCScreenshotManager`, which copies the block.
    unsafe {
        let settings: Retained<AnyObject> = msg_send![class(c"SCStreamConfiguration")?, new];
        let () = msg_send![&*settings, setSourceRect: source];
        let () = msg_send![&*settings, setWidth: cut.size.width as usize];
        let () = msg_send![&*settings, setHeight: cut.size.height as usize];
        let () = msg_send![&*settings, setShowsCursor: false];
        let () = msg_send![manager, captureImageWithFilter: &*filter, configuration: &*settings, completionHandler: &*done];
        wait(&answer)
    }
}

/// Drawing it undoes the display's colour space, and whatever layout its bytes have.
fn picture(image: &CGImage) -> Option<Picture> {
    let (width, height) = (CGImage::width(Some(image)), CGImage::height(Some(image)));
    let mut pixels = vec![[0_u8; 4]; width * height];
    let (bytes, layout) = (NonNull::from(&mut pixels[..]).cast().as_ptr(), CGImageAlphaInfo::NoneSkipLast.0);
    // SAFETY: the name is a constant, and the buffer has those rows and outlives the context.
    let context = unsafe {
        let space = CGColorSpace::with_name(Some(kCGColorSpaceSRGB))?;
        CGBitmapContextCreate(bytes, width, height, 8, width * 4, Some(&space), layout)?
    };
    let whole = CGRect::new(CGPoint::ZERO, CGSize { width: width as f64, height: height as f64 });
    CGContext::draw_image(Some(&context), whole, Some(image));
    drop(context);
    Picture::from_pixels(width as u32, height as u32, pixels.into_iter().map(|[r, g, b, _]| [r, g, b]))
}
