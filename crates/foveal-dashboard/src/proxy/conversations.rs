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

pub struct RequestKey {
    conversation: Hash,
    body: Hash,
    /// The client marks this as a retry, or sends a history, which would have grown if it had received a reply.
    repeats_only_to_retry: bool,
}

impl RequestKey {
    pub fn new(name: Option<&str>, body: &[u8], repeats_only_to_retry: bool) -> Self {
        let conversation = Sha256::digest(name.unwrap_or_default()).into();
        Self { conversation, body: Sha256::digest(body).into(), repeats_only_to_retry }
    }
}

/// A request under way, with the heat and the context that it started from.
pub struct ActiveRequest {
    conversation: Hash,
    number: u64,
    pub heat: Vec<Gesture>,
    pub context: PointContext,
}

/// What is needed to interpret the points in a reply.
#[derive(Clone, Copy, Default)]
pub struct PointContext {
    /// The size of the latest picture.
    pub size: Option<Size>,
    pub pointer: Option<[f64; 2]>,
}

struct PastRequest {
    number: u64,
    body: Hash,
    /// The heat and the context before this request.
    heat: Heat,
    context: PointContext,
    is_answered: bool,
    /// It repeated a request that had been answered.
    is_repeat: bool,
}

#[derive(Default)]
struct Conversation {
    heat: Heat,
    context: PointContext,
    requests: Vec<PastRequest>,
}

impl Conversation {
    /// Restores the state as if the request's reply had never come.
    fn undo(&mut self, past: &PastRequest) {
        let is_restored = |number: &u64| past.heat.iter().any(|it| it.0 == *number);
        self.heat.retain(|(number, _)| *number != past.number && !is_restored(number));
        self.heat.splice(..0, past.heat.iter().copied());
        self.context = past.context;
    }
}

#[derive(Default)]
pub struct Conversations {
    all: HashMap<Hash, Conversation>,
    count: u64,
}

impl Conversations {
    /// The heat stays until a reply has come, so that whatever follows a failure gets it too.
    pub fn begin(&mut self, key: &RequestKey) -> ActiveRequest {
        let RequestKey { conversation, body, repeats_only_to_retry } = *key;
        if self.all.len() >= MOST_CONVERSATIONS && !self.all.contains_key(&conversation) {
            let oldest = self.all.iter().min_by_key(|(_, it)| it.requests.last().map(|last| last.number));
            oldest.map(|it| *it.0).and_then(|name| self.all.remove(&name));
        }
        self.count += 1;
        let (number, it) = (self.count, self.all.entry(conversation).or_default());
        let mut is_repeat = false;
        if let Some(last) = it.requests.pop_if(|last| last.body == body) {
            is_repeat = last.is_answered || last.is_repeat;
            // An agent with no history repeats itself while its clicks miss, which is when it needs their heat.
            // That looks like a retry, so the first repeat counts as one if heat would otherwise be lost.
            let is_in_doubt = !last.is_repeat && !last.heat.is_empty();
            if !last.is_answered || repeats_only_to_retry || is_in_doubt {
                it.undo(&last);
            }
        }
        it.requests.drain(..(it.requests.len() + 1).saturating_sub(MOST_REQUESTS));
        let (heat, context) = (it.heat.clone(), it.context);
        it.requests.push(PastRequest { number, body, heat, context, is_answered: false, is_repeat });
        ActiveRequest { conversation, number, heat: it.heat.iter().map(|it| it.1).collect(), context }
    }

    /// Stores a reply's heat. Does nothing if a retry has replaced the request.
    pub fn answer(
        &mut self,
        active: &ActiveRequest,
        had_picture: bool,
        gestures: &[Gesture],
        context: PointContext,
    ) {
        let Some(it) = self.all.get_mut(&active.conversation) else { return };
        // This may be called again as more of the reply is known, until the next request has taken the heat.
        let is_latest = it.requests.last().is_some_and(|last| last.number == active.number);
        let Some(past) = it.requests.iter_mut().find(|it| it.number == active.number) else { return };
        if std::mem::replace(&mut past.is_answered, true) && !is_latest {
            return;
        }
        if had_picture {
            it.heat.retain(|(number, _)| past.heat.iter().all(|shown| shown.0 != *number));
        }
        it.heat.retain(|(number, _)| *number != active.number);
        it.heat.extend(gestures.iter().map(|gesture| (active.number, *gesture)));
        it.heat.drain(..it.heat.len().saturating_sub(MOST_GESTURES));
        it.context = context;
    }

    /// Undoes `answer`, for a reply that failed after it had seemed complete.
    pub fn retract(&mut self, active: &ActiveRequest) {
        let Some(it) = self.all.get_mut(&active.conversation) else { return };
        if let Some(past) = it.requests.pop_if(|last| last.number == active.number && last.is_answered) {
            it.undo(&past);
            it.requests.push(PastRequest { is_answered: false, ..past });
        }
    }
}

#[cfg(test)]
mod tests {
    use foveal_model::VisionProfile;
    use serde_json::json;

    use super::*;

    fn click(x: u32) -> Gesture {
        Gesture::of(&json!({"click": {"x": x, "y": 9}}), VisionProfile::of("", None), None).unwrap().unwrap()
    }

    /// Returns the heat that the request got.
    fn turn(all: &mut Conversations, name: &str, body: &str, reply: &[Gesture]) -> Vec<Gesture> {
        let active = all.begin(&RequestKey::new(Some(name), body.as_bytes(), false));
        all.answer(&active, true, reply, PointContext::default());
        active.heat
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
        let abandoned = all.begin(&RequestKey::new(Some("a"), b"first", false));
        turn(&mut all, "a", "first", &[click(2)]);
        all.answer(&abandoned, true, &[click(1)], PointContext::default());
        assert_eq!(turn(&mut all, "a", "second", &[]), [click(2)]);
    }

    #[test]
    fn a_side_request_does_not_cost_the_reply_that_it_overtakes_its_heat() {
        let mut all = Conversations::default();
        let [main, side] = [b"main", b"side"].map(|body| all.begin(&RequestKey::new(Some("a"), body, false)));
        all.answer(&main, true, &[click(1)], PointContext::default());
        all.answer(&side, true, &[], PointContext::default());
        assert_eq!(turn(&mut all, "a", "next", &[]), [click(1)]);
    }
}
