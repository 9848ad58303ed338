//! `--model local`: GGUF files from the hub or from a folder, on a llama-server of foveal's own.

mod folder;
mod server;

use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_download::{HubFile, Store};
use foveal_os::Environment;
pub(crate) use server::Server;

use crate::Log;
use crate::choice::Choice;
use crate::http::RetryPolicy;

const REPOSITORY: &str = "Qwen/Qwen3-VL-2B-Instruct-GGUF";
const MODEL: &str = "Qwen3VL-2B-Instruct-Q4_K_M.gguf";
const PROJECTOR: &str = "mmproj-Qwen3VL-2B-Instruct-Q8_0.gguf";
const CONTEXT: u32 = 8192;

struct Weights {
    model: PathBuf,
    /// A model for text alone has none.
    projector: Option<PathBuf>,
}

/// Returns the llama-server on PATH, or an error that says how to get one.
pub fn find_llama_server(environment: &Environment) -> Result<PathBuf> {
    let name = format!("llama-server{}", std::env::consts::EXE_SUFFIX);
    environment.find_program(&name, &std::env::current_dir().unwrap_or_default()).ok_or_else(|| {
        Error::new(Code::Unavailable, "there is no llama-server on PATH, which `--model local` needs").hint(
            "install llama.cpp: `brew install llama.cpp`, `conda install -c conda-forge llama.cpp`, \
             `winget install llama.cpp`, or a build from https://github.com/ggml-org/llama.cpp/releases",
        )
    })
}

/// Downloads the model if needed and serves it. Returns the running server and the model's name.
pub(crate) async fn serve(
    choice: &Choice,
    home: &Path,
    environment: &Environment,
    retry_policy: RetryPolicy,
    log: Log<'_>,
) -> Result<(Server, String)> {
    // First, so that no one downloads gigabytes to learn that they cannot be run.
    let program = find_llama_server(environment)?;
    let models = home.join("models");
    let made = foveal_os::create_private_dir(&models).and_then(|()| std::path::absolute(&models));
    let models = made.map_err(|error| Error::io(format!("make {}", models.display()), error))?;
    let weights = match &choice.model_dir {
        Some(dir) => folder::find(dir)?,
        None => {
            let store = Store { folder: models.join(REPOSITORY), environment, retry_policy, log };
            let get = async |name| {
                store
                    .get(&HubFile { repository: REPOSITORY, name, manual_hint: "give --model-dir" }, name)
                    .await
            };
            Weights { model: get(MODEL).await?, projector: Some(get(PROJECTOR).await?) }
        }
    };
    let name = weights.model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    log(&format!("starting llama-server with {name}"));
    let context = choice.context.unwrap_or(CONTEXT);
    let server = Server::start(&program, &weights, context, &models, environment)?;
    server.ready(retry_policy.silence).await?;
    Ok((server, name))
}
