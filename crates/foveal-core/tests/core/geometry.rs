//! Rectangles and sizes as people write them.

use foveal_core::geometry::{Rect, Size};
use foveal_test_support::seeded;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_rectangle_parses_with_any_spacing(sides in [-1e6..1e6, -1e6..1e6, 0.0..1e6, 0.0..1e6f64], gap in " {0,2}") {
        let written = sides.map(|side| format!("{gap}{side}{gap}")).join(",");
        prop_assert_eq!(written.parse(), Ok(Rect::from(sides)));
        let whole = Rect::from(sides.map(f64::round));
        prop_assert_eq!(whole.to_string().parse(), Ok(whole));
    }

    #[test]
    fn a_size_reads_back_as_text_and_as_data(width in 1..=u32::MAX, height in 1..=u32::MAX) {
        let size = Size { width, height };
        prop_assert_eq!(format!("{width}x{height}").parse(), Ok(size));
        prop_assert_eq!(format!("{width}X{height}").parse(), Ok(size));
        prop_assert_eq!(serde_json::from_value::<Size>(serde_json::json!(size)).unwrap(), size);
    }

    #[test]
    fn whatever_parses_is_finite(text in prop_oneof![any::<String>(), "((-?[0-9]{1,3}|1e999|inf|NaN|)[,,,x×]){1,4}[0-9]"]) {
        if let Ok(rect) = text.parse::<Rect>() {
            prop_assert!(<[f64; 4]>::from(rect).iter().all(|side| side.is_finite()));
        }
        if let Ok(size) = text.parse::<Size>() {
            prop_assert!(size.width > 0 && size.height > 0);
        }
    }
}

#[test]
fn a_malformed_rectangle_or_size_is_refused_with_an_example() {
    for text in ["", "1,2,3", "1,2,3,4,5", "1,2,3,", "a,b,c,d", "1,2,NaN,4", "1,2,inf,4"] {
        assert!(text.parse::<Rect>().unwrap_err().contains("such as"), "{text}");
    }
    for text in ["", "800", "0x600", "800x", "-800x600", "1.5x2", "1x2x3", "4294967296x1"] {
        assert!(text.parse::<Size>().unwrap_err().contains("such as"), "{text}");
    }
}
