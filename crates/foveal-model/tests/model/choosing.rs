//! Flags, variables and presets, as data: nothing here is started.

use foveal_core::error::Code;

use crate::rig::{assert_error, flags, setup};

const KEY: (&str, &str) = ("FOVEAL_API_KEY", "secret");

#[test]
fn each_provider_and_each_spelling_of_a_url_has_its_address() {
    for (line, addresses) in [
        ("--provider lmstudio", "http://localhost:1234/v1"),
        ("--provider Ollama", "http://localhost:11434/v1"),
        ("--provider llama.cpp", "http://localhost:8080/v1 http://localhost:9931/v1"),
        ("--provider vllm", "http://localhost:8000/v1"),
        ("--provider openai", "https://api.openai.com/v1"),
        ("--provider anthropic", "https://api.anthropic.com/v1"),
        ("--provider gemini", "https://generativelanguage.googleapis.com/v1beta"),
        ("--provider gemini --api openai", "https://generativelanguage.googleapis.com/v1beta/openai"),
        ("--provider openrouter", "https://openrouter.ai/api/v1"),
        ("--base-url openrouter.ai", "https://openrouter.ai/api/v1"),
        ("--base-url https://api.anthropic.com/v1/messages", "https://api.anthropic.com/v1"),
        ("--base-url box.test:5000/v1/", "http://box.test:5000/v1"),
        (
            "--base-url https://a.test/claude --api anthropic",
            "https://a.test/claude/v1 https://a.test/claude",
        ),
    ] {
        let setup = setup(line, &[KEY]).unwrap();
        assert_eq!((setup.addresses().join(" ").as_str(), setup.is_local()), (addresses, false));
    }
}

#[test]
fn with_no_model_the_error_says_how_to_set_one_up() {
    assert_error(
        &setup("", &[("OPENAI_API_KEY", "k")]).unwrap_err(),
        Code::Unavailable,
        "no model",
        "--model local",
    );
    assert_error(&setup("--model gpt-5", &[]).unwrap_err(), Code::Unavailable, "gpt-5", "--provider");
}

#[test]
fn flags_outrank_variables() {
    let variables = [("FOVEAL_BASE_URL", "http://a.test/v1"), ("FOVEAL_MODEL", "m")];
    assert_eq!(setup("", &variables).unwrap().addresses(), ["http://a.test/v1"]);
    assert_eq!(setup("--provider vllm", &variables).unwrap().addresses(), ["http://localhost:8000/v1"]);
    assert!(setup("--model local", &variables).unwrap().is_local());
    assert!(setup("--model-dir here", &variables[1..]).unwrap().is_local());
    assert!(setup("", &[("FOVEAL_MODEL", "local"), ("FOVEAL_PROVIDER", "")]).unwrap().is_local());
    assert!(!setup("--provider vllm", &[("FOVEAL_MODEL", "local")]).unwrap().is_local());
}

#[test]
fn what_cannot_be_meant_is_refused() {
    for (line, message) in [
        ("--model local --provider ollama", "a server is given too"),
        ("--model-dir here --model gpt-5", "another model"),
        ("--base-url ftp://a.test", "neither http nor https"),
        ("--base-url http://a.test:port", "invalid port"),
    ] {
        assert_error(&setup(line, &[]).unwrap_err(), Code::BadInput, message, "");
    }
    let error = setup("", &[("FOVEAL_PROVIDER", "olama")]).unwrap_err();
    assert_error(&error, Code::BadInput, "FOVEAL_PROVIDER", "ollama");
    for line in [
        "--context 0",
        "--temperature NaN",
        "--model-timeout 0",
        "--model-timeout inf",
        "--max-reply-tokens 0",
    ] {
        assert!(flags(line).is_err(), "{line}");
    }
}
