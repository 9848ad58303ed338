//! Streams: as they come, however they are compressed, and however they end.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use serde_json::json;

use super::rig::Rig;
use super::screens::{NONE, asking, heat_in};
use super::wire::{closing, event, piece, saying};

#[test]
fn each_piece_reaches_the_client_before_the_next_is_sent() {
    let rig = Rig::start("");
    let (client, mut upstream, _) = rig.open("", &asking("One"));
    upstream.begin_stream("");
    let mut response = client.message();
    let all =
        [": wait\r\n\r\n".into(), piece("Café.\ncli"), piece("ck(250, "), piece("500)"), closing()].concat();
    for bytes in all.as_bytes().chunks(37) {
        upstream.write_chunk(bytes);
        assert_eq!(response.wire.chunk().unwrap(), bytes);
    }
    // The upstream has not ended the body yet, and a client need not wait for that.
    assert_eq!(heat_in(&rig.turn(&asking("Two"), "")), [[250, 500]]);
}

#[test]
fn tool_calls_are_joined_from_their_pieces_with_or_without_an_index() {
    let rig = Rig::start("");
    for indexes in [[json!(0), json!(1)], [json!(null), json!(null)]] {
        let (client, mut upstream, _) = rig.open("", &asking("One"));
        upstream.begin_stream("");
        let calls = [
            ("click", [r#"{"x": 25"#, r#"0, "y": 250}"#]),
            ("computer", [r#"{"action": "right_click", "coordi"#, r#"nate": [750, 500]}"#]),
        ];
        for (index, (name, [start, end])) in indexes.iter().zip(calls) {
            for function in [json!({"name": name, "arguments": start}), json!({"arguments": end})] {
                upstream.write_chunk(event(
                    json!({"tool_calls": [{"index": index, "function": function}]}),
                    None,
                ));
            }
        }
        upstream.write_chunk(closing());
        upstream.write_chunk("");
        client.message().body();
        assert_eq!(heat_in(&rig.turn(&asking("Two"), "")), [[250, 250], [750, 500]]);
    }
}

fn compressed(encoding: &str, plain: &[u8]) -> Vec<u8> {
    let (mut bytes, level) = (Vec::new(), Compression::fast());
    match encoding {
        "gzip" => GzEncoder::new(&mut bytes, level).write_all(plain).unwrap(),
        "deflate" => ZlibEncoder::new(&mut bytes, level).write_all(plain).unwrap(),
        "Deflate" => DeflateEncoder::new(&mut bytes, level).write_all(plain).unwrap(),
        "zstd" => bytes = zstd::encode_all(plain, 1).unwrap(),
        // Brotli's header of a stored block, the block, and an empty last one.
        _ => bytes = [&((plain.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes()[..3], plain, &[3]].concat(),
    }
    bytes
}

#[test]
fn a_compressed_reply_stays_so_and_gives_its_actions() {
    let rig = Rig::start("");
    for encoding in ["gzip", "deflate", "Deflate", "zstd", "br"] {
        for plain in [saying("click(500, 500)"), piece("click(500, 500)") + &closing()] {
            let (client, mut upstream, _) =
                rig.open("Accept-Encoding: gzip, deflate, br, zstd\r\n", &asking("One"));
            let bytes = compressed(encoding, plain.as_bytes());
            upstream.begin_stream(&format!("Content-Encoding: {encoding}\r\n"));
            bytes.chunks(20).chain([&[][..]]).for_each(|it| upstream.write_chunk(it));
            let mut response = client.message();
            assert_eq!(response.body(), bytes);
            assert_eq!(response.header("content-encoding"), Some(encoding));
            assert_eq!(heat_in(&rig.turn(&asking("Two"), "")), [[500, 500]], "{encoding}");
        }
    }
}

#[test]
fn a_dropped_stream_is_dropped_for_the_client_and_its_retry_keeps_the_heat() {
    let rig = Rig::start("");
    rig.turn(&asking("One"), "click(250, 250)");
    let begun = piece("click(750, 750)\n");
    for (is_chunked, sent) in
        [(true, begun.clone()), (false, begun.clone()), (true, begun + &event(json!({}), Some("stop")))]
    {
        let (client, mut upstream, got) = rig.open("", &asking("Two"));
        assert_eq!(heat_in(&got), [[250, 250]]);
        if is_chunked {
            upstream.begin_stream("");
            upstream.write_chunk(&sent);
        } else {
            upstream.write(format!("HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n{sent}"));
        }
        drop(upstream);
        let mut response = client.message();
        assert_eq!(response.wire.chunk().unwrap(), sent.as_bytes());
        assert_eq!(response.wire.chunk(), None);
    }
    assert_eq!(heat_in(&rig.turn(&asking("Two, with a new picture"), "")), [[250, 250]]);
}

#[test]
fn a_reply_that_is_cut_off_or_fails_gives_no_heat() {
    let rig = Rig::start("");
    let failure = "data: {\"error\": {\"message\": \"overloaded\"}}\n\ndata: [DONE]\n\n";
    for end in [event(json!({}), Some("length")) + "data: [DONE]\n\n", failure.into(), String::new()] {
        rig.exchange("", &asking("One"), 200, &(piece("click(500, 500)\n") + &end));
        assert_eq!(heat_in(&rig.turn(&asking("Two"), "")), NONE, "{end}");
    }
}

#[test]
fn a_client_that_hangs_up_cancels_the_upstream_request() {
    let mut rig = Rig::start("");
    let (client, mut upstream, _) = rig.open("", &asking("One"));
    drop(client);
    assert!(upstream.is_closed());

    let (client, mut upstream, _) = rig.open("", &asking("One"));
    upstream.begin_stream("");
    upstream.write_chunk(piece("Half"));
    client.message().wire.chunk().unwrap();
    assert!(upstream.is_closed());
    let turns = rig.interrupt();
    assert_eq!((turns.len(), &turns[1]["reply"]), (2, &json!("Half")));
    assert!(turns.iter().all(|it| it["error"]["message"].as_str().unwrap().contains("hung up")), "{turns:?}");
}
