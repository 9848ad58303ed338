//! Replies read back as they were meant, whatever the screen says.

use foveal_core::history::History;
use foveal_core::legend::Legend;
use foveal_core::listing::ElementView;
use foveal_core::render::{Format, document, inline};
use foveal_core::secrets::Masker;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ExpectResult, PictureResult, ReadResult};
use foveal_test_support::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::arbitrary::{hostile_text, observe, odd_elements};
use crate::screen::{VIEWPORT, button, field, pick, scene};

fn object(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let known = select(&["legend", "target", "result", "elements", "error"][..]).prop_map(String::from);
    vec((prop_oneof![known, hostile_text()], values), 0..5).prop_map(Value::from_iter)
}

fn json_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => select(&[0.5, -1.25, 1e-7, 1.5e300][..]).prop_map(Value::from),
        1 => Just(Value::from(u64::MAX)),
        9 => hostile_text().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![vec(inner.clone(), 0..4).prop_map(Value::from), object(inner)]
    })
}

fn from_yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Whether a terminal, or a reader that splits lines, would act on anything but the newlines.
fn has_control_codes(text: &str) -> bool {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().any(|c| c != '\n' && acts(c))
}

/// Every kind of reply that quotes the screen.
fn replies_about(words: &str) -> [Reply; 4] {
    let name = format!("Go {words}");
    let twin = |id| field(id, &name).value(&format!("v{words}")).with(|it| it.subrole = name.clone());
    let scene = scene([twin(1), twin(2), button(3, &format!("Stop {words}"))]);
    let views: Vec<_> = (1..4).map(|at| ElementView::brief(&scene, at, Format::Yaml)).collect();
    [
        Reply::with(ExpectResult { target: Some(views[0].clone()), ..Default::default() }),
        Reply::with(ReadResult { title: Some(name.clone()), elements: views, ..Default::default() }),
        Reply::with(PictureResult {
            legend: Some(Legend::of(&scene, VIEWPORT, None, &Masker::default()).text),
            ..Default::default()
        }),
        pick(&scene, &name).unwrap_err().into(),
    ]
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_value_reads_back_equal(value in prop_oneof![json_value(), object(json_value())]) {
        let (yaml, json) = (document(&value, Format::Yaml), document(&value, Format::Json));
        prop_assert_eq!(&from_yaml(&yaml), &value, "{}", yaml);
        prop_assert_eq!(&serde_json::from_str::<Value>(&json).unwrap(), &value);
        prop_assert!(!has_control_codes(&yaml) && !has_control_codes(&json));
        prop_assert_eq!(json.lines().count(), 1);
        let one_line = inline(&value, Format::Yaml);
        prop_assert_eq!(from_yaml(&format!("- {one_line}")), json!([value]), "{}", one_line);
    }

    #[test]
    fn a_legend_of_any_shape_reads_back_equal(lines in vec(hostile_text(), 0..4)) {
        let value = json!({"legend": format!("FULL VIEW\n{}\n", lines.join("\n")), "ok": true});
        prop_assert_eq!(from_yaml(&document(&value, Format::Yaml)), value);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn screen_text_never_starts_a_line_or_emits_a_control_code(words in hostile_text()) {
        for (reply, tame) in replies_about(&words).iter().zip(replies_about("on")) {
            for format in [Format::Text, Format::Yaml, Format::Json] {
                let text = document(reply, format);
                prop_assert!(!has_control_codes(&text), "{text:?}");
                // YAML may be written as one line of JSON. It is read back below.
                prop_assert!(format == Format::Yaml || text.lines().count() == document(&tame, format).lines().count(), "{}", text);
            }
            prop_assert_eq!(from_yaml(&document(reply, Format::Yaml)), json!(reply));
        }
    }

    #[test]
    fn every_line_of_a_legend_is_foveals_own(elements in odd_elements(16)) {
        const STARTS: [&str; 6] = ["FULL VIEW", "Elements in", "Other elements", " [", " (none)", " … and"];
        let legend = Legend::of(&observe(elements, VIEWPORT, &mut History::default()), VIEWPORT, None, &Masker::default()).text;
        prop_assert!(!has_control_codes(&legend), "{legend:?}");
        for line in legend.lines().filter(|line| !line.is_empty()) {
            prop_assert!(STARTS.iter().any(|start| line.starts_with(start)), "{line:?}");
        }
    }
}

#[test]
fn a_key_too_long_for_plain_yaml_reads_back() {
    let key = "k".repeat(2000);
    let value = json!({"result": {&key: [{"a": 1}], "short": {&key: 1}}});
    assert_eq!(from_yaml(&document(&value, Format::Yaml)), value);
    let value = json!({"result": {&key: 1}});
    assert_eq!(from_yaml(&document(&value, Format::Yaml)), value);
}

#[test]
fn a_text_reply_begins_with_its_outcome_and_leaves_out_what_is_usual() {
    let scene = scene([field(57, "Subject"), button(58, "Send"), button(59, "Send")]);
    let target = ElementView::brief(&scene, 1, Format::Text);
    let reply = json!({"ok": true, "action": "type", "target": target, "value": "Lunch", "settled": true, "flashed": [], "verified": false});
    assert_eq!(
        document(&reply, Format::Text),
        "ok: type [57] input \"Subject\" = \"Lunch\"\nverified: false\n"
    );
    let error = document(&Reply::from(pick(&scene, "Send").unwrap_err()), Format::Text);
    assert!(
        error.starts_with("error: ambiguous: 2 elements match text \"Send\" equally well\nhint: choose one"),
        "{error}"
    );
    assert!(
        error.ends_with("candidates:\n [58] button \"Send\"\n [59] button \"Send\"\nacted: no\n"),
        "{error}"
    );
}

#[test]
fn acted_is_quoted_so_that_no_reader_takes_it_for_false() {
    let reply = Reply::from(pick(&scene([]), "Save").unwrap_err());
    assert!(document(&reply, Format::Yaml).contains("acted: \"no\""));
}
