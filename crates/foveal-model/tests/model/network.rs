//! Connections, and the proxies and root certificates that are read from the process's own variables.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use crate::mock::Mock;
use crate::rig::{ask, ask_with_deltas, greeting, model_with, rerun, waits};
use crate::services::says;
use crate::serving::STAND_IN;

const URL: &str = "TEST_ASKS_AT";

/// In the rerun test: prints what comes of a question, and says that it has.
async fn has_asked_as_child() -> bool {
    let Ok(url) = std::env::var(URL) else { return false };
    println!("{:?}", ask(&model_with(&format!("--base-url {url} --model m"), &[]).await, &greeting()).await);
    true
}

async fn asked_in_child(test: &str, variables: &[(&str, &str)]) -> String {
    let output = rerun(&format!("network::{test}"), variables).arg("--nocapture").output().await.unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn the_proxy_is_used_but_not_for_loopback() {
    if has_asked_as_child().await {
        return;
    }
    let (proxy, server) = (Mock::giving([says("by proxy")]).await, Mock::giving([says("directly")]).await);
    let by_name = format!("http://localhost:{}", server.port);
    for (url, said) in
        [("http://model.invalid", "by proxy"), (&server.url, "directly"), (&by_name, "directly")]
    {
        let variables = [(URL, url), ("http_proxy", &proxy.url)];
        let output = asked_in_child("the_proxy_is_used_but_not_for_loopback", &variables).await;
        assert!(output.contains(said), "{url}: {output}");
    }
}

#[tokio::test]
async fn a_private_root_is_trusted_only_through_ssl_cert_file() {
    if has_asked_as_child().await {
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    let line = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem \
                -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made =
        Command::new("openssl").args(line.split_whitespace()).current_dir(&dir).output().await.unwrap();
    assert!(made.status.success(), "{made:?}");
    let mut command = Command::new("python3");
    command.args([STAND_IN, "--port", "0", "--tls", "yes"]).current_dir(&dir);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let port = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let (url, root) = (format!("https://127.0.0.1:{port}"), dir.path().join("cert.pem"));
    let variables = [(URL, url.as_str()), ("SSL_CERT_FILE", root.to_str().unwrap())];
    for (variables, said) in [(&variables[..], "Standing in"), (&variables[..1], "set SSL_CERT_FILE")] {
        let output = asked_in_child("a_private_root_is_trusted_only_through_ssl_cert_file", variables).await;
        assert!(output.contains(said), "{output}");
    }
}

#[tokio::test]
async fn a_server_that_promises_to_keep_a_connection_and_does_not_loses_no_request() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let model =
        model_with(&format!("--base-url http://{} --model m", listener.local_addr().unwrap()), &[]).await;
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            tokio::spawn(async move {
                let mut request = Vec::new();
                while !request.ends_with(b"}") {
                    stream.read_buf(&mut request).await.unwrap();
                }
                let body = r#"{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}"#;
                let head =
                    format!("HTTP/1.1 200 OK\r\nKeep-Alive: timeout=5\r\nContent-Length: {}", body.len());
                stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
                let _hangs_up_at_the_next = stream.read_u8().await;
            });
        }
    });
    for _ in 0..3 {
        let (answer, deltas) = ask_with_deltas(&model, &greeting()).await;
        assert_eq!((answer.unwrap().text, waits(&deltas)), ("Hi".into(), vec![]));
    }
}

#[tokio::test]
async fn https_to_a_server_with_no_tls_is_explained() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let model =
        model_with(&format!("--base-url https://{} --model m", listener.local_addr().unwrap()), &[]).await;
    tokio::spawn(async move {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
        let _ = stream.read_to_end(&mut Vec::new()).await;
    });
    let error = ask(&model, &greeting()).await.unwrap_err();
    assert!(error.hint.contains("begin --base-url with http://"), "{error:?}");
}
