//! Comparing two pictures, for `diff` and for baselines.

use std::fs;
use std::io::Read;
use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use foveal_core::image_format::ImageFormat;
use foveal_os::{open_file, write_whole};
use foveal_protocol::command::{Diff, Tolerance};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::Comparison;
use foveal_vision::{DiffOptions, Picture, PictureError};

use super::postprocess::encode;
use crate::outputs::Outputs;

const LARGEST_FILE: u64 = 512 << 20;
/// Enough to tell an image from anything else, so that a large file of another kind is not read whole.
const HEADER_BYTES: u64 = 4096;
const MOST_REGIONS: usize = 50;

/// `pictures` is where the highlighted picture goes if the command names no file.
pub fn diff_files(diff: &Diff, pictures: &Path, outputs: &Outputs) -> Result<Reply> {
    let out = diff.out.as_ref().and_then(|out| fs::canonicalize(out).ok());
    if out.is_some() && [&diff.a, &diff.b].iter().any(|input| fs::canonicalize(input).ok() == out) {
        let hint = "name another file, so that both are kept";
        return Err(Error::bad_input("--out is one of the pictures to compare", hint));
    }
    let (a, b) = (load(&diff.a)?, load(&diff.b)?);
    let (mut comparison, found) = compare(&a, &b, &diff.tolerance);
    if let Some(found) = found.filter(|found| found.changed > 0 || diff.out.is_some()) {
        let path = diff.out.clone().unwrap_or_else(|| pictures.join("diff.png"));
        let bytes = encode_for(&path, &found.highlighted(&b))?;
        if diff.out.is_some() { outputs.write(&path, &bytes) } else { write_whole(&path, &bytes) }?;
        comparison.highlighted = Some(path);
    }
    let note = comparison.sizes.map(|[a, b]| format!("the sizes differ: {a} and {b}"));
    Ok(Reply { note, ..Reply::with(comparison) })
}

pub fn compare(a: &Picture, b: &Picture, tolerance: &Tolerance) -> (Comparison, Option<foveal_vision::Diff>) {
    let usual = DiffOptions::default();
    let options = DiffOptions {
        threshold: tolerance.threshold.unwrap_or(usual.threshold),
        tolerate_antialiasing: !tolerance.count_antialiasing,
        ignore: tolerance.ignore.clone(),
    };
    let Some(found) = foveal_vision::diff(a, b, &options) else {
        let sizes = [a, b].map(Picture::size);
        return (Comparison { sizes: Some(sizes), ..Comparison::default() }, None);
    };
    let share = found.changed as f64 / found.compared.max(1) as f64;
    let comparison = Comparison {
        same: share <= tolerance.max_changed.unwrap_or(0.0),
        changed_pixels: Some(found.changed),
        // Four digits are plenty, and one changed pixel still does not read as none.
        changed_share: format!("{share:.3e}").parse().ok(),
        regions: Some(found.regions.iter().take(MOST_REGIONS).map(|region| region.rounded()).collect()),
        ..Comparison::default()
    };
    (comparison, Some(found))
}

/// Encodes a picture in the format that its file's name asks for.
pub fn encode_for(path: &Path, picture: &Picture) -> Result<Vec<u8>> {
    encode(picture, ImageFormat::named_by(path)?.unwrap_or(ImageFormat::Png), None)
}

pub fn load(path: &Path) -> Result<Picture> {
    let unreadable =
        |error| Error::io(format!("read {}", path.display()), error).hint("give the path of an image file");
    let refusal = |error: PictureError| {
        let message = format!("{}: {error}", path.display());
        match error {
            PictureError::TooLarge { .. } => {
                Error::new(Code::TooLarge, message).hint("crop or shrink it first")
            }
            _ => Error::bad_input(message, "give a whole PNG, JPEG, GIF or WebP file"),
        }
    };
    let mut file = open_file(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    (&mut file).take(HEADER_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    if let Err(error @ (PictureError::NotAnImage | PictureError::TooLarge { .. })) = Picture::decode(&bytes) {
        return Err(refusal(error));
    }
    file.take(LARGEST_FILE).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Error::new(Code::TooLarge, format!("{} is over 512 MB", path.display()))
            .hint("crop or shrink it first"));
    }
    Picture::decode(&bytes).map_err(refusal)
}
