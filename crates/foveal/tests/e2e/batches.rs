//! `do` for CI: several files in fresh sessions, a report, and what is kept of a failure.

use std::process::Stdio;

use crate::harness::{Session, each, eventually, signal};

const PAGE: &str = r#"<body style="background:#0f0"><p id=p></p><script>
p.textContent = 'Visit ' + (localStorage.visits = Number(localStorage.visits ?? 0) + 1);
console.log('started', location.hash); console.error('<b>]]> \u0001 & broken')</script>"#;

#[test]
fn each_file_has_a_fresh_session_and_a_case_in_the_report() {
    let session = Session::with_own_browser();
    let url = session.site.page("/", PAGE);
    for (name, script) in [
        ("first.yaml", format!("- open: {url}\n- assert: Visit 1")),
        ("a <b>.yaml", format!("- open: '{url}#${{KEY}}'\n- assert: {{text: '\"Nope\" & <x>', timeout: 0}}")),
        ("broken.yaml", "- clik: A".into()),
        ("last.json", format!(r#"[{{"open": {{"url": "{url}"}}}}, {{"assert": {{"text": "Visit 1"}}}}]"#)),
    ] {
        std::fs::write(session.path(name), script).unwrap();
    }
    let outcome = session.run("do first.yaml 'a <b>.yaml' broken.yaml last.json --junit out/report.xml --secret KEY=sesame --format json");
    let reply = outcome.json();
    assert_eq!(outcome.status, 1);
    assert!(reply["error"]["message"].as_str().unwrap().starts_with("2 of 4 files failed"));
    assert_eq!(each(&reply["files"], "file"), ["first.yaml", "a <b>.yaml", "broken.yaml", "last.json"]);
    assert_eq!(session.processes(), []);

    let xml = std::fs::read_to_string(session.path("out/report.xml")).unwrap();
    let report = roxmltree::Document::parse(&xml).unwrap();
    let cases: Vec<_> = report.descendants().filter(|it| it.has_tag_name("testcase")).collect();
    let verdict =
        |at: usize| cases[at].children().find(|it| it.has_tag_name("failure") || it.has_tag_name("error"));
    assert_eq!(
        [0, 1, 2, 3].map(|at| verdict(at).map(|it| it.tag_name().name())),
        [None, Some("failure"), Some("error"), None]
    );
    assert!(verdict(1).unwrap().attribute("message").unwrap().starts_with("step 2 (line 2): "));
    assert_eq!(cases[1].attribute("name"), Some("a <b>.yaml"));

    let picture = image::open(session.path("out/foveal-failures/a <b>.png")).unwrap().into_rgb8();
    assert_eq!(picture.get_pixel(700, 500).0, [0, 255, 0]);
    let log = std::fs::read_to_string(session.path("out/foveal-failures/a <b>.log")).unwrap();
    assert_eq!(log, "log: started #********\nerror: <b>]]> \\u0001 & broken\n");
    assert!(!(xml + &outcome.text).contains("sesame"));
    assert_eq!(std::fs::read_dir(session.path("out/foveal-failures")).unwrap().count(), 2);
}

#[test]
fn a_batch_that_is_cut_short_leaves_no_browser_and_no_old_report() {
    for name in ["INT", "KILL"] {
        let session = Session::with_own_browser();
        let script = "- open: about:blank\n- screenshot: {out: open.png}\n- sleep: {ms: 600000}";
        std::fs::write(session.path("slow.yaml"), script).unwrap();
        std::fs::write(session.path("report.xml"), "all passed").unwrap();
        let mut batch = session.command("do slow.yaml slow.yaml --junit report.xml");
        let batch = batch.stdout(Stdio::piped()).spawn().unwrap();
        eventually("the page is open", || session.path("open.png").exists());
        signal(name, batch.id().into());
        let said = String::from_utf8(batch.wait_with_output().unwrap().stdout).unwrap();
        assert!(name == "KILL" || (said.contains("1. open") && said.contains("interrupted")), "{said}");
        assert!(std::fs::read_to_string(session.path("report.xml")).unwrap().contains("interrupted"));
        eventually("the browser has ended", || session.processes().is_empty());
    }
}

#[test]
fn a_report_never_replaces_a_step_file() {
    let session = Session::new();
    std::fs::write(session.path("a.yaml"), "- look").unwrap();
    session.fails("do a.yaml --junit ./a.yaml", "bad_input");
    assert_eq!(std::fs::read_to_string(session.path("a.yaml")).unwrap(), "- look");
}
