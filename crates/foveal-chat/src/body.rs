//! A request's JSON body, which may hold an image.

use axum::body::Body;
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::shortened;
use foveal_web::body::read_bytes;
use serde::de::DeserializeOwned;

/// The largest image in base64, with room for line breaks and a prompt.
const LARGEST_BODY: usize = 16 << 20;

/// Parses a body, where an empty one counts as `{}`. `form` is the example shown in errors.
pub async fn read_body<T: DeserializeOwned>(body: Body, form: &str) -> Result<T> {
    let bytes = read_bytes(body, LARGEST_BODY).await?.ok_or_else(|| {
        Error::new(Code::TooLarge, "the message is too large: an image may have 10 MB, and a prompt 1 MB")
            .hint("shrink the image, or send it as a JPEG")
    })?;
    let text = if bytes.trim_ascii().is_empty() { b"{}" } else { bytes.trim_ascii() };
    let wrong = |cause: String| {
        let cause = shortened(&cause, 200);
        Error::bad_input(
            format!("the body is not the JSON that this route takes: {cause}"),
            format!("send {form}"),
        )
    };
    match text.starts_with(b"{") {
        true => serde_json::from_slice(text).map_err(|error| wrong(error.to_string())),
        false => Err(wrong("it is not an object".into())),
    }
}
