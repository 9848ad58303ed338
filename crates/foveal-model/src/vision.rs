//! How a family of models sees a picture: what its coordinates mean, what size it takes, and at what cost.

use foveal_core::geometry::Size;
use foveal_vision::{fit, fit_to_tokens};
use serde::{Deserialize, Serialize};

use crate::api::Api;

/// With fewer tokens for a picture, a Qwen model cannot point.
const LEAST_QWEN_PATCHES: f64 = 1024.0;
const PATCH: u32 = 28;
const MOST_RESIZED_PIXELS: f64 = 12_845_056.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Coords {
    /// 0 to 1000 across the picture
    Norm,
    /// Pixels of the picture
    Image,
    /// Pixels of the picture once its sides are rounded to multiples of 28
    Resized,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ModelFamily {
    Qwen2,
    Qwen25,
    Qwen3,
    UiTars1,
    UiTars15,
    Gemini,
    Claude { edge: u32, tokens: u32 },
    OpenAi,
    Unknown,
}

impl ModelFamily {
    fn of(name: &str) -> Self {
        let name = name.to_lowercase();
        // Hubs, servers and file names each punctuate a name in their own way.
        let bare: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        let is_openai = |word: &str| matches!(word, "gpt" | "chatgpt" | "o1" | "o3" | "o4");
        let after = |mark: &str| bare.split_once(mark).map(|(_, rest)| rest);
        if let Some(rest) = after("uitars") {
            if rest.starts_with("15") { Self::UiTars15 } else { Self::UiTars1 }
        } else if bare.contains("qwen25vl") {
            Self::Qwen25
        } else if bare.contains("qwen2vl") {
            Self::Qwen2
        } else if bare.contains("qwen3") {
            Self::Qwen3
        } else if bare.contains("gemini") {
            Self::Gemini
        } else if let Some((_, rest)) = name.split_once("claude") {
            match version(rest) >= (4, 7) {
                true => Self::Claude { edge: 2576, tokens: 4784 },
                false => Self::Claude { edge: 1568, tokens: 1568 },
            }
        } else if name.split(|c: char| !c.is_ascii_alphanumeric()).any(is_openai) {
            Self::OpenAi
        } else {
            Self::Unknown
        }
    }
}

/// Returns the first short number in a name and the one right after it. A longer number is a date.
pub(crate) fn version(name: &str) -> (u32, u32) {
    let number = |word: &str| word.parse().ok().filter(|_| word.len() <= 2);
    let mut numbers =
        name.split(|c: char| !c.is_ascii_alphanumeric()).map(number).skip_while(Option::is_none);
    (numbers.next().flatten().unwrap_or(0), numbers.next().flatten().unwrap_or(0))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct VisionProfile {
    pub coords: Coords,
    family: ModelFamily,
    is_given: bool,
}

impl VisionProfile {
    pub fn of(model_name: &str, coords: Option<Coords>) -> Self {
        let family = ModelFamily::of(model_name);
        let preset = match family {
            ModelFamily::Qwen25 | ModelFamily::UiTars15 => Coords::Resized,
            ModelFamily::Claude { .. } | ModelFamily::OpenAi => Coords::Image,
            ModelFamily::Qwen2
            | ModelFamily::Qwen3
            | ModelFamily::UiTars1
            | ModelFamily::Gemini
            | ModelFamily::Unknown => Coords::Norm,
        };
        Self { coords: coords.unwrap_or(preset), family, is_given: coords.is_some() }
    }

    /// Whether the user chose `coords`.
    pub fn is_given(&self) -> bool {
        self.is_given
    }

    pub(crate) fn vendors_api(&self) -> Option<Api> {
        match self.family {
            ModelFamily::Claude { .. } => Some(Api::Anthropic),
            ModelFamily::OpenAi => Some(Api::Responses),
            ModelFamily::Gemini => Some(Api::Gemini),
            _ => None,
        }
    }

    /// Whether a `point` is [y, x].
    pub fn writes_y_first(&self) -> bool {
        self.family == ModelFamily::Gemini
    }

    /// Returns the smallest size of this shape in which the model can point, if its family has one. Its sides are
    /// whole patches, so that no server resizes it again.
    pub fn for_pointing(&self, size: Size) -> Option<Size> {
        let patch = match self.family {
            ModelFamily::Qwen2 | ModelFamily::Qwen25 => PATCH,
            ModelFamily::Qwen3 => 32,
            _ => return None,
        };
        let shape = f64::from(size.width.max(1)) / f64::from(size.height.max(1));
        let [width, height] =
            [shape, 1.0 / shape].map(|it| (LEAST_QWEN_PATCHES * it).sqrt().ceil() as u32 * patch);
        Some(Size { width, height })
    }

    /// Returns the size to which a picture must grow for the model to point in it, which may be its own.
    pub fn enlarged(&self, size: Size) -> Size {
        let area = |it: Size| u64::from(it.width) * u64::from(it.height);
        self.for_pointing(size).filter(|&it| area(it) > area(size)).unwrap_or(size)
    }

    /// Returns the size to shrink a picture to, so that the service does not do so silently. It never enlarges.
    pub fn largest(&self, size: Size) -> Size {
        match self.family {
            ModelFamily::Claude { edge, tokens } => fit_to_tokens(size, edge, tokens),
            // `detail: high` leaves a picture within these sizes as it is.
            ModelFamily::OpenAi if size.width >= size.height => fit(size, Size { width: 2048, height: 768 }),
            ModelFamily::OpenAi => fit(size, Size { width: 768, height: 2048 }),
            _ => size,
        }
    }

    /// Returns the range of the model's coordinates across a picture that was sent at this size.
    pub fn extent(&self, size: Size) -> [f64; 2] {
        let Size { width, height } = match self.coords {
            Coords::Norm => Size { width: 1000, height: 1000 },
            Coords::Image => size,
            Coords::Resized => self.smart_resize(size),
        };
        [width.into(), height.into()]
    }

    /// Estimates the tokens that a picture of this size costs.
    pub fn tokens(&self, size: Size) -> u32 {
        let size = self.largest(size);
        match self.family {
            ModelFamily::Claude { .. } => patches(size, PATCH),
            ModelFamily::OpenAi => patches(size, 32).max(85 + 170 * patches(size, 512)),
            // Gemini 3 charges a flat price, and earlier ones by the tile.
            ModelFamily::Gemini => patches(size, 768).saturating_mul(258).max(1120),
            ModelFamily::Qwen3 => patches(size, 32),
            _ => patches(self.smart_resize(size), PATCH),
        }
    }

    fn smart_resize(&self, size: Size) -> Size {
        let is_ui_tars = matches!(self.family, ModelFamily::UiTars1 | ModelFamily::UiTars15);
        let least = if is_ui_tars { 78_400.0 } else { 3136.0 };
        let (width, height) = (f64::from(size.width.max(1)), f64::from(size.height.max(1)));
        let scaled = |scale: f64, round: fn(f64) -> f64| {
            [width, height].map(|side| round(side * scale / f64::from(PATCH)).max(1.0) * f64::from(PATCH))
        };
        let to_area = |area: f64| (area / (width * height)).sqrt();
        let [width, height] = match scaled(1.0, f64::round_ties_even) {
            [w, h] if w * h > MOST_RESIZED_PIXELS => scaled(to_area(MOST_RESIZED_PIXELS), f64::floor),
            [w, h] if w * h < least => scaled(to_area(least), f64::ceil),
            rounded => rounded,
        };
        Size { width: width as u32, height: height as u32 }
    }
}

fn patches(size: Size, side: u32) -> u32 {
    size.width.div_ceil(side).saturating_mul(size.height.div_ceil(side))
}
