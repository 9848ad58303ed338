//! One application's notifications, heard on a thread with a run loop and noted in `Activity`.

use std::ffi::c_void;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr::{self, NonNull};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use objc2::rc::autoreleasepool;
use objc2_application_services::{AXObserver, AXUIElement};
use objc2_core_foundation::{CFRetained, CFRunLoop, CFRunLoopRunResult, CFString};

use super::ax::{Ax, send};
use super::system::default_mode;
use crate::activity::{Activity, ActivityEvent, EventDetail};
use crate::macos::object::Fault;

/// How often the thread looks whether it is still wanted.
const POLL_SECONDS: f64 = 1.0;
/// Registered on the application, these notifications come from any of its objects.
const NOTIFICATIONS: [&str; 22] = [
    "AXApplicationActivated",
    "AXApplicationDeactivated",
    "AXCreated",
    "AXExpandedChanged",
    "AXFocusedUIElementChanged",
    "AXFocusedWindowChanged",
    "AXLayoutChanged",
    "AXLiveRegionChanged",
    "AXLoadComplete",
    "AXMenuClosed",
    "AXMenuOpened",
    "AXMoved",
    "AXResized",
    "AXRowCountChanged",
    "AXSelectedChildrenChanged",
    "AXSelectedRowsChanged",
    "AXSelectedTextChanged",
    "AXSheetCreated",
    "AXTitleChanged",
    "AXUIElementDestroyed",
    "AXValueChanged",
    "AXWindowCreated",
];

struct ObserverContext {
    application: Arc<str>,
    activity: Arc<Activity>,
}

/// Its thread ends soon after it is dropped.
pub struct Observer {
    pid: u32,
    sink: Arc<ObserverContext>,
    thread: Option<JoinHandle<Result<(), Fault>>>,
}

impl Observer {
    pub fn new(pid: u32, activity: Arc<Activity>) -> Self {
        Self {
            pid,
            sink: Arc::new(ObserverContext { application: pid.to_string().into(), activity }),
            thread: None,
        }
    }

    /// Begins, or begins again: an application that is starting turns an observer away.
    pub fn keep_listening(&mut self) {
        if self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
            let (pid, sink) = (self.pid, Arc::downgrade(&self.sink));
            let thread = std::thread::Builder::new().name(format!("observer-{pid}"));
            self.thread = thread.spawn(move || listen(pid, &sink)).ok();
        }
    }
}

fn listen(pid: u32, sink: &Weak<ObserverContext>) -> Result<(), Fault> {
    let mut observer = ptr::null_mut();
    // SAFETY: the callback has the signature that is asked for, and the result's pointer is live.
    send(|| unsafe { AXObserver::create(pid as i32, Some(handle_event), NonNull::from(&mut observer)) })?;
    // SAFETY: it was made by the Create rule, so we own it.
    let observer = unsafe { CFRetained::from_raw(NonNull::new(observer).ok_or(Fault::Refused)?) };
    let (application, context) = (Ax::application(pid), ptr::from_ref(sink).cast_mut().cast());
    for name in NOTIFICATIONS.map(CFString::from_static_str) {
        // SAFETY: the context is used only while the run loop turns below, and `sink` outlives that.
        match send(|| unsafe { observer.add_notification(&application.0, &name, context) }) {
            Ok(()) | Err(Fault::Refused) => {}
            Err(fault) => return Err(fault),
        }
    }
    // SAFETY: the observer is live.
    let source = unsafe { observer.run_loop_source() };
    let run_loop = CFRunLoop::current().ok_or(Fault::Refused)?;
    run_loop.add_source(Some(&source), default_mode());
    let turn = || autoreleasepool(|_| CFRunLoop::run_in_mode(default_mode(), POLL_SECONDS, false));
    while sink.strong_count() > 0 && turn() != CFRunLoopRunResult::Finished {}
    run_loop.remove_source(Some(&source), default_mode());
    Ok(())
}

unsafe extern "C-unwind" fn handle_event(
    _: NonNull<AXObserver>,
    element: NonNull<AXUIElement>,
    _: NonNull<CFString>,
    context: *mut c_void,
) {
    // SAFETY: the context is the one that `listen` gave, and the element is live during the call.
    let (sink, element) = unsafe { (&*context.cast::<Weak<ObserverContext>>(), element.as_ref()) };
    let Some(sink) = sink.upgrade() else { return };
    let mut hasher = DefaultHasher::new();
    element.hash(&mut hasher);
    let (application, element) = (sink.application.clone(), hasher.finish().to_string().into());
    sink.activity.note(ActivityEvent::Element { application, element, detail: EventDetail::Nothing });
}
