//! `--model local` against a mock hub, which redirects to a mock storage as the real one does.

use std::fs;
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Result};
use foveal_os::ReservedPort;
use sha2::{Digest, Sha256};

use crate::mock::{Ending, Mock, Received, Reply};
use crate::rig::{assert_error, setup_in, start};
use crate::serving::{home, record, start_in};

const REPOSITORY: &str = "Qwen/Qwen3-VL-2B-Instruct-GGUF";
const MODEL: &str = "Qwen3VL-2B-Instruct-Q4_K_M.gguf";
const PROJECTOR: &str = "mmproj-Qwen3VL-2B-Instruct-Q8_0.gguf";

/// No two stretches of it are alike, so a wrong offset shows.
fn content(path: &str) -> Vec<u8> {
    let name = path.rsplit('/').next().unwrap();
    (0..200).flat_map(|line| format!("GGUF {name} {line}\n").into_bytes()).collect()
}

fn tag(path: &str) -> String {
    format!("\"{:x}\"", Sha256::digest(content(path)))
}

/// What the request asks for, up to `most` bytes of it.
fn ranged(seen: &Received, most: usize) -> Reply {
    let bytes = content(&seen.path);
    let range = seen.header("range").map(|it| it["bytes=".len()..].trim_end_matches('-').parse().unwrap());
    let rest = &bytes[range.unwrap_or(0)..];
    let reply = Reply::of(if range.is_some() { 206 } else { 200 }, &rest[..most.min(rest.len())]);
    let reply = reply.ending(if most < rest.len() { Ending::Dropped } else { Ending::Whole });
    match range {
        Some(start) => {
            reply.header("content-range", format!("bytes {start}-{}/{}", bytes.len() - 1, bytes.len()))
        }
        None => reply,
    }
}

fn whole(seen: &Received) -> Reply {
    ranged(seen, usize::MAX)
}

async fn hub(store: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> (Mock, Mock) {
    let storage = Mock::new(store).await;
    let stored_at = storage.url.clone();
    let hub = Mock::new(move |seen| match seen.path.strip_prefix(&format!("/{REPOSITORY}/resolve/main/")) {
        Some(name @ (MODEL | PROJECTOR)) => Reply::of(302, "Found")
            .header("location", format!("{stored_at}/{name}"))
            .header("etag", "\"of the pointer\"")
            .header("x-linked-etag", tag(name))
            .header("x-linked-size", content(name).len()),
        _ => Reply::of(404, ""),
    })
    .await;
    (hub, storage)
}

fn stored(home: &Path, name: &str) -> PathBuf {
    home.join("models").join(REPOSITORY).join(name)
}

fn leave(path: PathBuf, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// What the user was told, once the server has run on the right files.
async fn run(home: &Path, endpoint: &str) -> Result<String> {
    let (model, logged) =
        start_in(home, "--model local", &[("HF_ENDPOINT", endpoint), ("HF_TOKEN", "hf_secret")]).await;
    model?.stop().await;
    for name in [MODEL, PROJECTOR] {
        assert!(fs::read(stored(home, name)).unwrap() == content(name), "{name} is not the hub's");
    }
    Ok(logged)
}

fn ranges(storage: &Mock) -> Vec<String> {
    let of_model = storage.seen().into_iter().filter(|it| it.path == format!("/{MODEL}"));
    of_model.map(|it| it.header("range").unwrap_or("all").into()).collect()
}

#[tokio::test]
async fn it_downloads_once_with_the_token_kept_from_the_storage_and_then_works_offline() {
    let (home, (hub, storage)) = (home(), hub(whole).await);
    let logged = run(home.path(), &format!("{}/", hub.url)).await.unwrap();
    assert!(logged.contains(&format!("downloading {MODEL} (8.09 kB)")), "{logged}");
    assert_eq!(logged.contains("100% of 8.09 kB"), !std::io::IsTerminal::is_terminal(&std::io::stderr()));
    assert_eq!(record(home.path())["flags"]["--model"], stored(home.path(), MODEL).to_str().unwrap());
    assert!(hub.seen().iter().all(|it| it.header("authorization") == Some("Bearer hf_secret")));
    assert_eq!(storage.seen().iter().map(|it| it.header("authorization")).collect::<Vec<_>>(), [None, None]);

    // As a copy or a restored backup would, this changes the file's time and not its bytes.
    fs::File::options()
        .write(true)
        .open(stored(home.path(), MODEL))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    let closed = ReservedPort::new().unwrap();
    assert!(
        !run(home.path(), &format!("http://{}", closed.address())).await.unwrap().contains("downloading")
    );
}

#[tokio::test]
async fn a_mirror_that_serves_the_files_itself_will_do() {
    let mirror = Mock::new(|seen| whole(seen).header("etag", tag(&seen.path))).await;
    assert!(run(home().path(), &mirror.url).await.unwrap().contains(PROJECTOR));
}

#[tokio::test]
async fn a_connection_that_keeps_breaking_gets_there_piece_by_piece() {
    let (hub, storage) = hub(|seen| ranged(seen, 1000)).await;
    assert!(run(home().path(), &hub.url).await.unwrap().contains("resuming at 1.00 kB"));
    let resumed = (1..=8).map(|it| format!("bytes={it}000-"));
    assert_eq!(ranges(&storage), ["all".into()].into_iter().chain(resumed).collect::<Vec<String>>());
}

#[tokio::test]
async fn what_an_earlier_run_left_is_used_if_it_is_good() {
    let partial = MODEL.replace("gguf", "partial");
    for (name, left, is_range_heeded, expected) in [
        (&*partial, content(MODEL)[..500].to_vec(), true, &["bytes=500-"][..]),
        (&partial, content(MODEL)[..500].to_vec(), false, &["bytes=500-"]),
        (&partial, vec![0; 500], true, &["bytes=500-", "all"]),
        (&partial, vec![0; 50_000], true, &["all"]),
        (&partial, content(MODEL), true, &[]),
        (MODEL, content(MODEL), true, &[]),
        (MODEL, content(PROJECTOR), true, &["all"]),
    ] {
        let store = move |seen: &Received| {
            if is_range_heeded { whole(seen) } else { Reply::of(200, content(&seen.path)) }
        };
        let (home, (hub, storage)) = (home(), hub(store).await);
        leave(stored(home.path(), name), &left);
        run(home.path(), &hub.url).await.unwrap();
        assert_eq!(ranges(&storage), expected);
    }
}

#[tokio::test]
async fn a_corrupt_download_is_neither_kept_nor_run() {
    let (home, (hub, storage)) =
        (home(), hub(|seen| Reply::of(200, content(&seen.path).to_ascii_lowercase())).await);
    assert_error(
        &run(home.path(), &hub.url).await.unwrap_err(),
        Code::Unavailable,
        "size and checksum",
        "--model-dir",
    );
    let left: Vec<_> =
        fs::read_dir(stored(home.path(), "")).unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(left, ["lock"]);
    assert_eq!((storage.seen().len(), record(home.path()).is_null()), (1, true));
}

#[tokio::test]
async fn a_file_that_was_damaged_later_is_downloaded_again() {
    let (home, (hub, storage)) = (home(), hub(whole).await);
    run(home.path(), &hub.url).await.unwrap();
    leave(stored(home.path(), MODEL), &content(MODEL).to_ascii_lowercase());
    assert!(run(home.path(), &hub.url).await.unwrap().contains("is damaged"));
    assert_eq!(storage.seen().len(), 3);
}

#[tokio::test]
async fn two_at_once_download_each_file_once() {
    let (home, (hub, storage)) = (home(), hub(whole).await);
    let (first, second) = tokio::join!(run(home.path(), &hub.url), run(home.path(), &hub.url));
    assert!((first.unwrap() + &second.unwrap()).contains("waiting for another foveal"));
    assert_eq!(storage.seen().len(), 2);
}

#[tokio::test]
async fn a_hub_that_will_not_serve_it_is_given_up() {
    for (reply, message, count) in [
        (Reply::of(403, ""), "403 Forbidden", 1),
        (Reply::of(503, ""), "503", 5),
        (Reply::of(200, "<html>Sign in"), "no size and checksum", 1),
        (Reply::of(302, "").header("location", "/again"), "redirects without end", 6),
    ] {
        let hub = Mock::giving([reply]).await;
        assert_error(
            &run(home().path(), &hub.url).await.unwrap_err(),
            Code::Unavailable,
            message,
            "--model-dir",
        );
        assert_eq!(hub.seen().len(), count);
    }
    let (hub, storage) = hub(|seen| Reply::of(200, &content(&seen.path)[..100])).await;
    assert_error(
        &run(home().path(), &hub.url).await.unwrap_err(),
        Code::Unavailable,
        "ended early",
        "resume",
    );
    assert_eq!(storage.seen().len(), 5);
}

#[tokio::test]
async fn with_no_llama_server_nothing_is_downloaded() {
    let (home, (hub, _storage)) = (tempfile::tempdir().unwrap(), hub(whole).await);
    let variables = [("HF_ENDPOINT", hub.url.as_str()), ("PATH", home.path().to_str().unwrap())];
    let error = start(setup_in(home.path(), "--model local", &variables).unwrap()).await.0.unwrap_err();
    assert_error(&error, Code::Unavailable, "no llama-server", "install llama.cpp");
    assert!(hub.seen().is_empty());
}
