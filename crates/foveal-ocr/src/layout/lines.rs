//! Joins marks into lines, and takes the icons out of those.

use foveal_vision::Area;

use super::Scale;
use super::marks::Mark;

/// A shorter mark is a dot, a dash or an accent.
const SHORTEST_LETTER: i32 = 5;
/// The widest gap in a line, as a share of its height. A space in a terminal is about 1.
const WIDEST_GAP: f64 = 1.3;
/// A gap of this share of the height may part two words.
const NARROWEST_SPACE: f64 = 0.25;
/// How many times as tall as a small letter one with both an ascender and a descender may be.
const TALLEST_NEIGHBOUR: f64 = 2.3;

#[derive(Debug, Clone)]
pub struct Line {
    pub area: Area,
    pub ground: usize,
    marks: Vec<Mark>,
}

impl Line {
    fn of(marks: &[Mark]) -> Self {
        let area = marks.iter().fold(marks[0].area, |all, it| all.union(it.area));
        Self { area, ground: marks[0].ground, marks: marks.to_vec() }
    }

    fn absorb(&mut self, other: Self) {
        self.area = self.area.union(other.area);
        self.marks.extend(other.marks);
    }

    /// Whether it is one squarish shape, and not a row of them.
    pub fn is_one_shape(&self) -> bool {
        let widest = self.marks.iter().map(|it| it.area.width()).max().unwrap_or(0);
        widest * 100 >= self.area.width() * 72 && self.area.width() * 10 <= self.area.height() * 18
    }

    fn goes_on_with(&self, next: &Self) -> bool {
        let (own, other) = (self.area, next.area);
        let (shorter, taller) = (own.height().min(other.height()), own.height().max(other.height()));
        let (gap, shared) = (other.left - own.right, own.within(other).height());
        let tallest_is_a_word = if own.height() > other.height() { self } else { next }.marks.len() >= 3;
        let is_alike = f64::from(taller) <= f64::from(shorter) * TALLEST_NEIGHBOUR;
        self.ground == next.ground
            && shared * 2 >= shorter
            && match is_alike {
                true => f64::from(gap) <= f64::from(taller) * WIDEST_GAP,
                false => gap * if tallest_is_a_word { 2 } else { 6 } <= taller,
            }
    }

    /// Returns how far a dot, a dash or an accent is from the line, if it could be a part of that.
    fn distance_of(&self, small: &Mark) -> Option<i32> {
        let (own, other, height) = (self.area, small.area, self.area.height());
        let beside = (own.left - other.right).max(other.left - own.right).max(0);
        let over = (own.top - other.bottom).max(other.top - own.bottom);
        let is_level = over < 0 || (over <= 1 && other.top >= own.bottom && other.width() <= height);
        let is_an_accent =
            other.top < own.top && over * 5 <= height * 2 && beside <= 1 && other.width() <= height;
        let is_near = is_an_accent || (is_level && f64::from(beside) <= f64::from(height) * WIDEST_GAP);
        (self.ground == small.ground && is_near).then_some(beside + 3 * (over + 1).max(0))
    }
}

/// Returns the lines that may be text, and the shapes that are not.
pub fn arrange(marks: Vec<Mark>, scale: Scale) -> (Vec<Line>, Vec<Line>) {
    let (letters, mut small): (Vec<Mark>, Vec<Mark>) =
        marks.into_iter().partition(|it| it.area.height() >= scale.of(SHORTEST_LETTER));
    let mut lines = joined(letters.iter().map(|it| Line::of(&[*it])).collect());
    small.sort_by_key(|it| it.area.left);
    let mut loose: Vec<Line> = Vec::new();
    for mark in small {
        let nearest =
            lines.iter_mut().filter_map(|line| Some((line.distance_of(&mark)?, line))).min_by_key(|it| it.0);
        let is_close = |it: &&mut Line| it.area.gap_to(mark.area) <= scale.of(5);
        match nearest.map(|it| it.1).or_else(|| loose.iter_mut().rev().take(64).find(is_close)) {
            Some(line) => line.absorb(Line::of(&[mark])),
            None => loose.push(Line::of(&[mark])),
        }
    }
    let (mut texts, mut icons) = (Vec::new(), loose);
    icons
        .retain(|it| it.area.width().max(it.area.height()) >= scale.of(7) && it.area.width() <= scale.of(32));
    for mut line in joined(lines) {
        line.marks.sort_by_key(|it| it.area.left);
        part_icons(&line, scale, &mut texts, &mut icons);
    }
    (texts, icons)
}

fn joined(mut parts: Vec<Line>) -> Vec<Line> {
    parts.sort_by_key(|it| it.area.left);
    let (mut open, mut closed) = (Vec::<Line>::new(), Vec::new());
    for (count, part) in parts.into_iter().enumerate() {
        if count % 64 == 0 {
            closed.extend(open.extract_if(.., |it| part.area.left - it.area.right > it.area.height() * 3));
        }
        let fitting = open.iter_mut().filter(|it| it.goes_on_with(&part));
        match fitting.max_by_key(|it| it.area.within(part.area).height()) {
            Some(line) => line.absorb(part),
            None => open.push(part),
        }
    }
    closed.extend(open);
    closed
}

/// An icon stands apart, and reaches both higher and lower than the letters beside it.
fn part_icons(line: &Line, scale: Scale, texts: &mut Vec<Line>, icons: &mut Vec<Line>) {
    let median = |mut values: Vec<i32>| {
        values.sort_unstable();
        values.get(values.len() / 2).copied()
    };
    let is_a_letter = |it: &&Mark| it.area.height() >= scale.of(SHORTEST_LETTER);
    let usual =
        median(line.marks.iter().filter(is_a_letter).map(|it| it.area.height()).collect()).unwrap_or(0);
    let space = ((f64::from(usual) * NARROWEST_SPACE) as i32).max(scale.of(3));
    let mut words: Vec<Line> = Vec::new();
    for mark in &line.marks {
        match words.last_mut().filter(|it| mark.area.left - it.area.right < space) {
            Some(word) => word.absorb(Line::of(&[*mark])),
            None => words.push(Line::of(&[*mark])),
        }
    }
    let letters =
        || words.iter().filter(|it| !it.is_one_shape()).flat_map(|it| &it.marks).filter(is_a_letter);
    let band =
        letters().map(|it| it.area.top).min().zip(median(letters().map(|it| it.area.bottom).collect()));
    let is_an_icon = |word: &Line| {
        let (width, height) = (word.area.width(), word.area.height());
        // Two letters may touch, but then they are level with the others.
        let is_squarish = word.is_one_shape() && width * 10 >= height * 7 && width >= scale.of(9);
        let Some((top, baseline)) = band else {
            return is_squarish && words.len() > 1 && height >= scale.of(12);
        };
        let is_an_arrow = word.marks.len() == 1
            && word.area.right == line.area.right
            && height >= scale.of(3)
            && height * 4 <= (baseline - top) * 3
            && (height * 13..=height * 26).contains(&(width * 10));
        let stands_out =
            word.area.top < top && (word.area.bottom > baseline || height * 10 >= (baseline - top) * 14);
        is_an_arrow || (is_squarish && stands_out)
    };
    let kinds = Vec::from_iter(words.iter().map(is_an_icon));
    let mut text: Option<Line> = None;
    for (word, is_an_icon) in words.into_iter().zip(kinds) {
        // An icon has made the line taller, and so has let wider gaps pass.
        let height = band.map_or(word.area.height(), |(top, baseline)| (baseline - top) * 5 / 4);
        let is_far =
            |it: &mut Line| f64::from(word.area.left - it.area.right) > f64::from(height) * WIDEST_GAP;
        texts.extend(text.take_if(|it| is_an_icon || is_far(it)));
        match &mut text {
            _ if is_an_icon => icons.push(word),
            Some(text) => text.absorb(word),
            None => text = Some(word),
        }
    }
    texts.extend(text);
}
