//! `foveal calibrate`, which starts a model and measures how it points.

use foveal_agent::calibrate::{Calibration, Options, calibrate};
use foveal_core::error::Result;
use foveal_core::text::inert;
use foveal_model::Choice;

#[derive(clap::Args)]
pub struct Calibrate {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    choice: Choice,
}

impl Calibrate {
    pub async fn run(self) -> Result<Calibration> {
        let notify = |line: &str| crate::terminal::say(&inert(line));
        let model = self.choice.resolve(&foveal_client::home()?)?.start(&notify).await?;
        let found = calibrate(&model, &self.options, &notify).await;
        model.stop().await;
        found
    }
}
