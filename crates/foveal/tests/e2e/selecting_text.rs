//! `select-text`, clicks on words, and the browser's clipboard.

use crate::harness::Session;

#[test]
fn words_are_selected_in_fields_and_documents() {
    let session = Session::on(
        "<p>Tea is <b>not</b> coffee.</p><p>Nor is it cocoa.</p><p style=user-select:none>Locked words</p>
        <textarea id=note aria-label=Note>🙂 one two\none three</textarea>
        <input type=email id=mail aria-label=Mail value=ada@example.com>
        <div id=letter contenteditable aria-label=Letter>Dear Ada</div>",
    );
    for words in ["is not coffee", "coffee. Nor"] {
        session.ok(&format!("select-text --text '{words}'"));
        assert_eq!(session.eval("`${getSelection()}`.replace(/\\s+/g, ' ')"), words);
    }
    session.fails("select-text --text one", "ambiguous");
    assert_eq!(session.ok("select-text --text one --nth 2")["selection"], "one");
    session.enter("", "four");
    assert_eq!(session.eval("note.value"), "🙂 one two\nfour three");
    assert_eq!(session.ok("select-text --target Mail --text example")["selection"], "example");
    session.ok("select-text --target Letter --text Ada --caret before");
    session.enter("", "old ");
    assert_eq!(session.eval("letter.textContent.replace('\\xa0', ' ')"), "Dear old Ada");
    session.fails("select-text --text tomato", "not_found");
    assert_eq!(session.run("select-text --text Locked").status, 1);
}

#[test]
fn a_click_on_words_lands_on_them() {
    let filler = "and so on ".repeat(900);
    let session = Session::on(&format!(
        "<p style=width:300px>{filler} <i>well</i>‑known {filler}</p>
        <textarea id=note rows=3 cols=30>{filler} needle {filler}</textarea>
        <div contenteditable aria-label=Letter>First words, and a haystack at the end</div>"
    ));
    for (words, selected) in [("needle", "needle"), ("haystack", "haystack"), ("well-k", "‑")] {
        session.ok(&format!("click --text '{words}' --double"));
        let held = session.eval("`${getSelection()}`");
        assert!(held == selected || (words == "well-k" && held == "well"), "{words}: {held}");
    }
}

#[test]
fn a_browser_has_a_clipboard_that_the_page_shares() {
    // A pooled browser's clipboard is shared by the tests that borrow it.
    let session = Session::with_own_browser();
    session.show(
        r#"<button onclick="navigator.clipboard.writeText('invite 4711')">Copy</button><textarea id=rows aria-label=Rows></textarea>
        <script>for (const type of ["keydown", "copy", "paste"]) addEventListener(type, () => saw(type), true)</script>"#,
    );
    session.ok("click --text Copy");
    assert_eq!(session.ok("clipboard")["text"], "invite 4711");
    session.ok("type --target Rows --text 'a\nb'");
    session.seen();
    assert_eq!(session.ok("clipboard")["text"], "invite 4711");
    session.ok("clipboard --set 'é\t1\n'");
    assert!(session.seen().is_empty());
    session.ok("press Mod+V");
    assert_eq!(session.eval("rows.value"), "a\nbé\t1\n");
}

#[test]
fn words_are_clicked_inside_their_own_scroller_and_above_a_field() {
    let session = Session::on(&format!(
        "<p>Yesterday we saw a walrus on the beach.</p><textarea></textarea>
        <pre style='height:60px;overflow:auto' onclick='saw(1)'>{}nine otters\nten</pre>",
        "line\n".repeat(8)
    ));
    for word in ["walrus", "otters"] {
        session.ok(&format!("click --text {word} --double"));
        assert_eq!(session.eval("getSelection().toString().trim()"), word);
    }
}
