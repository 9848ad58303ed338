//! A part of a text that means something else is no match, and a slip gets its way out.

use crate::harness::{Session, each};

#[test]
fn a_row_is_not_found_by_a_piece_of_its_number_or_name() {
    let row = |id, name| format!("<tr><td>{name}<td><button id={id}>Delete</button>");
    let rows =
        [row("a", "Invoice 170"), row("b", "Invoice 18"), row("c", "Anna Lee"), row("d", "東京都の支店")];
    let session = Session::on(&format!("<table>{}</table><a id=more href=#>Page 12</a>", rows.concat()));
    for line in ["--text Delete --near 'Invoice 17'", "--text Delete --near Ann", "--text 'Page 1'"] {
        session.fails(&format!("click {line}"), "not_found");
    }
    assert!(session.seen().is_empty());
    for (near, id) in [("170", "a"), ("anna", "c"), ("京都", "d")] {
        session.ok(&format!("click --text Delete --near {near}"));
        assert_eq!(session.seen(), [id]);
    }
    assert_eq!(each(&session.ok("find --text 'Invoice 17'")["elements"], "t"), ["Invoice 170"]);
}

#[test]
fn a_check_does_not_pass_on_the_opposite_word_or_a_longer_number() {
    let session = Session::on("<p>Status: Unpaid<p>Total: 10<p>Errors: none");
    for line in ["--text Paid", "--text 'Total: 1'", "--text Paid --count 1", "--text Paid --gone"] {
        session.fails(&format!("assert {line} --timeout 0"), "assertion_failed");
    }
    session.ok("assert --text 'Total: 1' --gone");
    session.ok("assert --text Paid --gone --exact");
    assert_eq!(session.ok("assert --text Error")["match"], "substring");
}

#[test]
fn an_option_is_not_chosen_by_its_end_or_a_piece_of_its_number() {
    let session = Session::on(
        "<select aria-label=Sex><option>-<option>Female</select><select aria-label=Count><option>5<option>10</select>",
    );
    session.fails("select --target Sex --option Male", "not_found");
    session.fails("select --target Count --option 1", "not_found");
    assert_eq!(session.eval("[...document.querySelectorAll('select')].map((it) => it.value).join()"), "-,5");
    assert_eq!(session.ok("select --target Sex --option Fem")["value"], "Female");
}

#[test]
fn a_suggestion_of_a_datalist_is_chosen_by_its_value_or_its_label() {
    let session = Session::on(
        "<input id=city aria-label=City list=all><datalist id=all><option value=Paris><option value=OSL>Oslo</datalist>",
    );
    for (option, value) in [("paris", "Paris"), ("Oslo", "OSL")] {
        session.ok(&format!("select --target City --option {option}"));
        assert_eq!(session.eval("city.value"), value);
    }
    assert_eq!(
        session.fails("select --target City --option Rome", "not_found")["hint"],
        "choose one of: Paris, OSL"
    );
    session.ok("set-value --target City --value Rome");
    assert_eq!(session.eval("city.value"), "Rome");
}

#[test]
fn a_value_without_its_flag_is_answered_with_examples() {
    let session = Session::new();
    for (line, way_out) in [
        ("click Later", "foveal click --text Save"),
        ("screenshot shot.png", "--out page.png"),
        ("press Ctrl+A Ctrl+C", "\"Down Down Enter\""),
        ("open foveal-demo/mail.html", "`foveal demo` writes it"),
    ] {
        let error = session.fails(line, "bad_input");
        assert!(error["hint"].as_str().unwrap().contains(way_out), "{error}");
    }
}

#[test]
fn a_price_keeps_its_raised_cents_and_its_struck_forerunner_apart() {
    let session = Session::on(
        "<p>$<span>999</span><sup>99</sup><p><del>$899</del> $799<p>1<sup>st</sup> <ruby>漢<rt>kan</rt>字</ruby>",
    );
    assert_eq!(each(&session.ok("read")["elements"], "t"), ["$999^99", "~~$899~~ $799", "1st 漢字"]);
}

#[test]
fn options_that_share_a_text_are_told_apart_by_their_values() {
    let session = Session::on(
        "<select id=list aria-label=Plan><option>-<option value=us>US<option disabled>Gone<option value=old>Same<option value=new>Same<option value=us>US</select>",
    );
    assert!(
        session.fails("select --target Plan --option Same", "ambiguous")["hint"]
            .as_str()
            .unwrap()
            .ends_with("old, new")
    );
    assert!(
        !session.fails("select --target Plan --option Nope", "not_found")["hint"]
            .as_str()
            .unwrap()
            .contains("Gone")
    );
    for (option, value) in [("new", "new"), ("US", "us")] {
        session.ok(&format!("select --target Plan --option {option}"));
        assert_eq!(session.eval("list.value"), value);
    }
}

#[test]
fn the_label_of_a_hidden_field_names_its_own_editor_and_no_other() {
    let session = Session::on(
        "<label>Body</label><div id=body contenteditable>Old</div>
         <label for=a>Summary</label><textarea id=a hidden></textarea><p>Not loaded</p>
         <label for=b>Article</label><textarea id=b hidden></textarea>
         <div><iframe id=frame srcdoc='<body contenteditable aria-label=\"Rich text\">Old'></iframe></div>
         <label for=c>Script</label><textarea id=c hidden></textarea>
         <div style='position: relative; height: 60px' onmousedown='event.preventDefault(); keys.focus()'>
           <div style='overflow: hidden; position: relative; width: 3px; height: 0'>
             <textarea id=keys autocorrect=off style='position: absolute' oninput='code.append(value); value = \"\"'></textarea></div>
           <pre id=code>old();</pre></div>",
    );
    session.fails("type --target Summary --text Lost", "not_found");
    session.ok("type --target Article --text New");
    session.ok("type --target Script --append --text 'go();'");
    let texts = session.eval("[body, frame.contentDocument.body, code].map((it) => it.textContent)");
    assert_eq!(texts, serde_json::json!(["Old", "New", "old();go();"]));
}
