//! Adds to an action's reply how to do it again, for a client that keeps a record.

use std::sync::Arc;

use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_core::history::History;
use foveal_core::recording::{QuotingRules, Recording, effects};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::text::shortened;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::Details;

use super::Act;
use crate::engine::Memory;
use crate::execution::Execution;

const MOST_GIVEN: usize = 50;
const LONGEST_GIVEN: usize = 500;

impl Memory {
    fn quoting<'a>(&'a self, secrets: &'a Masker) -> QuotingRules<'a> {
        QuotingRules { secrets, given: &self.entered_texts }
    }

    fn note_entered<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) {
        self.entered_texts.extend(texts.into_iter().map(|text| shortened(text, LONGEST_GIVEN).into()));
        self.entered_texts.drain(..self.entered_texts.len().saturating_sub(MOST_GIVEN));
    }
}

impl Execution<'_> {
    pub fn note_what_is_entered(&self, command: &Command) {
        let entered = match command {
            Command::Type(typing) => std::slice::from_ref(&typing.text),
            Command::SetValue(set) => std::slice::from_ref(&set.value),
            Command::Select(select) => &select.option,
            _ => &[],
        };
        self.memory().note_entered(entered.iter().filter(|_| self.options.is_recorded));
    }

    pub async fn late_effects(&self) -> Result<Reply> {
        let now = self.scene().await?;
        let memory = &mut *self.memory();
        let left = memory.last_recorded_scene.take();
        let effects = left
            .iter()
            .flat_map(|left| effects(None, left, &now, true, memory.quoting(&self.masker())))
            .collect();
        let [.., width, height] = now.tree.document.viewport.rounded().map(|side| side.max(1) as u32);
        memory.last_recorded_scene = Some(now);
        let viewport = Some(Size { width, height });
        Ok(Reply {
            recording: Some(Recording { effects, viewport, ..Recording::default() }),
            ..Reply::done()
        })
    }
}

impl Act<'_> {
    /// This runs before the report, since the action may have ended the application.
    pub(super) fn record_target(&mut self) {
        let Some(before) = self.before.as_ref().filter(|_| self.exec.options.is_recorded) else { return };
        let dropped_on =
            if let Details::Drag(drag) = &self.result.details { &drag.dropped_on } else { &None };
        let [target, dropped_on] = [&self.result.target, dropped_on].map(|it| Some(it.as_ref()?.i));
        let memory = &mut *self.exec.memory();
        let recording = Recording::of(before, target, dropped_on, memory.quoting(&self.exec.masker()));
        memory.note_entered(recording.target.iter().flat_map(|it| it.row.iter().chain(&it.name)));
        self.reply.recording = Some(recording);
    }

    pub(super) fn record_effects(&mut self, after: &Arc<Scene>, settled: bool) {
        // `open` looks at nothing beforehand, and all of its page is new.
        if self.exec.options.is_recorded
            && self.before.is_none()
            && matches!(self.result.details, Details::Open(_))
        {
            let nothing = Scene::observe(Arc::default(), &mut History::default());
            let effects =
                effects(None, &nothing, after, settled, self.exec.memory().quoting(&self.exec.masker()));
            self.reply.recording = Some(Recording { effects, ..Recording::default() });
        }
        let (Some(recording), Some(before)) = (&mut self.reply.recording, &self.before) else { return };
        let memory = &mut *self.exec.memory();
        let earlier = memory.last_recorded_scene.replace(after.clone());
        // What a scroll renders depends on the layout.
        if !self.context.scrolled {
            recording.effects =
                effects(earlier.as_deref(), before, after, settled, memory.quoting(&self.exec.masker()));
        }
    }
}
