//! `cookies` and `storage`. Each change is read back.

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_protocol::command::{Cookies, Storage, StorageKind};
use foveal_protocol::results::{CookieView, StoredItem};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::Browser;
use crate::cdp::Cookie;

fn missing(what: &str, name: &str, command: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no {what} {}", excerpt(name)))
        .hint(format!("`{command}` lists them"))
}

#[derive(Deserialize)]
struct Stored {
    origin: String,
    items: Vec<StoredItem>,
    /// Why a change failed.
    refusal: Option<String>,
}

impl Browser {
    /// Makes the changes, and returns the cookies. In a profile that the user shares, those are only the page's.
    pub async fn cookies(&self, args: &Cookies) -> Result<Vec<CookieView>> {
        let (url, connection) = (self.url().await?, &self.tabs.connection);
        let page = Url::parse(&url).ok().filter(|it| it.scheme().starts_with("http"));
        let page_host = page.as_ref().and_then(Url::host_str);
        let is_shared = self.tabs.shares_a_profile();
        let is_in_reach = |it: &Cookie| {
            args.domain.as_ref().is_none_or(|host| it.goes_to(host.trim_start_matches('.')))
                && (!is_shared || page_host.is_some_and(|host| it.goes_to(host)))
        };
        let current = async || {
            Result::<_>::Ok(Vec::from_iter(connection.cookies().await?.into_iter().filter(is_in_reach)))
        };
        let before = current().await?;
        if !args.edits.clear && args.edits.delete.is_empty() && args.edits.pairs().next().is_none() {
            return Ok(before.into_iter().map(view_of).collect());
        }
        if let Some(name) = args.edits.delete.iter().find(|name| before.iter().all(|it| it.name != **name)) {
            return Err(missing("cookie", name, "cookies"));
        }
        let new = |(name, value): (&str, &str)| {
            let domain = args.domain.as_deref().or(page_host).ok_or_else(|| {
                Error::bad_input(
                    "the page has no host for a cookie",
                    "`open` the site first, or give --domain",
                )
            })?;
            let cookie = Cookie {
                name: name.into(),
                value: value.into(),
                domain: domain.into(),
                path: args.path.clone().unwrap_or("/".into()),
                expires: args
                    .max_age
                    .map_or(-1.0, |it| jiff::Timestamp::now().as_second() as f64 + it as f64),
                http_only: args.http_only,
                secure: args.secure || name.starts_with("__Secure-") || name.starts_with("__Host-"),
                same_site: args.same_site.clone().unwrap_or("Lax".into()),
                ..Cookie::default()
            };
            Some(cookie).filter(is_in_reach).ok_or_else(|| {
                Error::new(Code::Unsupported, "in the user's own browser, only the page's cookies can be set")
                    .hint("`open` that site first")
            })
        };
        let added = args.edits.pairs().map(new).collect::<Result<Vec<_>>>()?;
        let doomed = Vec::from_iter(
            before
                .into_iter()
                .filter(|it| args.edits.clear || args.edits.delete.contains(&it.name))
                .map(Cookie::expired),
        );
        connection.set_cookies(&doomed).await?;
        let accepted = connection.set_cookies(&added).await;
        let after = current().await?;
        let is_held = |it: &&Cookie| {
            after.iter().any(|held| (&held.name, &held.value, &held.path) == (&it.name, &it.value, &it.path))
        };
        if let Some(refused) = added.iter().find(|it| accepted.is_err() || !is_held(it)) {
            let hint = "give a value of up to 4,000 characters with no semicolon, a host as --domain, and a --path that begins with /";
            return Err(Error::bad_input(
                format!("the browser refused the cookie {}", excerpt(&refused.name)),
                hint,
            ));
        }
        Ok(after.into_iter().map(view_of).collect())
    }

    /// Makes the changes, and returns the page's origin and what it has stored.
    pub async fn storage(&self, args: &Storage) -> Result<(String, Vec<StoredItem>)> {
        let (tab, edits) = (self.tab()?, &args.edits);
        let kinds = args.kind.map_or(vec![StorageKind::Local, StorageKind::Session], |kind| vec![kind]);
        let edit = async |changes| {
            let stored: Option<Stored> =
                self.on_page(tab.call_main("editStorage", json!([kinds, changes]))).await?;
            stored.ok_or_else(|| {
                Error::new(Code::Unsupported, "this page has no storage")
                    .hint("`open` a page of the site first")
            })
        };
        let mut stored = edit(json!({})).await?;
        if let Some(name) = edits.delete.iter().find(|name| stored.items.iter().all(|it| it.name != **name)) {
            return Err(missing("item", name, "storage"));
        }
        if !edits.is_empty() {
            stored = edit(
                json!({"clear": edits.clear, "remove": edits.delete, "set": Vec::from_iter(edits.pairs())}),
            )
            .await?;
        }
        match stored.refusal {
            Some(why) => Err(Error::new(Code::TooLarge, format!("the page's storage refused it: {why}"))
                .hint("remove some items first")
                .acted(Acted::Unknown)),
            None => Ok((stored.origin, stored.items)),
        }
    }
}

fn view_of(cookie: Cookie) -> CookieView {
    let Cookie { name, value, domain, path, expires, http_only, secure, same_site, .. } = cookie;
    let expires =
        jiff::Timestamp::from_second(expires as i64).ok().filter(|_| expires >= 0.0).map(|it| it.to_string());
    CookieView { name, value, domain, path, expires, http_only, secure, same_site }
}
