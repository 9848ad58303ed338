//! The two pages, `/` and `/canvas`, and the files that they load.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse};
use foveal_core::lock;

use super::{Dashboard, turns};
use crate::web::{self, Answer, assets, titled};

pub fn files<S: Clone + Send + Sync + 'static>() -> Router<S> {
    web::shared_files().merge(web::files(assets![
        "dashboard/api.js",
        "dashboard/banner.js",
        "dashboard/canvas.css",
        "dashboard/canvas.js",
        "dashboard/controls.js",
        "dashboard/crop.js",
        "dashboard/layout.css",
        "dashboard/main.js",
        "dashboard/panes.css",
        "dashboard/panes.js",
        "dashboard/parts.css",
        "dashboard/preview.js",
        "dashboard/store.js",
        "dashboard/takeover.js",
        "dashboard/timeline.css",
        "dashboard/timeline.js",
    ]))
}

pub async fn home(State(dashboard): State<Arc<Dashboard>>) -> Html<String> {
    Html(titled(include_str!("../../assets/dashboard/index.html")).replace("{kind}", dashboard.kind.word()))
}

/// Its picture is the record's own file, and is there without any script.
pub async fn canvas(State(dashboard): State<Arc<Dashboard>>, uri: Uri) -> Answer {
    let mut query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let asked = query.find(|(key, _)| key == "turn").map(|(_, it)| turns::number_in(&it)).transpose()?;
    let board = lock(&dashboard.board);
    let has_picture =
        |&number: &u32| board.folder.as_ref().and_then(|it| turns::picture_in(it, number)).is_some();
    let (status, content) = match (asked.or(board.pictured).filter(has_picture), asked) {
        (Some(number), _) => (
            StatusCode::OK,
            format!(
                r#"<img src="/turn/{number}/screenshot" alt="The picture of turn {number}" data-turn="{number}">"#
            ),
        ),
        (None, Some(number)) => {
            (StatusCode::NOT_FOUND, format!(r#"<p class="empty">Turn {number} has no picture.</p>"#))
        }
        (None, None) => (StatusCode::OK, r#"<p class="empty">The model has had no picture yet.</p>"#.into()),
    };
    let page = titled(include_str!("../../assets/dashboard/canvas.html")).replace("{content}", &content);
    Ok((status, Html(page)).into_response())
}
