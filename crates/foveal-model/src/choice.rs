//! Chooses a model from the flags, then the environment's variables, then the config file.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::{ValueEnum, value_parser};
use foveal_core::error::{Code, Error, Result};
use foveal_os::Environment;

use crate::api::Api;
use crate::config;
use crate::endpoint::{Endpoint, without_credentials};
use crate::provider::Provider;
use crate::setup::{Setup, Source};
use crate::vision::{Coords, VisionProfile};

const LOCAL: &str = "local";

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Choice {
    /// A service or a server that foveal knows [env: FOVEAL_PROVIDER]
    #[arg(long, help_heading = "Model", ignore_case = true, value_name = "NAME")]
    pub provider: Option<Provider>,
    /// The server's address, such as http://localhost:1234/v1 [env: FOVEAL_BASE_URL]
    #[arg(long, help_heading = "Model", value_name = "URL")]
    pub base_url: Option<String>,
    /// The model's name on that server, or `local` to download and run a small one [env: FOVEAL_MODEL]
    #[arg(long, help_heading = "Model", value_name = "NAME")]
    pub model: Option<String>,
    /// Run the model and projector (GGUF files) in this folder, on llama-server
    #[arg(long, help_heading = "Model", value_name = "DIR")]
    pub model_dir: Option<PathBuf>,
    /// What the server at --base-url speaks [default: a provider's own, or else openai]
    #[arg(long, help_heading = "Model", ignore_case = true)]
    pub api: Option<Api>,
    /// A YAML file of these flags [default: config.yaml in FOVEAL_HOME]
    #[arg(long, help_heading = "Model", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The model's window, in tokens, which prompts are kept within
    #[arg(long, help_heading = "Model", value_name = "N", value_parser = value_parser!(u32).range(256..))]
    pub context: Option<u32>,
    /// What the model's coordinates mean [default: by its family]
    #[arg(long, help_heading = "Model", ignore_case = true)]
    pub coords: Option<Coords>,
    /// The longest reply, thinking included
    #[arg(long, help_heading = "Model", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_reply_tokens: Option<u32>,
    /// From 0 to 2 [default: the server's own]
    #[arg(long, help_heading = "Model", value_name = "T", value_parser = temperature)]
    pub temperature: Option<f64>,
    /// How long the server may be silent [default: 300]
    #[arg(long, help_heading = "Model", value_name = "SECONDS", value_parser = seconds)]
    pub model_timeout: Option<f64>,
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=2.0).contains(it)).ok_or("expected a number from 0 to 2")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&it| it > 0.0 && it <= 86_400.0)
        .ok_or("expected seconds, over 0 and up to 86400")
}

impl Choice {
    /// Combines the flags with the variables and the config file. It contacts no server.
    pub fn resolve(&self, home: &Path) -> Result<Setup> {
        self.resolve_in(home, Environment::current())
    }

    /// Like [`Self::resolve`], for a model that is to get its vendor's computer tool, which only the vendor's API has.
    pub fn resolve_for_a_computer_tool(&self, home: &Path) -> Result<Setup> {
        let usual = self.resolve(home)?;
        let choice = usual.choice();
        let vendors = match choice.provider {
            Some(Provider::OpenAi) => Some(Api::Responses),
            Some(Provider::Gemini) => Some(Api::Gemini),
            None => choice.model.as_deref().and_then(|it| VisionProfile::of(it, None).vendors_api()),
            Some(_) => None,
        };
        match choice.api.or(usual.api().filter(|it| it.is_a_vendors())).or(vendors) {
            Some(api) if api.is_a_vendors() && !usual.is_local() => {
                Self { api: Some(api), ..self.clone() }.resolve(home)
            }
            _ => Err(Error::bad_input(
                "--mode native needs the API of Anthropic, OpenAI or Gemini",
                "give that --provider, or --api anthropic, responses or gemini; or choose another mode",
            )),
        }
    }

    pub fn resolve_in(&self, home: &Path, environment: Environment) -> Result<Setup> {
        let file = config::read(self.config.as_deref(), home)?;
        let choice = self
            .clone()
            .normalized()
            .over(Self::from_variables(&environment)?.normalized())
            .over(file.normalized());
        let source = if choice.is_local() {
            if choice.has_server() || choice.model.as_deref() != Some(LOCAL) {
                return Err(Error::bad_input(
                    "--model local and --model-dir run a model here, but another model or a server is given too",
                    "give either those, or --provider or --base-url with a model's name",
                ));
            }
            Source::Local { home: home.into(), environment }
        } else if choice.has_server() {
            Source::Server(Endpoint::chosen(&choice, &environment)?)
        } else {
            return Err(not_set_up(choice.model.as_deref(), home));
        };
        Ok(Setup::new(source, choice))
    }

    fn from_variables(environment: &Environment) -> Result<Self> {
        let provider = environment.get("FOVEAL_PROVIDER").map(|name| {
            Provider::from_str(name.trim(), true).map_err(|_| {
                let names = Provider::value_variants().iter().filter_map(Provider::to_possible_value);
                let names: Vec<String> = names.map(|it| it.get_name().into()).collect();
                Error::bad_input(
                    "FOVEAL_PROVIDER names no provider",
                    format!("use one of: {}", names.join(", ")),
                )
            })
        });
        Ok(Self {
            provider: provider.transpose()?,
            base_url: environment.get("FOVEAL_BASE_URL").map(String::from),
            model: environment.get("FOVEAL_MODEL").map(String::from),
            ..Self::default()
        })
    }

    fn normalized(self) -> Self {
        let given = |text: Option<String>| text.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let model = given(self.model).or(self.model_dir.as_ref().map(|_| LOCAL.into()));
        Self { model, base_url: given(self.base_url), ..self }
    }

    fn is_local(&self) -> bool {
        self.model_dir.is_some() || self.model.as_deref() == Some(LOCAL)
    }

    fn has_server(&self) -> bool {
        self.provider.is_some() || self.base_url.is_some()
    }

    /// Fills gaps from `lower`, unless that is for another server: mixing them could send one's key to the other.
    fn over(self, lower: Self) -> Self {
        let is_elsewhere = if lower.is_local() {
            self.has_server() || (self.model.is_some() && !self.is_local())
        } else {
            lower.has_server()
                && (self.is_local()
                    || (self.provider.is_some() && self.provider != lower.provider)
                    || (self.base_url.is_some() && self.base_url != lower.base_url))
        };
        if is_elsewhere {
            return self;
        }
        let is_other_model = self.model.is_some() && lower.model.is_some() && self.model != lower.model;
        Self {
            provider: self.provider.or(lower.provider),
            base_url: self.base_url.or(lower.base_url),
            model: self.model.or(lower.model),
            model_dir: self.model_dir.or(lower.model_dir),
            api: self.api.or(lower.api),
            config: self.config,
            context: self.context.or(lower.context),
            coords: self.coords.or(lower.coords.filter(|_| !is_other_model)),
            max_reply_tokens: self.max_reply_tokens.or(lower.max_reply_tokens),
            temperature: self.temperature.or(lower.temperature),
            model_timeout: self.model_timeout.or(lower.model_timeout),
        }
    }
}

fn not_set_up(model: Option<&str>, home: &Path) -> Error {
    let message = match model {
        Some(model) => format!("no server is set up for the model {model}"),
        None => "no model is set up".into(),
    };
    Error::new(Code::Unavailable, message).hint(format!(
        "give `--model local` to download a small one, `--provider NAME --model NAME` (lmstudio, ollama, llamacpp, \
         vllm, openai, anthropic, gemini, openrouter), or `--base-url URL`; or put the same keys in {}",
        home.join(config::NAME).display()
    ))
}

/// Not derived, since the URL may hold a password.
impl fmt::Debug for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Choice")
            .field("provider", &self.provider)
            .field("base_url", &self.base_url.as_deref().map(without_credentials))
            .field("model", &self.model)
            .field("model_dir", &self.model_dir)
            .field("context", &self.context)
            .field("coords", &self.coords)
            .finish_non_exhaustive()
    }
}
