//! The system's own controls, by their classes, styles and records.

use foveal_core::geometry::Rect;
use foveal_desktop::windows::classes::{Class, label_fields, menu_item};
use foveal_desktop::windows::records::Field::{Int, Pointer};
use foveal_desktop::windows::records::{PointerWidth, packed, unpacked};
use foveal_desktop::windows::widget::{CheckState, Kind, Widget};

#[test]
fn a_class_and_a_style_tell_what_a_control_is_and_is_called() {
    for (class, style, text, kind, name) in [
        ("Button", 0x1, "&Save && Close", Kind::Button, "Save & Close"),
        ("BUTTON", 0x3, "&Wrap", Kind::CheckBox, "Wrap"),
        ("Button", 0x9, "Small", Kind::Radio, "Small"),
        ("Button", 0x7, "Size", Kind::Group, "Size"),
        ("Static", 0x80, "R&D", Kind::Text, "R&D"),
        ("Static", 0x3, "101", Kind::Image, ""),
        ("SysLink", 0, r#"1 < 2: <a href="x">why</a>"#, Kind::Link, "1 < 2: why"),
        ("WindowsForms10.EDIT.app.0.141b42a", 0, "its value", Kind::Edit, ""),
        ("SomebodysCanvas", 0, "", Kind::Group, ""),
    ] {
        let widget = Class::of(class, style).widget(style, text);
        assert_eq!((widget.kind, widget.name.as_str()), (kind, name), "{class} {style:#x}");
    }
    let password = Class::of("Edit", 0x820).widget(0x820, "");
    assert!(password.is_secret && password.is_readonly && !password.is_multiline);
    let item = menu_item("&Word Wrap\tAlt+Z", 0, 0x8 | 0x3, false, Rect::default());
    assert_eq!(
        (item.name.as_str(), item.check_state, item.is_disabled),
        ("Word Wrap", Some(CheckState::On), true)
    );
}

#[test]
fn a_field_is_named_by_the_text_before_it_unless_that_lies_after_it() {
    let at = |kind, name: &str, x, y| Widget {
        kind,
        name: name.into(),
        bounds: Rect::new(x, y, 80.0, 20.0),
        ..Widget::default()
    };
    let mut siblings = [
        at(Kind::Text, "Name:", 0.0, 0.0),
        at(Kind::Edit, "", 90.0, 0.0),
        at(Kind::Text, "A remark", 0.0, 200.0),
        at(Kind::Edit, "", 0.0, 100.0),
    ];
    label_fields(&mut siblings);
    assert_eq!([&siblings[1].name, &siblings[3].name], ["Name:", ""]);
}

#[test]
fn a_record_is_laid_out_for_the_program_that_reads_it() {
    // LVITEM, whose text is at 20 in a 32-bit program and at 24 in a 64-bit one.
    let fields = [Int(1), Int(-1), Int(0), Int(0), Int(0), Pointer(0x8000_0070), Int(9)];
    for (width, text_at) in [(PointerWidth::Bits32, 20), (PointerWidth::Bits64, 24)] {
        let bytes = packed(&fields, width);
        assert_eq!([bytes[text_at], bytes[text_at + width as usize]], [0x70, 9]);
        assert_eq!(unpacked(&bytes, &fields, width), [1, -1, 0, 0, 0, 0x8000_0070, 9]);
    }
}
