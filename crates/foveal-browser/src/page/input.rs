//! Acts on a page: hit testing through frames, the mouse, keys, lists and the user's scripts.

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::invisible::without_invisible;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::{Delivery, Gesture, HitTest, Intent};
use foveal_core::text::shortened;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tab::Tab;
use super::world::{CallError, LocalId, World};
use crate::cdp::{Evaluated, RemoteValue};

const LARGEST_RESULT: usize = 8 << 20;
/// Where to scroll an element to, in turn, when it is out of view or under a sticky bar.
const SCROLLS: [Option<&str>; 5] = [None, Some("center"), Some("end"), Some("start"), Some("clear")];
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
        let at = self.input_point(at).await?;
        {
            let mut state = self.state();
            state.requests.note_input();
            state.button_down_at = matches!(gesture, Gesture::DragStart | Gesture::DragMove).then_some(at);
        }
        let held_keys = self.state().held_keys.clone();
        let scale = self.scale_lock.lock().await;
        self.session.point(at, gesture, &held_keys, self.has_touch()).await?;
        drop(scale);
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

    pub fn has_touch(&self) -> bool {
        self.tabs().is_ok_and(|tabs| tabs.shared().settings.emulation.device.is_some())
    }

    /// Input is measured from what a pinch has left in view, not from the page's own viewport.
    pub async fn input_point(&self, at: Point) -> Result<Point> {
        let is_pinch_zoomed = self.state().is_pinch_zoomed;
        let origin = if is_pinch_zoomed { self.view().await?.viewport } else { Rect::default() };
        Ok(Point { x: at.x - origin.x, y: at.y - origin.y })
    }

    pub async fn press(&self, chord: &Chord) -> Result<()> {
        self.state().requests.note_input();
        Ok(self.session.press(chord).await?)
    }

    pub async fn hold_keys(&self, keys: &[Modifier]) -> Result<()> {
        let held = std::mem::replace(&mut self.state().held_keys, keys.to_vec());
        Ok(self.session.change_held_keys(&held, keys).await?)
    }

    pub async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        if let Some(is_up) = self.call_on::<Option<bool>>(id, "slideBeside", json!([value])).await? {
            self.press(&if is_up { Key::ArrowUp } else { Key::ArrowDown }.into()).await?;
            // The change may well have replaced the field.
            let Ok(held) = self.call_on::<String>(id, "fieldValue", json!([])).await else { return Ok(true) };
            if held.parse::<f64>().ok() == value.parse().ok() {
                return Ok(true);
            }
        }
        self.call_on(id, "assign", json!([value])).await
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
