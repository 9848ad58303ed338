//! The two pages, `/` and `/canvas`, and the files that they load. They are public, and hold nothing of the run.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Extension, State};
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse};
use foveal_core::lock;
use foveal_web::guard::Visitor;
use foveal_web::{self as web, HttpResult, with_title};
use include_dir::{Dir, include_dir};

use crate::{Dashboard, turns};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/dashboard");

pub fn files<S: Clone + Send + Sync + 'static>() -> Router<S> {
    web::shared_files(foveal_agent::report::THEME).merge(web::files("/assets/dashboard", &ASSETS))
}

pub async fn home(
    State(dashboard): State<Arc<Dashboard>>,
    Extension(visitor): Extension<Visitor>,
) -> Html<String> {
    let page = with_title(include_str!("../assets/dashboard/index.html"));
    visitor.page(&page.replace("{kind}", dashboard.kind.name()))
}

/// Its script fetches the picture. Only a visitor who is signed in learns from the status whether a turn has one.
pub async fn canvas(
    State(dashboard): State<Arc<Dashboard>>,
    Extension(visitor): Extension<Visitor>,
    uri: Uri,
) -> HttpResult {
    let mut query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let asked = query.find(|(key, _)| key == "turn").map(|(_, it)| turns::number_in(&it)).transpose()?;
    let lacks_a_picture = |number| {
        lock(&dashboard.state).folder.as_ref().and_then(|it| turns::picture_in(it, number)).is_none()
    };
    let is_missing = visitor.is_signed_in() && asked.is_some_and(lacks_a_picture);
    let status = if is_missing { StatusCode::NOT_FOUND } else { StatusCode::OK };
    Ok((status, visitor.page(&with_title(include_str!("../assets/dashboard/canvas.html")))).into_response())
}
