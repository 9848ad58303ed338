//! LibreOffice's drop-down lists. Each is a button and perhaps a field beside a hidden combo box, and has its options
//! only in a window of their own while it is open.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use foveal_core::surface::Choice;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::element_actions::Target;
use super::link::Object;
use super::vocabulary::{ACTION, COMPONENT, Kind, State, TABLE};
use super::walk::{CachedFacts, Node};

/// How many objects of a popup are looked at for its list.
const MOST_SEARCHED: usize = 32;
const LONGEST_TO_OPEN: Duration = Duration::from_secs(2);
const RECHECK: Duration = Duration::from_millis(10);

/// Makes the box around each such list a combo box. `known` has the hidden objects too.
pub fn mark_drop_downs(nodes: &mut [Node], known: &HashMap<Object, CachedFacts>) {
    for index in 0..nodes.len() {
        let node = &nodes[index];
        let is_a_hidden_combo =
            |it: &Object| known.get(it).is_some_and(|it| it.is_hidden && it.facts.kind == Kind::ComboBox);
        let shown = Vec::from_iter(node.children.iter().map(|&at| nodes[at].facts.kind));
        let has_its_parts = matches!(shown[..], [Kind::Toggle] | [Kind::Text, Kind::Toggle]);
        if node.facts.kind == Kind::Filler
            && has_its_parts
            && node.facts.children.iter().flatten().any(is_a_hidden_combo)
        {
            (nodes[index].facts.kind, nodes[index].is_drawn_combo) = (Kind::ComboBox, true);
        }
    }
}

impl Target<'_> {
    fn button(&self) -> Option<Self> {
        self.node().children.last().map(|&at| self.at(at))
    }

    async fn set_open(&self, is_open: bool) -> Option<()> {
        let button = self.button()?;
        if self.link.states(button.object()).await?.has(State::Checked) != is_open {
            button.press().await?;
        }
        Some(())
    }

    async fn popup(&self) -> Option<Object> {
        loop {
            let last = self.link.children(&self.link.root).await.pop()?;
            if self.link.kind(&last).await? == Kind::Window {
                return Some(last);
            }
            sleep(RECHECK).await;
        }
    }

    /// Returns the table of the open list, and the first cell of each of its rows.
    async fn open_list(&self) -> Option<(Object, Vec<Object>)> {
        let link = self.link;
        self.set_open(true).await?;
        let mut waiting = VecDeque::from([timeout(LONGEST_TO_OPEN, self.popup()).await.ok()??]);
        for _ in 0..MOST_SEARCHED {
            let object = waiting.pop_front()?;
            if link.kind(&object).await == Some(Kind::Table) {
                let count: i32 = link.property(&object, TABLE, "NRows").await?;
                let cell = async |row| link.related(&object, TABLE, "GetAccessibleAt", &(row, 0)).await;
                let cells = join_all((0..count).map(cell)).await.into_iter().collect::<Option<_>>()?;
                return Some((object, cells));
            }
            waiting.extend(link.children(&object).await);
        }
        None
    }

    pub(super) async fn choices_in_popup(&self) -> Option<Vec<Choice>> {
        let link = self.link;
        let list = async {
            let typed = match self.node().children[..] {
                [field, _] => link.text(&self.nodes[field].object, i32::MAX).await,
                _ => None,
            };
            let choice = async |cell: Object| {
                let mut names = join_all(link.children(&cell).await.iter().map(|it| link.name(it))).await;
                names.push(link.name(&cell).await);
                let label = names.into_iter().flatten().find(|it| !it.is_empty()).unwrap_or_default();
                let is_current = link.states(&cell).await.is_some_and(|it| it.has(State::Selected));
                let selected = typed.as_ref().map_or(is_current, |it| *it == label);
                Choice { selected, value: label.clone(), disabled: label.is_empty(), label }
            };
            Some(join_all(self.open_list().await?.1.into_iter().map(choice)).await)
        };
        let choices = list.await;
        self.set_open(false).await.and(choices)
    }

    pub(super) async fn choose_in_popup(&self, position: usize) -> Option<()> {
        let link = self.link;
        let choose = async {
            let cell = self.open_list().await?.1.into_iter().nth(position)?;
            link.call::<bool>(&cell, COMPONENT, "GrabFocus", &()).await?;
            let activate = link.action_names(&cell).await.iter().position(|it| it == "activate")? as i32;
            link.reconnected().await.call::<bool>(&cell, ACTION, "DoAction", &activate).await.map(drop)
        };
        let outcome = choose.await;
        self.set_open(false).await;
        outcome
    }
}
