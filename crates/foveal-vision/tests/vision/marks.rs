//! Marks are legible, and hide neither the text that they label nor each other.

use foveal_core::geometry::Rect;
use foveal_test_support::seeded;
use foveal_vision::{Mark, Picture, draw_marks};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sketch::{BLACK, Sketch, WHITE};

fn numbered(bounds: impl IntoIterator<Item = Rect>) -> Vec<Mark> {
    (100..).zip(bounds).map(|(id, bounds)| Mark { id, bounds }).collect()
}

fn draw_uncovered(picture: &mut Picture, marks: &[Mark], scale: f64) -> Vec<Option<Rect>> {
    draw_marks(picture, marks, scale, |_| Vec::new())
}

fn odd_number() -> impl Strategy<Value = f64> {
    proptest::sample::select(vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1e12, 1e-9, 0.0])
}

fn any_mark() -> impl Strategy<Value = Mark> {
    let side = || prop_oneof![8 => -20.0..200.0, 4 => 0.0..12.0, 1 => odd_number()];
    let id = prop_oneof![9 => 0..1_000_000u64, 1 => any::<u64>()];
    (id, [side(), side(), side(), side()]).prop_map(|(id, bounds)| Mark { id, bounds: bounds.into() })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn whatever_the_input_labels_stay_apart_inside_the_picture_and_repeat_exactly(
        (width, height) in prop_oneof![4 => (1..300u32, 1..200u32), 1 => (1..4u32, 1..4u32)],
        marks in vec(any_mark(), 0..60),
        scale in prop_oneof![4 => 0.5..3.0, 1 => odd_number()],
    ) {
        let whole = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut page = Sketch::new(width, height, WHITE);
        page.write(Rect::new(0.0, 0.0, whole.width, whole.height.min(12.0)), BLACK);
        let (mut picture, mut again) = (page.picture(), page.picture());
        let labels = draw_uncovered(&mut picture, &marks, scale);
        prop_assert_eq!(labels.len(), marks.len());
        prop_assert_eq!(&labels, &draw_uncovered(&mut again, &marks, scale));
        prop_assert_eq!(picture, again);
        let labels: Vec<Rect> = labels.into_iter().flatten().collect();
        for (index, label) in labels.iter().enumerate() {
            prop_assert!(whole.encloses(label));
            prop_assert!(labels[..index].iter().all(|other| other.intersection(label).is_none()));
        }
    }

    #[test]
    fn the_text_of_a_marked_element_is_untouched(
        (x, y, width) in (8..200u32, 8..100u32, 5..150u32),
        padding in 0..8u32,
        (ground, text) in prop_oneof![Just((WHITE, BLACK)), Just(([30; 3], [220; 3])), Just((WHITE, [200; 3]))],
        scale in 1..=2u32,
    ) {
        let line = Rect::new(x.into(), y.into(), width.into(), 10.0);
        let mut page = Sketch::new(400, 160, ground);
        page.write(line, text);
        let mut picture = page.picture();
        let labels = draw_uncovered(&mut picture, &numbered([line.padded(padding.into())]), scale.into());
        prop_assert!(labels[0].is_some());
        prop_assert!(page.survives_in(text, &picture));
    }
}

#[test]
fn in_a_tight_menu_each_label_is_inside_its_own_row_and_unlike_the_next() {
    let rows: Vec<_> = (0..8).map(|row| Rect::new(60.0, f64::from(30 + 28 * row), 200.0, 28.0)).collect();
    let mut page = Sketch::new(320, 300, WHITE);
    for row in &rows {
        page.write(Rect::new(row.x + 12.0, row.y + 9.0, 70.0, 10.0), BLACK);
        page.write(Rect::new(row.right() - 50.0, row.y + 9.0, 40.0, 10.0), BLACK);
    }
    let mut picture = page.picture();
    let labels = draw_uncovered(&mut picture, &numbered(rows.clone()), 1.0);
    assert!(page.survives_in(BLACK, &picture));
    let drawn = Sketch::of(&picture);
    let mut previous = WHITE;
    for (row, label) in rows.iter().zip(labels) {
        let label = label.unwrap();
        assert!(row.encloses(&label), "{label} is outside {row}");
        let colour = drawn.at(label.x, label.y);
        assert_eq!(colour, drawn.at(row.x, row.center().y), "the outline shares the label's colour");
        assert_ne!(colour, previous);
        previous = colour;
    }
}

#[test]
fn a_link_in_a_dense_paragraph_is_labelled_from_the_margin() {
    let mut page = Sketch::new(400, 300, WHITE);
    (0..18).for_each(|line| page.write(Rect::new(60.0, f64::from(5 + 16 * line), 280.0, 11.0), BLACK));
    let mut picture = page.picture();
    let labels = draw_uncovered(&mut picture, &numbered([Rect::new(130.0, 131.0, 40.0, 15.0)]), 1.0);
    assert!(labels[0].unwrap().right() <= 60.0);
    assert!(page.survives_in(BLACK, &picture));
}

#[test]
fn an_outline_does_not_strike_through_a_label() {
    let page = Sketch::new(200, 100, WHITE);
    let marks = numbered([Rect::new(80.0, 40.0, 14.0, 14.0), Rect::new(10.0, 34.0, 180.0, 26.0)]);
    let mut picture = page.picture();
    let label = draw_uncovered(&mut picture, &marks, 1.0)[0].unwrap();
    assert!(label.y < 34.0 && label.bottom() > 35.0, "the label lies across the row's outline");
    let drawn = Sketch::of(&picture);
    assert_eq!(drawn.at(label.x, 34.0), drawn.at(label.x, label.y));
}

#[test]
fn a_pile_of_marks_spreads_out_until_the_picture_is_full() {
    let mut picture = Sketch::new(300, 200, WHITE).picture();
    let labels = draw_uncovered(&mut picture, &numbered([Rect::new(20.0, 20.0, 30.0, 20.0); 300]), 1.0);
    assert!(labels[..100].iter().all(Option::is_some));
    assert_eq!(labels[299], None);
}

#[test]
fn a_mark_with_no_pixel_in_the_picture_draws_nothing() {
    let page = Sketch::new(100, 100, WHITE);
    let bounds = [[100.0, 0.0, 9.0, 9.0], [f64::NAN, 0.0, 9.0, 9.0], [50.0, 50.0, -9.0, 9.0]];
    let mut picture = page.picture();
    assert_eq!(draw_uncovered(&mut picture, &numbered(bounds.map(Rect::from)), 1.0), [None; 3]);
    assert_eq!(picture, page.picture());
}

#[test]
fn labels_grow_with_the_scale_but_never_shrink_below_reading_size() {
    let heights = [0.5, 1.0, 2.0].map(|scale| {
        let mut picture = Sketch::new(300, 200, WHITE).picture();
        draw_uncovered(&mut picture, &numbered([Rect::new(50.0, 50.0, 200.0, 60.0)]), scale)[0]
            .unwrap()
            .height
    });
    assert_eq!(heights, [13.0, 13.0, 26.0]);
}

#[test]
fn a_label_wider_than_its_toolbar_button_is_not_left_on_the_next_one() {
    let buttons: Vec<_> = (0..8).map(|n| Rect::new(f64::from(60 + 28 * n), 60.0, 28.0, 28.0)).collect();
    let mut page = Sketch::new(360, 160, WHITE);
    buttons.iter().for_each(|button| page.write(button.padded(-7.0), BLACK));
    let marks: Vec<_> = (3200..).zip(&buttons).map(|(id, &bounds)| Mark { id, bounds }).collect();
    for (own, label) in buttons.iter().zip(draw_uncovered(&mut page.picture(), &marks, 1.0)) {
        let contact = |button| label.unwrap().padded(3.0).share_of(button);
        assert!(buttons.iter().all(|button| contact(button) <= contact(own)), "{label:?} for {own}");
    }
}

#[test]
fn an_outline_passes_under_what_covers_it() {
    let blank = Picture::from_pixels(300, 100, std::iter::repeat_n(WHITE, 30_000)).unwrap();
    let marks = numbered([Rect::new(10.0, 30.0, 280.0, 40.0)]);
    let mut picture = blank.clone();
    draw_marks(&mut picture, &marks, 1.0, |_| vec![Rect::new(130.0, 0.0, 40.0, 100.0)]);
    let is_marked = |x| (0..100).any(|y| picture.pixel(x, y) != blank.pixel(x, y));
    assert_eq!([129, 130, 169, 170].map(is_marked), [true, false, false, true]);
}
