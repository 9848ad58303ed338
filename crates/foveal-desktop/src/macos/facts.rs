//! The attributes of an object, fetched with one message.

use foveal_core::geometry::Rect;
use foveal_core::text::one_line;

use super::object::{Fault, Object, Value, frame_of};

pub struct Facts<O> {
    pub role: String,
    pub subrole: String,
    pub title: String,
    pub description: String,
    pub help: String,
    pub placeholder: String,
    pub value: Value<O>,
    /// The text that labels it.
    pub caption: Option<O>,
    pub frame: Rect,
    pub is_disabled: bool,
    pub is_focused: bool,
    pub is_selected: bool,
    pub is_modal: bool,
    /// A menu item with a tick.
    pub is_marked: bool,
    pub expanded: Option<bool>,
    pub disclosing: Option<bool>,
}

impl<O: Object> Facts<O> {
    /// The children are left out: a table would make an object for each of its rows.
    pub fn of(object: &O) -> Result<Self, Fault> {
        #[rustfmt::skip]
        let [
            role, subrole, title, description, help, placeholder, value, caption, position, size,
            enabled, focused, selected, modal, mark, expanded, disclosing,
        ] = object.read([
            "AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXHelp", "AXPlaceholderValue", "AXValue",
            "AXTitleUIElement", "AXPosition", "AXSize",
            "AXEnabled", "AXFocused", "AXSelected", "AXModal", "AXMenuItemMarkChar", "AXExpanded", "AXDisclosing",
        ])?;
        Ok(Self {
            role: role.text(),
            subrole: Some(subrole.text()).filter(|it| it != "AXUnknown").unwrap_or_default(),
            title: one_line(&title.text()),
            description: one_line(&description.text()),
            help: one_line(&help.text()),
            placeholder: one_line(&placeholder.text()),
            value,
            caption: caption.object(),
            frame: frame_of(&position, &size),
            is_disabled: enabled.flag() == Some(false),
            is_focused: focused.is_true(),
            is_selected: selected.is_true(),
            is_modal: modal.is_true(),
            is_marked: !mark.text().is_empty(),
            expanded: expanded.flag(),
            disclosing: disclosing.flag(),
        })
    }
}
