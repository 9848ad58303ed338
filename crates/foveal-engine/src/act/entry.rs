//! `type` and `set-value`. Whatever is entered is read back.

use foveal_core::element::{Element, Entry, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::{Chord, Key};
use foveal_core::resolve::Wanted;
use foveal_core::surface::{Caret, Gesture, Insertion, NeededInput};
use foveal_core::target::{Target, TargetBuf};
use foveal_core::text::{excerpt, shortened};
use foveal_protocol::command::{SetValue, Type};

use super::actions::{needs_real_input, set_checked};
use super::documents::{document_around, enter_in_document};
use super::drawn_fields::{check_on_the_screen, enter_in_drawn_field};
use super::editors::enter_in_editor;
use super::page::{are_handled_at_once, press_all};
use super::passwords::{note_entry, note_held};
use super::pointer::{Reached, Requirements, press_on, reach};
use super::readback::{Readback, compare, is_inserted, is_same};
use super::select::choose_in;
use super::sheets::enter_in_cells;
use super::stepping::{is_stepped, step_to};
use super::text_input::{MOST_KEYSTROKES, Method, give_text};
use super::typing_steps::{accept_assumed_scene, assume_scene_after};
use super::verify::read_back;
use super::window::{await_the_dialogs_button, dismiss_suggestions, take_keyboard};
use super::{Act, LONGEST_TIMER_AFTER_TYPING};

pub async fn enter_text(act: &mut Act<'_>, typing: &Type) -> Result<()> {
    act.longest_timer = LONGEST_TIMER_AFTER_TYPING;
    let text = with_plain_line_ends(&typing.text);
    let mut chords = typing.chords()?;
    act.may_skip_frame = are_handled_at_once(&chords);
    if typing.target().is_given() {
        dismiss_suggestions(act, typing.target()).await?;
        accept_assumed_scene(act, typing.target());
        let reached = reach_field(act, typing.target(), Wanted::Field).await?;
        let field = reached.element();
        let takes_text = field.role == Role::Input && field.entry != Entry::Assigned && !is_stepped(field);
        if field.entry == Entry::Cell {
            let earlier = [&field.formula, field.value.as_ref().unwrap_or(&field.formula)]
                .into_iter()
                .find(|it| !it.is_empty());
            let text = earlier.filter(|_| typing.append).map_or(text.clone(), |it| format!("{it}{text}"));
            enter_in_cells(act, field, &text, take_commit_key(&text, &mut chords).unwrap_or('\n')).await?;
        } else if takes_text || field.subrole == "terminal" {
            type_into(act, &reached, &text, Manner { append: typing.append, paste: typing.paste }).await?;
        } else {
            set_field(act, &reached, &text).await?;
        }
    } else {
        let scene = if typing.append { Some(act.scene().await?) } else { None };
        if let Some(field) =
            scene.as_ref().and_then(|it| it.tree.focused_element()).filter(|it| it.is_typable())
        {
            act.dispatch_input(act.exec.surface.focus(field.id, Caret::End)).await?;
        }
        type_at_caret(act, &text, typing.paste, &mut chords).await?;
    }
    act.exec.memory().has_just_typed = chords.is_empty();
    let field = field_left_by_tab(act, &chords).await?;
    await_the_dialogs_button(act, &chords).await?;
    press_all(act, &chords).await?;
    match field {
        Some((field, held)) => read_back(act, &field, &held).await,
        None => Ok(()),
    }
}

/// Takes a first Enter or Tab out of the keys to press, if it is needed to end a cell.
fn take_commit_key(text: &str, chords: &mut Vec<Chord>) -> Option<char> {
    let keys = [(Key::Enter, '\n'), (Key::Tab, '\t')];
    let (_, commit) = keys.into_iter().find(|(key, _)| chords.first() == Some(&(*key).into()))?;
    (!text.ends_with(['\n', '\t'])).then(|| chords.remove(0)).map(|_| commit)
}

/// On a desktop, an editable combo box has the name, and a nameless field inside it takes the text.
async fn reach_field(act: &mut Act<'_>, target: Target<'_>, wanted: Wanted) -> Result<Reached> {
    let reached = reach(act, target, Requirements::entry(wanted)).await?;
    let tree = &reached.scene.tree;
    let is_combo = act.has_native_windows() && reached.element().role == Role::Select;
    let Some(inner) = tree.subtree(reached.index).find(|&at| is_combo && tree[at].is_typable()) else {
        return Ok(reached);
    };
    let (named, inner) = (act.result.clone(), TargetBuf::by_id(tree[inner].short_id()));
    let inner = reach(act, inner.as_target(), Requirements::entry(wanted)).await?;
    act.result = named;
    Ok(Reached { target: reached.target, ..inner })
}

/// The field that Tab is about to leave, and its value: a page may correct that as the focus goes.
async fn field_left_by_tab(act: &mut Act<'_>, chords: &[Chord]) -> Result<Option<(Element, String)>> {
    if chords != [Key::Tab.into()] {
        return Ok(None);
    }
    let scene = act.scene().await?;
    // In a combo box Tab accepts a suggestion, which is meant to change the text.
    let is_plain = |it: &&Element| {
        it.is_typable()
            && !it.state.ocr
            && it.entry != Entry::Editor
            && it.subrole != "combobox"
            && scene.layers.reachable().all(|it| it.kind.is_dialog())
    };
    let Some(field) = scene.tree.focused_element().filter(is_plain) else {
        return Ok(None);
    };
    Ok(Some((field.clone(), act.exec.surface.value(field.id).await?)))
}

pub async fn set_value(act: &mut Act<'_>, set: &SetValue) -> Result<()> {
    act.longest_timer = LONGEST_TIMER_AFTER_TYPING;
    act.may_skip_frame = true;
    act.uses_actions_only = act.has_accessibility_actions();
    let reached = reach_field(act, set.target(), Wanted::Settable).await?;
    set_field(act, &reached, &with_plain_line_ends(&set.value)).await
}

async fn set_field(act: &mut Act<'_>, reached: &Reached, value: &str) -> Result<()> {
    let field = reached.element();
    match (field.entry, field.role) {
        (Entry::Assigned, _) if field.subrole == "datetime-local" => {
            assign(act, field, &value.trim().replacen(' ', "T", 1)).await
        }
        (Entry::Assigned, _) => assign(act, field, value.trim()).await,
        (Entry::Line | Entry::Lines, _) if field.state.ocr && !act.uses_actions_only => {
            type_into(act, reached, value, Manner::default()).await
        }
        (Entry::Cell, _) => Err(needs_real_input(field, "type")),
        (Entry::Line | Entry::Lines, _) if act.uses_actions_only => assign(act, field, value).await,
        (Entry::None, Role::Select) if act.uses_actions_only => Err(needs_real_input(field, "select")),
        (Entry::Listed, _) | (_, Role::Select) => choose_in(act, reached, &[value.to_owned()]).await,
        (Entry::None, _) if is_stepped(field) => step_to(act, field, value).await,
        (Entry::None, Role::Input) | (Entry::Editor, _) => {
            type_into(act, reached, value, Manner::default()).await
        }
        (Entry::None, _) => set_checked(act, reached, parse_checked(value)?).await,
        (Entry::Line | Entry::Lines, _) => paste_into(act, field, value).await,
    }
}

/// How `type` was asked to enter its text.
#[derive(Clone, Copy, Default)]
struct Manner {
    append: bool,
    paste: bool,
}

/// Clicks a field unless it has the focus, and returns it, or the field that the page has put in its place.
async fn click_into(act: &mut Act<'_>, reached: &Reached) -> Result<Element> {
    let field = reached.element();
    if field.state.focused {
        return Ok(field.clone());
    }
    press_on(act, reached, &Gesture::CLICK).await?;
    // On focus a mask moves the caret, and some pages swap the field for another.
    act.pause().await?;
    if act.exec.surface.dom().is_some_and(|dom| dom.has_only_changed_text(&reached.scene.tree)) {
        return Ok(field.clone());
    }
    let scene = act.scene().await?;
    let successor = scene.tree.focused_element().filter(|it| it.is_typable());
    Ok(scene.tree.get(field.id).or(successor).unwrap_or(field).clone())
}

async fn type_into(act: &mut Act<'_>, reached: &Reached, text: &str, manner: Manner) -> Result<()> {
    check_fits(reached.element(), text)?;
    if reached.element().state.ocr {
        return enter_in_drawn_field(act, reached, text, manner.append).await;
    }
    let needed = match act.exec.surface.dom() {
        Some(dom) => {
            let start = shortened(text, MOST_KEYSTROKES);
            let (needed, begun) = tokio::join!(dom.needed_input(reached.element().id, &start), act.begin());
            begun.map(|()| needed)?
        }
        None => NeededInput::ALL,
    };
    // A click also closes what is open.
    let needs_a_click = needed.click || !reached.scene.layers.overlays.is_empty();
    // More input follows the click, so the pause after it may always skip an idle frame.
    let may_skip_frame = std::mem::replace(&mut act.may_skip_frame, true);
    let field = if needs_a_click { click_into(act, reached).await? } else { reached.element().clone() };
    act.may_skip_frame = may_skip_frame && matches!(field.entry, Entry::Line | Entry::Lines);
    if field.entry == Entry::Editor {
        return enter_in_editor(act, &field, text, manner.append).await;
    }
    if only_catches_keys(act, &field) {
        act.focus(&field, Caret::Unchanged).await?;
        return type_unchecked(act, &field, text, manner.paste).await;
    }
    let method = match Method::for_text(act, &field, text, manner.paste) {
        Method::Keys if !needed.keys && field.id == reached.element().id => {
            Method::AtOnce(Insertion::CommitWithNoKey)
        }
        method => method,
    };
    let needs_earlier = manner.append || text.is_empty();
    let earlier = if needs_earlier { act.exec.surface.value(field.id).await? } else { String::new() };
    let wanted = if manner.append { format!("{earlier}{text}") } else { text.to_owned() };
    note_entry(act, &field, &wanted).await;
    if manner.append {
        act.focus(&field, Caret::End).await?;
        give_text(act, &field, text, method).await?;
    } else if text.is_empty() {
        act.focus(&field, Caret::SelectAll).await?;
        if field.state.secret || !earlier.is_empty() {
            act.press(Key::Backspace).await?;
        }
    } else {
        replace_text(act, &field, text, method).await?;
    }
    read_back(act, &field, &wanted).await?;
    assume_scene_after(act, &field, &wanted);
    Ok(())
}

/// Whether it is a terminal, or another field that has no text to replace and need not show what it is given.
fn only_catches_keys(act: &Act<'_>, field: &Element) -> bool {
    field.subrole == "terminal"
        || (act.has_dom() && field.entry == Entry::None && field.subrole == "multiline")
}

/// Replaces a field's text. If an editor has altered what it was given, it gets the text again in another way.
async fn replace_text(act: &mut Act<'_>, field: &Element, text: &str, first: Method) -> Result<()> {
    let (mut method, mut may_repeat) = (first, true);
    act.focus(field, Caret::SelectAll).await?;
    loop {
        give_text(act, field, text, method).await?;
        if !act.has_dom() {
            return type_again_if_garbled(act, field, text, method).await;
        } else if field.entry != Entry::Lines {
            return Ok(());
        }
        act.settle().await?;
        let held = act.exec.surface.value(field.id).await.unwrap_or_default();
        // A field that rejects the text, or cuts it, would do so again.
        if text.starts_with(&held) || is_same(text, &held) {
            return Ok(());
        }
        let differs_in_spacing = text.split_whitespace().eq(held.split_whitespace());
        method = match method {
            Method::Keys | Method::AtOnce(Insertion::Commit | Insertion::CommitWithNoKey) => Method::PASTE,
            Method::PASTE if differs_in_spacing => Method::AtOnce(Insertion::PasteParagraphs),
            Method::AtOnce(Insertion::PasteParagraphs) => Method::AtOnce(Insertion::PastePlain),
            // The editor had not yet learnt of the selection, and has kept its old text.
            Method::PASTE
                if std::mem::take(&mut may_repeat) && held.contains(text.lines().next().unwrap_or(text)) =>
            {
                method
            }
            _ => return Ok(()),
        };
        // Emptying it first also removes the list or heading that the last try has made.
        act.focus(field, Caret::SelectAll).await?;
        act.settle().await?;
        act.press(Key::Backspace).await?;
        act.settle().await?;
    }
}

/// Some applications lose or swap keys that come quickly, so they get the text once more, slowly.
async fn type_again_if_garbled(act: &mut Act<'_>, field: &Element, text: &str, method: Method) -> Result<()> {
    act.settle().await?;
    let Ok(held) = act.exec.surface.value(field.id).await else { return Ok(()) };
    let has_focus = act.scene().await?.tree.get(field.id).is_some_and(|it| it.state.focused);
    if method != Method::Keys
        || field.state.secret
        || !has_focus
        || compare(text, &held) != Readback::Different
    {
        return Ok(());
    }
    act.focus(field, Caret::SelectAll).await?;
    give_text(act, field, text, Method::SlowKeys).await
}

async fn type_unchecked(act: &mut Act<'_>, field: &Element, text: &str, paste: bool) -> Result<()> {
    note_entry(act, field, text).await;
    give_text(act, field, text, Method::for_text(act, field, text, paste)).await?;
    act.result.verified = Some(false);
    Ok(())
}

/// A key in an application's list may open a field for a path or a search, which can miss the next few keys.
async fn check_the_field_that_opened(act: &mut Act<'_>, list: &Element, text: &str) -> Result<()> {
    if act.has_dom()
        || !matches!(list.role, Role::Table | Role::List | Role::Row | Role::Cell)
        || list.entry == Entry::Cell
    {
        return Ok(());
    }
    let scene = act.settled_scene().await?;
    let Some(index) = scene.tree.focused().filter(|&at| scene.tree[at].is_typable()) else { return Ok(()) };
    let field = &scene.tree[index];
    act.name_target(&scene, index);
    act.result.verified = None;
    if act.exec.surface.value(field.id).await? != text {
        replace_text(act, field, text, Method::Keys).await?;
    }
    read_back(act, field, text).await
}

async fn type_at_caret(act: &mut Act<'_>, text: &str, paste: bool, chords: &mut Vec<Chord>) -> Result<()> {
    take_keyboard(act).await?;
    let (surface, scene) = (act.exec.surface, act.scene().await?);
    // A space or a letter would press a button, or jump in a list.
    let takes_keys =
        |&index: &usize| scene.tree[index].role == Role::Input || !scene.tree[index].role.is_control();
    // A canvas takes no focus, and its page listens for the keys.
    let clicked = act.exec.memory().history.last_target().and_then(|id| scene.tree.index_of(id));
    let canvas = clicked.and_then(|index| {
        scene.tree.self_and_ancestors(index).find(|&at| scene.tree[at].subrole == "canvas")
    });
    let Some(index) = scene.tree.focused().or(canvas).filter(takes_keys) else {
        return Err(Error::new(Code::NotFound, "no text field has the focus")
            .hint("name one with --target NAME or --id N; `press` sends keys"));
    };
    let field = &scene.tree[index];
    act.name_target(&scene, index);
    if field.state.readonly {
        return Err(Error::new(Code::Readonly, format!("{field} is read-only"))
            .hint("name another field with --target"));
    }
    check_fits(field, text)?;
    act.note_input_target(Some(field));
    if field.entry == Entry::Cell {
        // With no key after it, the text of one cell is left open for more.
        if let Some(commit) =
            take_commit_key(text, chords).or((paste || text.contains(['\n', '\t'])).then_some('\n'))
        {
            return enter_in_cells(act, field, text, commit).await;
        }
    } else if let Some(document) =
        document_around(&scene, index).filter(|_| field.role == Role::Txt && !act.has_dom())
    {
        return enter_in_document(act, document, field, text).await;
    }
    if !field.is_typable() || field.state.ocr {
        type_unchecked(act, field, text, paste).await?;
        check_on_the_screen(act, &scene, text).await?;
        return check_the_field_that_opened(act, field, text).await;
    }
    let earlier = surface.value(field.id).await?;
    // An editor that shows nothing may still hold blank lines, so this adds to its text.
    if field.entry == Entry::Editor && earlier.is_empty() {
        return enter_in_editor(act, field, text, true).await;
    }
    note_entry(act, field, &format!("{earlier}{text}")).await;
    give_text(act, field, text, Method::for_text(act, field, text, paste)).await?;
    act.settle().await?;
    // The caret may have been anywhere, and over a selection.
    match surface.value(field.id).await {
        Ok(held) if is_inserted(text, &earlier, &held) => {
            note_held(act, field, text, &held);
            act.show_value(field, &held);
            Ok(())
        }
        // Reading all of it would move the caret.
        Ok(held) if field.entry == Entry::Editor && held != earlier => {
            act.unverified("the editor shows only a part of its text, so this was not read back")
        }
        _ => read_back(act, field, &(earlier + text)).await,
    }
}

pub async fn paste_into(act: &mut Act<'_>, field: &Element, value: &str) -> Result<()> {
    check_fits(field, value)?;
    note_entry(act, field, value).await;
    if value.is_empty() {
        act.focus(field, Caret::SelectAll).await?;
        act.press(Key::Delete).await?;
    } else {
        let how = if field.entry == Entry::Lines { Insertion::Paste } else { Insertion::Commit };
        replace_text(act, field, value, Method::AtOnce(how)).await?;
    }
    // If the input replaced the field, reading back will say so.
    let _ = act.dispatch_input(act.exec.surface.commit(field.id)).await;
    read_back(act, field, value).await
}

async fn assign(act: &mut Act<'_>, field: &Element, value: &str) -> Result<()> {
    let acted = act.exec.progress.acted();
    check_fits(field, value)?;
    act.note_input_target(Some(field));
    note_entry(act, field, value).await;
    if act.dispatch_input(act.exec.surface.assign(field.id, value)).await? {
        return read_back(act, field, value).await;
    }
    act.exec.progress.set_acted(acted);
    if field.is_typable() && field.subrole != "number" {
        return Err(needs_real_input(field, "type"));
    }
    let form = match field.subrole.as_str() {
        "date" => "a date such as 2027-03-31",
        "time" => "a time such as 14:30",
        "datetime-local" => "a date and time such as 2027-03-31T14:30",
        "month" => "a month such as 2027-03",
        "week" => "a week such as 2027-W13",
        "color" => "a colour such as #3366ff",
        _ => "a number within its range, on one of its steps",
    };
    Err(Error::new(Code::ValueMismatch, format!("{field} cannot hold {}", excerpt(value)))
        .hint(format!("it takes {form}")))
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn check_fits(field: &Element, text: &str) -> Result<()> {
    if field.entry == Entry::Line && text.contains('\n') {
        let message = format!("{field} holds one line, and the text has a line break");
        return Err(Error::bad_input(message, "leave it out; --key Enter presses Enter afterwards"));
    }
    Ok(())
}

fn parse_checked(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => {
            Err(Error::bad_input(format!("a checkbox cannot hold {}", excerpt(value)), "give true or false"))
        }
    }
}
