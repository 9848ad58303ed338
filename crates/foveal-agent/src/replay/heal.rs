//! `--heal`: a model goes on from the step that failed. Its word that it is done is held against the record.

use foveal_core::error::{Acted, Error, Result};
use foveal_model::Setup;

use super::Replay;
use super::follow::{Checked, Progress};
use crate::event::Event;
use crate::record::{Status, turns_in};
use crate::run::{Loop, conclude};
use crate::sitting::Sitting;
use crate::summary::Summary;

impl Replay {
    /// `rest` begins with the step that failed.
    pub(super) async fn heal(
        &self,
        sitting: &Sitting<'_>,
        (progress, rest): (&Progress, &[Checked]),
        failure: &Error,
        setup: Setup,
    ) -> Result<Summary> {
        let tell = |text: &str| (sitting.tell)(Event::Notice(text));
        tell(&format!("Asking the model, since {failure}."));
        let model = sitting.steering.unless_stopped(setup.start(&tell)).await?;
        let summary = async {
            let mut record = self.task.open_record(sitting, (model.name(), model.key()))?;
            progress.turns.iter().try_for_each(|turn| record.add(turn).map(drop))?;
            let notice = format!(
                "An earlier run's steps were being repeated for this goal, until {failure}. Go on from here to the goal."
            );
            let mut outcome =
                Loop::new(sitting, &model, &self.task, &mut record).after(&progress.turns, notice).go().await;
            if outcome.status == Status::Done {
                outcome.status = Status::Healed;
                if let Some(lack) = Checked::lacks_the_ending(rest, &sitting.seat).await {
                    let has_acted = turns_in(record.folder())
                        .flatten()
                        .any(|turn| !turn.replayed && turn.replay.iter().any(|it| !it.is_late));
                    if has_acted || (rest.len() == 1 && failure.acted != Acted::No) {
                        outcome.doubt = Some(format!(
                            "the model said that it was done, but it does not end as the run did: {lack}"
                        ));
                    } else {
                        let message = format!("{failure}; the model said that it was done, but took no step");
                        let error =
                            Error { message, ..failure.clone() }.hint("try another model, or run again");
                        (outcome.status, outcome.error) = (Status::Failed, Some(error));
                    }
                }
            }
            outcome.doubt.iter().for_each(|doubt| tell(&format!("Warning: {doubt}.")));
            Ok(conclude(sitting, record, outcome))
        };
        let summary = summary.await;
        model.stop().await;
        summary
    }
}
