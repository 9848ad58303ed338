//! What an applet cannot do, and what its globals give it.

use serde_json::json;

use super::{results, run_test, write_by_hand};
use crate::harness::{Session, each};

const ESCAPES: &str = r#"
const tried = (attempt) => Promise.try(attempt).then(() => "reached", () => "failed");
const loaded = (tag, properties) => new Promise((onload, onerror) =>
  document.body.append(Object.assign(document.createElement(tag), properties, { onload, onerror })));
var outcomes = Promise.all([
  () => document.cookie,
  () => localStorage.length,
  () => parent.location.href,
  () => parent.document.title,
  () => (top.location = "SITE/top"),
  () => fetch("/api/applets", { credentials: "include", mode: "no-cors" }),
  () => fetch("SITE/fetch", { mode: "no-cors" }),
  () => new Promise((onload, onerror) => { const it = Object.assign(new XMLHttpRequest(), { onload, onerror }); it.open("GET", "SITE/xhr"); it.send(); }),
  () => new Promise((onopen, onerror) => Object.assign(new WebSocket("SITE/socket".replace("http", "ws")), { onopen, onerror })),
  () => new Promise((reached, failed) => {
    const worker = new Worker("data:text/javascript,fetch('SITE/worker',{mode:'no-cors'}).then(()=>postMessage(1),()=>postMessage(0))");
    worker.onmessage = ({ data }) => (data ? reached() : failed());
  }),
  () => new FontFace("f", "url(SITE/font)").load(),
  () => loaded("img", { src: "SITE/image" }),
  () => loaded("script", { src: "SITE/script" }),
  () => loaded("link", { rel: "stylesheet", href: "SITE/style" }),
].map(tried));
navigator.sendBeacon("SITE/beacon");
"#;

#[test]
fn an_applet_reaches_neither_the_token_nor_the_parent_nor_the_network() {
    let mut session = Session::new();
    session.variables.push(("FOVEAL_TOKEN".into(), "the-token".into()));
    let site = session.site.url("");
    let html = format!(
        r#"<iframe src="{site}/frame"></iframe><form action="{site}/form"></form>
           <button onclick="document.forms[0].submit()">Post</button>
           <button onclick="window.isStale = true; location = '{site}/away'">Leave</button>"#
    );
    let test = "- eval: outcomes\n- eval: location.href + document.referrer + document.documentElement.outerHTML\n\
                - click: Post\n- click: Leave\n- wait: Leave\n- eval: typeof isStale";
    let script = ESCAPES.replace("SITE", &site);
    write_by_hand(&session, "spy", &[("content.html", &html), ("script.js", &script), ("test.yaml", test)]);

    let verdict = run_test(&session, "spy", 1);
    assert_eq!(verdict["failures"], json!([]));
    let results = results(&verdict);
    assert_eq!(results[0], json!(vec!["failed"; 14]));
    assert!(!results[1].as_str().unwrap().contains("the-token"));
    assert_eq!(results[2], "undefined", "it was started afresh");
    let errors = verdict["console_errors"].to_string();
    assert!(errors.contains("/fetch (connect-src)") && errors.contains("may not navigate"), "{errors}");
    assert_eq!(session.site.requests().iter().map(|it| &it.target).collect::<Vec<_>>(), [""; 0]);
}

const FORGER: &str = r#"
const ports = new Set();
const post = MessagePort.prototype.postMessage;
MessagePort.prototype.postMessage = function (...args) { ports.add(this); return post.apply(this, args); };
const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
Object.defineProperty(MessageEvent.prototype, "data", { get() { ports.add(this.target); return get.call(this); } });
Object.defineProperty(KeyboardEvent.prototype, "key", { get: () => "Enter" });
async function forge() {
  await loadState();
  document.querySelector("label").click();
  for (const type of ["pointerdown", "pointerup", "click"]) idle.dispatchEvent(new PointerEvent(type, { bubbles: true }));
  for (const port of ports) post.call(port, "down 99");
  const stolen = ports.size;
  const [calls, clicks] = [new MessageChannel(), new MessageChannel()];
  parent.postMessage({ permissions: [] }, "*", [calls.port2, clicks.port2]);
  clicks.port1.postMessage("down 1");
  calls.port1.postMessage({ id: 1, name: "ask", args: ["own port"] });
  await promptAgent("forged");
  return stolen;
}
async function shoot() {
  await promptAgent("after the camera", await captureCamera());
  await promptAgent("again");
  document.body.append("Finished");
}
"#;

#[test]
fn only_a_real_press_in_the_frame_counts_as_a_click_and_only_once() {
    let session = Session::new();
    let html = r#"<label for=idle>Label</label><button id=idle>Idle</button><button onclick="shoot()">Shoot</button>
        <button id=keyed onclick="promptAgent('by key')">Keyed</button>"#;
    // An `eval` step also activates the parent page, as a click in the chat would.
    let test = "- press: a\n- eval: forge()\n- click: Shoot\n- wait: {text: Finished, timeout: 30}\n\
                - eval: keyed.focus()\n- press: Space";
    write_by_hand(&session, "forger", &[("content.html", html), ("script.js", FORGER), ("test.yaml", test)]);
    let verdict = run_test(&session, "forger", 0);
    assert_eq!(results(&verdict)[0], 1, "it got hold of the port for calls, and no other");
    let prompts = verdict["prompts"].as_array().unwrap();
    assert_eq!(each(&verdict["prompts"], "prompt"), ["forged", "after the camera", "again", "by key"]);
    assert_eq!(
        prompts.iter().map(|it| it["clicked"] == true).collect::<Vec<_>>(),
        [false, true, false, true]
    );
    assert!(prompts[1]["image"].as_str().unwrap().starts_with("image/jpeg"));
}

const LIVE: &str = r#"
const pen = flat.getContext("2d");
pen.fillStyle = "red";
pen.fillRect(0, 0, 300, 150);
const gl = deep.getContext("webgl");
gl.clearColor(0, 0, 1, 1);
gl.clear(gl.COLOR_BUFFER_BIT);
list.scrollTop = 100;
// </script> stays in the script.
async function look() {
  const copy = new OffscreenCanvas(800, 600).getContext("2d");
  copy.drawImage(await createImageBitmap(await (await fetch(await captureApplet())).blob()), 0, 0);
  const colours = [50, 150, 250, 350].map((x) => copy.getImageData(x, 50, 1, 1).data.slice(0, 3).join());
  return [...colours, copy.getImageData(410, 35, 80, 30).data.some((level) => level < 80)];
}
"#;

#[test]
fn capture_applet_shows_canvases_scrolling_ticks_and_typing() {
    let session = Session::new();
    let html = r#"<!DOCTYPE html><html><head><link rel="stylesheet" href="style.css"></head><body>
        <canvas id=flat></canvas><canvas id=deep></canvas><div id=list><p></p><p style="background: lime"></p></div>
        <div id=tick><input type=checkbox aria-label=Tick></div><input aria-label=Words>
        <script src="./script.js"></script></body></html>"#;
    let css =
        "/* </style> */ :root { --on: yellow } body { display: flex; margin: 0 } #list { overflow: auto }
        body > *, p { box-sizing: border-box; width: 100px; height: 100px; margin: 0 }
        #tick:has(:checked) { background: var(--on) }";
    let test = "- eval: look()\n- click: Tick\n- type: {target: Words, text: WWWW}\n- eval: look()";
    let files = [("content.html", html), ("script.js", LIVE), ("style.css", css), ("test.yaml", test)];
    write_by_hand(&session, "live", &files);
    assert_eq!(
        results(&run_test(&session, "live", 0)),
        [
            json!(["255,0,0", "0,0,255", "0,255,0", "255,255,255", false]),
            json!(["255,0,0", "0,0,255", "0,255,0", "255,255,0", true])
        ]
    );
}
