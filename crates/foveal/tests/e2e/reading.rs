//! What `read` and `find` report, and that they change nothing.

use serde_json::{Value, json};

use crate::harness::{Session, each};

fn names(session: &Session) -> Vec<String> {
    let elements = session.ok("read --all")["elements"].clone();
    let describe = |it: &Value| {
        format!("{} {}", it["r"].as_str().unwrap(), it["d"].as_str().or(it["t"].as_str()).unwrap_or(""))
    };
    elements.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn controls_have_their_roles_names_values_and_states() {
    let session = Session::on(
        "<h1>Order</h1><p>Read the <a href=#>terms</a> <b>first</b>.</p>
         <label>Name <input value=Ada></label> <label for=n>Notes</label><textarea id=n placeholder=Optional></textarea>
         <label><input type=checkbox checked> Gift</label> <select aria-label=Size><option>S<option selected>M</select>
         <button disabled>Pay</button> <button aria-label=Close>×</button> <img alt=Logo width=9 height=9>
         <table><tr><td>City</td><td><input></td></tr></table>",
    );
    let lines = [
        "# Order",
        "Read the [1] terms first.",
        r#"[2] input "Name" = "Ada" [3] input "Notes" placeholder "Optional" [4] checkbox "Gift" checked [5] select "Size" = "M" [6] Pay disabled [7] Close | image "Logo""#,
        "table [8], 1 row",
        r#"City | [9] input "City""#,
    ];
    let outline = session.run("read").text;
    let without_ids = |text: &str| text.replace(char::is_numeric, "");
    assert!(
        without_ids(&outline).ends_with(&without_ids(&format!("main\n {}\n", lines.join("\n ")))),
        "{outline}"
    );
    let kinds = [
        "txt Order",
        "txt Read the terms first.",
        "lnk terms",
        "input Name",
        "input Notes",
        "chk Gift",
        "select Size",
        "btn Pay",
        "btn Close",
        "img Logo",
        "table ",
        "row ",
        "cell City",
        "input City",
    ];
    assert_eq!(names(&session), kinds);
    let paragraph = session.ok("read")["elements"][1].clone();
    assert_eq!(paragraph["c"], json!([session.id_of("--text terms")]));
    let sides = Vec::from_iter(paragraph["b"].as_array().unwrap().iter().map(Value::to_string));
    assert!(session.run("read --boxes").text.contains(&format!("first. box:{}\n", sides.join(","))));
}

#[test]
fn shadow_roots_and_frames_are_read_and_operated() {
    let session = Session::new();
    let other_site = crate::harness::Site::start(None);
    let same_origin = session.site.page("/a", "<button id=same-origin>Same origin</button>");
    let same_site = other_site.page("/b", "<button id=same-site>Same site</button><input aria-label=Inner>");
    session.show(&format!(
        "<div id=host>Slotted</div><iframe src={same_origin}></iframe>
         <iframe src={same_site} style='border:9px solid;padding:7px;margin-top:1200px'></iframe>
         <iframe id=written></iframe><iframe sandbox srcdoc='<p>Sandboxed'></iframe>
         <script>
           host.attachShadow({{mode: 'open'}}).innerHTML = '<button id=shadow><slot></slot></button>';
           written.contentDocument.write('<button onclick=top.saw(`written`)>Written</button>'); written.contentDocument.close();
         </script>"
    ));
    for name in ["Slotted", "Same origin", "Same site", "Written"] {
        session.ok(&format!("click --text '{name}'"));
    }
    assert_eq!(session.seen(), ["shadow", "same-origin", "same-site", "written"]);
    assert_eq!(session.ok("type --target Inner --text deep")["value"], "deep");
    session.ok("assert --text Sandboxed");
    session.ok("click --selector '#same-origin'");
    assert_eq!(session.seen(), ["same-origin"]);
}

#[test]
fn clickable_elements_with_no_role_are_controls() {
    let session = Session::on(
        "<div id=a onclick=''>Attribute</div><div id=b>Listener</div><div id=c>Property</div>
         <div id=d style='cursor:pointer'><span>Hand</span></div><div id=e>Pointer</div><div>Plain</div>
         <svg width=40 height=40><circle id=f aria-label=Dot cx=20 cy=20 r=15 /></svg><ul id=g><li>One<li>Two</ul>
         <script>
           for (const it of [b, f, g]) it.addEventListener('click', () => {});
           c.onclick = () => {}; e.addEventListener('pointerdown', () => saw('down'));
         </script>",
    );
    let elements = session.ok("read")["elements"].clone();
    let pressable = elements.as_array().unwrap().iter().filter(|it| it["a"][0] == "press");
    let pressable: Vec<&str> = pressable.map(|it| it["t"].as_str().or(it["d"].as_str()).unwrap()).collect();
    assert_eq!(pressable, ["Attribute", "Listener", "Property", "Hand", "Pointer", "Dot", "One", "Two"]);
    session.ok("click --text Pointer");
    session.ok("click --text Dot");
    assert_eq!(session.seen(), ["down", "e", "f"]);
}

#[test]
fn text_that_is_not_shown_never_matches() {
    let session = Session::on(
        "<p>Shown</p><script>/* ghost */</script><style>/* ghost */</style><template>ghost</template><noscript>ghost</noscript>
         <p hidden>ghost</p><p style='visibility:hidden'>ghost</p><p style='opacity:0'>ghost</p><p style='font-size:0'>ghost</p>
         <div style='height:0;overflow:hidden'><button>ghost</button></div><details><summary>More</summary>ghost<p>ghost</p></details>
         <span style='position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)'>ghost</span>
         <p style='content-visibility:hidden'>ghost</p><p style='position:absolute;left:-9999px'>ghost</p>
         <input type=hidden value=ghost><dialog>ghost</dialog><canvas width=5 height=5>ghost</canvas>
         <table><tr><td style='font-size:0;padding:9px'>ghost<td style='text-indent:-9999px;width:50px'>ghost</table>
         <svg width=9 height=9><metadata><button>ghost</button></metadata></svg>",
    );
    assert_eq!(names(&session), ["txt Shown", "btn More", "img "]);
    session.fails("click --text ghost", "not_found");
}

#[test]
fn text_that_a_control_hides_is_its_label() {
    let session = Session::on(
        "<style>button, a { display: inline-block; width: 60px; height: 30px; border: 0; padding: 0 }</style>
         <button>Seen</button><button style='font-size:0'>Tiny</button><a href=# style='text-indent:-9999px'>Pushed</a>
         <a href=# style='height:0;padding-top:30px;overflow:hidden'>Cut</a>",
    );
    let elements = session.ok("read")["elements"].clone();
    let names: Vec<_> =
        elements.as_array().unwrap().iter().map(|it| [it["t"].as_str(), it["d"].as_str()]).collect();
    assert_eq!(
        names,
        [[Some("Seen"), None], [None, Some("Tiny")], [None, Some("Pushed")], [None, Some("Cut")]]
    );
}

#[test]
fn a_default_read_keeps_to_8_kb_on_any_page_and_says_what_it_left_out() {
    let session = Session::new();
    for (row, count) in
        [("<button>Button ${i}</button>", 5000), ("<p>${i} ${'語\"\\u009b'.repeat(900)}</p>", 300)]
    {
        session.show(&format!(
            "<title>{}</title><script>for (let i = 0; i < {count}; i++) document.write(`{row}`)</script>",
            "長".repeat(3000)
        ));
        for format in ["text", "json"] {
            let text = session.run(&format!("read --format {format}")).text;
            assert!((5000..=8000).contains(&text.len()), "{} bytes of {format}", text.len());
        }
        let reply = session.ok("read");
        assert_eq!(serde_saphyr::from_str::<Value>(&session.run("read --format yaml").text).unwrap(), reply);
        assert_eq!(
            reply["elements"].as_array().unwrap().len() as u64 + reply["omitted"]["count"].as_u64().unwrap(),
            count
        );
        assert_eq!(session.ok("read --all")["elements"].as_array().unwrap().len() as u64, count);
        assert!(session.ok("look")["legend"].as_str().unwrap().len() <= 8000);
    }
}

#[test]
fn the_front_layer_and_the_viewport_come_first() {
    let session = Session::on(
        "<p>Above</p><p style='margin:2000px 0'>In view</p><p>Below</p>
         <div role=dialog style='position:fixed;top:300px;height:300px;background:#fff'><button>Front</button></div>",
    );
    session.ok("scroll --text 'In view'");
    assert_eq!(each(&session.ok("read")["elements"], "t"), ["", "Front", "In view", "Above", "Below"]);
}

#[test]
fn an_id_lasts_while_its_element_does_and_is_then_stale() {
    let session = Session::on("<button id=a>First</button><button id=b>Second</button>");
    let (first, second) = (session.id_of("--text First"), session.id_of("--text Second"));
    session.eval(
        "a.remove(); b.textContent = 'Renamed'; document.body.prepend(document.createElement('input'))",
    );
    assert_eq!(session.id_of("--text Renamed"), second);
    session.fails(&format!("click --id {first}"), "stale");
    session.show("<button>First</button><button>Second</button>");
    session.fails(&format!("click --id {second}"), "stale");
    session.fails("click --id 999999", "not_found");
}

#[test]
fn looking_changes_nothing() {
    let session = Session::on(
        "<input autofocus><div style='height:3000px'></div><button>Far</button>
         <script>
           onload = () => {
             scrollTo(0, 5);
             setTimeout(() => {
               new MutationObserver(() => saw('mutation')).observe(document, { subtree: true, childList: true, attributes: true });
               for (const type of ['scroll', 'resize', 'focusin', 'focusout', 'mousemove']) addEventListener(type, () => saw(type), true);
             }, 200);
           };
         </script>",
    );
    for line in [
        "read --all",
        "find --text Far",
        "find --selector button",
        "assert --text Far",
        "look",
        "screenshot --marks",
    ] {
        session.ok(line);
    }
    session.ok("screenshot --clip 10,10,100,100");
    session.ok("screenshot --selector input");
    assert_eq!(session.seen(), [] as [&str; 0]);
}

#[test]
fn names_and_roles_agree_with_chromiums_own_tree() {
    let session = Session::new();
    let page = session.site.page(
        "/",
        "<span id=l hidden>Hidden label</span><span id=m>Two</span><span id=n>parts</span>
         <button><img alt=Print width=9 height=9></button><button><span aria-hidden=true>★</span> Star</button>
         <button title=Tip></button><button aria-labelledby=l>x</button><input aria-labelledby='m n'>
         <a href=#><div>Card</div><div>text</div></a><a href=#>More<span style='position:absolute;clip:rect(0,0,0,0)'> on cats</span></a>
         <button><svg width=9 height=9><title>Drawn</title></svg></button><input type=submit><input type=button value=Go>
         <label>Wrapped <input type=radio></label><input placeholder=Hint><input title=Titled><input type=range aria-label=Level>
         <div role=switch aria-checked=true tabindex=0>Dark</div><div role=tablist><div role=tab>Tab</div></div>
         <label for=s>Pick</label><select id=s><option>One</select><div contenteditable aria-label=Editor role=textbox>x</div>
         <div role=menu><div role=menuitem>Item <b>bold</b></div></div><div role=checkbox aria-checked=false>Agree</div>",
    );
    session.ok(&format!("open {page} --browser-arg --enable-blink-features=ComputedAccessibilityInfo"));
    let oracle = session.eval(
        "const roles = { button: 'btn', link: 'lnk', textbox: 'input', radio: 'radio', slider: 'slider', switch: 'toggle',
                         tab: 'tab', combobox: 'select', menuitem: 'menuitem', checkbox: 'chk' };
         [...document.querySelectorAll('body *')].filter((it) => roles[it.computedRole])
           .map((it) => `${roles[it.computedRole]} ${it.computedName.trim().replace(/ +/g, ' ')}`)",
    );
    assert_eq!(oracle.as_array().unwrap().len(), 20);
    let ours = names(&session)
        .into_iter()
        .filter(|it| !["txt", "list", "menu"].contains(&it.split(' ').next().unwrap()));
    assert_eq!(json!(ours.collect::<Vec<_>>()), oracle);
}
