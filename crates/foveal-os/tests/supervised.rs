//! Supervised programs, locks and the list of installed programs, on whichever system this runs.
//! The test's own executable serves as each of those programs.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use foveal_os::{Environment, Program, SUPERVISOR_COMMAND, Supervised, is_running};
use foveal_test_support::wait_for;

const HARD_WORDS: [&str; 6] = ["", "a b", "\"", r"C:\end\", r#"\\"x\"#, "%PATH% $HOME é日本 & ^"];

#[ctor::ctor(unsafe)]
fn play_a_part() {
    let words: Vec<String> = std::env::args().collect();
    let code = match words.get(1).map(String::as_str) {
        Some(SUPERVISOR_COMMAND) => foveal_os::supervise(&words[3..]).into(),
        Some("--echo") => {
            println!("{:?}", &words[2..]);
            7
        }
        Some("--leave-an-orphan") => {
            let orphan = Command::new(&words[0]).arg("--linger").spawn().map(|it| it.id()).unwrap();
            fs::write("ids", format!("{} {orphan}\n", std::process::id())).unwrap();
            0
        }
        Some("--hold") => {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let _supervised =
                    Supervised::start(&part(&std::env::current_dir().unwrap(), &["--leave-an-orphan"]));
                linger()
            })
        }
        Some("--linger") => linger(),
        _ => return,
    };
    std::process::exit(code);
}

/// Longer than any wait here, and not for ever, in case a test fails.
fn linger() -> i32 {
    std::thread::sleep(Duration::from_secs(120));
    1
}

fn part(folder: &Path, arguments: &[&str]) -> Program {
    let mut words = vec![std::env::current_exe().unwrap().display().to_string()];
    words.extend(arguments.iter().map(|&it| it.to_owned()));
    Program { words, environment: Environment::current(), folder: folder.into(), log: folder.join("log") }
}

/// Once its parent has ended.
async fn orphan_in(folder: &Path) -> u32 {
    let text = || fs::read_to_string(folder.join("ids")).unwrap_or_default();
    wait_for("the ids are written", async || (text().ends_with('\n')).then_some(())).await;
    let ids: Vec<u32> = text().split_whitespace().map(|it| it.parse().unwrap()).collect();
    wait_for("the parent has ended", async || (!is_running(ids[0])).then_some(())).await;
    assert!(is_running(ids[1]));
    ids[1]
}

#[tokio::test]
async fn a_program_gets_its_words_as_they_are_and_gives_its_status() {
    let folder = tempfile::tempdir().unwrap();
    let program = part(folder.path(), &[&["--echo"], &HARD_WORDS[..]].concat());
    let (supervised, line) = Supervised::start_service(&program).await.unwrap();
    assert_eq!(line, format!("{HARD_WORDS:?}"));
    wait_for("it has ended", async || (!supervised.is_running()).then_some(())).await;
    assert_eq!(supervised.exit_code(), Some(7));
}

#[tokio::test]
async fn an_orphan_still_counts_and_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    let supervised = Supervised::start(&part(folder.path(), &["--leave-an-orphan"])).unwrap();
    let orphan = orphan_in(folder.path()).await;
    assert!(supervised.is_running() && supervised.processes().contains(&orphan));
    supervised.end().await;
    wait_for("the orphan has ended", async || {
        (!is_running(orphan) && !supervised.is_running()).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_orphan_ends_when_whoever_keeps_it_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let mut holder = Command::new(std::env::current_exe().unwrap());
    let mut holder = holder.arg("--hold").current_dir(&folder).spawn().unwrap();
    let orphan = orphan_in(folder.path()).await;
    holder.kill().unwrap();
    holder.wait().unwrap();
    wait_for("the orphan has ended", async || (!is_running(orphan)).then_some(())).await;
}

#[test]
fn a_lock_has_one_holder_and_leaves_the_file_readable() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log");
    let open = || File::options().create(true).read(true).append(true).open(&path).unwrap();
    let mut first = open();
    foveal_os::try_lock(&first).unwrap();
    first.write_all(b"line").unwrap();
    assert!(matches!(foveal_os::try_lock(&open()), Err(TryLockError::WouldBlock)));
    assert_eq!(fs::read(&path).unwrap(), b"line");
}

#[cfg(windows)]
#[tokio::test]
async fn a_batch_file_is_found_and_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tool.cmd"), "@echo got %1\r\n@exit 300\r\n").unwrap();
    let program = Program { words: vec!["./tool".into(), "a b".into()], ..part(folder.path(), &[]) };
    let (supervised, line) = Supervised::start_service(&program).await.unwrap();
    assert_eq!(line, "got \"a b\"");
    wait_for("it has ended", async || (!supervised.is_running()).then_some(())).await;
    assert_eq!(supervised.exit_code(), Some(300));
}

#[cfg(windows)]
#[test]
fn a_program_is_found_under_app_paths() {
    let (name, program) = (format!("foveal-test-{}", std::process::id()), std::env::current_exe().unwrap());
    let key = format!(r"HKCU\Software\Microsoft\Windows\CurrentVersion\App Paths\{name}.exe");
    let reg = |words: &[&str]| assert!(Command::new("reg").args(words).output().unwrap().status.success());
    reg(&["add", &key, "/ve", "/d", program.to_str().unwrap(), "/f"]);
    let found = Environment::default().find_program(&name, Path::new("."));
    reg(&["delete", &key, "/f"]);
    assert_eq!(found, Some(program));
}
