//! Which top-level windows count, and which of them are modal.

use foveal_core::geometry::Rect;
use foveal_desktop::screen::{Handle, NativeWindow, WindowKind};
use foveal_desktop::windows::top_levels::*;

use crate::desktop::MAIN;
use crate::ui::{bare, framed};

fn listed(all: &[TopLevel]) -> Vec<NativeWindow> {
    native_windows(all, None, |pid| format!("{pid}.exe"))
}

fn modals(all: &[TopLevel]) -> Vec<Handle> {
    listed(all).iter().filter(|it| it.modal).map(|it| it.handle).collect()
}

fn disabled(window: TopLevel) -> TopLevel {
    TopLevel { style: window.style | WS_DISABLED, ..window }
}

fn owned(handle: Handle, class: &str, owner: Handle) -> TopLevel {
    TopLevel { owner: Some(owner), ..framed(handle, class, MAIN) }
}

#[test]
fn a_dialog_of_any_class_is_modal_only_while_its_owner_is_disabled() {
    let main = framed(1, "Main", MAIN);
    for class in [DIALOG, "HwndWrapper[App;;1]"] {
        let modeless = [main.clone(), owned(2, class, 1)];
        assert_eq!((listed(&modeless)[1].kind, modals(&modeless)), (WindowKind::Dialog, vec![]));
        assert_eq!(modals(&[disabled(main.clone()), owned(2, class, 1)]), [2]);
    }
    assert_eq!(listed(&[framed(1, DIALOG, MAIN)])[0].kind, WindowKind::Normal);
}

#[test]
fn stacked_and_ownerless_dialogs_are_modal_and_a_palette_beside_them_is_not() {
    let main = disabled(framed(1, "Main", MAIN));
    assert_eq!(modals(&[main.clone(), disabled(owned(2, DIALOG, 1)), owned(3, DIALOG, 2)]), [2, 3]);
    let palette = TopLevel { extended_style: WS_EX_TOOLWINDOW, ..owned(3, "Palette", 1) };
    assert_eq!(modals(&[main.clone(), owned(2, DIALOG, 1), palette]), [2]);
    let strangers = TopLevel { thread: 9, pid: 9, ..framed(3, DIALOG, MAIN) };
    assert_eq!(modals(&[main, framed(2, DIALOG, MAIN), strangers]), [2]);
}

#[test]
fn a_window_counts_for_the_application_that_it_blocks_or_frames() {
    let chooser = TopLevel { pid: 9, thread: 9, ..owned(2, DIALOG, 1) };
    assert_eq!(listed(&[disabled(framed(1, "Main", MAIN)), chooser])[1].pid, Some(std::process::id()));
    let frame = TopLevel { guest: Some(7), ..framed(1, STORE_FRAME, MAIN) };
    assert_eq!(listed(&[frame])[0].class, "7.exe");
}

#[test]
fn shadows_glows_and_cloaked_windows_are_left_out_and_the_unseen_border_is_cut_off() {
    let all = [
        TopLevel { frame: Some(MAIN), ..framed(1, "Main", MAIN.padded(7.0)) },
        bare(2, "SysShadow", MAIN, 0),
        bare(3, "Glow", Rect { width: 9.0, ..MAIN }, WS_EX_TOOLWINDOW),
        TopLevel { cloak: Cloak::ByTheShell, ..framed(4, STORE_FRAME, MAIN) },
        TopLevel { cloak: Cloak::ByTheShell, ..framed(5, "OnAnotherDesktop", MAIN) },
        bare(6, "tooltips_class32", MAIN, WS_EX_TOOLWINDOW),
    ];
    let facts: Vec<_> = listed(&all).iter().map(|it| (it.handle, it.kind, it.hidden, it.bounds)).collect();
    let (normal, notice) = (WindowKind::Normal, WindowKind::Notice);
    assert_eq!(facts, [(1, normal, false, MAIN), (5, normal, true, MAIN), (6, notice, false, MAIN)]);
}
