//! The guard of a server with pages. It sets no cookie, because a browser sends a cookie to every port of a host.
//!
//! The start URL's page is given a key that works as the token does, until the process ends. The page keeps it in
//! `localStorage`, which is bound to the port, and sends it with each request (`assets/key.js`).

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use foveal_core::error::{Code, Error, Result};

use super::{GuardedListener, has_token, is_local, random_secret, tokens_in_url, values};
use crate::HttpError;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self' blob:; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";
/// A route that needs another value sets its own.
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
];
const LOCKED_PAGE: &str = include_str!("../../assets/locked.html");

/// The routes of a server with pages.
pub struct Routes {
    /// Routes that a browser loads without the key: scripts, styles, and pages that hold no data.
    pub public: Router,
    /// These need the token or the key.
    pub guarded: Router,
}

impl Routes {
    pub fn merge(self, other: Self) -> Self {
        Self { public: self.public.merge(other.public), guarded: self.guarded.merge(other.guarded) }
    }
}

/// Who sent a request. Every request to `Routes` has one as an extension.
#[derive(Clone)]
pub struct Visitor {
    /// Present if the request had the token or the key.
    key: Option<Arc<str>>,
}

impl Visitor {
    pub fn is_signed_in(&self) -> bool {
        self.key.is_some()
    }

    /// Fills in a page's `{key}`, which is left empty for a visitor who is not signed in.
    pub fn page(&self, html: &str) -> Html<String> {
        Html(html.replace("{key}", self.key.as_deref().unwrap_or_default()))
    }
}

#[derive(Clone)]
struct Credentials {
    token: Arc<str>,
    /// A browser's storage outlives the server, so it gets this in place of a token that may be used again.
    key: Arc<str>,
}

impl GuardedListener {
    /// `open` is served as it is, with no token. A foreign Host or Origin is refused on all routes.
    pub async fn serve_pages(self, Routes { public, guarded }: Routes, open: Router) -> Result<()> {
        let credentials = Credentials { token: self.token.clone(), key: random_secret()?.into() };
        let missing = async || {
            HttpError::from(Error::new(Code::NotFound, "there is no such route").hint("the page is at /"))
        };
        let wrong_method = async || {
            let error = Error::bad_input("this route takes another method", "the Allow header names it");
            HttpError(StatusCode::METHOD_NOT_ALLOWED, error)
        };
        let routes = guarded
            .route("/signed-in", get(async || crate::ok()))
            .fallback(missing)
            .method_not_allowed_fallback(wrong_method)
            .layer(middleware::from_fn(crate::socket::upgrade_streams))
            .layer(middleware::from_fn(require_sign_in))
            .merge(public.method_not_allowed_fallback(wrong_method))
            .layer(middleware::from_fn_with_state(credentials, identify))
            .route("/health", get(async || crate::ok()))
            .layer(middleware::map_response(add_security_headers))
            .merge(open)
            .layer(middleware::from_fn(require_local));
        self.listen(routes).await
    }
}

async fn require_local(request: Request, next: Next) -> Response {
    if is_local(&request) {
        return next.run(request).await;
    }
    let error = Error::new(Code::Denied, "the Host or the Origin is not this server's own");
    HttpError::from(error.hint("reach it as 127.0.0.1 or localhost, and from no other page")).into_response()
}

async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// A URL with a wrong token is refused even if its route is public, so an old start URL leads to the locked page.
async fn identify(State(credentials): State<Credentials>, mut request: Request, next: Next) -> Response {
    let Credentials { token, key } = credentials;
    let is_signed_in = has_token(&request, &token) || has_token(&request, &key);
    if !is_signed_in && tokens_in_url(&request).next().is_some() {
        return unauthorized(&request);
    }
    request.extensions_mut().insert(Visitor { key: is_signed_in.then_some(key) });
    next.run(request).await
}

async fn require_sign_in(request: Request, next: Next) -> Response {
    if request.extensions().get().is_some_and(Visitor::is_signed_in) {
        return next.run(request).await;
    }
    unauthorized(&request)
}

fn unauthorized(request: &Request) -> Response {
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    if values(request, header::ACCEPT).any(|it| it.contains("text/html")) {
        return (StatusCode::UNAUTHORIZED, challenge, Html(LOCKED_PAGE)).into_response();
    }
    let hint = match ["/chat/completions", "/messages", "/responses"].contains(&request.uri().path()) {
        true => "a model's client needs a base URL that ends in /v1",
        false => "open the start URL, or send its token as `Authorization: Bearer TOKEN`",
    };
    let error = Error::new(Code::Denied, "the token is missing or wrong").hint(hint);
    (challenge, HttpError(StatusCode::UNAUTHORIZED, error)).into_response()
}
