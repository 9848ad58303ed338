//! Learns a password before it reaches the page, which may echo it and drop its field in the same instant.

use foveal_core::element::Element;
use foveal_core::error::Result;
use foveal_core::secrets::{BeforeEntry, Secret};
use foveal_core::surface::ConsoleLevel;

use super::Act;

/// `text` is all that the field is about to hold.
pub async fn note_entry(act: &Act<'_>, field: &Element, text: &str) {
    let trees = act.exec.memory().recent_trees.clone();
    let Some(tree) = trees.first().filter(|_| !act.exec.is_user_typing) else { return };
    let secrets = act.exec.masker().note_entry(tree, field, text);
    for secret in secrets {
        let mut texts = Vec::new();
        if let Some(scripting) = act.exec.surface.scripting() {
            texts = scripting.console(ConsoleLevel::Debug, true).await.unwrap_or_default();
        }
        // An unusual value in a page's source is the password itself, so only a common one is looked up.
        if let Some(dom) = act.exec.surface.dom().filter(|_| secret.is_common()) {
            texts.extend(dom.source_texts_with(secret.value()).await);
        }
        act.exec.masker().add(secret, &BeforeEntry { trees: trees.clone(), texts });
    }
}

/// What a field has made of a secret gives much of it away, so that is masked too.
pub fn note_held(act: &Act<'_>, field: &Element, entered: &str, held: &str) {
    let masker = &mut *act.exec.masker();
    let is_secret = field.state.secret || masker.is_in(entered);
    let is_new = held.contains(char::is_alphanumeric) && !masker.is_in(held);
    if let Some(secret) = Secret::new(held).filter(|_| is_secret && is_new && !act.exec.is_user_typing) {
        let trees = act.before.iter().map(|scene| scene.tree.clone()).collect();
        masker.add(secret, &BeforeEntry { trees, texts: Vec::new() });
    }
}

/// Keys that were pressed one by one may have spelt a password, which the next key may send.
pub async fn note_pressed_keys(act: &Act<'_>) -> Result<()> {
    let mut fields = act.before.iter().flat_map(|scene| scene.tree.elements());
    if fields.any(|it| it.state.secret) {
        act.exec.scene().await?;
    }
    Ok(())
}
