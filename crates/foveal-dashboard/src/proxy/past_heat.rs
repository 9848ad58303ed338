//! Remembers the heat that each picture was given. An agent sends its old pictures again, without their heat. If they
//! went on so, the vendor's cache would miss, and Anthropic would refuse the thinking that came after them.

use std::collections::VecDeque;

use sha2::{Digest, Sha256};

use super::heat::Gesture;

const MOST_PICTURES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub struct PictureKey([u8; 32]);

impl PictureKey {
    /// The same picture may stand in several messages, with other heat in each.
    pub fn new(conversation: Option<&str>, message: usize, picture: &[u8]) -> Self {
        let hash =
            Sha256::new().chain_update(conversation.unwrap_or_default()).chain_update(message.to_le_bytes());
        Self(hash.chain_update(picture).finalize().into())
    }
}

/// The latest first.
#[derive(Default)]
pub struct PastHeat(VecDeque<(PictureKey, Vec<Gesture>)>);

impl PastHeat {
    pub fn note(&mut self, key: PictureKey, heat: &[Gesture]) {
        self.0.truncate(MOST_PICTURES - 1);
        self.0.push_front((key, heat.into()));
    }

    pub fn of(&self, key: PictureKey) -> Option<Vec<Gesture>> {
        self.0.iter().find(|it| it.0 == key).map(|it| it.1.clone()).filter(|it| !it.is_empty())
    }
}
