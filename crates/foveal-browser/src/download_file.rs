//! A downloaded file on disk: its name, whether it is what that name says, and the move to its place.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use foveal_core::text::is_unsafe;

/// The folder, inside the session's downloads, that the browser writes to.
pub const INCOMING: &str = ".incoming";
const LONGEST_STEM: usize = 100;
const LONGEST_EXTENSION: usize = 16;
/// How many bytes are looked at to tell a web page.
const OPENING: u64 = 64 << 10;
const PAGE_OPENINGS: [&str; 9] =
    ["<!doctype html", "<html", "<head", "<body", "<title", "<h1", "<meta", "<script", "<br"];
/// Files with these extensions may rightly begin as a web page does.
const MARKUP_EXTENSIONS: [&str; 22] = [
    "html", "htm", "xhtml", "shtml", "mht", "mhtml", "hta", "md", "php", "asp", "aspx", "jsp", "vue",
    "svelte", "erb", "ejs", "hbs", "tpl", "tmpl", "twig", "liquid", "jinja",
];

/// A download that is complete, and still has the browser's name for it.
pub struct Arrival {
    pub file: PathBuf,
    /// The safe form of the name that the site gave.
    pub name: String,
    /// The downloads folder.
    pub folder: PathBuf,
    /// What `download --out` gave: a folder, or the path of a file.
    pub out: Option<PathBuf>,
}

impl Arrival {
    /// Moves it to its place and returns that, or else says what went wrong and where the file is.
    pub fn keep(self) -> Result<PathBuf, String> {
        let wanted = match self.out {
            Some(path) if !path.is_dir() && path.extension().is_some() => path,
            other => other.as_ref().unwrap_or(&self.folder).join(&self.name),
        };
        let name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let mut opening = Vec::new();
        let _ = File::open(&self.file).and_then(|file| file.take(OPENING).read_to_end(&mut opening));
        if is_a_page_in_place_of(&wanted, &opening) {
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

/// Removes what a browser that has ended was still downloading to this folder.
pub fn remove_unfinished_downloads(folder: &Path) {
    let incoming = folder.join(INCOMING);
    let files = fs::read_dir(&incoming).into_iter().flatten().flatten().map(|it| it.path());
    let unfinished = files.filter(|file| file.extension().is_some_and(|it| it == "crdownload"));
    unfinished.for_each(|file| drop(fs::remove_file(file)));
    let _ = fs::remove_dir(incoming);
}

/// Whether a file that begins with these bytes is a web page, although its name promises something else.
fn is_a_page_in_place_of(path: &Path, opening: &[u8]) -> bool {
    let text = String::from_utf8_lossy(opening).to_lowercase();
    let mut start = text.trim_start_matches('\u{feff}').trim_start();
    while let Some((_, rest)) = [("<!--", "-->"), ("<?xml", "?>")]
        .into_iter()
        .find_map(|(open, close)| start.strip_prefix(open)?.split_once(close))
    {
        start = rest.trim_start();
    }
    let begins_with = |tag: &&str| {
        start
            .strip_prefix(tag)
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_whitespace() || "/>".contains(c)))
    };
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match extension.as_str() {
        // Many sites export a sheet or a document as HTML, which Office opens.
        "xls" | "doc" if text.contains("<table") || text.contains("schemas-microsoft-com:office") => false,
        "xml" | "svg" => PAGE_OPENINGS[..2].iter().any(begins_with),
        _ => !MARKUP_EXTENSIONS.contains(&extension.as_str()) && PAGE_OPENINGS.iter().any(begins_with),
    }
}

/// One plain name: no folder, no hidden file, nothing that a shell takes for a flag or a system refuses.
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
        // Making it is what claims the name, even against another session.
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
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_download_never_gets_the_name_of_a_device() {
        assert_eq!(safe_name("Con.txt"), if cfg!(windows) { "_Con.txt" } else { "Con.txt" });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_suggested_name_becomes_one_plain_file_name(suggested in "(.|[./\\\\ \\x00-]){0,300}") {
            let name = safe_name(&suggested);
            prop_assert_eq!(Path::new(&name).file_name(), Some(name.as_ref()));
            prop_assert!(!name.starts_with(['.', '-']) && name.len() < 200 && !name.contains(is_unsafe));
        }
    }
}
