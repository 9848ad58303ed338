//! A web server for one test.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tiny_http::{Header, Request, Response, Server};

type Handler = Arc<dyn Fn(Request) + Send + Sync>;

/// Beside its own pages it has `/slow?ms=N`, which answers "slow answer" after that long.
pub struct Site {
    server: Arc<Server>,
    routes: Arc<Mutex<HashMap<String, Handler>>>,
}

impl Site {
    /// `folder` serves the paths that have no page of their own.
    pub fn start(folder: Option<PathBuf>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let site = Self { server: server.clone(), routes: Arc::default() };
        site.handle("/slow", |request| {
            let digits = request.url().split("ms=").nth(1).and_then(|rest| rest.split('&').next());
            thread::sleep(Duration::from_millis(digits.unwrap().parse().unwrap()));
            let _ = request.respond(Response::from_string("slow answer"));
        });
        let routes = site.routes.clone();
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let path = request.url().split('?').next().unwrap().to_owned();
                let handler = routes.lock().unwrap().get(&path).cloned();
                let file = folder.as_ref().map(|folder| folder.join(&path[1..]));
                thread::spawn(move || match (handler, file.and_then(|file| std::fs::read(file).ok())) {
                    (Some(handler), _) => handler(request),
                    (None, Some(bytes)) => respond(request, &path, bytes),
                    (None, None) => {
                        drop(request.respond(Response::from_string("not here").with_status_code(404)))
                    }
                });
            }
        });
        site
    }

    pub fn handle(&self, path: &str, handler: impl Fn(Request) + Send + Sync + 'static) {
        self.routes.lock().unwrap().insert(path.to_owned(), Arc::new(handler));
    }

    /// Serves the HTML after `recorder.html`, and gives its URL.
    pub fn page(&self, path: &str, html: &str) -> String {
        let body = format!("{}{html}", include_str!("recorder.html"));
        self.handle(path, move |request| respond(request, ".html", body.clone().into_bytes()));
        self.url(path)
    }

    pub fn port(&self) -> u16 {
        self.server.server_addr().to_ip().unwrap().port()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port())
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn respond(request: Request, path: &str, bytes: Vec<u8>) {
    let kind = match path.rsplit('.').next().unwrap() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let _ = request
        .respond(Response::from_data(bytes).with_header(Header::from_bytes("Content-Type", kind).unwrap()));
}
