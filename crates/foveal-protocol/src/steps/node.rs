//! Parses YAML or JSON with line numbers. Scalars stay text, since only a key's type says what `007` or `no` is.

use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle};
use serde_json::Value;

use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::text::excerpt;

const DEEPEST: usize = 64;
/// The most nodes in a file, with its aliases expanded.
const MOST_NODES: usize = 500_000;

#[derive(Debug, Clone)]
pub struct Node {
    pub line: Option<usize>,
    pub shape: Shape,
}

#[derive(Debug, Clone)]
pub enum Shape {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// A list or a map that is still being read.
struct OpenCollection {
    line: usize,
    is_map: bool,
    anchor: usize,
    count_before: usize,
    items: Vec<Node>,
}

fn too_large(message: String) -> Error {
    Error::new(Code::TooLarge, message).hint("write the steps more plainly, or split them over several files")
}

impl Node {
    pub fn of(value: &Value) -> Result<Self> {
        Self::within(value, DEEPEST)
    }

    fn within(value: &Value, depth: usize) -> Result<Self> {
        let below = depth
            .checked_sub(1)
            .ok_or_else(|| too_large(format!("the steps are nested over {DEEPEST} deep")))?;
        let entry = |(key, value): (&String, &Value)| {
            Ok((Self { line: None, shape: Shape::Text(key.clone()) }, Self::within(value, below)?))
        };
        let shape = match value {
            Value::Null => Shape::Null,
            Value::String(text) => Shape::Text(text.clone()),
            Value::Array(items) => {
                Shape::List(items.iter().map(|item| Self::within(item, below)).collect::<Result<_>>()?)
            }
            Value::Object(map) => Shape::Map(map.iter().map(entry).collect::<Result<_>>()?),
            scalar => Shape::Text(scalar.to_string()),
        };
        Ok(Self { line: None, shape })
    }

    pub fn parse(text: &str) -> Result<Self> {
        const HINT: &str = "the file must be YAML or JSON, with no code fence or `//` comment: indent with spaces, and quote text that has `:`, `#`, `{` or `,` in it";
        let (mut open, mut root, mut count): (Vec<OpenCollection>, _, _) = (Vec::new(), None, 0);
        let mut anchors: HashMap<usize, (Node, usize)> = HashMap::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = match event {
                Ok(event) => event,
                Err(error) => {
                    // JSON allows a few characters in its strings that YAML does not.
                    if matches!(error.kind(), ErrorKind::UnexpectedCharacter { .. })
                        && let Ok(json) = serde_json::from_str(text)
                    {
                        return Self::of(&json);
                    }
                    return Err(Error::bad_input(
                        format!("line {}: {}", error.marker().line(), error.kind()),
                        HINT,
                    ));
                }
            };
            let line = span.start.line();
            let (node, anchor, count_before) = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    let is_null =
                        matches!(style, ScalarStyle::Plain { .. }) && matches!(&*value, "" | "~" | "null");
                    let shape = if is_null { Shape::Null } else { Shape::Text(value.into()) };
                    (Self { line: Some(line), shape }, anchor_id, count)
                }
                Event::Alias { anchor_id, .. } => {
                    let (node, size) = anchors.get(&anchor_id).ok_or_else(|| {
                        Error::bad_input(format!("line {line}: an alias lies inside its own anchor"), HINT)
                    })?;
                    count += size;
                    (node.clone(), 0, count)
                }
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    let is_map = matches!(event, Event::MappingStart { .. });
                    let (anchor, items) = (anchor_id, Vec::new());
                    open.push(OpenCollection { line, is_map, anchor, count_before: count, items });
                    if open.len() > DEEPEST {
                        return Err(too_large(format!(
                            "line {line}: the steps are nested over {DEEPEST} deep"
                        )));
                    }
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let Some(closed) = open.pop() else { continue };
                    let (anchor, count_before) = (closed.anchor, closed.count_before);
                    (closed.finish()?, anchor, count_before)
                }
                _ => continue,
            };
            // Long text counts for more, since an alias copies it.
            count += 1 + node.text().map_or(0, |text| text.len() / 64);
            if count > MOST_NODES || (anchor != 0 && node.depth() > DEEPEST) {
                return Err(too_large(format!(
                    "line {line}: the file is too large, with its aliases written out"
                )));
            }
            if anchor != 0 {
                anchors.insert(anchor, (node.clone(), count - count_before));
            }
            match open.last_mut() {
                Some(around) => around.items.push(node),
                None if node.is_null() => {}
                None if root.is_some() => {
                    return Err(node.error(
                        "a second document begins here",
                        "put each list of steps in a file of its own",
                    ));
                }
                None => root = Some(node),
            }
        }
        Ok(root.unwrap_or(Self { line: Some(1), shape: Shape::Null }))
    }

    fn depth(&self) -> usize {
        let below = match &self.shape {
            Shape::List(items) => items.iter().map(Self::depth).max(),
            Shape::Map(entries) => entries.iter().map(|(_, value)| value.depth()).max(),
            _ => None,
        };
        1 + below.unwrap_or_default()
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Text(text) = &self.shape { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Null)
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        if let Shape::Map(entries) = &self.shape { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }

    /// Returns a key's value, unless it is missing or null.
    pub fn get_set(&self, key: &str) -> Option<&Node> {
        self.get(key).filter(|value| !value.is_null())
    }

    /// Refuses a file whose `version`, if it has one, is not this one.
    pub fn require_version(&self, version: u64) -> Result<()> {
        let Some(node) = self.get("version") else { return Ok(()) };
        let text = node.text().unwrap_or_default();
        let message = format!("the version is {}, and this foveal reads version {version}", excerpt(text));
        refuse_if(text.parse() != Ok(version as f64), message, "a file from a later foveal needs that foveal")
            .map_err(|error| node.locate(error))
    }

    /// Reads `text`, which this node holds for the key `name`, as true or false.
    pub fn to_bool(&self, name: &str, text: &str) -> Result<bool> {
        match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(self.error(format!("{name} cannot be {}", excerpt(text)), "give true or false")),
        }
    }

    pub fn require_keys(&self, known: &[&str], hint: &str) -> Result<()> {
        let names = self.entries().iter().map(|(name, _)| (name, name.text().unwrap_or_default()));
        match names.into_iter().find(|(_, name)| !known.contains(name)) {
            Some((key, name)) => Err(key.error(format!("{} is not a key here", excerpt(name)), hint)),
            None => Ok(()),
        }
    }

    pub fn error(&self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        self.locate(Error::bad_input(message, hint))
    }

    pub fn locate(&self, error: Error) -> Error {
        match self.line {
            Some(line) => error.prefixed(format_args!("line {line}")),
            None => error,
        }
    }
}

impl OpenCollection {
    fn finish(self) -> Result<Node> {
        if !self.is_map {
            return Ok(Node { line: Some(self.line), shape: Shape::List(self.items) });
        }
        let (mut entries, mut seen) = (Vec::new(), std::collections::HashSet::new());
        let mut items = self.items.into_iter();
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            let name = key.text().ok_or_else(|| {
                key.error("a key must be a name", "quote a value that has `{` in it, such as \"${NAME}\"")
            })?;
            if !seen.insert(name.to_owned()) {
                return Err(key.error(
                    format!("{} is given twice", excerpt(name)),
                    "begin each step with `- `, and give each key once",
                ));
            }
            entries.push((key, value));
        }
        Ok(Node { line: Some(self.line), shape: Shape::Map(entries) })
    }
}
