//! Agents on the official SDKs of Anthropic, OpenAI's Responses and Gemini, through the proxy.

use serde_json::json;

use super::rig::Rig;
use super::screens::{NONE, heat_on, png};
use crate::harness::vendor::{ScriptedVendor, calling, pictures_in, with_sdks};

#[test]
fn each_vendors_agent_gets_heat_and_its_old_pictures_keep_theirs() {
    for (api, model) in
        [("anthropic", "claude-sonnet-5-6"), ("responses", "gpt-6-astra"), ("gemini", "gemini-3.8-flash")]
    {
        let upstream = ScriptedVendor::with(api, model, move |number, _| {
            let (x, y) = (50 * number, 30 * number);
            calling([match api {
                "anthropic" => ("left_click", json!({"target": {"type": "coordinate", "x": x, "y": y}})),
                "responses" => {
                    ("computer", json!({"actions": [{"type": "click", "button": "left", "x": x, "y": y}]}))
                }
                _ => ("click_at", json!({"x": 250 * number, "y": 250 * number})),
            }])
        });
        let mut rig = Rig::before(&upstream.site.url(""), "");
        with_sdks("vendor_agent.py", &[api, &rig.url(""), model, png().split_once(',').unwrap().1]);
        let pictures = Vec::from_iter(upstream.bodies().iter().map(pictures_in));
        assert_eq!(
            Vec::from_iter(pictures[2].iter().map(heat_on)),
            [&NONE[..], &[[250, 250]], &[[500, 500]]],
            "{api}"
        );
        assert!(pictures[1] == pictures[2][..2], "{api}");
        let turns = rig.interrupt();
        assert_eq!(
            (turns.len(), &turns[2]["usage"]["cached"], &turns[2]["story"]),
            (3, &json!(400), &json!(if api == "gemini" { "Hm.\n\nOn with it." } else { "On with it." })),
            "{api}"
        );
    }
}
