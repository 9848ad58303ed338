//! A picture of an applet: from the page that shows it, or else headless.

use std::time::Duration;

use foveal_core::error::Result;
use foveal_vision::Picture;
use serde_json::json;
use tokio::time::timeout;

use crate::console::Host;
use crate::slug::Slug;
use crate::{Applets, Pane, ToolOutput};

const PAGE_LIMIT: Duration = Duration::from_secs(5);

impl Applets {
    pub(crate) async fn capture(&self, slug: &Slug, pane: Option<&dyn Pane>) -> Result<ToolOutput> {
        self.store.read(slug)?;
        let mut fields = json!({"ok": true, "action": "capture-applet-screenshot", "slug": slug.as_str()});
        let live = timeout(PAGE_LIMIT, from_the_page(slug, pane)).await;
        let silent = || Err(format!("the open page gave no picture in {} s", PAGE_LIMIT.as_secs()));
        let (picture, console) = match live.unwrap_or_else(|_| silent()) {
            Ok(picture) => {
                fields["source"] = "page".into();
                fields["note"] = "this is the open page, as the user has left it".into();
                (Some(picture), self.consoles.get(slug, Host::Page).unwrap_or_default())
            }
            Err(why) => {
                fields["source"] = "headless".into();
                fields["note"] =
                    format!("{why}, so it was loaded afresh at 800x600, with its saved state").into();
                let outcome = self.load_headless(slug).await?;
                if let Some(error) = outcome.failures.first() {
                    (fields["ok"], fields["error"]) = (false.into(), json!(error));
                }
                (outcome.picture, outcome.console)
            }
        };
        fields["console_errors"] = console.errors().into();
        Ok(ToolOutput { fields, pictures: picture.into_iter().collect() })
    }
}

async fn from_the_page(slug: &Slug, pane: Option<&dyn Pane>) -> Result<Vec<u8>, String> {
    let not_shown = || "no open page shows it".to_owned();
    let pane = pane.ok_or_else(not_shown)?;
    pane.shown().filter(|shown| shown == slug.as_str()).ok_or_else(not_shown)?;
    let failed = |cause: &dyn std::fmt::Display| format!("the open page gave no picture ({cause})");
    let png = pane.capture().await.map_err(|error| failed(&error))?;
    // The applet can tamper with what its frame draws.
    Picture::decode(&png).map_err(|error| failed(&error))?;
    Ok(png)
}
