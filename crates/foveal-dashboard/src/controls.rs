//! The routes that steer a run. Each responds with the new status.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use foveal_agent::Steering;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_web::{self as web, HttpResult};
use serde_json::{Value, json};

use crate::{Dashboard, Kind, LARGEST_BODY, allowlist};

const LONGEST_HINT: usize = 2000;
const BY_THE_USER: &str = "you asked for it on the dashboard";

impl Dashboard {
    pub(crate) fn steering(&self) -> Result<&Steering> {
        if self.kind == Kind::View || lock(&self.state).is_closed {
            return Err(Error::new(Code::Unsupported, "this run is over").hint("it can only be looked at"));
        }
        Ok(&self.steering)
    }

    /// Like `steering`, but only where the agent is foveal's own.
    pub(crate) fn steering_of_a_run(&self) -> Result<&Steering> {
        self.refuse_a_watch()?;
        self.steering_with_a_surface()
    }

    fn refuse_a_watch(&self) -> Result<()> {
        if self.kind == Kind::Watch {
            return Err(Error::new(Code::Unsupported, "a watched session's agent is not foveal's own")
                .hint("you can pause it, and take over"));
        }
        Ok(())
    }

    pub(crate) fn steering_with_a_surface(&self) -> Result<&Steering> {
        if self.kind == Kind::Proxy {
            return Err(Error::new(Code::Unsupported, "a proxy performs no actions of its own")
                .hint("it can pause, step and stop"));
        }
        self.steering()
    }

    pub(crate) fn status_response(&self) -> HttpResult {
        self.change(|_| {});
        let mut status = lock(&self.state).status();
        status["ok"] = true.into();
        Ok(web::json(&status))
    }
}

pub async fn pause(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    dashboard.steering()?.pause(BY_THE_USER);
    dashboard.status_response()
}

pub async fn unpause(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    if dashboard.steering()?.now().question.is_some() {
        return Err(Error::new(Code::Unsupported, "the agent waits for your answer")
            .hint("press Done, or post to /answer")
            .into());
    }
    dashboard.steering()?.resume();
    dashboard.status_response()
}

pub async fn step(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    dashboard.refuse_a_watch()?;
    dashboard.steering()?.step();
    dashboard.status_response()
}

pub async fn stop(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    dashboard.refuse_a_watch()?;
    dashboard.steering()?.stop(BY_THE_USER);
    dashboard.status_response()
}

pub async fn hint(State(dashboard): State<Arc<Dashboard>>, body: Body) -> HttpResult {
    let body = web::read_json(body, LARGEST_BODY).await?;
    let text =
        [&body, &body["text"], &body["hint"]].into_iter().find_map(Value::as_str).unwrap_or_default().trim();
    if text.is_empty() || text.chars().count() > LONGEST_HINT {
        let message = format!("a hint is a text of 1 to {LONGEST_HINT} characters");
        return Err(Error::bad_input(message, "send {\"text\": \"…\"}").into());
    }
    dashboard.steering_of_a_run()?.hint(text)?;
    dashboard.status_response()
}

pub async fn answer(State(dashboard): State<Arc<Dashboard>>, body: Body) -> HttpResult {
    let body = web::read_json(body, LARGEST_BODY).await?;
    let open = dashboard.steering()?.now().question.map(|it| it.id);
    let text = body["text"].as_str().map(str::trim).filter(|it| !it.is_empty()).unwrap_or("done");
    dashboard.session().await?.answer(body["id"].as_u64().or(open).unwrap_or(0), text.into()).await?;
    dashboard.status_response()
}

pub async fn approve(State(dashboard): State<Arc<Dashboard>>, body: Body) -> HttpResult {
    let body = web::read_json(body, LARGEST_BODY).await?;
    let (steering, id) = (dashboard.steering_of_a_run()?, &body["id"]);
    match (&body["each"], &body["approve"]) {
        (Value::Bool(is_on), Value::Null) => steering.approve_each(*is_on),
        (Value::Null, Value::Bool(approves)) if id.is_null() || id.is_u64() => {
            if !steering.decide(id.as_u64(), *approves) {
                return Err(Error::new(Code::Stale, "that action is not waiting")
                    .hint("`/state` has `pending`")
                    .into());
            }
        }
        _ => {
            let forms = format!("send {}, or {}", json!({"each": true}), json!({"approve": true, "id": 1}));
            return Err(Error::bad_input("the body is neither a setting nor a decision", forms).into());
        }
    }
    dashboard.status_response()
}

pub async fn allow_tools(State(dashboard): State<Arc<Dashboard>>, body: Body) -> HttpResult {
    let body = web::read_json(body, LARGEST_BODY).await?;
    let list = ["tools", "allowed_tools"].into_iter().find_map(|key| body.get(key)).unwrap_or(&body);
    let names: Vec<String> = serde_json::from_value(list.clone()).map_err(|_| {
        Error::bad_input("the body is not a list of names", "send [\"click\"], or {\"tools\": [\"click\"]}")
    })?;
    // A run's mode, and so its actions, are known once it has begun.
    dashboard.session().await?;
    let run = lock(&dashboard.state).run.clone().unwrap_or_default();
    dashboard.steering_of_a_run()?.switch(allowlist::only(&run, &names)?);
    dashboard.status_response()
}
