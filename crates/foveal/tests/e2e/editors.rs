//! Text arrives exactly, or the command fails. `libraries` has the real editors.

use crate::harness::Session;

const CODE: &str = "def f(a):\n    b = a[\"k\"]\n\n    return (b, 'x')";

/// An editor that keeps its own text, takes keys in a hidden field, and answers no copy. `isStubborn` ignores Ctrl+A.
const HIDDEN_FIELD_EDITOR: &str = r#"
    <p>Query</p>
    <div id=box style="position:relative;border:1px solid;width:400px;height:120px">
      <div style="overflow:hidden;width:3px;height:0"><textarea id=keys wrap=off></textarea></div>
      <pre id=view style="margin:0">select 1</pre></div>
    <script>
      let isAllSelected = false, isStubborn = false, taken = 0;
      box.onmousedown = (event) => (event.preventDefault(), keys.focus());
      keys.onkeydown = (event) => {
        if (event.key == "a" && event.ctrlKey && !isStubborn) event.preventDefault(), (isAllSelected = true);
        if (event.key == "ArrowRight") isAllSelected = false;
      };
      keys.oninput = () => {
        view.textContent = (isAllSelected ? "" : view.textContent) + keys.value.slice(taken);
        [isAllSelected, taken] = [false, keys.value.length];
      };
    </script>"#;

#[test]
fn a_line_break_is_never_a_key_and_nothing_is_added() {
    let session = Session::on(
        r#"<textarea id=indenting aria-label=Indenting></textarea>
        <textarea id=closing aria-label=Closing></textarea>
        <input id=line aria-label=Line>
        <textarea id=guarded aria-label=Guarded onpaste="return false"></textarea>
        <textarea aria-label=Tidy oninput="this.value = this.value.replaceAll('    ', '  ')"></textarea>
        <div id=cell contenteditable aria-label=Cell style="white-space:pre;min-height:20px"></div>
        <div id=letter contenteditable aria-label=Letter><p>Old <b>text</b></p></div>
        <script>
          addEventListener("keydown", (event) => event.key == "Enter" && saw("Enter"));
          indenting.oninput = () => indenting.value.endsWith("\n") && (indenting.value += "    ");
          closing.onkeydown = line.onkeydown = ({ key, target }) => {
            const at = target.selectionStart, closer = { "(": ")", "[": "]" }[key];
            if (closer) target.setRangeText(closer, at, at, "start");
          };
        </script>"#,
    );
    for (field, held) in
        [("Indenting", "indenting.value"), ("Guarded", "guarded.value"), ("Cell", "cell.innerText")]
    {
        session.enter(&format!("--target {field}"), CODE);
        assert_eq!(session.eval(held), CODE, "{field}");
    }
    session.enter("--target Closing", "f(a[0])");
    assert_eq!(session.eval("closing.value"), "f(a[0])");
    session.fails("type --text 'g(b)'", "value_mismatch");
    session.fails("type --target Line --text 'f(a[0])'", "value_mismatch");
    session.enter("--target Line --paste", "f(a[0])");
    let error = session.fails("set-value --text Tidy --value 'a:\n    b'", "value_mismatch");
    assert!(error["message"].as_str().unwrap().contains("on line 2"), "{error}");

    session.enter("--target Letter", "Dear Ada,\n\n  <b>thanks</b>");
    let paragraphs =
        session.eval("[...letter.children].map((it) => it.textContent.replaceAll('\\xa0', ' '))");
    assert_eq!(paragraphs, serde_json::json!(["Dear Ada,", "", "  <b>thanks</b>"]));
    assert!(!session.seen().contains(&"Enter".to_owned()));
}

#[test]
fn a_long_text_with_line_breaks_arrives_within_the_usual_deadline() {
    let session = Session::on(
        "<textarea id=plain aria-label=Plain></textarea><div id=rich contenteditable aria-label=Rich>a</div>",
    );
    let text = "a line of forty characters, or nearly so\n".repeat(2500) + "end";
    for (field, length) in
        [("Plain", "plain.value.length"), ("Rich", "rich.textContent.length + rich.children.length - 1")]
    {
        session.enter(&format!("--target {field}"), &text);
        assert_eq!(session.eval(length), text.len());
    }
}

#[test]
fn an_editor_with_a_hidden_field_is_replaced_whole_or_fails() {
    let session = Session::on(HIDDEN_FIELD_EDITOR);
    session.ok("assert --text Query --value 'select 1'");
    session.enter("--target Query", "select 2");
    assert_eq!(session.eval("view.textContent"), "select 2");
    session.enter("--target Query --append", " + 3");
    assert_eq!(session.eval("view.textContent"), "select 2 + 3");
    session.eval("isStubborn = true; keys.value = ''; taken = 0");
    session.fails("set-value --text Query --value 'select 4'", "value_mismatch");
}

#[test]
fn typing_reaches_whatever_has_the_focus_and_says_how_far_it_got() {
    let session = Session::on(
        r#"<div style="position:relative" onclick="keys.focus()"><pre id=output>prompt </pre>
          <textarea id=keys aria-label=Terminal style="position:absolute;opacity:0;width:8px;height:17px"></textarea></div>
        <canvas id=game tabindex=0 aria-label=Game></canvas><input id=other>
        <script>
          keys.oninput = () => (output.append(keys.value), (keys.value = ""));
          keys.onkeydown = ({ key, ctrlKey }) => void (ctrlKey && key == "a" && saw("Ctrl+A"));
          let typed = "";
          game.onkeyup = ({ key }) => key.length == 1 && (typed += key).endsWith("!") && other.focus();
        </script>"#,
    );
    session.ok("click --text prompt");
    assert_eq!(session.ok("type --text ls")["verified"], false);
    assert_eq!(session.ok("type --target Terminal --text ' -l'")["verified"], false);
    assert_eq!(session.eval("output.textContent"), "prompt ls -l");
    assert_eq!(session.seen(), ["output"]);

    session.ok("click --text Game");
    assert_eq!(session.fails("type --text 'a\nb'", "unsupported")["acted"], "no");
    let error = session.fails("type --text 'go! on'", "covered");
    assert!(error["message"].as_str().unwrap().ends_with("after 3 of 6 characters"), "{error}");
    assert_eq!(session.eval("[typed, other.value]"), serde_json::json!(["go!", ""]));
}

#[test]
fn a_rich_editor_gets_the_text_in_the_way_that_it_takes_a_paste() {
    let session = Session::on(
        r#"<div id=detour contenteditable aria-label=Detour style="white-space:pre-wrap">old</div>
        <div id=bin contenteditable style="position:absolute;left:-9999px"></div>
        <div id=slow contenteditable aria-label=Slow style="white-space:pre-wrap">old</div>
        <div id=airy contenteditable aria-label=Airy>old</div>
        <div id=clever contenteditable aria-label=Clever>old</div>
        <script>
          detour.onpaste = () => {
            bin.focus();
            setTimeout(() => {
              detour.textContent = [...bin.children].map((it) => it.textContent.replaceAll("\xa0", " ")).join("\n");
              detour.focus();
            });
          };
          // It learns of a selection only from a key.
          slow.onpaste = (event) => (event.preventDefault(), (slow.textContent += event.clipboardData.getData("text/plain")));
          airy.onpaste = (event) => {
            event.preventDefault();
            const text = event.clipboardData.getData("text/plain");
            const spaced = event.clipboardData.getData("text/html") ? text.replaceAll("\n", "\n\n") : text;
            airy.replaceChildren(Object.assign(document.createElement("pre"), { textContent: spaced }));
          };
          clever.onkeydown = ({ key }) => void (key == " " && saw("made a list"));
        </script>"#,
    );
    for name in ["Detour", "Slow", "Airy"] {
        session.enter(&format!("--target {name}"), CODE);
        assert_eq!(session.eval(&format!("{}.textContent", name.to_lowercase())), CODE);
    }
    session.enter("--target Clever", "- tea");
    assert_eq!(session.eval("clever.textContent"), "- tea");
    assert!(!session.seen().contains(&"made a list".to_owned()));
}

#[test]
fn text_that_runs_on_into_another_field_fails() {
    let session = Session::on(
        "<label>Search <input onkeyup='other.focus()'></label><label>Other <input id=other></label>",
    );
    session.fails("type --target Search --text hello", "value_mismatch");
}
