//! From a point in a picture to a point on the surface, and back.

use foveal_core::error::Code;
use foveal_core::frame::{Frame, ImagePoint, NormPoint};
use foveal_core::geometry::{Point, Rect, Size};
use foveal_test_support::seeded;
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary::odd_rect;

fn frame() -> impl Strategy<Value = Frame> {
    let scale = prop_oneof![select(&[1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 3.0][..]), 0.2..3.0];
    (-500.0..500.0, -500.0..500.0, 1..3000u32, 1..3000u32, scale).prop_map(|(x, y, width, height, scale)| {
        Frame {
            clip: Rect::new(x, y, f64::from(width) / scale, f64::from(height) / scale),
            size: Size { width, height },
        }
    })
}

/// One of the frame's pixels, chosen by two shares of its sides.
fn pixel(frame: &Frame, [across, down]: [f64; 2]) -> ImagePoint {
    let Size { width, height } = frame.size;
    ImagePoint { x: (across * f64::from(width)).floor(), y: (down * f64::from(height)).floor() }
}

fn shares() -> impl Strategy<Value = [f64; 2]> {
    [0.0..1.0, 0.0..1.0]
}

fn coincide(a: Point, b: Point) -> bool {
    (a.x - b.x).hypot(a.y - b.y) < 1e-6
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_pixel_maps_into_the_clip_and_projects_back_onto_itself(frame in frame(), at in shares()) {
        let pixel = pixel(&frame, at);
        let point = frame.to_surface(pixel).unwrap();
        prop_assert!(frame.clip.contains(point));
        let back = frame.project(Rect::new(point.x, point.y, 0.0, 0.0));
        prop_assert_eq!((back.x.floor(), back.y.floor()), (pixel.x, pixel.y));
    }

    #[test]
    fn norm_500_500_is_the_centre(frame in frame()) {
        let point = frame.to_surface(frame.to_image(NormPoint { x: 500.0, y: 500.0 }).unwrap()).unwrap();
        prop_assert!(coincide(point, frame.clip.center()));
    }

    #[test]
    fn norm_runs_from_the_first_pixel_to_the_last(frame in frame(), x in 0.0..=1000.0, y in 0.0..=1000.0) {
        let last = ImagePoint { x: f64::from(frame.size.width - 1), y: f64::from(frame.size.height - 1) };
        prop_assert_eq!(frame.to_image(NormPoint { x: 0.0, y: 0.0 }), Ok(ImagePoint { x: 0.0, y: 0.0 }));
        prop_assert_eq!(frame.to_image(NormPoint { x: 1000.0, y: 1000.0 }), Ok(last));
        let point = frame.to_surface(frame.to_image(NormPoint { x, y }).unwrap()).unwrap();
        prop_assert!(frame.clip.contains(point));
    }

    #[test]
    fn a_point_outside_the_picture_is_bad_input(
        frame in frame(),
        by in prop_oneof![0.001..5000.0f64, Just(f64::INFINITY), Just(f64::NAN)],
    ) {
        let (width, height) = (f64::from(frame.size.width), f64::from(frame.size.height));
        for (x, y) in [(-by, 0.0), (0.0, -by), (width, 0.0), (0.0, height), (width + by, height + by)] {
            prop_assert_eq!(frame.to_surface(ImagePoint { x, y }).unwrap_err().code, Code::BadInput);
        }
        for (x, y) in [(-by, 0.0), (0.0, -by), (1000.0 + by, 0.0), (0.0, 1000.0 + by)] {
            prop_assert_eq!(frame.to_image(NormPoint { x, y }).unwrap_err().code, Code::BadInput);
        }
    }

    #[test]
    fn a_cut_shows_the_region_with_less_than_a_pixel_to_spare(frame in frame(), region in odd_rect()) {
        let Some(([x, y, width, height], cut)) = frame.cut(region) else {
            let is_sane = <[f64; 4]>::from(region).iter().all(|side| side.abs() < 1e9);
            let shared = region.intersection(&frame.clip).filter(|it| it.width.min(it.height) > 1e-3);
            prop_assert!(!is_sane || shared.is_none());
            return Ok(());
        };
        prop_assert!(width > 0 && height > 0 && x + width <= frame.size.width && y + height <= frame.size.height);
        prop_assert_eq!(cut.size, Size { width, height });
        prop_assert!((cut.scale() - frame.scale()).abs() < 1e-9);
        if let Some(wanted) = region.intersection(&frame.clip) {
            let it = cut.project(wanted);
            for spare in [it.x, it.y, f64::from(width) - it.right(), f64::from(height) - it.bottom()] {
                prop_assert!((-1e-5..1.0).contains(&spare), "{spare}");
            }
        }
    }

    #[test]
    fn a_pixel_of_a_cut_is_the_same_point_as_in_the_whole(frame in frame(), from in shares(), at in shares()) {
        let corner = frame.to_surface(pixel(&frame, from)).unwrap();
        let ([x, y, ..], cut) = frame.cut(Rect::new(corner.x, corner.y, 300.0, 200.0)).unwrap();
        let inner = pixel(&cut, at);
        let outer = ImagePoint { x: inner.x + f64::from(x), y: inner.y + f64::from(y) };
        prop_assert!(coincide(cut.to_surface(inner).unwrap(), frame.to_surface(outer).unwrap()));
        // Rounding errors must not make a cut grow.
        prop_assert_eq!(frame.cut(cut.clip).unwrap().1.size, cut.size);
    }
}
