//! Makes seeded random changes to pages, and holds each read that reuses subtrees against a whole one.

use foveal_browser::Browser;
use foveal_core::element::Element;
use foveal_core::geometry::{Point, Rect};
use foveal_core::surface::{Gesture, Input, Navigation, Scripting, Surface};
use foveal_core::tree::Tree;
use tempfile::TempDir;

use super::browser_on;
use crate::harness::{Site, installed};

/// In pixels. Boxes are sent in hundredths.
const TOLERANCE: f64 = 0.03;

fn first_difference<'t>(one: &'t Tree, other: &'t Tree) -> Option<[Option<&'t Element>; 2]> {
    let is_near = |a: Rect, b: Rect| {
        [a.x - b.x, a.y - b.y, a.width - b.width, a.height - b.height].iter().all(|it| it.abs() < TOLERANCE)
    };
    let is_same = |(a, b): (&Element, &Element)| {
        let is_in_place = is_near(a.bounds, b.bounds)
            && is_near(a.visible.unwrap_or_default(), b.visible.unwrap_or_default());
        is_in_place && Element { bounds: b.bounds, visible: b.visible, ..a.clone() } == *b
    };
    let pairs = (0..one.elements().len().max(other.elements().len()))
        .map(|at| [one.elements().get(at), other.elements().get(at)]);
    pairs.into_iter().find(|[a, b]| !a.zip(*b).is_some_and(is_same))
}

async fn assert_reads_as_a_whole_walk(browser: &Browser, what: &str) {
    let quick = browser.read().await.unwrap();
    browser.evaluate("document.documentElement.toggleAttribute('data-stir')").await.unwrap();
    let whole = browser.read().await.unwrap();
    assert_eq!(browser.reused_count().unwrap(), 0);
    let difference = first_difference(&quick, &whole);
    assert!(difference.is_none(), "after {what}: {difference:?}");
}

/// Returns how many reads reused a subtree.
async fn stir(browser: &Browser, url: &str, seed: u64, rounds: u64) -> u64 {
    browser.navigate(url).await.unwrap();
    browser
        .evaluate(&format!("{{{}}}; await startChanges({seed}); 0", include_str!("random-changes.js")))
        .await
        .unwrap();
    let mut reuses = 0;
    for round in 0..rounds {
        let mut made = Vec::new();
        // Errors could add up over several reads.
        for _ in 0..=round % 3 {
            let change = browser.evaluate("makeChange()").await.unwrap();
            if let Some([x, y]) =
                change["hover"].as_array().map(|it| [&it[0], &it[1]].map(|it| it.as_f64().unwrap()))
            {
                browser.point(Point { x, y }, &Gesture::Hover, None).await.unwrap();
            }
            browser.evaluate("comeToRest()").await.unwrap();
            browser.read().await.unwrap();
            reuses += u64::from(browser.reused_count().unwrap() > 0);
            made.push(change);
        }
        assert_reads_as_a_whole_walk(
            browser,
            &format!("{url}, seed {seed}, round {round}: {}", serde_json::json!(made)),
        )
        .await;
    }
    reuses
}

/// `REREADING_SEEDS` asks for more seeds, and `REREADING_URLS` for other pages.
async fn stir_all(urls: Vec<String>, rounds: u64) {
    let seeds = std::env::var("REREADING_SEEDS").map_or(1, |it| it.parse().unwrap());
    let urls = std::env::var("REREADING_URLS").map_or(urls, |it| it.split(' ').map(String::from).collect());
    let folder = TempDir::new().unwrap();
    let browser = browser_on(&urls[0], &folder).await;
    for url in urls {
        let mut reuses = 0;
        for seed in 1..=seeds {
            reuses += stir(&browser, &url, seed, rounds).await;
        }
        assert!(reuses * 4 > seeds * rounds, "only {reuses} reads of {url} reused anything");
    }
    browser.close().await;
}

#[tokio::test]
async fn in_every_kind_of_layout() {
    let site = Site::start(None);
    stir_all(vec![site.page("/", include_str!("layouts.html"))], 60).await;
}

/// Random changes seldom hit these. Each alters a subtree that it does not touch, and leaves that its size.
#[tokio::test]
async fn a_change_reaches_siblings_columns_and_what_flows_around_it() {
    let (site, folder) = (Site::start(None), TempDir::new().unwrap());
    let url = site.page("/", include_str!("layouts.html"));
    let browser = browser_on(&url, &folder).await;
    for (selector, change) in [
        ("tr", "remove()"),
        (".card:nth-child(3)", "classList.add('off')"),
        (".card [type=checkbox]", "checked = true"),
        (".note", "textContent = ''"),
        ("td b", "append(' and a great deal wider')"),
        (".figure", "style.width = '300px'"),
        (".grid span", "append(' and wider')"),
        (":has(> .sized) > p", "append(' and a great deal wider')"),
    ] {
        browser.navigate(&url).await.unwrap();
        browser
            .evaluate("document.readyState == 'complete' || await new Promise((done) => onload = done); 0")
            .await
            .unwrap();
        super::standing(&browser).await;
        browser.evaluate(&format!("document.querySelector('{selector}').{change}; 0")).await.unwrap();
        browser.read().await.unwrap();
        assert!(browser.reused_count().unwrap() > 0, "{selector}");
        assert_reads_as_a_whole_walk(&browser, selector).await;
    }
    browser.close().await;
}

#[tokio::test]
async fn in_pages_of_ui_libraries() {
    let site = Site::start(Some(installed("test-pages")));
    stir_all(
        ["bootstrap", "jquery-ui", "element-plus", "grids"].map(|it| site.url(&format!("/{it}.html"))).into(),
        15,
    )
    .await;
}

/// A selector that is split wrongly would be asked of the wrong elements.
#[tokio::test]
async fn selectors_are_split_into_the_parts_that_they_were_made_of() {
    let (site, folder) = (Site::start(None), TempDir::new().unwrap());
    let browser = browser_on(&site.page("/", "<style></style>"), &folder).await;
    let parser = include_str!("../../../../foveal-browser/injected/walk/selectors.js").replace("export ", "");
    let script = format!("{{{parser}\n{}}}", include_str!("random-selectors.js"));
    assert_eq!(browser.evaluate(&script).await.unwrap(), serde_json::json!([]));
    browser.close().await;
}
