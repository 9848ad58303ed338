//! The limit and the old text encoding that X11's and Wayland's clipboards share.

use foveal_core::error::{Code, Error, Result};

pub const MAX_BYTES: usize = 8 << 20;

pub fn check_size(bytes: usize) -> Result<()> {
    let too_large = || Error::new(Code::TooLarge, "what the clipboard holds is over 8 MB");
    (bytes <= MAX_BYTES).then_some(()).ok_or_else(|| too_large().hint("copy less, or pass it in a file"))
}

pub fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// A program offers one picture in many formats, and would encode it anew for each.
pub fn is_worth_saving(format: &str, offered: &[String]) -> bool {
    const PNG: &str = "image/png";
    let is_a_bitmap = format.starts_with("image/") && !format.contains("svg");
    !is_a_bitmap || format == PNG || !offered.iter().any(|it| it == PNG)
}
