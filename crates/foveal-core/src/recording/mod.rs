//! Records an action so that it can be replayed in another session, where ids and positions differ: how to find its
//! target, and what to check afterwards.

mod aria;
mod effects;
mod locator;
mod quoting;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use aria::{AriaFacts, NameSource};
pub use effects::effects;
pub use locator::Locator;
pub use quoting::QuotingRules;

use crate::element::{Element, ElementId, Role};
use crate::geometry::Size;
use crate::scene::Scene;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    pub target: Option<Locator>,
    /// Every point of the target has the same effect, unlike on a slider or a canvas.
    pub is_uniform: bool,
    pub is_password: bool,
    /// The name of what a drag ended on, if that alone finds it.
    pub dropped_on: Option<String>,
    /// The keys of an `assert` step for each effect.
    pub effects: Vec<Value>,
    /// On a page: the facts of the target, and then of the elements that the effects name.
    pub aria: Vec<AriaFacts>,
    /// It is sent with the late effects, since a run that joins a session does not know how that was opened.
    pub viewport: Option<Size>,
}

impl Recording {
    /// Starts a recording from the scene before the input. It has no effects yet.
    pub fn of(
        scene: &Scene,
        target: Option<ElementId>,
        dropped_on: Option<ElementId>,
        quoting: QuotingRules,
    ) -> Self {
        let [target, dropped_on] = [target, dropped_on].map(|id| scene.tree.index_of(id?));
        let element = target.map(|index| &scene.tree[index]);
        Self {
            target: target.and_then(|index| Locator::of(scene, index, quoting)),
            is_uniform: element.is_some_and(is_uniform),
            is_password: element.is_some_and(|it| it.state.secret),
            dropped_on: dropped_on.and_then(|index| locator::name_alone(scene, index)),
            aria: target
                .filter(|&at| {
                    !scene.tree.document.url.is_empty() && !quoting.secrets.is_in(scene.tree[at].name())
                })
                .map(|at| AriaFacts::of(scene, at))
                .into_iter()
                .collect(),
            ..Self::default()
        }
    }
}

fn is_uniform(element: &Element) -> bool {
    // In text, a click also says where the caret goes.
    let holds_text = element.is_typable() && element.value.as_ref().is_some_and(|it| !it.is_empty());
    let is_drawn = element.role == Role::Img || element.subrole == "canvas";
    // What merely listens for clicks and has no name may be a board or a map.
    let is_known = element.role.is_control() && (element.subrole != "generic" || !element.name().is_empty())
        || (element.state.pressable && !element.name().is_empty());
    is_known && element.role != Role::Slider && !is_drawn && !holds_text
}
