//! Asks a server what it serves: the model's name, and its window.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use reqwest::Client;
use serde_json::Value;
use url::Url;

use crate::api::beside_v1;
use crate::endpoint::Endpoint;
use crate::http::{display_url, join_path};
use crate::partial::{items_of, text_of};
use crate::provider::Provider;
use crate::receive::Body;
use crate::request_error::RequestError;

const LONGEST_SILENCE: Duration = Duration::from_secs(15);
const MOST_NAMED: usize = 12;

pub(crate) struct ListedModel {
    pub name: String,
    pub context: Option<u32>,
    is_loaded: bool,
}

impl ListedModel {
    fn of(entry: &Value) -> Option<Self> {
        let name = entry["id"].as_str().or(entry["name"].as_str())?;
        // These are the keys of vLLM, LM Studio, Ollama and llama-server.
        let windows = [
            &entry["max_model_len"],
            &entry["loaded_context_length"],
            &entry["context_length"],
            &entry["meta"]["n_ctx"],
        ];
        let is_loaded =
            entry["state"] == "loaded" || entry["status"]["value"] == "loaded" || entry["size_vram"].is_u64();
        let can_chat =
            !name.to_lowercase().contains("embed") && !text_of(&entry["type"]).starts_with("embed");
        can_chat.then(|| Self { name: name.into(), context: windows.into_iter().find_map(window), is_loaded })
    }
}

fn window(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok().filter(|&tokens| tokens > 0)
}

pub(crate) struct Lister<'a> {
    pub client: &'a Client,
    pub endpoint: &'a Endpoint,
    pub silence: Duration,
}

impl Lister<'_> {
    /// Returns the first base that lists models, and the wanted model there, or else its only one.
    pub async fn find(&self, wanted: Option<&str>) -> Result<(Option<Url>, ListedModel)> {
        let mut failures = Vec::new();
        for base in &self.endpoint.bases {
            match self.models(base).await {
                Ok(models) => return Ok((Some(base.clone()), self.pick(models, wanted, base).await?)),
                Err(failure) => failures.push((failure, base)),
            }
        }
        let is_absent = |failure: &RequestError| matches!(failure, RequestError::Unreachable(..));
        let is_unlisted =
            |failure: &RequestError| matches!(failure, RequestError::Refused(it) if it.is_about_path());
        let first = &self.endpoint.bases[0];
        let others: Vec<String> =
            self.endpoint.bases.iter().filter(|it| it.origin() != first.origin()).map(display_url).collect();
        // A server need not list its models. But with several ports to try, only a list tells the right one.
        if let Some(name) = wanted.filter(|_| others.is_empty() && is_unlisted(&failures[0].0)) {
            return Ok((None, ListedModel { name: name.into(), context: None, is_loaded: false }));
        }
        let (failure, base) =
            failures.iter().find(|(failure, _)| !is_absent(failure)).unwrap_or(&failures[0]);
        let error = failure.explain(self.endpoint, base);
        Err(match failure {
            _ if is_absent(failure) && !others.is_empty() => {
                Error { message: format!("{}; nor {}", error.message, others.join(", ")), ..error }
            }
            _ if is_unlisted(failure) && wanted.is_none() => {
                let hint = format!("it lists no models there: give --model, and {}", error.hint);
                error.hint(hint)
            }
            _ => error,
        })
    }

    pub async fn has_ollamas_routes(&self) -> bool {
        self.get_own(&self.endpoint.bases[0], "api/ps").await.get("models").is_some()
    }

    pub async fn is_llama_cpp(&self) -> bool {
        let listed = self.get(join_path(&self.endpoint.bases[0], "models")).await;
        listed.is_ok_and(|it| it["data"][0]["owned_by"] == "llamacpp")
    }

    async fn get(&self, url: Url) -> Result<Value, RequestError> {
        Body::of(self.endpoint.authorize(self.client.get(url)), self.silence.min(LONGEST_SILENCE))
            .await?
            .json()
            .await
    }

    /// Gets one of the server's own routes. Returns null if an older server lacks it.
    async fn get_own(&self, base: &Url, path: &str) -> Value {
        self.get(beside_v1(base, path)).await.unwrap_or_default()
    }

    async fn models(&self, base: &Url) -> Result<Vec<ListedModel>, RequestError> {
        let list = self.get(join_path(base, "models")).await?;
        // Ollama's `data` is null when it has no models.
        let entries = list
            .get("data")
            .or(list.get("models"))
            .ok_or_else(|| RequestError::Unreadable(list.to_string()))?;
        let mut models: Vec<ListedModel> = items_of(entries).iter().filter_map(ListedModel::of).collect();
        // These two list all that is on the disk, and tell elsewhere what is loaded.
        let more = match self.endpoint.provider {
            Some(Provider::LmStudio) => self.get_own(base, "api/v0/models").await.get("data").cloned(),
            Some(Provider::Ollama) => self.get_own(base, "api/ps").await.get("models").cloned(),
            _ => None,
        };
        for loaded in more.iter().flat_map(items_of).filter_map(ListedModel::of).filter(|it| it.is_loaded) {
            models.retain(|it| it.name != loaded.name);
            models.push(loaded);
        }
        Ok(models)
    }

    async fn pick(
        &self,
        mut models: Vec<ListedModel>,
        wanted: Option<&str>,
        base: &Url,
    ) -> Result<ListedModel> {
        let mut served = if let Some(name) = wanted {
            let listed =
                models.iter().find(|it| it.name == name || it.name.strip_suffix(":latest") == Some(name));
            ListedModel { name: name.into(), context: listed.and_then(|it| it.context), is_loaded: false }
        } else {
            if models.iter().any(|it| it.is_loaded) {
                models.retain(|it| it.is_loaded);
            }
            if models.len() != 1 {
                return Err(self.not_one_model_error(&models, base));
            }
            models.remove(0)
        };
        if served.context.is_none() && self.endpoint.provider == Some(Provider::LlamaCpp) {
            served.context =
                window(&self.get_own(base, "props").await["default_generation_settings"]["n_ctx"]);
        }
        Ok(served)
    }

    fn not_one_model_error(&self, models: &[ListedModel], base: &Url) -> Error {
        if models.is_empty() {
            return Error::new(Code::Unavailable, format!("{} has no model to chat with", display_url(base)))
                .hint("load one there, or name one with --model");
        }
        let names: Vec<&str> = models.iter().take(MOST_NAMED).map(|it| it.name.as_str()).collect();
        let more = if models.len() > MOST_NAMED { ", …" } else { "" };
        Error::bad_input(
            format!("{} has {} models", display_url(base), models.len()),
            format!("choose one with --model: {}{more}", self.endpoint.quote(&names.join(", "))),
        )
    }
}
