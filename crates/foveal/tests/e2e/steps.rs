//! `do` in one session: order, conditions, waiting, variables, and files as people save them.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Outcome, Session, each};

const FORM: &str = r#"<input aria-label=Name><input aria-label=Code maxlength=6>
<button onclick="seen.push('save ' + document.querySelector('input').value); done.textContent = 'Saved'">Save</button><p id=done></p>"#;

fn play(session: &Session, script: impl AsRef<[u8]>, flags: &str) -> Outcome {
    std::fs::write(session.path("steps.yaml"), script).unwrap();
    session.run(&format!("do steps.yaml {flags}"))
}

fn numbers(reply: &Value) -> Vec<u64> {
    reply["steps"].as_array().unwrap().iter().map(|it| it["step"].as_u64().unwrap()).collect()
}

fn saves(session: &Session) -> Vec<String> {
    session.seen().into_iter().filter(|it| it.starts_with("save")).collect()
}

#[test]
fn the_reply_is_brief_for_each_step_with_the_changes_once() {
    let session = Session::new();
    let url = session.site.page("/", FORM);
    let script =
        format!("- open: {url}\n- type: {{target: Name, text: 007}}\n- click: Save\n- look\n- find: Saved");
    let outcome = play(&session, script, "--format yaml");
    let reply: Value = serde_saphyr::from_str(&outcome.text).unwrap();
    assert_eq!(each(&reply["steps"], "action"), ["open", "type", "click", "look", "find"]);
    assert_eq!((outcome.status, outcome.text.matches("changes").count()), (0, 1));
    assert_eq!(each(&reply["changes"]["added"], "t"), ["Saved"]);
    assert_eq!(each(&reply["changes"]["changed"], "v"), ["007"]);
    assert!(reply["steps"][3]["legend"].as_str().unwrap().starts_with("FULL VIEW\n"));
    assert_eq!(saves(&session), ["save 007"], "the session stays open");
}

#[test]
fn nothing_runs_if_a_later_line_is_wrong() {
    let session = Session::on(FORM);
    let outcome =
        play(&session, "- click: Save\n- if-exists: Never\n  then:\n  - click: {txt: Save}", "--format json");
    assert_eq!(outcome.status, 2);
    assert!(outcome.json()["error"]["message"].as_str().unwrap().starts_with("steps.yaml: line 4: "));
    assert_eq!(play(&session, "- click: Save\n- open: ftp://a.test", "").status, 2);
    assert_eq!(play(&session, "- click: Save", "--check").status, 0);
    assert_eq!(saves(&session), [""; 0]);
}

#[test]
fn it_stops_at_the_first_failure_and_says_which_steps_ran() {
    let session = Session::on(FORM);
    let outcome = play(
        &session,
        "- click: Save\n\n- click: {text: Missing, timeout: 0.2}\n- click: Save",
        "--format json",
    );
    let reply = outcome.json();
    assert_eq!((outcome.status, numbers(&reply)), (1, vec![1, 2]));
    assert!(reply["error"]["message"].as_str().unwrap().starts_with("step 2 (line 3): no element"));
    assert_eq!((&reply["error"]["code"], &reply["error"]["acted"]), (&json!("not_found"), &json!("yes")));
    assert_eq!(each(&reply["changes"]["added"], "t"), ["Saved"]);
    assert!(image::open(reply["picture"].as_str().unwrap()).is_ok());
    assert_eq!(saves(&session), ["save "]);
}

#[test]
fn conditions_choose_their_branch_and_try_passes_over_a_failure() {
    let session = Session::on(FORM);
    let script = "
- if-exists: {text: Missing}
  then: [{type: {target: Name, text: wrong}}]
  else: [{type: {target: Name, text: a}}]
- if-focused: {text: Code}
  then: [{type: wrong}]
- if-focused: Name
  then: [{type: b}]
- try:
  - type: c
  - click: {text: Missing, timeout: 0}
  - type: wrong
- sleep: {ms: 1}
- click: Save";
    let reply = play(&session, script, "--format json").json();
    assert_eq!((&reply["ok"], numbers(&reply)), (&json!(true), vec![1, 3, 4, 6, 7, 9, 10, 12, 13]));
    assert!(
        reply["steps"][6]["ok"] == false && reply["steps"][6]["note"].as_str().unwrap().contains("Missing")
    );
    assert_eq!(saves(&session), ["save abc"]);
}

#[test]
fn a_step_waits_for_its_target_to_come_be_enabled_and_be_uncovered() {
    let session = Session::on(
        r#"<button onclick="start()">Start</button><div id=veil hidden style="position:fixed;inset:0;z-index:9"></div>
        <script>function start() {
          const late = Object.assign(document.createElement('button'), {textContent: 'Late', disabled: true, onclick: () => seen.push('save late')});
          setTimeout(() => { document.body.append(late); veil.hidden = false }, 1100);
          setTimeout(() => late.disabled = false, 1400);
          setTimeout(() => veil.hidden = true, 1700);
        }</script>"#,
    );
    assert_eq!(play(&session, "- click: Start\n- click: Late", "--timeout 30").status, 0);
    assert_eq!(saves(&session), ["save late"]);
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let session = Session::on(FORM);
    let yaml =
        "steps:\n  - type:\n      target: Name\n      text: >-\n        Zoë\n        🙂\n  - click: Save\n";
    let json = "[\n\t{\"type\": {\"target\": \"Name\", \"text\": \"Zoë 🙂\"}},\n\t{\"click\": {\"text\": \"Save\"}}\n]";
    for clean in [yaml, json] {
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(play(&session, bytes, "").status, 0);
            assert_eq!(saves(&session), ["save Zoë 🙂"]);
        }
    }
    let latin = play(&session, b"- look\n- type: {target: Name, text: Zo\xeb}", "");
    assert!(latin.status == 2 && latin.text.contains("line 2 is neither UTF-8"), "{}", latin.text);
    assert!(play(&session, "#".repeat(5 << 20), "").text.contains("too_large"));

    let mut piped = session.command("do").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(json.as_bytes()).unwrap();
    assert!(piped.wait().unwrap().success());
    assert_eq!(saves(&session), ["save Zoë 🙂"]);
}

#[test]
fn a_secret_reaches_the_page_and_no_reply() {
    let mut session = Session::on(FORM);
    session.variables.push(("TOKEN".into(), "sesame-1234".into()));
    let script = "- type: {target: Name, text: '${WHO} ${TOKEN}'}\n- click: Save\n- read\n- type: {target: Code, text: '${TOKEN}'}";
    assert_eq!(play(&session, script, "--var WHO=Ada").status, 2, "the environment is not read by itself");

    let outcome = play(&session, script, "--var WHO=Ada --secret TOKEN");
    assert!(
        outcome.text.contains("value_mismatch") && outcome.text.contains("Ada ********"),
        "{}",
        outcome.text
    );
    assert!(!(outcome.text + &session.run("read --all").text).contains("sesame"));
    assert_eq!(session.eval("seen.includes('save Ada ' + ['ses', 'ame-1234'].join(''))"), true);
}

#[test]
fn an_image_file_is_cut_and_shrunk() {
    let session = Session::new();
    image::RgbImage::from_fn(400, 200, |x, _| image::Rgb([if x < 200 { 255 } else { 0 }, 0, 0]))
        .save(session.path("a.png"))
        .unwrap();
    let copy = crate::harness::picture(&session.ok("read-image a.png --region 0,0,200,100 --size 50x50"));
    assert!(copy.dimensions() == (50, 25) && copy.pixels().all(|it| it.0 == [255, 0, 0]));
    session.fails("read-image a.png --region 300,0,200,100", "bad_input");
    session.fails("read-image missing.png", "io");
}

#[test]
fn the_skill_and_completions_are_printed() {
    let session = Session::new();
    assert_eq!(session.run("skill").text, include_str!("../../../../SKILL.md"));
    std::fs::write(session.path("foveal.bash"), session.run("completions bash").text).unwrap();
    let complete = "source foveal.bash; COMP_WORDS=(foveal click --no-a); COMP_CWORD=2; _foveal foveal --no-a click; echo $COMPREPLY";
    let offered =
        Outcome::of(std::process::Command::new("bash").args(["-c", complete]).current_dir(session.path("")));
    assert_eq!(offered.text, "--no-auto-scope\n");
    for shell in ["zsh", "fish", "powershell"] {
        let script = session.run(&format!("completions {shell}")).text;
        assert!(script.contains("set-value") && !script.contains("--tied"));
    }
}

#[test]
fn an_alert_s_words_are_kept_and_what_is_behind_it_does_not_exist() {
    let session = Session::on(r#"<button onclick="alert('Card declined')">Pay</button>"#);
    let reply =
        play(&session, "- click: Pay\n- if-exists: Pay\n  else: [{click: OK}]", "--format json").json();
    assert_eq!(each(&reply["steps"], "action"), ["click", "if-exists", "click"]);
    assert!(reply["steps"][0]["note"].as_str().unwrap().contains("Card declined"), "{reply}");
}

#[test]
fn pictures_that_differ_fail_their_step() {
    let session = Session::on(FORM);
    let script = "- screenshot: {out: a.png}\n- click: Save\n- screenshot: {out: b.png}\n- diff: {a: a.png, b: b.png}\n- click: Save";
    assert_eq!(play(&session, script, "--format json").json()["error"]["code"], "assertion_failed");
    assert_eq!(saves(&session), ["save "]);
}

#[test]
fn typing_steps_see_what_the_step_before_has_changed_with_or_without_a_mutation() {
    let session = Session::new();
    let steps = "- type: {target: Name, text: Ada}\n- type: {target: Town, text: Bath}\n- type: {target: Note, text: Hello}";
    std::fs::write(session.path("fill.yaml"), steps).unwrap();
    let town = "<input id=town aria-label=Town>";
    for (on_input, more) in [
        ("", town.to_owned()),
        ("town.replaceWith(town.cloneNode())", town.to_owned()),
        ("town.disabled = false", "<input id=town aria-label=Town disabled>".to_owned()),
        (
            "",
            format!(
                "<style>:placeholder-shown ~ #town {{ display: none }}</style><input aria-label='Town hall'>{town}"
            ),
        ),
        ("box.showPopover()", format!("<input aria-label=Town><div id=box popover role=dialog>{town}</div>")),
    ] {
        session.show(&format!("<input aria-label=Name placeholder=' ' oninput='{on_input}'>{more}<input id=note aria-label=Note>"));
        session.ok("do fill.yaml");
        assert_eq!(session.eval("town.value + note.value"), "BathHello", "{on_input} {more}");
    }

    session.show(&format!(
        "<style>:placeholder-shown ~ p {{ display: none }}</style><input id=first aria-label=Name placeholder=' '><p>Greeted</p>
        {town}<input aria-label=Note oninput='town.value = ``'>"
    ));
    let reply = session.ok("do fill.yaml").to_string();
    assert!(reply.contains("Greeted") && !reply.contains("\"v\":\"Bath\""), "{reply}");
}

#[test]
fn a_step_that_only_fills_in_its_field_reads_nothing_after_its_input() {
    let session =
        Session::on("<input aria-label=A><input aria-label=B onkeydown=0 onclick=0><input aria-label=C>");
    std::fs::write(
        session.path("fill.yaml"),
        ["A", "B", "C"].map(|it| format!("- type: {{target: {it}, text: x}}\n")).concat(),
    )
    .unwrap();
    let log = session.command("do fill.yaml").env("FOVEAL_LOG", "trace").output().unwrap().stderr;
    let log = String::from_utf8(log).unwrap();
    let after_input =
        log.split("for beginAction").skip(1).map(|it| it.split("the command has ended").next().unwrap());
    assert_eq!(
        Vec::from_iter(after_input.map(|it| it.contains("asking the page for read"))),
        [false; 3],
        "{log}"
    );
    assert_eq!(session.eval("[...document.querySelectorAll('input')].map((it) => it.value).join('')"), "xxx");
}
