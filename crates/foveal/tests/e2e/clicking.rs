//! The pointer: which element a name picks, and that the press really reaches it.

use crate::harness::{Session, each};

#[test]
fn clicks_are_trusted_and_have_their_button_count_and_modifiers() {
    let session = Session::on(
        "<button>Target</button><script>
           for (const type of ['mouseover', 'click', 'dblclick', 'contextmenu', 'auxclick'])
             document.querySelector('button').addEventListener(type, (e) => saw(`${type} ${e.button} ${e.isTrusted}${e.shiftKey ? ' shift' : ''}`));
         </script>",
    );
    for (line, seen) in [
        ("hover", &["mouseover 0 true"][..]),
        ("click", &["click 0 true"]),
        ("click --double", &["click 0 true", "click 0 true", "dblclick 0 true"]),
        ("click --right", &["contextmenu 2 true", "auxclick 2 true"]),
        ("click --button middle", &["auxclick 1 true"]),
        ("click --modifiers shift", &["click 0 true shift"]),
        ("action", &["click 0 true"]),
    ] {
        session.ok(&format!("{line} --text Target"));
        assert_eq!(session.seen(), seen, "{line}");
    }
}

#[test]
fn hover_opens_what_css_shows_on_hover() {
    let session = Session::on(
        "<style>@media (hover: hover) { li:not(:hover) a { display: none } }</style><ul><li>Account<br><a id=out href=#>Sign out</a></ul>",
    );
    assert_eq!(each(&session.ok("hover --text Account")["changes"]["added"], "t"), ["Sign out"]);
    session.ok("click --text 'Sign out'");
    assert_eq!(session.seen(), ["out"]);
}

#[test]
fn the_best_match_is_clicked_and_an_inexact_one_is_reported() {
    let session = Session::on(
        "<h1>Save</h1><button id=dont>Don't Save</button><button id=as>Save as…</button><button id=save> SAVE </button>
         <output>3</output><input value=3><button id=three>3</button><a id=link href=#>Read the manual</a>",
    );
    for (name, id, quality) in [
        ("save", "save", None),
        ("3", "three", None),
        ("manual", "link", Some("word")),
        ("manu", "link", Some("substring")),
    ] {
        assert_eq!(session.ok(&format!("click --text {name}"))["match"].as_str(), quality);
        assert_eq!(session.seen(), [id]);
    }
    session.fails("click --text manual --exact", "not_found");
    session.eval("for (const it of document.querySelectorAll('h1, #as, #save')) it.remove()");
    assert_eq!(each(&session.fails("click --text Save", "not_found")["candidates"], "t"), ["Don't Save"]);
    assert!(session.seen().is_empty());
}

#[test]
fn a_tie_is_ambiguous_until_something_narrows_it() {
    let card = |name: &str| {
        format!(
            "<div style='margin-bottom:4px'><b>{name}</b><div style='height:90px'></div><button id={name} data-testid=drop-{name}>Delete</button></div>"
        )
    };
    let session = Session::on(&format!(
        "{}{}{}<a id=link href=#>Delete</a>",
        card("apples"),
        card("pears"),
        card("plums")
    ));
    assert_eq!(session.fails("click --text Delete", "ambiguous")["candidates"].as_array().unwrap().len(), 4);
    for (narrowing, id) in [
        ("--text Delete --near pears", "pears"),
        ("--text Delete --near plums", "plums"),
        ("--text Delete --nth 1", "apples"),
        ("--text Delete --roles lnk", "link"),
        ("--selector '#pears'", "pears"),
        ("--test-id drop-plums", "plums"),
    ] {
        session.ok(&format!("click {narrowing}"));
        assert_eq!(session.seen(), [id], "{narrowing}");
    }
    session.fails("click --text Delete --nth 5", "not_found");
    session.fails("click --text Delete --near figs", "not_found");
}

#[test]
fn the_focused_form_breaks_a_tie_except_among_repeated_rows() {
    let form = |field: &str, id: &str| {
        format!("<form onsubmit='return false'><input aria-label={field}><button id={id}>Go</button></form>")
    };
    let session = Session::on(&(form("Search", "search") + &form("Email", "email")));
    session.ok("type --target Email --text a");
    assert!(session.ok("click --text Go")["chosen_by"].is_string());
    assert_eq!(session.seen(), ["email"]);

    session.show(&(form("Amount", "one") + &form("Amount", "two")));
    session.ok("type --target Amount --nth 2 --text 5");
    session.fails("click --text Go", "ambiguous");
}

#[test]
fn awkward_targets_get_the_press() {
    let session = Session::new();
    let over = "position:absolute;background:red;";
    for case in [
        "<p style='width:300px;text-indent:265px'><a id=it href=#>Tar get</a> and more words</p>
         <script>if (it.getClientRects().length !== 2) saw('not wrapped')</script>".to_owned(),
        format!("<button id=it style='width:200px'>Target</button><div id=cover style='{over}left:0;top:0;width:150px;height:60px'></div>"),
        "<div id=bar style='position:sticky;top:0;height:200px;background:red'></div><button id=it>Target</button>
         <div style='height:3000px'></div><script>scrollTo(0, 150)</script>".to_owned(),
        "<div style='height:2000px'></div><div style='height:200px;overflow:auto'><div style='height:900px'></div>
         <div style='width:200px;overflow:auto'><button id=it style='margin-left:900px'>Target</button></div></div>".to_owned(),
        "<style>html { scroll-behavior: smooth }</style><div style='height:5000px'></div><button id=it>Target</button>".to_owned(),
        "<div id=it style='cursor:pointer;display:flex'><span>Target</span><button id=inner style='flex:1'>Remove</button></div>".to_owned(),
        "<p>A long sentence in which only <span id=it>Target</span> is of any interest to the page, whatever else it may go on to say.</p>".to_owned(),
        "<style>a::after { content: ''; position: absolute; inset: 0 }</style>
         <div style='position:relative;width:300px'><h3>Target</h3><a id=it href=#>Read more</a></div>".to_owned(),
        "<button id=it style='transform:rotate(40deg) scale(.6);margin:60px'>Target</button>".to_owned(),
    ] {
        session.show(&case);
        session.ok("click --text Target");
        assert_eq!(session.seen(), ["it"], "{case}");
    }
}

#[test]
fn a_target_that_is_still_sliding_in_is_clicked_at_rest() {
    let session = Session::new();
    for motion in [
        "it.animate({ left: ['0px', '600px'] }, { duration: 3200, fill: 'forwards' })",
        "const start = performance.now(); (function step() {
           it.style.left = `${Math.min(600, (performance.now() - start) * 0.19)}px`; if (it.offsetLeft < 600) requestAnimationFrame(step) })()",
        // Each frame is slow, as on a busy machine, so the last move is never recent by the clock.
        "let left = 572; (function step() {
           it.style.left = `${++left}px`; if (left < 600) requestAnimationFrame(step);
           requestAnimationFrame(() => { for (const end = performance.now() + 150; performance.now() < end; ); }) })()",
    ] {
        session.show("<button id=it style='position:absolute;left:0' onclick='saw(String(this.offsetLeft))'>Target</button>");
        session.eval(&format!("{motion}; 0"));
        session.ok("click --text Target");
        assert_eq!(session.seen(), ["600", "it"], "{motion}");
    }
}

#[test]
fn a_hidden_checkbox_is_ticked_through_its_label() {
    let session = Session::new();
    for style in [
        "display:none",
        "position:absolute;opacity:0;width:0;height:0",
        "position:absolute;left:-9999px",
        "position:absolute;opacity:0;z-index:-1",
    ] {
        session.show(&format!(
            "<input id=box type=checkbox style='{style}'><label for=box style='padding:9px'>Agree</label>"
        ));
        let reply = session.ok("click --text Agree");
        assert_eq!(
            (&reply["target"]["r"], &reply["changes"]["changed"][0]["s"]),
            (&"chk".into(), &true.into()),
            "{style}"
        );
        assert_eq!(session.eval("box.checked"), true);
    }
}

#[test]
fn a_covered_or_disabled_target_is_refused_with_the_reason() {
    let session = Session::on(
        "<button id=under>Under</button><div id=sticker style='position:absolute;left:0;top:0;width:90px;height:40px;background:red'>Sale</div>
         <p><button id=off disabled>Off</button><span id=aria role=button aria-disabled=true>Aria</span>
         <fieldset disabled><button id=set>In set</button></fieldset><button id=through style='pointer-events:none'>Through</button>
         <p style='margin-top:2000px'><button id=far style='pointer-events:none'>Far</button>",
    );
    let refusal = session.fails("click --text Under", "covered");
    assert!(refusal["message"].as_str().unwrap().contains("Sale") && refusal["acted"] == "no", "{refusal}");
    for name in ["Off", "Aria", "'In set'"] {
        session.fails(&format!("click --text {name}"), "disabled");
    }
    session.fails("click --text Through", "disabled");
    session.fails("click --text Far", "disabled");
    assert!(session.seen().is_empty());
}

#[test]
fn what_jumps_under_the_pointer_does_not_get_the_press() {
    let session = Session::on(
        "<button id=it onmouseover='trap.hidden = false'>Target</button>
         <button id=trap hidden style='position:absolute;left:0;top:0;width:200px;height:60px' onmousedown='saw(`down`)'>Trap</button>",
    );
    assert_eq!(session.fails("click --text Target", "covered")["acted"], "no");
    assert!(session.seen().is_empty());
}

#[test]
fn a_closed_shadow_root_is_read_and_operated() {
    let session = Session::new();
    let inside = "<button onclick=saw(`pressed`)><slot>Target</slot></button><input aria-label=Inner>";
    for host in [
        format!(
            "<div></div><script>document.querySelector('div').attachShadow({{ mode: 'closed' }}).innerHTML = '{inside}'</script>"
        ),
        format!(
            "<div><b>Target</b></div><script>document.querySelector('div').attachShadow({{ mode: 'closed' }}).innerHTML = '{inside}'</script>"
        ),
        format!("<div><template shadowrootmode=closed>{inside}</template></div>"),
        format!("<my-box><template shadowrootmode=closed>{inside}</template>Target</my-box>"),
    ] {
        session.show(&host);
        session.ok("click --text Target");
        assert_eq!(session.seen(), ["pressed"], "{host}");
        assert_eq!(session.ok("type --target Inner --text deep")["value"], "deep");
    }
}

#[test]
fn a_cross_site_frame_is_operated_nested_scaled_or_far_down() {
    let session = Session::new();
    let site = &session.site;
    site.page(
        "/inner",
        "<div style='height:400px'></div><input aria-label=Card><button id=pay style='font-size:9px' onclick='fetch(`/slow?ms=200`).then(() => document.body.append(`Paid`))'>Pay</button>",
    );
    let inner = site.url_at("bank.localhost", "/inner");
    site.page("/middle", &format!("<iframe src={inner} style='margin:40px;border:6px solid;transform:scale(1.5);transform-origin:0 0'></iframe>"));
    let middle = site.url_at("shop.localhost", "/middle");
    for frame in [
        format!("<iframe src={inner}></iframe>"),
        format!("<iframe src={inner} style='transform:scale(.5);margin-top:2000px'></iframe>"),
        format!(
            "<iframe src={middle} width=700 height=400 style='zoom:.8;margin:1200px 90px;padding:15px'></iframe>"
        ),
    ] {
        session.show(&frame);
        assert_eq!(session.ok("type --target Card --text 4242")["value"], "4242", "{frame}");
        assert_eq!(each(&session.ok("click --text Pay")["changes"]["added"], "t"), ["Paid"], "{frame}");
        assert_eq!(session.seen(), ["pay"], "{frame}");
    }
    session.eval(
        "document.body.insertAdjacentHTML('beforeend', '<div style=\"position:fixed;inset:0\"></div>')",
    );
    session.fails("click --text Pay", "covered");
}

#[test]
fn a_page_that_keeps_replacing_its_nodes_gets_exactly_one_click_each_time() {
    let session = Session::on(
        "<div id=list onclick='event.target.name && saw(event.target.name)'></div><script>
           setInterval(() => list.innerHTML = ['a', 'b'].map((it) => `<p>Row ${it} <button name=${it}>Remove</button>`).join(''), 12);
         </script>",
    );
    session.ok("wait --text Remove");
    for _ in 0..10 {
        assert_eq!(session.ok("click --text Remove --near 'Row b'")["settled"], true);
        assert_eq!(session.seen().iter().filter(|it| *it != "list").collect::<Vec<_>>(), ["b"]);
    }
}

#[test]
fn a_button_that_appears_on_hover_does_not_take_its_rows_click() {
    let session = Session::on(
        "<style>button { position: absolute; inset: 0 300px 0 0 } :not(:hover) > button { display: none }</style>
         <div id=row style='position:relative;cursor:pointer;width:900px;padding:9px'>Mail from Ann<button id=erase>Delete</button></div>",
    );
    assert!(
        session.fails("click --text Delete", "not_found")["hint"]
            .as_str()
            .unwrap()
            .contains("`hover` its row")
    );
    session.ok("click --text 'Mail from Ann'");
    assert_eq!(session.seen(), ["row"]);
}

#[test]
fn a_press_that_makes_the_page_replace_its_target_is_not_repeated() {
    let session =
        Session::on("<div onmousedown='saw(`down`); innerHTML = innerHTML'><button>Mute</button></div>");
    session.ok("click --text Mute");
    assert_eq!(session.seen(), ["down"]);
}

#[test]
fn a_tab_is_clicked_on_the_link_that_has_its_words() {
    let session = Session::new();
    let tab = |name: &str| {
        format!("<li role=tab style='display: inline-block; padding: 20px'><a id={name} href=#>{name}</a>")
    };
    session.ok(&format!(
        "open {}",
        session.site.page("/", &format!("<ul role=tablist>{}{}</ul>", tab("One"), tab("Two")))
    ));
    session.ok("click --text Two --roles tab");
    assert_eq!(session.seen(), ["Two"]);
}

#[test]
fn an_icon_that_has_no_size_for_a_moment_under_the_pointer_is_clicked() {
    let session = Session::new();
    let page = "<button id=like onmouseenter='this.onmouseenter = null; hidden = true; setTimeout(() => hidden = false, 40)'>Like</button>";
    session.ok(&format!("open {}", session.site.page("/", page)));
    session.ok("click --text Like");
    assert_eq!(session.seen(), ["like"]);
}
