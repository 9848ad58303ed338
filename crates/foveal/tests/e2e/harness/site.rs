//! A web server for one test. Each connection has a thread and one request, so a slow answer holds up no other.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// The path and query. A proxy gets a whole URL.
    pub target: String,
    /// Names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub struct Response {
    status: u16,
    headers: String,
    body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), body: body.into() }
    }

    pub fn html(body: &str) -> Self {
        Self::new(200, format!("{}{body}", include_str!("recorder.html"))).header("Content-Type", "text/html")
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct Shared {
    folder: Option<PathBuf>,
    routes: Mutex<HashMap<String, Handler>>,
    requests: Mutex<Vec<Request>>,
}

/// Beside its own pages it has `/slow?ms=N`, which answers "slow answer" after that long.
pub struct Site {
    port: u16,
    shared: Arc<Shared>,
}

impl Site {
    /// `folder` serves the paths that have no page of their own.
    pub fn start(folder: Option<PathBuf>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            port: listener.local_addr().unwrap().port(),
            shared: Arc::new(Shared { folder, ..Shared::default() }),
        };
        site.handle("/slow", |request| {
            let digits = request.target.split("ms=").nth(1).and_then(|rest| rest.split('&').next());
            thread::sleep(Duration::from_millis(digits.unwrap().parse().unwrap()));
            Response::new(200, "slow answer")
        });
        let shared = Arc::downgrade(&site.shared);
        thread::spawn(move || {
            while let (Ok((stream, _)), Some(shared)) = (listener.accept(), shared.upgrade()) {
                thread::spawn(move || serve(stream, &shared));
            }
        });
        site
    }

    pub fn handle(&self, path: &str, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.shared.routes.lock().unwrap().insert(path.to_owned(), Arc::new(handler));
    }

    /// Serves the HTML after `recorder.html`, and gives its URL.
    pub fn page(&self, path: &str, html: &str) -> String {
        let html = html.to_owned();
        self.handle(path, move |_| Response::html(&html));
        self.url(path)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self, path: &str) -> String {
        self.url_at("127.0.0.1", path)
    }

    /// Chromium takes every name under `localhost` to loopback, and each for a site of its own.
    pub fn url_at(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.port)
    }
}

fn serve(mut stream: TcpStream, shared: &Shared) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let mut lines = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let (method, target) = (first.split(' ').next()?.to_owned(), first.split(' ').nth(1)?.to_owned());
    let headers = lines.filter_map(|line| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    });
    let headers: HashMap<String, String> = headers.collect();
    let mut body = vec![0; headers.get("content-length").map_or(Some(0), |it| it.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    let request = Request { method, target, headers, body };
    shared.requests.lock().unwrap().push(request.clone());

    let path = request.target.split('?').next()?;
    let handler = shared.routes.lock().unwrap().get(path).cloned();
    let file = shared.folder.as_ref().and_then(|folder| std::fs::read(folder.join(&path[1..])).ok());
    let Response { status, headers, body } = match (handler, file) {
        (Some(handler), _) => handler(&request),
        (None, Some(bytes)) => Response::new(200, bytes).header("Content-Type", kind_of(path)),
        (None, None) => Response::new(404, "not here"),
    };
    write!(
        stream,
        "HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    )
    .ok()?;
    stream.write_all(&body).ok()
}

fn kind_of(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
