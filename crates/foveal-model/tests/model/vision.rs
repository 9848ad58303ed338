//! Each family's coordinates, sizes and costs.

use foveal_core::geometry::Size;
use foveal_model::{Coords, VisionProfile};

fn size(text: &str) -> Size {
    text.parse().unwrap()
}

#[test]
fn a_family_is_known_however_its_name_is_spelled() {
    for (coords, names) in [
        (
            Coords::Norm,
            "Qwen/Qwen3-VL-2B qwen3-vl:8b Qwen3VL-2B-Instruct-Q4_K_M Qwen2-VL-7B UI-TARS-7B-DPO gemini-3-pro",
        ),
        (Coords::Resized, "Qwen2.5-VL-7B qwen2.5vl:3b qwen2_5_vl bytedance/ui-tars-1.5-7b"),
        (Coords::Image, "claude-sonnet-4-5 anthropic/claude-opus-4.7 gpt-5 openai/gpt-4o o4-mini"),
    ] {
        for name in names.split(' ') {
            assert_eq!(VisionProfile::of(name, None).coords, coords, "{name}");
        }
    }
    let (guessed, given) =
        (VisionProfile::of("llava-GPTQ", None), VisionProfile::of("llava-GPTQ", Some(Coords::Image)));
    assert_eq!((guessed.coords, guessed.is_given()), (Coords::Norm, false));
    assert_eq!((given.coords, given.is_given()), (Coords::Image, true));
}

#[test]
fn a_picture_is_shrunk_as_its_service_would_shrink_it() {
    for (name, from, to) in [
        ("claude-sonnet-4-5-20250929", "1920x1080", "1456x819"),
        ("claude-opus-4-20250514", "1920x1080", "1456x819"),
        ("claude-3-7-sonnet", "4000x100", "1568x39"),
        ("claude-opus-4-7", "1920x1080", "1920x1080"),
        ("claude-fable-5-1", "3840x2160", "2576x1449"),
        ("claude-haiku-4-5", "300x200", "300x200"),
        ("gpt-5", "1920x1080", "1365x768"),
        ("gpt-5", "1000x4000", "512x2048"),
        ("qwen3-vl", "3840x2160", "3840x2160"),
    ] {
        assert_eq!(VisionProfile::of(name, None).largest(size(from)), size(to), "{name}");
    }
}

#[test]
fn the_extent_follows_the_convention() {
    for (name, picture, extent) in [
        ("qwen3-vl", "512x288", [1000.0, 1000.0]),
        ("claude-opus-5", "512x288", [512.0, 288.0]),
        ("qwen2.5-vl", "1920x1080", [1932.0, 1092.0]),
        // 350 and 378 lie halfway between multiples of 28.
        ("qwen2.5-vl", "350x378", [336.0, 392.0]),
        ("qwen2.5-vl", "200x100", [196.0, 112.0]),
        ("ui-tars-1.5", "200x100", [420.0, 224.0]),
        ("ui-tars-1.5", "8000x4000", [5068.0, 2520.0]),
    ] {
        assert_eq!(VisionProfile::of(name, None).extent(size(picture)), extent, "{name} {picture}");
    }
}

#[test]
fn a_picture_costs_what_is_left_of_it() {
    for (name, picture, tokens) in [
        ("claude-sonnet-4-5", "1920x1080", 52 * 30),
        ("qwen3-vl", "512x288", 16 * 9),
        ("qwen2.5-vl", "1920x1080", 69 * 39),
        ("gpt-4o", "512x288", 255),
    ] {
        assert_eq!(VisionProfile::of(name, None).tokens(size(picture)), tokens, "{name}");
    }
}
