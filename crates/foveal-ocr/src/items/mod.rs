//! Says what each phrase, icon and box on a screen is.

mod boxes;
mod panels;
mod tick_boxes;

use foveal_vision::{Area, Picture};

use crate::layout::{Ground, Layout, Rgb, Scale, contrast};
use crate::text::{Phrase, Word};
pub use panels::is_set_off_by_dimming;

/// Text in a field with less contrast than this is its placeholder.
pub const FAINTEST_VALUE: u8 = 150;
const MOST_ICONS: usize = 300;
/// How much more blue than red a link has.
const LEAST_BLUE: i32 = 40;
const LEAST_FOR_ONE_LETTER: f32 = 0.9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Heading,
    /// Text in a font whose letters all have one width, as in a terminal.
    Code,
    Link,
    Button,
    Field,
    DropDown,
    TickBox {
        is_round: bool,
        is_ticked: bool,
    },
    Icon,
    Panel {
        floats: bool,
        is_modal: bool,
    },
}

/// Something on the screen. All its places are pixels of the picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// It stays the same from frame to frame.
    pub serial: u64,
    pub kind: Kind,
    pub area: Area,
    pub words: Vec<Word>,
    /// That of its text with the ground.
    pub contrast: u8,
}

impl Item {
    fn new(kind: Kind, area: Area) -> Self {
        Self { serial: 0, kind, area, words: Vec::new(), contrast: 0 }
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.words.iter().map(|it| it.text.as_str())).join(" ")
    }

    pub fn is_a_panel(&self) -> bool {
        matches!(self.kind, Kind::Panel { .. })
    }

    pub fn floats(&self) -> bool {
        matches!(self.kind, Kind::Panel { floats: true, .. })
    }

    /// Whether the two are on one line.
    pub fn is_level_with(&self, other: &Self) -> bool {
        self.area.within(other.area).height() * 2 >= self.area.height().min(other.area.height())
    }
}

/// A phrase, with what is known of the ink that it was read from.
pub struct Reading {
    pub phrase: Phrase,
    pub ground: Option<usize>,
    pub contrast: u8,
    /// The ink is one squarish shape, which may as well be an icon.
    pub is_one_shape: bool,
}

/// An item, and the index of the ground that it is drawn on.
type Placed = (Item, Option<usize>);

/// `fields` has the places of the last frame's fields, which stay fields whatever they hold now.
pub fn classify(
    picture: &Picture,
    layout: &Layout,
    readings: Vec<Reading>,
    fields: &[Area],
    scale: Scale,
) -> Vec<Item> {
    let mut placed = texts_and_icons(layout, readings, scale);
    let ground_colour = |ground: Option<usize>| -> Option<Rgb> { ground.map(|at| layout.grounds[at].colour) };
    tick_boxes::join(picture, &mut placed, ground_colour, scale);
    boxes::join(picture, &layout.grounds, &mut placed, fields, scale);
    let mut items = Vec::from_iter(placed.into_iter().map(|it| it.0));
    add_links(picture, &mut items);
    items.extend(panels::around(picture, &layout.grounds, &items, scale));
    items
}

/// Blue text is taken for a link. One that is a part of a sentence becomes an item beside that.
fn add_links(picture: &Picture, items: &mut Vec<Item>) {
    let is_blue = |word: &Word| {
        let area = word.area.within(picture.area());
        let ground = picture.at(area.left, (area.top - 1).max(0));
        let pixels = || {
            (area.top..area.bottom).flat_map(move |y| (area.left..area.right).map(move |x| picture.at(x, y)))
        };
        let strongest = pixels().map(|it| contrast(it, ground)).max().unwrap_or(0);
        let blueness = |[red, green, blue]: Rgb| i32::from(blue) - i32::from(red).max(i32::from(green) - 30);
        let ink =
            Vec::from_iter(pixels().filter(|&it| contrast(it, ground) >= strongest / 4 * 3).map(blueness));
        ink.iter().sum::<i32>() > LEAST_BLUE * ink.len() as i32 && blueness(ground) < LEAST_BLUE
    };
    let mut links = Vec::new();
    for item in items.iter_mut().filter(|it| it.kind == Kind::Text) {
        let are_blue = Vec::from_iter(item.words.iter().map(|it| (it, is_blue(it))));
        for run in are_blue.chunk_by(|a, b| a.1 == b.1).filter(|it| it[0].1) {
            let area = run[0].0.area.union(run[run.len() - 1].0.area);
            match run.len() == item.words.len() {
                true => item.kind = Kind::Link,
                false => links.push(Item {
                    words: run.iter().map(|it| it.0.clone()).collect(),
                    ..Item::new(Kind::Link, area)
                }),
            }
        }
    }
    items.extend(links);
}

fn is_ideographic(letter: char) -> bool {
    letter >= '\u{2e80}'
}

fn texts_and_icons(layout: &Layout, readings: Vec<Reading>, scale: Scale) -> Vec<Placed> {
    let words = || readings.iter().flat_map(|it| &it.phrase.words);
    // The network takes many icons for Chinese characters, but seldom two in a row.
    let has_ideographs =
        words().any(|it| !it.is_doubtful && it.text.chars().filter(|&it| is_ideographic(it)).count() > 1);
    let mut heights = Vec::from_iter(words().filter(|it| it.text.len() > 2).map(|it| it.area.height()));
    heights.sort_unstable();
    let usual = heights.get(heights.len() / 2).copied().unwrap_or(scale.of(14));
    let mut icons =
        Vec::from_iter(layout.icons.iter().map(|it| (Item::new(Kind::Icon, it.area), Some(it.ground))));
    let mut texts = Vec::new();
    for Reading { phrase, ground, contrast, is_one_shape } in readings {
        let is_on_a_key =
            ground.map(|at| &layout.grounds[at]).is_some_and(|it| is_a_key(it, phrase.area(), scale));
        let is_alone = phrase.words.len() == 1;
        let is_an_icon = |word: &Word| {
            let (mut letters, area) = (word.text.chars(), word.area);
            let (Some(letter), None) = (letters.next(), letters.next()) else {
                return is_alone
                    && is_one_shape
                    && (word.probability < LEAST_FOR_ONE_LETTER
                        || !word.text.contains(char::is_alphanumeric));
            };
            let is_known =
                letter.is_ascii() || (letter.is_alphabetic() && (has_ideographs || !is_ideographic(letter)));
            let is_shaped_so = area.width() * 10 <= area.height() * 9 || area.height() < usual;
            match is_alone {
                true if is_on_a_key => word.probability < 0.6 || !(is_known || "×÷−√π±".contains(letter)),
                true => {
                    word.probability < LEAST_FOR_ONE_LETTER
                        || !(is_known && letter.is_alphanumeric() && is_shaped_so)
                }
                false if ".,'`_".contains(letter) => !phrase.is_monospaced,
                false => word.probability < 0.5 || !(is_known || "–—−…€£¥©®°×".contains(letter)),
            }
        };
        let mut words = &phrase.words[..];
        while let Some(word) =
            words.first().filter(|it| is_an_icon(it)).or(words.last().filter(|it| is_an_icon(it)))
        {
            icons.push((Item::new(Kind::Icon, word.area), ground));
            words = if *word == words[0] { &words[1..] } else { &words[..words.len() - 1] };
        }
        let Some(area) = words.iter().map(|it| it.area).reduce(Area::union) else { continue };
        let kind = match phrase.is_monospaced {
            _ if area.height() * 10 >= usual * 15 => Kind::Heading,
            true => Kind::Code,
            false => Kind::Text,
        };
        texts.push((Item { words: words.to_vec(), contrast, ..Item::new(kind, area) }, ground));
    }
    icons.retain(|(it, _)| it.area.width().max(it.area.height()) >= scale.of(7));
    icons.sort_by_key(|(it, _)| std::cmp::Reverse(it.area.pixels().min(i64::from(scale.of(16).pow(2)))));
    texts.extend(icons.into_iter().take(MOST_ICONS));
    texts
}

/// Whether the ground is a small box with this in its middle, as a calculator's key is.
fn is_a_key(ground: &Ground, sign: Area, scale: Scale) -> bool {
    let off_centre = (sign.left + sign.right - ground.area.left - ground.area.right).abs();
    ground.is_a_box
        && ground.area.width().max(ground.area.height()) <= scale.of(120)
        && off_centre <= scale.of(6)
}
