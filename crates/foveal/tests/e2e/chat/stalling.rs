//! A model that breaks off in mid-sentence and holds its connection, whenever it is told to "stall".

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::harness::model::Asked;

pub const HALF: &str = "Once upon a **time**";

#[derive(Default)]
pub struct Stalling {
    asked: Mutex<Vec<Value>>,
    /// How many stalled replies the client has hung up on.
    pub hung_up: AtomicUsize,
}

impl Stalling {
    /// Returns the model, and the flags that select it.
    pub fn start() -> (Arc<Self>, String) {
        let (model, listener) = (Arc::new(Self::default()), TcpListener::bind("127.0.0.1:0").unwrap());
        let flags = format!("--base-url http://{}/v1 --model stalling", listener.local_addr().unwrap());
        let shared = model.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let model = shared.clone();
                std::thread::spawn(move || model.serve(stream));
            }
        });
        (model, flags)
    }

    pub fn latest(&self) -> Asked {
        Asked(self.asked.lock().unwrap().last().unwrap().clone())
    }

    fn serve(&self, mut stream: TcpStream) -> Option<()> {
        let mut reader = BufReader::new(stream.try_clone().ok()?);
        let head: Vec<_> =
            (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let mut body = vec![0; head.iter().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok())?];
        reader.read_exact(&mut body).ok()?;
        let asked = Asked(serde_json::from_slice(&body).ok()?);
        let stalls = asked.latest().lines().last()?.contains("stall");
        self.asked.lock().unwrap().push(asked.0);
        let (text, finish) = if stalls { (HALF, None) } else { ("The end.", Some("stop")) };
        let event = json!({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]});
        let head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close";
        write!(stream, "{head}\r\n\r\ndata: {event}\n\n").ok()?;
        if !stalls {
            return stream.write_all(b"data: [DONE]\n\n").ok();
        }
        let _ = reader.read(&mut [0]);
        self.hung_up.fetch_add(1, Ordering::SeqCst);
        Some(())
    }
}
