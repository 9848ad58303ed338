//! `foveal applet`, which lists applets and runs their tests.

use std::path::PathBuf;
use std::process::ExitCode;

use foveal_applets::{Applets, Baseline, TestOptions};
use foveal_core::error::{Code, Error, Result};
use foveal_core::render::Format;
use foveal_protocol::reply::Reply;
use serde_json::{Value, json};

use crate::batch::read_steps;
use crate::finish;

#[derive(clap::Subcommand)]
pub enum Applet {
    /// List the applets, the built-in ones too
    #[command(after_help = "Examples:\n  foveal applet list")]
    List,
    /// Run an applet's test, headless; exit 0 if it passes, 1 if it fails, 2 if it could not run
    #[command(after_help = "Examples:
  foveal applet test sketch-pad
  foveal applet test counter --steps count.yaml --update-baseline")]
    Test(Test),
}

#[derive(clap::Args)]
pub struct Test {
    /// The name of the applet's folder, as `foveal applet list` shows it
    slug: String,
    /// A step file, or - for standard input [default: the applet's test.yaml; without one, the applet is only loaded]
    #[arg(long, value_name = "FILE")]
    steps: Option<PathBuf>,
    /// Save the picture as the baseline, if the rest of the test passes
    #[arg(long, conflicts_with = "no_baseline")]
    update_baseline: bool,
    /// Do not compare the picture with the baseline
    #[arg(long)]
    no_baseline: bool,
    /// The text that the applet's calls to promptAgent return
    #[arg(long, value_name = "TEXT")]
    reply: Option<String>,
    /// Tell the applet to prefer dark colours
    #[arg(long)]
    dark: bool,
    /// Let the steps use files under this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    allow_dir: Vec<PathBuf>,
}

impl Applet {
    pub async fn run(self, format: Format) -> ExitCode {
        let work = async {
            let applets = Applets::new(foveal_client::home()?);
            match self {
                Self::List => Ok(json!({"ok": true, "action": "list-applets", "applets": applets.list()?})),
                Self::Test(test) => test.run(applets).await,
            }
        };
        match work.await {
            Ok(fields) => finish(&fields, format, u8::from(fields["ok"] == false)),
            Err(error) => finish(&Reply { action: Some("applet".into()), ..error.into() }, format, 2),
        }
    }
}

impl Test {
    async fn run(self, applets: Applets) -> Result<Value> {
        let baseline = match (self.update_baseline, self.no_baseline) {
            (true, _) => Baseline::Update,
            (_, true) => Baseline::Skip,
            _ => Baseline::Compare,
        };
        let steps = self.steps.as_deref().map(read_steps).transpose()?.map(|(_, text)| text.into());
        let options =
            TestOptions { steps, baseline, reply: self.reply, is_dark: self.dark, state: Value::Null };
        let applets = applets.allowing(self.allow_dir);
        let outcome = tokio::select! {
            output = applets.test(&self.slug, options) => output.map(|it| it.fields),
            () = foveal_os::termination_requested() => {
                Err(Error::new(Code::Stopped, "the test was interrupted").hint("run it again"))
            }
        };
        applets.wait_for_browsers().await;
        outcome
    }
}
