//! The other modes on each vendor's API, and what their caches can keep.

use serde_json::{Value, json};

use super::{SHOP, run, run_with, turns};
use crate::harness::Session;
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::vendor::{ScriptedVendor, calling, messages_in, pictures_in, saying};

const FORM: &str = include_str!("form.html");

#[test]
fn sight_mode_works_on_every_api_and_runs_steps_that_come_as_calls() {
    for (api, model) in [
        ("anthropic", "claude-sonnet-5-6"),
        ("responses", "gpt-6-astra"),
        ("gemini", "gemini-3.8-flash"),
        ("ollama", "some-model"),
    ] {
        let session = Session::new();
        let calls = calling([
            ("click", json!({"text": "Add", "near": "Tea"})),
            ("assert", json!({"text": "Cart: Tea"})),
        ]);
        let vendor = ScriptedVendor::giving(
            api,
            model,
            [
                calls,
                saying(json!({"note": "All done.", "actions": [{"done": {"answer": "tea"}}]}).to_string()),
            ],
        );
        let reply = run_with(
            &session,
            &vendor,
            &format!("Go --out run --context 20000 --url {}", session.site.page("/", SHOP)),
        );
        assert_eq!(
            (&reply["answer"], &reply["usage"]["input"]),
            (&json!("tea"), &json!(1000)),
            "{api}: {reply}"
        );
        let turns = turns(&session, "run");
        assert_eq!(
            (&turns[0]["results"][1]["ok"], &turns[1]["thought"]),
            (&json!(true), &json!("All done.")),
            "{api}"
        );
        let first = &vendor.checked()[0];
        assert!(!first.to_string().contains("\\\"thought\\\""), "{api}");
        assert_eq!(first["options"].get("num_ctx"), (api == "ollama").then_some(&json!(20000)));
    }
}

#[test]
fn a_refusals_explanation_is_shown() {
    let session = Session::new();
    let claude =
        ScriptedVendor::giving("anthropic", "claude-sonnet-5-6", [saying("refusal: That is not allowed.")]);
    run_with(
        &session,
        &claude,
        &format!("Go --out run --max-turns 1 --url {}", session.site.page("/", SHOP)),
    );
    assert_eq!(
        turns(&session, "run")[0]["error"]["message"],
        "the service withheld the reply: general_harms: That is not allowed."
    );
    claude.checked();
}

#[test]
fn four_fifths_of_a_long_runs_input_was_sent_before() {
    for mode in ["native", "sight"] {
        let session = Session::new();
        let claude = ScriptedVendor::with("anthropic", "claude-sonnet-5-6", move |number, _| match mode {
            "native" => calling([
                ("left_click", json!({"target": {"type": "coordinate", "x": 200, "y": 100}})),
                ("type", json!({"text": number.to_string()})),
            ]),
            _ => saying(plan(json!([{"type": {"target": "Name", "text": number.to_string()}}]))),
        });
        run_with(
            &session,
            &claude,
            &format!("Go --mode {mode} --viewport 500x300 --url {}", session.site.page("/", FORM)),
        );
        let bodies = claude.checked();
        let length = |messages: &[Value]| messages.iter().map(|it| it.to_string().len()).sum::<usize>();
        let shared = bodies.windows(2).map(|pair| {
            let [before, now] = [&pair[0], &pair[1]].map(messages_in);
            assert_eq!([&pair[0]["system"], &pair[0]["tools"]], [&pair[1]["system"], &pair[1]["tools"]]);
            length(&now[..before.iter().zip(now).take_while(|(a, b)| a == b).count()])
        });
        let (shared, all): (usize, usize) =
            (shared.sum(), bodies.iter().map(|it| length(messages_in(it))).sum());
        assert!(
            bodies.len() == 30 && shared * 5 >= all * 4,
            "{mode}: {shared} of {all} in {} turns",
            bodies.len()
        );
        assert!(
            bodies.iter().all(|it| it["cache_control"]["type"] == "ephemeral" && pictures_in(it).len() <= 13)
        );
    }
}

#[test]
fn a_qwen_model_gets_a_picture_in_which_it_can_point() {
    for (model, flags, sides) in [
        ("qwen3-vl", "", (1248, 864)),
        ("qwen2.5-vl", "", (1092, 756)),
        ("qwen3-vl", "--size 500x500", (500, 350)),
    ] {
        let session = Session::new();
        let scripted = ScriptedModel::with(move |number, asked| {
            let (x, y) =
                if model == "qwen3-vl" { asked.norm_of([0, 160, 0]) } else { asked.middle_of([0, 160, 0]) };
            if number == 1 {
                format!("Thought：点击。\nAction：click({x:.0}, {y:.0})")
            } else {
                "done()".into()
            }
        });
        let page = session.site.page("/", FORM);
        let line = format!(
            "run Go --mode pixels --no-heat --out run --viewport 1000x700 --url {page} --base-url {} --model {model} {flags}",
            scripted.0.url("/v1")
        );
        session.ok(&line);
        assert_eq!(scripted.asked()[0].picture().dimensions(), sides);
        let point = &turns(&session, "run")[0]["results"][0]["point"];
        assert!(
            (point[0].as_f64().unwrap() - 200.0).abs() < 3.0
                && (point[1].as_f64().unwrap() - 400.0).abs() < 3.0,
            "{point}"
        );
    }
}

#[test]
fn only_geminis_point_has_y_first() {
    let session = Session::new();
    let page = format!("--viewport 1000x700 --url {}", session.site.page("/", FORM));
    let gemini = ScriptedVendor::giving(
        "gemini",
        "gemini-3.8-flash",
        [saying(plan(json!([{"click": {"point": [286, 200]}}]))), saying(done(""))],
    );
    run_with(&session, &gemini, &format!("Go --out gemini {page}"));
    run(
        &session,
        &ScriptedModel::saying([plan(json!([{"click": {"point": [200, 286]}}])), done("")]),
        &format!("Go --out other {page}"),
    );
    for folder in ["gemini", "other"] {
        assert!(turns(&session, folder)[0]["results"][0].to_string().contains("Thanks"), "{folder}");
    }
}
