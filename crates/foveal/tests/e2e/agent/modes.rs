//! What each mode sends, and where its points land.

use serde_json::json;

use super::{SHOP, file, run, turns};
use crate::harness::model::{Asked, ScriptedModel, done, plan};
use crate::harness::{Outcome, Response, Session, installed};

const GREEN: [u8; 3] = [0, 160, 0];
/// A menu with a swatch in it, which has no mark and so takes a point.
const PALETTE: &str = "<button id=opener style='margin: 500px 0 0 900px' onclick='menu.hidden = false'>Colours</button>
  <div id=menu role=menu hidden style='position: fixed; left: 900px; top: 540px; width: 220px; background: #eee'>
    <div role=menuitem>Red</div><div role=menuitem>Blue</div><div role=menuitem>Grey</div>
    <div style='height: 8px; width: 8px; margin: 30px 0 20px 170px; background: #00a000'></div></div>
  <script>addEventListener('click', (event) => event.target.style.width === '8px' && saw('swatch'))</script>";

#[test]
fn sight_mode_completes_a_task_and_reports_each_step() {
    let session = Session::new();
    let model = ScriptedModel::with(|number, asked| match number {
        1 => plan(
            json!([{"click": {"id": asked.id("\"Add\"", 1)}}, {"click": "Check out"}, {"type": {"target": "Name", "text": "Ada"}}]),
        ),
        2 => plan(json!([{"click": "Wrap"}, {"click": "Cancel"}, {"done": {"answer": "too soon"}}])),
        3 => plan(
            json!([{"if-exists": "Gift", "then": [{"click": "Gift"}]}, {"try": [{"click": "Wrap"}]}, {"click": "Save"}]),
        ),
        _ => done("ordered"),
    });
    let reply =
        run(&session, &model, &format!("'Order tea' --url {} --out run", session.site.page("/", SHOP)));
    assert_eq!(
        (&reply["answer"], &reply["turns"], &reply["usage"]),
        (&json!("ordered"), &json!(4), &json!({"input": 2000, "output": 200}))
    );
    assert_eq!(session.seen().last().map(String::as_str), Some("save"));
    assert!(
        session.eval("cart.textContent + gift.checked").as_str().unwrap().ends_with("placed for Adatrue")
    );

    let asked = model.asked();
    assert!(asked[0].latest().contains("FULL VIEW") && !asked[0].latest().contains("zoomed"));
    assert_eq!(asked[0].0["response_format"]["type"], "json_schema");
    assert!(asked[1].latest().contains("Cart: Tea"), "{}", asked[1].latest());
    let after_a_miss = asked[2].latest();
    assert!(
        after_a_miss.contains("failed, not_found") && after_a_miss.matches("not run").count() == 2,
        "{after_a_miss}"
    );
    for (at, asked) in asked.iter().enumerate() {
        assert!(asked.text().contains("Goal: Order tea"));
        assert_eq!(
            asked.pictures(),
            [std::fs::read(session.path(&format!("run/turn_{:04}.png", at + 1))).unwrap()]
        );
    }
}

#[test]
fn a_point_in_a_focused_picture_lands_right_in_each_convention() {
    let session = Session::new();
    let url = session.site.page("/", PALETTE);
    for (coords, focus) in [("norm", ""), ("image", ""), ("resized", ""), ("norm", "--no-focus")] {
        let model = ScriptedModel::with(move |number, asked| {
            let point = || {
                let ((x, y), (width, height)) = (asked.middle_of(GREEN), asked.picture().dimensions());
                let told = asked
                    .latest()
                    .split("The picture is ")
                    .last()
                    .unwrap()
                    .split(' ')
                    .next()
                    .unwrap()
                    .to_owned();
                match (coords, told.split_once('x')) {
                    ("norm", _) => asked.norm_of(GREEN),
                    (_, Some((across, down))) => {
                        let [across, down] = [across, down].map(|it| it.parse::<f64>().unwrap());
                        assert_eq!(across % 28.0 + down % 28.0 == 0.0, coords == "resized");
                        (x * across / f64::from(width), y * down / f64::from(height))
                    }
                    _ => panic!("no size in {}", asked.latest()),
                }
            };
            match number {
                1 => plan(json!([{"click": "Colours"}])),
                _ => plan(json!([{"click": {"x": point().0, "y": point().1}}, {"done": {"answer": ""}}])),
            }
        });
        run(&session, &model, &format!("'Pick green' --url {url} --coords {coords} {focus}"));
        assert_eq!(session.seen(), ["opener", "menu", "swatch"], "{coords} {focus}");
        let second = &model.asked()[1];
        let says = ["FOCUSED VIEW", "zoomed view", "in the legend only", "relative to the picture"];
        assert_eq!(says.map(|words| second.latest().contains(words)), [focus.is_empty(); 4]);
        assert_eq!(second.picture().width() < 500, focus.is_empty());
    }
}

#[test]
fn tree_mode_sends_no_picture_and_its_history_is_bounded() {
    let session = Session::new();
    let model = ScriptedModel::with(|number, asked| match number {
        ..=49 => plan(json!([{"click": {"id": asked.id("Count", 0)}}])),
        _ => done("49"),
    });
    let page = "<button onclick='shown.textContent = ++window.count'>Count</button><p id=shown></p><script>count = 0</script>";
    run(
        &session,
        &model,
        &format!("'Count up' --mode tree --max-turns 50 --url {} --out run", session.site.page("/", page)),
    );
    assert_eq!(session.eval("count"), 49);
    let asked = model.asked();
    assert!(asked.iter().all(|it| it.pictures().is_empty()));
    // Turns are summed up 11 at a time, and in between each request begins as the one before did.
    let lengths = [38, 49].map(|at| asked[at].text().len());
    assert!(lengths[1] - lengths[0] < 50, "{lengths:?}");
    assert_eq!(asked[44].messages()[..20], asked[45].messages()[..20]);
    assert!(asked[45].latest().contains(" 45\n"));
    assert!(session.path("run/run.gif").exists() && !session.path("run/turn_0001.png").exists());
}

fn is_hot(asked: &Asked, x: u32, y: u32) -> bool {
    let [red, _, blue] = asked.picture().get_pixel(x, y).0;
    i32::from(red) - i32::from(blue) > 60
}

#[test]
fn pixels_mode_is_stateless_and_heat_lasts_one_turn() {
    let session = Session::new();
    let page = "<input id=field style='position: fixed; left: 1000px; top: 430px; width: 200px; height: 40px; background: #00a000; border: 0'
        onkeydown='event.key === \"Enter\" && saw(value)'>";
    let model = ScriptedModel::with(|number, asked| match number {
        1 => "First story. I could click(900, 900) there.\nclick(250, 500)\nremember(\"the code is 42\")"
            .into(),
        2 => "Second story, and I only watch.".into(),
        3 => "Third story.\nrecall()\nwrite(\"lost\")\npress(\"Enter\")".into(),
        4 => format!("Fourth story.\nclick{:?}\nwrite(\"42\")\npress(\"enter\")", asked.norm_of(GREEN)),
        _ => "done(\"typed\")".into(),
    });
    let flags = format!(
        "'Type the code' --mode pixels --crop 0,0,1440,810 --url {} --out run",
        session.site.page("/", page)
    );
    assert_eq!(run(&session, &model, &flags)["answer"], "typed");
    assert_eq!(session.seen(), ["field", "42"]);
    assert_eq!(session.ok("crop")["crop"], json!(null), "the session's crop is put back");

    let asked = model.asked();
    assert!(asked.iter().all(|it| it.messages().len() == 2 && it.picture().dimensions() == (512, 288)));
    assert_eq!([0, 1, 2].map(|at| is_hot(&asked[at], 150, 144)), [false, true, false]);
    assert!(!is_hot(&asked[1], 440, 255), "a call in a sentence is not run");
    let has = |at: usize, words: &str| asked[at].text().contains(words);
    assert!(has(1, "First story") && has(2, "Second story") && !has(2, "First story"));
    assert!(!has(2, "the code is 42") && has(3, "the code is 42") && !has(4, "the code is 42"));
    assert!(has(3, "Call 2 (write) failed: no text field has the focus"), "{}", asked[3].text());
    assert_eq!(turns(&session, "run")[2]["story"], "Second story, and I only watch.");
    assert!(asked[0].0["response_format"].is_null() && !file(&session, "run/turns.jsonl").contains("base64"));
}

#[test]
fn heat_is_off_in_sight_mode_and_on_in_pixels_mode_until_a_flag_says_otherwise() {
    let session = Session::on("<p>Nothing here");
    let [by_step, by_call] = [
        [plan(json!([{"click": {"x": 500, "y": 500}}])), done("")],
        ["click(500, 500)".into(), "done()".into()],
    ];
    for (flags, replies, is_on) in
        [("", &by_step, false), ("--heat", &by_step, true), ("--mode pixels --no-heat", &by_call, false)]
    {
        let model = ScriptedModel::saying(replies.clone());
        run(&session, &model, &format!("Click --size 400x400 {flags}"));
        assert_eq!([0, 1].map(|at| is_hot(&model.asked()[at], 220, 125)), [false, is_on], "{flags}");
    }
}

#[test]
fn qwens_and_ui_tarss_own_syntax_is_carried_out() {
    let session = Session::on(
        "<input id=field style='position: fixed; inset: 400px 600px; width: 240px; height: 100px' onkeydown='event.key === \"Enter\" && saw(value)'>",
    );
    let call = |arguments| {
        format!("<tool_call>\n{}\n</tool_call>", json!({"name": "computer_use", "arguments": arguments}))
    };
    let model = ScriptedModel::saying([
        call(json!({"action": "left_click", "coordinate": [500, 500]})),
        "Thought: Now the word.\nAction: type(content='tea\\n')".into(),
        call(json!({"action": "terminate", "status": "success"})),
    ]);
    run(&session, &model, "Search --mode pixels");
    assert_eq!(session.seen(), ["field", "tea"]);
}

#[test]
fn anthropics_protocol_drives_a_run_with_pictures_that_it_will_not_shrink() {
    let session = Session::on(
        "<button id=far style='position: fixed; right: 0; bottom: 0; width: 30px; height: 30px'></button>",
    );
    session.site.handle("/v1/messages", |request| {
        let body: serde_json::Value = serde_json::from_slice(&request.body).unwrap();
        let text = Asked(body).latest();
        let (width, height) = text.split("The picture is ").last().unwrap().split(' ').next().unwrap().split_once('x').unwrap();
        let [width, height] = [width, height].map(|it| it.parse::<u32>().unwrap());
        assert!(width.div_ceil(28) * height.div_ceil(28) <= 1568 && request.headers["x-api-key"] == "sk-ant-scripted");
        let reply = plan(json!([{"click": {"x": width - 10, "y": height - 10}}, {"done": {"answer": "sk-ant-scripted"}}]));
        let events = [
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 0}}}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": reply}}),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 4}}),
            json!({"type": "message_stop"}),
        ];
        let stream = events.map(|it| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap())).concat();
        Response::new(200, stream).header("Content-Type", "text/event-stream")
    });
    let line = format!(
        "run Click --provider anthropic --model claude-sonnet-4-5 --base-url {} --out run",
        session.site.url("/v1")
    );
    let output = session.command(&line).env("ANTHROPIC_API_KEY", "sk-ant-scripted").output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && printed.contains("Turn 1"), "{printed}");
    assert_eq!(session.seen(), ["far"]);
    let written = ["run.json", "turns.jsonl", "report.html"]
        .map(|name| file(&session, &format!("run/{name}")))
        .concat();
    assert!(!(written + &printed).contains("sk-ant"), "the key is in no log, even if the model says it");
}

#[test]
fn a_small_context_holds_the_prompt_on_a_large_page() {
    let rows: String = (0..300)
        .map(|at| format!("<p><button onclick='textContent += \"!\"'>Invoice {at} of the year</button>"))
        .collect();
    let session = Session::on(&rows);
    for mode in ["sight", "tree"] {
        let model = ScriptedModel::with(|number, asked| match number {
            ..=8 => plan(json!([{"click": {"id": asked.id("Invoice", 0)}}, {"read": {}}])),
            _ => done(""),
        });
        run(&session, &model, &format!("Look --mode {mode} --context 2048"));
        for asked in model.asked() {
            let picture = asked.pictures().first().map_or(0, |_| asked.picture().len() / 3 / (28 * 28));
            let cap = asked.0["max_tokens"].as_u64().or(asked.0["max_completion_tokens"].as_u64()).unwrap()
                as usize;
            assert!(asked.text().len() / 3 + picture + cap <= 2048, "{picture} {cap} {}", asked.text());
        }
    }
    let model = ScriptedModel::saying([done("")]);
    assert_eq!(run(&session, &model, "Look --context 600")["error"]["code"], "too_large");
    assert!(model.asked().is_empty());
}

#[test]
fn the_evaluation_goes_by_the_tasks_own_reward() {
    installed("miniwob");
    let session = Session::new();
    let model = ScriptedModel::with(|number, asked| match number {
        1 => plan(json!([{"click": {"id": asked.id("Click Me!", 0)}}, {"done": {"answer": ""}}])),
        _ => done("I have done it, honestly"),
    });
    let mut eval = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/eval"));
    eval.env("FOVEAL", env!("CARGO_BIN_EXE_foveal")).env("FOVEAL_HOME", session.path("home"));
    eval.args(["--tasks", "click-test", "--seeds", "1", "--out"]).arg(session.path("runs"));
    let printed = Outcome::of(eval.args(model.flags().split(' '))).text;
    let rows: Vec<&str> = printed.lines().skip(2).take(4).collect();
    assert_eq!(
        rows,
        [
            "| on | off | 1 of 1 | 1.0 | 550 | 500 |",
            "| on | on | 0 of 1 | 1.0 | 550 | 500 |",
            "| off | off | 0 of 1 | 1.0 | 550 | 500 |",
            "| off | on | 0 of 1 | 1.0 | 550 | 500 |"
        ]
    );
    assert!(model.asked()[0].text().contains("Goal: Click the button."));
}

#[test]
fn a_local_model_is_served_for_the_run_and_chooses() {
    let session = Session::with_own_browser();
    session.show("<p>Nothing here");
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/../foveal-model/tests/model/stand_in.py");
    std::fs::create_dir(session.path("bin")).unwrap();
    std::os::unix::fs::symlink(stand_in, session.path("bin/llama-server")).unwrap();
    std::fs::create_dir_all(session.path("home/own")).unwrap();
    std::fs::write(session.path("home/own/model.gguf"), "GGUF").unwrap();
    let path = format!("{}:{}", session.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = session.command("run Look --model local --model-dir home/own --max-turns 1 --out run");
    let outcome = Outcome::of(command.env("PATH", path));
    assert!(outcome.text.contains("status: max_turns"), "{}", outcome.text);
    let turn = &turns(&session, "run")[0];
    assert_eq!((&turn["reply"], &turn["picture"]), (&json!("Standing in"), &json!(null)));
    assert!(file(&session, "run/run.json").contains("\"choose\""));
    assert!(session.processes().iter().all(|(_, line)| !line.contains("llama-server")));
}

#[test]
fn a_model_runs_steps_for_each_row_and_they_replay() {
    let session = Session::new();
    let row = |[name, state]: [&str; 2]| {
        format!(
            "<tr><td>{name}<td>{state}<td><button onclick=\"saw('{name}'); this.replaceWith('Sent')\">Send</button>"
        )
    };
    let page =
        format!("<table>{}</table>", [["Ann", "Draft"], ["Bob", "Paid"], ["Cy", "Draft"]].map(row).concat());
    let steps = json!([{"for-each": {"text": "Draft"}, "steps": [{"click": "Send"}]}]);
    let model = ScriptedModel::saying([plan(steps), done("")]);
    run(&session, &model, &format!("Send --mode tree --url {} --out run", session.site.page("/", &page)));
    assert_eq!(session.seen(), ["Ann", "Cy"]);
    session.ok("replay run");
    assert_eq!(session.seen(), ["Ann", "Cy"]);
}
