//! `type`, `set-value`, `action`, `select` and `press`.

use serde_json::json;

use crate::harness::Session;

const LOG_EDITS: &str = "<script>for (const type of ['input', 'change'])
    addEventListener(type, (e) => saw(`${type} ${e.target.value} ${e.isTrusted}`))</script>";

#[test]
fn type_replaces_or_appends_with_real_keys() {
    let session = Session::on(
        "<form onsubmit='saw(`submit`); return false'><h2>Email</h2><input type=email aria-label=Email value=old
           onkeydown='saw(`${event.key} ${event.code} ${event.isTrusted}`)'></form>",
    );
    assert_eq!(session.ok("type --target Email --text A@")["value"], "A@");
    assert_eq!(session.seen(), ["A KeyA true", "@ Digit2 true"]);
    assert_eq!(session.ok("type --target Email --text b. --append")["value"], "A@b.");
    assert_eq!(session.ok("type --text c --key Enter")["value"], "A@b.c");
    assert_eq!(session.seen().last().unwrap(), "submit");
    session.ok(&format!("type --id {} --text ''", session.id_of("--roles input")));
    assert_eq!(session.eval("document.querySelector('input').value"), "");
}

#[test]
fn any_text_arrives_whole_in_any_kind_of_field() {
    let session = Session::on(
        "<input id=a aria-label=Line><textarea id=b aria-label=Area></textarea><div id=c contenteditable aria-label=Editor><p>Old <b>text</b></p></div>",
    );
    let (line, lines, long) = ("-é 日本語 👩‍👩‍👧 \"q\"  <b>", "one\n\ttwo\n\nfour", "long text ".repeat(300));
    for (name, read, texts) in [
        ("Line", "a.value", vec![line, &long]),
        ("Area", "b.value", vec![line, lines]),
        ("Editor", "c.innerText.replaceAll('\\u00a0', ' ')", vec![line, "one\ntwo"]),
    ] {
        for text in texts {
            let quoted = shlex::try_quote(text).unwrap();
            for command in [
                format!("type --target {name} --text {quoted}"),
                format!("set-value --text {name} --value {quoted}"),
            ] {
                session.ok(&command);
                assert_eq!(
                    session.eval(&format!("{read}.replace(/\\n+/g, '\\n')")),
                    text.replace("\n\n", "\n"),
                    "{command}"
                );
            }
        }
    }
    session.fails("type --target Line --text 'a\nb'", "bad_input");
}

#[test]
fn text_that_did_not_arrive_is_a_mismatch_and_a_mask_is_reported() {
    let session = Session::on(
        "<input aria-label=Short maxlength=3><input aria-label=Digits oninput='value = value.replace(/\\D/g, ``)'>
         <input aria-label=Amount type=number><input aria-label=Later oninput='setTimeout(() => value = ``, 100)'>
         <input aria-label=Phone oninput='value = value.replace(/\\D/g, ``).replace(/^(...)(.+)/, `($1) $2`)'>
         <input id=fixed aria-label=Fixed readonly value=kept><input aria-label=Off disabled>",
    );
    for line in [
        "--target Short --text abcdef --key Enter",
        "--target Digits --text 1.5",
        "--target Amount --text abc",
        "--target Later --text x",
    ] {
        assert_eq!(session.fails(&format!("type {line}"), "value_mismatch")["acted"], "yes");
    }
    session.fails("set-value --text Short --value abcdef", "value_mismatch");
    let masked = session.ok("type --target Phone --text 5551234");
    assert_eq!((&masked["value"], &masked["reformatted"]), (&json!("(555) 1234"), &json!(true)));
    session.fails("type --target Fixed --text x", "readonly");
    session.fails("set-value --text Fixed --value x", "readonly");
    session.fails("type --target Off --text x", "disabled");
    assert_eq!(session.eval("fixed.value"), "kept");
}

#[test]
fn typing_with_no_field_in_focus_is_refused() {
    let session = Session::on("<button id=b>Press</button>");
    session.fails("type --text hello", "not_found");
    session.ok("action --text Press --action focus");
    session.fails("type --text 'a b'", "not_found");
    session.fails(&format!("type --id {} --text x", session.id_of("--text Press")), "bad_input");
    assert!(session.seen().is_empty());
}

#[test]
fn a_code_is_spread_over_its_boxes() {
    let boxes = "<input maxlength=1 size=1 oninput='value && nextElementSibling?.focus()'>".repeat(4);
    let session = Session::on(&format!("<div>Code</div><div>{boxes}</div>"));
    assert_eq!(session.ok("type --target Code --text 4821")["value"], "4821");
    assert_eq!(
        session.eval("[...document.querySelectorAll('input')].map((it) => it.value).join()"),
        "4,8,2,1"
    );
    session.fails("type --target Code --text 12345", "value_mismatch");
}

#[test]
fn set_value_sets_every_kind_of_control() {
    let session = Session::on(&format!(
        "<input aria-label=Text><input type=date aria-label=Day><input type=range aria-label=Level max=50 step=5 value=0>
         <input type=color aria-label=Tint><input type=number aria-label=Count><label><input type=checkbox value=on>Agree</label>
         <select aria-label=Size><option>S<option>M</select>{LOG_EDITS}"
    ));
    for (name, value, last_seen) in [
        ("Text", "hi", "change hi true"),
        ("Count", "-4.5", "change -4.5 true"),
        ("Agree", "true", "change on true"),
        ("Size", "M", "change M true"),
        ("Day", "2027-03-31", "change 2027-03-31 false"),
        ("Tint", "'#3366FF'", "change #3366ff false"),
    ] {
        session.ok(&format!("set-value --text {name} --value {value}"));
        let seen = session.seen();
        assert_eq!((seen.len(), seen.last().unwrap().as_str()), (2, last_seen), "{seen:?}");
    }
    // A slider's last step is a real key.
    session.ok("set-value --text Level --value 35");
    assert_eq!(session.seen(), ["input 30 false", "input 35 true", "change 35 true"]);
    for (name, value) in [("Day", "31/03/2027"), ("Level", "99"), ("Level", "7"), ("Tint", "nonsense")] {
        assert_eq!(
            session.fails(&format!("type --target {name} --text {value}"), "value_mismatch")["acted"],
            "no"
        );
    }
    assert_eq!(session.ok("set-value --text Agree --value true")["note"], "it was already checked");
    assert!(session.seen().is_empty());
}

#[test]
fn a_drawn_slider_is_moved_by_its_keys() {
    let session = Session::on(
        "<div id=s role=slider aria-label=Volume aria-valuenow=10 tabindex=0 style='width:99px;height:20px'
           onkeydown='ariaValueNow = Math.min(60, +ariaValueNow + ({ ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key] ?? 0))'></div>",
    );
    session.ok("set-value --text Volume --value 43");
    session.ok("action --text Volume --action decrement");
    assert_eq!(session.eval("s.ariaValueNow"), "42");
    session.fails("set-value --text Volume --value 90", "value_mismatch");
}

#[test]
fn actions_reach_their_state_or_say_that_they_did_not() {
    let session = Session::on(
        "<details id=d><summary>More</summary>Inside</details><label><input id=c type=checkbox>News</label>
         <label><input type=checkbox onclick='return false'>Stuck</label><button>Plain</button>",
    );
    for line in ["More --action expand", "More --action expand", "News --action check", "News --action check"]
    {
        session.ok(&format!("action --text {line}"));
    }
    assert_eq!(session.eval("[d.open, c.checked]"), json!([true, true]));
    session.fails("action --text Stuck --action check", "value_mismatch");
    session.fails("action --text Plain --action check", "unsupported");
    session.fails("action --text Plain --action fly", "bad_input");
}

#[test]
fn a_native_select_gets_one_trusted_change() {
    let session = Session::on(&format!(
        "<label>Country <select><option value=es>Spain<option disabled>Atlantis<option value=pt>Portugal<option value=nz>New Zealand<option>New Caledonia</select></label>
         <select id=many multiple aria-label=Toppings><option>Ham<option selected>Egg<option>Olives</select>{LOG_EDITS}"
    ));
    for (option, code) in [("portugal", "pt"), ("Spain", "es"), ("Zealand", "nz"), ("pt", "pt")] {
        session.ok(&format!("select --target Country --option {option}"));
        assert_eq!(session.seen(), [format!("input {code} true"), format!("change {code} true")]);
    }
    let missing = session.fails("select --target Country --option Peru", "not_found");
    assert_eq!(missing["hint"], "choose one of: Spain, Portugal, New Zealand, New Caledonia");
    session.fails("select --target Country --option New", "ambiguous");
    session.fails("select --target Country --option Atlantis", "disabled");
    assert!(session.seen().is_empty());

    assert_eq!(session.ok("click --text Country")["options"][2], "Portugal");
    session.ok("select --target Country --option Spain");
    assert_eq!(session.seen(), ["input es true", "change es true"]);
    assert_eq!(session.ok("select --target Toppings --option Ham --option Olives")["value"], "Ham, Olives");
}

#[test]
fn a_select_with_no_roles_at_all_is_opened_and_chosen_from() {
    let session = Session::on(
        "<div>Fruit</div><div id=shown style='cursor:pointer;width:120px' onclick='list.hidden = !list.hidden'>Choose</div>
         <div id=list hidden style='position:absolute;background:#fff' onclick='shown.textContent = event.target.textContent; hidden = true'>
           <div>Apple</div><div>Pear</div><div>Plum</div></div><p>Pear</p><button id=danger>Erase</button>",
    );
    assert!(session.ok("select --target Fruit --option Pear")["verified"].is_null());
    assert_eq!(session.eval("shown.textContent"), "Pear");
    session.seen();
    session.fails("select --target Erase --option Pear", "not_found");
    assert!(session.seen().is_empty());
}

#[test]
fn chords_are_pressed_in_order_in_any_letter_case() {
    let session = Session::on(
        "<input id=a autofocus value=text><input id=b><script>
           onkeydown = (e) => saw([e.ctrlKey && 'Ctrl', e.shiftKey && 'Shift', e.key].filter(Boolean).join('+'));
         </script>",
    );
    session.ok("press 'CTRL+shift+k escape F5 Ctrl++'");
    assert_eq!(
        session.seen(),
        ["Ctrl+Control", "Ctrl+Shift+Shift", "Ctrl+Shift+K", "Escape", "F5", "Ctrl+Control", "Ctrl+Shift++"]
    );
    let reply = session.ok("press 'Mod+A Backspace x Tab'");
    assert_eq!(session.eval("[a.value, document.activeElement.id]"), json!(["x", "b"]));
    assert_eq!(reply["changes"]["focused"]["f"], true);
    session.seen();
    session.fails("press 'Enter Ctrl+Nonsense'", "bad_input");
    assert!(session.seen().is_empty());
}

#[test]
fn select_clicks_nothing_on_a_guess_and_notices_a_choice_that_was_ignored() {
    let session = Session::on(
        "<p>Account</p><div id=erase style='cursor:pointer'>Delete account</div>
         <div role=combobox aria-label=Colour style='width:99px' onclick='list.hidden = false'>Dark Red</div>
         <div id=list role=listbox hidden style='position:absolute' onclick='hidden = true'><div role=option>Dark Red</div><div role=option>Red</div></div>",
    );
    assert_eq!(session.fails("select --target Account --option Pro", "not_found")["acted"], "no");
    assert!(session.seen().is_empty());
    session.fails("select --target Colour --option Red", "value_mismatch");
}

#[test]
fn a_value_corrected_on_tab_and_a_form_that_was_not_sent_are_reported() {
    let session = Session::on(
        "<form onsubmit='saw(`sent`); return false'><input aria-label=Count onblur='value = Math.min(9, value)'>
         <input type=email required aria-label=Email><button>Send</button></form>",
    );
    session.fails("type --target Count --text 50 --key Tab", "value_mismatch");
    for line in ["click --text Send", "type --target Email --text zz --key Enter"] {
        assert!(
            session.ok(line)["note"]
                .as_str()
                .unwrap()
                .starts_with("the form was not sent, because input \"Email\"")
        );
    }
    let sent = session.ok("type --target Email --text a@b.test --key Enter");
    assert_eq!((session.seen(), sent["note"].as_str()), (vec!["sent".to_owned()], None));
}

#[test]
fn a_drawn_select_and_the_field_inside_it_are_one_control() {
    let session = Session::new();
    let unseen = "id=own style='position:absolute;inset:0;opacity:0;pointer-events:none'";
    for inside in [
        format!("<label for=own>Colour</label><input role=combobox {unseen}>"),
        format!("<select aria-label=Colour {unseen}></select>"),
    ] {
        session.show(&format!(
            "<div role=combobox style='position:relative;width:200px' onclick='list.hidden = !list.hidden'>{inside}<span id=held>Red</span>
             <div id=list role=listbox hidden style='position:absolute;top:100%' onclick='held.textContent = event.target.textContent'>
             <div role=option>Red</div><div role=option>Blue</div></div></div>"
        ));
        assert_eq!(session.ok("read")["elements"].as_array().unwrap().len(), 1, "{inside}");
        session.ok("select --target Colour --option Blue");
        assert_eq!(session.eval("held.textContent"), "Blue");
        session.ok("assert --text Colour --value Blue");
    }
}

/// The harness's own listeners are left out of a file.
fn on_a_file(html: &str) -> Session {
    let session = Session::new();
    std::fs::write(session.path("page.html"), html).unwrap();
    session.ok("open page.html");
    session
}

#[test]
fn a_page_gets_each_key_and_the_click_wherever_it_listens() {
    const TEXT: &str = "A line that is longer than one batch of keys";
    for listening in [
        "field.onkeyup = field.onclick = note",
        "field.setAttribute('onkeydown', 'note(event)'), field.setAttribute('onmousedown', 'note(event)')",
        "['keypress', 'pointerup'].forEach((it) => field.form.addEventListener(it, note))",
        "['keydown', 'click'].forEach((it) => addEventListener(it, note, true))",
    ] {
        let session = on_a_file(
            "<form><input id=field aria-label=Field></form><script>let got = ''; const note = (it) => void (got += it.key ?? '!')</script>",
        );
        session.eval(&format!("{listening}; 0"));
        session.ok(&format!("type --target Field --text '{TEXT}'"));
        assert_eq!(session.eval("got"), format!("!{TEXT}"), "{listening}");
    }
}

#[test]
fn a_field_that_hears_no_keys_gets_its_text_at_once_and_then_its_change() {
    let session = on_a_file(
        "<script>const got = []</script><input aria-label=One oninput='got.push(value)' onchange='got.push(`left`)'><input aria-label=Two>",
    );
    session.ok("type --target One --text Lunch");
    session.ok("type --target Two --text Friday");
    assert_eq!(session.eval("got"), serde_json::json!(["Lunch", "left"]));
}

#[test]
fn a_step_that_types_waits_for_what_the_page_does_with_a_new_layout() {
    let session = on_a_file(
        "<input id=field aria-label=Field oninput='echo.textContent = value'><span id=echo style='display: inline-block'></span>
        <script>new ResizeObserver(() => (field.value = field.value.slice(0, 3))).observe(echo)</script>",
    );
    std::fs::write(session.path("steps.yaml"), "- type: {target: Field, text: Lunch}").unwrap();
    session.fails("do steps.yaml", "value_mismatch");
}

#[test]
fn a_mask_and_the_boxes_of_a_code_get_one_character_at_a_time_although_they_hear_no_keys() {
    let next = "size=1 oninput='value = value[0], nextElementSibling?.focus()'";
    let session = on_a_file(&format!(
        "<p><input aria-label=Phone oninput='value.length == 3 && (value += `-`)'><p><input aria-label=Code {next}><input {next}>"
    ));
    assert_eq!(session.ok("type --target Phone --text 55512")["value"], "555-12");
    assert_eq!(session.ok("type --target Code --text ab")["value"], "ab");
}
