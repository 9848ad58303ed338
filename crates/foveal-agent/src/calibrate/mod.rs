//! Finds out what a model's coordinates mean, by asking it for targets whose places are known.

mod conclusion;
mod fit;
mod reading;
mod target;

use std::path::PathBuf;

use foveal_core::error::{Error, Result};
use foveal_core::text::{excerpt, one_line};
use foveal_model::{Delta, End, Image, Log, Message, Model, Part, Request};

pub use conclusion::Calibration;
pub use reading::read_point;

use crate::reply::with_y_first;
use fit::TargetAnswer;
use target::Target;

/// It names no size, range or order: the model is to answer in the way that it was trained to.
const QUESTION: &str =
    "Where is the red square in this picture? Give the coordinates to click on its centre, and nothing else.";

#[derive(Debug, Clone, clap::Args)]
#[group(id = "calibration")]
pub struct Options {
    /// How many pictures to show, with one request each
    #[arg(long, value_name = "N", default_value_t = 9, value_parser = clap::value_parser!(u32).range(3..=100))]
    pub targets: u32,
    /// A folder to keep the pictures in
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

/// Calibrates a model. One that cannot point gives `ok: false`; an error means that it could not be asked.
pub async fn calibrate(model: &Model, options: &Options, notify: Log<'_>) -> Result<Calibration> {
    let mut trials = Vec::new();
    for number in 1..=options.targets {
        let target = Target::nth(number);
        let png = target
            .picture()
            .resized(model.vision().enlarged(target.size))
            .to_png()
            .map_err(|error| Error::io("draw a target", error))?;
        if let Some(folder) = &options.out {
            foveal_os::write_whole(&folder.join(format!("target_{number:02}.png")), &png)?;
        }
        let parts = vec![Part::Image(Image::new(png)), Part::Text(QUESTION.into())];
        let request = Request { messages: vec![Message::User(parts)], ..Request::default() };
        let mut on_delta = |delta| {
            if let Delta::Retry { reason, .. } = delta {
                notify(&format!("{reason}; trying again"));
            }
        };
        let answer = model.ask(&request, &mut on_delta).await?;
        let answer = if model.vision().writes_y_first() { with_y_first(&answer) } else { answer };
        let said = answer.calls.first().map_or(&answer.text, |call| &call.arguments);
        // The last number of a reply that was cut off may have lost digits.
        let is_whole = answer.end == End::Complete;
        let ([x, y], size) = (target.centre, target.size);
        notify(&format!(
            "Target {number} of {}, at {x}, {y} in {}x{}: {}{}",
            options.targets,
            size.width,
            size.height,
            excerpt(&one_line(said)),
            if is_whole { "" } else { " (unfinished)" },
        ));
        trials.push(TargetAnswer { target, answer: read_point(said).filter(|_| is_whole), is_whole });
    }
    Ok(Calibration { pictures: options.out.clone(), ..conclusion::of(model.name(), &trials) })
}
