//! The mapping's numbers against those in Microsoft's metadata, since Wine has no UI Automation to try them on.

use foveal_desktop::windows::uia::{CACHED, Property};
use foveal_desktop::windows::widget::Kind;
use windows::Win32::UI::Accessibility::*;

use crate::ui::ui;

#[test]
fn each_cached_property_has_its_number() {
    use Property::*;
    let official = [
        (RuntimeId, UIA_RuntimeIdPropertyId),
        (BoundingRectangle, UIA_BoundingRectanglePropertyId),
        (ControlType, UIA_ControlTypePropertyId),
        (Name, UIA_NamePropertyId),
        (HasKeyboardFocus, UIA_HasKeyboardFocusPropertyId),
        (IsKeyboardFocusable, UIA_IsKeyboardFocusablePropertyId),
        (IsEnabled, UIA_IsEnabledPropertyId),
        (AutomationId, UIA_AutomationIdPropertyId),
        (ClassName, UIA_ClassNamePropertyId),
        (HelpText, UIA_HelpTextPropertyId),
        (IsPassword, UIA_IsPasswordPropertyId),
        (NativeWindowHandle, UIA_NativeWindowHandlePropertyId),
        (IsOffscreen, UIA_IsOffscreenPropertyId),
        (FrameworkId, UIA_FrameworkIdPropertyId),
        (IsGridItemPatternAvailable, UIA_IsGridItemPatternAvailablePropertyId),
        (IsInvokePatternAvailable, UIA_IsInvokePatternAvailablePropertyId),
        (ValueValue, UIA_ValueValuePropertyId),
        (ValueIsReadOnly, UIA_ValueIsReadOnlyPropertyId),
        (RangeValueValue, UIA_RangeValueValuePropertyId),
        (ScrollHorizontalScrollPercent, UIA_ScrollHorizontalScrollPercentPropertyId),
        (ScrollHorizontalViewSize, UIA_ScrollHorizontalViewSizePropertyId),
        (ScrollVerticalScrollPercent, UIA_ScrollVerticalScrollPercentPropertyId),
        (ScrollVerticalViewSize, UIA_ScrollVerticalViewSizePropertyId),
        (ExpandCollapseExpandCollapseState, UIA_ExpandCollapseExpandCollapseStatePropertyId),
        (WindowIsModal, UIA_WindowIsModalPropertyId),
        (SelectionItemIsSelected, UIA_SelectionItemIsSelectedPropertyId),
        (ToggleToggleState, UIA_ToggleToggleStatePropertyId),
        (AriaRole, UIA_AriaRolePropertyId),
        (AriaProperties, UIA_AriaPropertiesPropertyId),
        (IsDialog, UIA_IsDialogPropertyId),
    ];
    assert_eq!(official.map(|it| it.0), CACHED);
    assert_eq!(official.map(|it| it.0 as i32), official.map(|it| it.1.0));
}

#[test]
fn each_control_type_has_its_kind() {
    for (control_types, kind) in [
        (&[UIA_ButtonControlTypeId, UIA_SplitButtonControlTypeId][..], Kind::Button),
        (&[UIA_CheckBoxControlTypeId], Kind::CheckBox),
        (&[UIA_ComboBoxControlTypeId], Kind::ComboBox),
        (&[UIA_EditControlTypeId, UIA_DocumentControlTypeId], Kind::Edit),
        (&[UIA_HyperlinkControlTypeId], Kind::Link),
        (&[UIA_ImageControlTypeId], Kind::Image),
        (&[UIA_ListItemControlTypeId, UIA_TreeItemControlTypeId], Kind::Item),
        (&[UIA_ListControlTypeId, UIA_TreeControlTypeId], Kind::List),
        (&[UIA_MenuControlTypeId], Kind::Menu),
        (&[UIA_MenuBarControlTypeId], Kind::MenuBar),
        (&[UIA_MenuItemControlTypeId], Kind::MenuItem),
        (&[UIA_ProgressBarControlTypeId], Kind::Progress),
        (&[UIA_RadioButtonControlTypeId], Kind::Radio),
        (&[UIA_ScrollBarControlTypeId, UIA_ThumbControlTypeId, UIA_SeparatorControlTypeId], Kind::Decoration),
        (&[UIA_SliderControlTypeId], Kind::Slider),
        (&[UIA_SpinnerControlTypeId], Kind::Spinner),
        (&[UIA_StatusBarControlTypeId], Kind::StatusBar),
        (&[UIA_TabItemControlTypeId], Kind::Tab),
        (&[UIA_TextControlTypeId], Kind::Text),
        (&[UIA_ToolBarControlTypeId, UIA_AppBarControlTypeId], Kind::ToolBar),
        (&[UIA_ToolTipControlTypeId], Kind::ToolTip),
        (&[UIA_DataGridControlTypeId, UIA_TableControlTypeId], Kind::Table),
        (&[UIA_DataItemControlTypeId], Kind::Row),
        (&[UIA_HeaderItemControlTypeId], Kind::Header),
        (&[UIA_TitleBarControlTypeId], Kind::TitleBar),
        (&[UIA_PaneControlTypeId, UIA_WindowControlTypeId, UIA_TabControlTypeId], Kind::Group),
    ] {
        for control_type in control_types {
            assert_eq!(ui(control_type.0, "", [0; 4]).widget().kind, kind, "{control_type:?}");
        }
    }
}
