//! Parses and classifies the errors that servers send, in all their shapes.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Default)]
pub(crate) struct ApiError {
    /// The HTTP status, or the one that an error in a 200 stands for.
    pub status: u16,
    /// The server's message, which may repeat the API key.
    pub text: String,
    /// The error's type, code and parameter.
    labels: String,
    pub retry_after: Option<Duration>,
    pub is_web_page: bool,
}

impl ApiError {
    pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body);
        let api_error = match serde_json::from_slice::<Value>(body) {
            Ok(json) => Self::of_error(error_in(&json).unwrap_or(&json)),
            Err(_) if text.trim_start().starts_with('<') => {
                Self { text: page_title(&text), is_web_page: true, ..Self::default() }
            }
            Err(_) => Self { text: text.into_owned(), ..Self::default() },
        };
        Self { status, retry_after: retry_after(headers), ..api_error }
    }

    /// Finds an error in the body or in an event of a response whose status was a success.
    pub fn within(json: &Value) -> Option<Self> {
        error_in(json).map(Self::of_error)
    }

    fn of_error(error: &Value) -> Self {
        let mut text = match (error, &error["message"], &error["detail"]) {
            (Value::String(text), ..) | (_, Value::String(text), _) | (_, _, Value::String(text)) => {
                text.clone()
            }
            // FastAPI's list also repeats the request, which would match every field's name.
            (_, _, Value::Array(items)) => {
                items.iter().map(|it| format!("{} {} ", it["loc"], it["msg"])).collect()
            }
            _ => error.to_string(),
        };
        // OpenRouter's own message is only "Provider returned error".
        if let Some(raw) = error["metadata"]["raw"].as_str() {
            text = format!("{text}: {raw}");
        }
        let labels =
            ["type", "code", "param", "status"].map(|key| error[key].as_str().unwrap_or_default()).join(" ");
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let mut api_error = Self { text, labels, ..Self::default() };
        api_error.status = match code {
            Some(code @ 400..=599) => code as u16,
            _ if api_error.mentions(&["rate_limit", "resource_exhausted"]) => 429,
            _ if api_error.mentions(&["overloaded"]) => 529,
            _ if api_error.mentions(&["api_error", "server_error", "timeout_error"]) => 500,
            _ if api_error.mentions(&["unexpected endpoint"]) => 404,
            _ => 400,
        };
        api_error
    }

    /// Whether the error contains any of these phrases, which must be in lower case.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let all = format!("{} {}", self.text, self.labels).to_lowercase();
        phrases.iter().any(|phrase| all.contains(phrase))
    }

    pub fn is_about_billing(&self) -> bool {
        self.status == 402 || self.mentions(&["insufficient_quota", "credit balance", "billing_error"])
    }

    pub fn is_about_key(&self) -> bool {
        // Gemini answers a bad key with 400.
        self.status == 401 || (matches!(self.status, 400 | 403) && self.mentions(&["api key", "api_key"]))
    }

    pub fn is_about_context(&self) -> bool {
        let phrases = [
            "context length",
            "context_length",
            "context size",
            "context window",
            "context limit",
            "maximum model length",
            "prompt is too long",
            "input token count",
        ];
        self.status != 429 && self.mentions(&phrases)
    }

    pub fn is_about_images(&self) -> bool {
        let phrases = [
            "support image",
            "support vision",
            "support multimodal",
            "image input is not supported",
            "image_url is only supported",
            "not a multimodal model",
            "missing data required for image input",
            "unknown variant `image_url`",
            "at most 0 image",
        ];
        self.mentions(&phrases)
    }

    /// Whether this is a 404 for the path, and not for the model.
    pub fn is_about_path(&self) -> bool {
        matches!(self.status, 404 | 405) && (self.is_web_page || !self.mentions(&["model", "image"]))
    }

    /// Whether the request's own fields may be at fault.
    pub fn is_about_request(&self) -> bool {
        matches!(self.status, 400 | 422) && !self.is_about_key() && !self.is_permanent()
    }

    /// Whether a retry cannot help, although llama-server and Ollama give some of these as 500.
    fn is_permanent(&self) -> bool {
        self.is_about_billing() || self.is_about_context() || self.is_about_images()
    }

    pub fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 429 | 500 | 502..=599) && !self.is_permanent()
    }
}

/// Returns the message in the body of an error response. It may repeat the API key.
pub fn error_message_in(body: &[u8]) -> String {
    ApiError::of_response(0, &HeaderMap::new(), body).text
}

fn error_in(json: &Value) -> Option<&Value> {
    // Gemini wraps it in a list, and vLLM once had no wrapper at all.
    let json = json.get(0).unwrap_or(json);
    let found = [&json["error"], &json["choices"][0]["error"], &json["response"]["error"]]
        .into_iter()
        .find(|it| it.is_object() || it.is_string());
    found.filter(|it| *it != "").or((json["object"] == "error" || json["type"] == "error").then_some(json))
}

fn page_title(page: &str) -> String {
    let title = page.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    title.map_or("a web page".into(), |(title, _)| format!("a web page, \"{}\"", title.trim()))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
