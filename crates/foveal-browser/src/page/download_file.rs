//! A downloaded file on disk: its name, whether it is what that name says, and the move to its place.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use foveal_core::error::Result;
use foveal_core::text::is_unsafe;

const LONGEST_STEM: usize = 100;
const LONGEST_EXTENSION: usize = 16;
/// How many bytes are looked at to tell a web page.
const SNIFFED_BYTES: u64 = 64 << 10;
/// In bytes. A server's warning may come before the page, but no more than this.
const LONGEST_PREAMBLE: usize = 1000;
const DOCUMENT_TAGS: [&str; 2] = ["<!doctype html", "<html"];
const HEAD_TAGS: [&str; 5] = ["<head", "<body", "<title", "<meta", "<script"];
const BODY_TAGS: [&str; 14] = [
    "<div", "<p", "<h1", "<h2", "<h3", "<br", "<b", "<span", "<pre", "<center", "<font", "<form", "<main",
    "<a",
];
/// Files with these extensions may rightly begin as a web page does.
const MARKUP_EXTENSIONS: [&str; 21] = [
    "html", "htm", "xhtml", "shtml", "mht", "mhtml", "hta", "php", "asp", "aspx", "jsp", "vue", "svelte",
    "erb", "ejs", "hbs", "tpl", "tmpl", "twig", "liquid", "jinja",
];

/// A download that is complete, and still has the browser's name for it.
pub struct CompletedFile {
    pub file: PathBuf,
    /// The safe form of the name that the site gave.
    pub name: String,
    /// The downloads folder.
    pub folder: PathBuf,
    /// What `download --out` gave: a folder, or the path of a file.
    pub out: Option<PathBuf>,
}

impl CompletedFile {
    /// Moves the file to its destination and returns that. An error says what went wrong and where the file is.
    pub fn move_into_place(self) -> Result<PathBuf, String> {
        let wanted = match self.out {
            Some(path) if !path.is_dir() && path.extension().is_some() => path,
            other => other.as_ref().unwrap_or(&self.folder).join(&self.name),
        };
        let name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let mut first_bytes = Vec::new();
        let _ =
            File::open(&self.file).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut first_bytes));
        if is_a_page_in_place_of(&wanted, &first_bytes) {
            let page = move_to_a_free_name(&self.file, &self.folder.join(format!("{name}.html")));
            let page = page.unwrap_or(self.file);
            return Err(format!(
                "the site sent a web page, such as an error or a login page, in place of {name}; it is at {}",
                page.display()
            ));
        }
        move_to_a_free_name(&self.file, &wanted).map_err(|error| {
            format!("could not write {}: {error}; it is at {}", wanted.display(), self.file.display())
        })
    }
}

/// Whether a file that begins with these bytes is a web page, although its name promises something else.
fn is_a_page_in_place_of(path: &Path, first_bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(first_bytes).0.to_lowercase();
    let mut start = text.trim_start();
    while let Some((_, rest)) = [("<!--", "-->"), ("<?xml", "?>")]
        .into_iter()
        .find_map(|(open, close)| start.strip_prefix(open)?.split_once(close))
    {
        start = rest.trim_start();
    }
    let opens = |text: &str, tags: &[&str]| {
        let is_whole = |rest: &str| rest.starts_with(|c: char| c.is_whitespace() || "/>".contains(c));
        tags.iter().any(|tag| text.strip_prefix(tag).is_some_and(is_whole))
    };
    let is_a_document = opens(start, &DOCUMENT_TAGS);
    let preamble = &start[..start.char_indices().nth(LONGEST_PREAMBLE).map_or(start.len(), |(at, _)| at)];
    let is_all_markup = (first_bytes.len() as u64) < SNIFFED_BYTES && text.trim_end().ends_with('>');
    let has_a_late_document = preamble.lines().any(|line| opens(line.trim_start(), &DOCUMENT_TAGS));
    let is_a_page = is_a_document
        || opens(start, &HEAD_TAGS)
        || (is_all_markup && (has_a_late_document || opens(start, &BODY_TAGS)));
    let has = |words: &[&str]| words.iter().any(|it| text.contains(it));
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        // Many sites export a sheet or a document as HTML, which Office opens.
        "xls" | "doc" if has(&["<table", "schemas-microsoft-com:office"]) && !has(&["<form", "<input"]) => {
            false
        }
        "xml" | "svg" | "md" => is_a_document,
        extension => is_a_page && !MARKUP_EXTENSIONS.contains(&extension),
    }
}

/// Returns a plain file name: no folder, no hidden file, nothing that reads as a flag or that a system refuses.
pub fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String =
        last.chars().map(|c| if is_unsafe(c) || "<>:\"|?*".contains(c) { '_' } else { c }).collect();
    let plain = plain.trim_start_matches(['.', '-', ' ']).trim_end_matches(['.', ' ']);
    let (stem, extension) =
        plain.rsplit_once('.').filter(|(_, it)| it.len() <= LONGEST_EXTENSION).unwrap_or((plain, ""));
    let stem: String = stem.char_indices().take_while(|(at, _)| *at < LONGEST_STEM).map(|(_, c)| c).collect();
    let name = [if stem.is_empty() { "download" } else { &stem }, extension].join(".");
    let name = name.trim_end_matches(['.', ' ']);
    if foveal_os::is_plain_name(name) { name.to_owned() } else { format!("_{name}") }
}

/// Moves the file to `wanted`, or to the first free name like "report (1).csv".
fn move_to_a_free_name(arrived: &Path, wanted: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(wanted.parent().unwrap_or(wanted))?;
    let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
    let extension = wanted.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
    let mut path = wanted.to_owned();
    for number in 1.. {
        // Creating the file claims the name, even against another session.
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                path.set_file_name(format!("{stem} ({number}){extension}"))
            }
            made => {
                made?;
                break;
            }
        }
    }
    let moved = fs::rename(arrived, &path)
        .or_else(|_| fs::copy(arrived, &path).and_then(|_| fs::remove_file(arrived)));
    moved.inspect_err(|_| drop(fs::remove_file(&path))).map(|()| path)
}

#[cfg(test)]
mod tests {
    use foveal_test_support::seeded;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_page_is_told_from_data_that_holds_markup() {
        let is_a_page = |name: &str, text: &str| is_a_page_in_place_of(Path::new(name), text.as_bytes());
        for (name, text) in [
            ("a.csv", "<div class=error>No such report</div>"),
            ("a.pdf", "Warning: no database\n<!DOCTYPE html><html><p>Error</p></html>\n"),
            ("a.xls", "<html><table><form><input type=password></form></table>"),
            ("a.md", "<!-- error --><!doctype html><p>Sign in"),
        ] {
            assert!(is_a_page(name, text), "{text}");
        }
        for (name, text) in [
            ("a.csv", "<h1>Title</h1>,price\nTea,2\n"),
            ("a.csv", "id,body\n1,\"<html>a</html>\"\n"),
            ("a.md", "<p align=center>Logo</p>"),
            ("a.xml", "<?xml version='1.0'?><body>text</body>"),
        ] {
            assert!(!is_a_page(name, text), "{text}");
        }
        let in_utf16 = Vec::from_iter("\u{feff}<html>".encode_utf16().flat_map(u16::to_le_bytes));
        assert!(is_a_page_in_place_of(Path::new("a.csv"), &in_utf16));
    }

    #[test]
    fn a_download_never_gets_the_name_of_a_device() {
        assert_eq!(safe_name("Con.txt"), if cfg!(windows) { "_Con.txt" } else { "Con.txt" });
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn any_suggested_name_becomes_one_plain_file_name(suggested in "(.|[./\\\\ \\x00-]){0,300}") {
            let name = safe_name(&suggested);
            prop_assert_eq!(Path::new(&name).file_name(), Some(name.as_ref()));
            prop_assert!(!name.starts_with(['.', '-']) && name.len() < 200 && !name.contains(is_unsafe));
        }
    }
}
