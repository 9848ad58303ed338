//! The hosts that `--allow-domain` lets a browser reach.

use url::{Host, Url};

use crate::error::{Code, Error, Result};
use crate::text::excerpt;

/// Empty allows everything.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Domains(Vec<Host>);

impl Domains {
    pub fn parse(domains: &[String]) -> Result<Self> {
        let parse = |text: &String| {
            let bare = text.trim().trim_start_matches("*.").trim_matches('.');
            let is_plain = |host: &Host| match host {
                Host::Domain(name) => name.split('.').all(|label| {
                    !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
                }),
                _ => true,
            };
            Host::parse(bare).ok().filter(is_plain).ok_or_else(|| {
                let hint =
                    "give a host with no scheme, port or path, such as example.com; it covers its subdomains";
                Error::bad_input(format!("{} is not a domain", excerpt(text)), hint)
            })
        };
        domains.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    pub fn hosts(&self) -> &[Host] {
        &self.0
    }

    /// Whole labels only: `example.com` covers `www.example.com`, and not `badexample.com`.
    pub fn allows(&self, url: &str) -> bool {
        let Ok(url) = Url::parse(url) else { return self.0.is_empty() };
        let covers = |allowed: &Host, host: &Host| match (allowed, host) {
            (Host::Domain(allowed), Host::Domain(name)) => {
                name.strip_suffix(allowed.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            _ => allowed == host,
        };
        let on_the_list =
            url.host().is_some_and(|host| self.0.iter().any(|allowed| covers(allowed, &host.to_owned())));
        self.0.is_empty() || on_the_list || matches!(url.scheme(), "about" | "data" | "blob")
    }

    pub fn require(&self, url: &str) -> Result<()> {
        if self.allows(url) {
            return Ok(());
        }
        let allowed: Vec<String> = self.0.iter().map(Host::to_string).collect();
        Err(Error::new(Code::Denied, format!("{} is not on an allowed domain", excerpt(url))).hint(format!(
            "--allow-domain allows {}; to widen that, `close` and `open` anew",
            allowed.join(", ")
        )))
    }
}
