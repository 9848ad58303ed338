//! The session's crop, which limits its pictures and its pointer.

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_protocol::command::Crop;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::CropResult;

use crate::execution::Execution;

pub const WAY_OUT: &str = "stay inside it, or take it away with `crop --clear`";

impl Execution<'_> {
    pub fn crop(&self) -> Option<Rect> {
        lock(&self.engine.storage.crop).filter(|_| !self.options.is_out_of_band)
    }

    pub async fn set_crop(&self, crop: &Crop) -> Result<Reply> {
        if let Some(region) = crop.region {
            let viewport = self.view().await?.viewport;
            if !viewport.encloses(&region) {
                let message = format!("the crop {region} reaches outside the viewport");
                return Err(Error::bad_input(message, format!("it must lie inside {viewport}")));
            }
        }
        if crop.region.is_some() || crop.clear {
            *lock(&self.engine.storage.crop) = crop.region;
        }
        let crop = self.crop().map(|crop| crop.rounded());
        Ok(Reply {
            note: crop.is_none().then(|| "there is no crop now".into()),
            ..Reply::with(CropResult { crop })
        })
    }

    /// The part of a region that the crop allows.
    pub(super) fn cropped(&self, region: Rect) -> Result<Rect> {
        let Some(crop) = self.crop() else { return Ok(region) };
        region
            .intersection(&crop)
            .ok_or_else(|| Error::bad_input(format!("{region} is outside the crop, {crop}"), WAY_OUT))
    }
}
