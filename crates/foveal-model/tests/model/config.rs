//! The config file.

use std::fs;

use foveal_core::error::{Code, Result};
use foveal_model::{Coords, Setup};

use crate::rig::{ask, assert_error, greeting, setup, setup_in, start};
use crate::services::{says, service};

fn configured(content: impl AsRef<[u8]>, line: &str, variables: &[(&str, &str)]) -> Result<Setup> {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("config.yaml"), content).unwrap();
    setup_in(home.path(), line, variables)
}

#[tokio::test]
async fn it_is_read_as_people_save_it() {
    let mock = service(|_| says("Hi")).await;
    let text = format!(
        "# Mine\nversion: 1\nbase_url: {}\nmodel: qwén:2b\ncontext: 4000\ncoords: image\nmax-reply-tokens: '99'\n\
         temperature: 0.5\nmodel_timeout: 60\napi:\n",
        mock.url
    );
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [text.into_bytes(), windows.into_bytes(), wide] {
        let model = start(configured(content, "", &[]).unwrap()).await.0.unwrap();
        assert_eq!((model.name(), model.context(), model.reply_tokens()), ("qwén:2b", Some(4000), 99));
        assert_eq!(model.vision().coords, Coords::Image);
        ask(&model, &greeting()).await.unwrap();
        assert_eq!(mock.last().body["temperature"], 0.5);
    }
}

#[tokio::test]
async fn flags_and_variables_outrank_it_and_its_coords_stay_with_its_model() {
    let mock = service(|_| says("Hi")).await;
    let text = format!("base_url: {}\nmodel: filed\ncontext: 4000\ncoords: image", mock.url);
    for (line, variable, expected) in [
        ("--context 2000", "", ("filed", Some(2000), Coords::Image)),
        ("", "exported", ("exported", Some(4000), Coords::Norm)),
        ("--model flagged", "exported", ("flagged", Some(4000), Coords::Norm)),
    ] {
        let model = start(configured(&text, line, &[("FOVEAL_MODEL", variable)]).unwrap()).await.0.unwrap();
        assert_eq!((model.name(), model.context(), model.vision().coords), expected);
    }
}

#[test]
fn its_address_never_gets_the_key_of_a_provider_that_a_flag_names() {
    let variables = [("OPENAI_API_KEY", "secret")];
    let setup = configured("base_url: https://a.test/v1", "--provider openai", &variables).unwrap();
    assert_eq!(setup.addresses(), ["https://api.openai.com/v1"]);
    let setup = configured("provider: openai", "--base-url https://a.test/v1", &variables).unwrap();
    assert_eq!(setup.key_variable(), None);
}

#[test]
fn an_error_in_it_is_reported_with_a_hint() {
    for (text, message, hint) in [
        ("modle: m", "\"modle\" is not a key", "did you mean model?"),
        ("baseURL: x", "baseURL", "did you mean base_url?"),
        ("zzz: 1", "zzz", "its keys are: version, provider"),
        ("api_key: hunter2", "api_key", "FOVEAL_API_KEY"),
        ("version: 2\nnew_key: 1", "version 2", "update foveal"),
        ("context: lots", "'lots'", "flag"),
        ("provider: olama", "ollama", ""),
        ("model:\n  name: m", "model takes one value", "key: value"),
        ("model: a\nmodel: b", "line 2", ""),
        ("base_url: \"http://me:hunter2@a.test\nmodel: [", "line", "key: value"),
        ("model=m", "holds no keys", "key: value"),
    ] {
        let error = configured(text, "", &[]).unwrap_err();
        assert_error(&error, Code::BadInput, message, hint);
        assert!(
            error.message.contains("config.yaml: ") && !format!("{error:?}").contains("hunter2"),
            "{error:?}"
        );
    }
}

#[test]
fn an_empty_one_is_none_but_a_named_one_must_exist() {
    for text in ["", "# Nothing yet\n", "---\n"] {
        assert!(configured(text, "--model local", &[]).unwrap().is_local());
    }
    assert_error(&setup("--config no-such.yaml", &[]).unwrap_err(), Code::Io, "no-such.yaml", "path");
}
