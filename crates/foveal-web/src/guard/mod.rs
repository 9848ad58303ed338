//! Access control. A request must come from this machine and have the token, and the only web pages that may send
//! one are the server's own.

mod pages;

use std::borrow::Cow;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use foveal_core::error::{Error, Result};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use url::form_urlencoded;

pub use pages::{Routes, Visitor};

/// A port on loopback, with its token. All that is served through it is guarded.
pub struct GuardedListener {
    listener: TcpListener,
    port: u16,
    token: Arc<str>,
}

impl GuardedListener {
    /// Port 0 picks a free one.
    pub async fn open(port: u16) -> Result<Self> {
        let failed = |error| {
            Error::io(format!("listen on port {port}"), error).hint("give another --port; 0 picks a free one")
        };
        let token = token()?.into();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        Ok(Self { port: listener.local_addr().map_err(failed)?.port(), listener, token })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Returns the URL of a path, with the token in its query.
    pub fn url(&self, path: &str) -> String {
        let token: String = form_urlencoded::byte_serialize(self.token.as_bytes()).collect();
        format!("http://127.0.0.1:{}{path}?token={token}", self.port)
    }

    pub async fn serve(self, routes: Router) -> Result<()> {
        let guarded = routes.layer(middleware::from_fn_with_state(self.token.clone(), guard));
        self.listen(guarded).await
    }

    async fn listen(self, guarded: Router) -> Result<()> {
        // A stream's small events would otherwise wait for each other's acknowledgement.
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, guarded).await.map_err(|error| Error::io("serve HTTP", error))
    }
}

pub fn random_secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::io("make a token", error).hint("set FOVEAL_TOKEN"))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

fn token() -> Result<String> {
    let Some(given) = std::env::var_os("FOVEAL_TOKEN").filter(|it| !it.is_empty()) else {
        return random_secret();
    };
    given.into_string().ok().filter(|it| it.chars().all(|c| c.is_ascii_graphic())).ok_or_else(|| {
        Error::bad_input(
            "FOVEAL_TOKEN cannot be sent in a header",
            "use ASCII letters, digits and signs, with no spaces",
        )
    })
}

async fn guard(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    if !is_local(&request) {
        return (StatusCode::FORBIDDEN, "The Host or the Origin is not this server's own.\n").into_response();
    }
    if !has_token(&request, &token) {
        let advice = "Send the token of the start URL, as `Authorization: Bearer TOKEN` or `?token=TOKEN`.\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response();
    }
    next.run(request).await
}

fn values(request: &Request, name: HeaderName) -> impl Iterator<Item = &str> {
    request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or_default())
}

/// A foreign Host is how DNS rebinding looks. The port may be any, since a tunnel changes it.
fn is_local(request: &Request) -> bool {
    let [host] = values(request, header::HOST).collect::<Vec<_>>()[..] else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |it| it.0);
    let own_origin = format!("http://{host}");
    ["127.0.0.1", "localhost"].iter().any(|local| name.eq_ignore_ascii_case(local))
        && values(request, header::ORIGIN).all(|origin| origin.eq_ignore_ascii_case(&own_origin))
}

fn has_token(request: &Request, token: &str) -> bool {
    let mut headers = values(request, header::AUTHORIZATION).filter_map(|value| value.split_once(' '));
    headers.any(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && secrets_match(given.trim(), token))
        || tokens_in_url(request).any(|given| secrets_match(&given, token))
}

fn tokens_in_url(request: &Request) -> impl Iterator<Item = Cow<'_, str>> {
    let query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    query.filter(|(name, _)| name == "token").map(|(_, given)| given)
}

pub fn secrets_match(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}
