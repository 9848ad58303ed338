//! Getting a browser to start: the next after one that dies, a snap, WSL, and `install browser` on a mock.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use md5::{Digest, Md5};
use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::harness::{Response, Session, installed_browser};

const NO_SANDBOX: &str =
    "echo '[1:1:FATAL:zygote_host_impl_linux.cc:128] No usable sandbox!' >&2; seq 9 >&2; exit 1";

/// Returns the lines of a script that starts the real browser, whatever the test's PATH is.
fn real_browser() -> String {
    format!("PATH='{}' exec '{}' \"$@\"", std::env::var("PATH").unwrap(), installed_browser().display())
}

fn add_program(session: &Session, path: &str, script: &str) {
    let path = session.path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, format!("#!/bin/bash\nPATH=/usr/bin:/bin\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Returns a session that finds only the browsers which the test adds, and whose user's home is `user`.
fn on_a_bare_machine() -> Session {
    let mut session = Session::with_own_browser();
    fs::create_dir(session.path("user")).unwrap();
    let path = std::env::join_paths([session.path("bin"), session.path("snap/bin")]).unwrap();
    session.variables = vec![
        ("PATH".into(), path),
        ("HOME".into(), session.path("user").into()),
        ("FOVEAL_BROWSER".into(), "".into()),
    ];
    session
}

fn files_in(folder: &Path) -> Vec<String> {
    Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()))
}

#[test]
fn after_a_browser_that_dies_the_next_is_used_and_the_reply_says_why() {
    let session = on_a_bare_machine();
    add_program(&session, "bin/chromium", NO_SANDBOX);
    add_program(&session, "bin/chromium-browser", "echo 'It needs the snap' >&2; exit 1");
    let error = session.fails("open about:blank", "unavailable").to_string();
    assert!(
        ["No usable sandbox", "needs the snap", "--no-sandbox"].iter().all(|it| error.contains(it)),
        "{error}"
    );

    add_program(&session, "bin/google-chrome", &real_browser());
    let note = session.show("<button>Go</button>")["note"].to_string();
    assert!(note.contains("google-chrome is used") && note.contains("No usable sandbox"), "{note}");
    session.ok("click --text Go");
}

#[test]
fn a_snap_gets_its_profile_downloads_and_uploads_in_its_own_folder() {
    // One is known by its place, and the other only by how it fails.
    for place in ["snap/bin/chromium", "bin/chromium"] {
        let session = on_a_bare_machine();
        let refusal = "[[ $* == *--user-data-dir=$HOME/snap/chromium/common/* ]] ||
            { echo 'Failed to create /x/SingletonLock: Permission denied (13)' >&2; exit 21; }";
        add_program(&session, place, &format!("{refusal}\n{}", real_browser()));
        let page = "<a href='data:,tea' download=order.txt>Get</a><input type=file aria-label=File onchange='window.file = files[0]'>";
        assert!(session.show(page)["note"].is_null());
        session.ok("download --text Get --out order.txt");
        session.ok("upload order.txt");
        // The page reads the copy, since the snap could not read this.
        fs::remove_file(session.path("order.txt")).unwrap();
        assert_eq!(session.eval("[file.name, await file.text()]"), json!(["order.txt", "tea"]));
        session.ok("close");
        assert_eq!(files_in(&session.path("user/snap/chromium/common/foveal/sessions")), [""; 0]);

        let open = format!("open {} --profile work", session.site.url("/"));
        assert!(session.ok(&open)["note"].to_string().contains("keeps this profile in"));
        session.eval("localStorage.kept = 'yes'");
        session.ok("close");
        session.ok(&open);
        assert_eq!(session.eval("localStorage.kept"), "yes");
    }
}

#[test]
fn under_wsl_a_browser_for_windows_is_never_started() {
    let mut session = on_a_bare_machine();
    add_program(&session, "c/chrome.exe", &format!("touch '{}'", session.path("started").display()));
    fs::create_dir(session.path("bin")).unwrap();
    symlink(session.path("c/chrome.exe"), session.path("bin/google-chrome")).unwrap();
    for named in ["", "c/chrome.exe"] {
        session.variables.push(("FOVEAL_BROWSER".into(), named.into()));
        let hint = session.fails("open about:blank", "unavailable")["hint"].to_string();
        assert!(hint.contains("WSL") && hint.contains("foveal install browser"), "{hint}");
    }
    assert!(!session.path("started").exists());
}

/// Serves an index, and an archive with this script as its browser. Returns the archive.
fn publish(session: &mut Session, version: &str, script: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, mode, text) in
        [("chrome", 0o755, format!("#!/bin/bash\n{script}\n")), ("deb.deps", 0o644, "libnss3".into())]
    {
        archive
            .start_file(format!("chrome-linux64/{name}"), SimpleFileOptions::default().unix_permissions(mode))
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    let builds =
        ["linux64", "linux-arm64"].map(|it| json!({"platform": it, "url": session.site.url("/chrome.zip")}));
    let index =
        json!({"channels": {"Stable": {"version": version, "downloads": {"chrome": builds}}}}).to_string();
    session.site.handle("/index.json", move |_| Response::new(200, index.clone()));
    serve_archive(session, archive.clone(), Some(&archive));
    session.variables.push(("FOVEAL_BROWSER_INDEX".into(), session.site.url("/index.json").into()));
    archive
}

/// With `hashed`, it gives the MD5 of that as Google's storage does.
fn serve_archive(session: &Session, bytes: Vec<u8>, hashed: Option<&[u8]>) {
    let tag = hashed.map(|it| format!("\"{:x}\"", Md5::digest(it)));
    session.site.handle("/chrome.zip", move |_| {
        let response = Response::new(200, bytes.clone());
        tag.iter().fold(response, |it, tag| it.header("ETag", tag).header("x-goog-hash", "crc32c=AAAAAA=="))
    });
}

#[test]
fn an_installed_browser_is_used_and_is_downloaded_once_for_each_version() {
    let mut session = on_a_bare_machine();
    assert!(
        session.fails("open about:blank", "unavailable").to_string().contains("`foveal install browser`")
    );
    for version in ["99.0.1.2", "140.0.1.2", "140.0.10.0"] {
        let script = format!("echo {version} > '{}'\n{}", session.path("started").display(), real_browser());
        publish(&mut session, version, &script);
        assert!(session.ok("install browser")["note"].to_string().contains(version));
    }
    session.ok("install browser");
    let downloads =
        session.site.requests().into_iter().filter(|it| it.method == "GET" && it.target == "/chrome.zip");
    assert_eq!(downloads.count(), 3);
    let mut kept = files_in(&session.path("home/browsers"));
    kept.sort();
    assert_eq!(kept, ["140.0.1.2", "140.0.10.0", "lock"]);

    fs::remove_file(session.path("started")).unwrap();
    session.show("<button>Go</button>");
    assert_eq!(fs::read_to_string(session.path("started")).unwrap(), "140.0.10.0\n");
}

#[test]
fn a_download_that_is_damaged_or_does_not_start_is_an_error() {
    let mut session = on_a_bare_machine();
    let script = "echo 'chrome: error while loading shared libraries: libnss3.so' >&2; exit 127";
    let archive = publish(&mut session, "140.0.1.2", script);
    let mut damaged = archive.clone();
    damaged[60] ^= 1;
    for (hashed, cause) in [(Some(&archive[..]), "checksum"), (None, "cannot be unpacked")] {
        serve_archive(&session, damaged.clone(), hashed);
        assert!(session.fails("install browser", "unavailable").to_string().contains(cause));
        assert_eq!(files_in(&session.path("home/browsers")), ["lock"]);
    }
    serve_archive(&session, archive, None);
    let error = session.fails("install browser", "unavailable").to_string();
    assert!(error.contains("libnss3.so") && error.contains("deb.deps"), "{error}");

    publish(&mut session, "../140", script);
    assert!(session.fails("install browser", "unavailable").to_string().contains("no index"));
}
