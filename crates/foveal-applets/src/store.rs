//! The `applets` folder. A write makes a whole new folder and swaps it in, under a lock that readers take too.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::shortened;
use serde_json::{Value, json};

use crate::built_in;
use crate::parts::{Applet, FILES, write_durably};
use crate::slug::Slug;

// No slug has a dot, so none of these is an applet.
const PREVIOUS: &str = ".previous";
const STAGING: &str = ".draft";
/// Complete versions that are yet to be swapped in. After a crash, whoever takes the lock next does that.
const READY: &str = ".ready";

/// What is kept for an applet outside its folder, so that it outlasts versions.
#[derive(Clone, Copy)]
pub enum AppletData {
    State,
    Baseline,
}

#[derive(Clone)]
pub struct Store {
    home: PathBuf,
    root: PathBuf,
}

impl Store {
    pub fn new(home: &Path) -> Self {
        Self { home: home.into(), root: home.join("applets") }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn read(&self, slug: &Slug) -> Result<Applet> {
        let _lock = self.lock()?;
        self.current(slug)
    }

    pub fn list(&self) -> Result<Vec<Value>> {
        let _lock = self.lock()?;
        let summary = |name: &String| {
            Slug::parse(name).and_then(|slug| self.current(&slug)).map(|it| it.summary(name)).unwrap_or_else(
                |error| {
                    let error = format!("{}; {}", error.message, error.hint);
                    json!({"slug": name, "name": name, "description": "", "built_in": false, "has_test": false, "error": error})
                },
            )
        };
        Ok(self.names().iter().map(summary).collect())
    }

    /// `change` gets what can be read of the applet, if there is one, so that a broken one can be fixed.
    pub fn write(
        &self,
        slug: &Slug,
        change: impl FnOnce(Option<Applet>) -> Result<Applet>,
    ) -> Result<Applet> {
        let _lock = self.lock()?;
        let folder = self.folder(slug)?;
        let old = match folder.as_deref().map(Applet::read_partial) {
            Some((_, Some(error))) if error.code == Code::Unsupported => return Err(error),
            Some((applet, _)) => Some(applet),
            None => built_in::named(slug.as_str()),
        };
        let new = Applet { is_built_in: false, ..change(old.clone())? };
        // Writing the same content again must not overwrite the previous version.
        if folder.as_deref().is_some_and(|it| Applet::read(it).is_ok_and(|it| it == new)) {
            return Ok(new);
        }
        let staging = self.root.join(STAGING);
        let failed = |error| Error::io(format!("write the applet {slug}"), error);
        remove(&staging).and_then(|()| fs::create_dir(&staging)).map_err(failed)?;
        new.write(&staging)?;
        folder.iter().try_for_each(|folder| carry_over(folder, &staging, &FILES)).map_err(failed)?;
        self.commit(&staging, slug).map_err(failed)?;
        Ok(new)
    }

    /// Deletes an applet, keeping it as the previous version. Returns whether a built-in one takes its place.
    pub fn delete(&self, slug: &Slug) -> Result<bool> {
        let _lock = self.lock()?;
        let is_built_in = built_in::named(slug.as_str()).is_some();
        match self.folder(slug)? {
            Some(_) => {}
            None if is_built_in => {
                return Err(Error::new(Code::Denied, format!("{slug} is built in, and cannot be deleted"))
                    .hint("only applets in the applets folder can"));
            }
            None => return Err(self.missing(slug)),
        }
        let keep = |kind| move_if_exists(&self.data_path(slug, kind), &self.deleted_data_path(slug, kind));
        self.keep_as_previous(slug.as_str())
            .and_then(|()| [AppletData::State, AppletData::Baseline].into_iter().try_for_each(keep))
            .map_err(|error| Error::io(format!("delete the applet {slug}"), error))?;
        Ok(is_built_in)
    }

    /// Swaps an applet with its previous version.
    pub fn restore(&self, slug: &Slug) -> Result<Applet> {
        let _lock = self.lock()?;
        let previous = self.previous(slug);
        if !fs::symlink_metadata(&previous).is_ok_and(|it| it.is_dir()) {
            return Err(Error::new(Code::NotFound, format!("{slug} has no version before"))
                .hint("one is kept from its first change on"));
        }
        let failed = |error| Error::io(format!("restore the applet {slug}"), error);
        if self.folder(slug)?.is_none() {
            for kind in [AppletData::State, AppletData::Baseline] {
                move_if_exists(&self.deleted_data_path(slug, kind), &self.data_path(slug, kind))
                    .map_err(failed)?;
            }
        }
        self.commit(&previous, slug).map_err(failed)?;
        self.current(slug)
    }

    fn previous(&self, slug: &Slug) -> PathBuf {
        self.root.join(PREVIOUS).join(slug.as_str())
    }

    pub fn data_path(&self, slug: &Slug, kind: AppletData) -> PathBuf {
        self.root.join(match kind {
            AppletData::State => format!(".state/{slug}.json"),
            AppletData::Baseline => format!(".baselines/{slug}.png"),
        })
    }

    fn deleted_data_path(&self, slug: &Slug, kind: AppletData) -> PathBuf {
        self.root.join(PREVIOUS).join(self.data_path(slug, kind).file_name().unwrap_or_default())
    }

    /// Returns the path of a picture from the last test.
    pub fn result(&self, slug: &Slug, name: &str) -> PathBuf {
        self.root.join(format!(".results/{slug}/{name}.png"))
    }

    /// Replaces a file atomically.
    pub fn put(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.put_if(path, bytes, || Ok(()))
    }

    /// Nobody else writes between `check` and the write.
    pub fn put_if(&self, path: &Path, bytes: &[u8], check: impl FnOnce() -> Result<()>) -> Result<()> {
        let _lock = self.lock()?;
        check()?;
        let staging = self.root.join(STAGING);
        remove(&staging)
            .and_then(|()| write_durably(&staging, bytes))
            .and_then(|()| move_if_exists(&staging, path))
            .map_err(|error| Error::io(format!("write {}", path.display()), error))
    }

    pub fn get(&self, slug: &Slug, kind: AppletData) -> Result<Option<Vec<u8>>> {
        let path = self.data_path(slug, kind);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_file() => fs::read(&path)
                .map(Some)
                .map_err(|error| Error::io(format!("read {}", path.display()), error)),
            _ => Ok(None),
        }
    }

    fn names(&self) -> BTreeSet<String> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| !it.is_file()));
        let names = folders.map(|entry| entry.file_name().to_string_lossy().into_owned());
        names.filter(|name| !name.starts_with('.')).chain(built_in::slugs().map(String::from)).collect()
    }

    fn current(&self, slug: &Slug) -> Result<Applet> {
        match self.folder(slug)? {
            Some(folder) => Applet::read(&folder)
                .map_err(|error| error.prefixed(format_args!("the applet {slug} is broken"))),
            None => built_in::named(slug.as_str()).ok_or_else(|| self.missing(slug)),
        }
    }

    pub fn missing(&self, slug: &Slug) -> Error {
        let names = Vec::from_iter(self.names()).join(", ");
        Error::new(Code::NotFound, format!("there is no applet {slug}"))
            .hint(format!("these exist: {}", shortened(&names, 400)))
    }

    fn folder(&self, slug: &Slug) -> Result<Option<PathBuf>> {
        let path = self.root.join(slug.as_str());
        let names = self.names();
        let other_case =
            names.iter().find(|it| *it != slug.as_str() && it.eq_ignore_ascii_case(slug.as_str()));
        if let Some(other_case) = other_case.filter(|_| !names.contains(slug.as_str())) {
            let message = format!("the folder {other_case} differs from {slug} only in case");
            return Err(Error::bad_input(message, format!("rename it to {slug}, or choose another slug")));
        }
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => Ok(Some(path)),
            Ok(_) => Err(Error::new(Code::Denied, format!("applets/{slug} is not a plain folder"))
                .hint("links are not followed: copy the folder there")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(format!("read {}", path.display()), error)),
        }
    }

    fn lock(&self) -> Result<File> {
        let take = || {
            foveal_os::create_private_dir(&self.root)?;
            let lock = File::options().create(true).append(true).read(true).open(self.root.join(".lock"))?;
            lock.lock()?;
            self.swap_in().map(|()| lock)
        };
        take().map_err(|error: io::Error| Error::io(format!("use {}", self.root.display()), error))
    }

    fn commit(&self, version: &Path, slug: &Slug) -> io::Result<()> {
        move_if_exists(version, &self.root.join(READY).join(slug.as_str()))?;
        self.swap_in()
    }

    fn swap_in(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.root.join(READY)).into_iter().flatten().flatten() {
            if let Ok(slug) = Slug::parse(&entry.file_name().to_string_lossy()) {
                self.keep_as_previous(slug.as_str())?;
                fs::rename(entry.path(), self.root.join(slug.as_str()))?;
            }
        }
        Ok(())
    }

    fn keep_as_previous(&self, name: &str) -> io::Result<()> {
        let (current, previous) = (self.root.join(name), self.root.join(PREVIOUS).join(name));
        if current.exists() {
            remove(&previous)?;
        }
        move_if_exists(&current, &previous)
    }
}

fn move_if_exists(from: &Path, to: &Path) -> io::Result<()> {
    if !from.exists() {
        return Ok(());
    }
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::rename(from, to)
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Copies the user's other files, such as notes, to the new version.
fn carry_over(from: &Path, to: &Path, except: &[&str]) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, copy) = (entry.file_type()?, to.join(entry.file_name()));
        if except.iter().any(|name| entry.file_name() == *name) {
            continue;
        } else if kind.is_dir() {
            fs::create_dir(&copy)?;
            carry_over(&entry.path(), &copy, &[])?;
        } else if kind.is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
