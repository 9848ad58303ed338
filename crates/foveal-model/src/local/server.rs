//! A llama-server that only this foveal can use, and that ends when it does.

use std::fs;
use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use clap::ValueEnum;
use foveal_core::error::{Code, Error, Result};
use foveal_os::{Environment, Program, ReservedPort, Supervised};
use tempfile::TempPath;
use url::Url;

use super::Weights;
use crate::api::Api;
use crate::endpoint::{ANY_SERVER_KEY, Endpoint, Key};
use crate::http;
use crate::provider::Provider;

/// The key is passed in a variable, since any user can read a command line.
const KEY_VARIABLE: &str = "LLAMA_API_KEY";
const RECHECK: Duration = Duration::from_millis(50);
const HEALTH_TIMEOUT: Duration = Duration::from_secs(2);
const DYING_RECHECKS: u32 = 10;
const LOG_LINES: usize = 8;

pub(crate) struct Server {
    process: Supervised,
    root: Url,
    key: String,
    log: TempPath,
    _port: ReservedPort,
}

impl Server {
    pub(super) fn start(
        program: &Path,
        weights: &Weights,
        context: u32,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| Error::io(format!("start {}", program.display()), error);
        let port = ReservedPort::new().map_err(|error| failed(&error))?;
        let address = port.address();
        let root = Url::parse(&format!("http://{address}")).map_err(|error| failed(&error))?;
        let mut random = [0; 24];
        getrandom::fill(&mut random).map_err(|error| failed(&error))?;
        let key = BASE64_URL_SAFE_NO_PAD.encode(random);
        let log = tempfile::Builder::new().prefix("llama-server-").suffix(".log").tempfile_in(folder);
        let log = log.map_err(|error| failed(&error))?.into_temp_path();

        // One slot, or the window would be shared among several. Older builds need --jinja for tools.
        let mut words = vec![program.display().to_string(), "--jinja".into()];
        for (flag, value) in [
            ("--model", weights.model.display().to_string()),
            ("--host", address.ip().to_string()),
            ("--port", address.port().to_string()),
            ("--ctx-size", context.to_string()),
            ("--parallel", "1".into()),
        ] {
            words.extend([flag.into(), value]);
        }
        words.extend(weights.projector.iter().flat_map(|it| ["--mmproj".into(), it.display().to_string()]));
        let others = Provider::value_variants().iter().flat_map(|it| it.key_variables()).copied();
        let others: Vec<&str> = others.chain([ANY_SERVER_KEY, "HF_TOKEN"]).collect();
        let environment = environment.without(&others).with([(KEY_VARIABLE, key.as_str())]);
        let process =
            Supervised::start(&Program { words, environment, folder: folder.into(), log: log.to_path_buf() });
        Ok(Self { process: process.map_err(|error| failed(&error))?, root, key, log, _port: port })
    }

    pub fn endpoint(&self) -> Endpoint {
        let key = Key { variable: KEY_VARIABLE, value: self.key.clone() };
        Endpoint::new(
            Some(Provider::LlamaCpp),
            Api::OpenAi,
            vec![http::join_path(&self.root, "v1")],
            Some(key),
        )
    }

    /// Waits until the server is ready. Its /health is 503 while the model loads.
    pub(super) async fn ready(&self, limit: Duration) -> Result<()> {
        let client = http::client(&self.root, http::within_origin())?;
        let watch = async {
            loop {
                let health =
                    client.get(http::join_path(&self.root, "health")).timeout(HEALTH_TIMEOUT).send().await;
                match self.exit_error() {
                    Some(exit_error) => return Err(exit_error),
                    None if health.is_ok_and(|it| it.status().is_success()) => return Ok(()),
                    None => tokio::time::sleep(RECHECK).await,
                }
            }
        };
        let Ok(outcome) = tokio::time::timeout(limit, watch).await else {
            let message =
                format!("llama-server was not ready in {} s{}", limit.as_secs_f64(), self.log_end());
            self.process.end().await;
            return Err(Error::new(Code::ModelError, message)
                .hint("if it is only slow, give a longer --model-timeout"));
        };
        outcome
    }

    /// Waits briefly for an exit, since a dying server's connections close a moment before its end is known.
    pub async fn exit_error_soon(&self) -> Option<Error> {
        for _ in 0..DYING_RECHECKS {
            if self.process.is_running() {
                tokio::time::sleep(RECHECK).await;
            }
        }
        self.exit_error()
    }

    /// Returns an error that describes the server's exit, or `None` while it runs.
    fn exit_error(&self) -> Option<Error> {
        let message =
            format!("llama-server ended with status {}{}", self.process.exit_code()?, self.log_end());
        let hint =
            "if it does not know the model, update llama.cpp; if memory ran out, give a smaller --context";
        Some(Error::new(Code::ModelError, message).hint(hint))
    }

    fn log_end(&self) -> String {
        let (log, endpoint) = (fs::read(&self.log).unwrap_or_default(), self.endpoint());
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(LOG_LINES)..].iter();
        let last: String = last.map(|line| format!("\n{}", endpoint.quote(line))).collect();
        if last.is_empty() { last } else { format!("; its log ends:{last}") }
    }

    pub async fn stop(self) {
        self.process.end().await;
    }
}
