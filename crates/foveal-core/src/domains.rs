//! The hosts that `--allow-domain` lets a browser reach.

use std::fmt;

use url::{Host, Url};

use crate::error::{Code, Error, Result};
use crate::text::excerpt;

/// Parses an address, with `http://` before it if it has no scheme.
pub fn web_url(address: &str) -> Option<Url> {
    Url::parse(&if address.contains("://") { address.into() } else { format!("http://{address}") }).ok()
}

/// A domain with its subdomains on any port, or one host on one port.
#[derive(Debug, Clone, PartialEq)]
pub struct Domain {
    pub host: Host,
    pub port: Option<u16>,
}

impl Domain {
    fn parse(text: &str) -> Option<Self> {
        let is_plain = |host: &Host| match host {
            Host::Domain(name) => name.split('.').all(|label| {
                !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            }),
            _ => true,
        };
        let domain = match Host::parse(text.trim_start_matches("*.").trim_matches('.')) {
            Ok(host) => Self { host, port: None },
            Err(_) => {
                let url = web_url(text)?;
                let is_an_origin = url.as_str() == format!("{}/", url.origin().ascii_serialization());
                Self::of(&url).filter(|_| is_an_origin && text.contains(':'))?
            }
        };
        is_plain(&domain.host).then_some(domain)
    }

    fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default() })
    }

    /// Compares whole labels: `example.com` covers `www.example.com`, but not `badexample.com`.
    fn covers(&self, other: &Self) -> bool {
        match (&self.host, &other.host) {
            _ if self.port.is_some() => self == other,
            (Host::Domain(allowed), Host::Domain(name)) => {
                name.strip_suffix(allowed.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            (allowed, host) => allowed == host,
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.host.fmt(f)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// The allowed domains. An empty list allows everything.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Domains(Vec<Domain>);

impl Domains {
    pub fn parse(domains: &[String]) -> Result<Self> {
        let parse = |text: &String| {
            Domain::parse(text.trim()).ok_or_else(|| {
                let hint = "give a domain such as example.com, which covers its subdomains, \
                            or an origin such as http://localhost:3000, with no path";
                Error::bad_input(format!("{} is not a domain or an origin", excerpt(text)), hint)
            })
        };
        domains.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    pub fn entries(&self) -> &[Domain] {
        &self.0
    }

    fn cover(&self, domain: &Domain) -> bool {
        self.0.iter().any(|allowed| allowed.covers(domain))
    }

    /// Whether `other` allows all that this list does.
    pub fn is_within(&self, other: &Self) -> bool {
        other.0.is_empty() || (!self.0.is_empty() && self.0.iter().all(|domain| other.cover(domain)))
    }

    pub fn allows(&self, url: &str) -> bool {
        // Only for a scheme that it knows does the parser tell an address from a name.
        let url = url
            .strip_prefix("vnc:")
            .map_or_else(|| Url::parse(url), |rest| Url::parse(&format!("http:{rest}")));
        let Ok(url) = url else { return self.0.is_empty() };
        let on_the_list = Domain::of(&url).is_some_and(|domain| self.cover(&domain));
        self.0.is_empty() || on_the_list || matches!(url.scheme(), "about" | "data" | "blob")
    }

    pub fn require(&self, url: &str) -> Result<()> {
        if self.allows(url) {
            return Ok(());
        }
        Err(Error::new(Code::Denied, format!("{} is not on an allowed domain", excerpt(url))).hint(format!(
            "--allow-domain allows {self}; to widen that, the user must `close` the session and give another list"
        )))
    }
}

impl fmt::Display for Domains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(Domain::to_string)).join(", "))
    }
}
