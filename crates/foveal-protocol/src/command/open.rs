//! The `open` command, and the checks on its browser options.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::{Emulation, parse_headers};
use crate::permissions::Permission;
use foveal_core::domains::{Domains, web_url};
use foveal_core::error::{Code, Error, Result, refuse_if};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Open {
    /// A URL, a host such as example.com or localhost:3000, a file, or vnc://HOST:PORT
    #[arg(default_value = "", hide_default_value = true)]
    pub url: String,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub emulation: Emulation,
    /// Use the Chrome that you already run, with its logins
    #[arg(long)]
    pub attach: bool,
    /// With --attach or --cdp: take the open tab with this text in its title or URL
    #[arg(long, value_name = "TEXT")]
    pub tab: Option<String>,
    /// With --attach or --cdp: share no cookies or storage with that browser's other tabs
    #[arg(long)]
    pub isolated: bool,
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
    /// Send everything through this proxy, such as http://user:password@host:3128 or socks5://host:1080
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Keep logins in this profile: a name, or the path of a folder, which with --attach is your Chrome's own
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

impl Open {
    pub fn is_vnc(&self) -> bool {
        Url::parse(self.url.trim()).is_ok_and(|url| url.scheme() == "vnc")
    }

    /// Whether the browser will have logins that the user saved.
    pub fn brings_logins(&self) -> bool {
        self.state.is_some() || self.profile.is_some() || self.joins_a_browser()
    }

    /// Whether the browser is someone else's.
    pub fn joins_a_browser(&self) -> bool {
        self.attach || self.cdp.is_some()
    }

    /// Returns the permissions that a model needs for these options.
    pub(crate) fn permissions(&self) -> Vec<(Permission, &'static str)> {
        let all = [
            (
                self.brings_logins() || self.tab.is_some(),
                Permission::Login,
                "use a state file, a profile or another browser",
            ),
            // Some of a browser's arguments name a program to run.
            (!self.browser_arg.is_empty(), Permission::Launch, "pass arguments to the browser"),
            (self.proxy.is_some(), Permission::Network, "choose a proxy"),
            (self.insecure, Permission::Network, "turn off the check of certificates"),
            (!self.header.is_empty(), Permission::Network, "add headers to requests"),
        ];
        let own = all.into_iter().filter_map(|(is_given, needed, what)| is_given.then_some((needed, what)));
        own.chain(self.emulation.permissions()).collect()
    }

    /// The `--profile`, if it is the path of a folder and not a name.
    pub fn profile_folder(&self) -> Option<&str> {
        self.profile.as_deref().filter(|it| it.contains(std::path::is_separator) || it.starts_with('.'))
    }

    pub fn domains(&self) -> Result<Domains> {
        Domains::parse(&self.allow_domain)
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
            (self.attach, "--attach and --grid each name a browser", "give one or the other"),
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
            ("--profile", self.profile.is_some() && !self.attach),
            ("--downloads", self.downloads.is_some()),
            ("--headed", self.headed),
            ("--browser-arg", !self.browser_arg.is_empty()),
        ];
        if let Some((flag, _)) = for_our_own.into_iter().find(|(_, given)| *given && self.joins_a_browser()) {
            let message = format!("{flag} cannot be enforced on someone else's browser");
            return Err(Error::new(Code::Unsupported, message)
                .hint("leave out --cdp and --attach, so that foveal starts the browser"));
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
            self.url.trim().is_empty() && self.tab.is_none(),
            "the URL is empty",
            "give one: `foveal open https://example.com`",
        )?;
        let Self { url, auth, secret, allow_domain, .. } = self.clone();
        refuse_if(
            self.is_vnc() && *self != Self { url, auth, secret, allow_domain, ..Self::default() },
            "a VNC server takes none of a browser's flags",
            "give only its address, and --secret NAME for its password",
        )?;
        let faults = [
            (
                self.attach && self.cdp.is_some(),
                "--attach and --cdp each name a browser",
                "give one or the other",
            ),
            (
                self.isolated && !self.joins_a_browser(),
                "foveal's own browser shares nothing anyway",
                "leave out --isolated, or give --attach",
            ),
            (
                self.tab.is_some() && (self.isolated || self.new_tab),
                "--tab takes a tab as it is",
                "leave out --isolated and --new-tab",
            ),
            (
                self.tab.as_ref().is_some_and(|it| it.trim().is_empty()),
                "--tab is empty",
                "give a part of the tab's title or URL",
            ),
            (
                self.attach && self.profile.is_some() && self.profile_folder().is_none(),
                "with --attach, --profile is a folder",
                "give the path that your Chrome has as its --user-data-dir",
            ),
        ];
        faults.into_iter().try_for_each(|(is_wrong, message, hint)| refuse_if(is_wrong, message, hint))?;
        parse_headers(&self.header)?;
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
        self.emulation.validate()
    }
}
