//! Enters text in an application's document. It is always pasted, since typed text would be corrected.

use foveal_core::element::Element;
use foveal_core::error::{Code, Error, Result};
use foveal_core::scene::Scene;

use super::Act;
use super::passwords::note_entry;
use super::readback::is_inserted;
use super::text_input::{Method, give_text};

/// Returns the document that the element is a part of.
pub fn document_around(scene: &Scene, index: usize) -> Option<&Element> {
    scene.tree.self_and_ancestors(index).map(|at| &scene.tree[at]).find(|it| it.is_a_document())
}

pub async fn enter_in_document(
    act: &mut Act<'_>,
    document: &Element,
    paragraph: &Element,
    text: &str,
) -> Result<()> {
    let earlier = whole_text(act, document).await?;
    note_entry(act, paragraph, text).await;
    give_text(act, paragraph, text, Method::PASTE).await?;
    act.settle().await?;
    let (held, wanted) = (whole_text(act, document).await?, without_breaks(text));
    // A list puts its own bullet or number before each new line.
    let mut rest = held.as_str();
    let has_each_line =
        text.lines().all(|line| rest.split_once(line.trim()).inspect(|(_, after)| rest = after).is_some());
    if is_inserted(&wanted, &earlier, &held) || (has_each_line && (held != earlier || wanted.is_empty())) {
        return Ok(());
    }
    if has_each_line {
        return act.unverified("the document has this text, as it had before");
    }
    Err(Error::new(Code::ValueMismatch, format!("{document} does not hold the text"))
        .hint("it may be read-only or protected: `markdown` gives what it holds"))
}

/// A paragraph that runs over two pages comes in two parts, so the breaks are left out.
async fn whole_text(act: &Act<'_>, document: &Element) -> Result<String> {
    let paragraphs = act.exec.documents()?.paragraphs(document.id).await?;
    Ok(paragraphs.iter().map(|it| without_breaks(&it.text)).collect())
}

fn without_breaks(text: &str) -> String {
    text.replace('\n', "")
}
