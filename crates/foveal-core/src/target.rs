//! Describes the element that a command means: a name, and the filters that narrow it down.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refuse_if};
use crate::matching::{Needle, PartialMatch};
use crate::short_ids::ShortId;
use crate::text::{excerpt, quoted};

/// What picks or narrows a target, beside its name. Each field has the flag of the same name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub id: Option<ShortId>,
    pub selector: Option<String>,
    pub test_id: Option<String>,
    pub roles: Vec<String>,
    pub exact: bool,
    pub near: Option<String>,
    pub row: Vec<String>,
    pub like: Option<String>,
    pub nth: Option<usize>,
    pub scope_id: Option<ShortId>,
    pub scope: Option<String>,
    pub no_auto_scope: bool,
    /// The row that a `for-each` step is at. It has no flag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<Box<RowKey>>,
}

/// What one row of a `for-each` step is found by.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RowKey {
    /// The element that matched.
    pub id: ShortId,
    /// The words that only this row had. If it had none, all of its texts.
    pub texts: Vec<String>,
    /// The same for every row, whether it matched or not.
    pub texts_of_all_rows: Arc<Vec<Vec<String>>>,
    /// The overlay that the row is in.
    pub overlay: Option<u64>,
    /// If the row has no match, one outside all rows will do, such as a message.
    pub may_look_outside: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    pub name: Option<&'a str>,
    /// The flag that gives the name in this command.
    pub flag: &'static str,
    pub filter: &'a Filter,
    /// How much of a text the name must match, unless `--exact` is given.
    pub partial: PartialMatch,
}

/// An owned [`Target`], as `PathBuf` is an owned `Path`.
#[derive(Debug, Clone)]
pub struct TargetBuf {
    pub flag: &'static str,
    pub name: Option<String>,
    pub filter: Filter,
}

impl TargetBuf {
    pub fn by_id(id: ShortId) -> Self {
        Self { flag: "--id", name: None, filter: Filter { id: Some(id), ..Filter::default() } }
    }

    pub fn as_target(&self) -> Target<'_> {
        Target::new(self.flag, &self.name, &self.filter)
    }
}

impl<'a> Target<'a> {
    pub fn new(flag: &'static str, name: &'a Option<String>, filter: &'a Filter) -> Self {
        Self { name: name.as_deref(), flag, filter, partial: PartialMatch::Parts }
    }

    pub fn to_buf(self) -> TargetBuf {
        TargetBuf { flag: self.flag, name: self.name.map(String::from), filter: self.filter.clone() }
    }

    pub fn is_given(&self) -> bool {
        let filter = self.filter;
        self.name.is_some()
            || filter.id.is_some()
            || self.css().is_some()
            || !filter.roles.is_empty()
            || filter.like.is_some()
    }

    /// The selector that `--selector` or `--test-id` stands for.
    pub fn css(&self) -> Option<String> {
        let by_test_id = |id: &String| {
            let escaped: String = id.chars().map(|c| format!("\\{:x} ", c as u32)).collect();
            ["data-testid", "data-test-id", "data-test", "data-cy"]
                .map(|name| format!("[{name}=\"{escaped}\"]"))
                .join(",")
        };
        self.filter.selector.clone().or_else(|| self.filter.test_id.as_ref().map(by_test_id))
    }

    pub fn require(&self) -> Result<()> {
        self.validate()?;
        if self.is_given() { Ok(()) } else { Err(self.missing()) }
    }

    fn missing(&self) -> Error {
        let hint = format!("name one with {} NAME, --id N or --selector CSS", self.flag);
        Error::bad_input("no target was given", hint)
    }

    pub fn validate(&self) -> Result<()> {
        let filter = self.filter;
        let texts = [
            (self.flag, self.name),
            ("--near", filter.near.as_deref()),
            ("--like", filter.like.as_deref()),
            ("--selector", filter.selector.as_deref()),
            ("--test-id", filter.test_id.as_deref()),
        ];
        let roles = filter.roles.iter().map(|role| ("--roles", Some(role.as_str())));
        let row = filter.row.iter().map(|text| ("--row", Some(text.as_str())));
        for (flag, text) in texts.into_iter().chain(roles).chain(row) {
            refuse_if(
                text.is_some_and(|text| Needle::new(text, false).is_none()),
                format!("{flag} is empty"),
                format!("give {flag} some text; `read` shows the names"),
            )?;
        }
        refuse_if(filter.nth == Some(0), "--nth counts from 1", "the first match is --nth 1")?;
        let picks = [filter.id.is_some(), filter.selector.is_some(), filter.test_id.is_some()];
        if picks.into_iter().filter(|&given| given).count() > 1
            || (filter.id.is_some() && self.name.is_some())
        {
            let hint = format!("give only one of {}, --id, --selector and --test-id", self.flag);
            return Err(Error::bad_input("the target is given twice", hint));
        }
        let narrows = filter.exact
            || filter.near.is_some()
            || filter.nth.is_some()
            || filter.scope_id.is_some()
            || filter.scope.is_some()
            || !filter.row.is_empty();
        if narrows && !self.is_given() { Err(self.missing()) } else { Ok(()) }
    }
}

/// For messages: `text "Save"`.
impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filter = self.filter;
        let parts = [
            self.name.map(|name| format!("text {}", excerpt(name))),
            filter.like.as_deref().map(|pattern| format!("a name like {}", excerpt(pattern))),
            filter.id.map(|id| format!("id {id}")),
            filter.selector.as_deref().map(|css| format!("selector {}", excerpt(css))),
            filter.test_id.as_deref().map(|id| format!("test id {}", excerpt(id))),
            (!filter.roles.is_empty()).then(|| format!("roles {}", quoted(&filter.roles.join(",")))),
            filter.scope.as_deref().map(|kind| format!("scope {kind}")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}
