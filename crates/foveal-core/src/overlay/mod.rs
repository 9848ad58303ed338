//! Which overlays a tree shows, in what order, and what they wall off.
//!
//! `survey` measures the tree, `evidence` and `blocking` find the overlays, and this module
//! turns them into a place for every element.

mod blocking;
mod evidence;
mod survey;

use crate::geometry::Rect;
use crate::history::History;
use crate::tree::Tree;
use survey::Survey;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Dialog,
    AlertDialog,
    Sheet,
    Popover,
    Menu,
    List,
    Popup,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Dialog => "dialog",
            Kind::AlertDialog => "alertdialog",
            Kind::Sheet => "sheet",
            Kind::Popover => "popover",
            Kind::Menu => "menu",
            Kind::List => "listbox",
            Kind::Popup => "popup",
        }
    }

    /// The kinds that become a wall by holding the focus.
    pub fn is_dialog(self) -> bool {
        matches!(self, Kind::Dialog | Kind::AlertDialog | Kind::Sheet | Kind::Popover)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Overlay {
    /// The element that stands for it in replies.
    pub root: usize,
    /// The root with its wrappers: everything below this element belongs to the overlay.
    pub span: usize,
    pub kind: Kind,
    /// The box that a person sees.
    pub extent: Rect,
    pub holds_focus: bool,
    /// It appeared in answer to input, or the focused element controls it.
    pub summoned: bool,
    /// If it blocks the page: the paint order below which the pointer cannot reach.
    pub floor: Option<u32>,
    z: u32,
}

impl Overlay {
    fn new(survey: &Survey, root: usize, span: usize, kind: Kind) -> Self {
        let is_left_behind = kind.is_dialog() && survey.has_lost_focus(span);
        Self {
            root,
            span,
            kind,
            extent: survey.extent(span),
            holds_focus: survey.holds_focus(span),
            summoned: (survey.answers_input(root) && !is_left_behind) || survey.is_controlled(root),
            floor: None,
            z: survey.z_of(root),
        }
    }

    pub fn is_wall(&self) -> bool {
        self.floor.is_some() || (self.kind.is_dialog() && self.holds_focus)
    }

    /// Only a dialog that the user has left behind has no claim on a tie.
    fn wins_ties(&self) -> bool {
        self.is_wall() || self.summoned || !self.kind.is_dialog()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Behind a wall; `blocked` if that wall also keeps the pointer out.
    Behind {
        blocked: bool,
    },
    /// Painted over a wall but no part of an overlay, as a toast is.
    Beside,
    Page,
    /// In the overlay with this index.
    In(usize),
}

impl Place {
    pub fn is_behind(self) -> bool {
        matches!(self, Place::Behind { .. })
    }

    /// Lower is nearer the front.
    pub fn depth(self) -> isize {
        match self {
            Place::In(overlay) => -1 - overlay as isize,
            Place::Beside | Place::Page => 0,
            Place::Behind { .. } => 1,
        }
    }
}

#[derive(Debug, Default)]
pub struct Layers {
    /// From the bottom to the top.
    pub overlays: Vec<Overlay>,
    places: Vec<Place>,
    /// The same, were there no walls.
    homes: Vec<Place>,
}

impl Layers {
    pub fn of(tree: &Tree, history: &History) -> Self {
        let mut places = vec![Place::Page; tree.elements().len()];
        let floats = |element: &crate::element::Element| element.layer.floating;
        if !tree.elements().iter().any(floats) {
            return Self { overlays: Vec::new(), homes: places.clone(), places };
        }
        let survey = Survey::new(tree, history);
        let mut overlays = evidence::overlays(&survey);
        overlays.sort_by_key(|overlay| (overlay.z, overlay.root));

        // Outer boxes first, so that an overlay nested in another keeps its own elements.
        let mut claims: Vec<(usize, usize)> = Vec::new();
        for (order, overlay) in overlays.iter().enumerate() {
            claims.extend([(overlay.span, order), (overlay.root, order)]);
        }
        claims.sort_unstable();
        for (element, order) in claims {
            places[tree.subtree(element)].fill(Place::In(order));
        }
        let homes = places.clone();
        for (order, wall) in overlays.iter().enumerate().filter(|(_, overlay)| overlay.is_wall()) {
            raise_wall(&survey, wall, order, &mut places);
        }
        Self { overlays, places, homes }
    }

    pub fn place(&self, index: usize) -> Place {
        self.places[index]
    }

    pub fn overlay_of(&self, index: usize) -> Option<&Overlay> {
        self.overlay_at(self.places[index])
    }

    /// The overlay that holds the element, even if another has walled it off.
    pub fn home_of(&self, index: usize) -> Option<&Overlay> {
        self.overlay_at(self.homes[index])
    }

    fn overlay_at(&self, place: Place) -> Option<&Overlay> {
        match place {
            Place::In(order) => self.overlays.get(order),
            _ => None,
        }
    }

    /// The overlays that are not themselves behind a wall, the top one first.
    pub fn reachable(&self) -> impl Iterator<Item = &Overlay> {
        self.overlays.iter().rev().filter(|overlay| !self.places[overlay.root].is_behind())
    }

    pub fn wall(&self) -> Option<&Overlay> {
        self.reachable().find(|overlay| overlay.is_wall())
    }

    /// Whether a match in one place wins over an equal match in another.
    pub fn outranks(&self, a: Place, b: Place) -> bool {
        match (a, b) {
            (Place::In(a), Place::In(b)) => {
                let (upper, lower) = (&self.overlays[a], &self.overlays[b]);
                a > b && (upper.wins_ties() || upper.extent.intersection(&lower.extent).is_some())
            }
            (Place::In(a), Place::Page | Place::Beside) => self.overlays[a].wins_ties(),
            (_, Place::Behind { .. }) => !a.is_behind(),
            _ => false,
        }
    }
}

fn raise_wall(survey: &Survey, wall: &Overlay, order: usize, places: &mut [Place]) {
    let tree = survey.tree;
    for index in survey.modal_root_members(survey.modal_root_of(wall.root)) {
        let z = tree[index].layer.z;
        let over_the_wall = match wall.floor {
            Some(floor) => z >= floor,
            None => z > wall.z && survey.shown(index) > survey.shown(wall.root),
        };
        places[index] = match places[index] {
            Place::In(other) if other >= order => continue,
            Place::Behind { blocked: true } => continue,
            Place::Page | Place::Beside if over_the_wall => Place::Beside,
            _ => Place::Behind { blocked: wall.floor.is_some() && !over_the_wall },
        };
    }
}
