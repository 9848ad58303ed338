//! Which element a name reaches while something is in front of its twin.

use foveal_core::geometry::Rect;
use foveal_desktop::windows::top_levels::{
    DIALOG, TopLevel, WS_DISABLED, WS_EX_NOACTIVATE, WS_EX_TOOLWINDOW,
};
use foveal_desktop::windows::uia::Property::*;
use serde_json::json;

use crate::desktop::{TestDesktop, main_window};
use crate::ui::*;

#[tokio::test]
async fn a_file_dialog_that_is_listed_under_its_owner_too_is_read_once_and_walls_it_off() {
    let (twin, save) = (button("Save", 120, 140), button("Save", 660, 460));
    let title_bar = ui(TITLE_BAR, "", [300, 200, 460, 30]).holding([&button("Close", 680, 200)]);
    let kinds = ui(COMBO_BOX, "Save as type:", [320, 400, 400, 24]).holding([&button("Open", 640, 400)]);
    let dialog = ui(WINDOW, "Save As", [300, 200, 460, 300])
        .number(NativeWindowHandle, 2)
        .flag(WindowIsModal, true)
        .holding([&title_bar, &field("File name:", 320, 360), &kinds, &save]);
    let (mut main, tree) = main_window([&dialog, &twin, &button("Share", 220, 140)]);
    main.style |= WS_DISABLED;
    let frame = TopLevel { owner: Some(1), ..framed(2, DIALOG, Rect::new(300.0, 200.0, 460.0, 300.0)) };
    let desktop = TestDesktop::new([(main, tree), (frame, dialog)], 2);

    desktop.assert_reaches("Save", &save, "dialog").await;
    assert_eq!(desktop.found("File name").await.len(), 1);
    for unreachable_name in ["Close", "Open", "Share"] {
        desktop.assert_refuses(json!({"text": unreachable_name}), "not_found").await;
    }
    desktop.assert_refuses(json!({"text": "Share", "no_auto_scope": true}), "covered").await;
}

#[tokio::test]
async fn a_xaml_dialog_that_has_no_window_of_its_own_is_an_overlay() {
    let save = button("Save", 420, 460).flag(HasKeyboardFocus, true);
    let dialog =
        ui(WINDOW, "Notepad", [400, 350, 340, 160]).flag(IsDialog, true).flag(WindowIsModal, true).holding([
            &ui(TEXT, "Keep your changes?", [420, 380, 300, 20]),
            &save,
            &button("Don't save", 520, 460),
        ]);
    let desktop =
        TestDesktop::new([main_window([&button("Save", 120, 140), &button("Print", 220, 140), &dialog])], 1);

    desktop.assert_reaches("Save", &save, "dialog").await;
    desktop.assert_refuses(json!({"text": "Print"}), "not_found").await;
}

#[tokio::test]
async fn a_compose_window_in_a_browsers_page_takes_the_names_of_its_twins() {
    let send = button("Send", 620, 740);
    let subject = field("Subject", 620, 460).flag(HasKeyboardFocus, true);
    let compose = ui(PANE, "New message", [600, 400, 380, 380]).text(AriaRole, "dialog region");
    let page = ui(DOCUMENT, "Inbox", [100, 180, 900, 620])
        .text(FrameworkId, "Chrome")
        .text(ValueValue, "https://mail.example/")
        .flag(ValueIsReadOnly, true)
        .holding([&compose.holding([&subject, &send]), &button("Send", 120, 200)]);
    let desktop = TestDesktop::new([main_window([&field("Address", 200, 140), &page])], 1);

    desktop.assert_reaches("Send", &send, "dialog").await;
    assert_eq!(
        desktop.reply("find", json!({"roles": ["input"]})).await["elements"].as_array().unwrap().len(),
        2
    );
}

#[tokio::test]
async fn a_submenu_leaves_its_menu_in_reach_and_both_block_the_window() {
    let opener = |name, bounds| ui(MENU_ITEM, name, bounds).number(ExpandCollapseExpandCollapseState, 1);
    let (print, file) =
        (ui(MENU_ITEM, "Print", [100, 174, 150, 24]), ui(MENU_ITEM, "a.txt", [250, 150, 150, 24]));
    let recent = opener("Recent", [100, 150, 150, 24]).holding([&file]);
    let bar = ui(MENU_BAR, "Application", [100, 130, 900, 20])
        .holding([&opener("File", [100, 130, 40, 20]).holding([&recent, &print])]);
    let menu = |handle, [x, y]: [i32; 2], items: &[&FakeElement]| {
        let window = bare(handle, "#32768", Rect::new(x.into(), y.into(), 150.0, 48.0), WS_EX_TOOLWINDOW);
        (window, ui(MENU, "", [x, y, 150, 48]).holding(items.iter().copied()))
    };
    let main = main_window([&bar, &button("Print", 500, 300), &button("Share", 600, 300)]);
    let desktop =
        TestDesktop::new([main, menu(2, [100, 150], &[&recent, &print]), menu(3, [250, 150], &[&file])], 1);

    assert_eq!(desktop.found("a.txt").await.len(), 1);
    desktop.assert_reaches("a.txt", &file, "menu").await;
    desktop.assert_reaches("Print", &print, "menu").await;
    desktop.assert_refuses(json!({"text": "Share", "no_auto_scope": true}), "covered").await;
}

#[tokio::test]
async fn a_xaml_menu_is_found_in_its_main_windows_tree() {
    let copy = ui(MENU_ITEM, "Copy", [400, 300, 200, 32]);
    let menu = ui(MENU, "Context", [400, 300, 200, 64]).holding([&copy]);
    let site = bare(2, "PopupWindowSiteBridge", Rect::new(390.0, 298.0, 220.0, 84.0), WS_EX_NOACTIVATE);
    let main = main_window([&button("Copy", 120, 140), &menu]);
    let desktop = TestDesktop::new([main, (site, ui(PANE, "PopupHost", [390, 298, 220, 84]))], 1);

    desktop.assert_reaches("Copy", &copy, "menu").await;
}

#[tokio::test]
async fn the_list_of_an_open_combo_box_has_options() {
    let blue = ui(LIST_ITEM, "Blue", [200, 224, 200, 20]).flag(SelectionItemIsSelected, false);
    let combo = ui(COMBO_BOX, "Colour", [200, 200, 200, 24]).number(ExpandCollapseExpandCollapseState, 1);
    let list = bare(2, "ComboLBox", Rect::new(200.0, 224.0, 200.0, 60.0), WS_EX_TOOLWINDOW);
    let main = main_window([&combo, &button("Blue", 500, 300)]);
    let desktop =
        TestDesktop::new([main, (list, ui(LIST, "Colour", [200, 224, 200, 60]).holding([&blue]))], 1);

    desktop.assert_reaches("Blue", &blue, "").await;
    assert_eq!(desktop.found("Blue").await[0]["r"], "option");
}
