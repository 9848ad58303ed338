//! Cropping, fitting and encoding.

use foveal_core::geometry::Size;
use foveal_test_support::seeded;
use foveal_vision::{Picture, PictureError, dimensions, fit};
use png::ColorType;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sketch::{BLACK, Sketch, WHITE, encode};

fn noise() -> impl Strategy<Value = (u32, u32, Vec<u8>)> {
    (1..30u32, 1..30u32).prop_flat_map(|(w, h)| (Just(w), Just(h), vec(any::<u8>(), (w * h * 3) as usize)))
}

fn length() -> impl Strategy<Value = u32> {
    prop_oneof![9 => 0..35u32, 1 => Just(u32::MAX)]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn pixels_survive_a_round_trip_through_png((width, height, samples) in noise()) {
        let picture = Picture::decode(&encode(width, height, ColorType::Rgb, &samples)).unwrap();
        prop_assert_eq!(dimensions(&picture.to_png().unwrap()).unwrap(), (width, height));
        prop_assert_eq!(Sketch::of(&picture).pixels.into_flattened(), samples);
    }

    #[test]
    fn a_crop_is_the_nearest_part_of_the_picture_and_never_empty(
        (width, height, samples) in noise(),
        [x, y, w, h] in [length(), length(), length(), length()],
    ) {
        let picture = Picture::decode(&encode(width, height, ColorType::Rgb, &samples)).unwrap();
        let crop = picture.cropped(x, y, w, h);
        let (x, y) = (x.min(width - 1), y.min(height - 1));
        prop_assert_eq!((crop.width(), crop.height()), (w.clamp(1, width - x), h.clamp(1, height - y)));
        let whole = Sketch::of(&picture);
        for (index, pixel) in (0..).zip(Sketch::of(&crop).pixels) {
            let (across, down) = (x + index % crop.width(), y + index / crop.width());
            prop_assert_eq!(pixel, whole.at(across.into(), down.into()));
        }
    }

    #[test]
    fn a_fitted_picture_keeps_its_shape_and_colour_and_never_grows(
        [width, height] in [1..90u32, 1..90u32],
        [across, down] in [length(), length()],
    ) {
        let within = Size { width: across, height: down };
        let fitted = Sketch::new(width, height, [9, 130, 250]).picture().fitted(within);
        let size = fitted.size();
        prop_assert_eq!(size, fit(Size { width, height }, within));
        let most = (across.clamp(1, width), down.clamp(1, height));
        prop_assert!(size.width <= most.0 && size.height <= most.1);
        prop_assert!(size.width == most.0 || size.height == most.1);
        prop_assert!((size.width * height).abs_diff(size.height * width) <= width.max(height));
        prop_assert_eq!(fitted.pixel(size.width - 1, size.height - 1), Some([9, 130, 250]));
    }
}

#[test]
fn transparency_is_laid_on_white() {
    let bytes = encode(3, 1, ColorType::Rgba, &[1, 2, 3, 255, 1, 2, 3, 0, 0, 0, 0, 128]);
    assert_eq!(Sketch::of(&Picture::decode(&bytes).unwrap()).pixels, [[1, 2, 3], WHITE, [127; 3]]);
}

#[test]
fn dimensions_need_only_the_header() {
    let bytes = encode(7, 5, ColorType::Grayscale, &[0; 35]);
    assert_eq!(dimensions(&bytes[..33]).unwrap(), (7, 5));
    assert!(matches!(Picture::decode(&bytes[..33]), Err(PictureError::Damaged(_))));
}

#[test]
fn fine_stripes_shrink_to_grey_rather_than_to_a_false_pattern() {
    let mut page = Sketch::new(300, 30, WHITE);
    page.pixels.iter_mut().step_by(2).for_each(|pixel| *pixel = BLACK);
    let fitted = page.picture().fitted(Size { width: 110, height: 110 });
    assert!((3..107).all(|x| fitted.pixel(x, 5).unwrap()[0].abs_diff(128) < 5));
}

#[test]
fn a_pixel_outside_the_picture_has_no_colour() {
    let picture = Sketch::new(3, 2, BLACK).picture();
    assert_eq!([(2, 1), (3, 0), (0, 2)].map(|(x, y)| picture.pixel(x, y)), [Some(BLACK), None, None]);
}

#[test]
fn a_jpeg_is_smaller_at_a_lower_quality_and_reads_back() {
    let mut page = Sketch::new(80, 40, WHITE);
    page.text("Quality", (4.0, 20.0), BLACK);
    let [low, high] = [0, 255].map(|quality| page.picture().to_jpeg(quality).unwrap());
    assert!(low.len() < high.len());
    assert_eq!(Picture::decode(&high).unwrap().pixel(79, 39), Some(WHITE));
}

#[test]
fn a_picture_too_long_for_jpeg_is_an_error() {
    assert!(matches!(Sketch::new(1, 70_000, WHITE).picture().to_jpeg(80), Err(PictureError::Encode(_))));
}
