//! The two ways in for a prompt: `POST /api/message`, and `POST /api/applet-prompt` from the page, for an applet.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_web::{self as web, HttpResult};
use serde::Deserialize;
use serde_json::json;

use crate::body::read_body;
use crate::conversation::Conversation;
use crate::entry::{AppletSender, Consent, Prompt};
use crate::picture::{self, Prepared};
use crate::{Chat, prompt_limit, turn};

const LONGEST_PROMPT: usize = 1 << 20;
const LONGEST_SLUG: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    prompt: Option<String>,
    image_data: Option<String>,
    conversation_id: Option<String>,
    slug: Option<String>,
    is_clicked: Option<bool>,
}

struct Checked {
    conversation: Arc<Conversation>,
    text: String,
    picture: Option<Prepared>,
}

async fn check(chat: &Chat, message: Message) -> Result<Checked> {
    let mut text = message.prompt.unwrap_or_default();
    let image = message.image_data.filter(|it| !it.is_empty());
    if text.len() > LONGEST_PROMPT {
        return Err(Error::new(Code::TooLarge, "the prompt is over 1 MB").hint("send less at a time"));
    } else if text.trim().is_empty() && image.is_none() {
        return Err(Error::bad_input(
            "the prompt is empty",
            "give `prompt` some text, or send an image as `imageData`",
        ));
    }
    let conversation = chat.store.open(message.conversation_id.as_deref().filter(|it| !it.is_empty()))?;
    let picture = match image {
        Some(data) => Some(picture::upload(data).await?),
        None => None,
    };
    chat.model.start().map_err(|error| Error { code: Code::Unavailable, ..error })?;
    chat.tools.mask_secrets(&mut text);
    Ok(Checked { conversation, text, picture })
}

fn queue(
    chat: &Arc<Chat>,
    Checked { conversation, text, picture }: Checked,
    applet: Option<AppletSender>,
) -> HttpResult {
    let was_asked = applet.as_ref().is_some_and(|it| it.consent == Consent::Allowed);
    let (turn, is_first) =
        conversation.enqueue(Prompt { text, pictures: Vec::new(), applet }, picture.as_ref())?;
    chat.streams.add(turn.stream.clone());
    chat.store.make_current(&conversation.id);
    let mut answer = json!({"streamId": turn.stream.id, "conversationId": conversation.id});
    if was_asked {
        answer["wasAsked"] = true.into();
    }
    if is_first {
        tokio::spawn(turn::answer_all(chat.clone(), conversation, turn));
    }
    Ok(web::json(&answer))
}

pub async fn from_user(State(chat): State<Arc<Chat>>, body: Body) -> HttpResult {
    let message =
        read_body(body, r#"{"prompt": TEXT}, with imageData and conversationId as strings if need be"#)
            .await?;
    queue(&chat, check(&chat, message).await?, None)
}

/// If the user has to be asked, it answers only once they have.
pub async fn from_applet(State(chat): State<Arc<Chat>>, body: Body) -> HttpResult {
    const FORM: &str = r#"{"slug": SLUG, "prompt": TEXT, "isClicked": BOOLEAN}"#;
    let mut message: Message = read_body(body, FORM).await?;
    let (slug, is_clicked) = (message.slug.take().unwrap_or_default(), message.is_clicked == Some(true));
    if !(1..=LONGEST_SLUG).contains(&slug.len())
        || !slug.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    {
        let message = format!("{} is not an applet's slug", excerpt(&slug));
        return Err(Error::bad_input(message, format!("send {FORM}")).into());
    }
    let checked = check(&chat, message).await?;
    let Checked { conversation, text, picture } = &checked;
    let consent = match is_clicked {
        true => Consent::Click,
        false => prompt_limit::get_consent(conversation, &slug, text, picture.is_some()).await?,
    };
    queue(&chat, checked, Some(AppletSender { slug, consent }))
}
