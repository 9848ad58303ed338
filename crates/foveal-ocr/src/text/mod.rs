//! Turns lines of ink into phrases. Each line is recognised once, and is known again wherever it moves.

mod phrases;
mod strip;

use std::collections::HashMap;

use foveal_core::error::Result;
use foveal_vision::{Area, Picture};

use crate::layout::Scale;
use crate::model::{Letter, Model};
pub use phrases::{Phrase, Word};
pub use strip::Strip;

/// The heights at which a line is shown to the network: at first, and again if a letter of it was uncertain.
const QUICK_HEIGHT: usize = 32;
const CAREFUL_HEIGHT: usize = 48;
const CERTAIN: f32 = 0.8;
/// Past this many pixels of ink, the lines that were not in the last frame are forgotten.
const MOST_KEPT: i64 = 6_000_000;

struct Known {
    strip: Strip,
    /// Each letter's place is a column of the strip.
    letters: Vec<Letter>,
    last_frame: u64,
}

/// The lines that have been recognised, by their size.
#[derive(Default)]
pub struct KnownLines {
    lines: HashMap<(i32, i32), Vec<Known>>,
    frame: u64,
    pixels: i64,
}

fn size_of(strip: &Strip) -> (i32, i32) {
    (strip.area.width(), strip.area.height())
}

fn certainty(letters: &[Letter]) -> f32 {
    letters.iter().filter(|it| it.letter.is_alphanumeric()).map(|it| it.probability).fold(1.0, f32::min)
}

/// Counts the letters that are more than a dot or a dash.
fn count_of(letters: &[Letter]) -> usize {
    letters.iter().filter(|it| !" .,-_'".contains(it.letter)).count()
}

fn is_uncertain(it: &Letter) -> bool {
    let least = if it.letter.is_numeric() { phrases::LEAST_FOR_A_DIGIT } else { CERTAIN };
    it.letter.is_alphanumeric() && it.probability < least
}

impl KnownLines {
    /// Returns the phrases in each strip.
    pub fn read(&mut self, strips: &[Strip], scale: Scale, model: &Model) -> Result<Vec<Vec<Phrase>>> {
        if self.pixels > MOST_KEPT {
            self.lines.values_mut().for_each(|known| known.retain(|it| it.last_frame == self.frame));
            self.lines.retain(|_, known| !known.is_empty());
            self.pixels = self.lines.values().flatten().map(|it| it.strip.area.pixels()).sum();
        }
        self.frame += 1;
        let parts = Vec::from_iter(strips.iter().map(Strip::parts));
        let mut new: Vec<&Strip> = Vec::new();
        for part in parts.iter().flatten() {
            let is_waiting = new.iter().any(|it| size_of(it) == size_of(part) && it.looks_like(part));
            if self.find(part).is_none() && !is_waiting {
                new.push(part);
            }
        }
        tracing::debug!("{} of {} lines are new", new.len(), parts.iter().flatten().count());
        for (strip, letters) in new.iter().zip(recognise(&new, scale, model)?) {
            self.pixels += strip.area.pixels();
            let known = Known { strip: (*strip).clone(), letters, last_frame: self.frame };
            self.lines.entry(size_of(strip)).or_default().push(known);
        }
        let mut phrases_in = |(strip, parts): (&Strip, &Vec<Strip>)| {
            let mut letters = Vec::new();
            for part in parts {
                let offset = (part.area.left - strip.area.left) as f32;
                letters.extend(
                    self.find(part)
                        .into_iter()
                        .flatten()
                        .map(|it| Letter { place: it.place + offset, ..*it }),
                );
                letters.push(Letter {
                    letter: phrases::BREAK,
                    place: offset + part.area.width() as f32,
                    probability: 1.0,
                    may_be_an_o: false,
                });
            }
            phrases::in_strip(strip, &letters)
        };
        Ok(strips.iter().zip(&parts).map(&mut phrases_in).collect())
    }

    fn find(&mut self, strip: &Strip) -> Option<&[Letter]> {
        let known = self.lines.get_mut(&size_of(strip))?.iter_mut().find(|it| it.strip.looks_like(strip))?;
        known.last_frame = self.frame;
        Some(&known.letters)
    }
}

fn width_at(picture: &Picture, height: usize) -> usize {
    ((f64::from(picture.width()) / f64::from(picture.height()) * height as f64) as usize).max(16)
}

/// Returns the more certain of two readings. A digit is in doubt if the other reading has another digit in its place.
fn better_of(first: Vec<Letter>, second: Vec<Letter>) -> Vec<Letter> {
    let (mut better, other) =
        if certainty(&second) > certainty(&first) { (second, first) } else { (first, second) };
    let digits = Vec::from_iter(other.iter().filter(|it| it.letter.is_numeric()));
    let own = Vec::from_iter(better.iter_mut().filter(|it| it.letter.is_numeric()));
    if own.len() == digits.len() {
        own.into_iter()
            .zip(digits)
            .filter(|(a, b)| a.letter != b.letter)
            .for_each(|(it, _)| it.probability = 0.5);
    }
    better
}

fn recognise(strips: &[&Strip], scale: Scale, model: &Model) -> Result<Vec<Vec<Letter>>> {
    if strips.is_empty() {
        return Ok(Vec::new());
    }
    let pictures = Vec::from_iter(strips.iter().map(|it| it.picture(scale)));
    let read = |which: &[usize], height: usize| {
        let sized = which.iter().map(|&at| (pictures[at].0.clone(), width_at(&pictures[at].0, height)));
        model.recognizer()?.read(&Vec::from_iter(sized), height)
    };
    let mut all = read(&Vec::from_iter(0..strips.len()), QUICK_HEIGHT)?;
    // The network may run two like digits together, or pass over a narrow one, and the rest would still be a number.
    let lacks_letters = |at: usize, letters: &[Letter]| {
        letters.iter().any(|it| it.letter.is_numeric()) && strips[at].count_tall_shapes() > count_of(letters)
    };
    let needs_care =
        |&at: &usize| all[at].len() > 1 && (all[at].iter().any(is_uncertain) || lacks_letters(at, &all[at]));
    let uncertain = Vec::from_iter((0..all.len()).filter(needs_care));
    tracing::debug!("{} lines are read again", uncertain.len());
    for (at, again) in uncertain.iter().zip(read(&uncertain, CAREFUL_HEIGHT)?) {
        let first = std::mem::take(&mut all[*at]);
        let is_mended = lacks_letters(*at, &first)
            && count_of(&again) > count_of(&first)
            && !again.iter().any(is_uncertain);
        all[*at] = if is_mended { again } else { better_of(first, again) };
    }
    for (letters, (picture, margin)) in all.iter_mut().zip(&pictures) {
        letters.iter_mut().for_each(|it| it.place = it.place * picture.width() as f32 - *margin as f32);
    }
    Ok(all)
}

/// Finds and recognises the text in a photograph.
pub fn in_texture(texture: &Picture, scale: Scale, model: &Model) -> Result<Vec<Phrase>> {
    const DETECTION_PIXELS: f64 = 250_000.0;
    let lines = model.detector()?.lines_in(texture, scale.0, DETECTION_PIXELS)?;
    let cut_out = |area: Area| {
        (area, texture.cropped(area.left as u32, area.top as u32, area.width() as u32, area.height() as u32))
    };
    in_lines(lines.iter().map(|it| cut_out(it.area)).collect(), model)
}

/// Recognises each picture of one line, which comes with its place.
pub fn in_lines(lines: Vec<(Area, Picture)>, model: &Model) -> Result<Vec<Phrase>> {
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let sized = |(area, line): (Area, Picture)| {
        let width = width_at(&line, CAREFUL_HEIGHT);
        (area, (line, width))
    };
    let (areas, lines): (Vec<_>, Vec<_>) = lines.into_iter().map(sized).unzip();
    let read = model.recognizer()?.read(&lines, CAREFUL_HEIGHT)?;
    Ok(areas.iter().zip(read).filter_map(|(area, letters)| phrases::in_area(*area, &letters)).collect())
}
