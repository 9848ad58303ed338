//! Auto-scope on hand-made pages: each kind of evidence, and what must not be taken for an overlay.

use crate::harness::{Session, each};

/// Twins of everything that the overlays hold, in the corner and the middle too.
const PAGE: &str = "
    <style>
      .box { position: fixed; background: #fff; border: 1px solid; padding: 20px; box-sizing: border-box }
      .middle { left: 520px; top: 300px; width: 400px } .corner { right: 20px; bottom: 20px; width: 400px; height: 320px }
      .veil { position: fixed; inset: 0; background: #0006 }
    </style>
    <div style='padding: 70px 0 0 260px'>
      <button id=page-save>Save</button> <button id=page-only>Only behind</button> <input id=page-subject placeholder=Subject>
      <button onclick='show()'>Open</button>
      <script>for (let i = 0; i < 40; i++) document.write(`<p>Subject ${i} ${'of the message '.repeat(9)}</p>`)</script>
    </div>
    <script>function show() { over.hidden = false; over.querySelector('[autofocus]')?.focus() }</script>";

const SAVE: &str = "<button id=front-save>Save</button>";
const FORM: &str =
    "<input id=front-subject placeholder=Subject autofocus> <button id=front-save>Save</button>";

fn page_with(session: &Session, overlay: &str) {
    session.show(&format!("{PAGE}{}", overlay.replace("SAVE", SAVE).replace("FORM", FORM)));
}

fn opened(overlay: &str) -> Session {
    let session = Session::new();
    page_with(&session, overlay);
    session.ok("click --text Open");
    session
}

#[track_caller]
fn save_reaches(session: &Session, id: &str, case: &str) -> serde_json::Value {
    session.seen();
    let outcome = session.run("click --text Save --format json");
    assert_eq!(session.seen(), [id], "{case}: {}", outcome.text);
    outcome.json()
}

#[test]
fn a_blocking_layer_makes_a_wall_whatever_its_shape() {
    let session = Session::new();
    for case in [
        "<div id=over hidden class=veil><div class='box middle'>SAVE</div></div>",
        "<div id=over hidden><div class=veil></div><div class='box middle'>SAVE</div></div>",
        "<div id=over hidden><div class='box corner' style='z-index:9'>SAVE</div><div class=veil style='z-index:8'></div></div>",
        "<div id=over hidden class=veil style='background:none'><div style='margin:200px;background:#fff'>SAVE</div></div>",
        "<div id=over hidden><div class=veil style='opacity:0'></div><div class='box middle'>SAVE</div></div>",
        "<div id=over hidden><div class=veil></div><div class=box style='inset:auto 0 0'>We use cookies SAVE</div></div>",
        "<div id=over hidden class=box style='inset:0'>SAVE</div>",
        "<div id=over hidden role=dialog><div class=veil></div><div class='box middle'>SAVE</div></div>",
        "<style>#over::before { content:''; position:fixed; inset:0; background:#0006 }</style>
         <div id=over hidden><div class='box middle'>SAVE</div></div>",
        "<div id=over hidden class='box middle' style='pointer-events:auto'>SAVE</div>
         <script>show = () => { over.hidden = false; document.body.style.pointerEvents = 'none' }</script>",
        "<div id=over hidden class='box middle'>SAVE</div>
         <script>show = () => { over.hidden = false; document.querySelector('div').inert = true }</script>",
        "<dialog id=over>SAVE</dialog><script>show = () => over.showModal()</script>",
        "<div id=over hidden class=veil><iframe class='box middle' srcdoc=\"<button onclick='top.saw(`front-save`)'>Save</button>\"></iframe></div>",
    ] {
        page_with(&session, case);
        session.ok("click --text Open");
        let reply = save_reaches(&session, "front-save", case);
        assert!(
            reply["auto_scoped"].as_str().is_some_and(|it| it.starts_with("dialog (id=")),
            "{case}: {reply}"
        );
        let miss = session.fails("click --text 'Only behind'", "not_found");
        assert_eq!(
            miss["message"],
            "no element found matching text \"Only behind\" in dialog scope — try --no-auto-scope to search entire window"
        );
        assert_eq!(each(&miss["candidates"], "t"), ["Only behind"]);
        assert!(each(&session.ok("read")["elements"], "sr").contains(&"dialog".to_owned()), "{case}");
    }
}

#[test]
fn a_modal_that_is_there_from_the_start_needs_no_history() {
    let session = Session::new();
    page_with(&session, "<div class=veil></div><div class='box middle'>SAVE</div>");
    save_reaches(&session, "front-save", "on load");
}

#[test]
fn of_stacked_dialogs_the_one_on_top_wins_whatever_the_source_order() {
    let session = Session::new();
    let lower = "<button id=lower-save>Save</button><button>Lower only</button>";
    for case in [
        format!("<div class=veil style='z-index:20'><div class='box middle'>SAVE</div></div>
                 <div class=veil style='z-index:10'><div class='box corner'>{lower}</div></div>"),
        format!("<div style='position:relative;z-index:2'><div class=veil style='z-index:1'><div role=dialog class='box middle'>SAVE</div></div></div>
                 <div style='position:relative;z-index:1'><div class=veil style='z-index:99'><div role=dialog class='box corner'>{lower}</div></div></div>"),
        format!("<dialog id=a>SAVE</dialog><dialog id=b>{lower}</dialog><script>b.showModal(); a.showModal()</script>"),
        format!("<dialog id=b>{lower}<dialog id=a>SAVE</dialog></dialog><script>b.showModal(); a.showModal()</script>"),
    ] {
        page_with(&session, &case);
        save_reaches(&session, "front-save", &case);
        session.fails("click --text 'Lower only'", "not_found");
    }
}

#[test]
fn a_compose_window_in_a_corner_scopes_while_it_holds_the_focus() {
    for role in ["role=dialog", ""] {
        let session = opened(&format!("<div id=over hidden {role} class='box corner'>FORM</div>"));
        let reply = session.ok("type --target Subject --text Lunch");
        assert!(reply["auto_scoped"].as_str().unwrap().starts_with("dialog"));
        assert_eq!(
            session.eval("[...document.querySelectorAll('input')].map(it => it.value)"),
            serde_json::json!(["", "Lunch"])
        );
        save_reaches(&session, "front-save", role);
        session.fails("click --text 'Only behind'", "not_found");

        session.ok("click --text 'Only behind' --no-auto-scope");
        assert_eq!(session.seen(), ["page-only"]);
        let tie = session.fails("click --text Save", "ambiguous");
        assert_eq!(tie["candidates"].as_array().unwrap().len(), 2);
        assert!(session.seen().is_empty());
    }
}

#[test]
fn focus_alone_is_evidence_for_a_box_that_came_later() {
    let session = Session::new();
    page_with(&session, "<div id=over hidden class='box corner'>FORM</div>");
    session.eval("show()");
    save_reaches(&session, "front-save", "shown by a script");
}

#[test]
fn a_popup_wins_a_tie_but_is_no_wall() {
    let session = Session::new();
    for case in [
        "<div id=over hidden class=box style='position:absolute;left:620px;top:100px'>SAVE</div>",
        "<div id=over hidden role=tooltip class='box middle'>SAVE</div>",
        "<ul id=over hidden role=menu class='box middle'><li role=menuitem id=front-save>Save</li></ul>",
        "<div id=over hidden class='box middle'><div id=front-save style='cursor:pointer'>Save</div></div>",
        "<div id=over popover=manual>SAVE</div><script>show = () => over.showPopover()</script>",
    ] {
        page_with(&session, case);
        session.ok("click --text Open");
        assert!(session.ok("hover --text 'Only behind'")["auto_scoped"].is_null());
        page_with(&session, case);
        session.ok("click --text Open");
        assert!(save_reaches(&session, "front-save", case)["auto_scoped"].is_string());
    }
}

#[test]
fn a_better_match_below_a_popup_wins() {
    let session =
        opened("<div id=over hidden class='box middle'><button id=front>Save as draft</button></div>");
    assert!(save_reaches(&session, "page-save", "exact below")["auto_scoped"].is_null());
}

#[test]
fn a_roleless_popup_portalled_out_of_a_modal_lies_above_it() {
    let session = opened(
        "<div id=list hidden class=box style='left:540px;top:350px;z-index:30'><div id=front-save onclick=''>Save</div></div>
         <div id=over hidden class=veil><div role=dialog class='box middle' style='height:300px'>
           <button onclick='list.hidden = false'>More</button> <button id=dialog-save>Save</button> <button id=dialog-only>Apply</button>
         </div></div>",
    );
    session.ok("click --text More");
    save_reaches(&session, "front-save", "portalled");
    session.ok("click --text Apply");
    assert_eq!(session.seen(), ["dialog-only"]);
    session.fails("click --text 'Only behind'", "not_found");
}

#[test]
fn furniture_is_no_overlay_and_auto_scope_then_changes_nothing() {
    let session = Session::new();
    for case in [
        "<div id=over class=box style='inset:0 0 auto'>FORM</div>",
        "<div id=over class=box style='inset:0 auto 0 0;width:240px'><ul role=menu><li role=menuitem>Save</li></ul><input autofocus></div>",
        "<div id=over hidden class=box style='inset:0 auto 0 0;width:240px'>FORM</div>",
        "<div id=over hidden role=status class=box style='right:20px;top:20px'>Sent SAVE</div>",
        "<div id=over hidden class=box style='left:600px;bottom:20px'>Sent SAVE</div>",
        "<div id=over hidden class=box style='inset:auto 0 0'>We use cookies SAVE</div>",
        "<div id=over role=dialog aria-modal=true class=box style='inset:auto 0 0'>We use cookies <button autofocus>Save</button></div>",
        "<div id=over class='box middle'>FORM</div>",
        "<div id=over hidden role=tooltip class='box middle'>A hint</div> SAVE",
        "<div id=over role=dialog>SAVE</div>",
        "<div id=over class=veil style='z-index:-1'></div> SAVE",
        "<div id=over class=veil style='pointer-events:none'></div> SAVE",
    ] {
        page_with(&session, case);
        session.ok("click --text Open");
        assert!(session.ok("read")["overlay"].is_null(), "{case}");
        for line in ["click --text Save", "hover --text 'Only behind'", "click --text Nowhere"] {
            let [scoped, unscoped] =
                ["", "--no-auto-scope"].map(|flag| session.run(&format!("{line} {flag}")).text);
            assert_eq!(scoped, unscoped, "{case}");
            assert!(!scoped.contains("auto_scoped"), "{case}: {scoped}");
        }
        session.fails("click --text Save", "ambiguous");
    }
}

#[test]
fn a_hidden_or_parked_dialog_is_not_there_at_all() {
    let session = Session::new();
    for style in [
        "display:none",
        "visibility:hidden",
        "opacity:0;pointer-events:none",
        "transform:translateX(100vw)",
        "transform:scale(0)",
        "left:-9999px;position:absolute",
        "height:0;padding:0;border:0;overflow:hidden",
    ] {
        page_with(
            &session,
            &format!("<div role=dialog aria-modal=true class='box middle' style='{style}'>SAVE</div>"),
        );
        assert!(save_reaches(&session, "page-save", style)["auto_scoped"].is_null());
    }
}

#[test]
fn an_app_shell_that_fills_the_window_is_no_overlay() {
    let session = Session::on(
        "<div style='position:fixed;inset:0;background:#eee'><button id=save>Save</button><input autofocus></div>",
    );
    assert!(save_reaches(&session, "save", "shell")["auto_scoped"].is_null());
}

#[test]
fn a_toast_over_a_modal_can_be_used_but_loses_to_it() {
    let session = opened(
        "<div id=over hidden><div class=veil></div><div class='box middle'><button id=front-save>Save draft</button></div>
         <div role=alert class=box style='right:20px;top:20px;z-index:9'><button>Save</button><button id=undo>Undo</button></div></div>",
    );
    assert_eq!(save_reaches(&session, "front-save", "toast")["match"], "word");
    session.ok("click --text Undo");
    assert_eq!(session.seen(), ["undo"]);
}

#[test]
fn a_dialog_in_a_frame_scopes_that_frame_only() {
    let session = Session::new();
    let inner = session.site.page(
        "/inner",
        "<button id=inner-behind>Save</button><button>Inner only</button>
         <dialog id=d><button id=inner-front>Save</button></dialog><script>d.showModal()</script>",
    );
    session.show(&format!(
        "<button id=outer>Outer only</button><br><iframe src={inner} width=600 height=400></iframe>"
    ));
    save_reaches(&session, "inner-front", "frame");
    session.fails("click --text 'Inner only'", "not_found");
    session.ok("click --text 'Outer only'");
    assert_eq!(session.seen(), ["outer"]);
}

#[test]
fn scope_id_and_no_auto_scope_turn_the_scope_off() {
    let session = opened(
        "<form aria-label=Side class=box style='left:0;top:200px'><button type=button id=side-save>Save</button></form>
         <div id=over hidden role=dialog class='box corner'>FORM</div>",
    );
    session.fails("click --text Save --no-auto-scope", "ambiguous");
    session.seen();
    let side = session.id_of("--text Side");
    assert!(session.ok(&format!("click --text Save --scope-id {side}"))["auto_scoped"].is_null());
    assert_eq!(session.seen(), ["side-save"]);
    assert_eq!(each(&session.ok(&format!("read --scope-id {side}"))["elements"], "r"), ["group", "btn"]);
}

#[test]
fn find_wait_and_assert_see_behind_a_wall_with_the_front_first() {
    let session = opened("<div id=over hidden class=veil><div class='box middle'>FORM</div></div>");
    let found = session.ok("find --text Save")["elements"].clone();
    assert_eq!((&found[0]["behind"], &found[1]["behind"]), (&serde_json::Value::Null, &true.into()));
    session.ok("assert --text Save --count 2");
    session.ok("wait --text 'Only behind'");
    session.fails("assert --text 'Only behind' --gone --timeout 0.2", "assertion_failed");

    let behind = session.id_of("--text Subject --roles input --nth 1");
    session.seen();
    for line in ["click", "action", "type --text x", "set-value --value x"] {
        let refusal = session.fails(&format!("{line} --id {behind}"), "covered");
        assert!(refusal["message"].as_str().unwrap().contains("dialog (id="), "{refusal}");
    }
    assert!(session.seen().is_empty());
}

#[test]
fn a_popup_inside_its_own_control_is_an_overlay() {
    let session = Session::new();
    let list = "id=over hidden style='position:absolute;top:100%;width:200px;background:#fff'";
    for control in [
        format!(
            "role=combobox>Pick <div {list} role=listbox><div role=option id=front-save>Save</div></div>"
        ),
        format!(
            "role=button>Pick <div {list}><div id=front-save onclick=''>Save</div><div onclick=''>Other</div></div>"
        ),
        format!(">Pick <div {list}><div id=front-save>Save</div><div>Other</div></div>"),
    ] {
        page_with(
            &session,
            &format!(
                "<div onclick='show()' style='position:absolute;left:300px;top:120px;cursor:pointer' {control}</div>"
            ),
        );
        session.ok("click --text Pick");
        save_reaches(&session, "front-save", &control);
        session.ok("assert --text Pick --exact");
    }
}
