//! The Python and TypeScript libraries, from their sources, and the files of a release. `scripts/test-install packages`
//! tries the built packages.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::harness::{Session, eventually, installed, signal};

fn in_checkout(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}

fn with_libraries(session: &Session, program: &str) -> Command {
    let folders = std::env::join_paths([in_checkout("packages/python"), installed("python-tools")]).unwrap();
    let mut command = session.program(program);
    command.env("FOVEAL_BINARY", env!("CARGO_BIN_EXE_foveal")).env("PYTHONPATH", folders);
    command.env("PYTHONDONTWRITEBYTECODE", "1").env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    command
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

#[test]
fn the_generated_files_match_the_schema() {
    let session = Session::new();
    fs::write(session.path("schema.json"), session.run("schema").text).unwrap();
    let mut generator = with_libraries(&session, "python3");
    generator.arg(in_checkout("scripts/libraries/generate.py")).arg("--check");
    output_of(generator.stdin(fs::File::open(session.path("schema.json")).unwrap()));
}

#[test]
fn the_python_library_passes_its_tests() {
    let session = Session::new();
    let mut pytest = with_libraries(&session, "python3");
    pytest.args([
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-W",
        "error::ResourceWarning",
        "--basetemp=temporary",
    ]);
    output_of(pytest.arg(in_checkout("tests/packages/test_library.py")));
}

#[test]
fn the_typescript_library_passes_its_tests() {
    let session = Session::new();
    output_of(with_libraries(&session, "node").arg(in_checkout("tests/packages/library.test.js")));
}

#[test]
fn the_skills_script_does_its_task() {
    let session = Session::new();
    let page =
        include_str!("../../assets/mail.html").replace("/* mail.js */", include_str!("../../assets/mail.js"));
    let script =
        include_str!("../../assets/SKILL.md").split("```python").nth(1).unwrap().split("```").next().unwrap();
    let script = script.replace("localhost:3000", &session.site.page("/", &page));
    let output = output_of(with_libraries(&session, "python3").args(["-c", &script]));
    assert_eq!(output, "Sent: Re: Billing\nSent: Re: Design review\nSent: Re: Calendar\n");
}

#[test]
fn a_script_that_ends_or_is_killed_leaves_no_browser() {
    let library = in_checkout("packages/npm/index.js");
    let python = "import foveal; page = foveal.open('about:blank'); print(flush=True)";
    let node = format!("await (await import({library:?})).open('about:blank'); console.log()");
    for (program, flags, script, endless_wait) in [
        (
            "python3",
            &["-c"][..],
            python,
            "; import os; os.fork() or (os.read(0, 1), os._exit(0)); page.wait('Never', timeout=600)",
        ),
        ("node", &["--input-type=module", "-e"], &node, "; setInterval(() => {}, 1000)"),
    ] {
        for is_killed in [false, true] {
            let session = Session::with_own_browser();
            let mut command = with_libraries(&session, program);
            command.args(flags).arg(format!("{script}{}", if is_killed { endless_wait } else { "" }));
            let mut running = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            // A forked process lives on until this is dropped.
            let _input = running.stdin.take();
            assert_eq!(
                BufReader::new(running.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap(),
                1
            );
            if is_killed {
                assert!(!session.processes().is_empty());
                signal("KILL", running.id().into());
            }
            assert_eq!(running.wait().unwrap().success(), !is_killed);
            eventually("no browser is left", || session.processes().is_empty());
            eventually("no folder is left", || {
                fs::read_dir(session.path("home/sessions")).unwrap().count() == 0
            });
        }
    }
}

#[test]
fn a_release_gets_checksums_a_formula_and_an_entry_for_the_registry() {
    let session = Session::new();
    let release = || {
        let mut command = session.program("python3");
        command.arg(in_checkout("scripts/release-files")).args([".", "example/foveal", "1.2.3"]);
        command
    };
    assert!(
        String::from_utf8(release().output().unwrap().stderr)
            .unwrap()
            .contains("darwin-arm64.tar.gz is missing")
    );
    let archives = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"]
        .map(|it| format!("foveal-1.2.3-{it}.tar.gz"));
    archives.iter().for_each(|name| fs::write(session.path(name), name).unwrap());
    output_of(&mut release());
    assert_eq!(output_of(session.program("sha256sum").args(["--check", "SHA256SUMS"])).lines().count(), 6);
    let read = |name| fs::read_to_string(session.path(name)).unwrap();
    for name in archives {
        let sum = output_of(session.program("sha256sum").arg(&name));
        assert!(read("foveal.rb").contains(&format!("/v1.2.3/{name}\"\n      sha256 \"{}\"", &sum[..64])));
    }
    let entry: Value = serde_json::from_str(&read("server.json")).unwrap();
    assert_eq!([&entry["name"], &entry["packages"][1]["version"]], ["io.github.example/foveal", "1.2.3"]);
}
