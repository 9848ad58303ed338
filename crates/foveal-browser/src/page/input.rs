//! Acts on a page: hit testing through frames, the mouse, keys, lists, uploads and the user's scripts.

use std::path::PathBuf;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::invisible::without_invisible;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::{Delivery, Gesture, HitTest, Intent};
use foveal_core::text::shortened;
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tab::Tab;
use super::world::{CallError, LocalId, World};
use crate::RemoteHost;
use crate::cdp::{Evaluated, FileInput, RemoteValue};

/// Longer text is inserted whole, as a paste would be.
const MOST_KEYSTROKES: usize = 400;
const LARGEST_RESULT: usize = 8 << 20;
/// Where to scroll an element to, in turn, when it is out of view or under a sticky bar.
const SCROLLS: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];
/// How many points to find in a frame, since the documents around it may cover some.
const POINTS_IN_A_FRAME: usize = 25;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum FrameHitTest {
    Points(Vec<Point>),
    Covered(Cover),
    Moving,
    OutOfView,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cover {
    by: Option<LocalId>,
    description: String,
    in_motion: bool,
    /// No scrolling would get the element out from under it.
    is_large: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum GuardOutcome {
    Delivered,
    Lost,
    Detached,
    Withheld(String),
}

/// A file chooser that the page has opened, and that foveal has kept from appearing.
pub struct FileChooser {
    pub input: FileInput,
    pub takes_many: bool,
    pub is_unreported: bool,
}

impl Tab {
    pub async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest> {
        let path = self.path_to(id)?;
        let wanted = if path.len() > 1 { POINTS_IN_A_FRAME } else { 1 };
        let mut outcome = HitTest::OutOfReach;
        for scroll in SCROLLS {
            let mut world: &World = &path[0].0;
            let args = json!([path[0].1, intent, scroll, wanted, crop.filter(|_| path.len() == 1)]);
            let mut aimed = self.call(world, "aim", args).await?;
            for (outer, frame_element) in &path[1..] {
                let FrameHitTest::Points(points) = aimed else { break };
                world = outer;
                let args = json!([frame_element, points, scroll.is_some()]);
                aimed = self.call(world, "aimThroughFrame", args).await?;
            }
            match aimed {
                FrameHitTest::Points(points) => {
                    let allowed =
                        points.into_iter().find(|&point| crop.is_none_or(|crop| crop.contains(point)));
                    return Ok(allowed.map_or(outcome, HitTest::At));
                }
                FrameHitTest::Moving => return Ok(HitTest::Moving),
                FrameHitTest::OutOfView => {}
                FrameHitTest::Covered(Cover { by, description, in_motion, is_large }) => {
                    let description = without_invisible(&description).into_owned();
                    outcome =
                        HitTest::Covered { by: by.and_then(|by| world.global(by)), description, in_motion };
                    if is_large || in_motion {
                        break;
                    }
                }
            }
        }
        Ok(outcome)
    }

    pub async fn point(
        &self,
        at: Point,
        gesture: &Gesture,
        meant_for: Option<ElementId>,
    ) -> Result<Delivery> {
        let guarded = meant_for.filter(|_| matches!(gesture, Gesture::Click { .. } | Gesture::DragStart));
        if let Some(id) = guarded {
            self.call_on::<()>(id, "startGuard", json!([])).await?;
        }
        let guard = guarded.map(|id| self.path_to(id)).transpose()?;
        // Input is measured from what a pinch has left in view, not from the page's own viewport.
        let is_pinch_zoomed = self.state().is_pinch_zoomed;
        let origin = if is_pinch_zoomed { self.view().await?.viewport } else { Rect::default() };
        let at = Point { x: at.x - origin.x, y: at.y - origin.y };
        {
            let mut state = self.state();
            state.requests.note_input();
            state.button_down_at = matches!(gesture, Gesture::DragStart | Gesture::DragMove).then_some(at);
        }
        self.session.point(at, gesture).await?;
        let Some(path) = guard else { return Ok(Delivery::Delivered) };
        match self.call(&path[0].0, "stopGuard", json!([])).await {
            // Only the press itself can have replaced the document so soon.
            Ok(GuardOutcome::Delivered) | Err(CallError::Replaced) => Ok(Delivery::Delivered),
            Ok(GuardOutcome::Detached) => Ok(Delivery::Detached),
            Ok(GuardOutcome::Lost) => Ok(Delivery::Lost),
            Ok(GuardOutcome::Withheld(description)) => {
                Ok(Delivery::Withheld { description: without_invisible(&description).into_owned() })
            }
            Err(error) => Err(error.into()),
        }
    }

    pub async fn press(&self, chord: &Chord) -> Result<()> {
        self.state().requests.note_input();
        Ok(self.session.press(chord).await?)
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.state().requests.note_input();
        Ok(self.session.insert_text(text).await?)
    }

    async fn focus_is_in_an_editor(&self) -> bool {
        let frames = self.state().frames.clone();
        for frame in frames.iter().filter(|frame| frame.in_view) {
            if matches!(self.call(&frame.world, "isEditing", json!([])).await, Ok(true)) {
                return true;
            }
        }
        false
    }

    pub async fn type_text(&self, text: &str) -> Result<()> {
        let mut rest = text;
        // The last character is always a key, for pages that listen for nothing else.
        if let Some((last, _)) =
            text.char_indices().next_back().filter(|_| text.chars().count() > MOST_KEYSTROKES)
        {
            self.insert_text(&text[..last]).await?;
            rest = &text[last..];
        }
        // Enter and Tab would submit or leave the field, and an emoji is more than one key can carry.
        let is_a_key = |c: char| !c.is_control() && c.len_utf16() == 1;
        // An editor loses an inserted line break. Shift+Enter makes one there, and sends no message.
        let in_an_editor = rest.contains('\n') && self.focus_is_in_an_editor().await;
        for c in rest.chars() {
            if c == '\n' && in_an_editor {
                self.press(&Chord { modifiers: vec![Modifier::Shift], key: Key::Enter }).await?
            } else if is_a_key(c) {
                self.press(&Key::Char(c).into()).await?
            } else {
                self.insert_text(&c.to_string()).await?
            }
        }
        Ok(())
    }

    pub async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()> {
        // On macOS an arrow key opens the list instead.
        if let (&[position], false) = (positions, cfg!(target_os = "macos"))
            && let Some(is_down) =
                self.call_on::<Option<bool>>(id, "selectNeighbourOf", json!([position])).await?
        {
            self.press(&if is_down { Key::ArrowDown } else { Key::ArrowUp }.into()).await?;
            // The change may well have replaced the list, or the page.
            return self.call_on(id, "chooseIfKeyWasIgnored", json!([position])).await.or(Ok(()));
        }
        self.call_on(id, "choose", json!([positions])).await
    }

    /// Intercepts choosers. It is on only during an action, so that a person still gets the real chooser.
    pub fn intercept_file_choosers(&self, enabled: bool) {
        for session in self.sessions() {
            self.connection.session(&session).intercept_file_choosers(enabled);
        }
    }

    pub async fn upload(
        &self,
        field: Option<ElementId>,
        files: &[PathBuf],
        remote_host: Option<&dyn RemoteHost>,
    ) -> Result<bool> {
        let waiting = self.state().chooser.take();
        let chooser = match field {
            Some(id) => self.chooser_for(id).await?,
            None => waiting,
        };
        let Some(FileChooser { input, takes_many, .. }) = chooser else { return Ok(false) };
        if files.len() > 1 && !takes_many {
            let message = format!("the field takes one file, and {} were given", files.len());
            return Err(Error::bad_input(message, "give one"));
        }
        let files = match remote_host {
            Some(host) => try_join_all(files.iter().map(|file| host.upload(file))).await?,
            None => files.to_vec(),
        };
        self.state().requests.note_input();
        input.set_files(&files).await?;
        Ok(true)
    }

    async fn chooser_for(&self, id: ElementId) -> Result<Option<FileChooser>> {
        let Some(takes_many) = self.call_on(id, "takesManyFiles", json!([])).await? else { return Ok(None) };
        let (world, local) = self.path_to(id)?.swap_remove(0);
        let element = self.element_handle(&world, local).await?;
        let input = world.context.session.file_input(&element);
        Ok(Some(FileChooser { input, takes_many, is_unreported: false }))
    }

    pub async fn evaluate(&self, script: &str) -> Result<Value> {
        let script = script.trim();
        let mut outcome = None;
        // As a console does: braces are an object if they can be, and `return` is allowed.
        if script.starts_with('{') && script.ends_with('}') {
            outcome = Some(self.run_script(&format!("({script}\n)")).await?)
                .filter(|it| !it.failed_to_compile("SyntaxError"));
        }
        let mut outcome = match outcome {
            Some(outcome) => outcome,
            None => self.run_script(script).await?,
        };
        if outcome.failed_to_compile("SyntaxError: Illegal return") {
            outcome = self.run_script(&format!("(async () => {{{script}\n}})()")).await?;
        }
        let value = self.export(outcome).await;
        self.session.release_user_objects();
        value
    }

    async fn run_script(&self, script: &str) -> Result<Evaluated> {
        self.state().requests.note_input();
        Ok(self.session.run_user_script(script).await.map_err(|it| self.classify(it))?)
    }

    async fn export(&self, outcome: Evaluated) -> Result<Value> {
        let result = result_or_error(outcome)?;
        if !result.is_object() {
            // NaN, Infinity and big integers have no JSON value, only a description.
            check_size(result.value.as_ref().and_then(Value::as_str).unwrap_or_default())?;
            return Ok(result.value.or(result.description.map(Value::from)).unwrap_or_default());
        }
        let exported = self.session.export(&result).await;
        let exported = result_or_error(exported.map_err(|it| self.classify(it))?)?.value.unwrap_or_default();
        let json = exported.as_str().unwrap_or("null");
        check_size(json)?;
        crate::json::parse(json).map_err(|error| {
            Error::new(Code::TooLarge, format!("the result cannot be returned: {error}"))
                .hint("return a flatter value")
        })
    }
}

fn result_or_error(outcome: Evaluated) -> Result<RemoteValue> {
    outcome.into_result().map_err(|message| {
        Error::new(Code::ScriptError, format!("the script threw {}", shortened(&message, 500)))
            .hint("mend the script; it runs in the page's own world, and its last value is the result")
    })
}

fn check_size(result: &str) -> Result<()> {
    if result.len() <= LARGEST_RESULT {
        return Ok(());
    }
    let message = format!("the result is {} bytes long", result.len());
    Err(Error::new(Code::TooLarge, message).hint(format!("return at most {LARGEST_RESULT} bytes")))
}
