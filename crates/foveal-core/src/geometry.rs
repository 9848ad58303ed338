//! Points, sizes and rectangles in surface units.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// A point on the surface: CSS pixels of the viewport in a browser.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// Rounds to one decimal place, as replies do.
    pub fn shown(self) -> [f64; 2] {
        [self.x, self.y].map(|at| (at * 10.0).round() / 10.0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    fn between(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self::new(left, top, right - left, bottom - top)
    }

    pub fn right(&self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.y + self.height
    }

    /// Whether it has no area, which includes a negative or NaN side.
    pub fn is_empty(&self) -> bool {
        !(self.width > 0.0 && self.height > 0.0)
    }

    pub fn area(&self) -> f64 {
        if self.is_empty() { 0.0 } else { self.width * self.height }
    }

    pub fn center(&self) -> Point {
        Point { x: self.x + self.width / 2.0, y: self.y + self.height / 2.0 }
    }

    pub fn contains(&self, point: Point) -> bool {
        point.x >= self.x && point.x < self.right() && point.y >= self.y && point.y < self.bottom()
    }

    /// Whether `other` lies inside, give or take rounding.
    pub fn encloses(&self, other: &Rect) -> bool {
        const SLACK: f64 = 0.51;
        other.x >= self.x - SLACK
            && other.y >= self.y - SLACK
            && other.right() <= self.right() + SLACK
            && other.bottom() <= self.bottom() + SLACK
    }

    pub fn intersection(&self, other: &Rect) -> Option<Rect> {
        let shared = Self::between(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (!self.is_empty() && !other.is_empty() && !shared.is_empty()).then_some(shared)
    }

    pub fn union(&self, other: &Rect) -> Rect {
        Self::between(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// The smallest rectangle around all of `rects`.
    pub fn around(rects: impl IntoIterator<Item = Rect>) -> Option<Rect> {
        rects.into_iter().reduce(|all, next| all.union(&next))
    }

    pub fn padded(&self, by: f64) -> Rect {
        Self::between(self.x - by, self.y - by, self.right() + by, self.bottom() + by)
    }

    pub fn moved(&self, dx: f64, dy: f64) -> Rect {
        Self::new(self.x + dx, self.y + dy, self.width, self.height)
    }

    pub fn scaled(&self, by: f64) -> Rect {
        Self::new(self.x * by, self.y * by, self.width * by, self.height * by)
    }

    /// The share of `whole` that this rectangle covers, from 0 to 1.
    pub fn share_of(&self, whole: &Rect) -> f64 {
        self.intersection(whole).map_or(0.0, |shared| shared.area() / whole.area())
    }

    /// The distance between the nearest edges; 0 when they touch or overlap.
    pub fn gap_to(&self, other: &Rect) -> f64 {
        let across = (other.x - self.right()).max(self.x - other.right()).max(0.0);
        let down = (other.y - self.bottom()).max(self.y - other.bottom()).max(0.0);
        across.hypot(down)
    }

    /// Expands it to whole units.
    pub fn snapped_out(&self) -> Rect {
        Self::between(self.x.floor(), self.y.floor(), self.right().ceil(), self.bottom().ceil())
    }

    /// Rounds it to `[x, y, width, height]`, as replies show it.
    pub fn rounded(&self) -> [i64; 4] {
        <[f64; 4]>::from(*self).map(|side| side.round() as i64)
    }
}

impl From<[f64; 4]> for Rect {
    fn from([x, y, width, height]: [f64; 4]) -> Self {
        Self { x, y, width, height }
    }
}

impl From<Rect> for [f64; 4] {
    fn from(rect: Rect) -> Self {
        [rect.x, rect.y, rect.width, rect.height]
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, width, height] = self.rounded();
        write!(f, "{x},{y},{width},{height}")
    }
}

impl FromStr for Rect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text)
            .map(Rect::from)
            .ok_or_else(|| "expected X,Y,WIDTH,HEIGHT, such as 100,50,400,300".into())
    }
}

impl From<Point> for [f64; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

impl FromStr for Point {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers::<2>(text).map(Self::from).ok_or_else(|| "expected X,Y, such as 120,88".into())
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let parsed = text.split(',').map(|part| part.trim().parse().ok().filter(|n: &f64| n.is_finite()));
    parsed.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// A size in whole pixels, written `WIDTHxHEIGHT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(try_from = "String", into = "String")]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |part: &str| part.trim().parse().ok().filter(|&pixels: &u32| pixels > 0);
        text.split_once(['x', 'X', '×', ','])
            .and_then(|(width, height)| Some(Size { width: side(width)?, height: side(height)? }))
            .ok_or_else(|| "expected WIDTHxHEIGHT in pixels, such as 1280x720".into())
    }
}
