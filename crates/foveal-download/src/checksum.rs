//! Checks that a file is the one that its server described. A record beside it lets that be checked offline.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use md5::Md5;
use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::Sha256;
use sha2::digest::DynDigest;

/// The hub keeps a small text file in Git itself, and gives Git's hash of it in place of a SHA-256.
pub(crate) const GIT_HASH_LENGTH: usize = 40;
pub(crate) const MD5_LENGTH: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub size: u64,
    /// In hexadecimal. Its length tells its kind.
    #[serde(rename = "sha256")]
    pub hash: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct CheckRecord {
    #[serde(rename = "identity")]
    checksum: Checksum,
    modified: SystemTime,
}

impl Checksum {
    pub async fn matches(&self, path: &Path) -> io::Result<bool> {
        if !fs::metadata(path).is_ok_and(|it| it.len() == self.size) {
            return Ok(false);
        }
        let Some(wanted) = &self.hash else { return Ok(true) };
        let (mut file, mut block) = (File::open(path)?, vec![0; 1 << 20]);
        let mut hash: Box<dyn DynDigest + Send> = match wanted.len() {
            GIT_HASH_LENGTH => {
                Box::new(<Sha1 as sha1::Digest>::new_with_prefix(format!("blob {}\0", self.size)))
            }
            MD5_LENGTH => Box::new(Md5::default()),
            _ => Box::new(Sha256::default()),
        };
        loop {
            match file.read(&mut block)? {
                0 => {
                    return Ok(String::from_iter(hash.finalize().iter().map(|byte| format!("{byte:02x}")))
                        == *wanted);
                }
                length => hash.update(&block[..length]),
            }
            // Hash on this thread, not a blocking one, so that Ctrl-C need not wait for the end.
            tokio::task::yield_now().await;
        }
    }

    /// Records that the file was checked.
    pub fn mark_checked(&self, path: &Path) -> io::Result<()> {
        let record = CheckRecord { checksum: self.clone(), modified: fs::metadata(path)?.modified()? };
        fs::write(record_path(path), serde_json::to_vec(&record)?)
    }
}

fn record_path(path: &Path) -> PathBuf {
    path.with_extension("checked")
}

/// Hashing takes seconds, so a file is hashed again only if it has been written to.
pub(crate) async fn is_intact(path: &Path) -> io::Result<bool> {
    let record =
        fs::read(record_path(path)).ok().and_then(|it| serde_json::from_slice::<CheckRecord>(&it).ok());
    let (Some(CheckRecord { checksum, modified }), Ok(file)) = (record, fs::metadata(path)) else {
        return Ok(false);
    };
    if file.len() == checksum.size && file.modified()? == modified {
        return Ok(true);
    }
    if checksum.matches(path).await? { checksum.mark_checked(path).map(|()| true) } else { Ok(false) }
}
