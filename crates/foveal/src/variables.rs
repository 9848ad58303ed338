//! The flags `--var` and `--secret`, which give the values for `${NAME}`.

use foveal_core::error::{Error, Result};
use foveal_protocol::steps::Variables;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Variables")]
pub struct VariableArgs {
    /// Give ${NAME} a value, by default that of the environment variable NAME; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]")]
    var: Vec<String>,
    /// Like --var, for a value that replies and records must not show
    #[arg(id = "secrets", long = "secret", value_name = "NAME[=VALUE]")]
    secret: Vec<String>,
}

impl VariableArgs {
    pub fn variables(&self) -> Result<Variables> {
        let mut variables = Variables::default();
        for (all, is_secret) in [(&self.var, false), (&self.secret, true)] {
            for given in all {
                let (name, value) = match given.split_once('=') {
                    Some((name, value)) => (name, value.into()),
                    None => (&**given, std::env::var(given).map_err(|_| unset(given, is_secret))?),
                };
                variables.set(name, value, is_secret)?;
            }
        }
        Ok(variables)
    }
}

fn unset(name: &str, is_secret: bool) -> Error {
    // An unknown name after --secret may be the secret itself, so it is not shown.
    let shown = if is_secret { "that a --secret names".into() } else { foveal_core::text::excerpt(name) };
    Error::bad_input(format!("the environment variable {shown} is not set"), "set it, or write NAME=VALUE")
}
