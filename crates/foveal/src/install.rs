//! `foveal install`, which downloads what is too large to be a part of the binary.

use foveal_client::Caller;
use foveal_core::error::{Error, Result};
use foveal_model::HubFile;
use foveal_ocr::{MODEL_FOLDER, ModelFiles};
use foveal_protocol::reply::Reply;

const DETECTION: &str = "PaddlePaddle/PP-OCRv6_small_det_onnx";
const RECOGNITION: &str = "PaddlePaddle/PP-OCRv6_small_rec_onnx";

#[derive(clap::Subcommand)]
pub enum Install {
    /// The model that reads names from pixels, from Hugging Face (31 MB)
    #[command(after_help = "Examples:\n  foveal install ocr")]
    Ocr,
}

impl Install {
    pub async fn run(&self) -> Result<Reply> {
        let (home, caller) = (foveal_client::home()?, Caller::current()?);
        let folder = home.join(MODEL_FOLDER);
        foveal_os::create_private_dir(&folder)
            .map_err(|error| Error::io(format!("make {}", folder.display()), error))?;
        let file = |repository, name| HubFile {
            repository,
            name,
            manual_hint: "name their folder in FOVEAL_OCR_DIR",
        };
        let files = [
            (file(DETECTION, "inference.onnx"), "det.onnx"),
            (file(RECOGNITION, "inference.yml"), "inference.yml"),
            (file(RECOGNITION, "inference.onnx"), "rec.onnx"),
        ];
        foveal_model::download(&files, &folder, &caller.environment, &|line| eprintln!("{line}")).await?;
        ModelFiles::find(None, &home)?.iter().try_for_each(ModelFiles::check)?;
        let note = format!("the OCR model is in {}", folder.display());
        Ok(Reply { action: Some("install".into()), note: Some(note), ..Reply::done() })
    }
}

/// Loads the OCR model that commands would use, and returns its folder, if there is one.
pub fn check_ocr(caller: &Caller) -> Result<Option<String>> {
    let Some(files) = ModelFiles::find(caller.ocr_folder().as_deref(), &foveal_client::home()?)? else {
        return Ok(None);
    };
    files.check().map(|()| files.recognition.parent().map(|it| it.display().to_string()))
}
