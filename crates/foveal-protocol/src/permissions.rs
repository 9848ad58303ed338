//! What a user has allowed a model to do beyond operating its surface. Each command is checked against it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use foveal_core::error::{Code, Error, Result};

/// A desktop's window with this in its title takes no input from a model.
pub const DASHBOARD_TITLE: &str = "foveal dashboard";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    /// Start programs, and pass arguments to the browser
    Launch,
    /// See and operate your real desktop
    Desktop,
    /// Run scripts in pages, also through a route
    Eval,
    /// Open file: URLs, under the allowed folders
    File,
    /// Open the browser's own pages, such as chrome: URLs
    Chrome,
    /// Use and save logins: cookies, storage, state files, profiles and your own browser
    #[value(alias = "logins")]
    Login,
    /// Open pages through a proxy, with headers, or with no check of certificates; change headers in a route
    Network,
}

impl Permission {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "What a model may do")]
pub struct Permissions {
    /// Give the model a permission beyond operating its surface; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub allow: Vec<Permission>,
    /// Allow reading and writing files under this folder too, hidden ones included; may be repeated
    #[arg(long, value_name = "DIR")]
    pub allow_dir: Vec<PathBuf>,
    /// The roots of an MCP client, which count as working folders.
    #[arg(skip)]
    pub roots: Vec<PathBuf>,
    /// The domains that a browser may reach, in any session. An empty list allows all.
    #[arg(skip)]
    pub allow_domain: Vec<String>,
    /// The session is one that the model named, not the one that the user gave it.
    #[arg(skip)]
    pub is_guest: bool,
}

impl Permissions {
    /// `what` completes "a model may not …".
    pub fn require(&self, permission: Permission, what: &str) -> Result<()> {
        if self.allow.contains(&permission) {
            return Ok(());
        }
        let flag = format!("--allow {}", permission.name());
        Err(Error::new(Code::Denied, format!("a model may not {what} without {flag}"))
            .hint(format!("ask the user to start foveal with {flag}")))
    }
}
