//! Parsers, with help, for the flags whose value is one of core's enums.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use foveal_core::frame::Space;
use foveal_core::image_format::ImageFormat;
use foveal_core::render::Format;
use foveal_core::surface::{Button, ConsoleLevel, OcrMode};

pub fn format() -> impl TypedValueParser<Value = Format> {
    one_of([
        (PossibleValue::new("text").help("An outline, for a model to read"), Format::Text),
        (PossibleValue::new("json").help("Full objects, on one line"), Format::Json),
        (PossibleValue::new("yaml").help("The same data as JSON"), Format::Yaml),
    ])
}

pub fn console_level() -> impl TypedValueParser<Value = ConsoleLevel> {
    one_of([
        ("debug".into(), ConsoleLevel::Debug),
        (PossibleValue::new("info").alias("log"), ConsoleLevel::Info),
        (PossibleValue::new("warning").alias("warn"), ConsoleLevel::Warning),
        ("error".into(), ConsoleLevel::Error),
    ])
}

pub fn ocr_mode() -> impl TypedValueParser<Value = OcrMode> {
    one_of([
        (PossibleValue::new("auto").help("Where there is no tree, as on a canvas"), OcrMode::Auto),
        (PossibleValue::new("always").help("In images too"), OcrMode::Always),
        ("never".into(), OcrMode::Never),
    ])
}

pub fn space() -> impl TypedValueParser<Value = Space> {
    one_of([
        (PossibleValue::new("surface").help("CSS pixels of the viewport, the unit of `b`"), Space::Surface),
        (PossibleValue::new("image").help("Pixels of the last picture"), Space::Image),
        (PossibleValue::new("norm").help("0 to 1000 across the last picture"), Space::Norm),
    ])
}

pub fn button() -> impl TypedValueParser<Value = Button> {
    one_of([
        ("left".into(), Button::Left),
        ("right".into(), Button::Right),
        ("middle".into(), Button::Middle),
    ])
}

pub fn image_format() -> impl TypedValueParser<Value = ImageFormat> {
    one_of([("png".into(), ImageFormat::Png), (PossibleValue::new("jpeg").alias("jpg"), ImageFormat::Jpeg)])
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(PossibleValue, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name.clone())).try_map(move |given| {
        let choice = choices.iter().find(|(name, _)| name.matches(&given, false));
        choice.map(|(_, value)| *value).ok_or("no such choice")
    })
}
