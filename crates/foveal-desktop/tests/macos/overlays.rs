//! Which element a name reaches while something is in front of its twin.

use foveal_core::error::Code;
use foveal_core::lock;
use foveal_desktop::macos::object::Value;
use foveal_desktop::macos::stack::{Entry, ProcessKind};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, FindResult};
use serde_json::json;

use crate::desktop::{FakeMac, entry};
use crate::fake::{FakeObject, button, fake, field, label};

#[track_caller]
fn assert_scope(reply: &Reply, kind: &str) {
    let scope = reply.get::<ActionResult>().unwrap().auto_scoped.as_deref().unwrap_or_default();
    assert!(scope.starts_with(&format!("{kind} (")), "the scope is {scope:?}");
}

/// No application lists a sheet among its windows. A window of its own dims the one that it hangs from.
fn attach_sheet(mac: &FakeMac, sheet: &FakeObject, from: &FakeObject) {
    let veil = from.holding([sheet]).inner().number.unwrap() + 500;
    lock(&mac.entries).push(entry(veil, std::process::id(), 0, from.bounds()));
    sheet.inner().number = Some(mac.show(sheet, 0, 0.0));
    mac.app.link("AXFocusedWindow", sheet);
}

#[tokio::test]
async fn a_save_sheet_that_a_service_draws_takes_the_names_of_its_twins() {
    for is_plain in [true, false] {
        let (twin, twin_field, share) =
            (button("Save", 120, 140), field("Save As", 120, 700), button("Share", 220, 140));
        let (mac, window) = FakeMac::with([&twin, &twin_field, &share]);
        let (caption, save) = (label("Save As:", 320, 220), button("Save", 660, 460));
        let name = field("", 420, 220).text("AXValue", "Untitled");
        let search =
            field("", 540, 270).text("AXSubrole", "AXSearchField").text("AXPlaceholderValue", "Search");
        let column = [300, 300, 460, 140];
        let file = fake("AXGroup", "", [320, 310, 200, 24])
            .holding([&field("", 320, 310).text("AXValue", "Save As")]);
        let files = ["AXList", "AXScrollArea", "AXBrowser"]
            .iter()
            .fold(file, |inner, role| fake(role, "", column).holding([&inner]));
        let panel = fake("AXSplitGroup", "", [300, 200, 460, 300]).holding([&search, &caption, &name]);
        panel.holding([&field("tag editor", 420, 245), &files, &button("Don’t Save", 320, 460), &save]);
        let sheet = fake("AXSheet", "", [300, 200, 460, 300]).text("AXDescription", "save").holding([&panel]);
        attach_sheet(&mac, &sheet, &window);
        lock(&mac.entries)
            .push(Entry { owner_kind: ProcessKind::Service, ..entry(77, 5, 0, sheet.bounds()) });
        if is_plain {
            name.link("AXTitleUIElement", &caption);
        } else {
            // Only its place ties the field to its label, and the sheet gives the service's window for its own.
            sheet.inner().number = Some(77);
        }
        let desktop = mac.desktop();

        assert_scope(&desktop.ok("type", json!({"target": "Save As", "text": "café.txt"})).await, "sheet");
        assert_eq!([name.value("AXValue").text(), twin_field.value("AXValue").text()], ["café.txt", ""]);
        assert_scope(&desktop.ok("click", json!({"text": "Save"})).await, "sheet");
        assert_eq!((save.log(), twin.log()), (vec!["click".into()], vec![]));

        let miss = desktop.fails("click", json!({"text": "Share"}), Code::NotFound).await;
        assert!(miss.message.contains("scope") && miss.candidates[0].t == "Share", "{miss:?}");
        desktop.fails("action", json!({"text": "Share", "no_auto_scope": true}), Code::Covered).await;
        assert!(share.log().is_empty());
    }
}

#[tokio::test]
async fn an_alert_that_hangs_from_a_sheet_is_in_front_of_it() {
    let cancels = [button("Cancel", 120, 140), button("Cancel", 320, 460), button("Cancel", 420, 400)];
    let (mac, window) = FakeMac::with([&cancels[0]]);
    let sheet = fake("AXSheet", "", [300, 200, 460, 300]).holding([&cancels[1]]);
    attach_sheet(&mac, &sheet, &window);
    let alert = fake("AXSheet", "", [400, 250, 260, 200]).text("AXDescription", "alert");
    attach_sheet(&mac, &alert.holding([&label("Replace it?", 420, 300), &cancels[2]]), &sheet);

    assert_scope(&mac.desktop().ok("click", json!({"text": "Cancel"})).await, "sheet");
    assert_eq!(cancels.map(|it| it.log().len()), [0, 0, 1]);
}

#[tokio::test]
async fn the_signs_that_macos_adds_as_dialogs_are_no_windows_and_cover_nothing() {
    let next = button("Next", 402, 320);
    let (mac, window) = FakeMac::with([&next]);
    mac.open(&fake("AXWindow/AXDialog", "", [400, 300, 84, 77]), 3);
    mac.open(&fake("AXWindow/AXDialog", "Window", [108, 106, 66, 20]), 0);
    mac.app.link("AXFocusedWindow", &window).inner().surfaces.truncate(1);
    let desktop = mac.desktop();

    assert_eq!(
        desktop.ok("click", json!({"text": "Next"})).await.get::<ActionResult>().unwrap().auto_scoped,
        None
    );
    assert_eq!(next.log(), ["click"]);
    desktop.fails("find", json!({"roles": ["dialog"]}), Code::NotFound).await;
}

#[tokio::test]
async fn an_alert_walls_off_the_application_and_shows_its_own_subrole() {
    for subrole in ["AXDialog", "AXSystemDialog"] {
        let (twin, delete) = (button("Delete", 120, 140), button("Delete", 620, 400));
        let (mac, _) = FakeMac::with([&twin]);
        let alert = fake(&format!("AXWindow/{subrole}"), "", [590, 250, 260, 200]).flag("AXModal");
        mac.open(&alert.text("AXDescription", "alert").holding([&label("Sure?", 620, 300), &delete]), 8);
        mac.focus(&alert);
        let desktop = mac.desktop();

        assert_scope(&desktop.ok("action", json!({"text": "Delete"})).await, "dialog");
        assert_eq!((delete.log(), twin.log()), (vec!["AXPress".into()], vec![]));
        let found = desktop.ok("find", json!({"roles": [subrole]})).await.take::<FindResult>().elements;
        assert_eq!((found.len(), found[0].sr.as_str()), (1, subrole));
    }
}

#[tokio::test]
async fn a_popover_is_found_whether_or_not_its_anchor_lists_it() {
    for is_listed in [true, false] {
        let (twin, anchor, done) =
            (button("Done", 120, 140), button("Info", 800, 140), button("Done", 900, 300));
        let (mac, _) = FakeMac::with([&twin, &anchor, &button("Print", 220, 140)]);
        let note = field("Note", 780, 200);
        let popover = fake("AXPopover", "", [760, 180, 280, 160]).holding([&note, &done]);
        anchor.holding(is_listed.then_some(&popover));
        mac.show(&popover, 0, 13.0);
        mac.focus(&note);
        let desktop = mac.desktop();

        desktop.fails("click", json!({"text": "Print"}), Code::NotFound).await;
        desktop.ok("type", json!({"text": "Hi"})).await;
        assert_eq!(note.value("AXValue").text(), "Hi");
        assert_scope(&desktop.ok("click", json!({"text": "Done"})).await, "popover");
        assert_eq!((done.log(), twin.log()), (vec!["click".into()], vec![]));
    }
}

#[tokio::test]
async fn a_compose_window_in_chrome_is_switched_on_and_takes_the_names_of_its_twins() {
    let (twin, twin_field) = (button("Send", 120, 300), field("Subject", 120, 220));
    let wrapped = |inner: &FakeObject, frame| {
        (0..3).fold(inner.clone(), |it, _| fake("AXGroup", "", frame).holding([&it]))
    };
    let (subject, body) = (field("Subject", 620, 500), fake("AXTextArea", "", [620, 540, 340, 180]));
    body.text("AXDescription", "Message Body").text("AXValue", "");
    let send = button("", 620, 740).text("AXDescription", "Send \u{202a}(⌘Enter)\u{202c}");
    let more = fake("AXPopUpButton", "", [700, 740, 24, 24]).text("AXDescription", "More send options");
    let to = fake("AXComboBox", "", [620, 460, 340, 24]).text("AXDescription", "To recipients");
    let (corner, view) = ([600, 420, 380, 370], [100, 180, 900, 620]);
    let form = fake("AXGroup/AXLandmarkRegion", "", corner).holding([&to, &subject, &body, &send, &more]);
    let compose =
        fake("AXGroup/AXApplicationDialog", "New Message", corner).holding([&wrapped(&form, corner)]);
    let inbox =
        fake("AXGroup/AXLandmarkMain", "", view).holding([&twin_field, &twin, &label("Lunch?", 700, 600)]);
    let page = fake("AXWebArea", "Inbox", view).holding([&wrapped(&compose, corner), &wrapped(&inbox, view)]);
    let area = fake("AXScrollArea", "", view).holding([&page]);
    let (mut mac, _) = FakeMac::with([&field("Address", 200, 130), &wrapped(&area, view)]);
    mac.quirks.is_chromium = true;
    mac.app.with("AXEnhancedUserInterface", Value::Flag(false));
    mac.focus(&subject);
    let desktop = mac.desktop();

    assert_scope(&desktop.ok("type", json!({"target": "Subject", "text": "Hello"})).await, "dialog");
    assert_eq!([subject.value("AXValue").text(), twin_field.value("AXValue").text()], ["Hello", ""]);
    desktop.ok("type", json!({"target": "Message Body", "text": "Noon?"})).await;
    assert_eq!(body.value("AXValue").text(), "Noon?");
    assert_scope(&desktop.ok("click", json!({"text": "Send"})).await, "dialog");
    assert_eq!((send.log(), twin.log()), (vec!["click".into()], vec![]));
    assert_eq!(mac.app.log(), ["AXManualAccessibility", "AXEnhancedUserInterface"]);
    // The dialog scopes its page, and leaves the browser's own controls in reach.
    desktop.ok("set-value", json!({"text": "Address", "value": "example.test"})).await;
    let dialog = desktop.ok("find", json!({"roles": ["dialog"]})).await.take::<FindResult>().elements;
    assert_eq!(dialog[0].sr, "AXApplicationDialog");
}

#[tokio::test]
async fn a_floating_window_is_a_wall_only_while_it_has_the_keyboard() {
    let (twin, print, apply) =
        (button("Apply", 120, 140), button("Print", 220, 140), button("Apply", 1120, 300));
    let (mac, window) = FakeMac::with([&twin, &print]);
    mac.open(&fake("AXWindow/AXFloatingWindow", "Fonts", [1100, 200, 300, 200]).holding([&apply]), 3);
    let desktop = mac.desktop();

    assert_scope(&desktop.ok("click", json!({"text": "Apply"})).await, "dialog");
    assert_eq!((apply.log(), twin.log()), (vec!["click".into()], vec![]));
    desktop.fails("click", json!({"text": "Print"}), Code::NotFound).await;
    mac.app.link("AXFocusedWindow", &window);
    desktop.ok("click", json!({"text": "Print"})).await;
    assert_eq!(print.log(), ["click"]);
}

/// It has a size and a window only once its opener is pressed.
fn menu_under(mac: &FakeMac, opener: &FakeObject, frame: [i32; 4], items: &[&FakeObject]) {
    let menu = fake("AXMenu", "", [0, 900, 0, 0]).holding(items.iter().copied());
    for item in items {
        let mac = mac.clone();
        item.on_press(move || mac.close_menus());
    }
    let mac = mac.clone();
    opener.holding([&menu]).on_press(move || _ = mac.show(&menu.placed(frame), 101, 0.0));
}

fn item(title: &str, x: i32, y: i32) -> FakeObject {
    fake("AXMenuItem", title, [x, y, 200, 22])
}

#[tokio::test]
async fn a_path_goes_through_the_menu_bar_also_of_an_application_in_the_background() {
    let (twin, file) = (button("Duplicate", 120, 140), fake("AXMenuBarItem", "File", [100, 0, 40, 24]));
    let (mac, _) = FakeMac::with([&twin, &button("File", 220, 140)]);
    let (duplicate, save_as) = (item("Duplicate", 100, 30), item("Save As…", 100, 30));
    let (export, pdf) = (item("Export", 100, 70), item("PDF", 300, 70));
    let separator = item("", 100, 52).with("AXEnabled", Value::Flag(false));
    menu_under(&mac, &file, [100, 25, 200, 72], &[&duplicate, &save_as, &separator, &export]);
    menu_under(&mac, &export, [300, 65, 200, 32], &[&pdf]);
    mac.app.link("AXMenuBar", &fake("AXMenuBar", "", [0, 0, 1440, 24]).holding([&file]));
    mac.app.with("AXFrontmost", Value::Flag(false));
    let desktop = mac.desktop();

    desktop.fails("find", json!({"text": "Export"}), Code::NotFound).await;
    assert_eq!(export.inner().reads, 0, "a closed menu is not read");
    desktop.ok("menu", json!({"path": "File > Export > PDF"})).await;
    assert_eq!(pdf.log(), ["click"]);
    // It shows only while Option is held, so a click on its place would duplicate the document.
    desktop.ok("menu", json!({"path": "File > Save As"})).await;
    assert_eq!((save_as.log(), duplicate.log()), (vec!["AXPress".into()], vec![]));
    let miss = desktop.fails("menu", json!({"path": "File > Print"}), Code::NotFound).await;
    assert_eq!(miss.hint, "it has: Duplicate, Save As…, Export");

    desktop.ok("click", json!({"text": "File", "roles": ["menuitem"]})).await;
    assert_scope(&desktop.ok("click", json!({"text": "Duplicate"})).await, "menu");
    assert_eq!((duplicate.log(), twin.log()), (vec!["click".into()], vec![]));
}

#[tokio::test]
async fn a_context_menu_that_no_element_lists_is_an_overlay() {
    let (twin, copy) = (button("Copy", 120, 140), item("Copy", 400, 405));
    let (mac, _) = FakeMac::with([&twin]);
    mac.show(&fake("AXMenu", "", [400, 400, 200, 32]).holding([&copy]), 101, 0.0);

    assert_scope(&mac.desktop().ok("click", json!({"text": "Copy"})).await, "menu");
    assert_eq!((copy.log(), twin.log()), (vec!["click".into()], vec![]));
}

#[tokio::test]
async fn select_opens_a_pop_up_button_and_clicks_the_option() {
    let format = fake("AXPopUpButton", "", [300, 300, 200, 24])
        .text("AXDescription", "Format")
        .text("AXValue", "Text");
    let (twin, html) = (button("HTML", 120, 140), item("HTML", 300, 327));
    let (mac, _) = FakeMac::with([&twin, &format]);
    menu_under(&mac, &format, [300, 300, 200, 54], &[&item("Text", 300, 305), &html]);
    let (chosen, screen) = (format.clone(), mac.clone());
    html.on_press(move || {
        chosen.text("AXValue", "HTML");
        screen.close_menus();
    });

    let reply = mac.desktop().ok("select", json!({"target": "Format", "option": "HTML"})).await;
    assert_eq!(
        (reply.get::<ActionResult>().unwrap().value.as_deref(), html.log(), twin.log()),
        (Some("HTML"), vec!["click".into()], vec![])
    );
}

#[tokio::test]
async fn a_page_s_select_is_chosen_from_in_the_menu_that_is_drawn() {
    let size = fake("AXPopUpButton", "Size", [300, 300, 200, 24]).text("AXValue", "Small");
    let undrawn = [item("Small", 300, 300), item("Large", 300, 300)];
    size.holding([&fake("AXMenu", "", [300, 300, 200, 24]).holding(&undrawn)]);
    let (mac, _) = FakeMac::with([&fake("AXWebArea", "Shop", [100, 180, 900, 620]).holding([&size])]);
    let large = item("Large", 300, 327);
    let drawn = fake("AXMenu", "", [300, 300, 200, 54]).holding([&item("Small", 300, 305), &large]);
    let screen = mac.clone();
    undrawn[0].on_press(move || _ = screen.show(&drawn, 101, 0.0));
    let screen = mac.clone();
    large.on_press(move || {
        size.text("AXValue", "Large");
        screen.close_menus();
    });

    let reply = mac.desktop().ok("select", json!({"target": "Size", "option": "Large"})).await;
    assert_eq!(
        (reply.get::<ActionResult>().unwrap().value.as_deref(), large.log()),
        (Some("Large"), vec!["click".into()])
    );
}
