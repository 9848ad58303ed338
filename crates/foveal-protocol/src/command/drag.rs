//! `drag`, each end of which is a point or an element.

use serde::{Deserialize, Serialize};

use super::act::held_keys;
use super::{FilterArgs, PointArgs};
use crate::choices;
use foveal_core::error::{Result, refuse_if};
use foveal_core::frame::Space;
use foveal_core::geometry::Point;
use foveal_core::keys::Modifier;
use foveal_core::short_ids::ShortId;
use foveal_core::target::{Filter, TargetBuf};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Drag {
    /// The point to drag from
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub from: Option<Point>,
    /// Its distance from the left, in place of --from
    #[arg(long, allow_negative_numbers = true, requires = "from_y", conflicts_with = "from")]
    pub from_x: Option<f64>,
    /// Its distance from the top, in place of --from
    #[arg(long, allow_negative_numbers = true, requires = "from_x")]
    pub from_y: Option<f64>,
    /// The name of the element to drag; the target flags narrow it down
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub from_text: Option<String>,
    /// The id of the element to drag
    #[arg(long, value_name = "N")]
    pub from_id: Option<ShortId>,
    /// The CSS selector of the element to drag
    #[arg(long, value_name = "CSS")]
    pub from_selector: Option<String>,
    /// The point to drop at
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub to: Option<Point>,
    /// Its distance from the left, in place of --to
    #[arg(long, allow_negative_numbers = true, requires = "to_y", conflicts_with = "to")]
    pub to_x: Option<f64>,
    /// Its distance from the top, in place of --to
    #[arg(long, allow_negative_numbers = true, requires = "to_x")]
    pub to_y: Option<f64>,
    /// The name of the element to drop on
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub to_text: Option<String>,
    /// The id of the element to drop on
    #[arg(long, value_name = "N")]
    pub to_id: Option<ShortId>,
    /// The CSS selector of the element to drop on
    #[arg(long, value_name = "CSS")]
    pub to_selector: Option<String>,
    /// A point to pass through on the way; repeat it for a path
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub via: Vec<Point>,
    /// Keys to hold during the drag, such as Shift or Ctrl+Alt
    #[arg(long, value_name = "KEYS")]
    pub modifiers: Option<String>,
    /// What the points are measured in [default: surface]
    #[arg(long, value_parser = choices::space())]
    pub space: Option<Space>,
    /// The picture that the points are in [default: the last one]
    #[arg(long, value_name = "ID")]
    pub image: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

pub struct DragEnd {
    pub point_args: PointArgs,
    pub target: TargetBuf,
}

impl Drag {
    /// Returns the drag's start and its end.
    pub fn ends(&self) -> [DragEnd; 2] {
        let drag_end = |point: Option<Point>, flag, name: &Option<String>, filter| DragEnd {
            point_args: point.map(|at| PointArgs::at(at, self.space, self.image)).unwrap_or_default(),
            target: TargetBuf { flag, name: name.clone(), filter },
        };
        let point = |x: Option<f64>, y| x.zip(y).map(|(x, y)| Point { x, y });
        let (from, to) =
            (self.from.or(point(self.from_x, self.from_y)), self.to.or(point(self.to_x, self.to_y)));
        let shared = self.filter.0.clone();
        let mut start = Filter {
            id: self.from_id.or(shared.id),
            selector: self.from_selector.clone().or(shared.selector),
            ..shared
        };
        let is_named = self.to_text.is_some();
        let end = Filter {
            id: self.to_id,
            selector: self.to_selector.clone(),
            exact: start.exact && is_named,
            scope_id: start.scope_id.filter(|_| to.is_none()),
            no_auto_scope: start.no_auto_scope,
            ..Filter::default()
        };
        if from.is_some() && is_named {
            (start.exact, start.scope_id) = (false, None);
        }
        [drag_end(from, "--from-text", &self.from_text, start), drag_end(to, "--to-text", &self.to_text, end)]
    }

    pub fn waypoints(&self) -> impl Iterator<Item = PointArgs> {
        self.via.iter().map(|&at| PointArgs::at(at, self.space, self.image))
    }

    pub fn held_keys(&self) -> Result<Vec<Modifier>> {
        self.modifiers.as_deref().map_or(Ok(Vec::new()), held_keys)
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.held_keys()?;
        self.waypoints().try_for_each(|it| it.require_it())?;
        for (end, word) in self.ends().iter().zip(["from", "to"]) {
            end.point_args.validate(end.target.as_target())?;
            let hint =
                format!("give --{word} X,Y, --{word}-text NAME, --{word}-id N or --{word}-selector CSS");
            refuse_if(
                end.point_args.coordinates().is_none() && !end.target.as_target().is_given(),
                format!("there is nowhere to drag {word}"),
                hint,
            )?;
        }
        Ok(())
    }
}
