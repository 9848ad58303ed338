//! From what a person types after `open` to a URL.

use std::path::Path;

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use url::{Host, Url};

const SCHEMES: [&str; 9] = ["vnc", "http", "https", "file", "data", "about", "chrome", "edge", "view-source"];

pub fn to_url(address: &str, folder: &Path) -> Result<String> {
    let address = address.trim();
    let refusal = |why: &str| {
        Error::bad_input(
            format!("{} {why}", excerpt(address)),
            "give a URL such as https://example.com, or the path of a file",
        )
    };
    let parsed = Url::parse(address);
    if let Some(url) = parsed.as_ref().ok().filter(|url| SCHEMES.contains(&url.scheme())) {
        return Ok(url.to_string());
    }
    let path = folder.join(address);
    if Path::new(address).has_root() || address.starts_with('.') || path.is_file() {
        // Windows would log in to whatever host the path names, before any policy has seen it.
        let path =
            if cfg!(windows) { std::path::absolute(&path) } else { path.canonicalize() }.unwrap_or(path);
        return Url::from_file_path(path).map(String::from).map_err(|()| refusal("is not a path"));
    }
    let as_host = Url::parse(&format!("http://{address}")).ok().filter(|url| url.username().is_empty());
    let Some(mut url) =
        as_host.filter(|_| !address.split(['?', '#']).next().unwrap_or_default().contains("://"))
    else {
        let why = if parsed.is_ok() { "has a scheme that foveal does not open" } else { "is not a URL" };
        return Err(refusal(why));
    };
    // A name with no dot and no port is far more often a folder than a host.
    let is_bare =
        matches!(url.host(), Some(Host::Domain(name)) if !name.contains('.') && name != "localhost");
    let first = address.split('/').next().unwrap_or_default();
    let is_a_page = [".html", ".htm"].iter().any(|ending| address.ends_with(ending));
    if is_a_page && !first.contains(':') && (is_bare || first == address) {
        let hint = match first {
            "foveal-demo" => "`foveal demo` writes it".into(),
            _ => format!(
                "check the path, which counts from {}; for a host, begin with http://",
                folder.display()
            ),
        };
        return Err(Error::bad_input(format!("there is no file {}", excerpt(address)), hint));
    }
    let is_public =
        matches!(url.host(), Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".localhost"));
    if is_public && url.port().is_none_or(|port| port == 443) {
        let _ = url.set_scheme("https");
    }
    Ok(url.into())
}

/// A login in a URL would show in every reply, so it travels as `--auth` instead.
pub fn without_login(address: String) -> (String, Option<String>) {
    let Some(mut url) =
        Url::parse(&address).ok().filter(|url| !url.username().is_empty() || url.password().is_some())
    else {
        return (address, None);
    };
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let _ = (url.set_username(""), url.set_password(None));
    (url.into(), Some(percent_encoding::percent_decode_str(&login).decode_utf8_lossy().into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_host_gets_the_scheme_that_it_most_likely_has() {
        for (typed, url) in [
            ("example.com/a?b=http://c", "https://example.com/a?b=http://c"),
            ("localhost:3000", "http://localhost:3000/"),
            ("127.0.0.1:8080/x", "http://127.0.0.1:8080/x"),
            ("intranet:80/a.html", "http://intranet/a.html"),
            ("example.com/a.html", "https://example.com/a.html"),
            (" about:blank ", "about:blank"),
            #[cfg(unix)]
            ("/no such/page.html", "file:///no%20such/page.html"),
            #[cfg(windows)]
            (r"C:\no such\x\..\page#1.html", "file:///C:/no%20such/page%231.html"),
        ] {
            assert_eq!(to_url(typed, Path::new("/")).unwrap(), url);
        }
    }

    #[test]
    fn what_is_no_page_is_refused() {
        for typed in [
            "javascript:alert(1)",
            "not a url",
            "ftp://example.com",
            "http://",
            "mailto:a@example.com",
            "no/such.html",
            "such.html",
        ] {
            assert!(to_url(typed, Path::new("/")).is_err(), "{typed}");
        }
    }
}
