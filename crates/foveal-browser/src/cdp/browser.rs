//! Calls to the browser as a whole: its targets, its command line, its permissions and its cookies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CdpError, Connection, Session, text_of};

/// Where a new tab goes.
pub enum Placement {
    InFront,
    BehindOtherTabs,
    InItsOwnWindow,
}

impl Connection {
    pub fn ping(&self) -> impl Future<Output = Result<(), CdpError>> {
        self.browser().run("Browser.getVersion", json!({}))
    }

    pub fn request_exit(&self) {
        self.browser().post("Browser.close", json!({}));
    }

    pub async fn command_line(&self) -> Result<Vec<String>, CdpError> {
        let line: Value = self.browser().call("Browser.getBrowserCommandLine", json!({})).await?;
        Ok(line["arguments"].as_array().into_iter().flatten().map(text_of).collect())
    }

    pub async fn targets(&self) -> Result<BTreeSet<String>, CdpError> {
        let all: Value = self.browser().call("Target.getTargets", json!({})).await?;
        Ok(all["targetInfos"].as_array().into_iter().flatten().map(|it| text_of(&it["targetId"])).collect())
    }

    pub async fn major_version(&self) -> Result<String, CdpError> {
        let version: Value = self.browser().call("Browser.getVersion", json!({})).await?;
        Ok(text_of(&version["product"]).split(['/', '.']).nth(1).unwrap_or_default().into())
    }

    pub async fn is_headless(&self) -> Result<bool, CdpError> {
        let version: Value = self.browser().call("Browser.getVersion", json!({})).await?;
        Ok(text_of(&version["userAgent"]).contains("Headless"))
    }

    /// Returns the user's tab that is in front: in the window of this target, or else in any.
    pub async fn users_front_tab(&self, beside: &str) -> Result<Option<String>, CdpError> {
        let browser = self.browser();
        let window_of = async |target: &str| {
            let window =
                browser.call::<Value>("Browser.getWindowForTarget", json!({"targetId": target})).await;
            window.ok().map(|it| it["windowId"].clone())
        };
        let all: Value = browser.call("Target.getTargets", json!({"filter": [{"type": "tab"}]})).await?;
        let own_context = self.in_context(json!({}))["browserContextId"].clone();
        let is_in_front =
            |it: &&Value| it["embedderData"]["tabActive"] == true && it["browserContextId"] != own_context;
        let fronts = all["targetInfos"].as_array().into_iter().flatten().filter(is_in_front);
        let (fronts, window) =
            (Vec::from_iter(fronts.map(|it| text_of(&it["targetId"]))), window_of(beside).await);
        for front in &fronts {
            if window_of(front).await == window {
                return Ok(Some(front.clone()));
            }
        }
        Ok(fronts.into_iter().next())
    }

    pub fn activate(&self, target: &str) {
        self.browser().post("Target.activateTarget", json!({"targetId": target}));
    }

    /// Gives the session cookies and storage of its own, which end with the connection.
    pub async fn isolate(&self) -> Result<(), CdpError> {
        let made: Value =
            self.browser().call("Target.createBrowserContext", json!({"disposeOnDetach": true})).await?;
        self.keep_to_context(text_of(&made["browserContextId"]));
        // The context gets a window, and the session's tabs stay behind this one.
        self.create_target(Placement::BehindOtherTabs).await.map(drop)
    }

    /// Replaces what was granted and refused before, for every origin.
    pub async fn set_permissions(&self, permissions: &[(&str, bool)]) -> Result<(), CdpError> {
        self.browser().run("Browser.resetPermissions", self.in_context(json!({}))).await?;
        for &(name, is_granted) in permissions {
            let params = json!({"permission": {"name": name}, "setting": if is_granted { "granted" } else { "denied" }});
            self.browser().run("Browser.setPermission", self.in_context(params)).await?;
        }
        Ok(())
    }

    /// Returns the target id, the title and the URL of each tab that shows a web page or a file.
    pub async fn pages(&self) -> Result<Vec<[String; 3]>, CdpError> {
        let all: Value = self.browser().call("Target.getTargets", json!({})).await?;
        let pages = all["targetInfos"].as_array().into_iter().flatten().filter(|it| it["type"] == "page");
        let pages = pages.map(|it| ["targetId", "title", "url"].map(|key| text_of(&it[key])));
        Ok(pages.filter(|[_, _, url]| url.starts_with("http") || url.starts_with("file:")).collect())
    }

    pub fn detach(&self, session: &str) -> impl Future<Output = Result<(), CdpError>> {
        self.browser().run("Target.detachFromTarget", json!({"sessionId": session}))
    }

    pub async fn title_and_url(&self, target: &str) -> Result<[String; 2], CdpError> {
        let info: Value = self.browser().call("Target.getTargetInfo", json!({"targetId": target})).await?;
        Ok(["title", "url"].map(|key| text_of(&info["targetInfo"][key])))
    }

    /// Opens a blank tab, and returns its target id.
    pub async fn create_target(&self, placement: Placement) -> Result<String, CdpError> {
        let mut params = self.in_context(json!({"url": "about:blank"}));
        match placement {
            Placement::InFront => {}
            Placement::BehindOtherTabs => params["background"] = true.into(),
            Placement::InItsOwnWindow => {
                (params["newWindow"], params["background"]) = (true.into(), true.into())
            }
        }
        Ok(text_of(&self.browser().call::<Value>("Target.createTarget", params).await?["targetId"]))
    }

    pub fn attach(&self, target: &str) -> impl Future<Output = Result<Session, CdpError>> {
        let params = json!({"targetId": target, "flatten": true});
        let attached = self.browser().call::<Value>("Target.attachToTarget", params);
        async { Ok(self.session(&text_of(&attached.await?["sessionId"]))) }
    }

    pub fn close_target(&self, target: &str) -> impl Future<Output = Result<(), CdpError>> {
        self.browser().run("Target.closeTarget", json!({"targetId": target}))
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>, CdpError> {
        #[derive(Deserialize)]
        struct Found {
            cookies: Vec<Cookie>,
        }
        Ok(self.browser().call::<Found>("Storage.getCookies", self.in_context(json!({}))).await?.cookies)
    }

    pub async fn set_cookies(&self, cookies: &[Cookie]) -> Result<(), CdpError> {
        let cookies: Vec<Value> = cookies.iter().map(Cookie::as_param).collect();
        self.browser().run("Storage.setCookies", self.in_context(json!({"cookies": cookies}))).await
    }
}

/// A cookie as the browser reports it, which is also how a saved login stores it.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// In seconds since 1970; -1 for one that ends with the browser.
    #[serde(default = "until_closed")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default = "lax")]
    pub same_site: String,
    #[serde(
        default,
        rename = "foveal_partition",
        alias = "partitionKey",
        skip_serializing_if = "Value::is_null"
    )]
    pub partition: Value,
}

fn until_closed() -> f64 {
    -1.0
}

fn lax() -> String {
    "Lax".into()
}

impl Cookie {
    pub fn goes_to(&self, host: &str) -> bool {
        format!(".{host}").ends_with(&format!(".{}", self.domain.trim_start_matches('.')))
    }

    /// Returns the cookie that removes this one when it is set.
    pub fn expired(self) -> Self {
        Self { expires: 1.0, ..self }
    }

    fn as_param(&self) -> Value {
        let mut param =
            json!({"name": self.name, "value": self.value, "domain": self.domain, "path": self.path});
        (param["httpOnly"], param["secure"]) = (self.http_only.into(), self.secure.into());
        if self.expires >= 0.0 {
            param["expires"] = self.expires.into();
        }
        // Chromium drops a cookie that says None and is not secure.
        if self.same_site != "None" || self.secure {
            param["sameSite"] = self.same_site.as_str().into();
        }
        if self.partition.is_object() {
            param["partitionKey"] = self.partition.clone();
        }
        param
    }
}
