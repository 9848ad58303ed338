//! Keeps the heat for each conversation's next picture, and tells a retry from the next turn.

use std::collections::HashMap;

use foveal_core::geometry::Size;
use sha2::{Digest, Sha256};

use super::heat::Gesture;

const MOST_CONVERSATIONS: usize = 1000;
/// How many of a conversation's requests are remembered, so that their replies can still change its heat.
const MOST_REQUESTS: usize = 16;
const MOST_GESTURES: usize = 100;

type Hash = [u8; 32];
/// Each gesture with the number of the request whose reply made it.
type Heat = Vec<(u64, Gesture)>;

pub struct Asking {
    conversation: Hash,
    body: Hash,
    /// The client marks this as a retry, or sends a history, which would have grown if it had received a reply.
    repeats_only_to_retry: bool,
}

impl Asking {
    pub fn new(name: Option<&str>, body: &[u8], repeats_only_to_retry: bool) -> Self {
        let conversation = Sha256::digest(name.unwrap_or_default()).into();
        Self { conversation, body: Sha256::digest(body).into(), repeats_only_to_retry }
    }
}

/// A request under way, with the heat and the context that it started from.
pub struct Ticket {
    conversation: Hash,
    number: u64,
    pub heat: Vec<Gesture>,
    pub scene: Scene,
}

/// What is needed to interpret the points in a reply.
#[derive(Clone, Copy, Default)]
pub struct Scene {
    /// The size of the latest picture.
    pub size: Option<Size>,
    pub pointer: Option<[f64; 2]>,
}

struct Asked {
    number: u64,
    body: Hash,
    /// The heat and the context before this request.
    heat: Heat,
    scene: Scene,
    is_answered: bool,
    /// It repeated a request that had been answered.
    is_repeat: bool,
}

#[derive(Default)]
struct Conversation {
    heat: Heat,
    scene: Scene,
    requests: Vec<Asked>,
}

impl Conversation {
    /// Restores the state as if the request's reply had never come.
    fn undo(&mut self, asked: &Asked) {
        let is_restored = |number: &u64| asked.heat.iter().any(|it| it.0 == *number);
        self.heat.retain(|(number, _)| *number != asked.number && !is_restored(number));
        self.heat.splice(..0, asked.heat.iter().copied());
        self.scene = asked.scene;
    }
}

#[derive(Default)]
pub struct Conversations {
    all: HashMap<Hash, Conversation>,
    count: u64,
}

impl Conversations {
    /// The heat stays until a reply has come, so that whatever follows a failure gets it too.
    pub fn begin(&mut self, asking: &Asking) -> Ticket {
        if self.all.len() >= MOST_CONVERSATIONS && !self.all.contains_key(&asking.conversation) {
            let idlest = self.all.iter().min_by_key(|(_, it)| it.requests.last().map(|last| last.number));
            idlest.map(|it| *it.0).and_then(|name| self.all.remove(&name));
        }
        self.count += 1;
        let (number, it) = (self.count, self.all.entry(asking.conversation).or_default());
        let mut is_repeat = false;
        if let Some(last) = it.requests.pop_if(|last| last.body == asking.body) {
            is_repeat = last.is_answered || last.is_repeat;
            // An agent with no history repeats itself while its clicks miss, which is when it needs their heat.
            // That looks like a retry, so the first repeat counts as one if heat would otherwise be lost.
            let is_in_doubt = !last.is_repeat && !last.heat.is_empty();
            if !last.is_answered || asking.repeats_only_to_retry || is_in_doubt {
                it.undo(&last);
            }
        }
        it.requests.drain(..(it.requests.len() + 1).saturating_sub(MOST_REQUESTS));
        let (heat, scene) = (it.heat.clone(), it.scene);
        it.requests.push(Asked { number, body: asking.body, heat, scene, is_answered: false, is_repeat });
        Ticket {
            conversation: asking.conversation,
            number,
            heat: it.heat.iter().map(|it| it.1).collect(),
            scene,
        }
    }

    /// Stores a reply's heat. Does nothing if a retry has replaced the request.
    pub fn answer(&mut self, ticket: &Ticket, had_picture: bool, gestures: &[Gesture], scene: Scene) {
        let Some(it) = self.all.get_mut(&ticket.conversation) else { return };
        // This may be called again as more of the reply is known, until the next request has taken the heat.
        let is_latest = it.requests.last().is_some_and(|last| last.number == ticket.number);
        let Some(asked) = it.requests.iter_mut().find(|it| it.number == ticket.number) else { return };
        if std::mem::replace(&mut asked.is_answered, true) && !is_latest {
            return;
        }
        if had_picture {
            it.heat.retain(|(number, _)| asked.heat.iter().all(|shown| shown.0 != *number));
        }
        it.heat.retain(|(number, _)| *number != ticket.number);
        it.heat.extend(gestures.iter().map(|gesture| (ticket.number, *gesture)));
        it.heat.drain(..it.heat.len().saturating_sub(MOST_GESTURES));
        it.scene = scene;
    }

    /// Undoes `answer`, for a reply that failed after it had seemed complete.
    pub fn take_back(&mut self, ticket: &Ticket) {
        let Some(it) = self.all.get_mut(&ticket.conversation) else { return };
        if let Some(asked) = it.requests.pop_if(|last| last.number == ticket.number && last.is_answered) {
            it.undo(&asked);
            it.requests.push(Asked { is_answered: false, ..asked });
        }
    }
}

#[cfg(test)]
mod tests {
    use foveal_model::Sight;
    use serde_json::json;

    use super::*;

    fn click(x: u32) -> Gesture {
        Gesture::of(&json!({"click": {"x": x, "y": 9}}), Sight::of("", None), None).unwrap().unwrap()
    }

    /// Returns the heat that the request got.
    fn turn(all: &mut Conversations, name: &str, body: &str, reply: &[Gesture]) -> Vec<Gesture> {
        let ticket = all.begin(&Asking::new(Some(name), body.as_bytes(), false));
        all.answer(&ticket, true, reply, Scene::default());
        ticket.heat
    }

    #[test]
    fn the_conversation_that_has_been_idle_longest_is_forgotten() {
        let mut all = Conversations::default();
        for number in 0..MOST_CONVERSATIONS {
            turn(&mut all, &number.to_string(), "first", &[click(1)]);
        }
        turn(&mut all, "0", "second", &[click(2)]);
        turn(&mut all, "one more", "first", &[]);
        assert_eq!(all.all.len(), MOST_CONVERSATIONS);
        assert_eq!(turn(&mut all, "0", "third", &[]), [click(2)]);
        assert_eq!(turn(&mut all, "1", "second", &[]), []);
    }

    #[test]
    fn a_reply_that_comes_after_its_request_was_retried_leaves_no_heat() {
        let mut all = Conversations::default();
        let abandoned = all.begin(&Asking::new(Some("a"), b"first", false));
        turn(&mut all, "a", "first", &[click(2)]);
        all.answer(&abandoned, true, &[click(1)], Scene::default());
        assert_eq!(turn(&mut all, "a", "second", &[]), [click(2)]);
    }

    #[test]
    fn a_side_request_does_not_cost_the_reply_that_it_overtakes_its_heat() {
        let mut all = Conversations::default();
        let [main, side] = [b"main", b"side"].map(|body| all.begin(&Asking::new(Some("a"), body, false)));
        all.answer(&main, true, &[click(1)], Scene::default());
        all.answer(&side, true, &[], Scene::default());
        assert_eq!(turn(&mut all, "a", "next", &[]), [click(1)]);
    }
}
