//! `AXUIElement` as an `Object`. These calls may be made on any thread, and block it.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use foveal_core::geometry::Point;
use objc2::rc::autoreleasepool;
use objc2_application_services::{
    AXCopyMultipleAttributeOptions, AXError, AXUIElement, AXValue, AXValueType,
};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFNumber, CFRange, CFRetained, CFString, CFType, CGPoint, CGSize, Type,
};

use super::system::symbol;
use crate::macos::object::{Fault, Object, Value};
use crate::screen::Handle;

/// Longer than a command's usual deadline, so that a hung application gives `timeout`.
const ANSWER_TIMEOUT: f32 = 15.0;
const ACTION_TIMEOUT: f32 = 0.5;
/// A message that cannot be sent fails sooner than this.
const SHORTEST_SILENCE: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Ax(pub CFRetained<AXUIElement>);

/// Sets the messaging timeout of the whole process.
pub fn limit_waiting() {
    Ax::system().set_timeout(ANSWER_TIMEOUT);
}

pub fn send(message: impl FnOnce() -> AXError) -> Result<(), Fault> {
    let began = Instant::now();
    let code = autoreleasepool(|_| message().0);
    Fault::check(code, began.elapsed() >= SHORTEST_SILENCE)
}

/// Calls a function that returns its result by Core Foundation's Copy rule.
fn copy<T: Type>(message: impl FnOnce(NonNull<*const T>) -> AXError) -> Result<CFRetained<T>, Fault> {
    let mut result = ptr::null();
    send(|| message(NonNull::from(&mut result)))?;
    let result = NonNull::new(result.cast_mut()).ok_or(Fault::Refused)?;
    // SAFETY: the call succeeded, so this is an object of that type which we own.
    Ok(unsafe { CFRetained::from_raw(result) })
}

pub fn items(array: CFRetained<CFArray>) -> Vec<CFRetained<CFType>> {
    // SAFETY: the arrays of the Accessibility API and of the window list hold Core Foundation objects.
    unsafe { CFRetained::cast_unchecked::<CFArray<CFType>>(array) }.to_vec()
}

/// An attribute that could not be read comes as an `AXValue` that holds an error, and is absent.
pub fn decode(value: CFRetained<CFType>) -> Value<Ax> {
    if let Some(text) = value.downcast_ref::<CFString>() {
        Value::Text(text_of(text))
    } else if let Some(flag) = value.downcast_ref::<CFBoolean>() {
        Value::Flag(flag.as_bool())
    } else if let Some(number) = value.downcast_ref::<CFNumber>() {
        number.as_f64().map_or(Value::Absent, Value::Number)
    } else if let Some(pair) = value.downcast_ref::<AXValue>() {
        pair_of(pair).map_or(Value::Absent, |(first, second)| Value::Pair(first, second))
    } else if let Some(element) = value.downcast_ref::<AXUIElement>() {
        Value::Object(Ax(element.retain()))
    } else if let Ok(array) = value.downcast::<CFArray>() {
        Value::Objects(items(array).into_iter().filter_map(|it| it.downcast().ok().map(Ax)).collect())
    } else {
        Value::Absent
    }
}

/// Converts through UTF-16, since a text may hold half a surrogate pair.
fn text_of(text: &CFString) -> String {
    let length = text.length();
    let mut units = vec![0_u16; length as usize];
    // SAFETY: the range is the whole string, and the buffer has room for it.
    unsafe { text.characters(CFRange::new(0, length), units.as_mut_ptr()) };
    String::from_utf16_lossy(&units)
}

fn pair_of(value: &AXValue) -> Option<(f64, f64)> {
    let (mut point, mut size, mut range) = (CGPoint::ZERO, CGSize::ZERO, CFRange::new(0, 0));
    // SAFETY: each pointer is to the structure that its type names.
    unsafe {
        match value.r#type() {
            kind @ AXValueType::CGPoint => {
                value.value(kind, NonNull::from(&mut point).cast()).then_some((point.x, point.y))
            }
            kind @ AXValueType::CGSize => {
                value.value(kind, NonNull::from(&mut size).cast()).then_some((size.width, size.height))
            }
            kind @ AXValueType::CFRange => value
                .value(kind, NonNull::from(&mut range).cast())
                .then_some((range.location as f64, range.length as f64)),
            _ => None,
        }
    }
}

fn encode(name: &str, value: Value<Ax>) -> Option<CFRetained<CFType>> {
    Some(match value {
        Value::Text(text) => CFString::from_str(&text).into(),
        Value::Number(number) => CFNumber::new_f64(number).into(),
        Value::Flag(flag) => CFBoolean::new(flag).retain().into(),
        Value::Pair(first, second) if matches!(name, "AXPosition" | "AXSize") => {
            let (kind, mut pair) =
                (if name == "AXSize" { AXValueType::CGSize } else { AXValueType::CGPoint }, [first, second]);
            // SAFETY: a point and a size are both two such numbers, which are copied.
            unsafe { AXValue::new(kind, NonNull::from(&mut pair).cast()) }?.into()
        }
        Value::Pair(start, length) => {
            let mut range = CFRange::new(start as isize, length as isize);
            // SAFETY: the pointer is to a range, which is copied.
            unsafe { AXValue::new(AXValueType::CFRange, NonNull::from(&mut range).cast()) }?.into()
        }
        Value::Absent | Value::Object(_) | Value::Objects(_) => return None,
    })
}

impl Ax {
    pub fn application(pid: u32) -> Self {
        // SAFETY: any number will do: the process is first reached by a message.
        Self(unsafe { AXUIElement::new_application(pid as i32) })
    }

    pub fn system() -> Self {
        // SAFETY: it has no preconditions.
        Self(unsafe { AXUIElement::new_system_wide() })
    }

    pub fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: the pointer is to a live number.
        send(|| unsafe { self.0.pid(NonNull::from(&mut pid)) }).ok()?;
        u32::try_from(pid).ok().filter(|&it| it > 0)
    }

    /// Zero gives the object the process's timeout again.
    fn set_timeout(&self, seconds: f32) {
        // SAFETY: it takes no pointer but the object.
        unsafe { self.0.set_messaging_timeout(seconds) };
    }
}

impl Object for Ax {
    fn read<const N: usize>(&self, names: [&'static str; N]) -> Result<[Value<Self>; N], Fault> {
        let list = CFArray::from_retained_objects(&names.map(CFString::from_static_str));
        let go_on_after_errors = AXCopyMultipleAttributeOptions::empty();
        // SAFETY: the array holds strings, and the result's pointer is live.
        let batch = copy(|result| unsafe {
            self.0.copy_multiple_attribute_values(list.as_ref(), go_on_after_errors, result)
        });
        let mut values = match batch {
            Ok(values) => items(values).into_iter().map(decode).collect(),
            // One attribute that throws fails the batch.
            Err(Fault::Refused) => names.iter().map(|name| self.get(name)).collect::<Result<Vec<_>, _>>()?,
            Err(fault) => return Err(fault),
        }
        .into_iter();
        let values = names.map(|_| values.next().unwrap_or(Value::Absent));
        // The batch of an object that is gone may succeed, with an error in each place.
        if values.iter().all(|it| *it == Value::Absent) {
            self.get("AXRole")?;
        }
        Ok(values)
    }

    fn get(&self, name: &'static str) -> Result<Value<Self>, Fault> {
        // SAFETY: the result's pointer is live.
        match copy(|result| unsafe { self.0.copy_attribute_value(&CFString::from_static_str(name), result) })
        {
            Err(Fault::Refused) => Ok(Value::Absent),
            value => value.map(decode),
        }
    }

    fn count(&self, name: &'static str) -> Result<usize, Fault> {
        let (name, mut count) = (CFString::from_static_str(name), 0);
        // SAFETY: the pointer is to a live number.
        send(|| unsafe { self.0.attribute_value_count(&name, NonNull::from(&mut count)) })?;
        Ok(count.max(0) as usize)
    }

    fn is_settable(&self, name: &'static str) -> Result<bool, Fault> {
        let (name, mut is_settable) = (CFString::from_static_str(name), 0);
        // SAFETY: the pointer is to a live byte.
        send(|| unsafe { self.0.is_attribute_settable(&name, NonNull::from(&mut is_settable)) })?;
        Ok(is_settable != 0)
    }

    fn set(&self, name: &'static str, value: Value<Self>) -> Result<(), Fault> {
        let value = encode(name, value).ok_or(Fault::Refused)?;
        // SAFETY: the value is of a type that the API can send.
        send(|| unsafe { self.0.set_attribute_value(&CFString::from_static_str(name), &value) })
    }

    fn actions(&self) -> Result<Vec<String>, Fault> {
        // SAFETY: the result's pointer is live.
        let names = copy(|result| unsafe { self.0.copy_action_names(result) })?;
        Ok(items(names).into_iter().map(|it| decode(it).text()).collect())
    }

    fn perform(&self, action: &'static str) -> Result<(), Fault> {
        self.set_timeout(ACTION_TIMEOUT);
        // SAFETY: it takes no pointer but the two objects.
        let outcome = send(|| unsafe { self.0.perform_action(&CFString::from_static_str(action)) });
        self.set_timeout(0.0);
        outcome
    }

    fn at(&self, Point { x, y }: Point) -> Result<Self, Fault> {
        // SAFETY: the result's pointer is live.
        copy(|result| unsafe { self.0.copy_element_at_position(x as f32, y as f32, result) }).map(Self)
    }

    /// Uses a private function that window managers rely on. If it is missing, windows are matched by frame.
    fn window_number(&self) -> Option<Handle> {
        type GetWindow = unsafe extern "C" fn(&AXUIElement, *mut u32) -> AXError;
        static GET_WINDOW: LazyLock<Option<GetWindow>> = LazyLock::new(|| {
            // SAFETY: this is the function's signature.
            symbol(c"_AXUIElementGetWindow")
                .map(|it| unsafe { std::mem::transmute::<NonNull<c_void>, GetWindow>(it) })
        });
        let (get_window, mut number) = ((*GET_WINDOW)?, 0);
        // SAFETY: the pointer is to a live `CGWindowID`.
        send(|| unsafe { get_window(&self.0, &mut number) }).ok()?;
        (number != 0).then_some(number.into())
    }
}
