//! The session's crop, which limits its pictures and its pointer.

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_protocol::command::Crop;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::CropResult;

use crate::execution::Execution;

pub const CROP_HINT: &str = "stay inside it, or remove it with `crop --clear`";

pub async fn set_crop(exec: &Execution<'_>, crop: &Crop) -> Result<Reply> {
    if let Some(region) = crop.region {
        let viewport = exec.view().await?.viewport;
        if !viewport.encloses(&region) {
            let message = format!("the crop {region} reaches outside the viewport");
            return Err(Error::bad_input(message, format!("it must lie inside {viewport}")));
        }
    }
    if crop.region.is_some() || crop.clear {
        *lock(&exec.engine.storage.crop) = crop.region;
    }
    let crop = exec.crop().map(|crop| crop.rounded());
    Ok(Reply {
        note: crop.is_none().then(|| "there is no crop now".into()),
        ..Reply::with(CropResult { crop })
    })
}

/// The part of a region that the crop allows.
pub fn cropped(exec: &Execution<'_>, region: Rect) -> Result<Rect> {
    let Some(crop) = exec.crop() else { return Ok(region) };
    region
        .intersection(&crop)
        .ok_or_else(|| Error::bad_input(format!("{region} is outside the crop, {crop}"), CROP_HINT))
}
