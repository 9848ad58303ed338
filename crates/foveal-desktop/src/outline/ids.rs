//! Gives each element of one application an id that lasts as long as its node's key.

use std::collections::{HashMap, HashSet};

use foveal_core::element::ElementId;
use foveal_core::error::Result;
use foveal_core::surface::IdSource;

use crate::accessibility::Reading;

/// Past this many, an element that is not shown is forgotten, and gets a new id if it comes back.
const MAX_IDS: usize = 100_000;

#[derive(Default)]
pub struct IdRegistry(HashMap<String, ElementId>);

impl IdRegistry {
    pub fn assign(&mut self, reading: &mut Reading, source: &dyn IdSource) -> Result<()> {
        let keys = || reading.elements.iter().map(|it| &it.key);
        if self.0.len() > MAX_IDS {
            let shown: HashSet<&String> = keys().collect();
            self.0.retain(|key, _| shown.contains(key));
        }
        let new: Vec<String> = keys().filter(|key| !self.0.contains_key(*key)).cloned().collect();
        if !new.is_empty() {
            let fresh = source.take(new.len() as u64)?..;
            self.0.extend(new.into_iter().zip(fresh.map(ElementId)));
        }
        reading.elements.iter_mut().for_each(|it| it.element.id = self.0[&it.key]);
        Ok(())
    }
}
