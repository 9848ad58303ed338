//! The file formats in which foveal writes pictures.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ImageFormat {
    Png,
    Jpeg,
}

impl ImageFormat {
    pub const ALL: [Self; 2] = [Self::Png, Self::Jpeg];

    /// Detects the format from a file's first bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xFF, 0xD8, 0xFF, ..] => Some(Self::Jpeg),
            _ => None,
        }
    }

    pub fn media_type(self) -> &'static str {
        if self == Self::Png { "image/png" } else { "image/jpeg" }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Png { "png" } else { "jpg" }
    }

    /// Returns the format for a file's extension, and refuses an image format that foveal does not write.
    pub fn named_by(path: &Path) -> Result<Option<Self>> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => Ok(Some(Self::Png)),
            "jpg" | "jpeg" => Ok(Some(Self::Jpeg)),
            other @ ("gif" | "webp" | "bmp" | "tif" | "tiff" | "avif" | "svg" | "pdf") => {
                Err(Error::bad_input(
                    format!("pictures are not written as {other}"),
                    "name the file .png or .jpg",
                ))
            }
            _ => Ok(None),
        }
    }
}
