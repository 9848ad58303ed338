//! `--heal`: a model goes on from the step that failed. Its claim to be done is checked against the record.

use foveal_core::error::{Error, Result};
use foveal_model::Setup;

use super::Replay;
use super::end_state::Remainder;
use crate::event::Event;
use crate::record::{Mode, Status, turns_in};
use crate::run::{RunLoop, conclude};
use crate::summary::Summary;
use crate::supervised::SupervisedSession;

impl Replay {
    pub(super) async fn heal(
        &self,
        supervised: &SupervisedSession<'_>,
        rest: Remainder<'_>,
        failure: &Error,
        setup: Setup,
    ) -> Result<Summary> {
        let notify = |text: &str| (supervised.watcher)(Event::Notice(text));
        notify(&format!("Asking the model, since {failure}."));
        let model = supervised.steering.unless_stopped(setup.start(&notify)).await?;
        let mut task = self.task.clone();
        // The run may have had another model.
        if task.options.mode() == Mode::Native && !model.api().is_a_vendors() {
            task.options.mode = Some(Mode::Sight);
        }
        let summary = async {
            let mut record = task.open_record(supervised, Some(&model), &rest.progress.turns)?;
            let notice = format!(
                "An earlier run's steps were being repeated for this goal, until {failure}. Go on from here to the goal."
            );
            let run_loop = RunLoop::new(supervised, &model, &task, &mut record);
            let mut outcome = run_loop.after(&rest.progress.turns, notice).run().await;
            if outcome.status == Status::Done {
                let turns = turns_in(record.folder()).flatten().filter(|turn| !turn.replayed);
                let taken = Vec::from_iter(turns.flat_map(|turn| turn.replay));
                let checking = async { Ok(rest.fault(&supervised.session, failure, &taken).await) };
                (outcome.status, outcome.error) = match supervised.steering.unless_stopped(checking).await {
                    Ok(None) => (Status::Healed, None),
                    Ok(Some(fault)) => (Status::Failed, Some(fault)),
                    Err(stop) => (Status::Stopped, Some(stop)),
                };
                // Beside an error, the model's answer would read as a success.
                outcome.answer = outcome.answer.filter(|_| outcome.error.is_none());
            }
            Ok(conclude(supervised, record, outcome))
        };
        let summary = summary.await;
        model.stop().await;
        summary
    }
}
