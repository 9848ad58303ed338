//! The `open` command, and the checks on its browser options.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::permissions::Permission;
use foveal_core::domains::{Domains, web_url};
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::geometry::Size;

const LONGEST_VIEWPORT_SIDE: u32 = 8192;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Open {
    /// A URL, a host such as example.com or localhost:3000, a file, or vnc://HOST:PORT
    pub url: String,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// The size of the page in CSS pixels [default: 1440x900]
    #[arg(long, value_name = "WxH")]
    pub viewport: Option<Size>,
    /// The number of device pixels per CSS pixel, from 0.5 to 4 [default: 1]
    #[arg(long, value_name = "N")]
    pub scale: Option<f64>,
    /// Open a tab in a running browser, at its DevTools address (http://, ws:// or a port)
    #[arg(long, value_name = "URL")]
    pub cdp: Option<String>,
    /// Take the browser from this Selenium Grid, and give it back afterwards
    #[arg(long, value_name = "URL")]
    pub grid: Option<String>,
    /// One more argument for the browser; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub browser_arg: Vec<String>,
    /// Open the page in a new tab, and switch to it
    #[arg(long)]
    pub new_tab: bool,
    /// Accept any TLS certificate
    #[arg(long)]
    pub insecure: bool,
    /// A header, as "Name: value", for every request to this URL's origin; may be repeated
    #[arg(long, value_name = "HEADER")]
    pub header: Vec<String>,
    /// Basic authentication for this URL's origin
    #[arg(long, value_name = "USER:PASSWORD", alias = "basic-auth")]
    pub auth: Option<String>,
    /// The environment variable that holds a VNC server's password
    #[arg(long, value_name = "NAME[=VALUE]")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// The language and region, such as de-DE
    #[arg(long, value_name = "TAG")]
    pub locale: Option<String>,
    /// The time zone, such as Europe/Lisbon
    #[arg(long, value_name = "ZONE")]
    pub timezone: Option<String>,
    /// The colour scheme that the page is told to prefer
    #[arg(long, value_name = "SCHEME")]
    pub color_scheme: Option<ColorScheme>,
    /// Send everything through this proxy, such as http://user:password@host:3128 or socks5://host:1080
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Keep logins in this profile: a name, or the path of a folder
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Load cookies and storage first, from `save-state` or Playwright
    #[arg(long, value_name = "FILE", alias = "storage-state")]
    pub state: Option<PathBuf>,
    /// Reach only this domain and its subdomains, or this origin, until `close`; may be repeated
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',')]
    pub allow_domain: Vec<String>,
    /// The folder for downloads [default: the session's own]
    #[arg(long, value_name = "DIR")]
    pub downloads: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

impl Open {
    pub fn is_vnc(&self) -> bool {
        Url::parse(self.url.trim()).is_ok_and(|url| url.scheme() == "vnc")
    }

    /// Whether the browser will have logins that the user saved.
    pub fn brings_logins(&self) -> bool {
        self.state.is_some() || self.profile.is_some() || self.cdp.is_some()
    }

    /// Returns the permissions that a model needs for these options.
    pub(crate) fn permissions(&self) -> Vec<(Permission, &'static str)> {
        let all = [
            (self.brings_logins(), Permission::Login, "use a state file, a profile or another browser"),
            // Some of a browser's arguments name a program to run.
            (!self.browser_arg.is_empty(), Permission::Launch, "pass arguments to the browser"),
            (self.proxy.is_some(), Permission::Network, "choose a proxy"),
            (self.insecure, Permission::Network, "turn off the check of certificates"),
            (!self.header.is_empty(), Permission::Network, "add headers to requests"),
        ];
        all.into_iter().filter_map(|(is_given, needed, what)| is_given.then_some((needed, what))).collect()
    }

    /// The `--profile`, if it is the path of a folder and not a name.
    pub fn profile_folder(&self) -> Option<&str> {
        self.profile.as_deref().filter(|it| it.contains(std::path::is_separator) || it.starts_with('.'))
    }

    pub fn domains(&self) -> Result<Domains> {
        Domains::parse(&self.allow_domain)
    }

    /// Parses `--header`. Errors leave the value out, since it is often a key.
    pub fn headers(&self) -> Result<Vec<(String, String)>> {
        let parse = |header: &String| {
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
            };
            let parts = header.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
            let parts = parts.filter(|(name, value)| is_name(name) && !value.contains(char::is_control));
            let hint = "write it as \"Name: value\", on one line";
            let (name, value) = parts.ok_or_else(|| Error::bad_input("a --header is malformed", hint))?;
            Ok((name.to_owned(), value.to_owned()))
        };
        self.header.iter().map(parse).collect()
    }

    pub fn proxy(&self) -> Result<Option<Url>> {
        let parse = |proxy: &String| {
            let url =
                web_url(proxy).filter(|url| matches!(url.scheme(), "http" | "https" | "socks4" | "socks5"));
            let hint = "give http://HOST:PORT or socks5://HOST:PORT";
            url.filter(Url::has_host)
                .ok_or_else(|| Error::bad_input("--proxy is not a proxy's address", hint))
        };
        self.proxy.as_ref().map(parse).transpose()
    }

    /// Parses `--grid`. Errors leave the address out, since it may hold a login.
    pub fn grid(&self) -> Result<Option<Url>> {
        let parse = |grid: &str| {
            // A password with a bare `/`, `?` or `#` would be taken for a port and a path, and then shown.
            let is_whole = |url: &Url| !url[Position::BeforePath..].contains('@');
            let url = web_url(grid).filter(|url| matches!(url.scheme(), "http" | "https") && is_whole(url));
            let hint = "give http://HOST:PORT or https://USER:PASSWORD@HOST, with special characters percent-encoded";
            url.ok_or_else(|| Error::bad_input("--grid is not a grid's address", hint))
        };
        self.grid.as_deref().map(str::trim).map(parse).transpose()
    }

    /// Refuses the options that need this machine's files or another browser, which a grid cannot use.
    pub fn check_for_a_grid(&self) -> Result<()> {
        let is_a_file = self.url.trim_start_matches("view-source:").starts_with("file:");
        let obstacles = [
            (self.cdp.is_some(), "--cdp and --grid each name a browser", "give one or the other"),
            (
                self.profile.is_some(),
                "a grid's browser cannot use a --profile on this machine",
                "save the login with `save-state`, and give --state",
            ),
            (
                self.downloads.is_some(),
                "a grid's browser cannot download to this machine",
                "leave out --downloads or --grid",
            ),
            (
                is_a_file,
                "a grid's browser cannot open a file of this machine",
                "serve it over HTTP where the grid's nodes can reach it, or leave out --grid",
            ),
        ];
        let found = obstacles.into_iter().find(|(is_there, ..)| *is_there);
        found.map_or(Ok(()), |(_, message, hint)| Err(Error::new(Code::Unsupported, message).hint(hint)))
    }

    /// Some settings can only be given to a browser as it starts.
    fn check_who_starts_the_browser(&self) -> Result<()> {
        let has_domains = !self.domains()?.entries().is_empty();
        let for_our_own = [
            ("--allow-domain", has_domains),
            ("--proxy", self.proxy.is_some()),
            ("--profile", self.profile.is_some()),
            ("--downloads", self.downloads.is_some()),
            ("--headed", self.headed),
            ("--browser-arg", !self.browser_arg.is_empty()),
        ];
        if let Some((flag, _)) = for_our_own.into_iter().find(|(_, given)| *given && self.cdp.is_some()) {
            let message = format!("{flag} cannot be enforced on someone else's browser");
            return Err(Error::new(Code::Unsupported, message)
                .hint("leave out --cdp, so that foveal starts the browser"));
        }
        let reroutes =
            |argument: &String| ["proxy", "host-re", "host-rules"].iter().any(|word| argument.contains(word));
        if has_domains && (self.proxy.is_some() || self.browser_arg.iter().any(reroutes)) {
            let message = "--allow-domain cannot be enforced through a proxy or other host rules";
            return Err(Error::new(Code::Unsupported, message)
                .hint("use one or the other, or have the proxy enforce the list"));
        }
        Ok(())
    }

    pub fn validate(&self) -> Result<()> {
        refuse_if(
            self.url.trim().is_empty(),
            "the URL is empty",
            "give one: `foveal open https://example.com`",
        )?;
        let Self { url, auth, secret, allow_domain, .. } = self.clone();
        refuse_if(
            self.is_vnc() && *self != Self { url, auth, secret, allow_domain, ..Self::default() },
            "a VNC server takes none of a browser's flags",
            "give only its address, and --secret NAME for its password",
        )?;
        self.headers()?;
        self.proxy()?;
        if self.grid()?.is_some() {
            self.check_for_a_grid()?;
        }
        self.check_who_starts_the_browser()?;
        refuse_if(
            self.auth.as_ref().is_some_and(|auth| !auth.contains(':')),
            "--auth has no colon",
            "write it as USER:PASSWORD",
        )?;
        let is_tag = |tag: &str| {
            tag.split(['-', '_'])
                .all(|part| (2..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()))
        };
        refuse_if(
            self.locale.as_deref().is_some_and(|tag| !is_tag(tag)),
            "--locale is not a language tag",
            "give one such as en-GB or de-DE",
        )?;
        refuse_if(
            self.scale.is_some_and(|scale| !(0.5..=4.0).contains(&scale)),
            "--scale is out of range",
            "give 0.5 to 4, such as 1.25 or 2",
        )?;
        match self.viewport {
            Some(size) if size.width.max(size.height) > LONGEST_VIEWPORT_SIDE => {
                Err(Error::new(Code::TooLarge, format!("a viewport of {size} is too large"))
                    .hint(format!("each side may be up to {LONGEST_VIEWPORT_SIDE} pixels")))
            }
            _ => Ok(()),
        }
    }
}
