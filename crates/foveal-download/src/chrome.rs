//! Installs the stable Chrome for Testing, in a folder that is named after its version.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use serde_json::Value;
use url::Url;

use crate::source::{Source, url_from};
use crate::store::Store;

const INDEX: &str =
    "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json";
const INDEX_VARIABLE: &str = "FOVEAL_BROWSER_INDEX";
const LARGEST_INDEX: usize = 1 << 20;
const MANUAL_HINT: &str = "name the browser in FOVEAL_BROWSER";

/// Returns the index's name for this system.
fn platform() -> &'static str {
    match (std::env::consts::OS, std::env::consts::ARCH) {
        ("macos", "aarch64") => "mac-arm64",
        ("macos", _) => "mac-x64",
        ("windows", _) => "win64",
        (_, "aarch64") => "linux-arm64",
        _ => "linux64",
    }
}

impl Store<'_> {
    /// Returns the folder of the newest version. It is downloaded only if that folder is not there.
    pub async fn install_chrome(&self) -> Result<PathBuf> {
        let _lock = self.lock().await.map_err(self.on_disk())?;
        let (version, url) = self.stable_chrome().await?;
        let folder = self.folder.join(&version);
        if folder.is_dir() {
            return Ok(folder);
        }
        let source = Source::at(url, INDEX_VARIABLE, MANUAL_HINT, self.retry_policy.silence)?;
        let archive = self.download(&source, &format!("chrome-{version}.zip")).await?;
        (self.log)("unpacking");
        let unpacked = unpack(&archive, &folder);
        for file in [archive.with_extension("checked"), archive] {
            let _ = fs::remove_file(file);
        }
        unpacked
            .map_err(|error| source.failure(&format!("it cannot be unpacked: {error}"), "run this again"))?;
        Ok(folder)
    }

    /// Returns its version, and the URL of its archive for this system.
    async fn stable_chrome(&self) -> Result<(String, Url)> {
        let url = url_from(self.environment, INDEX_VARIABLE, INDEX)?;
        let source = Source::at(url.clone(), INDEX_VARIABLE, MANUAL_HINT, self.retry_policy.silence)?;
        let ((mut response, _), mut bytes) = (source.open(0).await.map_err(|it| it.error)?, Vec::new());
        while let Some(chunk) = source.chunk(&mut response).await.map_err(|it| it.error)?
            && bytes.len() <= LARGEST_INDEX
        {
            bytes.extend(chunk);
        }
        let index: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let stable = &index["channels"]["Stable"];
        // The version becomes a folder's name.
        let is_a_version = |text: &&str| text.split('.').all(|part| part.parse::<u32>().is_ok());
        let version = stable["version"].as_str().filter(is_a_version);
        let version = version.ok_or_else(|| source.wrong_server("it is no index of Chrome for Testing"))?;
        let mut builds = stable["downloads"]["chrome"].as_array().into_iter().flatten();
        let archive =
            builds.find(|it| it["platform"] == platform()).and_then(|it| url.join(it["url"].as_str()?).ok());
        let archive = archive.ok_or_else(|| {
            Error::new(
                Code::Unsupported,
                format!("Chrome for Testing {version} has no build for {}", platform()),
            )
            .hint("install your system's package of Chromium")
        })?;
        Ok((version.into(), archive))
    }
}

/// The folder appears whole, or not at all. The library checks each file's CRC, and that it stays in the folder.
fn unpack(archive: &Path, folder: &Path) -> io::Result<()> {
    let unfinished = folder.with_file_name("unpacking");
    let _ = fs::remove_dir_all(&unfinished);
    let extracted = zip::ZipArchive::new(File::open(archive)?).and_then(|mut it| it.extract(&unfinished));
    let moved = extracted.map_err(io::Error::from).and_then(|()| fs::rename(&unfinished, folder));
    moved.inspect_err(|_| drop(fs::remove_dir_all(&unfinished)))
}
