//! What has not changed in a page is not walked again. Each test holds that shortcut against a whole walk.
//! They drive the surface itself, since only there can a reused read be told from a new one.

mod random_changes;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Parser;
use foveal_browser::{Browser, Launch};
use foveal_core::error::Result;
use foveal_core::geometry::Point;
use foveal_core::surface::{Dom, Gesture, IdSource, Input, Navigation, Scripting, Surface};
use foveal_core::tree::Tree;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, Open};
use tempfile::TempDir;

use crate::harness::{Response, Site};

const PAGE: &str = r##"<style>
  #menu { position: fixed; right: 0; top: 0; padding: 9px } #menu:not(:hover) a, #field:not(:focus) + i { display: none }
  #hidden-tick:not(:checked) + i, body:not(:has(#second:checked)) #has, #aim:not(:target) { display: none }
  #sizer { container-type: inline-size; width: 30vw } @container (width > 300px) { #sizer i { display: none } }
  @media (prefers-color-scheme: light) { #dark { display: none } } #lettered { font-family: late, monospace }
  #box, #cut { height: 120px; overflow: auto } #cut { overflow: hidden } #box p, #cut p { height: 200px }
</style>
<p id=other style="height: 20px"></p><main style="height: 700px"><div id=menu>Menu <a href=#>On hover</a></div><input id=field><i>On focus</i><input id=secret type=password>
<textarea id=notes></textarea><input id=tick type=checkbox><input id=hidden-tick type=checkbox hidden><i>On check</i>
<input id=first type=radio name=r checked><input id=second type=radio name=r><i id=has>On has</i><i id=aim>On target</i>
<select id=closed-list><option>A<option>B</select><select id=list multiple><option>A<option>B</select>
<input id=slider type=range><input id=day type=date><input id=file type=file><p id=plain>Plain</p><p id=quiet>Quiet</p>
<div id=sizer><i>Narrow</i></div><i id=dark>Dark</i><p><span id=lettered>Lettered</span><img id=picture alt=Late><b>After</b>
<div id=box><p>Scrolled</p></div><div id=cut><p>Cut</p></div><p id=later>Light</p>
<span id=caption hidden>Old name</span><button aria-labelledby=caption>?</button><x-late>Not yet</x-late>
<dialog id=sheet>In a dialog</dialog><div id=pop popover>In a popover</div>
</main><div id=host></div><div id=sealed></div><iframe id=near srcdoc="<p>Near</p><input>"></iframe><iframe id=far src="FAR"></iframe><p style="height: 2000px"></p>
<script>
  const $ = (id) => document.getElementById(id);
  const event = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));
  const inFar = (script) => ($("far").contentWindow.postMessage(script, "*"), event(window, "message"));
  const rule = (text) => document.styleSheets[0].insertRule(text);
  const sheetOf = (text) => { const made = new CSSStyleSheet(); made.replaceSync(text); return made; };
  $("host").attachShadow({ mode: "open", slotAssignment: "manual" }).innerHTML = "<b>Open</b><slot></slot>";
  $("host").append("Slotted");
  const sealedRoot = $("sealed").attachShadow({ mode: "closed" });
  sealedRoot.innerHTML = "<b>Closed</b><input>";
</script>"##;

const FAR: &str = "<style></style><p>Far</p><input type=checkbox><p style='height: 999px'>
    <script>onmessage = ({ data, source }) => { eval(data); source.postMessage('', '*') }</script>";

/// Hardly any of them is a mutation of the document.
const CHANGES: &[&str] = &[
    "$('plain').firstChild.data = 'Edited'",
    "$('field').focus()",
    "$('notes').focus()",
    "$('field').value = 'typed'",
    "$('secret').value = 'hunter2'",
    "$('secret').value = 'hunter3'",
    "$('notes').value = 'noted'",
    "$('tick').checked = true",
    "$('tick').indeterminate = true",
    "$('hidden-tick').checked = true",
    "$('second').checked = true",
    "$('closed-list').selectedIndex = 1",
    "$('list').options[1].selected = true",
    "$('slider').value = 7",
    "$('day').value = '2020-02-02'",
    "{ const it = new DataTransfer(); it.items.add(new File([], 'a.txt')); $('file').files = it.files }",
    "rule('#plain { transform: translateX(9px) }')",
    "rule('#plain { pointer-events: none }')",
    "document.styleSheets[0].cssRules[0].style.visibility = 'hidden'",
    "document.styleSheets[0].deleteRule(0)",
    "document.adoptedStyleSheets = [sheetOf('#plain { opacity: 0 }')]",
    "document.adoptedStyleSheets[0].replaceSync('#plain { cursor: pointer }')",
    "$('quiet').addEventListener('click', () => {})",
    "$('box').scrollTop = 30",
    "$('cut').scrollTop = 30",
    "scrollTo(0, 5)",
    "location.hash = 'aim'",
    "history.pushState(0, '', '?pushed')",
    "globalThis.slide = $('plain').animate({ translate: '90px' }, { duration: 900, fill: 'both' }); slide.finish()",
    "slide.effect.setKeyframes({ translate: '40px' })",
    "slide.cancel()",
    "document.fonts.add(await new FontFace('late', 'local(\"DejaVu Sans\"), local(Arial)').load())",
    "$('host').shadowRoot.firstChild.textContent = 'Open, edited'",
    "$('host').shadowRoot.lastChild.assign($('host').firstChild)",
    "$('host').shadowRoot.adoptedStyleSheets = [sheetOf('b { display: none }')]",
    "sealedRoot.firstChild.textContent = 'Closed, edited'",
    "sealedRoot.lastChild.value = 'typed'",
    "$('later').attachShadow({ mode: 'open' })",
    "$('caption').attachShadow({ mode: 'open' }).append('New name')",
    "customElements.define('x-late', class extends HTMLElement { root = this.attachShadow({ mode: 'closed' }) })",
    "$('pop').showPopover()",
    "$('near').contentDocument.querySelector('p').textContent = 'Near, edited'",
    "$('near').contentDocument.querySelector('input').value = 'typed'",
    "await inFar(`document.querySelector('p').textContent = 'Far, edited'`)",
    "await inFar(`document.querySelector('input').checked = true`)",
    "await inFar(`document.styleSheets[0].insertRule('input { visibility: hidden }')`)",
    "await inFar('scrollTo(0, 9)')",
    "$('far').contentWindow.location = '/next'; await event($('far'), 'load')",
    "$('sheet').showModal()",
    "$('sheet').close()",
    "document.designMode = 'on'",
];

struct Ids(AtomicU64);

impl IdSource for Ids {
    fn take(&self, count: u64) -> Result<u64> {
        Ok(self.0.fetch_add(count, Ordering::Relaxed))
    }

    fn has_issued(&self, id: u64) -> bool {
        id < self.0.load(Ordering::Relaxed)
    }
}

fn open_with(flags: &str) -> Open {
    match Invocation::parse_from(format!("open about:blank {flags}").split_whitespace()).command {
        Command::Open(open) => open,
        other => panic!("{other:?}"),
    }
}

async fn browser_on(url: &str, folder: &TempDir) -> Browser {
    let open = open_with("");
    let launch = Launch {
        browsers: &[crate::harness::installed_browser()],
        open: &open,
        downloads: folder.path().join("downloads"),
        incoming_downloads: folder.path().join("downloads"),
        environment: Vec::new(),
        profile: folder.path().join("profile"),
        log: folder.path().join("log"),
        user_home: None,
    };
    let browser = Browser::launch(&launch, Arc::new(Ids(1.into()))).await.unwrap();
    browser.prepare(&open).await.unwrap();
    browser.navigate(url).await.unwrap();
    let loaded = "document.readyState == 'complete' || await new Promise((done) => onload = done); 0";
    browser.evaluate(loaded).await.unwrap();
    browser
}

/// Reads until a read is reused, so that the next change has the shortcut to get past.
async fn standing(browser: &Browser) -> Arc<Tree> {
    let mut last = browser.read().await.unwrap();
    // The page comes to rest with its next frames, however many reads fit before them.
    let began = std::time::Instant::now();
    while began.elapsed().as_secs() < 30 {
        let next = browser.read().await.unwrap();
        if Arc::ptr_eq(&last, &next) {
            return next;
        }
        last = next;
    }
    panic!("a page at rest was walked every time");
}

async fn is_noticed<T>(browser: &Browser, what: &str, change: impl Future<Output = Result<T>>) {
    let facts =
        |tree: &Tree| (tree.document.url.clone(), tree.document.secrets.clone(), tree.elements().to_vec());
    let before = standing(browser).await;
    change.await.unwrap_or_else(|error| panic!("{what}: {error}"));
    let quick = browser.read().await.unwrap();
    browser.evaluate("document.documentElement.toggleAttribute('data-stir')").await.unwrap();
    let whole = browser.read().await.unwrap();
    assert!(!Arc::ptr_eq(&quick, &whole), "a mutation did not bring a walk");
    assert!(facts(&whole) != facts(&before), "this changes nothing, so it tests nothing: {what}");
    assert!(
        facts(&quick) == facts(&whole),
        "the read was stale after: {what}\nwas it reused: {}\nthe first elements that differ: {:?}",
        Arc::ptr_eq(&before, &quick),
        quick.elements().iter().zip(whole.elements()).find(|(one, other)| one != other)
    );
}

#[tokio::test]
async fn a_read_is_reused_only_while_a_whole_walk_would_give_the_same() {
    every_change_is_noticed("").await;
}

/// The browser's counts then tell nothing, since a known change explains them.
#[tokio::test]
async fn a_change_is_noticed_beside_another() {
    every_change_is_noticed("$('other').textContent += '.';").await;
}

async fn every_change_is_noticed(other_change: &str) {
    let (site, other_site, folder) = (Site::start(None), Site::start(None), TempDir::new().unwrap());
    other_site.page("/", FAR);
    site.page("/next", "<p>Next");
    let url = site.page("/", &PAGE.replace("FAR", &other_site.url_at("localhost", "/")));
    let browser = browser_on(&url, &folder).await;

    for change in CHANGES {
        is_noticed(&browser, change, browser.evaluate(&format!("{change}; {other_change} 0"))).await;
    }
    let hover = browser.point(Point { x: 1435.0, y: 5.0 }, &Gesture::Hover, None);
    is_noticed(&browser, "a hover", hover).await;
    // Before the resize, which would end the hover a frame later: a second change, between the two reads.
    let leaving = browser.point(Point { x: 600.0, y: 700.0 }, &Gesture::Hover, None);
    is_noticed(&browser, "the end of a hover", leaving).await;
    is_noticed(&browser, "a selector", browser.query("#sizer, #lettered")).await;
    for flags in ["--color-scheme dark", "--viewport 800x900"] {
        is_noticed(&browser, flags, browser.prepare(&open_with(flags))).await;
    }

    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    site.handle("/late.svg", move |_| {
        let _ = released.lock().unwrap().recv();
        Response::new(200, "<svg xmlns='http://www.w3.org/2000/svg' width='70' height='70'/>")
            .header("Content-Type", "image/svg+xml")
    });
    browser.evaluate("$('picture').src = '/late.svg'").await.unwrap();
    let arrival = async {
        drop(release);
        browser.evaluate("await $('picture').decode()").await
    };
    is_noticed(&browser, "a picture's arrival", arrival).await;

    // Last, since Chromium lays this page out at every question while an animation is paused.
    let seek = browser.evaluate("slide.pause(); slide.currentTime = 450");
    is_noticed(&browser, "a paused animation", seek).await;
    browser.close().await;
}

#[tokio::test]
async fn a_page_whose_changes_go_uncounted_is_walked_every_time() {
    let (site, folder) = (Site::start(None), TempDir::new().unwrap());
    let browser = browser_on(&site.page("/", "<p>At rest"), &folder).await;
    for html in [
        "<style>@keyframes slide { to { transform: translateX(99px) } }</style><p style='animation: slide 999s'>On",
        "<marquee>On</marquee>",
        "<svg><text y=20>On<animateTransform attributeName=transform type=translate to=99 dur=999s /></text></svg>",
        "<p style='margin-top: 9999px; content-visibility: auto'>Skipped",
    ] {
        browser.evaluate("document.body.innerHTML = 'At rest'").await.unwrap();
        standing(&browser).await;
        browser.evaluate(&format!("document.body.innerHTML = `{html}`")).await.unwrap();
        for _ in 0..5 {
            let (one, next) = (browser.read().await.unwrap(), browser.read().await.unwrap());
            assert!(!Arc::ptr_eq(&one, &next), "a read was reused with {html}");
        }
    }
    browser.close().await;
}
