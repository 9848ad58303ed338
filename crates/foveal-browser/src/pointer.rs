//! Hit testing through frames, and real mouse input.

use foveal_core::element::ElementId;
use foveal_core::error::Result;
use foveal_core::geometry::{Point, Rect};
use foveal_core::invisible::without_invisible;
use foveal_core::surface::{Button, Delivery, Gesture, HitTest, Intent};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::keyboard::modifier_bits;
use crate::tab::Tab;
use crate::world::{CallError, LocalId, World};

/// Where to scroll an element to, in turn, when it is out of view or under a sticky bar.
const SCROLLS: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];
const SPOTS_IN_A_FRAME: usize = 25;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum FrameHitTest {
    Spots(Vec<Point>),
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
        let wanted = if path.len() > 1 { SPOTS_IN_A_FRAME } else { 1 };
        let mut outcome = HitTest::OutOfReach;
        for scroll in SCROLLS {
            let mut world: &World = &path[0].0;
            let mut aimed = self
                .call(
                    world,
                    "aim",
                    json!([path[0].1, intent, scroll, wanted, crop.filter(|_| path.len() == 1)]),
                )
                .await?;
            for (outer, frame_element) in &path[1..] {
                let FrameHitTest::Spots(spots) = aimed else { break };
                world = outer;
                aimed = self.call(world, "relay", json!([frame_element, spots, scroll.is_some()])).await?;
            }
            match aimed {
                FrameHitTest::Spots(spots) => {
                    let allowed = spots.into_iter().find(|&spot| crop.is_none_or(|crop| crop.contains(spot)));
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
        let is_pinched = self.state().is_pinched;
        let origin = if is_pinched { self.view().await?.viewport } else { Rect::default() };
        let at = Point { x: at.x - origin.x, y: at.y - origin.y };
        {
            let mut state = self.state();
            state.requests.note_input();
            state.button_down_at = matches!(gesture, Gesture::DragStart | Gesture::DragMove).then_some(at);
        }
        // All are sent before any is awaited, so no button stays down if the command is cancelled.
        let sent: Vec<_> =
            events(at, gesture).into_iter().map(|it| self.run("Input.dispatchMouseEvent", it)).collect();
        try_join_all(sent).await?;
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

    pub fn release_button(&self) {
        let button_down_at = self.state().button_down_at.take();
        for event in button_down_at.map(|at| events(at, &Gesture::DragEnd)).unwrap_or_default() {
            self.connection.post(&self.session, "Input.dispatchMouseEvent", event);
        }
    }
}

fn events(at: Point, gesture: &Gesture) -> Vec<Value> {
    let event = |kind: &str, mut fields: Value| {
        (fields["type"], fields["x"], fields["y"]) = (kind.into(), at.x.into(), at.y.into());
        fields
    };
    let mut events = vec![event("mouseMoved", json!({}))];
    match gesture {
        Gesture::Hover => {}
        Gesture::DragStart => events.push(event(
            "mousePressed",
            json!({"button": "left", "buttons": 1, "clickCount": 1, "force": 0.5}),
        )),
        Gesture::DragMove => {
            return vec![event("mouseMoved", json!({"button": "left", "buttons": 1, "force": 0.5}))];
        }
        Gesture::DragEnd => {
            return vec![event("mouseReleased", json!({"button": "left", "buttons": 0, "clickCount": 1}))];
        }
        Gesture::Wheel { dx, dy } => events.push(event("mouseWheel", json!({"deltaX": dx, "deltaY": dy}))),
        Gesture::Click { button, count, modifiers } => {
            let held = match button {
                Button::Left => 1,
                Button::Right => 2,
                Button::Middle => 4,
            };
            let modifiers = modifier_bits(modifiers);
            for nth in 1..=*count {
                for (kind, buttons, force) in [("mousePressed", held, 0.5), ("mouseReleased", 0, 0.0)] {
                    let fields = json!({"button": button, "buttons": buttons, "clickCount": nth, "modifiers": modifiers, "force": force});
                    events.push(event(kind, fields));
                }
            }
        }
    }
    events
}
