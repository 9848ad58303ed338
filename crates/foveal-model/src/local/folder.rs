//! Finds the model and its projector in the user's folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};

use super::Weights;

const FOLDER_HINT: &str = "--model-dir takes a folder with one model (NAME.gguf) and, if it takes pictures, its projector (mmproj-NAME.gguf)";

pub(super) fn find(dir: &Path) -> Result<Weights> {
    let entries = std::path::absolute(dir).and_then(fs::read_dir);
    let entries =
        entries.map_err(|error| Error::io(format!("read {}", dir.display()), error).hint(FOLDER_HINT))?;
    let mut files: Vec<PathBuf> =
        entries.flatten().map(|it| it.path()).filter(|it| is_candidate(it)).collect();
    files.sort();
    let (projectors, models): (Vec<_>, _) =
        files.into_iter().partition(|path| name(path).to_lowercase().contains("mmproj"));
    let model = only(models, "model", dir)?;
    Ok(Weights {
        model,
        projector: (!projectors.is_empty()).then(|| only(projectors, "projector", dir)).transpose()?,
    })
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn is_candidate(path: &Path) -> bool {
    let name = name(path).to_lowercase();
    // llama-server is given the first part of a split model, and finds the rest.
    let part = name.rsplit_once("-of-").and_then(|(start, _)| start.rsplit('-').next()?.parse::<u32>().ok());
    name.ends_with(".gguf") && !name.starts_with('.') && part.is_none_or(|part| part == 1) && path.is_file()
}

fn only(mut files: Vec<PathBuf>, what: &str, dir: &Path) -> Result<PathBuf> {
    if files.len() > 1 {
        let names: Vec<String> = files.iter().map(|path| name(path)).collect();
        return Err(Error::bad_input(
            format!("{} has {} {what}s: {}", dir.display(), names.len(), names.join(", ")),
            "put one model and its projector, or links to them, in a folder of their own",
        ));
    }
    let path = files
        .pop()
        .ok_or_else(|| Error::bad_input(format!("{} has no {what}", dir.display()), FOLDER_HINT))?;
    let mut magic = Vec::new();
    let read = File::open(&path).and_then(|file| file.take(4).read_to_end(&mut magic));
    read.map_err(|error| {
        Error::io(format!("read {}", path.display()), error).hint("check that you may read it")
    })?;
    if magic != b"GGUF" {
        let hint = "download it again; in a git clone, run `git lfs pull`";
        return Err(Error::bad_input(format!("{} is not a GGUF file", path.display()), hint));
    }
    Ok(path)
}
