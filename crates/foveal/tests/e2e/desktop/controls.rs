//! Each kind of control in each toolkit.

use super::desk::{Desk, in_toolkits, twins};
use crate::harness::each;

in_toolkits!(action_and_set_value_leave_the_pointer_and_the_focus_alone: gtk3, gtk4, qt);
fn action_and_set_value_leave_the_pointer_and_the_focus_alone(toolkit: &str) {
    let desk = Desk::with(&twins(toolkit));
    desk.launch("zenity --entry --title Bystander");
    let hands = desk.hands();
    assert_eq!(hands.1, "Bystander");

    assert_eq!(desk.ok("set-value --text Name --value 'née 🙂 ' --app twins")["value"], "née 🙂 ");
    desk.ok("action --text Save --app twins");
    desk.ok("set-value --text Volume --value 40 --app twins");
    desk.ok("action --text Volume --action increment --app twins");
    desk.saw(&["main save née 🙂 ", "volume 40", "volume 41"]);
    assert_eq!(
        desk.fails("set-value --text Volume --value 400 --app twins", "value_mismatch")["acted"],
        "no"
    );
    desk.fails("action --text Locked --app twins", "disabled");

    // GTK 4.8 has no action for a tick box, and only GTK 3 one for a combo box.
    for (line, has_action, effect) in [
        ("set-value --text Subscribe --value true --app twins", toolkit != "gtk4", "subscribe True"),
        ("set-value --text Colour --value Blue --app twins", toolkit == "gtk3", "colour Blue"),
    ] {
        if has_action {
            desk.ok(line);
            desk.saw(&[effect]);
        } else {
            assert_eq!(desk.fails(line, "unsupported")["acted"], "no");
        }
    }
    desk.saw(&[]);
    assert_eq!(desk.hands(), hands);
}

in_toolkits!(a_window_takes_the_focus_and_refuses_the_actions_that_it_lacks: gtk3, gtk4, qt);
fn a_window_takes_the_focus_and_refuses_the_actions_that_it_lacks(toolkit: &str) {
    let desk = Desk::with(&twins(toolkit));
    desk.launch("zenity --entry --title Bystander");
    assert_eq!(desk.fails("action --roles window --app twins", "unsupported")["acted"], "no");
    assert_eq!(desk.hands().1, "Bystander");
    desk.ok("action --roles window --action focus --app twins");
    assert_eq!(desk.hands().1, "Twins");
}

in_toolkits!(fields_lists_and_ticks_work_by_pointer_and_keys: gtk3, gtk4, qt);
fn fields_lists_and_ticks_work_by_pointer_and_keys(toolkit: &str) {
    let desk = Desk::with(&twins(toolkit));
    desk.fails("find --text Green", "not_found");
    assert_eq!(desk.ok("select --target Colour --option Blue")["value"], "Blue");
    assert!(desk.ok("click --text Colour")["changes"]["overlay"].as_str().unwrap().starts_with("listbox"));
    desk.ok("click --text Green");
    desk.ok("click --text Subscribe");
    desk.ok("assert --text Subscribe --checked");
    desk.saw(&["colour Blue", "colour Green", "subscribe True"]);

    desk.ok("type --target Name --text first");
    desk.ok("type --target Password --text mistaken");
    let typed = desk.ok("type --target Password --text hunter22 --key Enter");
    desk.ok("type --target Name --text second");
    desk.ok("type --target Name --text ' half' --append");
    desk.ok("click --text Save");
    desk.saw(&["password hunter22", "main save second half"]);
    assert!(!format!("{typed} {}", desk.ok("read --all")).contains("hunter22"));
}

in_toolkits!(a_huge_table_is_read_by_its_rows_in_view: gtk3, gtk4, qt);
fn a_huge_table_is_read_by_its_rows_in_view(toolkit: &str) {
    let desk = Desk::with(&twins(toolkit));
    let rows = || -> Vec<usize> {
        let names = each(&desk.ok("read --all")["elements"], "t");
        names.iter().filter_map(|name| name.strip_prefix("Item ")?.parse().ok()).collect()
    };
    assert!(rows()[0] == 0 && (4..16).contains(&rows().len()), "{:?}", rows());
    assert!(
        desk.ok("scroll down --text 'Item 2' --amount 3000")["scroll"]["by"][1].as_i64().unwrap() >= 2500
    );
    let row = rows()[2];
    assert!(row > 80 && rows().len() < 16, "{:?}", rows());

    assert!(
        desk.fails("click --text 'Item 9000'", "not_found")["hint"]
            .as_str()
            .unwrap()
            .contains("rows in view")
    );
    assert_eq!(desk.ok("assert --text 'Item 9000' --gone")["verified"], false);

    // Two clicks are not a double click.
    desk.ok(&format!("click --text 'Item {row}'"));
    desk.ok(&format!("click --text 'Item {row}'"));
    desk.ok(&format!("click --double --text 'Item {}'", row + 1));
    desk.ok("click --text 'Far 25'");
    desk.ok("click --text 'Far 1'");
    desk.saw(&[&format!("row {}", row + 1), "Far 25", "Far 1"]);
}

in_toolkits!(ids_last_and_reads_follow_what_the_application_does_by_itself: gtk3, gtk4, qt);
fn ids_last_and_reads_follow_what_the_application_does_by_itself(toolkit: &str) {
    let desk = Desk::with(&twins(toolkit));
    let ids = || {
        desk.ok("read --all")["elements"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["i"].clone())
            .collect::<Vec<_>>()
    };
    let (first, status) = (ids(), desk.id_of("--text Idle"));
    desk.ok("click --text Modal");
    let in_the_dialog = desk.id_of("--text Cancel");
    desk.ok("click --text Cancel");
    assert_eq!(ids(), first);

    desk.ok("click --text Message");
    desk.fails(&format!("click --id {in_the_dialog}"), "stale");
    desk.ok("click --text Discard");
    desk.ok("action --text Later");
    assert_eq!(desk.ok("wait --text Finished")["target"]["i"], status);
    desk.outside("xdotool key Tab");
    desk.ok("click --text Name --roles input");
    desk.outside("xdotool type outside");
    desk.ok("assert --text Name --value outside");
}
