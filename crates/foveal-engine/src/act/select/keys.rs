//! Choosing with the arrow keys, where the display server does not tell where an open list is.

use foveal_core::element::{Element, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Key;

use crate::act::Act;
use crate::act::pointer::Reached;

pub async fn choose_by_keys(act: &mut Act<'_>, list: &Reached, item: &Element) -> Result<()> {
    let mut last = None;
    loop {
        let scene = act.scene().await?;
        let current = scene.tree.focused().filter(|&at| scene.tree[at].role == Role::Option);
        let (Some(current), Some(wanted)) =
            (current.filter(|&at| Some(scene.tree[at].id) != last), scene.tree.index_of(item.id))
        else {
            act.press(Key::Escape).await?;
            let message = format!("{item} of {} cannot be reached on this compositor", list.element());
            return Err(Error::new(Code::Unsupported, message)
                .hint("`click` the list, `look`, and click a point; `launch --virtual` has no such limit"));
        };
        if current == wanted {
            return act.press(Key::Enter).await;
        }
        last = Some(scene.tree[current].id);
        act.press(if wanted > current { Key::ArrowDown } else { Key::ArrowUp }).await?;
        act.settle().await?;
    }
}
