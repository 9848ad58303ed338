//! Small trees written by hand, and a screen that shows them one after another.

use std::sync::Arc;

use foveal_core::element::{Element, ElementId, Entry, Role};
use foveal_core::error::Result;
use foveal_core::geometry::Rect;
use foveal_core::history::History;
use foveal_core::resolve::{Search, Wanted};
use foveal_core::scene::Scene;
use foveal_core::target::{Filter, Target};
use foveal_core::tree::{Document, Tree};

pub const VIEWPORT: Rect = Rect::new(0.0, 0.0, 1440.0, 900.0);

#[derive(Clone)]
pub struct Node {
    pub element: Element,
    children: Vec<Node>,
}

pub fn node(id: u64, role: Role, text: &str) -> Node {
    let element = Element { id: ElementId(id), role, text: text.into(), ..Element::default() };
    // Each on a line of its own, unless the test places it.
    Node { element, children: Vec::new() }.at(20, 100 + (id % 20) as i32 * 30, 100, 20)
}

pub fn button(id: u64, name: &str) -> Node {
    node(id, Role::Btn, name)
}

pub fn text(id: u64, words: &str) -> Node {
    node(id, Role::Txt, words)
}

pub fn field(id: u64, label: &str) -> Node {
    node(id, Role::Input, "").with(|it| (it.label, it.entry) = (label.into(), Entry::Line))
}

pub fn group(id: u64, subrole: &str) -> Node {
    node(id, Role::Group, "").with(|it| it.subrole = subrole.into())
}

/// A box that covers the whole viewport.
pub fn backdrop(id: u64, z: u32) -> Node {
    group(id, "").at(0, 0, 1440, 900).fixed(z)
}

impl Node {
    pub fn with(mut self, change: impl FnOnce(&mut Element)) -> Self {
        change(&mut self.element);
        self
    }

    pub fn at(self, x: i32, y: i32, width: i32, height: i32) -> Self {
        self.with(|it| it.bounds = Rect::new(x.into(), y.into(), width.into(), height.into()))
    }

    /// A painted box out of the flow.
    pub fn floating(self, z: u32) -> Self {
        self.with(|it| (it.layer.floating, it.layer.painted, it.layer.z) = (true, true, z))
    }

    pub fn fixed(self, z: u32) -> Self {
        self.floating(z).with(|it| it.layer.pinned = true)
    }

    pub fn focused(self) -> Self {
        self.with(|it| it.state.focused = true)
    }

    pub fn value(self, value: &str) -> Self {
        self.with(|it| it.value = Some(value.into()))
    }

    /// The children stay where they are.
    pub fn holding(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }

    /// The children are laid out inside it, one under another.
    pub fn stacking(self, children: impl IntoIterator<Item = Node>) -> Self {
        let Rect { x, y, .. } = self.element.bounds;
        let rows = children.into_iter().zip(0..);
        self.holding(rows.map(|(child, row)| child.at(x as i32 + 10, y as i32 + 10 + row * 30, 100, 20)))
    }

    fn flatten(self, parent: Option<usize>, depth: u32, elements: &mut Vec<Element>) {
        let mut element = Element { parent, branch_depth: depth, ..self.element };
        element.visible = element.bounds.intersection(&VIEWPORT);
        if let Some(outer) = parent.map(|at| elements[at].layer) {
            element.layer.z = element.layer.z.max(outer.z);
            element.layer.pinned |= outer.pinned;
        }
        let index = elements.len();
        elements.push(element);
        for child in self.children {
            child.flatten(Some(index), depth + 1, elements);
        }
    }
}

#[derive(Default)]
pub struct Screen {
    history: History,
    serial: u64,
    last: Option<Arc<Tree>>,
}

impl Screen {
    /// Reads a page that has come to rest.
    pub fn show(&mut self, nodes: impl IntoIterator<Item = Node>) -> Scene {
        let mut elements = Vec::new();
        node(0, Role::Web, "").at(0, 0, 1440, 900).holding(nodes).flatten(None, 0, &mut elements);
        let url = format!("http://site.test/{}", self.serial);
        let document = Document { serial: self.serial, url, viewport: VIEWPORT, ..Document::default() };
        let tree = self.last.insert(Arc::new(Tree::new(document, elements)));
        let scene = Scene::observe(tree.clone(), &mut self.history);
        self.history.note_settled();
        scene
    }

    pub fn click(&mut self, id: u64) {
        let element = self.last.as_ref().and_then(|tree| tree.get(ElementId(id))).expect("it is shown");
        self.history.note_input(Some((element.id, element.bounds)));
    }

    /// Input that goes to no element in particular.
    pub fn press_a_key(&mut self) {
        self.history.note_input(None);
    }

    pub fn navigate(&mut self) {
        self.serial += 1;
    }
}

/// A page seen for the first time.
pub fn scene(nodes: impl IntoIterator<Item = Node>) -> Scene {
    Screen::default().show(nodes)
}

pub fn search<'a>(scene: &'a Scene, name: &'a str, filter: &'a Filter) -> Search<'a> {
    let target = Target { name: Some(name), ..Target::new("--text", &None, filter) };
    Search { scene, target, wanted: Wanted::Anything, picked: None }
}

/// The id of what `click --text NAME` would act on.
pub fn pick(scene: &Scene, name: &str) -> Result<u64> {
    pick_with(scene, name, Filter::default())
}

pub fn pick_with(scene: &Scene, name: &str, filter: Filter) -> Result<u64> {
    search(scene, name, &filter).one().map(|found| scene.tree[found.index].id.0)
}

pub fn ids(views: &[foveal_core::listing::ElementView]) -> Vec<u64> {
    views.iter().map(|view| view.i.0).collect()
}
