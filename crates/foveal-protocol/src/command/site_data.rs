//! `cookies` and `storage`.

use foveal_core::error::{Result, refuse_if};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// With none of these, the items are listed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Edits {
    /// Set an item; may be repeated
    #[arg(long, value_name = "NAME=VALUE", allow_hyphen_values = true)]
    pub set: Vec<String>,
    /// Remove the item with this name; may be repeated
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub delete: Vec<String>,
    /// First remove all items
    #[arg(long)]
    pub clear: bool,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns the names and values of `--set`.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.set.iter().filter_map(|it| it.split_once('='))
    }

    pub(super) fn validate(&self) -> Result<()> {
        let named = self.pairs().filter(|(name, _)| !name.is_empty()).count();
        refuse_if(named < self.set.len(), "a --set has no name and value", "write it as NAME=VALUE")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Cookies {
    #[command(flatten)]
    #[serde(flatten)]
    pub edits: Edits,
    /// Only the cookies that this host gets; with --set, the new cookie's domain [default: the page's host]
    #[arg(long, value_name = "HOST")]
    pub domain: Option<String>,
    /// The new cookie's path [default: /]
    #[arg(long)]
    pub path: Option<String>,
    /// The new cookie ends after this many seconds [default: with the browser]
    #[arg(long, value_name = "SECONDS")]
    pub max_age: Option<u64>,
    /// Hide the new cookie from the page's scripts
    #[arg(long)]
    pub http_only: bool,
    /// Send the new cookie only over HTTPS
    #[arg(long)]
    pub secure: bool,
    /// When other sites' requests carry the new cookie [default: Lax]
    #[arg(long, value_parser = ["Strict", "Lax", "None"])]
    pub same_site: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Storage {
    #[command(flatten)]
    #[serde(flatten)]
    pub edits: Edits,
    /// Only this storage [default: both; local for --set]
    #[arg(long)]
    pub kind: Option<StorageKind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum StorageKind {
    Local,
    Session,
}
