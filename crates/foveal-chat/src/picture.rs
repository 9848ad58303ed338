//! Images from users, applets and tools, checked and brought to a form that every model takes.

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_core::image_format::ImageFormat;
use foveal_vision::{Picture, PictureError, fit_for_model};
use foveal_web::data_url;

const LARGEST_UPLOAD: usize = 10 << 20;
/// A PNG over this is a photograph, and goes as a JPEG.
const LARGEST_KEPT: usize = 1_500_000;
const JPEG_QUALITY: u8 = 88;
const SEND_AN_IMAGE: &str = "send a PNG, JPEG, GIF or WebP file, as a data URL or in base64";

/// An opaque PNG or JPEG.
pub struct Prepared {
    pub bytes: Vec<u8>,
    pub format: ImageFormat,
    pub size: Size,
}

/// The bytes of a data URL or of bare base64.
pub fn bytes_of(data: &str) -> Result<Vec<u8>> {
    let bytes = data_url::decode(data_url::payload(data).unwrap_or(data));
    if bytes.as_ref().map_or(data.len() * 3 / 4, Vec::len) > LARGEST_UPLOAD {
        return Err(Error::new(Code::TooLarge, "the image is too large: it is over 10 MB")
            .hint("shrink it, or send it as a JPEG"));
    }
    bytes.ok_or_else(|| Error::bad_input("imageData is not an image: it is not base64", SEND_AN_IMAGE))
}

pub async fn upload(data: String) -> Result<Prepared> {
    off_thread(move || convert(bytes_of(&data)?, fit_for_model)).await
}

/// Converts a picture. `wanted` maps its current size to the new one.
pub async fn prepare(bytes: Vec<u8>, wanted: impl FnOnce(Size) -> Size + Send + 'static) -> Result<Prepared> {
    off_thread(move || convert(bytes, wanted)).await
}

async fn off_thread(work: impl FnOnce() -> Result<Prepared> + Send + 'static) -> Result<Prepared> {
    let failed = |_| Error::bad_input("the image could not be decoded", SEND_AN_IMAGE);
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}

fn convert(bytes: Vec<u8>, wanted: impl FnOnce(Size) -> Size) -> Result<Prepared> {
    let refused = |error: PictureError| match error {
        PictureError::TooLarge { .. } => Error::new(Code::TooLarge, error.to_string()).hint("shrink it"),
        _ => Error::bad_input(error.to_string(), SEND_AN_IMAGE),
    };
    let picture = Picture::decode(&bytes).map_err(refused)?;
    let (own_format, size) = (ImageFormat::of(&bytes), wanted(picture.size()));
    let is_as_wanted = size == picture.size() && bytes.len() <= LARGEST_KEPT;
    if let Some(format) = own_format.filter(|&it| is_as_wanted && is_plain(it, &bytes)) {
        return Ok(Prepared { bytes, format, size });
    }
    let picture = picture.resized(size);
    let png =
        (own_format != Some(ImageFormat::Jpeg)).then(|| picture.to_png()).transpose().map_err(refused)?;
    let (bytes, format) = match png.filter(|it| it.len() <= LARGEST_KEPT) {
        Some(png) => (png, ImageFormat::Png),
        None => (picture.to_jpeg(JPEG_QUALITY).map_err(refused)?, ImageFormat::Jpeg),
    };
    Ok(Prepared { bytes, format, size })
}

/// Servers differ on transparency and on rotation, and Exif can hold where a photograph was taken.
fn is_plain(format: ImageFormat, bytes: &[u8]) -> bool {
    let has = |mark: &[u8; 4]| bytes.windows(4).any(|it| it == mark);
    let is_rgb = || bytes.get(24..26) == Some(&[8, 2]);
    match format {
        ImageFormat::Png => is_rgb() && !has(b"tRNS") && !has(b"eXIf"),
        ImageFormat::Jpeg => !has(b"Exif"),
    }
}
