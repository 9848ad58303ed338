//! File names that work on every system.

use std::path::Path;

/// Hashes a path with FNV-1a, so that every version of foveal derives the same name from it.
pub fn stable_hash(path: &Path) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    path.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// Whether Windows treats this name as a device, which it does in any folder and with any extension.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split(['.', ':']).next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|it| it.chars().count() == 1 && "0123456789¹²³".contains(it))
}

/// Whether this system can create a file with exactly this name. Windows drops a last dot, and reserves devices.
pub fn is_plain_name(name: &str) -> bool {
    !cfg!(windows) || !(is_device_name(name) || name.ends_with(['.', ' ']) || name.contains(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_known_in_any_case_and_with_any_extension() {
        for name in ["CON", "nul", "Aux.tar.gz", "com1", "LPT9.txt", "com²", "nul .txt", "conout$", "prn:"] {
            assert!(is_device_name(name), "{name}");
        }
        for name in ["console", "com", "com10", "my.con", "null.txt", ""] {
            assert!(!is_device_name(name), "{name}");
        }
    }
}
