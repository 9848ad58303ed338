//! Facts about a canvas's own pixels, which keep their alpha as a `Picture` does not.

use sha2::{Digest, Sha256};

use super::PictureError;
use super::decode::read;

/// The SHA-256, in lower-case hex, of the straight RGBA bytes row by row: those of `getImageData`.
pub fn rgba_sha256(png: &[u8]) -> Result<String, PictureError> {
    Ok(format!("{:x}", Sha256::digest(read(png)?.into_rgba8().as_raw())))
}

/// Whether every pixel is black with the same alpha, as in a WebGL canvas whose buffer has been cleared.
pub fn is_blank(png: &[u8]) -> Result<bool, PictureError> {
    let samples = read(png)?.into_rgba8().into_raw();
    let pixels = samples.as_chunks::<4>().0;
    Ok(pixels.iter().all(|&pixel| pixel == [0, 0, 0, pixels[0][3]]))
}
