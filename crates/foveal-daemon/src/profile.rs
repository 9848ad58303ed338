//! The folder that a browser keeps its profile in, and saved logins.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use foveal_browser::{Browser, Logins, remove_profile};
use foveal_core::error::{Code, Error, Result};
use foveal_os::{on_own_thread, open_file, write_private};
use foveal_protocol::command::Open;

use foveal_client::{SessionDir, checked_name};
use foveal_core::text_file::read_text;

const THROWAWAY: &str = "profile-";
/// Chromium forgets the cookies that have no date when it closes, and most logins are such.
const COOKIES: &str = "foveal-cookies.json";
const LARGEST_STATE: usize = 64 << 20;

pub struct Profile {
    pub path: PathBuf,
    /// Held by a profile that lasts, since two browsers would damage it.
    lock: Option<File>,
}

impl Profile {
    /// Without a `--profile`, the profile is thrown away with its browser.
    pub fn claim(open: &Open, dir: &SessionDir, working_folder: &Path) -> Result<Self> {
        let Some(wanted) = &open.profile else {
            // The browser of a killed daemon may still be ending, so its folder is not used again.
            let left_behind = fs::read_dir(dir.path()).into_iter().flatten().flatten();
            left_behind
                .filter(|it| it.file_name().to_string_lossy().starts_with(THROWAWAY))
                .for_each(|it| remove_profile(&it.path()));
            return Ok(Self { path: dir.file(&format!("{THROWAWAY}{}", std::process::id())), lock: None });
        };
        let path = match open.profile_folder() {
            Some(folder) => working_folder.join(folder),
            None => dir.home().join("profiles").join(checked_name(wanted, "profile")?),
        };
        let failed = |error| Error::io(format!("use the profile {}", path.display()), error);
        if !path.is_dir() {
            foveal_os::create_private_dir(&path).map_err(failed)?;
        }
        let lock = File::create(path.join("foveal.lock")).map_err(failed)?;
        if lock.try_lock().is_err() {
            let message = format!("the profile {wanted} is in use by another session");
            return Err(Error::new(Code::Unavailable, message)
                .hint("`close` that session, or share the login with `save-state` and `open --state`"));
        }
        Ok(Self { path, lock: Some(lock) })
    }

    pub fn release(&self) {
        self.lock.as_ref().map(File::unlock);
    }

    /// The file is used once: after a crash it would bring back cookies that have since changed.
    pub async fn restore_cookies(&self, browser: &Browser) {
        let file = self.path.join(COOKIES);
        let path = file.clone();
        if let Ok(logins) = on_own_thread(move || read_logins(&path)).await
            && logins.load_into(browser).await.is_ok()
        {
            let _ = on_own_thread(move || fs::remove_file(file)).await;
        }
    }

    pub async fn keep_cookies(&self, browser: &Browser) {
        if self.lock.is_some()
            && let Ok(logins) = Logins::read_from(browser, false).await
        {
            let (file, bytes) = (self.path.join(COOKIES), to_json(&logins));
            let _ = on_own_thread(move || write_private(&file, &bytes)).await;
        }
    }
}

pub fn to_json(logins: &Logins) -> Vec<u8> {
    serde_json::to_vec_pretty(logins).unwrap_or_default()
}

pub fn read_logins(path: &Path) -> Result<Logins> {
    const HINT: &str = "give a file from `save-state`, or from Playwright's storageState";
    let text = read_text(open_file(path), &path.display().to_string(), LARGEST_STATE)
        .map_err(|error| error.hint(HINT))?;
    Logins::parse(&text).map_err(|why| Error::bad_input(format!("{}: {why}", path.display()), HINT))
}
