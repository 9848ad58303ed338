//! Whether an object is shown. No state says so in every toolkit.

use foveal_core::geometry::Rect;

use super::facts::Facts;
use super::vocabulary::{COMPONENT, Kind, State, States, Toolkit};

/// What a node inherits from its ancestors.
#[derive(Clone, Copy, Default)]
pub struct Inherited {
    /// The parent's index, and the place among its children.
    pub slot: Option<(usize, usize)>,
    pub depth: usize,
    pub kind: Kind,
    /// The parent shows only one of its children, or is itself a page of such a one.
    pub is_stack: bool,
    pub is_disabled: bool,
    pub in_web: bool,
    /// The bounds of the innermost box that scrolls.
    pub view: Option<Rect>,
    /// Whether the parent extends beyond that box, and shows all of its children.
    pub overflows: bool,
    pub is_recycling: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Hidden,
    Shown,
    /// Out of view, at a place that the toolkit does not tell.
    ScrolledAway,
}

pub fn says_hidden(facts: &Facts, states: States) -> bool {
    match states.has(State::Defunct) {
        // LibreOffice says this, and nothing else, of the box around its formula bar's text.
        true => facts.kind != Kind::Panel || facts.child_count != 1,
        false => !states.has(State::Visible),
    }
}

pub fn visibility(
    toolkit: Toolkit,
    facts: &Facts,
    states: States,
    extents: Option<Rect>,
    inherited: Inherited,
) -> Visibility {
    let kind = facts.kind;
    // Qt calls a row invisible that is only scrolled out of view.
    let is_scrolled_row =
        toolkit == Toolkit::Qt && inherited.overflows && matches!(kind, Kind::Cell | Kind::ListItem);
    // Firefox and Thunderbird keep the pages of their other tabs in place.
    let is_a_page = matches!(kind, Kind::Frame | Kind::WebDocument | Kind::ScrollPane)
        && inherited.depth > 0
        && !inherited.in_web;
    let is_another_tab = toolkit == Toolkit::Other && is_a_page && !states.has(State::Showing);
    let is_closed = toolkit == Toolkit::Java && !states.has(State::Showing) && !inherited.overflows;
    if (says_hidden(facts, states) && !is_scrolled_row) || is_another_tab || is_closed {
        return Visibility::Hidden;
    }
    let has_room = extents.is_some_and(|it| match kind {
        // LibreOffice has a second one, of no height.
        Kind::MenuBar => !it.is_empty(),
        _ => it.width > 0.0 || it.height > 0.0,
    });
    let needs_no_room = match kind {
        // A tab that is not drawn may hold the page that is, and GTK 3 parks a viewport once it has scrolled.
        Kind::Tab | Kind::Viewport => true,
        // Firefox hangs a page's open list under a combo box that has no place.
        Kind::ComboBox if states.has(State::Expanded) => true,
        // Java does not tell where a window is until that moves.
        Kind::Frame | Kind::Dialog | Kind::Window if toolkit == Toolkit::Java => true,
        // Thunderbird's own window is laid out as a web page is.
        Kind::Paragraph if toolkit == Toolkit::Other && states.has(State::Showing) => true,
        // A web page's boxes overflow.
        _ => inherited.in_web || !facts.interfaces.has(COMPONENT),
    };
    // GTK 3 parks what is scrolled out of view as it does what is hidden.
    let is_parked = toolkit == Toolkit::Gtk3 && extents.is_none() && facts.interfaces.has(COMPONENT);
    match (is_parked && inherited.overflows, has_room || needs_no_room) {
        (true, _) => Visibility::ScrolledAway,
        (false, true) => Visibility::Shown,
        (false, false) => Visibility::Hidden,
    }
}
