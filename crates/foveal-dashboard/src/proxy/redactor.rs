//! Keeps keys and image data out of what is recorded and shown.

use std::sync::Arc;

use foveal_agent::Placeholders;
use foveal_core::text::shortened;
use serde_json::Value;

/// A base64 run of this length is data, not a word. A tool's result or an error may quote a whole picture.
const SHORTEST_DATA: usize = 256;

#[derive(Clone)]
pub struct Redactor(Arc<Placeholders>);

impl Redactor {
    pub fn new(keys: Vec<String>) -> Self {
        Self(Arc::new(keys.iter().fold(Placeholders::default(), |all, key| all.masking(Some(key)))))
    }

    fn text(&self, text: &str) -> String {
        without_data(&self.0.text(text))
    }

    /// Redacts before it cuts, or half a key could stay.
    pub fn at_most(&self, characters: usize, text: &str) -> String {
        shortened(&self.text(text), characters).into()
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.value(item)),
            _ => {}
        }
    }

    /// Redacts text that comes in pieces. `held` keeps an end that may be the start of a key.
    pub fn piece(&self, held: &mut String, piece: &str) -> String {
        held.push_str(piece);
        without_data(&self.0.release(held))
    }
}

fn without_data(text: &str) -> String {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=' | '\\');
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(is_base64) {
        let (before, from) = rest.split_at(start);
        let (run, after) = from.split_at(from.find(|c| !is_base64(c)).unwrap_or(from.len()));
        let is_mixed = || run.contains(char::is_uppercase) && run.contains(char::is_lowercase);
        kept.push_str(before);
        if before.ends_with(',') && kept.ends_with(";base64,") {
            kept.truncate(kept.rfind("data:").filter(|at| kept.len() - at < 64).unwrap_or(kept.len()));
        } else if run.len() < SHORTEST_DATA || !is_mixed() {
            kept.push_str(run);
            rest = after;
            continue;
        }
        kept.push_str(&format!("[{} characters of data]", run.len()));
        rest = after;
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_comes_in_pieces_is_masked() {
        let (redactor, mut held) = (Redactor::new(vec!["sk-12345678".into()]), String::new());
        let shown: String =
            ["it is s", "k-1234", "5678, see"].map(|it| redactor.piece(&mut held, it)).concat();
        assert_eq!(shown, "it is ********, see");
    }

    #[test]
    fn quoted_pictures_are_left_out() {
        let text = format!("é data:image/png;base64,iVBORw0K, and {}.", "Ab".repeat(200));
        assert_eq!(without_data(&text), "é [8 characters of data], and [400 characters of data].");
    }
}
