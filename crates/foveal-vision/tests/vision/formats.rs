//! Reading each format, refusing bad files, and a canvas's own pixels.

use std::io::Cursor;

use foveal_test_support::seeded;
use foveal_vision::{Picture, PictureError, is_blank, rgba_sha256};
use image::codecs::gif::GifEncoder;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, Frame, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use png::{BitDepth, ColorType};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::sketch::{BLACK, Sketch, WHITE, encode};

const FORMATS: [ImageFormat; 4] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];

/// 48x32: black in the top left corner, and varied elsewhere.
fn sample() -> RgbImage {
    RgbImage::from_fn(48, 32, |x, y| {
        Rgb(if x < 16 && y < 16 { BLACK } else { [200, (x * y % 7 * 30) as u8, 90] })
    })
}

fn file(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    sample().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn position(bytes: &[u8], of: &[u8]) -> usize {
    bytes.windows(of.len()).position(|window| window == of).unwrap()
}

fn is_damaged(bytes: &[u8]) -> bool {
    matches!(Picture::decode(bytes), Err(PictureError::Damaged(_)))
}

fn pixels(bytes: &[u8]) -> Vec<[u8; 3]> {
    Sketch::of(&Picture::decode(bytes).unwrap()).pixels
}

#[test]
fn each_format_is_told_from_its_bytes_even_with_more_after_its_end() {
    for format in FORMATS {
        let picture = Picture::decode(&[&file(format), &b"trailing"[..]].concat()).unwrap();
        assert_eq!(
            (picture.width(), picture.height(), picture.pixel(4, 4)),
            (48, 32, Some(BLACK)),
            "{format:?}"
        );
    }
}

#[test]
fn palette_grey_and_deep_pngs_are_read() {
    let png = |layout, depth, samples: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(layout);
        encoder.set_depth(depth);
        if layout == ColorType::Indexed {
            encoder.set_palette(&[1, 2, 3, 4, 5, 6][..]);
            encoder.set_trns(&[255, 0][..]);
        }
        encoder.write_header().unwrap().write_image_data(samples).unwrap();
        pixels(&bytes)
    };
    assert_eq!(png(ColorType::Indexed, BitDepth::One, &[0b0100_0000]), [[1, 2, 3], WHITE]);
    assert_eq!(png(ColorType::Grayscale, BitDepth::Four, &[0x1F]), [[17; 3], WHITE]);
    assert_eq!(png(ColorType::GrayscaleAlpha, BitDepth::Eight, &[9, 255, 9, 0]), [[9; 3], WHITE]);
    assert_eq!(png(ColorType::Grayscale, BitDepth::Sixteen, &[7, 7, 255, 255]), [[7; 3], WHITE]);
}

#[test]
fn a_grey_jpeg_is_read() {
    let mut bytes = Vec::new();
    JpegEncoder::new(&mut bytes).write_image(&[128; 2], 2, 1, ExtendedColorType::L8).unwrap();
    assert_eq!(pixels(&bytes), [[128; 3]; 2]);
}

#[test]
fn an_interlaced_png_is_read() {
    let mut info = png::Info::with_size(2, 2);
    info.interlaced = true;
    // Stored zlib: a header, three passes that each start with a filter byte, and the checksum.
    let data = [0x78, 1, 1, 7, 0, 0xF8, 0xFF, 0, 1, 0, 2, 0, 3, 4, 0, 31, 0, 11];
    let mut bytes = Vec::new();
    let encoder = png::Encoder::with_info(&mut bytes, info).unwrap();
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &data).unwrap();
    assert_eq!(pixels(&bytes), [[1; 3], [2; 3], [3; 3], [4; 3]]);
}

#[test]
fn an_animation_gives_its_first_frame() {
    let frames = [0, 255].map(|grey| Frame::new(RgbaImage::from_pixel(1, 1, Rgba([grey, grey, grey, 255]))));
    let mut bytes = Vec::new();
    GifEncoder::new(&mut bytes).encode_frames(frames).unwrap();
    assert_eq!(pixels(&bytes), [BLACK]);
}

#[test]
fn exif_rotation_is_honoured() {
    fn quarter_turn(mut encoder: impl ImageEncoder) {
        let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        encoder.write_image(&sample(), 48, 32, ExtendedColorType::Rgb8).unwrap();
    }
    let mut files = [Vec::new(), Vec::new(), Vec::new()];
    quarter_turn(JpegEncoder::new(&mut files[0]));
    quarter_turn(PngEncoder::new(&mut files[1]));
    quarter_turn(WebPEncoder::new_lossless(&mut files[2]));
    for picture in files.map(|bytes| Picture::decode(&bytes).unwrap()) {
        assert_eq!((picture.width(), picture.height(), picture.pixel(28, 4)), (32, 48, Some(BLACK)));
    }
}

#[test]
fn what_is_no_image_is_called_that() {
    for bytes in [&b""[..], b"<html></html>", b"RIFF\x04\0\0\0WAVE"] {
        assert!(matches!(Picture::decode(bytes), Err(PictureError::NotAnImage)));
    }
}

#[test]
fn a_file_cut_short_at_any_byte_is_refused() {
    for bytes in FORMATS.map(file) {
        for length in 12..bytes.len() {
            let error = Picture::decode(&bytes[..length]).unwrap_err();
            assert_eq!(error.to_string(), "the image is damaged: it is cut short");
        }
    }
}

#[test]
fn the_end_of_a_thumbnail_is_not_the_end_of_its_jpeg() {
    let plain = file(ImageFormat::Jpeg);
    let segment = [&[0xFF, 0xE5][..], &(plain.len() as u16 + 2).to_be_bytes(), &plain].concat();
    let bytes = [&plain[..2], &segment, &plain[2..]].concat();
    assert!(Picture::decode(&bytes).is_ok());
    assert!(is_damaged(&bytes[..bytes.len() - 2]));
}

#[test]
fn a_file_that_lost_data_before_its_end_is_damaged() {
    for format in FORMATS {
        let mut bytes = file(format);
        bytes.drain(bytes.len() - 100..bytes.len() - 20);
        assert!(is_damaged(&bytes), "{format:?}");
    }
}

#[test]
fn a_png_with_a_flipped_bit_is_damaged() {
    let mut bytes = file(ImageFormat::Png);
    let data = position(&bytes, b"IDAT");
    bytes[data + 40] ^= 1;
    assert!(is_damaged(&bytes));
}

#[test]
fn a_header_that_declares_over_100_megapixels_is_enough_for_a_refusal() {
    let (width, height) = (10_001u32, 10_000u32);
    let big_endian = [width.to_be_bytes(), height.to_be_bytes()].concat();
    let gif = [0x11, 0x27, 0x10, 0x27];
    let webp = ((width - 1) | (height - 1) << 14).to_le_bytes();
    for (format, landmark, offset, size) in [
        (ImageFormat::Png, &b"IHDR"[..], 4, &big_endian[..]),
        (ImageFormat::Jpeg, b"\xFF\xC0", 5, &[0x27, 0x10, 0x27, 0x11]),
        // A GIF's header has three more bytes after its size.
        (ImageFormat::Gif, b"GIF", 6, &[&gif[..], &[0; 3]].concat()),
        // A frame's header goes on with its flags, a palette of two colours, and the size of its codes.
        (ImageFormat::Gif, b",\0\0\0\0\x30\0", 5, &[&gif[..], &[0x80, 0, 0, 0, 9, 9, 9, 2, 1]].concat()),
        (ImageFormat::WebP, b"VP8L", 9, &webp),
    ] {
        let bytes = file(format);
        let header = [&bytes[..position(&bytes, landmark) + offset], size].concat();
        let error = Picture::decode(&header).unwrap_err().to_string();
        assert_eq!(error, "the image is too large: 10001x10000 is more than 100 megapixels", "{format:?}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_corrupt_file_never_panics(format in 0..4usize, damage in any::<[(Index, u8); 3]>()) {
        let mut bytes = file(FORMATS[format]);
        for (index, byte) in damage {
            *index.get_mut(&mut bytes) = byte;
        }
        let _ = Picture::decode(&bytes);
    }
}

#[test]
fn the_hash_is_that_of_the_straight_rgba_bytes() {
    let hash = |layout, samples: &[u8]| rgba_sha256(&encode(1, 1, layout, samples)).unwrap();
    assert_eq!(
        hash(ColorType::Rgba, b"abcd"),
        "88d4266fd4e6338d13b845fcf289579d209c897823b9217da3e161936f031589"
    );
    assert_eq!(hash(ColorType::Rgb, &[1, 2, 3]), hash(ColorType::Rgba, &[1, 2, 3, 255]));
}

#[test]
fn only_black_of_one_alpha_is_blank() {
    let blank = |samples: [u8; 8]| is_blank(&encode(2, 1, ColorType::Rgba, &samples)).unwrap();
    assert!(blank([0; 8]) && blank([0, 0, 0, 255, 0, 0, 0, 255]));
    assert!(!blank([0, 0, 0, 0, 0, 0, 0, 255]) && !blank([0, 0, 1, 255, 0, 0, 1, 255]));
}
