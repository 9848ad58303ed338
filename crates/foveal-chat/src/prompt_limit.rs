//! Limits the prompts that applets send without a click. The count comes from the saved log, so nothing resets it.

use std::sync::Arc;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::shortened;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::conversation::Conversation;
use crate::entry::{self, Consent, Entry};
use crate::folder::new_id;

const AUTOMATIC_PROMPTS: usize = 5;
const LONGEST_SHOWN: usize = 600;

/// Asks the user whether to let one more prompt through.
pub struct Question {
    id: String,
    pub fields: Value,
    decision: oneshot::Sender<bool>,
}

pub fn automatic_left(entries: &[Entry]) -> usize {
    let senders = entry::prompts(entries).filter_map(|(_, prompt)| prompt.applet.as_ref());
    AUTOMATIC_PROMPTS.saturating_sub(senders.filter(|it| it.consent == Consent::Automatic).count())
}

/// Takes a question back when nobody waits for its answer any more, as after a reload.
struct QuestionGuard(Arc<Conversation>, String);

impl Drop for QuestionGuard {
    fn drop(&mut self) {
        self.0.change(|state| state.question.take_if(|it| it.id == self.1));
    }
}

/// Gets consent for a prompt with no click. It yields only if the user is asked, so a caller that queues the prompt
/// before its next `await` cannot exceed the limit.
pub async fn get_consent(
    conversation: &Arc<Conversation>,
    slug: &str,
    text: &str,
    has_image: bool,
) -> Result<Consent> {
    let (id, (decision, answer)) = (new_id(), oneshot::channel());
    let is_free = conversation.change(|state| {
        if automatic_left(&state.entries) > 0 {
            return Ok(true);
        } else if state.question.is_some() {
            let error = Error::new(Code::LimitReached, "the user is being asked about another prompt");
            return Err(error.hint("send one prompt at a time, or send it on a click"));
        }
        let fields =
            json!({"id": id, "slug": slug, "prompt": shortened(text, LONGEST_SHOWN), "hasImage": has_image});
        state.question = Some(Question { id: id.clone(), fields, decision });
        Ok(false)
    })?;
    if is_free {
        return Ok(Consent::Automatic);
    }
    let _guard = QuestionGuard(conversation.clone(), id);
    match answer.await {
        Ok(true) => Ok(Consent::Allowed),
        _ => Err(Error::new(Code::Denied, "the user refused this prompt").hint(format!(
            "the conversation's {AUTOMATIC_PROMPTS} automatic prompts are spent, so send it on a click"
        ))),
    }
}

pub fn answer(conversation: &Conversation, id: &str, allows: bool) -> Result<()> {
    let question = conversation.change(|state| state.question.take_if(|it| it.id == id));
    question.and_then(|it| it.decision.send(allows).ok()).ok_or_else(|| {
        Error::new(Code::NotFound, "the applet no longer waits for this answer").hint("it may ask again")
    })
}
