//! Writes what a vendor's call is answered with.

use std::cmp::Reverse;
use std::collections::HashSet;

use foveal_core::error::{Error, Result};
use foveal_core::geometry::{Rect, Size};
use foveal_core::reply_text;
use foveal_model::{Api, Image, Part, ToolCall};
use foveal_protocol::command::{Command, Output, Screenshot};
use foveal_protocol::reply::Reply;
use foveal_vision::fit;
use serde_json::{Value, json};

use super::steps::invalid;
use crate::executor::{Executor, PointMapper};
use crate::observer::{resized, take_file};
use crate::prompt::tokens;
use crate::session::RunSession;

/// In tokens.
const LONGEST_RESULT: u64 = 12_000;
const MOST_MATCHES: usize = 20;
const MOST_ZOOM: f64 = 4.0;

/// Anthropic's models are trained on these very words.
pub fn not_executed(api: Api, is_for_a_browser: bool) -> &'static str {
    match api == Api::Anthropic && !is_for_a_browser {
        true => "Not executed: an earlier computer action in this turn failed.",
        false => "Not executed: an earlier action in this turn failed.",
    }
}

/// Records a call that could not be made into steps, and returns the text of its result.
pub fn refuse(executor: &mut Executor, call: &ToolCall, fault: Error) -> String {
    refuse_steps(executor, vec![json!({&call.name: {}})], fault)
}

/// Records steps of which none ran, since one was faulty, and returns the text of their result.
pub fn refuse_steps(executor: &mut Executor, steps: Vec<Value>, fault: Error) -> String {
    let text = format!("Nothing was done: {}; {}", fault.message, fault.hint);
    let result = json!(Reply::from(fault));
    executor.turn.results.extend(vec![result; steps.len()]);
    executor.turn.actions.extend(steps);
    text
}

/// Describes the results of a call that had `count` steps.
pub fn describe(results: &[Value], count: usize, has_refs: bool) -> String {
    let mut text = String::from_iter(results.iter().map(reply_text::document));
    if results.len() < count {
        text += "The actions after that one were not run.\n";
    }
    match (text.is_empty(), has_refs) {
        (true, _) => "ok".into(),
        (_, true) => with_refs(&text),
        (_, false) => text,
    }
}

/// Writes each id as the browser toolset has it. An outline escapes whatever else looks like one.
fn with_refs(text: &str) -> String {
    let mut pieces = text.split('[');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, rest| {
        let is_an_id =
            !text.ends_with('\\') && rest.split_once(']').is_some_and(|it| it.0.parse::<u64>().is_ok());
        text + if is_an_id { "[ref_" } else { "[" } + rest
    })
}

pub fn within_limit(text: &str) -> String {
    tokens::first_lines(text, LONGEST_RESULT)
}

/// Returns the lines of an outline that share the most words with a description.
pub fn best_lines(outline: &str, query: &str) -> String {
    let words = |text: &str| -> HashSet<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let wanted = words(query);
    let lines = outline.lines().skip(1).filter(|it| it.contains("[ref_"));
    let mut ranked = Vec::from_iter(
        lines.map(|line| (words(line).intersection(&wanted).count(), line.trim())).filter(|it| it.0 > 0),
    );
    ranked.sort_by_key(|it| Reverse(it.0));
    match Vec::from_iter(ranked.iter().take(MOST_MATCHES).map(|it| it.1)).join("\n") {
        none if none.is_empty() => "Nothing on the page has any of those words. Use read_page.".into(),
        lines => lines,
    }
}

/// Takes a picture of the size of the turn's, or of a region of that one, enlarged to fit that size.
pub async fn picture(session: &RunSession, mapper: &PointMapper, region: Option<[f64; 4]>) -> Result<Part> {
    let shown = mapper.picture.as_ref().ok_or_else(|| invalid("there is nothing to see"))?;
    let size = Size { width: shown.width, height: shown.height };
    let mut screenshot =
        Screenshot { output: Output { size: Some(size), ..Output::default() }, ..Screenshot::default() };
    let mut growth = 1.0;
    if let Some([left, top, right, bottom]) = region {
        let [across, down] = [size.width, size.height].map(f64::from);
        if !(0.0 <= left && left < right && right <= across && 0.0 <= top && top < bottom && bottom <= down) {
            return Err(invalid(format!("the region is empty, or not within the screenshot of {size}")));
        }
        let [x, y, width, _] = shown.clip.map(|it| it as f64);
        let scale = width / across;
        screenshot.clip = Some(Rect::new(
            x + left * scale,
            y + top * scale,
            (right - left) * scale,
            (bottom - top) * scale,
        ));
        growth = (across / (right - left)).min(down / (bottom - top));
        screenshot.output.zoom = session.is_a_page.then_some(growth.min(MOST_ZOOM));
    }
    let reply = session.send(Command::Screenshot(screenshot)).await?;
    let image = reply.image().ok_or_else(|| invalid("there is nothing to see"))?;
    let (png, taken) = (take_file(image)?, Size { width: image.width, height: image.height });
    let grown = |side: u32| (f64::from(side) * growth) as u32;
    let wanted = fit(Size { width: grown(taken.width), height: grown(taken.height) }, size);
    Ok(Part::Image(Image::new(if wanted == taken { png } else { resized(&png, wanted)? })))
}
