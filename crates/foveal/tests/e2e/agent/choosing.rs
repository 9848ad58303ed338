//! `--mode choose`: what a model is offered, and what becomes of its pick.

use serde_json::json;

use super::{SHOP, run, turns};
use crate::desktop::desk::Desk;
use crate::harness::model::{Asked, ScriptedModel};
use crate::harness::{Response, Session, eventually};

fn offered(asked: &Asked) -> Vec<String> {
    serde_json::from_value(
        asked.0["response_format"]["json_schema"]["schema"]["properties"]["action"]["enum"].clone(),
    )
    .unwrap()
}

fn pick(action: &str, text: &str) -> String {
    json!({"action": action, "text": text}).to_string()
}

#[test]
fn only_the_front_layers_actions_are_offered_and_the_run_replays() {
    let session = Session::new();
    let picks = [
        ("click \"Add (Tea)\"", ""),
        ("click \"Check out\"", ""),
        ("click \"Check out\"", ""),
        ("type \"Name\"", "Ada \"A\""),
        ("check \"Gift\"", ""),
        ("click \"Save\"", ""),
        ("done", "ordered"),
    ];
    let model = ScriptedModel::saying(picks.map(|(action, text)| pick(action, text)));
    let reply = run(
        &session,
        &model,
        &format!("'Order tea' --mode choose --out run --url {}", session.site.page("/", SHOP)),
    );
    assert_eq!(reply["answer"], "ordered");
    assert!(session.seen().contains(&"ordered Tea for Ada \"A\" with 0 and true".into()));

    let asked = model.asked();
    let in_the_dialog = offered(&asked[2]);
    assert!(
        in_the_dialog.contains(&"click \"Cancel\"".into())
            && !in_the_dialog.iter().any(|it| it.contains("Add")),
        "{in_the_dialog:?}"
    );
    assert!(asked[3].latest().contains("is not an action that the screen permits"), "{}", asked[3].latest());
    assert!(!offered(&asked[4]).contains(&"type \"Name\"".into()));
    assert!(asked[6].latest().contains("click \"Save\" (it closed)"), "{}", asked[6].latest());
    let prefix = |asked: &Asked| asked.messages().split_last().unwrap().1.to_vec();
    assert!(asked.iter().all(|it| prefix(it) == prefix(&asked[0]) && it.pictures().is_empty()));
    assert_eq!(session.ok("replay run")["status"], "passed");
}

#[test]
fn llama_cpp_gets_a_grammar_with_a_lists_options_and_a_picture_on_request() {
    let session = Session::new();
    let model = ScriptedModel::saying(["select \"Size\" \"Large\"", "give_up \"No blue.\""]);
    model.0.handle("/v1/models", |_| {
        Response::new(200, json!({"data": [{"id": "scripted", "owned_by": "llamacpp"}]}).to_string())
    });
    let page = session.site.page("/", "<label>Size <select id=size><option>Small<option>Large<option disabled>Huge</select></label><button>Buy</button>");
    let reply = run(
        &session,
        &model,
        &format!("'A large blue one' --mode choose --picture --only select --url {page}"),
    );
    assert_eq!((&reply["status"], session.eval("size.value")), (&json!("gave_up"), json!("Large")));
    let first = &model.asked()[0];
    let grammar = first.0["grammar"].as_str().unwrap();
    assert!(
        grammar.contains(r#""select \"Size\" \"Large\"""#)
            && !grammar.contains("Huge")
            && !grammar.contains("Buy"),
        "{grammar}"
    );
    assert_eq!((first.pictures().len(), first.0.get("response_format")), (1, None));
}

#[test]
fn a_long_screen_begins_with_what_the_goal_names_and_its_pages_reach_the_rest() {
    let session = Session::new();
    let buttons = String::from_iter((1..=150).map(|at| format!("<p><button id=b{at}>Room {at}</button>")));
    let page = session.site.page("/", &format!("{buttons}<p><a href=#>Invoices</a>"));
    let model = ScriptedModel::with(|_, asked| match asked.latest() {
        latest if latest.contains("click \"Room 140\"") => pick("done", ""),
        latest if latest.contains("button \"Room 140\"") => pick("click \"Room 140\"", ""),
        _ => pick("more", ""),
    });
    run(&session, &model, &format!("'Show the invoices' --mode choose --out run --url {page}"));
    assert!(offered(&model.asked()[0]).contains(&"click \"Invoices\"".into()));
    assert!(session.seen() == ["b140"] && turns(&session, "run").len() > 3);
}

#[test]
fn it_works_on_a_desktop() {
    let desk = Desk::with("sh -c 'zenity --entry --text Name > answer'");
    let model = ScriptedModel::with(|number, asked| match number {
        1 => pick(offered(asked).iter().find(|it| it.starts_with("type")).unwrap(), "Ada"),
        2 => pick("click \"OK\"", ""),
        _ => pick("done", ""),
    });
    run(&desk, &model, "Answer --app zenity --mode choose");
    eventually("zenity has answered", || desk.file("answer") == "Ada\n");
}

/// Takes each suggestion, with the next of the texts where it needs one.
fn following(texts: &[&'static str]) -> ScriptedModel {
    let texts = std::sync::Mutex::new(Vec::from_iter(texts.iter().rev().copied()));
    ScriptedModel::with(move |_, asked| {
        match asked.latest().rsplit_once("Perhaps: ").map_or("give_up", |it| it.1) {
            typing if typing.starts_with("type") && typing.matches('"').count() == 2 => {
                pick(typing, texts.lock().unwrap().pop().unwrap())
            }
            action => action.to_owned(),
        }
    })
}

#[test]
fn the_suggestions_count_controls_copy_values_and_write_dates_as_fields_hold_them() {
    let session = Session::new();
    let boxes = String::from_iter(
        ["Ham", "Egg", "Rye", "Oat", "Fig"]
            .map(|it| format!("<label><input type=checkbox name=c value={it}>{it}</label>")),
    );
    let form = format!(
        "<table><tr><td>Town<td>Porto<tr><td>Land<td>Portugal</table><form id=f onsubmit='sent = new URLSearchParams(new FormData(f)) + ``; return false'>\
         <p><label>Town <input name=t></label><p><label>Day <input type=date name=d></label><p><label>Hour <input type=time name=h></label>\
         <p><input type=radio name=r value=1><input type=radio name=r value=2><p>{boxes}<p><button>Send</button></form>"
    );
    let goal = "Fill in the town, the day May 3, 2031 and the hour 8:15 PM, take the second radio button and Ham, Egg, Oat and Fig, and send";
    let reply = run(
        &session,
        &following(&["May 3, 2031", "8:15 PM"]),
        &format!("'{goal}' --mode choose --url {}", session.site.page("/", &form)),
    );
    assert_eq!(session.eval("sent"), "t=Porto&d=2031-05-03&h=20%3A15&r=2&c=Ham&c=Egg&c=Oat&c=Fig");
    assert_eq!(reply["turns"], 7);
}

#[test]
fn a_calendar_is_turned_to_the_goals_month_in_one_action() {
    let session = Session::new();
    let page = "<label>Arrival <input id=day readonly onclick='draw()'></label><div id=calendar style='position: absolute; width: 240px; background: #eee'></div>
        <script>let month = 0; function draw() {
          const title = new Date(2031, month).toLocaleString('en', {month: 'long', year: 'numeric'});
          const days = [30, 31, ...Array.from({length: 30}, (_, at) => at + 1)].map((it, at) => `<button onclick='take(${at < 2 ? -it : it})'>${it}</button>`);
          calendar.innerHTML = `<button onclick='month++; draw()'>Next month</button><p>${title}</p>` + days.join('');
        }
        function take(it) { day.value = `${month + 1}/${it}`; calendar.innerHTML = ''; }</script>";
    let reply = run(
        &session,
        &following(&[]),
        &format!("'Arrive on 30 June 2031' --mode choose --url {}", session.site.page("/", page)),
    );
    assert_eq!((session.eval("day.value"), &reply["turns"]), (json!("6/30"), &json!(4)));
}
