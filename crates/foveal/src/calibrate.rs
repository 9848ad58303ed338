//! `foveal calibrate`.

use std::io::Write;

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
        let tell = |line: &str| drop(writeln!(std::io::stderr(), "{}", inert(line)));
        let model = self.choice.resolve(&foveal_client::home()?)?.start(&tell).await?;
        let found = calibrate(&model, &self.options, &tell).await;
        model.stop().await;
        found
    }
}
