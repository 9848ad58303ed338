//! The client's roots, which count as working folders. They are asked for by each call that needs them
//! and never kept, so a change holds at once, announced or not.
#![expect(deprecated, reason = "the newest revision deprecates roots, but clients still offer them")]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use tokio::time::timeout;
use url::Url;

const KEY: &str = "roots";
const ANSWER_LIMIT: Duration = Duration::from_secs(3);

pub enum Roots {
    Known(Vec<PathBuf>),
    /// From 2026-07-28 a server sends no requests: it answers with this, and the client calls again.
    ToAskFor(InputRequiredResult),
    Unanswered,
}

pub async fn of(call: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Roots {
    if context.client_capabilities().is_none_or(|it| it.roots.is_none()) {
        return Roots::Known(Vec::new());
    }
    let listed = if context.protocol_version().is_none_or(|it| it.has_initialize()) {
        timeout(ANSWER_LIMIT, context.peer.list_roots()).await.ok().and_then(Result::ok)
    } else if call.input_responses.is_none() && call.request_state.is_none() {
        let requests = [(KEY.into(), InputRequest::ListRoots(ListRootsRequest::default()))];
        return Roots::ToAskFor(InputRequiredResult::new(Some(requests.into()), Some(KEY.into())));
    } else {
        let answer = call.input_responses.as_ref().and_then(|all| all.get(KEY));
        answer.and_then(|it| serde_json::from_value::<ListRootsResult>(it.clone()).ok())
    };
    listed.map_or(Roots::Unanswered, |it| {
        Roots::Known(it.roots.iter().filter_map(|root| folder(&root.uri)).collect())
    })
}

fn folder(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}
