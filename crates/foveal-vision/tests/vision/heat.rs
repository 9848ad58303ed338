//! Heat and markers.

use foveal_core::geometry::{Point, Rect};
use foveal_test_support::seeded;
use foveal_vision::{Picture, PointerAction, draw_heat, draw_markers};
use proptest::prelude::*;

use crate::sketch::{BLACK, Sketch, WHITE};

const CENTRE: Point = Point { x: 300.5, y: 250.5 };
const GREY: [u8; 3] = [128; 3];

/// On black, red is the heat's opacity. The radius is 110.
fn heated(actions: &[PointerAction], excluded: &[Rect]) -> Picture {
    let mut picture = Sketch::new(800, 500, BLACK).picture();
    draw_heat(&mut picture, actions, excluded);
    picture
}

fn marked(action: PointerAction, ground: [u8; 3]) -> Vec<[u8; 3]> {
    let mut picture = Sketch::new(60, 60, ground).picture();
    draw_markers(&mut picture, &[action]);
    Sketch::of(&picture).pixels
}

fn kinds(at: Point, to: Point) -> [PointerAction; 4] {
    [
        PointerAction::Click(at),
        PointerAction::DoubleClick(at),
        PointerAction::RightClick(at),
        PointerAction::Drag(at, to),
    ]
}

fn wild_point() -> impl Strategy<Value = Point> {
    let extreme = prop::sample::select(&[f64::NAN, f64::INFINITY, f64::MIN, f64::MAX, 1e18, -1e12, 0.0][..]);
    let side = prop_oneof![-20.0..80.0, extreme];
    (side.clone(), side).prop_map(|(x, y)| Point { x, y })
}

#[test]
fn a_click_has_the_colours_of_the_gradient_at_its_stops() {
    for (distance, expected) in [(0.0, [224, 35]), (27.5, [179, 56]), (60.5, [89, 42]), (110.0, [0, 0])] {
        let picture = heated(&[PointerAction::Click(Point { x: CENTRE.x - distance, ..CENTRE })], &[]);
        let [r, g, b] = picture.pixel(300, 250).unwrap();
        assert!(r.abs_diff(expected[0]) <= 1 && g.abs_diff(expected[1]) <= 1 && b == 0, "{r},{g},{b}");
    }
}

#[test]
fn the_picture_shows_through_the_heat() {
    let mut picture = Sketch::new(800, 500, WHITE).picture();
    draw_heat(&mut picture, &[PointerAction::Click(CENTRE)], &[]);
    assert_eq!([300, 410].map(|x| picture.pixel(x, 250).unwrap()), [[255, 66, 31], WHITE]);
}

#[test]
fn overlapping_clicks_add_up_until_the_layer_is_opaque() {
    let [once, twice] = [1, 2].map(|count| heated(&vec![PointerAction::Click(CENTRE); count], &[]));
    assert_eq!(twice.pixel(370, 250), once.pixel(370, 250).map(|colour| colour.map(|level| 2 * level)));
    assert_eq!(twice.pixel(300, 250), Some([255, 70, 0]));
}

#[test]
fn a_drag_is_a_capsule_with_wider_ends() {
    let picture =
        heated(&[PointerAction::Drag(Point { x: 130.0, y: 250.0 }, Point { x: 670.0, y: 250.0 })], &[]);
    let red = |x, y| picture.pixel(x, y).unwrap()[0];
    assert!((130..670).all(|x| red(x, 250) == 255 && red(x, 310) > 0));
    assert!(red(130, 345) > 0 && red(670, 345) > 0 && red(400, 334) == 0);
}

#[test]
fn a_drag_between_points_far_outside_heats_the_part_that_it_crosses() {
    let picture =
        heated(&[PointerAction::Drag(Point { x: -1e12, y: 250.0 }, Point { x: 1e12, y: 250.0 })], &[]);
    assert!((0..800).all(|x| picture.pixel(x, 250).unwrap()[0] == 255));
}

#[test]
fn heat_keeps_off_every_pixel_that_a_rectangle_touches() {
    let picture = heated(&[PointerAction::Click(CENTRE)], &[Rect::new(290.7, -50.0, 19.5, 900.0)]);
    assert_eq!(
        [289, 290, 310, 311].map(|x| picture.pixel(x, 250) == Some(BLACK)),
        [false, true, true, false]
    );
}

#[test]
fn markers_show_on_any_ground_and_differ_by_kind_and_direction() {
    let (at, to) = (Point { x: 30.0, y: 30.0 }, Point { x: 500.0, y: 30.0 });
    let mut actions = kinds(at, to).to_vec();
    actions.extend([PointerAction::Drag(to, at), PointerAction::Drag(Point { x: -500.0, ..to }, at)]);
    for (index, &action) in actions.iter().enumerate() {
        assert!(marked(action, BLACK).iter().filter(|&&pixel| pixel == WHITE).count() > 30, "{action:?}");
        assert!(marked(action, WHITE).iter().filter(|pixel| pixel[0] < 100).count() > 20, "{action:?}");
        for &other in &actions[..index] {
            let pairs = marked(action, GREY).into_iter().zip(marked(other, GREY));
            assert!(pairs.filter(|(a, b)| a[0].abs_diff(b[0]) > 60).count() > 50, "{action:?} {other:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn markers_stay_within_14_pixels_of_their_points(at in wild_point(), to in wild_point()) {
        for action in kinds(at, to) {
            for (index, pixel) in (0..).zip(marked(action, GREY)) {
                let (x, y) = (f64::from(index % 60) + 0.5, f64::from(index / 60) + 0.5);
                let near = |point: Point| (x - point.x).hypot(y - point.y) <= 14.0;
                prop_assert!(pixel == GREY || near(at) || matches!(action, PointerAction::Drag(..)) && near(to));
            }
        }
    }

    #[test]
    fn heat_takes_any_points_on_any_picture(at in wild_point(), to in wild_point(), side in 1..60u32) {
        let excluded = Rect::new(at.x, at.y, to.x, to.y);
        draw_heat(&mut Sketch::new(40, side, GREY).picture(), &kinds(at, to), &[excluded]);
    }
}
