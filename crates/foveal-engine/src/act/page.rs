//! Actions with no target: `open`, history, tabs, `press` and `eval`.

use foveal_core::changes::LONGEST_URL;
use foveal_core::error::{Acted, Code, Result};
use foveal_core::keys::{Chord, Key};
use foveal_core::surface::HistoryNavigation;
use foveal_core::text::shortened;
use foveal_protocol::command::{Eval, Open, Press, Tab};
use foveal_protocol::results::{EvalDetails, OpenDetails, TabDetails};

use super::Act;
use super::passwords::note_pressed_keys;
use super::window::{await_the_dialogs_button, take_keyboard};
use crate::execution::StepScene;

pub async fn open(act: &mut Act<'_>, open: &Open) -> Result<()> {
    let (navigation, progress) = (act.exec.navigation()?, act.exec.progress);
    act.dispatch_input(async {
        progress.wait_for(format!("{} to answer", shortened(&open.url, LONGEST_URL)));
        // A tab that is taken over may stay on its page.
        if open.url.is_empty() { Ok(()) } else { navigation.navigate(&open.url).await }
    })
    .await?;
    act.settle().await?;
    let document = &act.after.insert(StepScene::new(act.exec.scene().await?, false)).scene.tree.document;
    act.result.details = OpenDetails { url: Some(shortened(&document.url, LONGEST_URL).into()) }.into();
    Ok(())
}

pub async fn give_input(act: &mut Act<'_>, input: impl Future<Output = Result<()>>) -> Result<()> {
    act.quiet_if_unchanged = true;
    act.scene().await?;
    let given = act.dispatch_input(input).await;
    if given.as_ref().is_err_and(|error| matches!(error.code, Code::BadInput | Code::Unsupported)) {
        act.exec.progress.set_acted(Acted::No);
    }
    given
}

pub async fn navigate_history(act: &mut Act<'_>, way: HistoryNavigation) -> Result<()> {
    act.scene().await?;
    let went = act.dispatch_input(act.exec.navigation()?.navigate_history(way)).await;
    if went.as_ref().is_err_and(|error| error.code == Code::NavigationFailed) {
        act.exec.progress.set_acted(Acted::No);
    }
    went
}

pub async fn tab(act: &mut Act<'_>, tab: &Tab) -> Result<()> {
    let tabs = act.exec.tabs()?;
    let active = tabs.list_tabs().await?.into_iter().find(|it| it.active).map(|it| it.id);
    let id = tab.id.or(active).unwrap_or_default();
    if tab.close && Some(id) != active {
        act.scene().await?;
    }
    act.exec.progress.wait_for(format!("tab {id}"));
    if tab.close { tabs.close_tab(id) } else { tabs.activate(id) }.await?;
    act.exec.progress.set_acted(Acted::Yes);
    act.result.details = TabDetails { tabs: Some(tabs.list_tabs().await?) }.into();
    Ok(())
}

pub async fn press_keys(act: &mut Act<'_>, press: &Press) -> Result<()> {
    take_keyboard(act).await?;
    if act.exec.memory().has_just_typed {
        await_the_dialogs_button(act, &press.chords()?).await?;
    }
    let scene = act.scene().await?;
    act.note_input_target(scene.tree.focused_element());
    let chords = press.chords()?;
    act.may_skip_frame = are_handled_at_once(&chords);
    press_all(act, &chords).await
}

/// Whether a page has handled these keys once it has taken them. A scroll or a paste comes later.
pub fn are_handled_at_once(chords: &[Chord]) -> bool {
    let is_plain = |key: Key| match key {
        Key::Char(c) => c != ' ',
        key => matches!(
            key,
            Key::Enter | Key::Escape | Key::Tab | Key::Backspace | Key::Delete | Key::Function(_)
        ),
    };
    chords.iter().all(|it| it.modifiers.is_empty() && is_plain(it.key))
}

pub async fn press_all(act: &mut Act<'_>, chords: &[Chord]) -> Result<()> {
    for (position, chord) in chords.iter().enumerate() {
        if position > 0 {
            // Menus move their focus in a timer or on the next frame.
            act.pause().await?;
            if !matches!(chord.key, Key::Char(_)) {
                note_pressed_keys(act).await?;
            }
        }
        act.press(chord.clone()).await?;
    }
    Ok(())
}

pub async fn eval(act: &mut Act<'_>, eval: &Eval) -> Result<()> {
    (act.quiet_if_unchanged, act.may_skip_frame) = (true, true);
    act.scene().await?;
    let (scripting, progress) = (act.exec.scripting()?, act.exec.progress);
    let result = act.dispatch_input(async {
        progress.wait_for("the script to end");
        scripting.evaluate(&eval.js).await
    });
    act.result.details = EvalDetails { result: Some(result.await?) }.into();
    Ok(())
}
