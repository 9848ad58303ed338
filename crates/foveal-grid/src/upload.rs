//! Uploads a file to the node, since a browser takes uploads from its own machine.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::error::{Code, Error, Result};
use reqwest::StatusCode;
use serde_json::json;

use crate::grid::GridError;
use crate::lease::Lease;

const LARGEST_FILE: u64 = 64 << 20;

impl Lease {
    /// Returns the file's path on the node, which removes it with the session.
    pub async fn upload(&self, file: &Path) -> Result<String> {
        let path = file.to_owned();
        let read = foveal_os::on_own_thread(move || {
            let mut content = Vec::new();
            File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut content).map(|_| content)
        });
        let content = read.await.map_err(|error| Error::io(format!("read {}", file.display()), error))?;
        if content.len() as u64 > LARGEST_FILE {
            return Err(Error::new(Code::TooLarge, format!("{} is too large for a grid", file.display()))
                .hint(format!("a file may have up to {} MB there", LARGEST_FILE >> 20)));
        }
        let archive = zipped(&file.file_name().unwrap_or_default().to_string_lossy(), &content);
        let body = json!({"file": BASE64_STANDARD.encode(archive)});
        let request = self.grid.post(&format!("session/{}/se/file", self.granted.session), &body);
        let path = self.grid.call(request).await;
        path.and_then(|path| path.as_str().map(String::from).ok_or(GridError::NotWebDriver(StatusCode::OK)))
            .map_err(|failure| self.grid.to_error(failure))
    }
}

/// Returns an uncompressed ZIP archive of one file, which is the form that a grid takes.
fn zipped(name: &str, content: &[u8]) -> Vec<u8> {
    const VERSION: u16 = 20;
    const NAME_IS_UTF8: u16 = 1 << 11;
    const FIRST_OF_1980: u16 = 0x21;
    let shorts = |all: &[u16]| Vec::from_iter(all.iter().flat_map(|it| it.to_le_bytes()));
    let longs = |all: &[u32]| Vec::from_iter(all.iter().flat_map(|it| it.to_le_bytes()));
    let size = content.len() as u32;
    let header = [
        shorts(&[VERSION, NAME_IS_UTF8, 0, 0, FIRST_OF_1980]),
        longs(&[crc32fast::hash(content), size, size]),
        shorts(&[name.len() as u16, 0]),
    ]
    .concat();
    let entry = [b"PK\x03\x04", &header[..], name.as_bytes(), content].concat();
    let directory = [b"PK\x01\x02", &shorts(&[VERSION])[..], &header, &[0; 14], name.as_bytes()].concat();
    let offsets = longs(&[directory.len() as u32, entry.len() as u32]);
    [&entry[..], &directory, b"PK\x05\x06", &shorts(&[0, 0, 1, 1]), &offsets, &[0; 2]].concat()
}
