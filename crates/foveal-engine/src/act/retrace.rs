//! Adds to an action's reply how to do it again, for a client that keeps a record.

use std::sync::Arc;

use foveal_core::retrace::{Retrace, effects};
use foveal_core::scene::Scene;

use super::Act;

impl Act<'_> {
    /// Before the report, since the action may have ended the application.
    pub(super) fn retrace_target(&mut self) {
        let Some(before) = self.before.as_ref().filter(|_| self.job.retraces) else { return };
        let [target, dropped_on] =
            [&self.reply.target, &self.reply.dropped_on].map(|it| Some(it.as_ref()?.i));
        self.reply.retrace = Some(Retrace::of(before, target, dropped_on, &self.job.memory().secrets));
    }

    pub(super) fn retrace_effects(&mut self, after: &Arc<Scene>, settled: bool) {
        let (Some(retrace), Some(before)) = (&mut self.reply.retrace, &self.before) else { return };
        let memory = &mut *self.job.memory();
        let earlier = memory.left.replace(after.clone());
        // What a scroll renders depends on the layout.
        if !self.occasion.scrolled {
            retrace.effects = effects(earlier.as_deref(), before, after, settled, &memory.secrets);
        }
    }
}
