//! `replay --export x.spec.ts`, under the real `@playwright/test`.

use std::process::Command;

use super::project;
use crate::harness::{Session, installed_browser};

const AWKWARD_NAME: &str = r#"O'Neil "${process.exit(3)}" `x` \ */"#;
const PEOPLE: &str = r#"<h1>People</h1><button onclick="fetch('/log?wrong')">Save</button>
    <table><tr><th>Name<th>Team<th></tr>
      <tr><td>Ada<td>Red<td><button onclick="edit(this)">Edit</button>
      <tr><td>O'Neil "${process.exit(3)}" `x` \ */<td>Blue<td><button onclick="edit(this)">Edit</button></table>
    <button onclick="if (confirm('Sure?')) fetch('/log?cleared')">Clear</button>
    <dialog id=box aria-label="Edit person"><label>Nickname <input id=nick></label><input type=password aria-label=Password id=pin>
      <label>Team <select id=team><option>Red<option>Green</select></label><label><input type=checkbox id=lead> Lead</label>
      <button onclick="save()">Save</button></dialog><p role=status id=said></p>
    <script>
      const edit = (button) => { window.row = button.closest('tr'); box.showModal() };
      const save = async () => {
        await fetch('/log?' + [row.rowIndex, nick.value, pin.value.length, team.value, lead.checked]);
        box.close();
        said.textContent = `Saved ${nick.value} for ${await (await fetch('/price')).text()}`;
      };
    </script>"#;

/// Returns whether the test has passed, and what was printed.
fn run_playwright(session: &Session) -> (bool, String) {
    let options =
        serde_json::json!({"executablePath": installed_browser(), "args": crate::harness::QUIET_BROWSER});
    let config = format!(
        "export default {{ timeout: 120000, expect: {{ timeout: 8000 }}, use: {{ launchOptions: {options} }} }};"
    );
    std::fs::write(session.path("playwright.config.mjs"), config).unwrap();
    let _ = std::os::unix::fs::symlink(project().join("node_modules"), session.path("node_modules"));
    let output = Command::new(session.path("node_modules/.bin/playwright"))
        .args(["test", "job.spec.ts", "--reporter=line"])
        .env("PASSWORD", "otter-9-moons")
        .current_dir(session.path(""))
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
fn an_exported_test_passes_and_fails_once_the_page_is_broken() {
    let session = Session::on(PEOPLE);
    session.site.page("/log", "");
    session.ok("record start --out job --goal 'Edit a person'");
    session.ok("route '*/price' --body 42");
    session.ok(&format!("click --text Edit --row {}", shlex::try_quote(AWKWARD_NAME).unwrap()));
    for line in [
        "type --target Nickname --text Oz",
        "type --target Password --text otter-9-moons",
        "select --target Team --option Green",
        "click --text Lead",
        "click --text Save",
        "assert --text 'Saved Oz for 42'",
        "click --text Clear",
        "click --text OK",
        "record stop",
        "replay job --export job.spec.ts",
    ] {
        session.ok(line);
    }
    let test = std::fs::read_to_string(session.path("job.spec.ts")).unwrap();
    assert!(
        test.contains(
            r#"getByRole("dialog", { name: "Edit person" }).getByRole("button", { name: "Save" })"#
        ),
        "{test}"
    );
    assert!(test.contains(r#"getByRole("row")"#) && !test.contains("otter"), "{test}");

    let logged = || {
        Vec::from_iter(
            session
                .site
                .requests()
                .into_iter()
                .filter_map(|it| Some(it.target.strip_prefix("/log?")?.to_owned())),
        )
    };
    let (has_passed, output) = run_playwright(&session);
    assert!(has_passed, "{test}\n{output}");
    assert_eq!(logged(), ["2,Oz,13,Green,true", "cleared"].repeat(2), "{test}");

    session.site.page("/", &PEOPLE.replace("`Saved $", "`Lost $"));
    let (has_passed, output) = run_playwright(&session);
    assert!(!has_passed && output.contains("Saved Oz"), "{test}\n{output}");
}
