//! Finding a desktop from the variables that its programs are started with.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::IdSource;
use foveal_os::Environment;
use tokio::time::timeout;

use super::atspi::{self, Atspi};
use super::wayland::Wayland;
use super::x11::X11;
use crate::accessibility::Accessibility;
use crate::activity::Activity;
use crate::desktop::Desktop;
use crate::screen::Screen;

/// The variables that select a desktop.
pub const VARIABLES: [&str; 7] = [
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
];
const BUS_TIMEOUT: Duration = Duration::from_secs(8);

pub async fn connect(environment: &Environment, ids: Arc<dyn IdSource>) -> Result<Desktop> {
    let activity = Arc::new(Activity::default());
    let runtime = environment.get("XDG_RUNTIME_DIR").map(PathBuf::from);
    let x11 = async |display| {
        X11::connect(display, environment.get("XAUTHORITY").map(Path::new), activity.clone()).await
    };
    let (screen, announced): (Box<dyn Screen>, _) = match (
        environment.get("WAYLAND_DISPLAY"),
        environment.get("DISPLAY"),
    ) {
        (Some(socket), _) => {
            let socket = runtime.clone().unwrap_or_default().join(socket);
            let sway = environment.get("SWAYSOCK").map(Path::new);
            (Box::new(Wayland::connect(&socket, sway, activity.clone()).await?), None)
        }
        (None, Some(display)) => {
            let x11 = x11(display).await?;
            let announced = x11.accessibility_bus().await;
            (Box::new(x11), announced)
        }
        (None, None) => {
            return Err(Error::new(
                    Code::Unavailable,
                    "there is no desktop here: neither DISPLAY nor WAYLAND_DISPLAY is set",
                )
                .hint("`launch --virtual -- PROGRAM` starts a private one; an MCP host may withhold these variables, as Codex does unless \
                     its `env_vars` names them"));
        }
    };
    let usual = runtime
        .map(|it| it.join("bus"))
        .filter(|it| it.exists())
        .map(|it| format!("unix:path={}", it.display()));
    let session_bus = environment.get("DBUS_SESSION_BUS_ADDRESS").map(String::from).or(usual);
    let open = async {
        let offered = match &session_bus {
            Some(address) => atspi::enable(address).await,
            None => Err(atspi::unreachable("the session bus", "DBUS_SESSION_BUS_ADDRESS is not set")
                .hint("run foveal from inside the desktop's login, or use `launch --virtual`")),
        };
        // In the order that toolkits try them.
        let given = environment.get("AT_SPI_BUS_ADDRESS").map(String::from).or(announced);
        if let Some(address) = given
            && let Ok(atspi) = Atspi::connect(&address, activity.clone(), ids.clone()).await
        {
            return Ok(atspi);
        }
        Atspi::connect(&offered?, activity.clone(), ids.clone()).await
    };
    let silent = |_| Err(atspi::unreachable("the accessibility bus", "it does not answer"));
    let atspi = timeout(BUS_TIMEOUT, open).await.unwrap_or_else(silent);
    Ok(Desktop::new(screen, atspi.map(|it| Box::new(it) as Box<dyn Accessibility>), activity, ids))
}
