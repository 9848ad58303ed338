//! The rows that the in-page walk sends, and the elements that they stand for.

use foveal_core::element::{Element, ElementId, Entry, Layer, Role, ScrollState, State};
use foveal_core::geometry::{Point, Rect};
use serde::Deserialize;

use super::world::LocalId;

/// The bits of `injected/walk/node.js`, in its order.
#[derive(Clone, Copy)]
enum Flag {
    Focused,
    Disabled,
    Readonly,
    Selected,
    Unselected,
    Expanded,
    Collapsed,
    Pressable,
    Secret,
    Incidental,
    Floating,
    Pinned,
    Painted,
    Inert,
    Modal,
    Controlled,
    EntryLine,
    EntryLines,
    EntryAssigned,
    EntryListed,
    InView,
    Required,
    Invalid,
    Struck,
    Mixed,
    EntryEditor,
    Unplaced,
}

/// The fields are in the order of `injected/walk/rows.js`, which leaves out what is empty at the end.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Row {
    pub id: LocalId,
    /// How many rows are around it.
    pub depth: usize,
    branch_depth: u32,
    flags: u32,
    pub rank: u32,
    /// These four are in hundredths.
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    role: Role,
    text: String,
    label: String,
    value: Option<String>,
    subrole: String,
    placeholder: String,
    /// The visible part, if the element is partly clipped.
    part: Option<Box<[f64; 4]>>,
    scroll: Option<Box<[f64; 4]>>,
}

/// A stretch of the rows of an earlier read: its new position, its old one, its length, and how far it has moved.
#[derive(Deserialize)]
pub struct Stretch(usize, usize, usize, f64, f64);

/// Returns all rows of a read, from those that it has sent and those of the read before.
pub fn all_rows(sent: Vec<Row>, copies: &[Stretch], earlier: &[Row]) -> Vec<Row> {
    let (mut rows, mut sent) = (Vec::with_capacity(earlier.len()), sent.into_iter());
    for &Stretch(to, from, count, across, down) in copies {
        rows.extend(sent.by_ref().take(to.saturating_sub(rows.len())));
        let moved = |row: &Row| Row { x: row.x + across, y: row.y + down, ..row.clone() };
        rows.extend(earlier.iter().skip(from).take(count).map(moved));
    }
    rows.extend(sent);
    rows
}

/// Where a frame's coordinates start, and their scale across and down.
#[derive(Clone, Copy, Deserialize)]
pub struct Placement(f64, f64, f64, f64);

impl Placement {
    pub const IDENTITY: Self = Self(0.0, 0.0, 1.0, 1.0);

    fn apply(self, rect: Rect) -> Rect {
        let Self(left, top, across, down) = self;
        Rect::new(left + rect.x * across, top + rect.y * down, rect.width * across, rect.height * down)
    }

    pub fn within(self, outer: Self) -> Self {
        let placed = outer.apply(Rect::new(self.0, self.1, self.2, self.3));
        Self(placed.x, placed.y, placed.width, placed.height)
    }
}

impl Row {
    pub fn to_element(&self, id: ElementId, parent: Option<usize>, placement: Placement) -> Element {
        let has = |flag: Flag| self.flags & (1 << flag as u32) != 0;
        let either = |on: Flag, off: Flag| (has(on) || has(off)).then(|| has(on));
        let entries = [
            (Flag::EntryLine, Entry::Line),
            (Flag::EntryLines, Entry::Lines),
            (Flag::EntryEditor, Entry::Editor),
            (Flag::EntryAssigned, Entry::Assigned),
            (Flag::EntryListed, Entry::Listed),
        ];
        let bounds = [self.x, self.y, self.width, self.height].map(|length| length / 100.0);
        let visible = has(Flag::InView).then(|| self.part.as_deref().copied().unwrap_or(bounds));
        Element {
            formula: String::new(),
            doubtful_words: Vec::new(),
            id,
            parent,
            branch_depth: self.branch_depth,
            role: self.role,
            entry: entries.into_iter().find(|(flag, _)| has(*flag)).map_or(Entry::None, |(_, entry)| entry),
            bounds: placement.apply(bounds.into()),
            visible: visible.map(|part| placement.apply(part.into())),
            scroll: self.scroll.as_deref().copied().map(|[x, y, across, down]| ScrollState {
                offset: Point { x, y },
                range: Point { x: across, y: down },
            }),
            state: State {
                focused: has(Flag::Focused),
                disabled: has(Flag::Disabled),
                readonly: has(Flag::Readonly),
                selected: either(Flag::Selected, Flag::Unselected),
                mixed: has(Flag::Mixed),
                has_unknown_bounds: has(Flag::Unplaced),
                expanded: either(Flag::Expanded, Flag::Collapsed),
                required: has(Flag::Required),
                invalid: has(Flag::Invalid),
                struck: has(Flag::Struck),
                pressable: has(Flag::Pressable),
                secret: has(Flag::Secret),
                incidental: has(Flag::Incidental),
                ..State::default()
            },
            layer: Layer {
                floating: has(Flag::Floating),
                pinned: has(Flag::Pinned),
                painted: has(Flag::Painted),
                inert: has(Flag::Inert),
                modal: has(Flag::Modal),
                controlled: has(Flag::Controlled),
                ..Layer::default()
            },
            subrole: self.subrole.clone(),
            system_subrole: String::new(),
            text: self.text.clone(),
            label: self.label.clone(),
            placeholder: self.placeholder.clone(),
            value: self.value.clone(),
            short_ids: Default::default(),
        }
    }
}
