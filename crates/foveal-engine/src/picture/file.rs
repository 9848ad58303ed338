//! `read-image`: a picture from a file, cut and shrunk for a model.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};
use foveal_core::geometry::{Rect, Size};
use foveal_core::image_format::ImageFormat;
use foveal_os::write_whole;
use foveal_protocol::command::ReadImage;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{Image, PictureResult};

use super::compare::load;
use super::postprocess::{delivered_size, encode};

/// How many such copies a session's folder keeps.
const COPIES_KEPT: usize = 64;

/// The copy is no picture of the surface, so it has the id 0, and no point can be taken from it.
pub fn read_image(read: &ReadImage, pictures: &Path) -> Result<Reply> {
    let whole = load(&read.path)?;
    let size = whole.size();
    let all = Rect::new(0.0, 0.0, whole.width().into(), whole.height().into());
    let region = read.region.map_or(all, |it| it.snapped_out());
    if !all.encloses(&region) {
        let message = format!("the region {region} reaches outside the image, which is {size}");
        return Err(Error::bad_input(message, "give X,Y,WIDTH,HEIGHT in the image's own pixels"));
    }
    let [x, y, width, height] = region.rounded().map(|side| side as u32);
    let cut = whole.cropped(x, y, width, height);
    let picture = cut.resized(delivered_size(Size { width, height }, read.size, read.for_model));
    let bytes = encode(&picture, ImageFormat::Png, None)?;
    let path = keep_copy(&bytes, pictures)?;
    let note = (region != all || picture.width() != width).then(|| format!("the whole image is {size}"));
    let Size { width, height } = picture.size();
    let image = Image { id: 0, path, width, height, clip: region.rounded(), focused: false };
    Ok(Reply { note, ..Reply::with(PictureResult { image: Some(image), ..PictureResult::default() }) })
}

/// Saves a copy under a hash of its content, so that a later copy never replaces one that a reply has named.
fn keep_copy(bytes: &[u8], pictures: &Path) -> Result<PathBuf> {
    let entries = fs::read_dir(pictures).into_iter().flatten().flatten();
    let mut copies: Vec<_> =
        entries.filter(|it| it.file_name().to_string_lossy().starts_with("read-")).collect();
    copies.sort_by_cached_key(|it| it.metadata().and_then(|it| it.modified()).ok());
    for old in copies.iter().rev().skip(COPIES_KEPT - 1) {
        let _ = fs::remove_file(old.path());
    }
    let mut hash = DefaultHasher::new();
    hash.write(bytes);
    let path = pictures.join(format!("read-{:016x}.png", hash.finish()));
    write_whole(&path, bytes).map(|()| path)
}
