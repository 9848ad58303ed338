//! The results of a web developer's commands: `network`, `route`, `cookies`, `storage` and `inspect`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foveal_core::listing::{ElementView, Omitted};
use foveal_core::surface::Inspection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::command::StorageKind;

/// Names are in lower case, and the values of a repeated header are on lines of their own.
pub type Headers = BTreeMap<String, String>;

/// The result of `network`: a list, the path of a HAR file, or one request.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NetworkResult {
    /// How many requests match, including any that are left out.
    pub count: Option<usize>,
    pub requests: Option<Vec<RequestSummary>>,
    pub path: Option<PathBuf>,
    pub request: Option<RequestDetails>,
    pub response: Option<ResponseDetails>,
    pub timing: Option<Timing>,
    /// Those of a WebSocket or an event stream.
    pub messages: Option<Vec<SocketMessage>>,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequestSummary {
    pub id: u64,
    pub method: String,
    pub url: String,
    /// It is missing until a response has come.
    pub status: Option<u16>,
    pub r#type: String,
    /// Why it broke off.
    pub error: Option<String>,
    /// The size of the response's body.
    pub bytes: Option<u64>,
    pub ms: Option<u64>,
    /// A route has answered or changed it.
    pub routed: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequestDetails {
    pub id: u64,
    pub method: String,
    pub url: String,
    pub r#type: String,
    pub headers: Headers,
    pub body: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResponseDetails {
    pub status: Option<u16>,
    /// Why it broke off.
    pub error: Option<String>,
    pub routed: Option<bool>,
    pub bytes: u64,
    pub headers: Headers,
    /// It is missing if it is no text, or was not kept.
    pub body: Option<String>,
}

/// In milliseconds. A phase that did not take place is missing.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    pub blocked: Option<f64>,
    pub dns: Option<f64>,
    /// It includes `ssl`.
    pub connect: Option<f64>,
    pub ssl: Option<f64>,
    pub send: Option<f64>,
    pub wait: Option<f64>,
    pub receive: Option<f64>,
    pub total: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SocketMessage {
    /// `sent` or `received`.
    pub direction: String,
    /// Since the request began.
    pub ms: u64,
    /// If so, `data` is in Base64.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub binary: bool,
    pub data: String,
}

/// The result of `route`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RouteResult {
    /// The newest comes first, and is the one that counts where several fit.
    pub routes: Vec<RouteView>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RouteView {
    pub url: String,
    pub does: String,
    /// How many requests it has handled.
    pub hits: u32,
}

/// The result of `cookies`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CookiesResult {
    pub count: usize,
    pub cookies: Vec<CookieView>,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(default, skip_serializing_if = "std::ops::Not::not")])]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CookieView {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// In RFC 3339. A cookie without it ends with the browser.
    pub expires: Option<String>,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: String,
}

/// The result of `storage`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StorageResult {
    pub origin: String,
    pub count: usize,
    pub storage: Vec<StoredItem>,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredItem {
    pub kind: StorageKind,
    pub name: String,
    pub value: String,
}

/// The result of `inspect`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InspectResult {
    /// It is missing for an element that is not shown.
    pub target: Option<ElementView>,
    /// `word` or `substring`, if the name did not match exactly.
    pub r#match: Option<String>,
    #[serde(flatten)]
    pub inspection: Inspection,
}
