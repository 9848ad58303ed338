//! Makes words of recognised letters, and parts a line where its gaps are too wide for one phrase.

use std::ops::Range;

use foveal_vision::Area;

use super::Strip;
use crate::model::Letter;

/// Stands between the parts of a line that were recognised separately.
pub const BREAK: char = '\0';
/// A wrong digit does more harm than a wrong letter, and nothing around it gives it away.
pub const LEAST_FOR_A_DIGIT: f32 = 0.9;
const LEAST_FOR_A_LETTER: f32 = 0.45;
/// A gap of this share of the line's height is a space, even if the network has left it out.
const CERTAIN_SPACE: f64 = 0.6;
/// The widest space, in letters' widths.
const WIDEST_SPACE: f64 = 1.3;
const WIDEST_MONOSPACED_SPACE: f64 = 2.1;

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    pub area: Area,
    pub is_doubtful: bool,
    /// That of its least likely letter.
    pub probability: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Phrase {
    /// There is at least one.
    pub words: Vec<Word>,
    pub is_monospaced: bool,
}

impl Phrase {
    pub fn area(&self) -> Area {
        self.words[0].area.union(self.words[self.words.len() - 1].area)
    }
}

/// Among capitals, with no clear digit beside them, what may be an O is one.
fn in_context(letters: &[Letter]) -> Vec<Letter> {
    let mut letters = letters.to_vec();
    for run in letters.split_mut(|it| !it.letter.is_alphanumeric()) {
        let clear = Vec::from_iter(run.iter().filter(|it| !it.may_be_an_o));
        let is_in_capitals = clear.len() >= 3 && clear.iter().all(|it| it.letter.is_uppercase());
        run.iter_mut().filter(|it| is_in_capitals && it.may_be_an_o).for_each(|it| it.letter = 'O');
    }
    letters
}

fn word(letters: &[Letter], area: Area) -> Word {
    let letters = in_context(letters);
    let is_doubtful = |it: &Letter| match it.letter {
        digit if digit.is_numeric() => it.probability < LEAST_FOR_A_DIGIT,
        other => other.is_alphabetic() && it.probability < LEAST_FOR_A_LETTER,
    };
    let text = String::from_iter(letters.iter().map(|it| it.letter));
    // The dots of an ellipsis are too close to be counted.
    let before_dots = text.trim_end_matches(['.', '…']);
    let has_an_ellipsis = text.len() - before_dots.len() >= 2 && before_dots.ends_with(char::is_alphabetic);
    Word {
        text: if has_an_ellipsis { format!("{before_dots}...") } else { text },
        area,
        is_doubtful: letters.iter().any(is_doubtful),
        probability: letters.iter().map(|it| it.probability).fold(1.0, f32::min),
    }
}

pub fn in_strip(strip: &Strip, letters: &[Letter]) -> Vec<Phrase> {
    let (gaps, whole) = (strip.gaps(), strip.area);
    let (mut words, mut current, mut start, mut separator) = (Vec::new(), Vec::<Letter>::new(), 0, None);
    for letter in letters {
        if letter.letter.is_whitespace() || letter.letter == BREAK {
            separator = separator.filter(|&it| it != BREAK).or(Some(letter.letter));
            continue;
        }
        if let Some(last) = current.last() {
            let lies_between = |gap: &&Range<i32>| {
                (last.place..letter.place).contains(&((gap.start + gap.end) as f32 / 2.0))
            };
            let middle = (((last.place + letter.place) / 2.0) as i32).clamp(start, whole.width());
            let gap =
                gaps.iter().filter(lies_between).max_by_key(|it| it.len()).cloned().unwrap_or(middle..middle);
            let least = match separator {
                Some(BREAK) => CERTAIN_SPACE / 3.0,
                Some(_) => 0.0,
                None => CERTAIN_SPACE,
            };
            if gap.len() as f64 >= least * f64::from(whole.height()) {
                words.push(word(
                    &current,
                    Area { left: whole.left + start, right: whole.left + gap.start.max(start + 1), ..whole },
                ));
                (current, start) = (Vec::new(), gap.end);
            }
        }
        if words.is_empty() && current.is_empty() {
            // The network passes over many an icon before the first letter.
            let parts_an_icon = |gap: &&Range<i32>| {
                gap.start * 2 >= whole.height()
                    && gap.len() as i32 * 4 >= whole.height()
                    && (gap.end as f32) < letter.place
            };
            if let Some(gap) = gaps.iter().rfind(parts_an_icon) {
                let unknown = Letter { letter: char::REPLACEMENT_CHARACTER, probability: 0.0, ..*letter };
                words.push(word(&[unknown], Area { right: whole.left + gap.start, ..whole }));
                start = gap.end;
            }
        }
        current.push(*letter);
        separator = None;
    }
    if !current.is_empty() {
        words.push(word(&current, Area { left: whole.left + start.min(whole.width() - 1), ..whole }));
    }
    parted(words, &gaps, whole.left)
}

fn length(word: &Word) -> f64 {
    word.text.chars().count() as f64
}

/// Returns the width of a letter, if the words begin where they would in a font that gives all letters the same.
fn pitch_of(words: &[Word], gaps: &[Range<i32>], left: i32) -> Option<f64> {
    let (first, last) = (words.first()?, words.last().filter(|_| words.len() > 1)?);
    let cells = words.iter().map(length).sum::<f64>() + words.len() as f64 - 1.0;
    let pitch = f64::from(last.area.right - first.area.left) / (cells - 0.25);
    let fits = |word: &Word| (-1.0..=0.2).contains(&(f64::from(word.area.width()) / pitch - length(word)));
    let is_spaced = |pair: &[Word]| f64::from(pair[1].area.left - pair[0].area.right) >= pitch * 0.95;
    // Then nearly every border between two cells is blank.
    let has_a_grid = |(before, after): (i32, i32)| {
        let (start, end) = (f64::from(first.area.left - left), f64::from(last.area.right - left));
        let (start, end) = (start - pitch * f64::from(before) / 12.0, end + pitch * f64::from(after) / 12.0);
        let border = |cell: usize| start + (end - start) * cell as f64 / cells;
        let is_blank =
            |x: &f64| gaps.iter().any(|it| (f64::from(it.start) - 0.5..=f64::from(it.end) + 0.5).contains(x));
        (1..cells as usize).map(border).filter(is_blank).count() as f64 >= (cells - 1.0) * 0.8
    };
    let mut margins = (0..6).flat_map(|before| (0..6).map(move |after| (before, after)));
    (words.iter().all(fits) && words.windows(2).all(is_spaced) && margins.any(has_a_grid)).then_some(pitch)
}

/// `gaps` count from `left`.
fn parted(words: Vec<Word>, gaps: &[Range<i32>], left: i32) -> Vec<Phrase> {
    let letter_width = words.iter().map(|it| f64::from(it.area.width())).sum::<f64>()
        / words.iter().map(length).sum::<f64>();
    let (pitch, height) = (pitch_of(&words, gaps, left), words.first().map_or(0, |it| it.area.height()));
    let widest = match pitch {
        Some(pitch) => pitch * WIDEST_MONOSPACED_SPACE,
        None => letter_width.max(f64::from(height) * 0.5) * WIDEST_SPACE,
    };
    let is_a_bar = |word: &Word| pitch.is_none() && matches!(word.text.as_str(), "|" | "·" | "•");
    let belong_together =
        |a: &Word, b: &Word| f64::from(b.area.left - a.area.right) <= widest && !is_a_bar(a) && !is_a_bar(b);
    let phrases = words.chunk_by(belong_together).filter(|it| !is_a_bar(&it[0]) || words.len() == 1);
    phrases.map(|it| Phrase { words: it.to_vec(), is_monospaced: pitch.is_some() }).collect()
}

/// For a line in a photograph, where only the network tells where a word ends.
pub fn in_area(area: Area, letters: &[Letter]) -> Option<Phrase> {
    let column = |it: &Letter| area.left + (it.place * area.width() as f32) as i32;
    let placed = |part: &[Letter]| {
        let (left, right) =
            (column(part.first()?) - area.height() / 4, column(part.last()?) + area.height() / 4);
        Some(word(part, Area { left, right, ..area }))
    };
    let words = Vec::from_iter(letters.split(|it| it.letter.is_whitespace()).filter_map(placed));
    let is_legible = words.iter().any(|it| !it.is_doubtful && length(it) > 1.0);
    is_legible.then_some(Phrase { words, is_monospaced: false })
}
