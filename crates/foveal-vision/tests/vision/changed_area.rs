//! Where to look when there are only pixels.

use foveal_core::geometry::Rect;
use foveal_vision::changed_area;

use crate::sketch::{BLACK, Sketch, WHITE, drawn};

const CARET: [f64; 4] = [60.0, 20.0, 1.0, 16.0];

/// Between two pages with the same text, each with its own black boxes.
fn area(before: &[[f64; 4]], after: &[[f64; 4]], scale: f64) -> Option<[f64; 4]> {
    let [before, after] = [before, after].map(|rects| {
        drawn(|page| {
            page.text("Some text here", (20.0, 32.0), BLACK);
            rects.iter().for_each(|&rect| page.fill(rect.into(), BLACK));
        })
    });
    changed_area(&before, &after, scale).map(Into::into)
}

#[test]
fn there_is_no_area_for_equal_pictures_or_unequal_sizes() {
    assert_eq!(area(&[], &[], 1.0), None);
    assert_eq!(changed_area(&drawn(|_| {}), &Sketch::new(9, 9, BLACK).picture(), 1.0), None);
}

#[test]
fn a_caret_that_blinks_is_ignored_even_among_letters() {
    for x in 20..110 {
        let caret = [x.into(), 20.0, 1.0, 16.0];
        assert_eq!([area(&[], &[caret], 1.0), area(&[caret], &[], 1.0)], [None; 2], "{x}");
    }
}

#[test]
fn a_caret_that_moves_is_ignored() {
    for (dx, dy) in [(1.0, 0.0), (7.0, 0.0), (0.0, 18.0), (100.0, 60.0)] {
        assert_eq!(area(&[CARET], &[Rect::from(CARET).moved(dx, dy).into()], 1.0), None, "{dx},{dy}");
    }
}

#[test]
fn a_caret_does_not_stretch_the_area_of_a_real_change() {
    let panel = [140.0, 70.0, 30.0, 20.0];
    assert_eq!(area(&[CARET], &[panel], 1.0), Some(panel));
}

#[test]
fn a_caret_is_measured_in_css_pixels() {
    let bar = [150.0, 10.0, 6.0, 100.0];
    assert_eq!([1.0, 2.0].map(|scale| area(&[], &[bar], scale)), [Some(bar), None]);
}

#[test]
fn small_changes_of_other_shapes_count() {
    for [width, height] in [[1.0, 1.0], [2.0, 6.0], [16.0, 1.0], [5.0, 16.0], [1.0, 70.0]] {
        let change = [150.0, 40.0, width, height];
        assert_eq!(area(&[], &[change], 1.0), Some(change));
    }
}

#[test]
fn a_pause_icon_and_a_row_of_bars_are_not_carets() {
    let bar = |x| [x, 60.0, 2.0, 14.0];
    assert_eq!(area(&[], &[20.0, 26.0].map(bar), 1.0), Some([20.0, 60.0, 8.0, 14.0]));
    assert_eq!(area(&[], &[20.0, 60.0, 100.0].map(bar), 1.0), Some([20.0, 60.0, 82.0, 14.0]));
}

#[test]
fn a_changed_digit_counts() {
    let page = |digit: u8| drawn(|page| page.text(&digit.to_string(), (20.0, 30.0), BLACK));
    assert!((0..10).all(|one| (0..one).all(|other| changed_area(&page(one), &page(other), 1.0).is_some())));
}

#[test]
fn faint_noise_is_ignored_but_a_pale_panel_is_not() {
    let noise = |page: &mut Sketch| {
        (0u32..)
            .zip(&mut page.pixels)
            .for_each(|(n, pixel)| *pixel = WHITE.map(|level| level - (n % 7) as u8));
    };
    assert_eq!(changed_area(&drawn(|_| {}), &drawn(noise), 1.0), None);
    let panel = Rect::new(20.0, 20.0, 50.0, 50.0);
    assert_eq!(changed_area(&drawn(|_| {}), &drawn(|page| page.fill(panel, [242; 3])), 1.0), Some(panel));
}
