//! What a model may do. Every command from a model or an MCP client passes `check`, whatever brought it.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf, Prefix};

use foveal_core::domains::Domains;
use foveal_core::error::{Code, Error, Result};
use foveal_protocol::command::{Command, Open};
use foveal_protocol::definition::Access;
use foveal_protocol::permissions::{Permission, Permissions};
use url::Url;

use foveal_engine::Outputs;

const MOST_LINKS: usize = 40;

/// The folders of whoever sends a command.
#[derive(Debug, Clone, Copy)]
pub struct Folders<'a> {
    pub working: &'a Path,
    /// `FOVEAL_HOME`.
    pub home: &'a Path,
}

/// What only the daemon knows of the surface that a command goes to.
#[derive(Debug, Clone, Copy, Default)]
pub struct SurfaceFacts {
    pub is_a_real_desktop: bool,
    /// The session's browser holds logins that the user saved.
    pub has_logins: bool,
}

/// The client's part of the check. The command's paths and its URL must be absolute by now.
pub fn check(permissions: &Permissions, command: &Command, at: Folders) -> Result<()> {
    for (needed, what) in command.definition().permissions {
        permissions.require(needed, what)?;
    }
    if let Command::Open(open) = command {
        check_open(permissions, open, at)?;
    }
    for (access, path) in command.clone().paths_mut() {
        check_path(permissions, path, at)?;
        // An uploaded folder gives away all that is in it, and all that its links lead to.
        if matches!(command, Command::Upload(_)) && path.is_dir() {
            let files = foveal_os::files_under(path)
                .map_err(|error| Error::io(format!("read {}", path.display()), error))?;
            files.iter().try_for_each(|file| check_path(permissions, file, at))?;
        }
        if access == Access::Replace {
            Outputs::new(at.home, true).check(path)?;
        }
    }
    Ok(())
}

/// The daemon's part of the check. It touches no file.
pub fn check_surface(permissions: &Permissions, surface: SurfaceFacts) -> Result<()> {
    if surface.is_a_real_desktop {
        permissions.require(Permission::Desktop, "use the real desktop")?;
    }
    if surface.has_logins && permissions.is_guest {
        permissions.require(Permission::Login, "use another session, which has saved logins,")?;
    }
    Ok(())
}

/// Whether a model may use the files in a folder because foveal was started there, or a client has it open.
/// Editors start a user's servers in the home folder or the root, and that does not mean that the user shares all of it.
pub fn is_a_working_folder(folder: &Path) -> bool {
    let Some(folder) = resolved(folder, MOST_LINKS) else { return false };
    let user_home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_some() && user_home.is_none_or(|home| !home.starts_with(&folder))
}

fn check_open(permissions: &Permissions, open: &Open, at: Folders) -> Result<()> {
    if open.grid.is_some() {
        return Err(Error::new(Code::Denied, "a model may not choose a --grid")
            .hint("leave it out: the user gives --grid, to `run` or to the `open` that starts the session"));
    }
    Domains::parse(&permissions.allow_domain)?.require(&open.url)?;
    if let Some(folder) = open.profile_folder().filter(|_| !open.attach) {
        check_path(permissions, &at.working.join(folder), at)?;
    }
    if open.url.is_empty() { Ok(()) } else { check_url(permissions, &open.url, at) }
}

fn check_url(permissions: &Permissions, address: &str, at: Folders) -> Result<()> {
    let Ok(url) = Url::parse(address) else {
        return permissions.require(Permission::Chrome, "open an address that is not a URL");
    };
    match url.scheme() {
        "http" | "https" | "data" => Ok(()),
        "vnc" => permissions.require(Permission::Desktop, "use a remote screen"),
        "about" if url.path() == "blank" => Ok(()),
        "file" => {
            permissions.require(Permission::File, "open file: URLs")?;
            check_path(permissions, &url.to_file_path().unwrap_or_else(|()| PathBuf::from(url.path())), at)
        }
        "view-source" => {
            permissions.require(Permission::Chrome, "open the browser's own pages")?;
            check_url(permissions, url.path(), at)
        }
        _ => permissions.require(Permission::Chrome, "open the browser's own pages"),
    }
}

fn check_path(permissions: &Permissions, path: &Path, at: Folders) -> Result<()> {
    let allowed = || permissions.allow_dir.iter().map(PathBuf::as_path);
    let working = || [at.working].into_iter().chain(permissions.roots.iter().map(PathBuf::as_path));
    // Merely to look at a path on another host, Windows logs in there.
    let mut known = working().chain(allowed()).chain([at.home]);
    let may_look = share_of(path).is_none_or(|share| known.any(|it| share_of(it).as_ref() == Some(&share)));
    let real = may_look.then(|| resolved(path, MOST_LINKS)).flatten();
    let under =
        |folder: &Path| Some(real.as_ref()?.strip_prefix(resolved(folder, MOST_LINKS)?).ok()?.to_owned());
    let working: Vec<&Path> = working().filter(|folder| is_a_working_folder(folder)).collect();
    let inside: Vec<PathBuf> = working.iter().filter_map(|folder| under(folder)).collect();
    let is_allowed = match under(at.home) {
        // Profiles and sockets are there too, even if the working folder is above it.
        Some(inside) => is_for_models(&inside),
        None => allowed().any(|folder| under(folder).is_some()) || inside.iter().any(|it| !is_hidden(it)),
    };
    if is_allowed {
        return Ok(());
    }
    let advice = match working.first() {
        Some(_) if inside.iter().any(|it| is_hidden(it)) => {
            "use a file that is not hidden, nor in a hidden folder".into()
        }
        Some(folder) => format!("use a path under {}", folder.display()),
        None => {
            "the home folder and those above it do not count as a working folder: leave the path out".into()
        }
    };
    Err(Error::new(Code::Denied, format!("a model may not reach {} without --allow-dir", path.display()))
        .hint(format!("{advice}, or ask the user to start foveal with --allow-dir DIR")))
}

/// Whether any name in it begins with a dot, as those of `.env` and `.git` do.
fn is_hidden(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The start of a Windows path that is on no drive: a network share, or a device.
fn share_of(path: &Path) -> Option<OsString> {
    let Some(Component::Prefix(start)) = path.components().next() else { return None };
    let is_a_drive = matches!(start.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_));
    (!is_a_drive).then(|| start.as_os_str().to_ascii_lowercase())
}

/// Whether a path inside `FOVEAL_HOME` is an applet's, or a session's picture or download.
fn is_for_models(inside_home: &Path) -> bool {
    let names: Vec<_> = inside_home.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    matches!(names[..], ["applets", _, ..] | ["sessions", _, "pictures" | "downloads", _, ..])
}

/// Returns the path with every link followed, even one that leads to a file that is not there yet.
fn resolved(path: &Path, links_left: usize) -> Option<PathBuf> {
    if !foveal_os::is_plain_name(&path.file_name().unwrap_or_default().to_string_lossy()) {
        return None;
    }
    if let Ok(real) = path.canonicalize() {
        return Some(real);
    }
    let (folder, Component::Normal(name)) = (path.parent()?, path.components().next_back()?) else {
        return None;
    };
    let folder = resolved(folder, links_left)?;
    match folder.join(name).read_link() {
        Ok(target) => resolved(&folder.join(target), links_left.checked_sub(1)?),
        Err(_) => Some(folder.join(name)),
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_share_or_a_device_is_told_from_a_drive_by_its_spelling_alone() {
        let share = |path| share_of(Path::new(path));
        assert_eq!([share(r"C:\a"), share(r"\\?\c:\a"), share(r"\a"), share("a")], [const { None }; 4]);
        for path in [r"\\host\share\a", "//host/share/a", r"\\?\UNC\host\share\a", r"\\.\pipe\a"] {
            assert!(share(path).is_some(), "{path}");
        }
        assert_eq!(share(r"\\HOST\Share\a"), share(r"\\host\share\b"));
        assert_ne!(share(r"\\host\share\a"), share(r"\\host\other\a"));
    }
}
