//! What a replay must not be fooled by: twins in other rows, likely-looking text, and work that is still going on.

use serde_json::{Value, json};

use super::{file, run};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Gate, Response, Session};

/// Records a run on `then`, and gives a way to replay it on another page: the status, and what that page saw.
fn recorded<'a>(
    session: &'a Session,
    then: &str,
    replies: [Value; 2],
) -> impl Fn(&str) -> (String, Vec<String>) + 'a {
    let [first, second] = replies.map(plan);
    recorded_with(session, then, ScriptedModel::saying([first, second, done("")]))
}

fn recorded_with<'a>(
    session: &'a Session,
    then: &str,
    model: ScriptedModel,
) -> impl Fn(&str) -> (String, Vec<String>) + use<'a> {
    let _ = std::fs::remove_dir_all(session.path("run"));
    run(session, &model, &format!("Go --mode tree --url {} --out run", session.site.page("/", then)));
    |now| {
        session.site.page("/", now);
        let reply = session.run("replay run --timeout 2 --format json").json();
        (reply["status"].as_str().unwrap_or_else(|| panic!("{reply}")).into(), session.seen())
    }
}

#[test]
fn a_twin_is_found_by_its_own_row_or_not_at_all() {
    let session = Session::new();
    let cells =
        |row: &str, tag: &str| row.split('|').map(|it| format!("<{tag}>{it}</{tag}>")).collect::<String>();
    let shapes: [&dyn Fn(&str) -> String; 3] = [
        &|row| {
            format!("<table><tr>{}<td><button onclick='saw(`{row}`)'>Open</button></table>", cells(row, "td"))
        },
        &|row| {
            format!(
                "<div><div>{}</div><p><button onclick='saw(`{row}`)'>Open</button></div>",
                cells(row, "p")
            )
        },
        &|row| {
            format!("<li>{} <button></button><button onclick='saw(`{row}`)'></button></li>", cells(row, "p"))
        },
    ];
    // The rows of the run, of which it takes the last; rows in which a replay finds that; rows in which it must not.
    let cases: [(usize, &str, &str, &str); 7] = [
        (0, "Ann,Bob", "Bob,Bobby,Ann", "Ann,Bobby"),
        (1, "Ann,Bob", "Bobby,Bob,Ann", "Ann,Bobby"),
        (2, "Ann,Bob", "Bob,Ann", "Ann,Bobby"),
        (0, "Bob", "Ann,Bob", "Ann"),
        (0, "Open|Ann,Closed|Bob", "Closed|Bob,Open|Ann", "Closed|Ann,Open|Bob"),
        (0, "Ann|Lee,Bob|Kim,Bob|Lee", "Bob|Lee,Ann|Lee,Bob|Kim", "Ann|Lee,Bob|Kim"),
        (1, "Order 100231,Order 100232", "Order 100232,Order 100231", "Order 100233,Order 100231"),
    ];
    for (shape, then, shuffled, without) in cases {
        let page =
            |rows: &str| format!("<h1>Bob</h1>{}", rows.split(',').map(shapes[shape]).collect::<String>());
        let last = then.split(',').count() * if shape == 2 { 2 } else { 1 };
        let replay =
            recorded(&session, &page(then), [json!([{"click": {"roles": ["btn"], "nth": last}}]), json!([])]);
        let meant = then.rsplit(',').next().unwrap();
        assert_eq!(
            replay(&page(shuffled)),
            ("passed".into(), vec![meant.into()]),
            "{}",
            file(&session, "run/turns.jsonl")
        );
        assert_eq!(replay(&page(without)), ("failed".into(), vec![]), "{without}");
    }
}

#[test]
fn an_effect_is_checked_whatever_its_text_looks_like() {
    let session = Session::new();
    let page = |script: &str| {
        format!(
            "<input placeholder=What><button onclick='{script}'>Go</button><p id=out>Total: 0</p><div id=list><p>One</p><p>Two</p></div>"
        )
    };
    for (then, alike, wrong) in [
        (
            "out.append(` Order 123456 placed`)",
            "out.append(` Order 654321 placed`)",
            "out.append(` Order 000000 not placed`)",
        ),
        (
            "out.innerText = `Total: 125000`",
            "out.innerText = `Total: 125000`",
            "out.innerText = `Total: 999999`",
        ),
        (
            "out.innerText = previousSibling.value",
            "out.innerText = `2027-03-01`",
            "out.innerText = `2027-03-02`",
        ),
        ("list.append(list.firstChild)", "list.prepend(list.lastChild)", ""),
    ] {
        let typing = json!([{"type": {"target": "What", "text": "2027-03-01"}}]);
        let replay = recorded(&session, &page(then), [typing, json!([{"click": "Go"}])]);
        assert_eq!([alike, wrong].map(|script| replay(&page(script)).0), ["passed", "failed"], "{then}");
    }
    let removing = page("out.remove()");
    let replay = recorded(&session, &removing, [json!([{"click": "Go"}]), json!([])]);
    assert_eq!(
        replay(&removing.replace("Total: 0", "Other")),
        ("failed".into(), vec![]),
        "it was never there to go"
    );
}

#[test]
fn what_the_model_waited_for_is_checked_and_not_the_spinner() {
    let session = Session::new();
    let page = |script: &str| format!("<button onclick='{script}'>Save</button><p id=out>");
    let outcomes = ["Saved", "Failed"].map(|word| page(&format!("out.innerText = `{word}`")));
    let sleep = json!({"sleep": {"ms": 1}});

    // The save cannot finish before the model's second turn, and that turn lasts until the page shows it.
    let (saved, shown) = (Gate::opening_for(2), Gate::opening_for(2));
    for (path, gate) in [("/save", saved.clone()), ("/shown", shown.clone())] {
        session.site.handle(path, move |_| {
            gate.pass();
            Response::new(200, "")
        });
    }
    let replies = [plan(json!([{"click": "Save"}])), plan(json!([sleep])), done("")];
    let model = ScriptedModel::with(move |number, _| {
        if number == 2 {
            saved.pass();
            shown.pass();
        }
        replies[number - 1].clone()
    });
    let held = page(
        "out.innerText = `Saving…`; fetch(`/save`).then(() => { out.innerText = `Saved`; fetch(`/shown`) })",
    );
    let replay = recorded_with(&session, &held, model);
    assert!(file(&session, "run/turns.jsonl").contains(r#""late":true"#));
    assert_eq!(outcomes.each_ref().map(|now| replay(now).0), ["passed", "failed"]);

    // Here the click's own turn waits. A click does not wait for so long a timer, and `if-exists` is not replayed.
    let waiting =
        json!([{"click": "Save"}, {"if-exists": {"text": "Saved", "timeout": 30}, "then": [sleep]}]);
    let timed = page("out.innerText = `Queued`; setTimeout(() => (out.innerText = `Saved`), 1200)");
    let replay = recorded(&session, &timed, [waiting, json!([])]);
    assert_eq!(outcomes.each_ref().map(|now| replay(now).0), ["passed", "failed"]);
}

#[test]
fn a_password_that_is_also_a_word_of_the_page_does_not_spoil_the_replay() {
    let session = Session::new();
    session.site.page("/admin/in", "<h1>Welcome to the admin area</h1>");
    let form = "<form action=/admin/in><input name=u aria-label=User><input name=p type=password aria-label=Password>
        <button>Enter</button></form>";
    let typing = |target: &str| json!({"type": {"target": target, "text": "admin"}});
    let model = ScriptedModel::saying([
        plan(json!([typing("User"), typing("Password"), {"click": "Enter"}])),
        done(""),
    ]);
    run(
        &session,
        &model,
        &format!("Enter --mode tree --url {} --out run", session.site.page("/admin/", form)),
    );
    let turns = file(&session, "run/turns.jsonl");
    assert!(turns.contains("/admin/in?u=admin&p=********") && !turns.contains("p=admin"), "{turns}");
    session.ok("replay run --export --secret PASSWORD=admin");
    session.ok("do run/steps.yaml --secret PASSWORD=admin");
    session.ok("replay run --secret PASSWORD=admin");
    // Records of the first release have the placeholder in their URL too.
    let stored = file(&session, "run/run.json").replace("/admin/", "/${PASSWORD}/");
    std::fs::write(session.path("run/run.json"), stored).unwrap();
    session.ok("replay run --secret PASSWORD=admin");
    session.site.page("/admin/in", "<h1>Wrong password</h1>");
    session.fails("replay run --secret PASSWORD=admin --timeout 2", "assertion_failed");
}
