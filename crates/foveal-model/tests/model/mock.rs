//! An HTTP server on loopback that records requests, and can break its replies at any byte.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

#[derive(Clone)]
pub struct Received {
    /// How many requests came before it.
    pub number: usize,
    pub method: String,
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Whole,
    /// The connection closes in the middle of the body.
    Dropped,
    /// Nothing more comes, and the connection stays open.
    Stalled,
    /// Not even the status comes.
    Mute,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: String,
    chunks: Vec<Vec<u8>>,
    ending: Ending,
}

impl Reply {
    pub fn of(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), chunks: vec![body.into()], ending: Ending::Whole }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::of(status, body.to_string()).header("content-type", "application/json")
    }

    pub fn stream(text: impl Into<Vec<u8>>) -> Self {
        Self::of(200, text).header("content-type", "text/event-stream")
    }

    pub fn header(self, name: &str, value: impl std::fmt::Display) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    pub fn in_chunks_of(self, length: usize) -> Self {
        Self { chunks: self.chunks.concat().chunks(length).map(Vec::from).collect(), ..self }
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }
}

pub struct Mock {
    pub port: u16,
    pub url: String,
    /// Notified when a client closes a connection that was stalled.
    pub hung_up: Arc<Notify>,
    seen: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    pub async fn new(answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let (seen, hung_up) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Notify::new()));
        let shared = (Arc::new(answer), seen.clone(), hung_up.clone());
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let (answer, seen, hung_up) = shared.clone();
                tokio::spawn(async move {
                    let request = read(&mut stream).await?;
                    let reply = {
                        let mut seen = seen.lock().unwrap();
                        let request = Received { number: seen.len(), ..request.clone() };
                        seen.push(request.clone());
                        answer(&request)
                    };
                    write(&mut stream, &reply, request.method == "HEAD").await?;
                    if matches!(reply.ending, Ending::Stalled | Ending::Mute) {
                        let _ = stream.read(&mut [0]).await;
                        hung_up.notify_one();
                    }
                    io::Result::Ok(())
                });
            }
        });
        Self { port, url: format!("http://127.0.0.1:{port}"), hung_up, seen }
    }

    /// Gives these in turn, and then the last again and again.
    pub async fn giving(replies: impl Into<Vec<Reply>>) -> Self {
        let replies = replies.into();
        Self::new(move |seen| replies[seen.number.min(replies.len() - 1)].clone()).await
    }

    pub fn seen(&self) -> Vec<Received> {
        self.seen.lock().unwrap().clone()
    }

    pub fn last(&self) -> Received {
        self.seen().pop().unwrap()
    }
}

async fn read(stream: &mut TcpStream) -> io::Result<Received> {
    let mut bytes = Vec::new();
    while stream.read_buf(&mut bytes).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(start) = head.parse(&bytes).map_err(io::Error::other)? else {
            continue;
        };
        let pair =
            |it: &httparse::Header| (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into_owned());
        let headers: BTreeMap<_, _> = head.headers.iter().map(pair).collect();
        if bytes.len() - start >= headers.get("content-length").map_or(0, |it| it.parse().unwrap()) {
            let (method, path) = (head.method.unwrap().into(), head.path.unwrap().into());
            let body = serde_json::from_slice(&bytes[start..]).unwrap_or_default();
            return Ok(Received { number: 0, method, path, headers, body });
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

async fn write(stream: &mut TcpStream, reply: &Reply, is_head: bool) -> io::Result<()> {
    if reply.ending == Ending::Mute {
        return Ok(());
    }
    let head = format!("HTTP/1.1 {} \r\nconnection: close\r\n{}", reply.status, reply.headers);
    if is_head {
        let length = reply.chunks.concat().len();
        return stream.write_all(format!("{head}content-length: {length}\r\n\r\n").as_bytes()).await;
    }
    let mut bytes = format!("{head}transfer-encoding: chunked\r\n\r\n").into_bytes();
    for chunk in reply.chunks.iter().filter(|it| !it.is_empty()) {
        bytes.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    if reply.ending == Ending::Whole {
        bytes.extend(b"0\r\n\r\n");
    }
    stream.write_all(&bytes).await
}
