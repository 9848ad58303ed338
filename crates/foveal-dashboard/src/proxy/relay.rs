//! Passes a response on as it comes. Each chunk is read first, so a reply's heat is waiting before the client has it.

use std::io;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;
use foveal_core::error::{Code, Error};
use foveal_model::http::NetworkError;
use foveal_model::{ReplyError, StreamAccumulator, error_message_in};
use futures_util::stream;

use super::decompress::Decompressor;
use super::exchange::Exchange;
use super::headers;

const LONGEST_ERROR: usize = 64 << 10;

pub fn pass_on(response: reqwest::Response, exchange: Option<Exchange>) -> Response {
    let (status, headers) = (response.status(), headers::for_client(response.headers()));
    let tap = exchange.map(|exchange| ReplyTap::new(exchange, status, response.headers()));
    let chunks = stream::unfold(Some((response, tap)), async |state| {
        let (mut response, mut tap) = state?;
        let cause = match response.chunk().await {
            Ok(Some(chunk)) => {
                tap.iter_mut().for_each(|tap| tap.on_chunk(&chunk));
                return Some((Ok::<Bytes, _>(chunk), Some((response, tap))));
            }
            Ok(None) if tap.as_mut().is_none_or(ReplyTap::end) => return None,
            Ok(None) => "its connection closed".into(),
            Err(error) => NetworkError::from(error).message,
        };
        tap.iter_mut().for_each(|tap| tap.fail(format!("the reply broke off: {cause}")));
        // An error closes the connection at once, so what came before it must be let out first.
        tokio::task::yield_now().await;
        Some((Err(io::Error::other(cause)), None))
    });
    let mut passed = Response::new(Body::from_stream(chunks));
    (*passed.status_mut(), *passed.headers_mut()) = (status, headers);
    passed
}

/// The proxy's own reading of a chat completion. Whatever goes wrong with it, the bytes pass.
struct ReplyTap {
    exchange: Exchange,
    status: StatusCode,
    decompressor: Decompressor,
    reply: StreamAccumulator,
    error_body: Vec<u8>,
    /// The bytes left of a declared length. The stream is not polled after the last of them.
    left: Option<usize>,
    /// Only the closing of the connection ends the body, so a drop looks like an end.
    is_unframed: bool,
}

impl ReplyTap {
    fn new(exchange: Exchange, status: StatusCode, given: &HeaderMap) -> Self {
        let left = given.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
        Self {
            reply: StreamAccumulator::new(exchange.api),
            exchange,
            status,
            decompressor: Decompressor::new(headers::listed(given, header::CONTENT_ENCODING)),
            error_body: Vec::new(),
            left,
            is_unframed: left.is_none() && !given.contains_key(header::TRANSFER_ENCODING),
        }
    }

    fn on_chunk(&mut self, chunk: &[u8]) {
        if self.exchange.is_over() {
            return;
        }
        match self.decompressor.push(chunk) {
            Ok(plain) if self.status.is_success() => self.parse(Some(&plain)),
            Ok(plain) if self.error_body.len() < LONGEST_ERROR => self.error_body.extend(plain),
            Err(error) if self.status.is_success() => self.exchange.mark_unreadable(&error.to_string()),
            _ => {}
        }
        self.left = self.left.map(|left| left.saturating_sub(chunk.len()));
        if self.left == Some(0) {
            self.end();
        }
    }

    fn parse(&mut self, bytes: Option<&[u8]>) {
        match self.reply.push(bytes, &mut |delta| self.exchange.on_delta(delta)) {
            Err(ReplyError::Failed(text)) => self.fail(format!("the reply failed: {text}")),
            Err(ReplyError::Unreadable(why)) => self.exchange.mark_unreadable(why),
            Ok(()) if self.reply.has_ended() => {
                // Tokens are counted after the reply's end, and a client need not wait for that.
                self.exchange.answer(self.reply.answer());
                if self.reply.is_closed() {
                    self.exchange.finish();
                }
            }
            Ok(()) if self.reply.is_closed() => self.exchange.mark_unreadable("it is not a chat completion"),
            Ok(()) => {}
        }
    }

    /// Handles the end of the body. Returns false if the connection was dropped.
    fn end(&mut self) -> bool {
        if !self.status.is_success() || self.exchange.is_over() {
            return true;
        }
        self.parse(None);
        if self.reply.has_ended() {
            self.exchange.finish();
            return true;
        }
        self.fail("the reply broke off: its stream ended before it did".into());
        !(self.is_unframed && self.reply.is_stream() && !self.reply.is_closed())
    }

    fn fail(&mut self, message: String) {
        if self.status.is_success() {
            self.exchange.fail(Error::new(Code::ModelError, message));
        }
    }
}

impl Drop for ReplyTap {
    fn drop(&mut self) {
        if !self.status.is_success() {
            let message =
                format!("the upstream answered {}: {}", self.status, error_message_in(&self.error_body));
            self.exchange.fail(Error::new(Code::ModelError, message.trim_end_matches([':', ' '])));
        }
    }
}
