//! Takes the session's passwords out of a request, and for a model its credentials too.

use std::sync::Mutex;

use foveal_core::lock;
use foveal_core::secrets::{Credentials, Masker, masked_header, names_a_credential};
use foveal_protocol::results::Headers;

use super::headers::HeaderLines;
use super::log::Entry;

#[derive(Clone, Copy)]
pub struct Masking<'a> {
    pub passwords: &'a Mutex<Masker>,
    /// Whether cookies, authorization and tokens are masked too.
    pub hides_credentials: bool,
}

/// The masks for one request.
pub struct RequestMask<'a> {
    masking: Masking<'a>,
    credentials: Credentials,
    /// The names of the headers that the user has given to `open`.
    own_headers: &'a [String],
}

impl<'a> Masking<'a> {
    pub(super) fn for_request(self, entry: &Entry, own_headers: &'a [String]) -> RequestMask<'a> {
        let mut mask = RequestMask { masking: self, credentials: Credentials::default(), own_headers };
        for (name, value) in entry.request_headers.pairs().chain(entry.response_headers.pairs()) {
            if mask.hides(name) {
                mask.credentials.note_header(name, value);
            }
        }
        mask
    }
}

impl RequestMask<'_> {
    fn hides(&self, header: &str) -> bool {
        self.masking.hides_credentials
            && (names_a_credential(header) || self.own_headers.iter().any(|it| it == header))
    }

    pub fn text(&self, text: &str) -> String {
        let mut text = [text.to_owned()];
        lock(self.masking.passwords).mask_log(&mut text);
        let [mut text] = text;
        if self.masking.hides_credentials {
            self.credentials.mask(&mut text);
        }
        text
    }

    pub fn headers(&self, lines: &HeaderLines) -> Headers {
        let mut headers = lines.to_map();
        for (name, value) in &mut headers {
            *value = if self.hides(name) { masked_header(name, value) } else { self.text(value) };
        }
        headers
    }
}
