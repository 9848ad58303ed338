//! Runs the applet tools.

use foveal_core::error::{Error, Result};
use foveal_core::text::{excerpt, truncated};
use foveal_core::{lock, render};
use foveal_protocol::reply::Reply;
use serde_json::{Value, json};

use crate::arguments::{Arguments, PARTS};
use crate::console::{Console, Host};
use crate::parts::Applet;
use crate::slug::Slug;
use crate::{Applets, Pane, ToolOutput, ToolReply};

/// How many characters of one part a model is given.
const LONGEST_SOURCE: usize = 60_000;
const LONGEST_STATE: usize = 16_000;

impl Applets {
    /// Runs a tool from `tools` or `mcp_tools`. Dropping the future stops a test and its browser.
    pub async fn call(&self, name: &str, arguments: &Value, pane: Option<&dyn Pane>) -> ToolReply {
        let answer = self.answer(name, arguments, pane).await;
        let ToolOutput { fields, pictures } = answer.unwrap_or_else(|error| json!(Reply::from(error)).into());
        ToolReply { text: render::document(&fields, self.format), pictures, is_error: fields["ok"] == false }
    }

    async fn answer(&self, tool: &str, given: &Value, pane: Option<&dyn Pane>) -> Result<ToolOutput> {
        let known = match tool {
            "list_applets" => return Ok(json!({"ok": true, "applets": self.list()?}).into()),
            "create_applet" => PARTS.into(),
            "update_applet" | "save_applet" => [&PARTS[..], &["restore"]].concat(),
            "test_applet" => vec!["steps", "baseline", "update_baseline", "state", "reply", "dark"],
            "load_applet" | "delete_applet" | "get_applet_state" | "get_applet_errors" => vec![],
            "capture_applet_screenshot" => vec![],
            _ => {
                return Err(Error::bad_input(
                    format!("there is no tool {}", excerpt(tool)),
                    "see the tool list",
                ));
            }
        };
        let arguments = Arguments::read(tool, given, &known)?;
        let slug = self.slug_for(tool, &arguments, pane)?;
        let output = match tool {
            "create_applet" | "update_applet" | "save_applet" => {
                self.save(tool, &slug, &arguments, pane)?.into()
            }
            "load_applet" => self.load(&slug, pane)?.into(),
            "delete_applet" => return self.delete(&slug, pane),
            "get_applet_state" => {
                self.store.read(&slug)?;
                let state = truncated_state(&self.saved_state(&slug)?);
                json!({"ok": true, "slug": slug.as_str(), "state": state}).into()
            }
            "get_applet_errors" => self.errors(&slug).await?.into(),
            "capture_applet_screenshot" => return self.capture(&slug, pane).await,
            _ => self.test(slug.as_str(), arguments.test_options()?).await?,
        };
        *lock(&self.latest) = Some(slug);
        Ok(output)
    }

    /// Returns the applet that a call refers to. Only a tool that changes nothing may leave it unnamed.
    fn slug_for(&self, tool: &str, arguments: &Arguments, pane: Option<&dyn Pane>) -> Result<Slug> {
        let reads = tool.starts_with("get_") || ["capture_applet_screenshot", "test_applet"].contains(&tool);
        if let Some(slug) = arguments.text("slug")?.filter(|it| !it.is_empty()) {
            return Slug::parse(slug);
        }
        if let Some(name) = arguments.text("name")? {
            let list = if tool == "create_applet" { Vec::new() } else { self.list()? };
            return match &list.iter().filter(|it| it["name"] == name).collect::<Vec<_>>()[..] {
                [only] => Slug::parse(only["slug"].as_str().unwrap_or_default()),
                _ => Slug::from_name(name),
            };
        }
        let shown = pane.filter(|_| reads).and_then(|pane| Slug::parse(&pane.shown()?).ok());
        shown.or_else(|| lock(&self.latest).clone().filter(|_| reads)).ok_or_else(|| {
            Error::bad_input(format!("{tool} was given no applet"), "give its `slug`, such as tip-calculator")
        })
    }

    fn save(&self, tool: &str, slug: &Slug, arguments: &Arguments, pane: Option<&dyn Pane>) -> Result<Value> {
        let has_parts = PARTS.iter().any(|key| arguments.has(key));
        let mut is_a_copy = false;
        let applet = match arguments.switch("restore")? {
            true if !has_parts => self.store.restore(slug)?,
            false if has_parts => self.store.write(slug, |old| {
                is_a_copy = old.as_ref().is_some_and(|it| it.is_built_in);
                self.revised(tool, slug, old, arguments)
            })?,
            _ => {
                let hint = format!("give any of {}; or only `restore`", PARTS.join(", "));
                return Err(Error::bad_input(
                    format!("{tool} needs parts to write, or else `restore`"),
                    hint,
                ));
            }
        };
        self.consoles.forget(slug);
        let mut fields = json!({"ok": true, "action": tool.replace('_', "-"), "slug": slug.as_str(), "name": applet.name()});
        if let Some(pane) = pane {
            pane.changed(slug.as_str());
            if tool == "create_applet" {
                fields["shown"] = pane.show(slug.as_str()).into();
            }
        }
        fields["note"] = match is_a_copy {
            true => {
                "this copy stands in for the built-in applet, without its extra globals, until it is deleted"
            }
            false => "test_applet shows whether it works",
        }
        .into();
        Ok(fields)
    }

    fn revised(&self, tool: &str, slug: &Slug, old: Option<Applet>, arguments: &Arguments) -> Result<Applet> {
        match (tool, &old) {
            ("create_applet", Some(_)) => {
                let message = format!("the applet {slug} exists already");
                return Err(Error::bad_input(
                    message,
                    "change it with update_applet, or choose another slug",
                ));
            }
            ("update_applet", None) => return Err(self.store.missing(slug)),
            _ => {}
        }
        let mut applet = arguments.applied_to(old.unwrap_or_default())?;
        if applet.html.trim().is_empty() && applet.js.trim().is_empty() {
            return Err(Error::bad_input(
                "the applet would be empty",
                "give `html`: a fragment or a document",
            ));
        }
        if applet.name().is_empty() {
            applet.meta.insert("name".into(), slug.as_str().into());
        }
        Ok(applet)
    }

    fn load(&self, slug: &Slug, pane: Option<&dyn Pane>) -> Result<Value> {
        let applet = self.store.read(slug)?;
        // An applet that is open goes on running, unless its files have changed.
        if let Some(pane) = pane.filter(|_| self.consoles.clear_if_changed(slug, &applet)) {
            pane.changed(slug.as_str());
        }
        let is_shown = pane.is_some_and(|pane| pane.show(slug.as_str()));
        let mut fields = json!({"ok": true, "slug": slug.as_str(), "name": applet.name(), "shown": is_shown});
        for (key, part) in
            [("html", applet.html), ("js", applet.js), ("css", applet.css), ("test", applet.test)]
        {
            if part.chars().count() > LONGEST_SOURCE {
                fields[format!("{key}_note")] =
                    format!("cut to {LONGEST_SOURCE} characters: do not write it back").into();
            }
            if !part.is_empty() {
                fields[key] = truncated(&part, LONGEST_SOURCE).into();
            }
        }
        Ok(fields)
    }

    fn delete(&self, slug: &Slug, pane: Option<&dyn Pane>) -> Result<ToolOutput> {
        let is_built_in_again = self.store.delete(slug)?;
        self.consoles.forget(slug);
        lock(&self.latest).take_if(|latest| latest == slug);
        match pane {
            Some(pane) if is_built_in_again => pane.changed(slug.as_str()),
            Some(pane) => pane.removed(slug.as_str()),
            None => {}
        }
        let note = "update_applet with `restore` brings it back";
        Ok(json!({"ok": true, "action": "delete-applet", "slug": slug.as_str(), "note": note}).into())
    }

    /// A version that has run nowhere yet is loaded headless, since "no errors" would be untrue.
    async fn errors(&self, slug: &Slug) -> Result<Value> {
        self.consoles.clear_if_changed(slug, &self.store.read(slug)?);
        let mut fields = json!({"ok": true, "slug": slug.as_str()});
        let hosts = [("page", Host::Page), ("headless", Host::Headless)];
        if hosts.iter().all(|(_, host)| self.consoles.get(slug, *host).is_none()) {
            let failures = self.load_headless(slug).await?.failures;
            failures.first().into_iter().for_each(|it| fields["failure"] = json!(it));
        }
        let to_json = |it: Console| json!({"console_errors": it.errors(), "console": it.others()});
        for (key, host) in hosts {
            self.consoles.get(slug, host).into_iter().for_each(|it| fields[key] = to_json(it));
        }
        Ok(fields)
    }
}

/// A large state is given as the start of its JSON.
pub fn truncated_state(state: &Value) -> Value {
    let text = state.to_string();
    match text.len() > LONGEST_STATE {
        true => format!("{} ({} bytes in all)", truncated(&text, LONGEST_STATE), text.len()).into(),
        false => state.clone(),
    }
}
