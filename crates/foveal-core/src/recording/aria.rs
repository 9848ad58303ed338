//! Describes an element in the terms of ARIA and the DOM, so that a test for another tool can find it.

use serde::{Deserialize, Serialize};

use crate::element::{Element, Entry, Role};
use crate::scene::Scene;

/// Where an element's name comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameSource {
    /// It is its accessible name.
    #[default]
    Accessible,
    /// It is its text, and the accessible name may be another.
    Text,
    Placeholder,
    /// foveal took it from the text beside the element.
    TextBeside,
    /// foveal made it up, as for an icon, or there is none.
    None,
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AriaFacts {
    /// Its name and role in a step's keys.
    pub name: String,
    pub kind: Role,
    pub role: Option<String>,
    pub source: NameSource,
    /// Another's name contains its own.
    pub needs_exact: bool,
    /// Its place among the others of its role and name in its dialog or page, counting from 0.
    pub nth: Option<usize>,
    /// The role of the dialog that it is in.
    pub dialog: Option<String>,
    /// That dialog's accessible name.
    pub dialog_name: Option<String>,
    /// The role of its row or card.
    pub row: Option<String>,
    /// The names in that row that are no text in the DOM, such as those of icons.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels_in_row: Vec<String>,
    /// The place of its frame among the page's.
    pub frame: Option<usize>,
    pub is_a_native_list: bool,
    pub is_an_editor: bool,
    /// It is a part of an `alert`, `confirm` or `prompt`.
    pub is_in_a_native_dialog: bool,
}

fn aria_role(element: &Element) -> Option<&'static str> {
    Some(match (element.role, element.subrole.as_str()) {
        (_, "generic" | "file") => return None,
        // A `<summary>` has no role.
        (Role::Btn, _) if element.state.expanded.is_some() && !element.text.is_empty() => return None,
        (Role::Btn, _) => "button",
        (Role::Lnk, _) => "link",
        (Role::Input, "search") => "searchbox",
        (Role::Input, "number") => "spinbutton",
        (Role::Input, "combobox") | (Role::Select, _) => "combobox",
        (Role::Input, _) => "textbox",
        (Role::Chk, _) => "checkbox",
        (Role::Toggle, _) => "switch",
        (Role::Radio, _) => "radio",
        (Role::Slider, _) => "slider",
        (Role::Option, "treeitem") => "treeitem",
        (Role::Option, _) => "option",
        (Role::Menuitem, "checkbox") => "menuitemcheckbox",
        (Role::Menuitem, "radio") => "menuitemradio",
        (Role::Menuitem, _) => "menuitem",
        (Role::Tab, _) => "tab",
        (Role::List, "listbox") => "listbox",
        (Role::Txt, "heading") => "heading",
        _ => return None,
    })
}

fn source_of(element: &Element) -> NameSource {
    match element.name() {
        "" => NameSource::None,
        name if name == element.label && !element.state.label_is_guessed => NameSource::Accessible,
        name if name == element.label && (element.takes_value() || element.role.is_checkable()) => {
            NameSource::TextBeside
        }
        name if name == element.label => NameSource::None,
        name if name == element.placeholder => NameSource::Placeholder,
        _ if element.label.is_empty() && aria_role(element).is_some() && !element.takes_value() => {
            NameSource::Accessible
        }
        _ => NameSource::Text,
    }
}

impl AriaFacts {
    pub fn of(scene: &Scene, index: usize) -> Self {
        let (tree, element) = (&scene.tree, &scene.tree[index]);
        let around = |is_it: &dyn Fn(&Element) -> bool| {
            tree.self_and_ancestors(index).skip(1).find(|&at| is_it(&tree[at]))
        };
        let dialog = around(&|it| matches!(it.subrole.as_str(), "dialog" | "alertdialog"));
        let frame = around(&|it| it.role == Role::Web && it.parent.is_some());
        let row = around(&|it| it.role == Role::Row || it.subrole == "article");
        let in_row = row.into_iter().flat_map(|at| tree.subtree(at)).map(|at| &tree[at]);
        let labels_in_row = in_row.filter(|it| it.name() != it.text).map(|it| it.name().into()).collect();
        let row = row.map(|at| match tree[at].subrole.as_str() {
            "item" => "listitem",
            "article" => "article",
            _ => "row",
        });
        let (role, source, name) = (aria_role(element), source_of(element), element.name().to_lowercase());
        let is_similar = |&at: &usize| match role {
            Some(_) if source == NameSource::None => aria_role(&tree[at]) == role,
            Some(_) => {
                aria_role(&tree[at]) == role
                    && [&tree[at].text, &tree[at].label, &tree[at].placeholder]
                        .iter()
                        .any(|it| it.to_lowercase().contains(&name))
            }
            None => {
                at == index
                    || (tree[at].text.to_lowercase().contains(&name)
                        && !tree.holds(at, index)
                        && !tree.holds(index, at))
            }
        };
        let mut similar =
            Vec::from_iter(dialog.or(frame).map_or(tree.indices(), |at| tree.subtree(at)).filter(is_similar));
        let needs_exact =
            source != NameSource::None && similar.iter().any(|&at| tree[at].name() != element.name());
        similar.retain(|&at| !needs_exact || tree[at].name() == element.name());
        Self {
            name: element.name().into(),
            kind: element.role,
            role: role.map(String::from),
            source,
            needs_exact,
            nth: similar.iter().position(|&at| at == index).filter(|_| similar.len() > 1),
            dialog: dialog.map(|at| tree[at].subrole.clone()),
            dialog_name: dialog
                .map(|at| &tree[at])
                .filter(|it| !it.state.label_is_guessed && !it.label.is_empty())
                .map(|it| it.label.clone()),
            row: row.map(String::from),
            labels_in_row,
            frame: frame.map(|frame| (1..frame).filter(|&at| tree[at].role == Role::Web).count()),
            is_a_native_list: element.entry == Entry::Listed,
            is_an_editor: element.entry == Entry::Editor,
            is_in_a_native_dialog: element.layer.native || around(&|it| it.layer.native).is_some(),
        }
    }

    /// Returns the facts of the elements that these checks name, from the first scene that has each.
    pub fn for_checks(checks: &[serde_json::Value], scenes: [&Scene; 2]) -> Vec<Self> {
        let facts = |keys: &serde_json::Value| {
            let is_it = |it: &Element| keys["text"] == it.name() && keys["roles"][0] == it.role.key();
            let (scene, index) = scenes
                .into_iter()
                .find_map(|scene| Some((scene, scene.tree.elements().iter().position(is_it)?)))?;
            Some(Self::of(scene, index))
        };
        checks.iter().filter_map(facts).collect()
    }
}
