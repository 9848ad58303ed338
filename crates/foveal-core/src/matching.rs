//! How well a name matches an element.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::element::{Element, Role};
use crate::misreading::{corrected, differ_in_small_marks};

const MOST_BUTTON_WORDS: usize = 4;
/// A shorter name is in too many words by chance, as "ok" is in "notebook" and "No" in "Note".
const SHORTEST_INNER_PART: usize = 4;
const SHORTEST_WORD_START: usize = 3;

/// How closely a text matches. A greater quality is a better match.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// Some words, if OCR has confused letters that look alike.
    MisreadWords,
    Substring,
    Word,
    /// The whole text, if OCR has confused such letters or missed a small mark.
    Misread,
    Exact,
}

impl Quality {
    /// Returns the `match` field of a reply, which is left out for an exact match.
    pub fn match_kind(self) -> Option<&'static str> {
        match self {
            Quality::Substring => Some("substring"),
            Quality::Word => Some("word"),
            Quality::Misread | Quality::MisreadWords => Some("ocr"),
            Quality::Exact => None,
        }
    }

    fn tier(self) -> u8 {
        match self {
            Quality::MisreadWords | Quality::Substring => 0,
            Quality::Word => 1,
            Quality::Misread | Quality::Exact => 2,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interactivity {
    Static,
    /// A clickable row or card.
    Pressable,
    Control,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Value,
    NearbyText,
    Placeholder,
    Name,
}

/// Ranks a match. The fields are compared in order, and a greater score is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    /// The quality, lowered by one for a value, so that typed text does not outrank a button's name.
    tier: u8,
    interactivity: Interactivity,
    source: Source,
    /// It matched without ignoring a trailing ":", "*" or "…".
    verbatim: bool,
    pub quality: Quality,
}

impl Score {
    /// Returns the score for the control that holds the matching text.
    pub fn credited_to(self, control: &Element) -> Self {
        Self { interactivity: interactivity(control), ..self }
    }

    /// Whether it is the whole of a name or of a shown choice, and not text that was typed into a field.
    pub fn is_exact_name_of(self, element: &Element) -> bool {
        self.quality == Quality::Exact && !(self.source == Source::Value && element.is_typable())
    }

    /// The score of every element that an id or a selector picks.
    pub const PICKED: Self = Self {
        tier: 3,
        interactivity: Interactivity::Control,
        source: Source::Name,
        verbatim: true,
        quality: Quality::Exact,
    };
}

fn interactivity(element: &Element) -> Interactivity {
    match (element.role.is_control(), element.state.pressable) {
        (true, _) => Interactivity::Control,
        (false, true) => Interactivity::Pressable,
        (false, false) => Interactivity::Static,
    }
}

/// Returns the text in lower case, with single spaces, plain quotes and hyphens, and no zero-width characters.
pub fn normalized(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut push = |c: char| match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {}
        '\u{fe0f}' | '\u{feff}' => {}
        // Arabic and Hebrew are typed without their vowel points.
        '\u{640}' | '\u{64b}'..='\u{652}' | '\u{5b0}'..='\u{5bc}' => {}
        '‘' | '’' => out.push('\''),
        '“' | '”' => out.push('"'),
        '\u{2010}'..='\u{2015}'
        | '\u{2212}'
        | '\u{2043}'
        | '\u{fe58}'
        | '\u{fe63}'
        | '\u{ff0d}'
        | '\u{5be}' => out.push('-'),
        '…' => out.push_str("..."),
        // This dot is left over from lowering the Turkish capital İ.
        '\u{307}' if out.ends_with('i') => {}
        c if c.is_whitespace() => {
            if !out.is_empty() && !out.ends_with(' ') {
                out.push(' ');
            }
        }
        c => out.push(c),
    };
    if text.is_ascii() {
        text.chars().map(|c| c.to_ascii_lowercase()).for_each(&mut push);
    } else {
        // Going through upper case makes "ß" equal to "SS", and "ς" equal to "Σ".
        let capitals = text.nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
        capitals.flat_map(char::to_lowercase).for_each(&mut push);
        out = out.nfc().collect();
    }
    out.truncate(out.trim_end().len());
    out
}

/// How well an occurrence fits: whether it is whole words, and then whether its case is the same.
pub type Fit = (bool, bool);

/// Returns where the words occur in a text, as ranges of its bytes. Case, spacing and kinds of quotes do not matter.
pub fn places_of(words: &str, text: &str) -> Vec<(Fit, Range<usize>)> {
    const MOST_PLACES: usize = 1000;
    let fold = |text: &str| {
        // For each byte of the folded text, the range of the character that it came from.
        let (mut folded, mut sources) = (String::new(), Vec::new());
        for (at, c) in text.char_indices() {
            match c {
                _ if c.is_whitespace() && folded.ends_with(' ') => {}
                _ if c.is_whitespace() => folded.push(' '),
                _ if c.is_ascii() => folded.push(c.to_ascii_lowercase()),
                _ => folded.extend(normalized(c.encode_utf8(&mut [0; 4])).nfd()),
            }
            sources.resize(folded.len(), at..at + c.len_utf8());
        }
        (folded, sources)
    };
    let ((needle, _), (folded, sources)) = (fold(words.trim()), fold(text));
    let place = |(at, found): (usize, &str)| {
        let range = sources.get(at)?.start..sources[at + found.len().checked_sub(1)?].end;
        let is_whole =
            !continues_word(&folded[..at], found) && !continues_word(found, &folded[at + found.len()..]);
        Some(((is_whole, text[range.clone()].split_whitespace().eq(words.split_whitespace())), range))
    };
    folded.match_indices(&needle).filter_map(place).take(MOST_PLACES).collect()
}

/// Whether `name` fits a normalized pattern, in which `*` is one word and `#` is one word with a digit.
pub fn is_like(pattern: &str, name: &str) -> bool {
    let name = normalized(name);
    let (wanted, words) = (pattern.split(' '), name.split(' '));
    let fits = |(wanted, word): (&str, &str)| match wanted {
        "*" => !word.is_empty(),
        "#" => word == "#" || word.contains(char::is_numeric),
        _ => wanted == word,
    };
    wanted.clone().count() == words.clone().count() && wanted.zip(words).all(fits)
}

/// Which parts of a text a name may match, from the strictest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartialMatch {
    /// Only the whole text.
    None,
    /// Whole words: "Ann" is not in "Anna".
    Words,
    /// From the start of a word: "Paid" is not in "Unpaid".
    WordStarts,
    /// Any part that is not negated: "Follow" is not in "Unfollow".
    Parts,
    /// Any part but a piece of a number: "17" is not in "170".
    Opposites,
    Any,
}

impl PartialMatch {
    /// Returns the strictest level at which `part` matches here. Only lower-case letters count as one word,
    /// since a script with no capitals may have no spaces either.
    fn needed(before: &str, part: &str, after: &str) -> Self {
        let is_lower_case = |left: &str, right: &str| {
            left.ends_with(char::is_lowercase) && right.starts_with(char::is_lowercase)
        };
        let length = part.chars().count();
        if has_a_sign(before, part) || splits_a_number(before, part) || goes_on_as_a_number(part, after) {
            Self::Any
        } else if negates(before) {
            Self::Opposites
        } else if is_lower_case(before, part) {
            if length < SHORTEST_INNER_PART { Self::Any } else { Self::Parts }
        } else if is_lower_case(part, after) {
            if length < SHORTEST_WORD_START { Self::Any } else { Self::WordStarts }
        } else {
            Self::Words
        }
    }
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn splits_a_number(left: &str, right: &str) -> bool {
    let whole = left.strip_suffix(['.', ',']).unwrap_or(left);
    whole.ends_with(is_digit) && right.starts_with(is_digit)
}

/// Whether `after` makes `part` another number: 20.00 is still 20, but 20,000 is not.
fn goes_on_as_a_number(part: &str, after: &str) -> bool {
    let Some(rest) = after.strip_prefix(['.', ',']) else { return splits_a_number(part, after) };
    let tail = rest.trim_start_matches('0');
    let has_no_cents = (1..=2).contains(&(rest.len() - tail.len()))
        && !splits_a_number("0", tail.trim_start_matches(['.', ',']));
    splits_a_number(part, rest) && !has_no_cents
}

/// A hyphen after a letter or a digit is no minus, as in "A-17".
fn has_a_sign(before: &str, part: &str) -> bool {
    const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
    let rest = before.trim_end_matches(CURRENCIES).strip_suffix('-');
    part.trim_start_matches(CURRENCIES).starts_with(is_digit)
        && rest.is_some_and(|it| !it.ends_with(char::is_alphanumeric))
}

/// Whether the text ends with a word or a prefix that negates what follows.
fn negates(before: &str) -> bool {
    const WORDS: [&str; 12] =
        ["dont ", "un", "dis", "de", "in", "non", "non-", "not ", "never ", "cannot ", "not yet ", "nicht "];
    let is_last =
        |word: &&str| before.strip_suffix(*word).is_some_and(|it| !it.ends_with(char::is_alphanumeric));
    WORDS.iter().any(is_last) || before.ends_with("n't ") || before.ends_with(['不', '未', '非'])
}

/// A name to look for.
#[derive(Debug, Clone)]
pub struct Needle {
    text: String,
    partial: PartialMatch,
}

impl Needle {
    /// Returns `None` if the name is blank.
    pub fn new(name: &str, exact_only: bool) -> Option<Self> {
        Self::with(name, if exact_only { PartialMatch::None } else { PartialMatch::Parts })
    }

    pub fn with(name: &str, partial: PartialMatch) -> Option<Self> {
        let text = normalized(name);
        (!text.is_empty()).then_some(Self { text, partial })
    }

    pub fn score(&self, element: &Element) -> Option<Score> {
        if element.role.is_modal_root() {
            return None;
        }
        let value = element.value.as_deref().filter(|_| !element.state.secret).unwrap_or_default();
        let sources = [
            (Source::Name, element.text.as_str()),
            (if element.state.label_is_guessed { Source::NearbyText } else { Source::Name }, &element.label),
            (Source::Placeholder, &element.placeholder),
            (Source::Value, value),
        ];
        // Something clickable with no role and many words is a row, not a button.
        let is_button = element.role == Role::Btn
            && (element.subrole != "generic" || element.text.split(' ').count() <= MOST_BUTTON_WORDS);
        let score = |(source, text): (Source, &str)| {
            let (quality, verbatim) = match element.state.ocr {
                true => self.compare_reading(text, is_button)?,
                false => self.compare(text, is_button)?,
            };
            let tier = quality.tier() + u8::from(source != Source::Value);
            // Some words of the text beside a field mean that text. In a picture, that may not be its label at all.
            // Nor does what a field shows there outrank plain words, which may as well be a menu or a link.
            let means_the_text = match element.state.ocr {
                true => source != Source::Name,
                false => source == Source::NearbyText && quality != Quality::Exact && element.is_typable(),
            };
            let interactivity = if means_the_text { Interactivity::Static } else { interactivity(element) };
            Some(Score { tier, interactivity, source, verbatim, quality })
        };
        sources.into_iter().filter(|(_, text)| !text.is_empty()).filter_map(score).max()
    }

    pub fn quality(&self, text: &str) -> Option<Quality> {
        self.compare(text, false).map(|(quality, _)| quality)
    }

    /// Returns a similarity from 0 to 1, for suggestions when nothing matches.
    pub fn similarity(&self, text: &str) -> f64 {
        let text = normalized(&crate::text::shortened(text, 100));
        if text.contains(&self.text) {
            return 1.0;
        }
        strsim::normalized_damerau_levenshtein(&text, &crate::text::shortened(&self.text, 100))
    }

    /// Nothing matches inside a word, since a prefix that negates it may have been misread.
    fn compare_reading(&self, text: &str, from_start_only: bool) -> Option<(Quality, bool)> {
        let partial = if self.partial == PartialMatch::Parts { PartialMatch::Words } else { self.partial };
        let needle = Self { text: self.text.clone(), partial };
        let as_read = needle.compare(text, from_start_only);
        if as_read.is_none_or(|it| it.0 != Quality::Exact)
            && differ_in_small_marks(&normalized(text), &self.text)
        {
            return Some((Quality::Misread, false));
        }
        as_read.or_else(|| {
            let (quality, verbatim) = needle.compare(&corrected(text, &self.text)?, from_start_only)?;
            Some((if quality == Quality::Exact { Quality::Misread } else { Quality::MisreadWords }, verbatim))
        })
    }

    /// Returns a word of the name that OCR is unsure of in this element.
    pub fn doubtful_word<'e>(&self, element: &'e Element) -> Option<&'e str> {
        let is_in_the_name = |word: &&String| {
            let word = normalized(word);
            self.text.split(' ').any(|it| word.contains(it) || it.contains(&word))
        };
        element.doubtful_words.iter().find(is_in_the_name).map(String::as_str)
    }

    fn compare(&self, text: &str, from_start_only: bool) -> Option<(Quality, bool)> {
        let text = normalized(text);
        if equal_but_for_spaces(&text, &self.text) {
            return Some((Quality::Exact, true));
        }
        if equal_but_for_spaces(text.trim_end_matches("...").trim_end_matches([':', '*', ' ']), &self.text) {
            return Some((Quality::Exact, false));
        }
        if self.partial == PartialMatch::None {
            return None;
        }
        // An icon or a bullet before a button's name is not the start of it.
        let start_of_name = text.find(char::is_alphanumeric).unwrap_or(text.len());
        // Matches may overlap: in "11 1 1", the whole words "1 1" begin inside the first occurrence.
        let step = self.text.chars().next().map_or(1, char::len_utf8);
        let find_from = |from: usize| text[from..].find(&self.text).map(|at| from + at);
        let places = std::iter::successors(find_from(0), |at| find_from(at + step));
        let quality = |at: usize| {
            let (before, after) = (&text[..at], &text[at + self.text.len()..]);
            let joined = continues_word(before, &self.text) || continues_word(&self.text, after);
            (self.partial >= PartialMatch::needed(before, &self.text, after)).then_some(if joined {
                Quality::Substring
            } else {
                Quality::Word
            })
        };
        // A check presses nothing, so for one any whole word of a button will do.
        let is_for_a_check = !matches!(self.partial, PartialMatch::Parts | PartialMatch::Words);
        let is_allowed = |at: usize, quality: Quality| {
            !from_start_only || at <= start_of_name || (is_for_a_check && quality == Quality::Word)
        };
        let best = places.filter_map(|at| quality(at).filter(|&it| is_allowed(at, it))).max()?;
        Some((best, true))
    }
}

fn continues_word(left: &str, right: &str) -> bool {
    left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
}

/// "1 2" is not "12", so spaces between digits do count.
fn equal_but_for_spaces(a: &str, b: &str) -> bool {
    fn significant(text: &str) -> impl Iterator<Item = u8> + '_ {
        let bytes = text.as_bytes();
        let digit_at =
            move |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_digit);
        let counts =
            move |at: usize| bytes[at] != b' ' || (digit_at(at.checked_sub(1)) && digit_at(Some(at + 1)));
        (0..bytes.len()).filter(move |&at| counts(at)).map(move |at| bytes[at])
    }
    significant(a).eq(significant(b))
}
