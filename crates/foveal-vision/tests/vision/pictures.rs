//! Decoding, cropping and encoding.

use foveal_vision::{Picture, PictureError, dimensions};
use png::ColorType;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;
use crate::sketch::{Sketch, WHITE, encode};

fn noise() -> impl Strategy<Value = (u32, u32, Vec<u8>)> {
    (1..30u32, 1..30u32).prop_flat_map(|(w, h)| (Just(w), Just(h), vec(any::<u8>(), (w * h * 3) as usize)))
}

fn length() -> impl Strategy<Value = u32> {
    prop_oneof![9 => 0..35u32, 1 => Just(u32::MAX)]
}

proptest! {
    #![proptest_config(seeded())]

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
    assert!(matches!(Picture::decode(&bytes[..33]), Err(PictureError::Decode(_))));
}

#[test]
fn what_is_not_a_png_is_an_error() {
    assert!(dimensions(b"").is_err());
    let error = Picture::decode(b"<html></html>").unwrap_err();
    assert!(error.to_string().starts_with("the picture is not a readable PNG"));
}

#[test]
fn a_header_that_claims_a_vast_size_is_refused() {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 100_000, 100_000).write_header().unwrap();
    assert!(matches!(Picture::decode(&bytes), Err(PictureError::TooLarge { .. })));
}
