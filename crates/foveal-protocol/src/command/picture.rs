//! Commands about pixels.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::PointArgs;
use crate::choices;
use foveal_core::error::{Error, Result, refuse_if};
use foveal_core::geometry::{Rect, Size};
use foveal_core::image_format::ImageFormat;

const MOST_ZOOM: f64 = 8.0;

// How `screenshot` and `look` deliver their picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Output {
    /// Where to save the picture, as .png or .jpg [default: the session's pictures folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Shrink it to fit inside this size, keeping its shape
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Render the picture at this many times the resolution, from 1 to 8
    #[arg(long, value_name = "N")]
    pub zoom: Option<f64>,
    /// Draw a glow where the pointer has clicked or dragged since the last picture with --heat
    #[arg(long)]
    pub heat: bool,
    /// The file's format [default: by the name of --out, else png]
    #[arg(long, value_name = "FORMAT", value_parser = choices::image_format())]
    pub image_format: Option<ImageFormat>,
    /// The quality of a JPEG, from 1 to 100 [default: 85]
    #[arg(long, value_name = "N")]
    pub quality: Option<u8>,
    /// `size` is limited to what a model accepts. The file at `out` is then a second picture, without that limit.
    #[arg(skip)]
    pub for_model: bool,
}

impl Output {
    pub fn format(&self) -> Result<ImageFormat> {
        let by_name = self.out.as_deref().map(ImageFormat::named_by).transpose()?.flatten();
        refuse_if(
            by_name.zip(self.image_format).is_some_and(|(named, asked)| named != asked),
            "--image-format and the name of --out disagree",
            "leave out --image-format",
        )?;
        let implied = if self.quality.is_some() { ImageFormat::Jpeg } else { ImageFormat::Png };
        Ok(by_name.or(self.image_format).unwrap_or(implied))
    }

    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.zoom.is_some_and(|zoom| !(1.0..=MOST_ZOOM).contains(&zoom)),
            "--zoom is out of range",
            format!("give 1 to {MOST_ZOOM}; --size shrinks a picture"),
        )?;
        let is_jpeg = self.format()? == ImageFormat::Jpeg;
        match self.quality {
            Some(quality) if !is_jpeg || !(1..=100).contains(&quality) => {
                Err(Error::bad_input("--quality does not apply", "it is for a JPEG, and runs from 1 to 100"))
            }
            _ => Ok(()),
        }
    }
}

fn require_area(rect: Rect, what: &str) -> Result<()> {
    if rect.width >= 1.0 && rect.height >= 1.0 {
        return Ok(());
    }
    Err(Error::bad_input(format!("the {what} {rect} is empty"), "its width and height must be 1 or more"))
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Screenshot {
    /// Capture only this rectangle, measured from the viewport's top left corner
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    pub clip: Option<Rect>,
    /// Capture only the element that this CSS selector picks; a canvas gives its own pixels and their SHA-256
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// Capture the whole page, not just the viewport
    #[arg(long)]
    pub full_page: bool,
    /// Number the controls, and add a legend
    #[arg(long)]
    pub marks: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub output: Output,
}

impl Screenshot {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            [self.clip.is_some(), self.selector.is_some(), self.full_page]
                .into_iter()
                .filter(|&it| it)
                .count()
                > 1,
            "the region is given twice",
            "give only one of --clip, --selector and --full-page",
        )?;
        refuse_if(
            self.selector.as_ref().is_some_and(|css| css.trim().is_empty()),
            "--selector is empty",
            "give a CSS selector, such as #chart",
        )?;
        self.clip.map_or(Ok(()), |clip| require_area(clip, "clip"))?;
        self.output.validate()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FocusOn {
    /// The elements that are new
    #[default]
    Tree,
    /// The pixels that changed, for a canvas or a remote screen
    Pixels,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Look {
    /// How to find changes [default: tree]
    #[arg(long, value_name = "ON")]
    pub focus: Option<FocusOn>,
    /// Show the whole viewport, whatever appeared
    #[arg(long)]
    pub no_focus: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub output: Output,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Crop {
    /// The region of the viewport [default: report the current crop]
    #[arg(value_name = "X,Y,W,H")]
    pub region: Option<Rect>,
    /// Remove the crop
    #[arg(long)]
    pub clear: bool,
}

impl Crop {
    pub(super) fn validate(&self) -> Result<()> {
        match self.region {
            Some(_) if self.clear => {
                Err(Error::bad_input("both a region and --clear were given", "give one or the other"))
            }
            Some(region) => require_area(region, "crop"),
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Pixel {
    #[command(flatten)]
    #[serde(flatten)]
    pub point_args: PointArgs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct ReadImage {
    /// A PNG, JPEG, GIF or WebP file
    pub path: PathBuf,
    /// Only this rectangle, in the image's own pixels
    #[arg(long, value_name = "X,Y,W,H")]
    pub region: Option<Rect>,
    /// Shrink it to fit inside this size, keeping its shape
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// `size` is limited to what a model accepts.
    #[arg(skip)]
    pub for_model: bool,
}

impl ReadImage {
    pub(super) fn validate(&self) -> Result<()> {
        self.region.map_or(Ok(()), |region| require_area(region, "region"))
    }
}

// The differences that a comparison of pictures ignores.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Comparing pictures")]
pub struct Tolerance {
    /// How far apart two colours may be and count as the same, from 0 to 1 [default: 0.1]
    #[arg(long, value_name = "N")]
    pub threshold: Option<f64>,
    /// The share of pixels that may change, from 0 to 1 [default: 0]
    #[arg(long, value_name = "SHARE")]
    pub max_changed: Option<f64>,
    /// Also count pixels that differ only in anti-aliasing
    #[arg(long)]
    pub count_antialiasing: bool,
    /// Leave out this rectangle of the picture; may be repeated
    #[arg(long, value_name = "X,Y,W,H")]
    pub ignore: Vec<Rect>,
}

impl Tolerance {
    pub(super) fn validate(&self) -> Result<()> {
        for (flag, share) in [("--threshold", self.threshold), ("--max-changed", self.max_changed)] {
            refuse_if(
                share.is_some_and(|share| !(0.0..=1.0).contains(&share)),
                format!("{flag} is out of range"),
                "give a number from 0 to 1, such as 0.05",
            )?;
        }
        self.ignore.iter().try_for_each(|&rect| require_area(rect, "rectangle to ignore"))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Diff {
    /// The first picture: PNG, JPEG, GIF or WebP
    pub a: PathBuf,
    /// The second picture
    pub b: PathBuf,
    /// Where to save the picture that highlights the changes [default: the session's pictures folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub tolerance: Tolerance,
}

impl Diff {
    pub(super) fn validate(&self) -> Result<()> {
        self.out.as_deref().map(ImageFormat::named_by).transpose()?;
        self.tolerance.validate()
    }
}
