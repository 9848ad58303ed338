//! What objects are read as, and what actions do to them.

use foveal_core::element::Role;
use foveal_core::error::{Acted, Code};
use foveal_desktop::macos::object::{Fault, Value};
use foveal_desktop::macos::permission::Permission;
use foveal_desktop::macos::quirks::Quirks;
use foveal_desktop::outline::MAX_DEPTH;
use foveal_protocol::results::{FindResult, PictureResult, ReadResult};
use serde_json::json;

use crate::desktop::FakeMac;
use crate::fake::{FakeObject, button, fake, field, label};

#[tokio::test]
async fn roles_and_states_are_mapped_and_sr_is_the_system_s_subrole() {
    let cases = [
        ("AXCheckBox", 1.0, Role::Chk, Some(true)),
        ("AXCheckBox", 2.0, Role::Chk, None),
        ("AXCheckBox/AXSwitch", 0.0, Role::Toggle, Some(false)),
        ("AXRadioButton/AXTabButton", 1.0, Role::Tab, Some(true)),
        ("AXRadioButton", 0.0, Role::Radio, Some(false)),
        ("AXTextField/AXSearchField", 0.0, Role::Input, None),
        ("AXSlider", 0.5, Role::Slider, None),
        ("AXLink", 0.0, Role::Lnk, None),
    ];
    let things: Vec<FakeObject> = (0..)
        .zip(cases)
        .map(|(at, (kind, value, ..))| {
            fake(kind, "It", [120, 140 + 30 * at, 80, 24]).with("AXValue", Value::Number(value))
        })
        .collect();
    let found = FakeMac::with(&things)
        .0
        .desktop()
        .ok("find", json!({"text": "It", "exact": true}))
        .await
        .take::<FindResult>()
        .elements;
    assert_eq!(found.len(), cases.len());
    for (view, (kind, _, role, selected)) in found.iter().zip(cases) {
        assert_eq!(
            (view.r, view.s, view.sr.as_str()),
            (role, selected, kind.split('/').nth(1).unwrap_or("")),
            "{kind}"
        );
    }
}

#[tokio::test]
async fn a_secure_field_is_never_shown_even_if_it_tells_its_text() {
    let secure =
        field("Password", 120, 140).text("AXSubrole", "AXSecureTextField").text("AXValue", "hunter2");
    secure.holding([&label("hunter2", 120, 140)]);
    let labelled = field("", 120, 200).link("AXTitleUIElement", &secure);
    let reply = FakeMac::with([&secure, &labelled]).0.desktop().ok("read", json!({"all": true})).await;
    let shown = serde_json::to_string(&reply).unwrap();
    assert!(shown.contains("AXSecureTextField") && !shown.contains("hunter2"), "{shown}");
}

#[tokio::test]
async fn a_huge_table_is_read_by_its_rows_in_view_and_scrolls_by_its_bar() {
    let row = |at: i32| {
        let name = label(&format!("Row {at}"), 120, 200 + 24 * at);
        fake("AXRow", "", [120, 200 + 24 * at, 400, 24])
            .with("AXIndex", Value::Number(at.into()))
            .holding([&name])
    };
    let rows: Vec<FakeObject> = (0..1000).map(row).collect();
    let table = fake("AXTable", "Files", [120, 200, 400, 24_000]).holding(&rows);
    table
        .with("AXRows", Value::Objects(rows.clone()))
        .with("AXVisibleRows", Value::Objects(rows[..10].into()));
    let bar = fake("AXScrollBar", "", [505, 200, 15, 240]).with("AXValue", Value::Number(0.0));
    let area = fake("AXScrollArea", "List", [120, 200, 400, 240])
        .holding([&table, &bar])
        .link("AXVerticalScrollBar", &bar);
    let desktop = FakeMac::with([&area]).0.desktop();

    let found = desktop.ok("find", json!({"roles": ["table"]})).await.take::<FindResult>().elements;
    assert_eq!(found[0].v.as_deref(), Some("rows 1 to 10 of 1000"));
    assert_eq!(desktop.ok("find", json!({"roles": ["row"]})).await.take::<FindResult>().count, 10);
    assert_eq!(rows[10].inner().reads, 0);
    desktop.ok("scroll", json!({"direction": "down", "amount": 2376, "text": "List"})).await;
    assert_eq!(bar.value("AXValue").number(), Some(0.1));
}

#[tokio::test]
async fn what_chromium_flattens_against_an_edge_is_not_clicked_there() {
    let far = fake("AXButton", "Far", [120, 799, 80, 1]);
    let (mac, _) = FakeMac::with([&fake("AXWebArea", "Page", [100, 180, 900, 620]).holding([&far])]);
    let reply = mac.desktop().run("click", json!({"text": "Far"})).await;
    assert!(!reply.ok && reply.target().is_some() && far.log().is_empty(), "{reply:?}");
}

#[tokio::test]
async fn a_slider_takes_a_number_in_its_range_and_no_other() {
    let slider = fake("AXSlider", "Size", [120, 140, 200, 24]).with("AXValue", Value::Number(1.0));
    let desktop = FakeMac::with([&slider.with("AXMaxValue", Value::Number(10.0))]).0.desktop();
    desktop.ok("set-value", json!({"text": "Size", "value": "7"})).await;
    desktop.fails("set-value", json!({"text": "Size", "value": "11"}), Code::ValueMismatch).await;
    assert_eq!(slider.value("AXValue").number(), Some(7.0));
}

#[tokio::test]
async fn a_field_in_a_row_takes_text_unless_it_is_the_row_s_name() {
    let host = field("", 120, 200).text("AXPlaceholderValue", "Host").text("AXValue", "old");
    let file = field("", 120, 230).text("AXValue", "notes.txt");
    let rows = [(&host, 200), (&file, 230)].map(|(it, y)| fake("AXRow", "", [120, y, 400, 24]).holding([it]));
    let desktop = FakeMac::with([&fake("AXOutline", "", [120, 200, 400, 100]).holding(&rows)]).0.desktop();
    assert_eq!(desktop.ok("find", json!({"roles": ["input"]})).await.take::<FindResult>().count, 1);
    desktop.ok("type", json!({"target": "Host", "text": "new"})).await;
    assert_eq!([host, file].map(|it| it.value("AXValue").text()), ["new", "notes.txt"]);
}

#[tokio::test]
async fn an_action_that_answers_with_an_error_is_never_said_not_to_have_happened() {
    let [edit, done, open] =
        [("Edit", 120), ("Done", 220), ("Open", 320)].map(|(name, x)| button(name, x, 140));
    for (button, answer) in [(&edit, Fault::Refused), (&done, Fault::Refused), (&open, Fault::NoAnswer)] {
        button.inner().answer = Some(answer);
    }
    let itself = done.clone();
    done.on_press(move || itself.inner().fault = Some(Fault::Gone));
    let desktop = FakeMac::with([&edit, &done, &open]).0.desktop();

    assert_eq!(
        desktop.fails("action", json!({"text": "Edit"}), Code::Unavailable).await.acted,
        Acted::Unknown
    );
    desktop.ok("action", json!({"text": "Open"})).await;
    desktop.ok("action", json!({"text": "Done"})).await;
    assert_eq!([edit, done, open].map(|it| it.log()), [["AXPress"]; 3]);
}

#[tokio::test]
async fn a_tree_with_a_circle_a_dead_object_and_no_end_is_read_as_far_as_it_goes() {
    let group = || fake("AXGroup", "", [120, 200, 400, 400]);
    let (circle, dead) = (group(), button("Dead", 120, 140));
    circle.holding([&circle, &dead, &button("Alive", 120, 240)]);
    dead.inner().fault = Some(Fault::Gone);
    let deep_chain = (0..300).fold(button("Deep", 120, 300), |inner, _| group().holding([&inner]));
    let reply = FakeMac::with([&circle, &deep_chain]).0.desktop().ok("read", json!({})).await;
    let buttons = reply.get::<ReadResult>().unwrap().elements.iter().filter(|it| it.r == Role::Btn);
    assert_eq!(buttons.map(|it| it.t.as_str()).collect::<Vec<_>>(), ["Alive"]);
    assert!(reply.note.unwrap().contains(&format!("{MAX_DEPTH} deep")));
}

#[tokio::test]
async fn without_the_accessibility_permission_elements_are_denied_and_pictures_have_retina_pixels() {
    let desktop = FakeMac::with([&button("Save", 120, 140)])
        .0
        .desktop_with(Err(Permission::Accessibility.denied(Some("Terminal"))));
    let save = || json!({"text": "Save"});
    for (command, keys) in [("read", json!({})), ("find", save()), ("click", save()), ("wait", save())] {
        let error = desktop.fails(command, keys, Code::Denied).await;
        assert!(
            error.message.contains("Terminal") && error.hint.contains("Privacy_Accessibility"),
            "{error:?}"
        );
    }
    let image = serde_json::to_value(
        desktop.ok("screenshot", json!({"clip": "100,100,90,70"})).await.take::<PictureResult>().image,
    )
    .unwrap();
    assert_eq!([&image["clip"], &image["width"]], [&json!([100, 100, 90, 70]), &json!(180)]);
}

#[test]
fn chromium_is_known_by_its_bundle_whatever_its_name() {
    let bundle = tempfile::tempdir().unwrap();
    let resources = bundle.path().join("Contents/Frameworks/Any Framework.framework/Resources");
    std::fs::create_dir_all(&resources).unwrap();
    assert!(!Quirks::of("com.example", Some(bundle.path())).is_chromium);
    std::fs::write(resources.join("resources.pak"), "").unwrap();
    assert!(Quirks::of("com.example", Some(bundle.path())).is_chromium);
}
