//! Adds to an action's reply how to do it again, for a client that keeps a record.

use std::sync::Arc;

use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_core::history::History;
use foveal_core::retrace::{Retrace, Wording, effects};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::text::shortened;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;

use super::Act;
use crate::engine::Memory;
use crate::job::Job;

const MOST_GIVEN: usize = 50;
const LONGEST_GIVEN: usize = 500;

impl Memory {
    fn wording<'a>(&'a self, secrets: &'a Masker) -> Wording<'a> {
        Wording { secrets, given: &self.given }
    }

    fn note_given<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) {
        self.given.extend(texts.into_iter().map(|text| shortened(text, LONGEST_GIVEN).into()));
        self.given.drain(..self.given.len().saturating_sub(MOST_GIVEN));
    }
}

impl Job<'_> {
    pub fn note_what_is_entered(&self, command: &Command) {
        let entered = match command {
            Command::Type(typing) => std::slice::from_ref(&typing.text),
            Command::SetValue(set) => std::slice::from_ref(&set.value),
            Command::Select(select) => &select.option,
            _ => &[],
        };
        self.memory().note_given(entered.iter().filter(|_| self.retraces));
    }

    pub async fn aftermath(&self) -> Result<Reply> {
        let now = self.scene().await?;
        let memory = &mut *self.memory();
        let left = memory.left.take();
        let effects = left
            .iter()
            .flat_map(|left| effects(None, left, &now, true, memory.wording(&self.masker())))
            .collect();
        let [.., width, height] = now.tree.document.viewport.rounded().map(|side| side.max(1) as u32);
        memory.left = Some(now);
        let viewport = Some(Size { width, height });
        Ok(Reply { retrace: Some(Retrace { effects, viewport, ..Retrace::default() }), ..Reply::done() })
    }
}

impl Act<'_> {
    /// Before the report, since the action may have ended the application.
    pub(super) fn retrace_target(&mut self) {
        let Some(before) = self.before.as_ref().filter(|_| self.job.retraces) else { return };
        let [target, dropped_on] =
            [&self.reply.target, &self.reply.dropped_on].map(|it| Some(it.as_ref()?.i));
        let memory = &mut *self.job.memory();
        let retrace = Retrace::of(before, target, dropped_on, memory.wording(&self.job.masker()));
        memory.note_given(retrace.target.iter().flat_map(|it| it.row.iter().chain(&it.name)));
        self.reply.retrace = Some(retrace);
    }

    pub(super) fn retrace_effects(&mut self, after: &Arc<Scene>, settled: bool) {
        // `open` looks at nothing beforehand, and all of its page is new.
        if self.job.retraces && self.before.is_none() && self.reply.url.is_some() {
            let nothing = Scene::observe(Arc::default(), &mut History::default());
            let effects =
                effects(None, &nothing, after, settled, self.job.memory().wording(&self.job.masker()));
            self.reply.retrace = Some(Retrace { effects, ..Retrace::default() });
        }
        let (Some(retrace), Some(before)) = (&mut self.reply.retrace, &self.before) else { return };
        let memory = &mut *self.job.memory();
        let earlier = memory.left.replace(after.clone());
        // What a scroll renders depends on the layout.
        if !self.occasion.scrolled {
            retrace.effects =
                effects(earlier.as_deref(), before, after, settled, memory.wording(&self.job.masker()));
        }
    }
}
