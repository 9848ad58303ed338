//! The services that foveal knows by name, as data.

use clap::ValueEnum;
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "lower")]
pub enum Provider {
    #[value(alias = "lm-studio")]
    LmStudio,
    Ollama,
    #[value(alias = "llama.cpp")]
    LlamaCpp,
    Vllm,
    OpenAi,
    Anthropic,
    Gemini,
    OpenRouter,
}

impl Provider {
    /// Returns the base URLs at which to look for this provider, in order.
    pub(crate) fn bases(self) -> Vec<Url> {
        let bases: &[&str] = match self {
            Self::LmStudio => &["http://localhost:1234/v1"],
            Self::Ollama => &["http://localhost:11434/v1"],
            Self::LlamaCpp => &["http://localhost:8080/v1", "http://localhost:9931/v1"],
            Self::Vllm => &["http://localhost:8000/v1"],
            Self::OpenAi => &["https://api.openai.com/v1"],
            Self::Anthropic => &["https://api.anthropic.com/v1"],
            Self::Gemini => &["https://generativelanguage.googleapis.com/v1beta"],
            Self::OpenRouter => &["https://openrouter.ai/api/v1"],
        };
        bases.iter().filter_map(|base| Url::parse(base).ok()).collect()
    }

    /// The hosted service that owns this address, or Ollama by its port, which nothing else uses.
    pub(crate) fn at(url: &Url) -> Option<Self> {
        let mut hosted = Self::value_variants().iter().copied().filter(|it| it.is_hosted());
        hosted.find(|it| it.owns(url)).or((url.port() == Some(11434)).then_some(Self::Ollama))
    }

    pub(crate) fn owns(self, url: &Url) -> bool {
        self.bases().iter().any(|base| base.origin() == url.origin())
    }

    pub(crate) fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::OpenRouter => &["OPENROUTER_API_KEY"],
            Self::LmStudio | Self::Ollama | Self::LlamaCpp | Self::Vllm => &[],
        }
    }

    pub(crate) fn is_hosted(self) -> bool {
        !self.key_variables().is_empty()
    }

    /// Returns the hint to give when nothing answers.
    pub(crate) fn how_to_reach(self) -> &'static str {
        match self {
            Self::LmStudio => "start LM Studio's server with `lms server start`, or give its --base-url",
            Self::Ollama => "start it with `ollama serve`, or give its --base-url",
            Self::LlamaCpp => {
                "start `llama-server -m MODEL.gguf --mmproj MMPROJ.gguf`, or give its --base-url"
            }
            Self::Vllm => "start it with `vllm serve MODEL`, or give its --base-url",
            _ => "check the network, and HTTPS_PROXY if it needs a proxy",
        }
    }
}
