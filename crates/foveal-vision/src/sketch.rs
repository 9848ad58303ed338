//! A plain drawing of boxes with text, for what a surface shows but cannot capture.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use foveal_core::geometry::{Point, Rect, Size};

use crate::picture::{Picture, Rgb};

const TEXT_SIZE: f32 = 17.0;
const LINE: f32 = 21.0;
const INSET: f32 = 10.0;

pub struct Panel<'a> {
    pub bounds: Rect,
    pub fill: Rgb,
    pub ink: Rgb,
    /// Wrapped to the box, and cut where the box ends.
    pub text: &'a str,
}

pub fn sketch(size: Size, background: Rgb, panels: &[Panel]) -> Picture {
    let (width, height) = (size.width.max(1), size.height.max(1));
    let mut picture = Picture::from_rgb(width, height, background.repeat(width as usize * height as usize));
    for panel in panels {
        picture.fill(panel.bounds, panel.fill);
        if let Ok(font) = FontRef::try_from_slice(dejavu::sans::regular()) {
            write(&mut picture, panel, &font);
        }
    }
    picture
}

fn write(picture: &mut Picture, panel: &Panel, font: &FontRef) {
    let (font, bounds) = (font.as_scaled(TEXT_SIZE), panel.bounds);
    let (left, right) = (bounds.x as f32 + INSET, bounds.right() as f32 - INSET);
    let mut pen = point(left, bounds.y as f32 + (bounds.height as f32 % LINE) / 2.0 + font.ascent());
    for word in panel.text.split_inclusive(char::is_whitespace) {
        let length: f32 = word.trim_end().chars().map(|c| font.h_advance(font.glyph_id(c))).sum();
        if pen.x > left && pen.x + length > right {
            pen = point(left, pen.y + LINE);
        }
        for c in word.chars().filter(|c| !c.is_control()) {
            let glyph = font.glyph_id(c).with_scale_and_position(TEXT_SIZE, pen);
            pen.x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let at =
                    Point { x: f64::from(corner.x) + f64::from(x), y: f64::from(corner.y) + f64::from(y) };
                let mix = |at: usize| {
                    (f32::from(panel.fill[at]) * (1.0 - coverage) + f32::from(panel.ink[at]) * coverage) as u8
                };
                if coverage > 0.02 && bounds.contains(at) {
                    picture.fill(Rect::new(at.x, at.y, 1.0, 1.0), [0, 1, 2].map(mix));
                }
            });
        }
        if word.ends_with('\n') {
            pen = point(left, pen.y + LINE);
        }
    }
}
