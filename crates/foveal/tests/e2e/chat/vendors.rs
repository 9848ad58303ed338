//! The chat on each vendor's own API.

use serde_json::json;

use super::{Chat, text_of};
use crate::harness::Session;
use crate::harness::vendor::{ScriptedVendor, calling, saying};

#[test]
fn it_calls_a_tool_and_goes_on_in_requests_that_the_sdks_accept() {
    for (api, model) in
        [("anthropic", "claude-sonnet-5-6"), ("responses", "gpt-6-astra"), ("gemini", "gemini-3.8-flash")]
    {
        let session = Session::new();
        let replies =
            [calling([("list_applets", json!({}))]), saying("There are three."), saying("Goodbye.")];
        let vendor = ScriptedVendor::giving(api, model, replies);
        let chat = Chat::start(&session, &vendor.flags());
        let events = [chat.say("Which applets are there?"), chat.say("Thanks")].concat();
        assert_eq!(
            text_of(&events, "assistant.delta"),
            "On with it.There are three.Goodbye.",
            "{api}: {events:?}"
        );
        assert!(events.iter().any(|it| it["type"] == "tool.result"), "{api}: {events:?}");
        assert_eq!(vendor.checked().len(), 3);
    }
}
