//! `foveal install ocr`, on a mock of the hub, and what happens without a good model.

use std::fs;

use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::{model_folder, orders};
use crate::harness::{Response, Session};

/// Serves the model as its makers do: the alphabet is not in the network's file, but in a description that Git keeps.
fn with_a_hub(mut session: Session) -> Session {
    let read = |kind: &str| fs::read(model_folder().join(format!("PP-OCRv6_{kind}_small.onnx"))).unwrap();
    let mut recognition = read("rec");
    let key = recognition.windows(9).rposition(|it| it == b"character").unwrap();
    recognition[key] = b'_';
    let alphabet = String::from_utf8_lossy(&recognition[key + 13..]).into_owned();
    let entry = |letter: &str| match letter.chars().all(char::is_alphabetic) {
        true => format!("  - {letter}\n"),
        false => format!("  - '{}'\n", letter.replace('\'', "''")),
    };
    let description = format!(
        "PostProcess:\n  name: CTCLabelDecode\n  character_dict:\n{}",
        String::from_iter(alphabet.lines().map(entry))
    );
    let git_hash = format!("{:x}", Sha1::digest(format!("blob {}\0{description}", description.len())));
    let sha256 = |bytes: Vec<u8>| (format!("{:x}", Sha256::digest(&bytes)), bytes);
    let files = [
        ("det", "onnx", sha256(read("det"))),
        ("rec", "onnx", sha256(recognition)),
        ("rec", "yml", (git_hash, description.into())),
    ];
    for (kind, ending, (hash, bytes)) in files {
        let path = format!("/PaddlePaddle/PP-OCRv6_small_{kind}_onnx/resolve/main/inference.{ending}");
        session
            .site
            .handle(&path, move |_| Response::new(200, bytes.clone()).header("ETag", &format!("\"{hash}\"")));
    }
    session.variables.push(("HF_ENDPOINT".into(), session.site.url("/").into()));
    session
}

#[test]
fn the_note_gives_the_command_that_installs_the_model_and_that_mends_it() {
    let session = with_a_hub(Session::new());
    session.show(&orders());
    assert!(session.ok("read")["note"].as_str().unwrap().contains("`foveal install ocr`"));
    assert!(session.fails("click --text Save", "not_found").to_string().contains("`foveal install ocr`"));
    let note = session.ok("install ocr")["note"].as_str().unwrap().to_owned();
    session.ok("click --text Save");

    let file = format!("{}/rec.onnx", note.split(" is in ").nth(1).unwrap());
    fs::write(&file, &fs::read(&file).unwrap()[..100_000]).unwrap();
    session.ok("close");
    session.show(&orders());
    assert!(session.fails("click --text Save", "unavailable").to_string().contains("is damaged"));
    session.ok("click 350,40");
    session.ok("install ocr");
    session.ok("click --text Delete --nth 1");
    assert_eq!(session.seen(), ["The list was saved", "Deleted Green tea"]);
}

#[test]
fn a_named_folder_with_no_model_is_an_error_only_where_the_model_is_needed() {
    let mut session = Session::new();
    session.variables.push(("FOVEAL_OCR_DIR".into(), "nowhere".into()));
    session.show("<button>Refresh</button><canvas></canvas>");
    assert!(session.fails("click --text Save", "unavailable").to_string().contains("FOVEAL_OCR_DIR"));
    session.ok("click --text Refresh");
}

#[test]
fn the_demo_goes_on_to_a_canvas_when_the_model_is_there() {
    let outcome = super::with_model(Session::new()).run("demo --format text");
    assert!(
        outcome.status == 0 && outcome.text.contains("text \"Saved: Lunch on Friday\""),
        "{}",
        outcome.text
    );
}
