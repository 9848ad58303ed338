//! Windows, pixels, refusals and the user's stop.

use foveal_core::error::Code;
use foveal_core::geometry::{Point, Rect, Size};
use foveal_desktop::fail_safe::FailSafe;
use foveal_desktop::macos::keys::{CONTROL, ESCAPE, OPTION};
use foveal_desktop::macos::object::{Fault, Value};
use foveal_desktop::macos::panes::AppPanes;
use foveal_desktop::macos::permission::{Login, capture_failed};
use foveal_desktop::macos::pixels::{Display, display_regions, largest_scale, pack, stitch, unpack};
use foveal_desktop::macos::stack::{Entry, PanesByApp, ProcessKind, Stack, covers};
use foveal_desktop::macos::stop::{Event, OWN_INPUT, handle_event};
use foveal_desktop::screen::{Screen, Signal, WindowKind};
use foveal_vision::Picture;

use crate::desktop::{FakeMac, MONITOR, entry};
use crate::fake::fake;

const PLACE: Rect = Rect::new(100.0, 100.0, 600.0, 400.0);

#[tokio::test]
async fn windows_that_share_a_frame_keep_their_own_titles_and_one_put_away_is_no_dialog() {
    let (mac, first) = FakeMac::with([]);
    let second = fake("AXWindow/AXStandardWindow", "Second", [100, 100, 900, 700]);
    mac.open(&second, 0);
    let minimised = fake("AXWindow/AXDialog", "Away", [100, 100, 900, 700]).flag("AXMinimized");
    minimised.inner().number = Some(9);
    mac.app.with("AXWindows", Value::Objects(vec![minimised, second.clone(), first.clone()]));
    for has_numbers in [true, false] {
        let layout = mac.layout().await.unwrap();
        let windows = layout.windows.unwrap();
        let seen: Vec<_> = windows.iter().map(|it| (it.title.as_str(), it.hidden)).collect();
        assert_eq!(seen, [("Away", true), ("Untitled", false), ("Second", false)], "numbers: {has_numbers}");
        assert!(
            windows.iter().all(|it| it.kind == WindowKind::Normal)
                && layout.active == Some(windows[2].handle)
        );
        (first.inner().number, second.inner().number) = (None, None);
    }
}

#[test]
fn the_dock_s_glass_covers_a_point_only_where_the_system_finds_the_dock() {
    let dock = Entry { owner_kind: ProcessKind::Background, ..entry(2, 20, 20, MONITOR) };
    let (tooltip, unseen) =
        (entry(3, 10, 103, PLACE), Entry { is_transparent: true, ..entry(4, 30, 0, PLACE) });
    let stack = Stack::new(vec![tooltip, dock, unseen, entry(1, 10, 0, PLACE)], vec![MONITOR]);
    let layout = stack.layout(&PanesByApp::new(), None, 2.0);
    assert_eq!((layout.windows.as_ref().unwrap().len(), layout.active), (1, Some(1)));
    let found = [Some(10), None, Some(20)].map(|hit| stack.window_at(&layout, PLACE.center(), hit));
    assert_eq!(found, [Some(1), Some(1), Some(2)]);
}

#[test]
fn a_helper_s_frame_over_a_window_takes_neither_its_keys_nor_its_clicks() {
    let frame = Entry { owner_kind: ProcessKind::Background, ..entry(2, 20, 0, PLACE.padded(4.0)) };
    let stack = Stack::new(vec![frame, entry(1, 10, 0, PLACE)], vec![MONITOR]);
    let by_app = |is_frontmost| {
        PanesByApp::from([(10, ("Notes".into(), AppPanes { is_frontmost, panes: Vec::new() }))])
    };
    assert_eq!([true, false].map(|it| stack.layout(&by_app(it), None, 2.0).active), [Some(1), Some(2)]);
    let layout = stack.layout(&by_app(true), None, 2.0);
    let found = [Some(10), Some(20), Some(99), None].map(|hit| stack.window_at(&layout, PLACE.center(), hit));
    assert_eq!(found, [Some(1), Some(2), Some(2), Some(2)]);
}

#[test]
fn a_service_s_windows_are_its_host_s() {
    let sheet = PLACE.padded(-50.0);
    let service = |handle, layer, bounds| Entry {
        owner_kind: ProcessKind::Service,
        ..entry(handle, 99, layer, bounds)
    };
    for pair in
        [[service(3, 0, sheet), entry(2, 10, 0, sheet)], [entry(2, 10, 0, sheet), service(3, 0, sheet)]]
    {
        let listed = [&[service(4, 101, sheet.padded(-90.0))], &pair[..], &[entry(1, 10, 0, PLACE)]].concat();
        let layout = Stack::new(listed, vec![MONITOR]).layout(&PanesByApp::new(), None, 1.0);
        let seen: Vec<_> =
            layout.windows.iter().flatten().map(|it| (it.handle, it.pid.unwrap(), it.owner)).collect();
        assert_eq!(seen, [(1, 10, None), (2, 10, None), (4, 10, Some(2))]);
        assert_eq!(covers(&layout, &[2]), [4]);
    }
}

#[test]
fn displays_of_mixed_scales_make_one_picture_at_the_finest() {
    let retina = Display { id: 1, bounds: MONITOR, scale: 2.0 };
    let displays = [retina, Display { id: 2, bounds: Rect::new(-1920.0, 10.0, 1920.0, 1080.0), scale: 1.0 }];
    let region = Rect::new(-10.0, 0.0, 30.0, 20.0);
    let display_regions = display_regions(&displays, region);
    let asked: Vec<_> = display_regions.iter().map(|it| (it.source.rounded(), it.size.to_string())).collect();
    assert_eq!(asked, [([0, 0, 20, 20], "40x40".into()), ([1910, 0, 10, 10], "10x10".into())]);
    let shot = |Size { width, height }, shade| {
        Picture::from_pixels(width, height, (0..width * height).map(|_| [shade; 3]))
    };
    let shots: Vec<_> =
        display_regions.iter().map(|&cut| (cut, shot(cut.size, cut.display as u8 * 100).unwrap())).collect();
    let picture = stitch(&shots, region, largest_scale(&displays)).unwrap();
    assert_eq!((picture.width(), picture.height()), (60, 40));
    assert_eq!(
        [(19, 19), (19, 20), (20, 0), (59, 39)].map(|(x, y)| picture.pixel(x, y).unwrap()[0]),
        [0, 200, 100, 100]
    );
}

#[test]
fn a_picture_or_a_refusal_crosses_the_pipe_whole_or_not_at_all() {
    let picture = Picture::from_pixels(3, 2, (0..6).map(|it| [it, b'\n', 255])).unwrap();
    let bytes = pack(&Ok(picture.clone()));
    assert!(unpack(&bytes).unwrap().unwrap() == picture);
    assert!((0..bytes.len()).all(|length| unpack(&bytes[..length]).is_none()));
    let refusal = capture_failed(-3801, "declined", Some("two\nlines"));
    assert_eq!(unpack(&pack(&Err(refusal.clone()))).unwrap().err(), Some(refusal));
}

#[test]
fn what_macos_would_drop_in_silence_is_refused_with_the_reason() {
    let declined = capture_failed(-3801, "declined", Some("iTerm2"));
    assert!(
        declined.code == Code::Denied
            && declined.message.contains("iTerm2")
            && declined.hint.contains("Privacy_ScreenCapture")
    );
    assert_eq!(
        Login { is_locked: true, ..Login::default() }.require_screen().unwrap_err().code,
        Code::Denied
    );
    assert_eq!(
        [false, true].map(|it| Fault::check(-25204, it)),
        [Err(Fault::NotListening), Err(Fault::NoAnswer)]
    );

    let prompt = Entry { owner_kind: ProcessKind::Background, ..entry(3, 30, 1000, PLACE) };
    let stack = Stack::new(vec![prompt, entry(2, 10, 0, PLACE), entry(1, 20, 0, PLACE)], vec![MONITOR]);
    let layout = stack.layout(&PanesByApp::new(), None, 1.0);
    let refusal = |secure_input, only_to| {
        let login = Login { secure_input, ..Login::default() };
        login.require_keyboard(&stack, &layout, Some(only_to), |_| "Vault".into()).err().map(|it| it.code)
    };
    // Its own, a window's behind it, and a process's that shows nothing.
    assert_eq!([None, Some(10), Some(20), Some(40)].map(|holder| refusal(holder, 2)), [None; 4]);
    assert_eq!([refusal(None, 1), refusal(Some(30), 2)], [Some(Code::Covered), Some(Code::Denied)]);
}

#[test]
fn only_the_user_s_own_keys_and_pointer_say_stop() {
    let mut fail_safe = FailSafe::new(MONITOR.center(), &[MONITOR]);
    let mut alarms = fail_safe.alarms();
    let mut signal = |event, mark| {
        handle_event(&mut fail_safe, event, mark, || vec![MONITOR]);
        alarms.try_recv().ok().map(|it| it.signal)
    };
    let (corner, keys) =
        (Event::Move(Point { x: 1439.98, y: 899.98 }), Event::KeyDown(ESCAPE, CONTROL | OPTION));
    assert_eq!(
        [signal(corner, OWN_INPUT), signal(keys, OWN_INPUT), signal(Event::KeyDown(ESCAPE, OPTION), 0)],
        [None; 3]
    );
    assert_eq!(signal(Event::Move(MONITOR.center()), 0), None);
    assert_eq!(
        [signal(corner, 0), signal(keys, 0)],
        [Some(Signal::Corner), Some(Signal::Key("Ctrl+Option+Escape"))]
    );
}
