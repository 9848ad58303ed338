//! The flags that say what the model of `mcp` or `chat` may do.

use foveal_protocol::permissions::Permissions;

#[derive(Debug, clap::Args)]
pub struct Limits {
    #[command(flatten)]
    permissions: Permissions,
    /// Reach only this domain and its subdomains, or this origin, in every session; may be repeated
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',', help_heading = "What a model may do")]
    allow_domain: Vec<String>,
}

impl Limits {
    pub fn permissions(self) -> Permissions {
        Permissions { allow_domain: self.allow_domain, ..self.permissions }
    }
}
