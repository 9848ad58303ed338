//! The commands for a page's developer that need the browser and no engine: `network`, `cookies` and `storage`.

use std::sync::Mutex;

use foveal_browser::{Browser, Masking};
use foveal_client::SessionDir;
use foveal_core::error::Result;
use foveal_core::listing::{Omitted, READ_BUDGET, count_within};
use foveal_core::lock;
use foveal_core::secrets::Masker;
use foveal_core::text::shortened;
use foveal_protocol::command::{Cookies, Network, Storage};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{CookiesResult, StorageResult};
use serde::Serialize;

use crate::session::RequestContext;

/// Room for the reply's own words.
const CLOSING_WORDS: usize = 300;

pub struct Developer<'a> {
    pub browser: &'a Browser,
    pub context: RequestContext<'a>,
    pub dir: &'a SessionDir,
    pub masker: &'a Mutex<Masker>,
}

impl Developer<'_> {
    fn budget(&self) -> usize {
        self.context.request.options().budget.unwrap_or(READ_BUDGET)
    }

    pub async fn network(&self, network: &Network) -> Result<Reply> {
        let RequestContext { request, progress, .. } = self.context;
        let masking =
            Masking { passwords: self.masker, hides_credentials: request.options().is_from_a_model };
        let Some(path) = &network.har else {
            return self.browser.network(network, masking, self.budget()).await;
        };
        let ((file, reply), outputs) = (self.browser.har(network, masking).await?, request.outputs(self.dir));
        progress.on_file(path, move |path| outputs.write_private(path, &file)).await?;
        Ok(reply)
    }

    /// After a change, the reply lists only what was set.
    pub async fn cookies(&self, args: &Cookies) -> Result<Reply> {
        let mut cookies = self.browser.cookies(args).await?;
        let count = cookies.len();
        cookies.retain(|it| args.edits.is_empty() || args.edits.pairs().any(|(name, _)| name == it.name));
        let omitted = self.fit(&mut cookies, |it| &mut it.value, "cookies; use --domain or --budget");
        Ok(Reply::with(CookiesResult { count, cookies, omitted }))
    }

    pub async fn storage(&self, args: &Storage) -> Result<Reply> {
        let (origin, mut storage) = self.browser.storage(args).await?;
        let count = storage.len();
        storage.retain(|it| args.edits.is_empty() || args.edits.pairs().any(|(name, _)| name == it.name));
        let omitted = self.fit(&mut storage, |it| &mut it.value, "items; use --kind or --budget");
        Ok(Reply::with(StorageResult { origin, count, storage, omitted }))
    }

    /// Masks each value, cuts one that would take over a quarter of the budget, and drops the items that do not fit.
    fn fit<T: Serialize>(
        &self,
        items: &mut Vec<T>,
        value_of: fn(&mut T) -> &mut String,
        hint: &str,
    ) -> Option<Omitted> {
        for value in items.iter_mut().map(value_of) {
            lock(self.masker).mask_copy(value);
            *value = shortened(value, self.budget() / 4).into();
        }
        let size = |item: &T| serde_json::to_vec(item).map_or(0, |it| it.len() + 8);
        let left_out =
            items.split_off(count_within(items.iter(), self.budget().saturating_sub(CLOSING_WORDS), size));
        (!left_out.is_empty()).then(|| Omitted { count: left_out.len(), hint: hint.into() })
    }
}
