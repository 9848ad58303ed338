//! Checks that a file is the one that the hub described. A record beside it lets that be checked offline.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::Sha256;
use sha2::digest::DynDigest;

/// The hub keeps a small text file in Git itself, and gives Git's hash of it in place of a SHA-256.
pub(super) const GIT_HASH_LENGTH: usize = 40;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Checksum {
    pub size: u64,
    pub sha256: String,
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
        let (mut file, mut block) = (File::open(path)?, vec![0; 1 << 20]);
        let mut hash: Box<dyn DynDigest + Send> = Box::new(Sha256::default());
        if self.sha256.len() == GIT_HASH_LENGTH {
            hash = Box::new(Sha1::default());
            hash.update(format!("blob {}\0", self.size).as_bytes());
        }
        loop {
            match file.read(&mut block)? {
                0 => {
                    return Ok(String::from_iter(hash.finalize().iter().map(|byte| format!("{byte:02x}")))
                        == self.sha256);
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
pub(super) async fn is_intact(path: &Path) -> io::Result<bool> {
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
