//! Loads a reply's pictures. The engine has sized them, so this only limits their bytes.

use std::fs;

use foveal_core::error::{Acted, Error, Result};
use foveal_protocol::reply::{Reply, ScriptResult};
use foveal_protocol::results::Image;
use foveal_vision::{Picture, PictureError, dimensions};

const MOST_PICTURES: usize = 4;
/// The limit for all pictures of a reply. In base64 it stays under 1 MiB, above which some clients drop a message.
pub const MOST_BYTES: usize = 700_000;
const JPEG_QUALITIES: [u8; 6] = [85, 70, 50, 30, 15, 5];

/// A picture that cannot be delivered fails the reply, which still says what was done.
pub async fn load_all(mut reply: Reply) -> Result<(Reply, Vec<Vec<u8>>)> {
    if reply.image().is_none() && reply.steps().iter().all(|step| step.image().is_none()) {
        return Ok((reply, Vec::new()));
    }
    let work = tokio::task::spawn_blocking(move || {
        let images = choose(&mut reply);
        let mut pictures = Vec::new();
        for image in &images {
            match load(image, MOST_BYTES / images.len()) {
                Ok(picture) => pictures.push(picture),
                Err(error) if reply.ok => {
                    let acted = if !reply.steps().is_empty() { Acted::Unknown } else { Acted::No };
                    (reply.ok, reply.error) = (false, Some(error.acted(acted)));
                }
                Err(error) => reply.add_note(error.message),
            }
        }
        (reply, pictures)
    });
    work.await.map_err(|error| Error::io("send the picture", error).acted(Acted::Unknown))
}

/// Picks the last pictures, since a point refers to the last picture by default.
fn choose(reply: &mut Reply) -> Vec<Image> {
    let own = reply.image().cloned();
    let steps = reply.get_mut::<ScriptResult>().into_iter().flat_map(|it| it.steps.iter_mut().flatten());
    let mut steps: Vec<_> = steps.filter(|step| step.image().is_some()).collect();
    for step in steps.drain(..steps.len().saturating_sub(MOST_PICTURES)) {
        step.add_note(format!("not shown: a call returns its last {MOST_PICTURES} pictures"));
    }
    steps.iter().filter_map(|step| step.image().cloned()).chain(own).collect()
}

fn load(image: &Image, max_bytes: usize) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::io(format!("send {}", image.path.display()), cause).hint("take the picture again")
    };
    let replaced = || failed(&"it is no longer the picture that was taken");
    if !fs::symlink_metadata(&image.path).map_err(|error| failed(&error))?.is_file() {
        return Err(replaced());
    }
    let bytes = fs::read(&image.path).map_err(|error| failed(&error))?;
    if dimensions(&bytes).ok() != Some((image.width, image.height)) {
        return Err(replaced());
    }
    shrink_to(bytes, max_bytes).map_err(|error| failed(&error))
}

/// Returns the picture unchanged if it fits in `max_bytes`, and otherwise as a JPEG.
pub fn shrink_to(mut bytes: Vec<u8>, max_bytes: usize) -> Result<Vec<u8>, PictureError> {
    if bytes.len() > max_bytes {
        let picture = Picture::decode(&bytes)?;
        for quality in JPEG_QUALITIES {
            bytes = picture.to_jpeg(quality)?;
            if bytes.len() <= max_bytes {
                break;
            }
        }
    }
    Ok(bytes)
}
