//! An animated GIF of pictures with captions, written a frame at a time.

use std::io::Write;
use std::time::Duration;

use foveal_core::geometry::{Rect, Size};
use gif::{Encoder, Frame, Repeat};

use crate::codec::{PictureError, unwritable};
use crate::palette::indexed;
use crate::picture::{Picture, Rgb};
use crate::sketch::{Panel, sketch};

const BACKDROP: Rgb = [44, 48, 56];
const PLATE: Rgb = [22, 24, 29];
const INK: Rgb = [240, 241, 244];
/// Two lines of text.
const CAPTION_HEIGHT: u32 = 54;

pub struct Animation<'a> {
    // Not generic, so that the encoder is compiled in this crate, which is optimised in every profile.
    encoder: Encoder<&'a mut dyn Write>,
    picture_size: Size,
}

impl<'a> Animation<'a> {
    /// Starts a GIF. Pictures are fitted within `picture_size`, and the caption goes below it.
    pub fn start(out: &'a mut dyn Write, picture_size: Size) -> Result<Self, PictureError> {
        let picture_size =
            Size { width: picture_size.width.clamp(1, 4096), height: picture_size.height.clamp(1, 4096) };
        let (width, height) = (picture_size.width as u16, (picture_size.height + CAPTION_HEIGHT) as u16);
        let mut encoder = Encoder::new(out, width, height, &[]).map_err(unwritable)?;
        encoder.set_repeat(Repeat::Infinite).map_err(unwritable)?;
        Ok(Self { encoder, picture_size })
    }

    /// Adds a frame. The text `placeholder` is drawn when there is no picture.
    pub fn add(
        &mut self,
        picture: Option<&Picture>,
        placeholder: &str,
        caption: [&str; 2],
        shown_for: Duration,
    ) -> Result<(), PictureError> {
        let Size { width, height } = self.picture_size;
        let (across, down, line) = (f64::from(width), f64::from(height), 21.0);
        let panel = |bounds, fill, text| Panel { bounds, fill, ink: INK, text };
        let panels = [
            panel(
                Rect::new(0.0, 12.0, across, down - 24.0),
                BACKDROP,
                if picture.is_none() { placeholder } else { "" },
            ),
            panel(Rect::new(0.0, down, across, CAPTION_HEIGHT.into()), PLATE, ""),
            // Wider than the frame, so that a long line runs off its edge and does not wrap out of sight.
            panel(Rect::new(0.0, down + 7.0, across * 2.0, line), PLATE, caption[0]),
            panel(Rect::new(0.0, down + 7.0 + line, across * 2.0, line), PLATE, caption[1]),
        ];
        let mut canvas = sketch(Size { width, height: height + CAPTION_HEIGHT }, BACKDROP, &panels);
        if let Some(picture) = picture.map(|it| it.fitted(self.picture_size)) {
            let (left, top) =
                (((width - picture.width()) / 2) as i32, ((height - picture.height()) / 2) as i32);
            let area = picture.area().moved(left, top);
            canvas.paint(area, |x, y, pixel| *pixel = picture.at(x - left, y - top));
        }
        let (palette, pixels) = indexed(&canvas);
        let mut frame = Frame::from_palette_pixels(
            width as u16,
            canvas.height() as u16,
            pixels,
            palette.into_flattened(),
            None,
        );
        frame.delay = (shown_for.as_millis() / 10).try_into().unwrap_or(u16::MAX);
        self.encoder.write_frame(&frame).map_err(unwritable)
    }

    pub fn finish(self) -> Result<(), PictureError> {
        self.encoder.into_inner().map(drop).map_err(unwritable)
    }
}
