//! Finds the model's two files.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};

use super::Model;

/// Where in `FOVEAL_HOME` the model is installed.
pub const MODEL_FOLDER: &str = "models/ocr";
const DEEPEST_FOLDER: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct ModelFiles {
    pub detection: PathBuf,
    pub recognition: PathBuf,
}

impl ModelFiles {
    /// Looks in the folder that the user has named, or else in foveal's own. It returns `None` if that has no model.
    pub fn find(named: Option<&Path>, home: &Path) -> Result<Option<Self>> {
        let folder = named.map_or_else(|| home.join(MODEL_FOLDER), Path::to_owned);
        let mut all = Vec::new();
        collect(&folder, DEEPEST_FOLDER, &mut all);
        all.sort();
        let with = |part: &str| {
            let has_it = |name: &Path| name.to_string_lossy().to_lowercase().contains(part);
            let by_name = all.iter().find(|it| it.file_name().is_some_and(|it| has_it(it.as_ref())));
            by_name.or_else(|| all.iter().find(|it| it.strip_prefix(&folder).is_ok_and(has_it))).cloned()
        };
        match with("det").zip(with("rec")).filter(|(detection, recognition)| detection != recognition) {
            Some((detection, recognition)) => Ok(Some(Self { detection, recognition })),
            None if named.is_none() => Ok(None),
            None => Err(Error::new(Code::Unavailable, format!("FOVEAL_OCR_DIR, {}, has no OCR model", folder.display()))
                .hint("it needs two .onnx files, with \"det\" and \"rec\" in their paths; or unset it, and run `foveal install ocr`")),
        }
    }

    /// Loads both files.
    pub fn check(&self) -> Result<()> {
        let model = Model::new(self.clone());
        model.recognizer().and(model.detector()).map(drop)
    }
}

fn collect(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("onnx")) && path.is_file() {
            found.push(path);
        } else if depth > 0 {
            collect(&path, depth - 1, found);
        }
    }
}

pub fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::new(Code::Unavailable, format!("the OCR model {} is damaged: {cause}", path.display()))
        .hint("`foveal install ocr` fetches it again, unless FOVEAL_OCR_DIR names its folder; --ocr never works without it")
}
