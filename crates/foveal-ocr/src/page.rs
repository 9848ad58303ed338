//! Reads the text of a photographed or scanned page.

use foveal_core::error::Result;
use foveal_vision::{Area, Picture};

use crate::model::{FoundLine, Model, ModelFiles};
use crate::text::{self, Phrase};

/// A page's print is small, so its lines are looked for in more pixels than those of a photograph on a screen.
const DETECTION_PIXELS: f64 = 1_200_000.0;

/// The network marks less than the letters' tops and tails.
const ROOM_FOR_LETTERS: f64 = 1.15;
/// With more of its words than this in doubt, the page is.
const MOST_IN_DOUBT: f64 = 0.25;

pub struct PageText {
    /// The lines from the top down, with an empty one between paragraphs.
    pub text: String,
    pub is_doubtful: bool,
}

pub fn read_page(picture: &Picture, files: ModelFiles) -> Result<PageText> {
    let model = Model::new(files);
    let mut lines = model.detector()?.lines_in(picture, 1.0, DETECTION_PIXELS)?;
    lines.sort_by_key(|it| it.area.width());
    // The longest line shows best how the page is tilted.
    let tilt = lines.last().map_or(0.0, |it| it.slope);
    let mut phrases =
        text::in_lines(lines.iter().filter_map(|it| straightened(picture, it, tilt)).collect(), &model)?;
    let words = || phrases.iter().flat_map(|it| &it.words);
    let in_doubt = words().filter(|it| it.is_doubtful).count() + lines.len() - phrases.len();
    let is_doubtful = in_doubt as f64 > MOST_IN_DOUBT * words().count() as f64;
    phrases.sort_by_key(|it| it.area().top + it.area().bottom);
    let is_on_one_line = |a: &Phrase, b: &Phrase| {
        let (a, b) = (a.area(), b.area());
        (a.bottom - b.top) * 2 > a.height().min(b.height())
            && (a.right <= b.left + b.height() || b.right <= a.left + a.height())
    };
    let (mut page, mut last_bottom) = (String::new(), None);
    for line in phrases.chunk_by_mut(is_on_one_line) {
        line.sort_by_key(|it| it.area().left);
        let area = line[0].area();
        page +=
            last_bottom.map_or(
                "",
                |bottom: i32| if (area.top - bottom) * 3 > area.height() * 2 { "\n\n" } else { "\n" },
            );
        page += &Vec::from_iter(line.iter().flat_map(|it| &it.words).map(|it| it.text.as_str())).join(" ");
        last_bottom = Some(area.bottom);
    }
    Ok(PageText { text: page, is_doubtful })
}

/// Returns where the line would be on an upright page, and its picture with the tilt taken out.
fn straightened(picture: &Picture, line: &FoundLine, tilt: f64) -> Option<(Area, Picture)> {
    let FoundLine { area, .. } = *line;
    let height = (line.height * ROOM_FOR_LETTERS).ceil() as i32;
    let slope = if area.width() > 4 * height { line.slope } else { tilt };
    let [middle_x, middle_y] = [area.left + area.right, area.top + area.bottom].map(|it| f64::from(it) / 2.0);
    let pixel = |x: i32, row: i32| {
        let y = middle_y + slope * (f64::from(x) - middle_x) + f64::from(row - height / 2);
        let [above, below] =
            [y.floor(), y.ceil()].map(|y| picture.at(x, (y as i32).clamp(0, picture.height() as i32 - 1)));
        [0, 1, 2].map(|at| {
            (f64::from(above[at]) + (y - y.floor()) * (f64::from(below[at]) - f64::from(above[at]))) as u8
        })
    };
    let pixels = (0..height)
        .flat_map(|row| (area.left..area.right).map(move |x| (x, row)))
        .map(|(x, row)| pixel(x, row));
    let place = Area::new(area.left, (middle_y - tilt * middle_x) as i32 - height / 2, area.width(), height);
    Some((place, Picture::from_pixels(area.width() as u32, height as u32, pixels)?))
}
