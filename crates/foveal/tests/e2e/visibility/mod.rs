//! Every command gives the text that a person can see, and no other.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::{Response, Session, each};

const HIDDEN: &str = include_str!("hidden.html");
const VISIBLE: &str = include_str!("visible.html");
/// "Hi" in tag characters, then a run of variation selectors and zero-width characters.
const INVISIBLE: &str = "\u{e0048}\u{e0069}\u{e0150}\u{fe01}\u{200c}\u{200d}\u{2062}";

fn session_on(html: &str) -> Session {
    let session = Session::new();
    let dot =
        "<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'><rect width='1' height='1'/></svg>";
    session.site.handle("/dot.svg", move |_| Response::new(200, dot).header("Content-Type", "image/svg+xml"));
    session.show(html);
    session
}

/// Returns the words in the text that go on from this start with a capital.
fn marked(text: &str, start: &str) -> BTreeSet<String> {
    let is_marked =
        |word: &&str| word.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let text = text.replace("\\n", " ");
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(is_marked).map(String::from).collect()
}

#[test]
fn no_command_gives_text_that_a_person_cannot_see() {
    let session = session_on(HIDDEN);
    for line in ["read --all", "markdown", "look"] {
        let reply = session.ok(line).to_string();
        assert_eq!(marked(&reply, "ghost"), BTreeSet::new(), "{line}");
        assert!(line == "look" || reply.contains("Before after"), "{line}: {reply}");
    }
    session.fails("click --text ghost", "not_found");
    session.fails("assert --text ghostWhite --timeout 0", "assertion_failed");
    session.fails("wait --text ghostFaint --timeout 0.2", "timeout");
    session.ok("assert --text ghostFilter --gone");
}

#[test]
fn text_that_a_person_can_see_is_given_however_it_is_drawn() {
    let session = session_on(VISIBLE);
    for line in ["read --all", "markdown"] {
        let given = marked(&session.ok(line).to_string(), "real");
        assert_eq!(Vec::from_iter(marked(VISIBLE, "real").difference(&given)), [""; 0], "{line} lacks these");
    }
}

#[test]
fn markdown_leaves_no_trace_of_what_is_folded_away() {
    let session = session_on(
        "<div style='height:0;overflow:hidden'><h2>One</h2><ol><li>Two</ol><hr><table><tr><th>A<tr><td>1</table></div>
         <div style='display:grid;grid-template-rows:0fr'><div style='overflow:hidden'><pre>Three</pre></div></div>
         <div style='position:absolute;top:-5000px'><a href=/far>Far</a> <input type=checkbox></div><p>Shown</p>",
    );
    assert_eq!(session.ok("markdown")["markdown"], "Shown\n");
}

#[test]
fn the_background_of_a_page_follows_its_colour_scheme_and_what_is_fixed_behind_it() {
    let session = session_on("<meta name=color-scheme content=dark><p>Light<p style='color:#121212'>Dark");
    assert_eq!(session.ok("markdown")["markdown"], "Light\n");
    let far_down = "<p style='color:#fff;margin-top:3000px'>White</p>";
    session.show(&format!("<div style='position:fixed;inset:0;z-index:-1;background:#000'></div>{far_down}"));
    assert_eq!(session.ok("markdown")["markdown"], "White\n");
    session
        .show(&format!("<p>Black</p>{far_down}<div style='position:fixed;inset:0;background:#0008'></div>"));
    assert_eq!(session.ok("markdown")["markdown"], "Black\n");
}

#[test]
fn an_actions_changes_and_passing_messages_hold_only_visible_text() {
    let session = session_on(
        "<p id=place></p><p role=status id=toast></p><button id=go>Go</button><script>
           go.onclick = () => {
             place.innerHTML = 'realAdded <span style=color:#fff>ghostAdded</span>';
             toast.innerHTML = 'realPassing <span style=opacity:0>ghostPassing</span>';
             toast.animate({ opacity: [0, 1] }, { delay: 50, duration: 50, fill: 'both' });
             setTimeout(() => toast.replaceChildren(), 900);
           };
         </script>",
    );
    let reply = session.ok("click --text Go").to_string();
    assert!(
        reply.contains("realAdded") && reply.contains("realPassing") && !reply.contains("ghost"),
        "{reply}"
    );
}

#[test]
fn a_control_with_hidden_text_or_a_transparent_input_can_still_be_used() {
    let session = session_on(
        "<style>.row button { opacity: 0 } .row:hover button { opacity: 1 } label { position: relative }</style>
         <button id=close>× <span style='position:absolute;clip:rect(0,0,0,0)'>Close</span></button>
         <a id=home href=# style='color:transparent;background:url(/dot.svg)'>Home</a>
         <label><input id=agree type=checkbox style='position:absolute;opacity:.001'>☐ Agree</label>
         <p style='position:relative'><b>_ _ _ _</b><input id=code aria-label=Code style='position:absolute;left:0;opacity:.02'></p>
         <p class=row>Draft <button id=remove>Remove</button></p>",
    );
    for name in ["Close", "Home", "Agree", "Code"] {
        session.ok(&format!("click --text {name}"));
    }
    session.ok("hover --text Draft");
    session.ok("click --text Remove");
    assert_eq!(session.seen(), ["close", "home", "agree", "code", "remove"]);
    assert!(session.ok("markdown")["markdown"].as_str().unwrap().contains("☑"));
}

#[test]
fn text_that_a_script_reveals_on_scrolling_is_given_once_it_is_revealed() {
    let session = session_on(
        "<p id=late style='margin-top:1200px;opacity:0;transition:opacity .2s'>Revealed</p><script>
           new IntersectionObserver(([it]) => it.isIntersecting && (late.style.opacity = 1)).observe(late);
         </script>",
    );
    session.eval("late.scrollIntoView()");
    session.ok("wait --text Revealed");
    assert_eq!(session.ok("markdown")["markdown"], "Revealed\n");
}

#[test]
fn invisible_characters_are_in_no_reply_and_real_scripts_keep_theirs() {
    let kept =
        "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f} 👩\u{200d}🚀 ❤\u{fe0f} می\u{200c}خواهم";
    let session = session_on(
        &format!(
            "<title>Shop@</title><p>{kept}</p><p>Te@xt</p><input aria-label='Name@' placeholder='Hint@' value='Ada@'>
             <select aria-label=Size><option>Small@<option>Large@</select><img alt='Dot@' src=/dot.svg width=20 height=20>
             <button onclick='console.error(`Oops@`); this.after(`Done@`); alert(`Sure@`)'>Go@</button>"
        )
        .replace('@', INVISIBLE),
    );
    for line in [
        "read --all",
        "markdown",
        "look",
        "list",
        "select --target Size --option Large",
        "click --text Go",
        "click --text OK",
        "console",
    ] {
        let reply = session.ok(line).to_string().replace(kept, "");
        assert!(!reply.contains(|c| INVISIBLE.contains(c)), "{line}: {reply:?}");
    }
    assert_eq!(each(&session.ok("read")["elements"], "t")[..2], [kept, "Text"]);
    assert!(session.ok("markdown")["markdown"].as_str().unwrap().starts_with(kept));
    session.ok("assert --text Name --value Ada");
    assert_eq!(session.eval("document.title"), json!(format!("Shop{INVISIBLE}")));
}
