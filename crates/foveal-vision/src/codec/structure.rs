//! Walks a file's blocks to its end mark, before any decoder sees it.
//!
//! Decoders set aside whatever memory a header asks for, and stop as soon as they have their pixels, so
//! they notice neither a vast size in time nor a missing end at all.

use foveal_core::image_format::ImageFormat as OwnFormat;
use image::ImageFormat;

use super::{MAX_MEGAPIXELS, PictureError, damaged};

type Checked<T = ()> = Result<T, PictureError>;

/// Returns the file's format, if the file is complete and declares no size over the limit.
pub(super) fn check(bytes: &[u8]) -> Checked<ImageFormat> {
    match (OwnFormat::of(bytes), bytes) {
        (Some(OwnFormat::Png), _) => png(ByteReader(bytes)).and(Ok(ImageFormat::Png)),
        (Some(OwnFormat::Jpeg), _) => jpeg(ByteReader(bytes)).and(Ok(ImageFormat::Jpeg)),
        (_, [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..]) => {
            gif(ByteReader(bytes)).and(Ok(ImageFormat::Gif))
        }
        (_, [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]) => {
            webp(ByteReader(bytes)).and(Ok(ImageFormat::WebP))
        }
        _ => Err(PictureError::NotAnImage),
    }
}

fn check_size(width: u32, height: u32) -> Checked {
    match u64::from(width) * u64::from(height) {
        0 => Err(damaged(format_args!("it declares a size of {width}x{height}"))),
        pixels if pixels > MAX_MEGAPIXELS * 1_000_000 => Err(PictureError::TooLarge { width, height }),
        _ => Ok(()),
    }
}

fn png(mut file: ByteReader) -> Checked {
    file.take(8)?;
    loop {
        let (length, kind) = (file.big_endian(4)?, file.take(4)?);
        if kind == b"IHDR" {
            let mut header = file;
            check_size(header.big_endian(4)?, header.big_endian(4)?)?;
        }
        file.take(length)?;
        let _checksum = file.take(4)?;
        if kind == b"IEND" {
            return Ok(());
        }
    }
}

fn jpeg(mut file: ByteReader) -> Checked {
    const END: u8 = 0xD9;
    loop {
        // This also passes over compressed data, in which 0xFF is always followed by zero or a restart.
        while file.byte()? != 0xFF {}
        let mut marker = 0xFF;
        while marker == 0xFF {
            marker = file.byte()?;
        }
        match marker {
            END => return Ok(()),
            0x00 | 0x01 | 0xD0..=0xD8 => continue,
            0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF => {
                let mut frame = file.after(3)?;
                let height = frame.big_endian(2)?;
                check_size(frame.big_endian(2)?, height)?;
            }
            _ => {}
        }
        // Skipping whole segments keeps the end of a thumbnail from passing for the end of the file.
        let length = file.big_endian(2)?;
        file.take(length.saturating_sub(2))?;
    }
}

fn gif(mut file: ByteReader) -> Checked {
    let palette_length = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    file.take(6)?;
    check_size(file.little_endian(2)?, file.little_endian(2)?)?;
    let flags = file.byte()?;
    file.take(2 + palette_length(flags))?;
    loop {
        match file.byte()? {
            b';' => return Ok(()),
            b'!' => file.take(1)?,
            b',' => {
                // A frame may declare a larger size than the file's header does.
                file.take(4)?;
                check_size(file.little_endian(2)?, file.little_endian(2)?)?;
                let flags = file.byte()?;
                file.take(palette_length(flags) + 1)?
            }
            _ => return Err(damaged("it has a block of no known kind")),
        };
        while let length @ 1.. = file.byte()? {
            file.take(length.into())?;
        }
    }
}

fn webp(mut file: ByteReader) -> Checked {
    const SIDE: u32 = (1 << 14) - 1;
    let length = file.after(4)?.little_endian(4)?;
    let beyond = file.after(8)?.after(length).map(|beyond| beyond.0.len());
    file.take(12)?;
    // The size is looked for even in a file that is cut short.
    while file.0.len() > *beyond.as_ref().unwrap_or(&0) {
        let (kind, mut length) = (file.take(4)?, file.little_endian(4)?);
        match kind {
            b"VP8X" => {
                let mut size = file.after(4)?;
                check_size(size.little_endian(3)? + 1, size.little_endian(3)? + 1)?;
            }
            b"VP8 " => {
                let mut size = file.after(6)?;
                check_size(size.little_endian(2)? & SIDE, size.little_endian(2)? & SIDE)?;
            }
            b"VP8L" => {
                let size = file.after(1)?.little_endian(4)?;
                check_size((size & SIDE) + 1, (size >> 14 & SIDE) + 1)?;
            }
            // A frame of an animation holds chunks of its own, after its header.
            b"ANMF" => length = 16,
            _ => {}
        }
        file.take(length)?;
        file = file.after(length % 2).unwrap_or(file);
    }
    beyond.map(drop)
}

/// Reads through a file's bytes. Reading past the end reports the file as cut short.
#[derive(Clone, Copy)]
struct ByteReader<'a>(&'a [u8]);

impl<'a> ByteReader<'a> {
    fn take(&mut self, length: u32) -> Checked<&'a [u8]> {
        self.0.split_off(..length as usize).ok_or_else(|| damaged("it is cut short"))
    }

    fn after(mut self, length: u32) -> Checked<Self> {
        self.take(length)?;
        Ok(self)
    }

    fn byte(&mut self) -> Checked<u8> {
        Ok(self.take(1)?[0])
    }

    fn big_endian(&mut self, length: u32) -> Checked<u32> {
        Ok(self.take(length)?.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    fn little_endian(&mut self, length: u32) -> Checked<u32> {
        Ok(self.take(length)?.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte)))
    }
}
