//! Calls to one tab, or to a frame that runs in a process of its own.

use foveal_core::geometry::Rect;
use futures_util::TryFutureExt;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::{CdpError, Connection, text_of};

#[derive(Clone)]
pub struct Session {
    pub(super) connection: Connection,
    pub id: String,
}

/// The part of a page that a screenshot shows.
pub struct Clip {
    pub rect: Rect,
    pub zoom: f64,
    pub is_beyond_viewport: bool,
}

impl Session {
    pub(super) fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<T, CdpError>> + use<T> {
        let response = self.connection.send(&self.id, method, params);
        async move {
            let result = response.await.map_err(|_| CdpError::Gone)??;
            crate::json::parse(result.get())
                .map_err(|error| CdpError::Refused(format!("an odd answer: {error}")))
        }
    }

    /// Like `call`, but discards the result.
    pub(super) fn run(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<(), CdpError>> + use<> {
        self.call::<IgnoredAny>(method, params).map_ok(drop)
    }

    /// Sends a call, and ignores its response.
    pub(super) fn post(&self, method: &str, params: Value) {
        drop(self.connection.send(&self.id, method, params));
    }

    pub fn bring_to_front(&self) {
        self.post("Page.bringToFront", json!({}));
    }

    pub fn request_close(&self) {
        self.post("Page.close", json!({}));
    }

    pub fn stop_loading(&self) {
        self.post("Page.stopLoading", json!({}));
    }

    pub fn answer_dialog(&self, accept: bool, text: &str) {
        self.post("Page.handleJavaScriptDialog", json!({"accept": accept, "promptText": text}));
    }

    pub fn intercept_file_choosers(&self, enabled: bool) {
        self.post("Page.setInterceptFileChooserDialog", json!({"enabled": enabled}));
    }

    pub async fn intercept_all_requests(&self) -> Result<(), CdpError> {
        self.run("Network.setBypassServiceWorker", json!({"bypass": true})).await?;
        self.run("Fetch.enable", json!({})).await
    }

    /// Returns the cause if the page failed to load. A download is not a failure.
    pub async fn navigate(&self, url: &str) -> Result<Option<String>, CdpError> {
        let result: Value = self.call("Page.navigate", json!({"url": url})).await?;
        Ok(Some(text_of(&result["errorText"])).filter(|it| !it.is_empty() && result["isDownload"] != true))
    }

    pub async fn reload(&self) -> Result<(), CdpError> {
        self.run("Page.reload", json!({})).await
    }

    /// Moves through the history by `step` entries. Returns false if there is no such entry.
    pub async fn step_history(&self, step: i64) -> Result<bool, CdpError> {
        let history: Value = self.call("Page.getNavigationHistory", json!({})).await?;
        let position = history["currentIndex"].as_i64().and_then(|at| usize::try_from(at + step).ok());
        // A tab starts on a blank page, which nobody asked for.
        let entry = position.map(|at| &history["entries"][at]).filter(|it| !it.is_null());
        let Some(entry) = entry.filter(|it| position != Some(0) || it["url"] != "about:blank") else {
            return Ok(false);
        };
        self.run("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await.map(|()| true)
    }

    /// Returns how often the session's frames have been restyled, and how often laid out.
    pub async fn render_counts(&self) -> Option<[u64; 2]> {
        let result: Value = self.call("Performance.getMetrics", json!({})).await.ok()?;
        let metrics = result["metrics"].as_array()?;
        let count =
            |name: &str| Some(metrics.iter().find(|it| it["name"] == name)?["value"].as_f64()? as u64);
        Some([count("RecalcStyleCount")?, count("LayoutCount")?])
    }

    pub async fn page_zoom(&self) -> Result<f64, CdpError> {
        let metrics: Value = self.call("Page.getLayoutMetrics", json!({})).await?;
        Ok(metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0))
    }

    /// Returns a PNG in base64. With no clip it shows the viewport.
    pub fn screenshot(&self, clip: Option<Clip>) -> impl Future<Output = Result<String, CdpError>> {
        #[derive(Deserialize)]
        struct Captured {
            data: String,
        }
        let mut params = json!({"format": "png", "optimizeForSpeed": true});
        if let Some(Clip { rect, zoom, is_beyond_viewport }) = clip {
            params["clip"] =
                json!({"x": rect.x, "y": rect.y, "width": rect.width, "height": rect.height, "scale": zoom});
            params["captureBeyondViewport"] = is_beyond_viewport.into();
        }
        self.call("Page.captureScreenshot", params).map_ok(|it: Captured| it.data)
    }

    /// Returns a PDF in base64.
    pub async fn pdf(&self, landscape: bool) -> Result<String, CdpError> {
        let params = json!({"landscape": landscape, "printBackground": true, "preferCSSPageSize": true, "generateTaggedPDF": false});
        Ok(text_of(&self.call::<Value>("Page.printToPDF", params).await?["data"]))
    }
}
