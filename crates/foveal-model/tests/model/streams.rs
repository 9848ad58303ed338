//! Reading a Chat Completions reply: its framing, its thinking, its end and its counts.

use foveal_model::{Delta, End, Usage};
use serde_json::json;

use crate::mock::{Ending, Mock, Reply};
use crate::rig::{ask, ask_with_deltas, greeting, model, outcome};
use crate::services::{delta, events, finish, says, stream, words};

fn usage(input: u64, output: u64) -> serde_json::Value {
    json!({"choices": [], "usage": {"prompt_tokens": input, "completion_tokens": output}})
}

#[tokio::test]
async fn deltas_are_reported_as_they_come_and_the_last_chunk_has_the_counts() {
    let mock = Mock::giving([stream(&[words("Good"), words(" day"), finish("stop"), usage(12, 2)])]).await;
    let (answer, deltas) = ask_with_deltas(&model(&mock, "").await, &greeting()).await;
    let answer = answer.unwrap();
    assert_eq!(deltas, [Delta::Text("Good".into()), Delta::Text(" day".into())]);
    assert_eq!((&*answer.text, answer.end), ("Good day", End::Complete));
    assert_eq!(answer.usage, Some(Usage { input: 12, output: 2, cached: 0 }));
    assert_eq!(
        (&mock.last().body["stream"], &mock.last().body["stream_options"]),
        (&json!(true), &json!({"include_usage": true}))
    );
}

#[tokio::test]
async fn thinking_that_gemini_counts_only_in_the_total_is_output() {
    let counts =
        json!({"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 50}});
    let answer = outcome(stream(&[words("a"), finish("stop"), counts])).await.unwrap();
    assert_eq!(answer.usage, Some(Usage { input: 10, output: 40, cached: 0 }));
}

#[tokio::test]
async fn comments_line_ends_and_characters_split_anywhere_do_not_matter() {
    let plain = format!(
        ": OPENROUTER PROCESSING\n\n{}:\n\n{}data:[DONE]",
        events(&[words("héllo 世界")]),
        events(&[words(" 🙂")])
    );
    for text in [plain.replace('\n', "\r\n"), plain] {
        for length in [1, 2, 7, 4096] {
            let answer = outcome(Reply::stream(text.clone()).in_chunks_of(length)).await.unwrap();
            assert_eq!(answer.text, "héllo 世界 🙂");
        }
    }
}

#[tokio::test]
async fn a_finished_reply_is_whole_whatever_becomes_of_the_connection() {
    let finished = events(&[words("Hi"), finish("stop")]);
    for reply in [
        Reply::stream(finished.clone()),
        Reply::stream(finished.clone()).ending(Ending::Dropped),
        Reply::of(200, finished).header("content-type", "text/plain"),
        says("Hi").ending(Ending::Stalled),
    ] {
        let mock = Mock::giving([reply]).await;
        assert_eq!(ask(&model(&mock, "").await, &greeting()).await.unwrap().text, "Hi");
        assert_eq!(mock.seen().len(), 1);
    }
}

#[tokio::test]
async fn a_server_that_ignores_stream_is_read_too() {
    let call = |name| json!({"type": "function", "function": {"name": name, "arguments": "{}"}});
    let message = json!({"content": "Hi", "reasoning_content": "Hm", "tool_calls": [call("a"), call("a")]});
    let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}], "usage": usage(3, 4)["usage"]});
    let mock = Mock::giving([Reply::of(200, format!("\n \n{body}")).in_chunks_of(2)]).await;
    let (answer, deltas) = ask_with_deltas(&model(&mock, "").await, &greeting()).await;
    let answer = answer.unwrap();
    assert_eq!(deltas, [Delta::Thinking("Hm".into()), Delta::Text("Hi".into())]);
    assert_eq!(
        (&*answer.text, answer.calls.len(), answer.usage),
        ("Hi", 2, Some(Usage { input: 3, output: 4, cached: 0 }))
    );
}

#[tokio::test]
async fn reasoning_is_found_under_either_name_and_taken_once() {
    for piece in [
        json!({"reasoning": "Hm", "content": ""}),
        json!({"reasoning_content": "Hm", "content": null}),
        json!({"reasoning": "Hm", "reasoning_content": "Hm"}),
    ] {
        let answer = outcome(stream(&[delta(piece), words("\n\nYes"), finish("stop")])).await.unwrap();
        assert_eq!((&*answer.thinking, &*answer.text), ("Hm", "Yes"));
    }
}

#[tokio::test]
async fn think_tags_are_removed_wherever_the_chunks_part() {
    for (content, thinking, text) in [
        ("<think>a < b</think>\n\nYes", "a < b", "Yes"),
        ("\n<think>\n\n</think>\n\nYes", "", "Yes"),
        ("click(1, 2)? No.\n</think>\n\nYes", "click(1, 2)? No.", "Yes"),
        ("Hm</think>{}", "Hm", "{}"),
        ("<think>never closed </thi", "never closed </thi", ""),
        ("<thing> and <", "", "<thing> and <"),
        ("<think>a</think>b</think>c", "a", "b</think>c"),
        (r#"{"text": "a \" </think> b"}"#, "", r#"{"text": "a \" </think> b"}"#),
        ("Models write <think> and </think>.", "", "Models write <think> and </think>."),
    ] {
        for length in [1, 3, 100] {
            let pieces = content.as_bytes().chunks(length).map(|it| words(str::from_utf8(it).unwrap()));
            let answer = outcome(stream(&pieces.chain([finish("stop")]).collect::<Vec<_>>())).await.unwrap();
            assert_eq!((&*answer.thinking, &*answer.text), (thinking, text), "in pieces of {length}");
        }
    }
}

#[tokio::test]
async fn tagged_thinking_is_not_reported_as_text() {
    let mock =
        Mock::giving([stream(&[words("<thi"), words("nk>Hm</"), words("think>Yes"), finish("stop")])]).await;
    let (_, deltas) = ask_with_deltas(&model(&mock, "").await, &greeting()).await;
    assert_eq!(deltas, [Delta::Thinking("Hm".into()), Delta::Text("Yes".into())]);
}

#[tokio::test]
async fn each_way_of_ending_is_told_apart() {
    for (chunks, text, end) in [
        (vec![delta(json!({"reasoning": "Hm"})), finish("length"), usage(100, 250)], "", End::CutOff),
        (vec![words("a"), finish("length"), usage(990, 10)], "a", End::ContextFull),
        (vec![words("a"), finish("content_filter")], "a", End::Refused),
        (vec![delta(json!({"refusal": "I cannot"})), finish("stop")], "I cannot", End::Refused),
    ] {
        let mock = Mock::giving([stream(&chunks)]).await;
        let answer = ask(&model(&mock, "--context 1000").await, &greeting()).await.unwrap();
        assert_eq!((&*answer.text, answer.end), (text, end));
    }
}

#[tokio::test]
async fn dropping_the_question_closes_the_connection() {
    let mock =
        Mock::giving([Reply::stream(events(&[words("Once")])).ending(Ending::Stalled), says("Hi")]).await;
    let (model, request, begun) = (model(&mock, "").await, greeting(), tokio::sync::Notify::new());
    let mut on_delta = |_| begun.notify_one();
    tokio::select! {
        answer = model.ask(&request, &mut on_delta) => panic!("it ended by itself: {answer:?}"),
        () = begun.notified() => {}
    }
    tokio::time::timeout(std::time::Duration::from_secs(30), mock.hung_up.notified()).await.unwrap();
    assert_eq!(ask(&model, &request).await.unwrap().text, "Hi");
}
