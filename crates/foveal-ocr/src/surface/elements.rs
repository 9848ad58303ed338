//! Makes the elements of one part from its items: nested in their panels, in reading order, with labels for the fields.

use foveal_core::element::{Element, ElementId, Entry, Layer, Role};
use foveal_core::error::Result;
use foveal_core::frame::Frame;
use foveal_core::geometry::Rect;
use foveal_core::labels::WIDEST_LABEL_GAP;

use crate::items::{FAINTEST_VALUE, Item, Kind};

/// A longer text is a sentence, and not something to click.
const MOST_NAME_WORDS: usize = 4;
const HIGHEST_LABEL: f64 = 28.0;
/// A menu's item with fewer hundredths of the others' contrast is greyed out.
const FAINTEST_ENABLED: u32 = 55;
const TALLEST_LINE: f64 = 64.0;
const BULLETS: [char; 7] = ['•', '●', '*', '·', '.', '∙', '⚫'];

pub struct Builder<'a> {
    pub items: &'a [Item],
    pub frame: Frame,
    pub id_of: &'a mut dyn FnMut(u64) -> Result<ElementId>,
    /// The tree so far, whose last element is the canvas.
    pub elements: &'a mut Vec<Element>,
}

impl Builder<'_> {
    /// With `is_a_menu`, the whole part is a native popup.
    pub fn build(mut self, is_a_menu: bool) -> Result<()> {
        let host = self.elements.len() - 1;
        let Element { bounds, visible, layer, branch_depth, .. } = self.elements[host];
        let layer = Layer { z: layer.z, ..Layer::default() };
        // A dialog in the picture blocks only the picture.
        let mut root = Element {
            id: (self.id_of)(0)?,
            parent: Some(host),
            role: Role::Window,
            bounds,
            visible,
            layer,
            ..Element::default()
        };
        (root.branch_depth, root.state.incidental, root.state.ocr) = (branch_depth + 1, true, true);
        self.elements.push(root);
        let holds = |outer: &Item, inner: &Item| {
            outer.is_a_panel() && outer.area != inner.area && outer.area.encloses(inner.area)
        };
        let parent_of = |item: &Item| {
            let around = (0..self.items.len()).filter(|&at| holds(&self.items[at], item));
            around.min_by_key(|&at| self.items[at].area.pixels())
        };
        let parents = Vec::from_iter(self.items.iter().map(parent_of));
        self.add_children(&parents, None, host + 1, branch_depth + 2, is_a_menu)
    }

    /// A panel that holds only one thing, such as a table's cell, is passed over.
    fn children_of(&self, parents: &[Option<usize>], panel: Option<usize>) -> Vec<usize> {
        let mut children = Vec::new();
        for at in (0..parents.len()).filter(|&at| parents[at] == panel) {
            let inner =
                if self.items[at].is_a_panel() { self.children_of(parents, Some(at)) } else { vec![at] };
            children.extend(if inner.len() > 1 || self.items[at].floats() { vec![at] } else { inner });
        }
        children
    }

    fn add_children(
        &mut self,
        parents: &[Option<usize>],
        panel: Option<usize>,
        parent: usize,
        depth: u32,
        is_a_menu: bool,
    ) -> Result<()> {
        let (items, mut children) = (self.items, self.children_of(parents, panel));
        children.sort_by_key(|&at| (items[at].floats(), items[at].area.top, items[at].area.left));
        let mut rows: Vec<Vec<usize>> = Vec::new();
        for at in children {
            let is_its_row = |row: &&mut Vec<usize>| {
                let first = &items[row[0]];
                !first.floats()
                    && !items[at].floats()
                    && first.is_a_panel() == items[at].is_a_panel()
                    && first.is_level_with(&items[at])
            };
            match rows.iter_mut().rev().take(4).find(is_its_row) {
                Some(row) => row.push(at),
                None => rows.push(vec![at]),
            }
        }
        for mut row in rows {
            row.sort_by_key(|&at| items[at].area.left);
            let first_text = row.iter().copied().find(|&at| !items[at].words.is_empty());
            for (place, &at) in row.iter().enumerate() {
                let mut element = self.element(&items[at], self.elements[parent].layer.z)?;
                (element.parent, element.branch_depth) = (Some(parent), depth + u32::from(place > 0));
                if is_a_menu && Some(at) == first_text && !element.role.is_checkable() {
                    let has_an_arrow =
                        row[place..].last().is_some_and(|&last| items[last].kind == Kind::Icon);
                    element = Element {
                        role: Role::Menuitem,
                        text: items[at].text(),
                        value: None,
                        entry: Entry::None,
                        ..element
                    };
                    (element.label, element.subrole, element.placeholder) = Default::default();
                    let strongest = parents
                        .iter()
                        .zip(items)
                        .filter(|it| *it.0 == panel || panel.is_none())
                        .map(|it| it.1.contrast)
                        .max();
                    element.state.disabled = u32::from(items[at].contrast) * 100
                        < u32::from(strongest.unwrap_or(0)) * FAINTEST_ENABLED;
                    element.state.expanded = has_an_arrow.then_some(false);
                }
                let holds_a_menu = element.role == Role::Menu || (is_a_menu && !items[at].floats());
                element.state.incidental = is_a_menu && items[at].kind == Kind::Icon;
                element.state.pressable &= !is_a_menu;
                self.elements.push(element);
                if items[at].is_a_panel() {
                    self.add_children(parents, Some(at), self.elements.len() - 1, depth + 2, holds_a_menu)?;
                }
            }
        }
        Ok(())
    }

    fn bounds_of(&self, item: &Item) -> Rect {
        self.frame.unproject(item.area.into())
    }

    fn element(&mut self, item: &Item, z: u32) -> Result<Element> {
        let (bounds, text) = (self.bounds_of(item), item.text());
        let mut element =
            Element { id: (self.id_of)(item.serial)?, bounds, visible: Some(bounds), ..Element::default() };
        (element.state.ocr, element.layer.z) = (true, z);
        element.doubtful_words =
            item.words.iter().filter(|it| it.is_doubtful).map(|it| it.text.clone()).collect();
        match item.kind {
            Kind::Text | Kind::Heading | Kind::Code => {
                (element.role, element.text) = (Role::Txt, text);
                element.subrole = if item.kind == Kind::Heading { "heading" } else { "" }.into();
                element.state.pressable = item.kind == Kind::Text
                    && item.words.len() <= MOST_NAME_WORDS
                    && !element.text.ends_with(':');
            }
            Kind::Link => (element.role, element.text) = (Role::Lnk, text),
            Kind::Button => (element.role, element.text) = (Role::Btn, text),
            Kind::Icon => (element.role, element.state.pressable) = (Role::Img, true),
            Kind::TickBox { is_round, is_ticked } => {
                element.role = if is_round { Role::Radio } else { Role::Chk };
                (element.text, element.state.selected) = (text, Some(is_ticked));
            }
            Kind::DropDown => {
                (element.role, element.value, element.label) = (Role::Select, Some(text), self.label_of(item))
            }
            Kind::Field => {
                (element.role, element.label) = (Role::Input, self.label_of(item));
                element.entry = if bounds.height > TALLEST_LINE { Entry::Lines } else { Entry::Line };
                let is_masked =
                    text.chars().count() > 2 && text.chars().all(|it| BULLETS.contains(&it) || it == ' ');
                let asks_for_a_password = |name: &str| name.to_lowercase().contains("passw");
                let is_a_placeholder = item.contrast < FAINTEST_VALUE && !is_masked;
                element.state.secret = is_masked
                    || asks_for_a_password(&element.label)
                    || (is_a_placeholder && asks_for_a_password(&text));
                match (is_a_placeholder, element.state.secret) {
                    (true, _) => element.placeholder = text,
                    (false, is_secret) => element.value = Some(text).filter(|_| !is_secret),
                }
                element.subrole = if element.state.secret { "password" } else { "" }.into();
            }
            Kind::Panel { floats, is_modal } => {
                (element.role, element.layer.painted) = (Role::Group, true);
                if floats {
                    let is_a_control =
                        |it: &&Item| matches!(it.kind, Kind::Button | Kind::Field | Kind::DropDown);
                    let is_a_dialog = is_modal
                        || self.items.iter().filter(is_a_control).any(|it| item.area.encloses(it.area));
                    (element.role, element.subrole) = if is_a_dialog {
                        (Role::Group, "dialog".into())
                    } else {
                        (Role::Menu, String::new())
                    };
                    let older = self.items.iter().filter(|it| it.floats() && it.serial < item.serial).count();
                    element.layer = Layer {
                        z: z + 1 + older as u32,
                        floating: true,
                        controlled: true,
                        modal: is_modal,
                        ..element.layer
                    };
                }
            }
        }
        element.state.label_is_guessed = !element.label.is_empty();
        Ok(element)
    }

    /// Returns the text on the field's left, or else the one above it.
    fn label_of(&self, field: &Item) -> String {
        let own = self.bounds_of(field);
        let is_on_its_layer = |it: &&Item| {
            let parts_them = |layer: &Item| {
                layer.floats() && layer.area.encloses(it.area) != layer.area.encloses(field.area)
            };
            !it.is_a_panel() && it.kind != Kind::Icon && !self.items.iter().any(parts_them)
        };
        let others = || self.items.iter().filter(is_on_its_layer).map(|it| (it, self.bounds_of(it)));
        let left = others().filter(|(it, at)| {
            it.is_level_with(field) && (0.0..=WIDEST_LABEL_GAP * 1.5).contains(&(own.x - at.right()))
        });
        let above = others().filter(|(_, at)| {
            (0.0..=HIGHEST_LABEL).contains(&(own.y - at.bottom())) && (at.x - own.x).abs() <= 12.0
        });
        let (left, above) = (left.max_by_key(|it| it.0.area.right), above.max_by_key(|it| it.0.area.bottom));
        let is_text = |it: &(&Item, Rect)| matches!(it.0.kind, Kind::Text | Kind::Code | Kind::Heading);
        let labels_another = |(label, at): &(&Item, Rect)| {
            others().any(|(it, bounds)| {
                it.kind == Kind::Field
                    && it.is_level_with(label)
                    && (0.0..=HIGHEST_LABEL).contains(&(bounds.x - at.right()))
            })
        };
        let (left, above) = (left.filter(is_text), above.filter(|it| is_text(it) && !labels_another(it)));
        let is_close = |it: &(&Item, Rect)| above.is_none() || own.x - it.1.right() <= 2.0 * HIGHEST_LABEL;
        left.filter(is_close).or(above).map(|it| it.0.text()).unwrap_or_default()
    }
}
