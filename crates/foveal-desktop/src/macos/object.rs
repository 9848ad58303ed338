//! The trait for an accessibility object, so that the code above it can be tested on fake trees.

use std::hash::Hash;

use foveal_core::error::{Acted, Code, Error};
use foveal_core::geometry::{Point, Rect};

use super::permission::Permission;
use crate::screen::Handle;
use crate::values::shown_number;

/// A tree may lead in a circle.
const MAX_ANCESTORS: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub enum Value<O> {
    /// The object has no such attribute, or it is of a type that is not used.
    Absent,
    Text(String),
    Number(f64),
    Flag(bool),
    /// A position, a size, or a range's start and length.
    Pair(f64, f64),
    Object(O),
    Objects(Vec<O>),
}

impl<O> Value<O> {
    /// A number is written out.
    pub fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => shown_number(number),
            _ => String::new(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number).filter(|it| it.is_finite()),
            Self::Flag(flag) => Some(f64::from(flag)),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        self.number().map(|it| it != 0.0)
    }

    pub fn is_true(&self) -> bool {
        self.flag() == Some(true)
    }

    pub fn object(self) -> Option<O> {
        self.objects().into_iter().next()
    }

    pub fn objects(self) -> Vec<O> {
        match self {
            Self::Object(object) => vec![object],
            Self::Objects(objects) => objects,
            _ => Vec::new(),
        }
    }
}

/// Points, from the top left corner of the main display.
pub fn frame_of<O>(position: &Value<O>, size: &Value<O>) -> Rect {
    match (position, size) {
        (&Value::Pair(x, y), &Value::Pair(width, height)) if (x + y + width + height).is_finite() => {
            Rect { x, y, width, height }
        }
        _ => Rect::default(),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The object no longer exists.
    Gone,
    /// The message went out, and no answer came in time.
    NoAnswer,
    /// The application does not listen, as while it starts.
    NotListening,
    /// The Accessibility permission is missing.
    Forbidden,
    /// The object does not do that.
    Refused,
    /// An action returned an error, as AppKit's often do even after they have worked.
    Unconfirmed,
}

impl Fault {
    /// From an `AXError`. One code stands both for a timeout and for a message that could not be sent.
    pub fn check(code: i32, has_waited: bool) -> Result<(), Self> {
        Err(match code {
            0 => return Ok(()),
            -25202 => Self::Gone,
            -25204 if has_waited => Self::NoAnswer,
            -25204 => Self::NotListening,
            -25211 => Self::Forbidden,
            _ => Self::Refused,
        })
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Gone => Self::new(Code::Stale, "the element is gone"),
            Fault::NoAnswer => Self::new(Code::Timeout, "the application does not answer"),
            Fault::Forbidden => Permission::Accessibility.denied(None),
            Fault::Unconfirmed => Self::new(
                Code::Unavailable,
                "the application did not confirm the action, and may have carried it out",
            )
            .hint("`look` shows whether it has; if not, use `click`")
            .acted(Acted::Unknown),
            Fault::NotListening | Fault::Refused => {
                Self::new(Code::Unavailable, "the application takes no such accessibility request")
                    .hint("try again once it has started, or work by pixels with `look`")
            }
        }
    }
}

/// An `AXUIElement`. Each call is one message to its application, and ends by itself.
pub trait Object: Clone + Eq + Hash + 'static {
    /// One value for each name.
    fn read<const N: usize>(&self, names: [&'static str; N]) -> Result<[Value<Self>; N], Fault>;

    /// The length of a list, without fetching it.
    fn count(&self, name: &'static str) -> Result<usize, Fault>;

    fn is_settable(&self, name: &'static str) -> Result<bool, Fault>;

    /// A pair is a position or a size for the attributes of those names, and else a range.
    fn set(&self, name: &'static str, value: Value<Self>) -> Result<(), Fault>;

    fn actions(&self) -> Result<Vec<String>, Fault>;

    /// It waits only briefly: an action that opens a menu or a dialog may not answer until that closes.
    fn perform(&self, action: &'static str) -> Result<(), Fault>;

    /// On an application, returns the object at the point.
    fn at(&self, point: Point) -> Result<Self, Fault>;

    /// The window server's number for its window, if that can be had.
    fn window_number(&self) -> Option<Handle>;

    fn get(&self, name: &'static str) -> Result<Value<Self>, Fault> {
        self.read([name]).map(|[value]| value)
    }

    fn frame(&self) -> Result<Rect, Fault> {
        self.read(["AXPosition", "AXSize"]).map(|[position, size]| frame_of(&position, &size))
    }

    /// Itself, its parent, and so on up.
    fn self_and_ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.clone()), |it| it.get("AXParent").ok()?.object()).take(MAX_ANCESTORS)
    }
}

/// Objects come and go while a tree is read. Only a fault of the whole application ends the read.
pub fn tolerate<T>(outcome: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match outcome {
        Err(fault @ (Fault::NoAnswer | Fault::Forbidden)) => Err(fault),
        outcome => Ok(outcome.ok()),
    }
}
