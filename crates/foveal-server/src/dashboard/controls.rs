//! The routes that steer. Each answers with how things stand afterwards.

use std::sync::Arc;

use axum::extract::State;
use foveal_agent::Steering;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;

use super::{Dashboard, Kind};
use crate::web::{self, Answer};

impl Dashboard {
    pub(super) fn steering(&self) -> Result<&Steering> {
        if self.kind == Kind::View || lock(&self.board).is_closed {
            return Err(Error::new(Code::Unsupported, "this run is over").hint("it can only be looked at"));
        }
        Ok(&self.steering)
    }

    pub(super) fn standing(&self) -> Answer {
        self.change(|_| {});
        let mut status = lock(&self.board).status();
        status["ok"] = true.into();
        Ok(web::json(&status))
    }
}

pub async fn pause(State(dashboard): State<Arc<Dashboard>>) -> Answer {
    dashboard.steering()?.pause("you asked for it on the dashboard");
    dashboard.standing()
}

pub async fn unpause(State(dashboard): State<Arc<Dashboard>>) -> Answer {
    dashboard.steering()?.resume();
    dashboard.standing()
}

pub async fn step(State(dashboard): State<Arc<Dashboard>>) -> Answer {
    dashboard.steering()?.step();
    dashboard.standing()
}

pub async fn stop(State(dashboard): State<Arc<Dashboard>>) -> Answer {
    dashboard.steering()?.stop("you asked for it on the dashboard");
    dashboard.standing()
}
