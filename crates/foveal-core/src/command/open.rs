//! Choosing the surface.

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::geometry::Size;

const LONGEST_VIEWPORT_SIDE: u32 = 8192;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Open {
    /// A URL, a host such as example.com or localhost:3000, or a file
    pub url: String,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// The size of the page in CSS pixels [default: 1440x900]
    #[arg(long, value_name = "WxH")]
    pub viewport: Option<Size>,
    /// Device pixels to one CSS pixel, from 0.5 to 4 [default: 1]
    #[arg(long, value_name = "N")]
    pub scale: Option<f64>,
    /// Open a tab in a running browser, at its DevTools address (http://, ws:// or a port)
    #[arg(long, value_name = "URL")]
    pub cdp: Option<String>,
    /// One more argument for the browser; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub browser_arg: Vec<String>,
}

impl Open {
    pub(super) fn validate(&self) -> Result<()> {
        if self.url.trim().is_empty() {
            return Err(Error::bad_input("the URL is empty", "give one: `foveal open https://example.com`"));
        }
        if self.cdp.is_some() && (self.headed || !self.browser_arg.is_empty()) {
            return Err(Error::bad_input(
                "--headed and --browser-arg are for a browser that foveal starts, and --cdp uses a running one",
                "leave them out, or leave out --cdp",
            ));
        }
        if self.scale.is_some_and(|scale| !(0.5..=4.0).contains(&scale)) {
            return Err(Error::bad_input("--scale is out of range", "give 0.5 to 4, such as 1.25 or 2"));
        }
        match self.viewport {
            Some(size) if size.width.max(size.height) > LONGEST_VIEWPORT_SIDE => {
                Err(Error::new(Code::TooLarge, format!("a viewport of {size} is too large"))
                    .hint(format!("each side may be up to {LONGEST_VIEWPORT_SIDE} pixels")))
            }
            _ => Ok(()),
        }
    }
}
