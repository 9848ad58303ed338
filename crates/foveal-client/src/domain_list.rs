//! A session's `--allow-domain` list. It is kept in the session's folder, so that it outlives the daemon.

use std::fs;
use std::io::ErrorKind;

use foveal_core::domains::Domains;
use foveal_core::error::{Code, Error, Result};
use foveal_os::write_whole;
use foveal_protocol::command::Open;
use foveal_protocol::permissions::Permissions;
use serde::{Deserialize, Serialize};

use crate::home::SessionDir;

const FILE: &str = "allow-domain.json";

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    domains: Vec<String>,
    /// A model chose the list itself, so it may also end it.
    is_from_a_model: bool,
}

impl SessionDir {
    /// The list that holds until the session is closed. It is empty if there is none.
    pub fn allowed_domains(&self) -> Result<Vec<String>> {
        self.stored_domains().map(|it| it.domains)
    }

    fn stored_domains(&self) -> Result<Stored> {
        let read = match fs::read(self.file(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Stored::default()),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        read.map_err(|error| {
            Error::io("read the session's --allow-domain list", error)
                .hint("`close` the session, and give the list again")
        })
    }

    /// Returns the `open` to start a browser with: under the session's list, its own, or else the model's limit.
    pub fn under_domain_list(&self, open: &Open, permissions: Option<&Permissions>) -> Result<Open> {
        let (stored, mut open) = (self.allowed_domains()?, open.clone());
        if !stored.is_empty()
            && !open.allow_domain.is_empty()
            && Domains::parse(&stored)? != open.domains()?
        {
            let message = format!("the session has another --allow-domain: {}", stored.join(", "));
            return Err(Error::bad_input(message, "`close` it first, or use another --session"));
        }
        let limit = permissions.map(|it| it.allow_domain.clone()).unwrap_or_default();
        open.allow_domain =
            [stored, open.allow_domain, limit].into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        open.validate()?;
        require_within_limit(&open, permissions)?;
        Ok(open)
    }

    /// A list that is there already stays as it is.
    pub fn keep_domain_list(&self, domains: &[String], is_from_a_model: bool) -> Result<()> {
        if domains.is_empty() || self.file(FILE).exists() {
            return Ok(());
        }
        let stored = Stored { domains: domains.into(), is_from_a_model };
        write_whole(&self.file(FILE), &serde_json::to_vec(&stored).unwrap_or_default())
    }

    /// Only the user ends a list that the user gave.
    pub fn end_domain_list(&self, is_from_a_model: bool) {
        if !is_from_a_model || self.stored_domains().is_ok_and(|it| it.is_from_a_model) {
            let _ = fs::remove_file(self.file(FILE));
        }
    }
}

/// Refuses a model a browser that can reach more than the model may. `open` is the one that starts it.
pub fn require_within_limit(open: &Open, permissions: Option<&Permissions>) -> Result<()> {
    let limit = Domains::parse(permissions.map_or(&[], |it| &it.allow_domain))?;
    if open.domains()?.is_within(&limit) {
        return Ok(());
    }
    Err(Error::new(Code::Denied, format!("a model may not use a browser that reaches more than {limit}"))
        .hint("use a new `session` with no `allow_domain`, or ask the user to `close` this one"))
}
