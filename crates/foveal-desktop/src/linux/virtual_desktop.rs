//! A private desktop: an X server with no screen, its own buses, and a window manager.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_os::{Environment, Program, Supervised};

/// Each program with the Debian package that has it.
const REQUIRED_PROGRAMS: [(&str, &str); 3] =
    [("Xvfb", "xvfb"), ("dbus-daemon", "dbus"), ("openbox", "openbox")];
const INSTALL: &str = "on Debian: `sudo apt-get install xvfb dbus openbox at-spi2-core`";
/// These would lead a program back to the user's own desktop, or to its input method.
const REMOVED_VARIABLES: [&str; 12] = [
    "WAYLAND_DISPLAY",
    "WAYLAND_SOCKET",
    "SWAYSOCK",
    "AT_SPI_BUS_ADDRESS",
    "SESSION_MANAGER",
    "XDG_CURRENT_DESKTOP",
    "DESKTOP_STARTUP_ID",
    "GTK_IM_MODULE",
    "QT_IM_MODULE",
    "XMODIFIERS",
    "NO_AT_BRIDGE",
    "GTK_A11Y",
];
const FIXED_VARIABLES: [(&str, &str); 8] = [
    ("XDG_SESSION_TYPE", "x11"),
    ("GDK_BACKEND", "x11"),
    ("QT_QPA_PLATFORM", "xcb"),
    ("GSK_RENDERER", "cairo"),
    ("GSETTINGS_BACKEND", "memory"),
    ("GTK_USE_PORTAL", "0"),
    ("GIO_USE_VFS", "local"),
    ("GVFS_DISABLE_FUSE", "1"),
];
/// Turns GTK's animations off: nobody watches them, and each action would wait for them to end.
const GTK_SETTINGS: &str = "[Settings]\ngtk-enable-animations=false\n";

pub struct VirtualDesktop {
    /// In the order that they were started.
    services: Vec<Supervised>,
    /// The folder with its sockets and its X authority key.
    folder: PathBuf,
    /// The variables that put a program on this desktop.
    variables: Vec<(&'static str, String)>,
}

impl VirtualDesktop {
    pub async fn start(size: Size, session_dir: &Path, caller: &Environment) -> Result<Self> {
        if let Some((program, package)) = REQUIRED_PROGRAMS
            .iter()
            .find(|(program, _)| caller.find_program(program, Path::new("/")).is_none())
        {
            let message = format!("a virtual desktop needs {program}, from the package {package}");
            return Err(Error::new(Code::Unavailable, message).hint(INSTALL));
        }
        let folder = foveal_os::socket_folder(session_dir)
            .map_err(|error| Error::io("make a folder in /tmp", error))?;
        let log = &session_dir.join("desktop.log");
        let mut desktop = Self { services: Vec::new(), folder, variables: Vec::new() };
        desktop
            .prepare_folder(caller)
            .map_err(|error| Error::io(format!("make {}", desktop.folder.display()), error))?;
        let _ = fs::remove_file(log);
        let (screen, key) = (format!("{size}x24"), desktop.path("key"));
        let x_server = [
            "Xvfb",
            "-displayfd",
            "1",
            "-screen",
            "0",
            &screen,
            "-nolisten",
            "tcp",
            "-noreset",
            "-auth",
            &key,
        ];
        let number = desktop.start_service(&x_server, log, caller).await?;
        desktop.variables.push(("DISPLAY", format!(":{number}")));
        let listen = format!("--address=unix:path={}", desktop.path("bus"));
        let address = desktop
            .start_service(&["dbus-daemon", "--session", "--nofork", "--print-address", &listen], log, caller)
            .await?;
        desktop.variables.push(("DBUS_SESSION_BUS_ADDRESS", address));
        desktop.start_service(&["openbox", "--sm-disable", "--startup", "echo ready"], log, caller).await?;
        Ok(desktop)
    }

    fn path(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    fn prepare_folder(&mut self, caller: &Environment) -> io::Result<()> {
        let _ = fs::remove_dir_all(&self.folder);
        foveal_os::create_private_dir(&self.folder)?;
        write_key(&self.folder.join("key"))?;
        for version in ["gtk-3.0", "gtk-4.0"] {
            let folder = self.folder.join("config").join(version);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("settings.ini"), GTK_SETTINGS)?;
        }
        let config =
            format!("{}:{}", self.path("config"), caller.get("XDG_CONFIG_DIRS").unwrap_or("/etc/xdg"));
        self.variables = vec![
            ("XAUTHORITY", self.path("key")),
            ("XDG_RUNTIME_DIR", self.path("")),
            ("XDG_CONFIG_DIRS", config),
        ];
        if ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| caller.get(name).is_none()) {
            self.variables.push(("LANG", "C.UTF-8".into()));
        }
        Ok(())
    }

    /// Starts a service, and gives the line that it writes when it is ready.
    async fn start_service(&mut self, words: &[&str], log: &Path, caller: &Environment) -> Result<String> {
        let program = Program {
            words: words.iter().map(|&word| word.into()).collect(),
            environment: self.environment(caller),
            folder: self.folder.clone(),
            log: log.to_owned(),
        };
        let failed = |cause: String| {
            Error::new(Code::Unavailable, format!("{} did not start: {cause}", words[0]))
                .hint(format!("its messages are in {}", log.display()))
        };
        let (service, line) =
            Supervised::start_service(&program).await.map_err(|error| failed(error.to_string()))?;
        self.services.push(service);
        Ok(line)
    }

    /// The caller's variables, changed to put a program on this desktop.
    pub fn environment(&self, caller: &Environment) -> Environment {
        let own = self.variables.iter().map(|(name, value)| (*name, value.as_str()));
        caller.without(&REMOVED_VARIABLES).with(FIXED_VARIABLES.into_iter().chain(own))
    }

    pub fn is_running(&self) -> bool {
        self.services.iter().all(Supervised::is_running)
    }

    pub async fn end(&self) {
        for service in self.services.iter().rev() {
            service.end().await;
        }
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// An Xauthority file with one random key, for any host and display: other users must not see the screen.
fn write_key(path: &Path) -> io::Result<()> {
    const ANY_FAMILY: [u8; 2] = [0xff, 0xff];
    let mut key = [0; 16];
    File::open("/dev/urandom")?.read_exact(&mut key)?;
    let fields: [&[u8]; 4] = [b"", b"", b"MIT-MAGIC-COOKIE-1", &key];
    let counted = fields
        .iter()
        .flat_map(|field| (field.len() as u16).to_be_bytes().into_iter().chain(field.iter().copied()));
    foveal_os::create_private_file(path)?
        .write_all(&ANY_FAMILY.into_iter().chain(counted).collect::<Vec<u8>>())
}
