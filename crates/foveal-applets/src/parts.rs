//! The files of one applet, and how they are read from a folder.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::shortened;
use foveal_core::text_file::read_text;
use serde_json::{Map, Value, json};

const FORMAT_VERSION: u64 = 1;
const LARGEST_PART: usize = 2 << 20;
const LONGEST_NAME: usize = 100;
const LONGEST_DESCRIPTION: usize = 500;
pub const FILES: [&str; 5] = ["meta.json", "content.html", "script.js", "style.css", "test.yaml"];

/// An applet's source. A missing optional part is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Applet {
    /// The contents of `meta.json`, including any keys that the user added.
    pub meta: Map<String, Value>,
    pub html: String,
    pub js: String,
    pub css: String,
    pub test: String,
    /// True only for the version in the binary, never for a copy in a folder.
    pub is_built_in: bool,
}

impl Applet {
    pub fn read(folder: &Path) -> Result<Self> {
        let (applet, error) = Self::read_partial(folder);
        error.map_or(Ok(applet), Err)
    }

    /// Returns the parts that can be read, and the first error.
    pub fn read_partial(folder: &Path) -> (Self, Option<Error>) {
        let mut errors = Vec::new();
        let [meta, html, js, css, test] = FILES.map(|name| {
            read_part(folder, name).unwrap_or_else(|error| {
                errors.push(error);
                String::new()
            })
        });
        let meta = parse_meta(&meta).unwrap_or_else(|error| {
            errors.push(error);
            Map::new()
        });
        (Self { meta, html, js, css, test, is_built_in: false }, errors.into_iter().next())
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut meta = Map::from_iter([("version".into(), FORMAT_VERSION.into())]);
        meta.extend(self.meta.clone().into_iter().filter(|(key, _)| key != "version"));
        let meta = format!("{:#}\n", Value::Object(meta));
        for (name, text) in FILES.into_iter().zip([&meta, &self.html, &self.js, &self.css, &self.test]) {
            if text.len() > LARGEST_PART {
                return Err(Error::new(Code::TooLarge, format!("{name} is over {} MB", LARGEST_PART >> 20))
                    .hint("make it smaller; nothing was written"));
            } else if text.contains('\0') {
                return Err(Error::bad_input(format!("{name} has a NUL character"), "write it as an escape"));
            } else if is_required(name) || !text.is_empty() {
                write_durably(&folder.join(name), text.as_bytes())
                    .map_err(|error| Error::io(format!("write {name}"), error))?;
            }
        }
        Ok(())
    }

    fn text(&self, key: &str) -> &str {
        self.meta.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn name(&self) -> String {
        shortened(self.text("name").trim(), LONGEST_NAME).into_owned()
    }

    pub fn summary(&self, slug: &str) -> Value {
        json!({
            "slug": slug,
            "name": self.name(),
            "description": shortened(self.text("description"), LONGEST_DESCRIPTION),
            "built_in": self.is_built_in,
            "has_test": !self.test.trim().is_empty(),
        })
    }
}

pub fn write_durably(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.sync_data()
}

fn is_required(name: &str) -> bool {
    FILES[..2].contains(&name)
}

fn read_part(folder: &Path, name: &str) -> Result<String> {
    let path = folder.join(name);
    match fs::symlink_metadata(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => match is_required(name) {
            true => Err(Error::bad_input(format!("it has no {name}"), format!("write {}", path.display()))),
            false => Ok(String::new()),
        },
        Ok(found) if !found.is_file() => Err(Error::new(Code::Denied, format!("{name} is not a plain file"))
            .hint("links are not followed: copy the file into the applet's folder")),
        _ => read_text(File::open(path), name, LARGEST_PART),
    }
}

fn parse_meta(text: &str) -> Result<Map<String, Value>> {
    let bad = |message: String| Error::bad_input(message, r#"write it as {"name": "My applet"}"#);
    let meta: Map<String, Value> = serde_json::from_str(text)
        .map_err(|error| bad(format!("meta.json is not a JSON object: {error}")))?;
    if meta.get("name").and_then(Value::as_str).is_none_or(|name| name.trim().is_empty()) {
        return Err(bad("meta.json has no name".into()));
    }
    match meta.get("version").and_then(Value::as_u64) {
        Some(version) if version > FORMAT_VERSION => Err(Error::new(
            Code::Unsupported,
            format!("meta.json has format version {version}, and this foveal reads {FORMAT_VERSION}"),
        )
        .hint("an applet from a later foveal needs that foveal")),
        _ => Ok(meta),
    }
}
