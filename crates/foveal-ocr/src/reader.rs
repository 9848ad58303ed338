//! Reads one picture after another, and does again only what has changed.

use std::collections::HashMap;

use foveal_core::error::Result;
use foveal_vision::{Area, Picture};

use crate::items::{Item, Reading, classify};
use crate::layout::{Layout, Scale};
use crate::model::{Model, ModelFiles};
use crate::text::{self, KnownLines, Phrase, Strip};
use crate::tracking::Tracker;

/// A smaller photograph, such as an avatar, has no room for a word.
const NARROWEST_TEXTURE: i32 = 72;

/// A picture of one part of a surface.
#[derive(Clone, PartialEq)]
pub struct Shot {
    pub picture: Picture,
    /// Its pixels to one unit of the surface.
    pub scale: f64,
    /// The parts that are not to be read, since something else lies over them or describes them.
    pub covers: Vec<Area>,
}

#[derive(Default)]
struct Part {
    last: Option<Shot>,
    textures: Vec<(Picture, Vec<Phrase>)>,
    tracker: Tracker,
}

#[derive(Default)]
pub struct Reader {
    model: Option<Model>,
    known: KnownLines,
    parts: HashMap<u64, Part>,
}

impl Reader {
    /// `key` tells one part of a surface from another.
    pub fn read(&mut self, key: u64, shot: Shot, files: &ModelFiles) -> Result<Vec<Item>> {
        let part = self.parts.entry(key).or_default();
        if part.last.as_ref() == Some(&shot) {
            return Ok(part.tracker.shown().to_vec());
        }
        self.model.take_if(|it| it.files != *files);
        let model = &*self.model.get_or_insert_with(|| Model::new(files.clone()));
        let (picture, scale) = (&shot.picture, Scale(shot.scale.max(1.0)));
        let mut layout = Layout::of(picture, scale);
        let is_free = |area: Area| shot.covers.iter().all(|it| it.within(area).is_empty());
        layout.icons.retain(|it| is_free(it.area));
        // A line that ends at a cover may go on under it.
        layout.lines.retain(|it| is_free(it.area.padded(scale.of(2))));
        layout.grounds.iter_mut().for_each(|it| it.is_a_box &= is_free(it.area));

        let with_strip = |line| Some((line, strip_of(picture, &layout, line, scale)?));
        let (lines, strips): (Vec<_>, Vec<_>) = layout.lines.iter().filter_map(with_strip).unzip();
        let (mut readings, mut icons) = (Vec::new(), Vec::new());
        for ((line, strip), phrases) in
            lines.into_iter().zip(&strips).zip(self.known.read(&strips, scale, model)?)
        {
            let (ground, contrast, is_one_shape) = (Some(line.ground), strip.contrast, line.is_one_shape());
            icons.extend(
                (phrases.is_empty() && line.area.width() <= 3 * line.area.height()).then(|| line.clone()),
            );
            readings.extend(phrases.into_iter().map(|phrase| Reading {
                phrase,
                ground,
                contrast,
                is_one_shape,
            }));
        }
        layout.icons.extend(icons);

        let mut textures = Vec::new();
        for area in layout.textures.iter().filter(|it| {
            it.width() >= scale.of(NARROWEST_TEXTURE) && !shot.covers.iter().any(|cover| cover.encloses(**it))
        }) {
            let texture =
                picture.cropped(area.left as u32, area.top as u32, area.width() as u32, area.height() as u32);
            let phrases = match part.textures.iter().find(|it| it.0 == texture) {
                Some((_, known)) => known.clone(),
                None => text::in_texture(&texture, scale, model)?,
            };
            for mut phrase in phrases.clone() {
                phrase.words.iter_mut().for_each(|it| it.area = it.area.moved(area.left, area.top));
                let is_new = readings.iter().all(|it| it.phrase.area().within(phrase.area()).is_empty());
                if is_new && is_free(phrase.area()) {
                    readings.push(Reading { phrase, ground: None, contrast: u8::MAX, is_one_shape: false });
                }
            }
            textures.push((texture, phrases));
        }

        let items = classify(picture, &layout, readings, &part.tracker.fields(), scale);
        part.tracker.update(picture, items, &shot.covers, scale);
        (part.textures, part.last) = (textures, Some(shot));
        Ok(part.tracker.shown().to_vec())
    }

    pub fn forget(&mut self, key: u64) {
        self.parts.remove(&key);
    }

    /// Frees the model and the pictures. The items keep their serials.
    pub fn free_memory(&mut self) {
        self.model = None;
        self.parts.values_mut().for_each(|part| (part.last, part.textures) = (None, Vec::new()));
        foveal_os::release_free_memory();
    }
}

fn strip_of(picture: &Picture, layout: &Layout, line: &crate::layout::Line, scale: Scale) -> Option<Strip> {
    // A gradient has another colour here than it has on the whole.
    let (area, usual) = (line.area, layout.grounds[line.ground].colour);
    let middle = (area.top + area.bottom) / 2;
    let beside = [area.left - 2, area.right + 1].map(|x| picture.pixel(x as u32, middle as u32));
    let is_the_ground = |it: &[u8; 3]| {
        beside[0].zip(beside[1]).is_some_and(|(a, b)| crate::layout::contrast(a, b) < 40) && *it != usual
    };
    Strip::of(picture, area, beside[0].filter(is_the_ground).unwrap_or(usual), scale)
}
