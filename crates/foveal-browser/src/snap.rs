//! Chromium as a snap, which is how Ubuntu has it. A snap has a `/tmp` of its own, and cannot use the home's hidden
//! folders. So its profile, its downloads and copies of the files that it uploads go in its own folder.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use foveal_core::error::{Error, Result};
use foveal_os::{create_private_dir, files_under, stable_hash};

use crate::launch::remove_profile;

/// In the user's home.
const SNAP_FOLDER: &str = "snap/chromium/common";
const INCOMING_DOWNLOADS: &str = "downloads";
const LARGEST_SCRIPT: u64 = 16 << 10;

/// Whether the program is a snap, or a script that starts one.
pub fn is_a_snap(program: &Path) -> bool {
    let Ok(file) = program.canonicalize() else { return false };
    let is_a_script = file.metadata().is_ok_and(|it| it.len() <= LARGEST_SCRIPT);
    program.parent().is_some_and(|it| it.ends_with("snap/bin"))
        || file.ends_with("snap")
        || (is_a_script && fs::read_to_string(file).is_ok_and(|it| it.contains("/snap/bin/")))
}

/// One session's place in the snap's folder.
#[derive(Clone)]
pub struct SnapFolder {
    user_home: PathBuf,
    folder: PathBuf,
}

impl SnapFolder {
    /// It removes what an earlier browser of this session has left.
    pub fn create(user_home: &Path, session: &Path) -> Result<Self> {
        let user_home = user_home.canonicalize().unwrap_or_else(|_| user_home.into());
        let snap = Self { folder: place_for(&user_home, "sessions", session), user_home };
        snap.remove();
        create_private_dir(&snap.folder)
            .map_err(|error| Error::io(format!("make {}", snap.folder.display()), error))?;
        Ok(snap)
    }

    fn can_use(&self, path: &Path) -> bool {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        path.strip_prefix(&self.user_home).is_ok_and(|inner| {
            inner.starts_with(SNAP_FOLDER)
                || !(inner.starts_with("snap") || inner.to_string_lossy().starts_with('.'))
        })
    }

    /// Returns the folder that the snap uses in place of this profile's.
    pub fn profile_for(&self, profile: &Path, is_kept: bool) -> PathBuf {
        match is_kept {
            true if self.can_use(profile) => profile.into(),
            true => place_for(&self.user_home, "profiles", profile),
            false => self.folder.join(profile.file_name().unwrap_or_default()),
        }
    }

    pub fn incoming_downloads(&self) -> PathBuf {
        self.folder.join(INCOMING_DOWNLOADS)
    }

    /// Returns a path at which the snap can read this file or folder. That may be a copy's.
    pub fn readable(&self, path: &Path) -> Result<PathBuf> {
        static COPIES: AtomicUsize = AtomicUsize::new(0);
        if self.can_use(path) {
            return Ok(path.into());
        }
        let holder = self.folder.join(format!("upload-{}", COPIES.fetch_add(1, Ordering::Relaxed)));
        let copy = |file: &PathBuf| -> io::Result<()> {
            let to = holder.join(file.strip_prefix(path.parent().unwrap_or(path)).map_err(io::Error::other)?);
            fs::create_dir_all(to.parent().unwrap_or(&holder))?;
            fs::copy(file, to).map(drop)
        };
        files_under(path)
            .and_then(|files| files.iter().try_for_each(copy))
            .map_err(|error| Error::io(format!("copy {} for the snap", path.display()), error))?;
        Ok(holder.join(path.file_name().unwrap_or_default()))
    }

    /// Removes all but a complete download that could not be moved, which a reply has named.
    pub fn remove(&self) {
        let entries =
            |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let downloads = self.incoming_downloads();
        entries(&self.folder).filter(|it| *it != downloads).for_each(|it| remove_profile(&it));
        let unfinished = entries(&downloads).filter(|it| it.extension().is_some_and(|it| it == "crdownload"));
        unfinished.for_each(|it| drop(fs::remove_file(it)));
        let _ = (fs::remove_dir(downloads), fs::remove_dir(&self.folder));
    }
}

fn place_for(user_home: &Path, kind: &str, path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = format!("{}-{:08x}", name.trim_start_matches('.'), stable_hash(path) as u32);
    user_home.join(SNAP_FOLDER).join("foveal").join(kind).join(name)
}
