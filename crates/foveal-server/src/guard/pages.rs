//! The guard of a server with pages. The start URL carries the token once, and a cookie stands for it from then on.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use foveal_agent::report::THEME;
use foveal_core::error::{Code, Error, Result};

use super::{Door, has_token, has_token_in_url, is_local, is_same, random_word, values};
use crate::web::{self, Refusal};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";
/// A route that needs another value sets its own.
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
];
/// Without the token it can load no style sheet.
const LOCKED_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";
const LOCKED_PAGE: &str = include_str!("../../assets/locked.html");
const ONWARD_PAGE: &str = "<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=/\">";

struct Keys {
    token: Arc<str>,
    /// `NAME=VALUE`. Cookies ignore ports, so the name has the port, and the value is of use to no other server.
    cookie: String,
}

impl Door {
    /// `open` and `/health` need no token. A foreign Host or Origin is refused on all routes.
    pub async fn serve_pages(self, pages: Router, open: Router) -> Result<()> {
        let keys =
            Keys { token: self.token.clone(), cookie: format!("foveal_{}={}", self.port, random_word()?) };
        let missing = async || {
            Refusal::from(Error::new(Code::NotFound, "there is no such route").hint("the page is at /"))
        };
        let misused = async || {
            let error = Error::bad_input("this route takes another method", "the Allow header names it");
            Refusal(StatusCode::METHOD_NOT_ALLOWED, error)
        };
        let routes = pages
            .fallback(missing)
            .method_not_allowed_fallback(misused)
            .layer(middleware::from_fn_with_state(Arc::new(keys), admit))
            .route("/health", get(async || web::ok()))
            .layer(middleware::map_response(harden))
            .merge(open)
            .layer(middleware::from_fn(keep_local));
        self.listen(routes).await
    }
}

async fn keep_local(request: Request, next: Next) -> Response {
    if is_local(&request) {
        return next.run(request).await;
    }
    let error = Error::new(Code::Denied, "the Host or the Origin is not this server's own");
    Refusal::from(error.hint("reach it as 127.0.0.1 or localhost, and from no other page")).into_response()
}

async fn harden(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn admit(State(keys): State<Arc<Keys>>, request: Request, next: Next) -> Response {
    if has_token_in_url(&request, &keys.token) {
        let is_the_start = request.method() == Method::GET && request.uri().path() == "/";
        let response = match is_the_start {
            // A redirect would still count as the other site's, and come without the cookie.
            true if fetched(&request, "sec-fetch-site") == Some("cross-site") => {
                Html(ONWARD_PAGE).into_response()
            }
            true => Redirect::to("/").into_response(),
            false => next.run(request).await,
        };
        let cookie = format!("{}; Path=/; HttpOnly; SameSite=Strict", keys.cookie);
        return ([(header::SET_COOKIE, cookie)], response).into_response();
    }
    if has_token(&request, &keys.token) || has_cookie(&request, &keys.cookie) {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    if values(&request, header::ACCEPT).any(|it| it.contains("text/html")) {
        let page = Html(LOCKED_PAGE.replace("/* theme */", THEME));
        let policy = [(header::CONTENT_SECURITY_POLICY, LOCKED_POLICY)];
        return (StatusCode::UNAUTHORIZED, challenge, policy, page).into_response();
    }
    let hint = match ["/chat/completions", "/messages", "/responses"].contains(&request.uri().path()) {
        true => "a model's client needs a base URL that ends in /v1",
        false => "open the start URL, or send its token as `Authorization: Bearer TOKEN`",
    };
    let error = Error::new(Code::Denied, "the token is missing or wrong").hint(hint);
    (challenge, Refusal(StatusCode::UNAUTHORIZED, error)).into_response()
}

fn fetched<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    values(request, HeaderName::from_static(name)).next()
}

/// A page on another local port is of the same site, so its requests bring the cookie. It may only link here.
fn has_cookie(request: &Request, cookie: &str) -> bool {
    let is_own = matches!(fetched(request, "sec-fetch-site"), None | Some("same-origin" | "none"));
    let is_a_visit =
        request.method() == Method::GET && fetched(request, "sec-fetch-dest") == Some("document");
    let mut cookies = values(request, header::COOKIE).flat_map(|it| it.split(';'));
    (is_own || is_a_visit) && cookies.any(|given| is_same(given.trim(), cookie))
}
