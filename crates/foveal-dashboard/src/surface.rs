//! The routes that reach the run's surface: its preview, its crop, and the user's own input.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::response::IntoResponse;
use foveal_agent::RunSession;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_protocol::command::Command;
use foveal_web::{self as web, HttpResult};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{Dashboard, LARGEST_BODY};

const LONGEST_START: Duration = Duration::from_secs(30);
const SESSION_RECHECK: Duration = Duration::from_millis(25);

impl Dashboard {
    /// The page opens before the run has its surface, so this waits for that.
    pub(crate) async fn session(&self) -> Result<Arc<RunSession>> {
        let taken = async {
            loop {
                self.steering_with_a_surface()?;
                if let Some(session) = lock(&self.state).session.clone() {
                    return Ok(session);
                }
                tokio::time::sleep(SESSION_RECHECK).await;
            }
        };
        let late = || {
            Error::new(Code::Unavailable, "the run has no surface yet").hint("try again when it has begun")
        };
        timeout(LONGEST_START, taken).await.unwrap_or_else(|_| Err(late()))
    }
}

pub async fn preview(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    let preview = dashboard.session().await?.preview().await?;
    let clip = preview.clip.map(|side| side.to_string()).join(",");
    Ok(([("content-type", "image/png"), ("x-foveal-clip", &clip)], preview.png).into_response())
}

pub async fn tabs(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    Ok(web::json(&json!({"tabs": dashboard.session().await?.tabs().await})))
}

pub async fn crop(State(dashboard): State<Arc<Dashboard>>, body: Body) -> HttpResult {
    let region = region_in(&web::read_json(body, LARGEST_BODY).await?)?;
    dashboard.steering_of_a_run()?;
    let notice = dashboard.session().await?.choose_crop(region, &dashboard.steering).await?;
    dashboard.change(|state| state.note_crop(notice));
    dashboard.status_response()
}

/// Parses a crop, rounded to the whole units in which it is shown and stored.
fn region_in(body: &Value) -> Result<Option<Rect>> {
    let sides = match body.get("crop").unwrap_or(body) {
        Value::Null => return Ok(None),
        Value::Object(keys) if keys.is_empty() => return Ok(None),
        Value::Object(keys) => {
            let either = |long: &str, short: &str| keys.get(long).or(keys.get(short));
            json!([keys.get("x"), keys.get("y"), either("width", "w"), either("height", "h")])
        }
        other => other.clone(),
    };
    let sides: [f64; 4] = serde_json::from_value(sides).map_err(|_| {
        Error::bad_input(
            "the body is not a rectangle",
            "send {x, y, width, height}, [x, y, width, height] or null",
        )
    })?;
    Ok(Some(sides.map(f64::round).into()))
}

pub async fn input(State(dashboard): State<Arc<Dashboard>>, body: Body) -> HttpResult {
    use Command::{Click, Drag, Press, Scroll, Tab, Type};
    // The parser's own message would repeat what was typed.
    let command = serde_json::from_value(web::read_json(body, LARGEST_BODY).await?).ok();
    let command =
        command.filter(|it| matches!(it, Click(_) | Drag(_) | Press(_) | Scroll(_) | Tab(_) | Type(_)));
    let command = command.ok_or_else(|| {
        let example = json!({"click": {"x": 120, "y": 80}});
        Error::bad_input(
            "the body is not a click, drag, scroll, type, press or tab step",
            format!("send {example}"),
        )
    })?;
    command.validate()?;
    dashboard.session().await?.take_over(command, &dashboard.steering).await?;
    dashboard.status_response()
}
