//! Starting and stopping llama-server, with a stand-in for it on PATH.

use std::fs;
use std::net::UdpSocket;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use foveal_core::error::{Code, Result};
use foveal_model::{Coords, Model};
use foveal_os::is_running;
use foveal_test_support::wait_for;
use serde_json::Value;
use tempfile::TempDir;

use crate::rig::{ask, assert_error, greeting, rerun, setup_in, start};

pub const STAND_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/stand_in.py");
/// The interpreter itself, since a shim for it needs the whole of PATH.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let output = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
});

/// A home that has the stand-in in it, and serves as PATH.
pub fn home() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    symlink(STAND_IN, home.path().join("llama-server")).unwrap();
    symlink(&*PYTHON, home.path().join("python3")).unwrap();
    home
}

pub async fn start_in(home: &Path, line: &str, more: &[(&str, &str)]) -> (Result<Model>, String) {
    let record = home.join("record");
    let variables = [("PATH", home.to_str().unwrap()), ("STAND_IN_RECORD", record.to_str().unwrap())];
    start(setup_in(home, line, &[&variables, more].concat()).unwrap()).await
}

pub fn record(home: &Path) -> Value {
    fs::read(home.join("record")).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default()
}

fn pid(home: &Path) -> u32 {
    record(home)["pid"].as_u64().unwrap() as u32
}

fn folder(home: &Path, names: &[&str], content: &str) -> PathBuf {
    let dir = home.join("my weights");
    fs::create_dir(&dir).unwrap();
    names.iter().for_each(|name| fs::write(dir.join(name), content).unwrap());
    // Relative to the file, wherever foveal is run.
    fs::write(home.join("config.yaml"), "model_dir: my weights").unwrap();
    dir
}

const PAIR: [&str; 2] = ["Qwen2.5-VL-3B.gguf", "mmproj-F16.gguf"];

#[tokio::test]
async fn it_serves_a_folder_on_loopback_with_a_key_and_ends_on_stop() {
    let home = home();
    let dir = folder(home.path(), &[PAIR[0], PAIR[1], "._Qwen2.5-VL-3B.gguf", "README.md"], "GGUF");
    let model = start_in(home.path(), "", &[("OPENAI_API_KEY", "theirs"), ("LLAMA_ARG_THREADS", "2")])
        .await
        .0
        .unwrap();
    assert_eq!(
        (model.name(), model.context(), model.vision().coords),
        ("Qwen2.5-VL-3B", Some(8192), Coords::Resized)
    );
    assert_eq!(ask(&model, &greeting()).await.unwrap().text, "Standing in");
    let record = record(home.path());
    assert_eq!(record["flags"]["--host"], "127.0.0.1");
    assert_eq!(record["flags"]["--mmproj"], dir.join(PAIR[1]).to_str().unwrap());
    let has = |name: &str| record["variables"].as_array().unwrap().contains(&name.into());
    assert!(has("LLAMA_API_KEY") && has("LLAMA_ARG_THREADS") && !has("OPENAI_API_KEY"));
    assert!(!record["flags"].to_string().contains(model.key().unwrap()));
    assert!(is_running(pid(home.path())));
    model.stop().await;
    assert!(!is_running(pid(home.path())));
    assert_eq!(fs::read_dir(home.path().join("models")).unwrap().count(), 0);
}

#[tokio::test]
async fn its_port_is_not_one_that_another_program_can_be_given_before_the_server_binds_it() {
    let home = home();
    folder(home.path(), &PAIR, "GGUF");
    let _model = start_in(home.path(), "", &[]).await.0.unwrap();
    let port: u16 = record(home.path())["flags"]["--port"].as_str().unwrap().parse().unwrap();
    assert!((20_000..30_000).contains(&port), "{port}");
    assert!(UdpSocket::bind(("127.0.0.1", port)).is_err(), "another foveal could reserve {port}");
}

#[tokio::test]
async fn a_split_model_is_given_by_its_first_part_and_dropping_ends_the_server() {
    let home = home();
    folder(home.path(), &["m-00001-of-00002.gguf", "m-00002-of-00002.gguf", "m.MMPROJ.GGUF"], "GGUF");
    let model = start_in(home.path(), "--context 2048", &[]).await.0.unwrap();
    assert_eq!((model.name(), model.context()), ("m-00001-of-00002", Some(2048)));
    drop(model);
    wait_for("the server has ended", async || (!is_running(pid(home.path()))).then_some(())).await;
}

#[tokio::test]
async fn the_server_ends_when_foveal_is_killed() {
    if let Ok(home) = std::env::var("TEST_HOME") {
        let _model = start_in(Path::new(&home), "", &[]).await;
        return std::future::pending().await;
    }
    let home = home();
    folder(home.path(), &PAIR, "GGUF");
    let variables = [("TEST_HOME", home.path().to_str().unwrap())];
    let mut foveal = rerun("serving::the_server_ends_when_foveal_is_killed", &variables);
    let mut foveal = foveal.stdout(Stdio::null()).spawn().unwrap();
    wait_for("the server has started", async || (record(home.path()).is_object()).then_some(())).await;
    assert!(is_running(pid(home.path())));
    foveal.kill().await.unwrap();
    wait_for("the server has ended", async || (!is_running(pid(home.path()))).then_some(())).await;
}

#[tokio::test]
async fn a_server_that_dies_at_its_start_shows_the_end_of_its_log_without_the_key() {
    let home = home();
    folder(home.path(), &PAIR, "GGUF unknown");
    let error = start_in(home.path(), "", &[]).await.0.unwrap_err();
    assert_error(&error, Code::ModelError, "key: ********\nunknown model architecture", "update llama.cpp");
    assert!(error.message.contains("status 1") && !error.message.contains("layer 10"), "{error:?}");
}

#[tokio::test]
async fn a_server_that_dies_in_a_question_shows_its_log_too() {
    let home = home();
    folder(home.path(), &PAIR, "GGUF crash");
    let model = start_in(home.path(), "", &[]).await.0.unwrap();
    assert_error(
        &ask(&model, &greeting()).await.unwrap_err(),
        Code::ModelError,
        "out of memory",
        "--context",
    );
}

#[tokio::test]
async fn a_server_that_never_gets_ready_is_given_up() {
    let home = home();
    folder(home.path(), &PAIR, "GGUF stall");
    let error = start_in(home.path(), "--model-timeout 0.3", &[]).await.0.unwrap_err();
    assert_error(&error, Code::ModelError, "not ready in 0.3 s", "--model-timeout");
}

#[tokio::test]
async fn a_folder_must_have_one_model_and_at_most_one_projector() {
    for (names, content, message) in [
        (&["model.safetensors"][..], "", "has no model"),
        (&["a.gguf", "b.gguf", "mmproj.gguf"], "GGUF", "has 2 models: a.gguf, b.gguf"),
        (&["a.gguf", "mmproj-1.gguf", "mmproj-2.gguf"], "GGUF", "has 2 projectors"),
        (&PAIR, "version https://git-lfs", "is not a GGUF file"),
    ] {
        let home = home();
        folder(home.path(), names, content);
        assert_error(&start_in(home.path(), "", &[]).await.0.unwrap_err(), Code::BadInput, message, "");
    }
    let error = start_in(home().path(), "--model-dir no-such-folder", &[]).await.0.unwrap_err();
    assert_error(&error, Code::Io, "no-such-folder", "--model-dir takes a folder");
}
