//! Calls to the browser as a whole: its targets, its command line and its cookies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CdpError, Connection, Session, text_of};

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

    pub async fn title_and_url(&self, target: &str) -> Result<[String; 2], CdpError> {
        let info: Value = self.browser().call("Target.getTargetInfo", json!({"targetId": target})).await?;
        Ok(["title", "url"].map(|key| text_of(&info["targetInfo"][key])))
    }

    /// Opens a blank tab, and returns its target id.
    pub async fn create_target(&self, in_background_window: bool) -> Result<String, CdpError> {
        let mut params = json!({"url": "about:blank"});
        if in_background_window {
            (params["newWindow"], params["background"]) = (true.into(), true.into());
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
        Ok(self.browser().call::<Found>("Storage.getCookies", json!({})).await?.cookies)
    }

    pub async fn set_cookies(&self, cookies: &[Cookie]) -> Result<(), CdpError> {
        let cookies: Vec<Value> = cookies.iter().map(Cookie::as_param).collect();
        self.browser().run("Storage.setCookies", json!({"cookies": cookies})).await
    }
}

/// A cookie as the browser reports it, which is also how a saved login stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    name: String,
    value: String,
    pub domain: String,
    path: String,
    /// In seconds since 1970; -1 for one that ends with the browser.
    #[serde(default = "until_closed")]
    expires: f64,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(default = "lax")]
    same_site: String,
    #[serde(
        default,
        rename = "foveal_partition",
        alias = "partitionKey",
        skip_serializing_if = "Value::is_null"
    )]
    partition: Value,
}

fn until_closed() -> f64 {
    -1.0
}

fn lax() -> String {
    "Lax".into()
}

impl Cookie {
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
