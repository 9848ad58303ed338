//! Points and pixels: which part of each display a picture needs, and how the parts are joined.

use foveal_core::error::Result;
use foveal_core::geometry::{Rect, Size};
use foveal_vision::Picture;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Display {
    pub id: u32,
    /// In points, from the main display's top left corner.
    pub bounds: Rect,
    /// Pixels to a point: 2 on a Retina display.
    pub scale: f64,
}

/// What to ask of one display.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DisplayRegion {
    pub display: u32,
    /// In points, from that display's own corner.
    pub source: Rect,
    /// In that display's own pixels.
    pub size: Size,
    /// In points, from the region's corner.
    place: Rect,
}

/// Every picture has the scale of the finest display, so that one frame holds for all of it.
pub fn largest_scale(displays: &[Display]) -> f64 {
    displays.iter().map(|it| it.scale).fold(1.0, f64::max)
}

fn size_of(rect: Rect, scale: f64) -> Size {
    let [width, height] = [rect.width, rect.height].map(|side| (side * scale).round().max(1.0) as u32);
    Size { width, height }
}

pub fn display_regions(displays: &[Display], region: Rect) -> Vec<DisplayRegion> {
    let cut = |display: &Display| {
        let part = display.bounds.intersection(&region)?;
        Some(DisplayRegion {
            display: display.id,
            source: part.moved(-display.bounds.x, -display.bounds.y),
            size: size_of(part, display.scale),
            place: part.moved(-region.x, -region.y),
        })
    };
    displays.iter().filter_map(cut).collect()
}

/// What lies between the displays is black.
pub fn stitch(shots: &[(DisplayRegion, Picture)], region: Rect, scale: f64) -> Option<Picture> {
    let Size { width, height } = size_of(region, scale);
    let placed = |(cut, shot): &(DisplayRegion, Picture)| {
        let [left, top, ..] = cut.place.scaled(scale).rounded().map(|it| it as u32);
        (left, top, shot.resized(size_of(cut.place, scale)))
    };
    let mut parts: Vec<(u32, u32, Picture)> = shots.iter().map(placed).collect();
    if let [(0, 0, only)] = &parts[..]
        && (only.width(), only.height()) == (width, height)
    {
        return parts.pop().map(|(_, _, only)| only);
    }
    let colour = |x: u32, y: u32| {
        parts.iter().find_map(|(left, top, part)| part.pixel(x.checked_sub(*left)?, y.checked_sub(*top)?))
    };
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    Picture::from_pixels(width, height, pixels.map(|(x, y)| colour(x, y).unwrap_or_default()))
}

/// Encodes a screenshot for the pipe: a line of JSON with the size or the error, and then the pixels.
pub fn pack(outcome: &Result<Picture>) -> Vec<u8> {
    let mut bytes =
        serde_json::to_vec(&outcome.as_ref().map(|it| (it.width(), it.height()))).unwrap_or_default();
    bytes.push(b'\n');
    if let Ok(picture) = outcome {
        let row = |y| (0..picture.width()).filter_map(move |x| picture.pixel(x, y));
        (0..picture.height()).flat_map(row).for_each(|pixel| bytes.extend(pixel));
    }
    bytes
}

/// Decodes what `pack` wrote. Returns `None` if it is cut short.
pub fn unpack(bytes: &[u8]) -> Option<Result<Picture>> {
    let (head, pixels) = bytes.split_at(bytes.iter().position(|&it| it == b'\n')? + 1);
    match serde_json::from_slice(head).ok()? {
        Ok((width, height)) => {
            Picture::from_pixels(width, height, pixels.as_chunks().0.iter().copied()).map(Ok)
        }
        Err(error) => Some(Err(error)),
    }
}
