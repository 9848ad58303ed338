//! Turns a step's keys into a Playwright locator: by role and name where it can, within the dialog and the row.

use foveal_core::element::{ROLES, Role};
use foveal_core::recording::{AriaFacts, NameSource};
use serde_json::Value;

use super::literals::{Literals, quoted};

const FIELD_AFTER: &str =
    "xpath=following::*[self::input[not(@type='hidden')] or self::textarea or self::select][1]";
const FIELD_BEFORE: &str = "xpath=(descendant::input | preceding::input[1])[last()]";

pub struct Subject<'a> {
    pub keys: &'a Value,
    pub name: Option<&'a str>,
    pub facts: AriaFacts,
    /// Whether the record has the facts. A step that only checks has none, and neither has an older record.
    is_known: bool,
}

impl<'a> Subject<'a> {
    /// Returns `None` if the keys name no element.
    pub fn of(keys: &'a Value, name_key: &str, known: &[AriaFacts]) -> Option<Self> {
        let (name, role) = (keys[name_key].as_str(), keys["roles"][0].as_str());
        name.or(role).or(["like", "selector", "test_id"].iter().find_map(|key| keys[key].as_str()))?;
        let facts = known.iter().find(|it| {
            it.name == name.unwrap_or_default() && Some(it.kind.key()) == role && keys["like"].is_null()
        });
        let guess = || {
            let kind = ROLES
                .iter()
                .find(|it| Some(it.1) == role || Some(it.2.to_lowercase().as_str()) == role)
                .map_or(Role::Other, |it| it.0);
            let aria_role = [
                (Role::Btn, "button"),
                (Role::Lnk, "link"),
                (Role::Chk, "checkbox"),
                (Role::Radio, "radio"),
                (Role::Tab, "tab"),
                (Role::Menuitem, "menuitem"),
                (Role::Option, "option"),
            ];
            let role = aria_role
                .iter()
                .find(|it| it.0 == kind)
                .map(|it| it.1)
                .or(role.filter(|it| ["dialog", "alert", "heading", "status"].contains(it)));
            let nth = keys["nth"].as_u64().map(|it| it.saturating_sub(1) as usize);
            AriaFacts {
                kind,
                role: role.map(String::from),
                nth,
                needs_exact: keys["exact"] == true && role.is_some(),
                is_a_native_list: kind == Role::Select,
                ..AriaFacts::default()
            }
        };
        Some(Self { keys, name, facts: facts.cloned().unwrap_or_else(guess), is_known: facts.is_some() })
    }

    /// Whether only its position tells it from others of its role.
    pub fn is_nameless(&self) -> bool {
        self.facts.source == NameSource::None
    }

    /// Returns the texts that pick its row. Outside a row, its place among its equals makes a plainer locator.
    fn row_texts(&self) -> Vec<&Value> {
        let texts = self.keys["row"].as_array().into_iter().flatten().chain(self.keys.get("near"));
        let is_a_text = |text: &&Value| self.facts.labels_in_row.iter().all(|label| *text != label);
        texts.filter(is_a_text).filter(|_| self.facts.row.is_some() || !self.is_known).collect()
    }

    /// Returns a locator for every match, or `None` if nothing that a test can see tells the element.
    pub fn all(&self, literals: &Literals) -> Option<String> {
        let mut scope = "page".to_owned();
        self.facts
            .frame
            .iter()
            .for_each(|nth| scope += &format!(".locator(\"iframe:visible\").nth({nth}).contentFrame()"));
        let root = scope.clone();
        let name = self
            .facts
            .dialog_name
            .as_ref()
            .map(|it| format!(", {{ name: {} }}", quoted(it)))
            .unwrap_or_default();
        self.facts.dialog.iter().for_each(|role| scope += &format!(".getByRole({}{name})", quoted(role)));
        let filters = String::from_iter(self.row_texts().into_iter().map(|text| match text.as_str() {
            // "Invoice 1" must not pick the row of "Invoice 17".
            Some(whole) if whole.ends_with(char::is_numeric) => {
                format!(".filter({{ has: {root}.getByText({}, {{ exact: true }}) }})", literals.of(text))
            }
            _ => format!(".filter({{ hasText: {} }})", literals.of(text)),
        }));
        match &self.facts.row {
            _ if filters.is_empty() => {}
            Some(role) => scope += &format!(".getByRole({}){filters}", quoted(role)),
            // The last of the wrappers that hold both is the innermost.
            None => {
                scope += &format!(
                    ".locator(\"*\"){filters}.filter({{ has: {} }}).last()",
                    self.within(&root, literals)?
                )
            }
        }
        self.within(&scope, literals)
    }

    /// Returns a locator for the one element.
    pub fn one(&self, literals: &Literals) -> Option<String> {
        let nth = if !self.row_texts().is_empty() {
            self.keys["nth"].as_u64().map(|it| it.saturating_sub(1) as usize)
        } else {
            self.facts.nth
        };
        let may_have_twins = !self.is_known || self.facts.role.is_none();
        Some(
            self.all(literals)?
                + &match nth {
                    Some(nth @ 1..) => format!(".nth({nth})"),
                    None if !may_have_twins => String::new(),
                    None if self.keys["scope"].as_str().is_some_and(|it| it != "page") => ".last()".into(),
                    _ => ".first()".into(),
                },
        )
    }

    fn within(&self, scope: &str, literals: &Literals) -> Option<String> {
        let (keys, facts) = (self.keys, &self.facts);
        if let Some((method, value)) = [("locator", "selector"), ("getByTestId", "test_id")]
            .into_iter()
            .find_map(|it| Some((it.0, keys.get(it.1)?)))
        {
            return Some(format!("{scope}.{method}({})", literals.of(value)));
        }
        let name =
            self.name.map(|it| literals.string(it)).or(keys["like"].as_str().map(|it| literals.like(it)));
        let role = facts.role.as_deref().map(quoted);
        let Some(name) = name.filter(|_| !self.is_nameless()) else {
            return Some(format!("{scope}.getByRole({})", role?));
        };
        let is_exact = facts.needs_exact && self.name.is_some();
        let by = |method: &str| {
            format!("{scope}.{method}({name}{})", if is_exact { ", { exact: true }" } else { "" })
        };
        let by_text = by("getByText") + ".filter({ visible: true })";
        let is_a_field = matches!(facts.kind, Role::Input | Role::Select | Role::Slider)
            || ["value", "checked"].iter().any(|key| keys.get(key).is_some());
        Some(match (facts.source, role) {
            (NameSource::Placeholder, _) => by("getByPlaceholder"),
            (NameSource::TextBeside, _) => format!(
                "{by_text}.locator({})",
                quoted(if facts.kind.is_checkable() { FIELD_BEFORE } else { FIELD_AFTER })
            ),
            (NameSource::Text, Some(role)) => {
                let text = self.name.filter(|_| is_exact).map_or(name.clone(), |it| literals.whole(it));
                format!("{scope}.getByRole({role}).filter({{ hasText: {text} }})")
            }
            (NameSource::Text, None) => by_text,
            (_, Some(role)) => format!(
                "{scope}.getByRole({role}, {{ name: {name}{} }})",
                if is_exact { ", exact: true" } else { "" }
            ),
            (_, None) if self.is_known => format!("{}.or({})", by("getByLabel"), by("getByTitle")),
            (_, None) if is_a_field => {
                format!("{}.or({}).filter({{ visible: true }})", by("getByLabel"), by("getByPlaceholder"))
            }
            (_, None) if matches!(facts.kind, Role::Txt | Role::Cell) => by_text,
            (_, None) => format!("{}.or({}).filter({{ visible: true }})", by("getByText"), by("getByLabel")),
        })
    }
}
