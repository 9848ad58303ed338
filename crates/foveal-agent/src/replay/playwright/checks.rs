//! Turns the keys of a `wait` or an `assert` into Playwright's assertions.

use foveal_core::element::Role;
use foveal_core::recording::AriaFacts;
use serde_json::Value;

use super::Writer;
use super::locators::Subject;

impl Writer<'_> {
    /// Returns `None` for a check that a test cannot make.
    pub(super) fn check(&self, keys: &Value, facts: &[AriaFacts]) -> Option<Vec<String>> {
        let literals = &self.literals;
        let mut lines = Vec::new();
        for (key, assertion) in [("url", "toHaveURL"), ("title", "toHaveTitle")] {
            lines.extend(
                keys[key]
                    .as_str()
                    .map(|glob| format!("await expect(page).{assertion}({});", literals.glob(glob))),
            );
        }
        let subject = Subject::of(keys, "text", facts);
        if keys.get("looks_like").is_some() {
            let shown = subject.map_or(Some("page".into()), |it| it.one(literals))?;
            return Some([lines, vec![format!("await expect({shown}).toHaveScreenshot();")]].concat());
        }
        let Some(subject) = subject else { return Some(lines) };
        (!subject.is_nameless() && !subject.facts.is_in_a_native_dialog).then_some(())?;
        // The record does not tell whether a test can find an icon or a group by the name that foveal gives it.
        let is_unsure = subject.facts.role.is_none()
            && matches!(
                subject.facts.kind,
                Role::Img | Role::Group | Role::Row | Role::Web | Role::List | Role::Table
            );
        (!is_unsure).then_some(())?;
        let (all, one, facts) = (subject.all(literals)?, subject.one(literals)?, &subject.facts);
        let expect = |locator: &str, assertion: &str| format!("await expect({locator}).{assertion};");
        let count = lines.len();
        lines.extend(keys.get("value").map(|value| literals.of(value)).map(|value| match facts.kind {
            _ if facts.is_a_native_list => {
                expect(&format!("{one}.locator(\"option:checked\")"), &format!("toHaveText({value})"))
            }
            Role::Input | Role::Slider | Role::Other if !facts.is_an_editor => {
                expect(&one, &format!("toHaveValue({value})"))
            }
            _ => expect(&one, &format!("toContainText({value})")),
        }));
        let is_checkable = facts.kind.is_checkable() || facts.kind == Role::Other;
        lines.extend(keys["checked"].as_bool().and_then(|is_on| match facts.role.as_deref() {
            _ if is_checkable => {
                Some(expect(&one, if is_on { "toBeChecked()" } else { "not.toBeChecked()" }))
            }
            Some("tab") if is_on => Some(expect(&one, "toHaveAttribute(\"aria-selected\", \"true\")")),
            _ => None,
        }));
        lines.extend(
            keys["enabled"]
                .as_bool()
                .filter(|_| facts.role.is_some() || facts.kind == Role::Other)
                .map(|is_on| expect(&one, if is_on { "toBeEnabled()" } else { "toBeDisabled()" })),
        );
        lines.extend(keys["before"].as_str().zip(subject.name).map(|(later, earlier)| {
            let order = format!("{}.*{}", literals.fragment(earlier), literals.fragment(later));
            expect("page.locator(\"body\")", &format!("toContainText(/{order}/is, {{ useInnerText: true }})"))
        }));
        lines.extend(match (keys["gone"] == true, keys["count"].as_u64()) {
            (true, _) => Some(expect(&all, "toHaveCount(0)")),
            (_, Some(count)) => Some(expect(&all, &format!("toHaveCount({count})"))),
            _ if lines.len() > count => None,
            _ => Some(expect(&format!("{all}.first()"), "toBeVisible()")),
        });
        Some(lines)
    }
}
