//! Finds lines of text where there is no flat ground to find them by.

use std::path::{Path, PathBuf};

use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_vision::{Area, Picture};
use rten::Value;

use super::files::damaged;

const SIDE_STEP: u32 = 32;
const TEXT_FROM: f32 = 0.3;
/// The network marks only the core of a line. This share of the core's height is added on each side.
const MARGIN: f64 = 0.5;
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// A line of text, which may be tilted.
pub struct FoundLine {
    /// The upright box around it.
    pub area: Area,
    /// How far it falls for each pixel to the right.
    pub slope: f64,
    /// Its own height, which is less than that of the box if it is tilted.
    pub height: f64,
}

/// Returns the slope of the straight line that fits these pixels best.
fn slope_of(pixels: &[(i32, i32)]) -> f64 {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        pixels.iter().map(|&(x, y)| of(x.into(), y.into())).sum::<f64>() / pixels.len() as f64
    };
    let (middle_x, middle_y) = (mean(&|x, _| x), mean(&|_, y| y));
    mean(&|x, y| (x - middle_x) * (y - middle_y)) / mean(&|x, _| (x - middle_x).powi(2)).max(1.0)
}

pub struct Detector {
    network: rten::Model,
    path: PathBuf,
}

impl Detector {
    pub fn load(path: &Path) -> Result<Self> {
        Ok(Self {
            network: rten::Model::load_file(path).map_err(|error| damaged(path, error))?,
            path: path.into(),
        })
    }

    /// `scale` is the picture's pixels to one unit of the screen. The network's time grows with the area, so a larger
    /// picture is shrunk to `most_pixels`.
    pub fn lines_in(&self, picture: &Picture, scale: f64, most_pixels: f64) -> Result<Vec<FoundLine>> {
        let factor = (most_pixels / picture.area().pixels() as f64).sqrt().min(1.0 / scale);
        let side =
            |length: u32| ((f64::from(length) * factor) as u32).next_multiple_of(SIDE_STEP).max(SIDE_STEP);
        let small = picture.resized(Size { width: side(picture.width()), height: side(picture.height()) });
        let (width, height) = (small.width() as i32, small.height() as i32);
        // It takes blue, green and red, in that order.
        let plane = |at: usize| {
            let pixels = (0..height).flat_map(|y| small.row(y));
            pixels.map(move |pixel| (f32::from(pixel[2 - at]) / 255.0 - MEAN[at]) / DEVIATION[at])
        };
        let input = Value::from_shape(
            [1, 3, height as usize, width as usize],
            Vec::from_iter((0..3).flat_map(plane)),
        );
        let input = input.map_err(|error| damaged(&self.path, error))?;
        let output = self.network.run_one(input.into(), None).map_err(|error| damaged(&self.path, error))?;
        let (_, mut map) = output.into_shape_vec::<f32, 4>().map_err(|error| damaged(&self.path, error))?;
        if map.len() != (width * height) as usize {
            return Err(damaged(&self.path, "it is no model for finding text"));
        }

        let mut lines = Vec::new();
        for seed in 0..width * height {
            if map[seed as usize] < TEXT_FROM {
                continue;
            }
            let (mut waiting, mut core) =
                (vec![(seed % width, seed / width)], Area::new(seed % width, seed / width, 1, 1));
            let mut pixels = Vec::new();
            while let Some((x, y)) = waiting.pop() {
                let pixel = Area::new(x, y, 1, 1);
                if small.area().encloses(pixel)
                    && std::mem::take(&mut map[(y * width + x) as usize]) >= TEXT_FROM
                {
                    core = core.union(pixel);
                    pixels.push((x, y));
                    waiting.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
                }
            }
            let line = core.padded((f64::from(core.height()) * MARGIN).ceil() as i32);
            let [left, right] = [line.left, line.right].map(|x| x * picture.width() as i32 / width);
            let [top, bottom] = [line.top, line.bottom].map(|y| y * picture.height() as i32 / height);
            let [across, down] = [(picture.width(), width), (picture.height(), height)]
                .map(|(own, small)| f64::from(own) / f64::from(small));
            lines.extend((core.height() >= 3).then(|| FoundLine {
                area: Area { left, top, right, bottom }.within(picture.area()),
                slope: slope_of(&pixels) * down / across,
                height: pixels.len() as f64 / f64::from(core.width()) * (1.0 + 2.0 * MARGIN) * down,
            }));
        }
        Ok(lines)
    }
}
