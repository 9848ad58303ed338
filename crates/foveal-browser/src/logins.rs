//! Cookies and storage, saved and loaded in the form of Playwright's storage state.

use foveal_core::error::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::Browser;
use crate::cdp::Cookie;

const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Logins {
    /// Playwright's files have no version.
    #[serde(default)]
    version: u32,
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Origin>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    /// This is saved only for the active tab.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    session_storage: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl Logins {
    pub fn parse(text: &str) -> Result<Self, String> {
        // The parser's own message could quote a cookie.
        let logins: Self = crate::json::parse(text).map_err(|error| match error.is_data() {
            true => format!("line {} is not in the form of a storage state", error.line()),
            false => format!("it is not JSON, from line {}", error.line()),
        })?;
        if logins.version > FORMAT_VERSION {
            return Err(format!("its format is version {}, from a newer foveal", logins.version));
        }
        let is_web = |it: &Origin| Url::parse(&it.origin).is_ok_and(|url| url.scheme().starts_with("http"));
        if logins.origins.iter().all(is_web) {
            Ok(logins)
        } else {
            Err("one of its origins is not a web address".into())
        }
    }

    /// Returns the cookies and, with `storage`, the storage of every origin that the session has visited.
    pub async fn read_from(browser: &Browser, storage: bool) -> Result<Self> {
        let cookies = browser.tabs.connection.cookies().await?;
        let mut logins = Logins { version: FORMAT_VERSION, cookies, origins: Vec::new() };
        let origins = browser.tabs.shared().origins.clone();
        if browser.tabs.shares_a_profile() {
            // The cookies of other hosts are the user's own.
            let hosts = Vec::from_iter(
                origins.iter().filter_map(|it| Some(Url::parse(it).ok()?.host_str()?.to_owned())),
            );
            logins.cookies.retain(|it| hosts.iter().any(|host| it.goes_to(host)));
        }
        if storage {
            browser.require_no_dialog()?;
            let own: Origin = browser.tab()?.call_main("storage", json!([])).await?;
            let others =
                origins.into_iter().filter(|it| *it != own.origin).map(|it| (it, Value::Null)).collect();
            logins.origins.push(own);
            logins.origins.extend(visit_origins(browser, others).await?);
            logins.origins.retain(|it| {
                it.origin.starts_with("http") && it.local_storage.len() + it.session_storage.len() > 0
            });
        }
        Ok(logins)
    }

    pub async fn load_into(&self, browser: &Browser) -> Result<()> {
        if browser.tabs.shares_a_profile() {
            return Err(Error::new(Code::Unsupported, "loading a login would change the user's own cookies")
                .hint("give --isolated, or let foveal start the browser"));
        }
        browser.require_no_dialog()?;
        browser.tabs.connection.set_cookies(&self.cookies).await.map_err(|_| {
            Error::bad_input(
                "the browser refused the file's cookies",
                "each needs a name, a value, a domain and a path",
            )
        })?;
        let items = self.origins.iter().map(|it| (it.origin.clone(), json!(it.local_storage)));
        visit_origins(browser, items.collect()).await?;
        // Session storage belongs to a tab, so it is filled now or as this one loads its next page.
        let tab = browser.tab()?;
        for origin in self.origins.iter().filter(|it| !it.session_storage.is_empty()) {
            let source = format!(
                "foveal.call('fillSessionStorage', {})",
                json!([origin.origin, origin.session_storage])
            );
            let added = tab.session.add_isolated_script(&source).await?;
            tab.state().scripts_to_remove.push(added);
        }
        Ok(())
    }
}

/// Visits each origin in a stub tab that contacts no server, stores the given items, and reads its storage.
async fn visit_origins(browser: &Browser, origins: Vec<(String, Value)>) -> Result<Vec<Origin>> {
    if origins.is_empty() {
        return Ok(Vec::new());
    }
    let stub = browser.tabs.create().await?;
    stub.state().is_stub = true;
    let visit = async {
        stub.session.intercept_all_requests().await?;
        let mut found = Vec::new();
        for (origin, items) in origins {
            stub.navigate(&origin).await?;
            stub.loaded().await?;
            found.push(stub.call_main("storage", json!([items])).await?);
        }
        Ok(found)
    };
    let found = visit.await;
    browser.tabs.discard(&stub).await;
    browser.tabs.activate(&*browser.tab()?);
    found
}
