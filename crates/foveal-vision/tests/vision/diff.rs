//! Comparing pictures.

use foveal_core::geometry::Rect;
use foveal_test_support::seeded;
use foveal_vision::{DiffOptions, Picture, diff};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sketch::{BLACK, Sketch, WHITE, drawn};

const BLUE: [u8; 3] = [30, 90, 200];

fn exact() -> DiffOptions {
    DiffOptions { threshold: 0.0, tolerate_antialiasing: false, ignore: Vec::new() }
}

fn changed(a: &Picture, b: &Picture) -> u64 {
    diff(a, b, &DiffOptions::default()).unwrap().changed
}

fn boxes(rects: &[[f64; 4]], colour: [u8; 3]) -> Picture {
    drawn(|page| rects.iter().for_each(|&rect| page.fill(rect.into(), colour)))
}

#[test]
fn pictures_of_different_sizes_have_no_diff() {
    let [wide, tall] = [(3, 2), (2, 3)].map(|(width, height)| Sketch::new(width, height, WHITE).picture());
    assert_eq!(diff(&wide, &tall, &exact()), None);
}

#[test]
fn the_threshold_runs_from_one_level_to_black_against_white() {
    let count = |colour, threshold| {
        let dotted = boxes(&[[202.0, 120.0, 1.0, 1.0]], colour);
        diff(&drawn(|_| {}), &dotted, &DiffOptions { threshold, ..exact() }).unwrap().changed
    };
    assert_eq!([count([255, 255, 254], 0.0), count(WHITE, 0.0)], [1, 0]);
    assert_eq!([count([229; 3], 0.1), count([230; 3], 0.1)], [1, 0]);
    assert_eq!([count(BLACK, 0.99), count(BLACK, 1.0)], [1, 0]);
}

#[test]
fn nearby_changes_are_one_region_and_the_largest_comes_first() {
    let after = boxes(&[[3.0, 3.0, 2.0, 2.0], [70.0, 50.0, 10.0, 10.0], [90.0, 55.0, 10.0, 10.0]], BLUE);
    let found = diff(&drawn(|_| {}), &after, &DiffOptions::default()).unwrap();
    assert_eq!((found.changed, found.compared), (204, 203 * 121));
    assert_eq!(found.regions, [Rect::new(70.0, 50.0, 30.0, 15.0), Rect::new(3.0, 3.0, 2.0, 2.0)]);
}

#[test]
fn the_highlight_shows_changes_regions_and_ignored_areas_on_a_faded_picture() {
    let kept = [100.0, 10.0, 20.0, 20.0];
    let after = boxes(&[kept, [20.0, 20.0, 10.0, 10.0], [60.0, 60.0, 9.0, 9.0]], BLACK);
    let options = DiffOptions { ignore: vec![Rect::new(50.0, 50.0, 30.0, 30.0)], ..exact() };
    let shown = Sketch::of(&diff(&boxes(&[kept], BLACK), &after, &options).unwrap().highlighted(&after));
    assert_eq!(shown.pixels.iter().filter(|&&pixel| pixel == [255, 0, 0]).count(), 100);
    assert_eq!([shown.at(110.0, 20.0), shown.at(150.0, 100.0)], [[175; 3], WHITE]);
    assert!(shown.at(16.0, 25.0) != WHITE && shown.at(52.0, 52.0) != WHITE);
}

#[test]
fn a_circle_that_gains_a_smooth_edge_is_the_same() {
    for radius in [9.0, 20.0, 41.5] {
        let [hard, smooth] =
            [1, 8].map(|samples| drawn(|page| page.disc((90.0, 60.0), radius, samples, BLACK)));
        assert_eq!(changed(&hard, &smooth), 0, "{radius}");
    }
}

#[test]
fn every_change_of_one_small_digit_is_found_wherever_it_lies() {
    for (offset, ink) in (0..8u8).map(f32::from).zip([BLACK, [130; 3]].into_iter().cycle()) {
        let at = (20.0 + 1.1 * offset, 30.0 + offset);
        let pages: Vec<_> =
            (0..10).map(|digit| drawn(|page| page.text(&format!("1{digit}4"), at, ink))).collect();
        for (one, other) in (0..10).flat_map(|one| (0..one).map(move |other| (one, other))) {
            assert!(changed(&pages[one], &pages[other]) > 0, "{one} and {other} at {at:?}");
        }
    }
}

#[test]
fn small_text_that_changes_shade_or_punctuation_is_different() {
    let page = |text, ink| drawn(|page| page.text(text, (20.0, 30.0), ink));
    for (text, ink) in [("Total 1.50", [90; 3]), ("Total 1,50", BLACK)] {
        assert!(changed(&page("Total 1.50", BLACK), &page(text, ink)) > 0, "{text}");
    }
}

#[test]
fn a_thin_line_that_appears_or_moves_by_whole_pixels_counts_in_full() {
    for ink in [BLACK, [204; 3]] {
        let line = |y| boxes(&[[10.0, y, 100.0, 1.0]], ink);
        assert_eq!(changed(&drawn(|_| {}), &line(40.0)), 100);
        assert_eq!([41.0, 42.0].map(|y| changed(&line(40.0), &line(y))), [200; 2]);
    }
    let blurred = |y| boxes(&[[10.0, y, 100.0, 1.0]], BLACK);
    assert_eq!(changed(&blurred(40.5), &blurred(42.5)), 400);
}

#[test]
fn a_border_of_another_colour_along_a_solid_edge_is_different() {
    let header = Rect::new(0.0, 0.0, 203.0, 40.0);
    let bordered = drawn(|page| {
        page.fill(header, BLACK);
        page.fill(Rect::new(0.0, 40.0, 203.0, 1.0), [200, 60, 60]);
    });
    assert_eq!(changed(&boxes(&[header.into()], BLACK), &bordered), 203);
}

#[test]
fn a_fill_of_another_hue_and_the_same_brightness_is_different() {
    let [red, green] = [[200, 80, 80], [60, 150, 80]].map(|fill| boxes(&[[20.0, 20.0, 40.0, 30.0]], fill));
    assert_eq!(changed(&red, &green), 1200);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn shapes_that_move_by_part_of_a_pixel_are_the_same(
        [x, y] in [30.0..38.0, 30.0..38.0],
        [dx, dy] in [-0.5..0.5, -0.5..0.5],
        radius in 4.0..25.0,
    ) {
        let page = |x: f64, y: f64| drawn(|page| {
            page.disc((x, y), radius, 8, BLUE);
            page.fill(Rect::new(x + 50.0, y, 40.0, 20.0), BLACK);
            page.fill(Rect::new(0.0, y + 60.0, 203.0, 1.0), BLACK);
        });
        prop_assert_eq!(changed(&page(x, y), &page(x + dx, y + dy)), 0);
    }

    #[test]
    fn a_stray_pixel_is_found_even_on_an_edge_or_in_text(x in 15..60usize, y in 15..50usize, grey in any::<u8>()) {
        let mut page = Sketch::new(80, 60, WHITE);
        page.disc((30.0, 40.0), 9.0, 4, BLACK);
        page.text("Stray", (20.0, 26.0), BLACK);
        let before = page.picture();
        let old = std::mem::replace(&mut page.pixels[y * 80 + x], [grey; 3]);
        prop_assert_eq!(changed(&before, &page.picture()), u64::from(old[0].abs_diff(grey) > 25));
    }

    #[test]
    fn counts_are_exact_and_tight_regions_hold_every_change_once(
        dots in vec((0..203u32, 0..121u32), 0..30),
        ignore in vec([-20.0..200.0, -20.0..120.0, -5.0..90.0, -5.0..90.0].prop_map(Rect::from), 0..3),
    ) {
        let cell = |x: u32, y: u32| Rect::new(x.into(), y.into(), 1.0, 1.0);
        let after = drawn(|page| dots.iter().for_each(|&(x, y)| page.fill(cell(x, y), BLACK)));
        let found = diff(&drawn(|_| {}), &after, &DiffOptions { ignore: ignore.clone(), ..exact() }).unwrap();
        let compared: Vec<_> = (0..203 * 121)
            .map(|n| (n % 203, n / 203))
            .filter(|&(x, y)| ignore.iter().all(|rect| rect.intersection(&cell(x, y)).is_none()))
            .collect();
        let changes: Vec<_> = compared.iter().filter(|at| dots.contains(at)).map(|&(x, y)| cell(x, y)).collect();
        prop_assert_eq!((found.changed, found.compared), (changes.len() as u64, compared.len() as u64));
        for change in &changes {
            prop_assert_eq!(found.regions.iter().filter(|region| region.encloses(change)).count(), 1);
        }
        for region in found.regions {
            let inside = changes.iter().copied().filter(|change| region.encloses(change));
            prop_assert_eq!(Rect::around(inside), Some(region));
        }
    }
}
