//! `foveal install`, which downloads what is too large to be a part of the binary.

use std::path::Path;
use std::time::Duration;

use foveal_browser::{DOWNLOADED_BROWSERS, downloaded_versions, hint_for_failure, program_of_download};
use foveal_client::Caller;
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::one_line;
use foveal_download::{HubFile, Store};
use foveal_model::http::RetryPolicy;
use foveal_ocr::{MODEL_FOLDER, ModelFiles};
use foveal_protocol::reply::Reply;

/// A session may still be running on the version before the newest.
const VERSIONS_KEPT: usize = 2;
const DETECTION: &str = "PaddlePaddle/PP-OCRv6_small_det_onnx";
const RECOGNITION: &str = "PaddlePaddle/PP-OCRv6_small_rec_onnx";

#[derive(clap::Subcommand)]
pub enum Install {
    /// The stable Chrome for Testing, from Google; run this again to update it
    #[command(after_help = "Examples:\n  foveal install browser")]
    Browser,
    /// The model that reads names from pixels, from Hugging Face (31 MB)
    #[command(after_help = "Examples:\n  foveal install ocr")]
    Ocr,
}

impl Install {
    pub async fn run(&self) -> Result<Reply> {
        let (home, caller) = (foveal_client::home()?, Caller::current()?);
        let folder =
            home.join(if matches!(self, Self::Browser) { DOWNLOADED_BROWSERS } else { MODEL_FOLDER });
        foveal_os::create_private_dir(&folder)
            .map_err(|error| Error::io(format!("make {}", folder.display()), error))?;
        let retry_policy = RetryPolicy { silence: Duration::MAX, first_wait: Duration::from_millis(500) };
        let store = Store {
            folder,
            environment: &caller.environment,
            retry_policy,
            log: &|line| eprintln!("{line}"),
        };
        let note = match self {
            Self::Browser => install_browser(&store, &home).await?,
            Self::Ocr => install_ocr(&store, &home).await?,
        };
        Ok(Reply { action: Some("install".into()), note: Some(note), ..Reply::done() })
    }
}

async fn install_browser(store: &Store<'_>, home: &Path) -> Result<String> {
    let folder = store.install_chrome().await?;
    let Some(program) = program_of_download(&folder) else {
        let _ = std::fs::remove_dir_all(&folder);
        return Err(Error::new(Code::Unavailable, "the download has no browser in it")
            .hint("run this again, and check FOVEAL_BROWSER_INDEX if it is set"));
    };
    for old in downloaded_versions(home).iter().rev().skip(VERSIONS_KEPT).filter(|it| **it != folder) {
        let _ = std::fs::remove_dir_all(old);
    }
    let installed = format!("Chrome for Testing is at {}", program.display());
    // Only on Linux does it need libraries that the system may lack.
    if cfg!(target_os = "linux") {
        let output = std::process::Command::new(&program).arg("--version").output();
        let failure = match output {
            Ok(output) => {
                (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
            }
            Err(error) => Some(error.to_string()),
        };
        if let Some(why) = failure {
            return Err(Error::new(
                Code::Unavailable,
                format!("{installed}, but does not start: {}", one_line(&why)),
            )
            .hint(hint_for_failure(&program, &why)));
        }
    }
    Ok(match store.environment.get("FOVEAL_BROWSER") {
        Some(_) => format!("{installed}; it is not used while FOVEAL_BROWSER is set"),
        None => installed,
    })
}

async fn install_ocr(store: &Store<'_>, home: &Path) -> Result<String> {
    for (repository, name, kept_as) in [
        (DETECTION, "inference.onnx", "det.onnx"),
        (RECOGNITION, "inference.yml", "inference.yml"),
        (RECOGNITION, "inference.onnx", "rec.onnx"),
    ] {
        let file = HubFile { repository, name, manual_hint: "name their folder in FOVEAL_OCR_DIR" };
        store.get(&file, kept_as).await?;
    }
    ModelFiles::find(None, home)?.iter().try_for_each(ModelFiles::check)?;
    Ok(format!("the OCR model is in {}", store.folder.display()))
}

/// Loads the OCR model that commands would use, and returns its folder, if there is one.
pub fn check_ocr(caller: &Caller) -> Result<Option<String>> {
    let Some(files) = ModelFiles::find(caller.ocr_folder().as_deref(), &foveal_client::home()?)? else {
        return Ok(None);
    };
    files.check().map(|()| files.recognition.parent().map(|it| it.display().to_string()))
}
