//! The flags that say what the model of `mcp` or `chat` may do.

use foveal_protocol::permit::Permit;

#[derive(Debug, clap::Args)]
pub struct Limits {
    #[command(flatten)]
    permit: Permit,
    /// Reach only this domain and its subdomains, or this origin, in every session; may be repeated
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',', help_heading = "What a model may do")]
    allow_domain: Vec<String>,
}

impl Limits {
    pub fn permit(self) -> Permit {
        Permit { allow_domain: self.allow_domain, ..self.permit }
    }
}
