//! Where a native dialog's parts are, as elements and as a picture. A headless browser draws no such box.

use foveal_core::element::{Element, Entry, Layer, Role, State};
use foveal_core::error::Result;
use foveal_core::frame::Frame;
use foveal_core::geometry::{Point, Rect, Size};
use foveal_core::surface::Capture;
use foveal_core::tree::{Document, Tree};
use foveal_vision::{Panel, sketch};

use super::{Dialog, Part};
use crate::cdp::CdpError;

const WIDTH: f64 = 440.0;
const MARGIN: f64 = 20.0;
const ROW: f64 = 36.0;
const BUTTON_WIDTH: f64 = 110.0;
const LINE: f64 = 21.0;
const CHARACTERS_IN_A_LINE: usize = 40;

impl Dialog {
    fn boxes(&self, viewport: Rect) -> Vec<(Part, Rect)> {
        let width = WIDTH.min(viewport.width);
        let (left, inner) = (((viewport.width - width) / 2.0).floor(), width - 2.0 * MARGIN);
        let lines: usize =
            self.message.lines().map(|line| line.chars().count() / CHARACTERS_IN_A_LINE + 1).sum();
        let message = Rect::new(left + MARGIN, 2.0 * MARGIN, inner, LINE * lines.clamp(1, 12) as f64);
        let mut boxes = vec![(Part::Message, message)];
        let mut top = message.bottom() + MARGIN;
        if self.kind == "prompt" {
            boxes.push((Part::Field, Rect::new(message.x, top, inner, ROW)));
            top += ROW + MARGIN;
        }
        let button = Rect::new(message.right() - BUTTON_WIDTH, top, BUTTON_WIDTH, ROW);
        boxes.push((Part::Accept, button));
        boxes.extend(
            (!self.captions()[1].is_empty())
                .then(|| (Part::Dismiss, button.moved(-BUTTON_WIDTH - MARGIN, 0.0))),
        );
        boxes.insert(0, (Part::Box, Rect::new(left, MARGIN, width, button.bottom())));
        boxes
    }

    pub fn middle_of(&self, part: Part, viewport: Rect) -> Option<Point> {
        self.boxes(viewport).into_iter().find(|(other, _)| *other == part).map(|(_, bounds)| bounds.center())
    }

    pub fn part_at(&self, point: Point, viewport: Rect) -> Option<Part> {
        self.boxes(viewport).into_iter().rfind(|(_, bounds)| bounds.contains(point)).map(|(part, _)| part)
    }

    fn text_of(&self, part: Part) -> &str {
        match part {
            Part::Message => &self.message,
            Part::Field => &self.prompt_text,
            Part::Accept => self.captions()[0],
            Part::Dismiss => self.captions()[1],
            Part::Box | Part::Page => "",
        }
    }

    /// Returns a tree with the dialog over `behind`, the elements last read from this document.
    pub fn tree_over(&self, document: Document, behind: &[Element], active_tab: u64) -> Tree {
        let viewport = document.viewport;
        let page = Element {
            id: self.id(Part::Page),
            role: Role::Web,
            bounds: viewport,
            visible: Some(viewport),
            ..Element::default()
        };
        let mut elements = if behind.is_empty() { vec![page] } else { behind.to_vec() };
        elements.iter_mut().for_each(|element| element.state.focused = false);
        let root = elements.len();
        for (part, bounds) in self.boxes(viewport) {
            let layer = Layer { z: u32::MAX, pinned: true, ..Layer::default() };
            let text = self.text_of(part).split_whitespace().collect::<Vec<_>>().join(" ");
            let plain = Element {
                id: self.id(part),
                parent: Some(root),
                bounds,
                visible: Some(bounds),
                layer,
                ..Element::default()
            };
            let focused = State { focused: true, ..State::default() };
            elements.push(match part {
                Part::Box => Element {
                    parent: Some(0),
                    role: Role::Group,
                    subrole: "alertdialog".into(),
                    label: if self.tab == active_tab {
                        self.title().into()
                    } else {
                        format!("{} from tab {}", self.title(), self.tab)
                    },
                    layer: Layer { floating: true, painted: true, modal: true, native: true, ..layer },
                    ..plain
                },
                Part::Field => {
                    let (label, value) = (self.message.clone(), Some(self.prompt_text.clone()));
                    Element { role: Role::Input, entry: Entry::Line, label, value, state: focused, ..plain }
                }
                Part::Message => Element { role: Role::Txt, text, ..plain },
                _ => Element { role: Role::Btn, text, ..plain },
            });
        }
        Tree::new(document, elements)
    }

    pub fn picture(&self, viewport: Rect) -> Result<Capture> {
        let panel = |(part, bounds)| {
            let (fill, ink) = match part {
                Part::Accept => ([26, 95, 208], [255; 3]),
                Part::Dismiss | Part::Field => ([228, 231, 236], [0; 3]),
                _ => ([255; 3], [0; 3]),
            };
            Panel { bounds, fill, ink, text: self.text_of(part) }
        };
        let size = Size { width: viewport.width as u32, height: viewport.height as u32 };
        let panels: Vec<Panel> = self.boxes(viewport).into_iter().map(panel).collect();
        let png =
            sketch(size, [120; 3], &panels).to_png().map_err(|error| CdpError::Refused(error.to_string()))?;
        Ok(Capture { png, frame: Frame { clip: viewport, size } })
    }
}
