//! What can be done with an object, whichever interface found it.

use std::collections::HashMap;

use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::Choice;

use crate::accessibility::Operation;
use crate::outline::{MAX_DEPTH, MAX_NODES};

pub trait Object {
    /// Returns false if the object has no way to do it.
    fn operate(&self, operation: Operation) -> Result<bool>;

    fn value(&self) -> Result<String> {
        Ok(String::new())
    }

    fn choices(&self) -> Result<Vec<Choice>> {
        Err(unlisted())
    }
}

pub fn unlisted() -> Error {
    Error::new(Code::Unsupported, "it does not tell its options").hint("`click` it, and `look`")
}

/// What one read of a window gathers beside its tree.
#[derive(Default)]
pub struct ReadExtras {
    pub objects: HashMap<String, Box<dyn Object>>,
    pub warnings: Vec<String>,
    /// A window in it went away while it was read.
    pub is_in_flux: bool,
    pub is_cut_short: bool,
    count: usize,
}

impl ReadExtras {
    pub fn keep(&mut self, key: &str, object: impl Object + 'static) {
        self.objects.insert(key.into(), Box::new(object));
    }

    pub fn add_warning(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Counts one more object, at this depth.
    pub fn admit(&mut self, depth: usize) -> bool {
        self.count += 1;
        let admit = self.count <= MAX_NODES && depth < MAX_DEPTH;
        self.is_cut_short |= !admit;
        admit
    }
}
