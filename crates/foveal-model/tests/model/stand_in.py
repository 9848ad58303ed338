#!/usr/bin/env python3
"""Stands in for llama-server. It records how it was started, and does what its model file says."""

import json
import os
import ssl
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import TCPServer

words = [word for word in sys.argv[1:] if word != "--jinja"]
flags = dict(zip(words[::2], words[1::2], strict=True))
key = os.environ.get("LLAMA_API_KEY")
model = Path(flags["--model"]).read_bytes() if "--model" in flags else b""
loading = iter([503, 503])


class Handler(BaseHTTPRequestHandler):
    def send(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def is_let_in(self):
        if key and self.headers["authorization"] != f"Bearer {key}":
            self.send(401, {"error": {"message": "Invalid API Key"}})
            return False
        return True

    def do_GET(self):
        status = 503 if b"stall" in model else next(loading, 200)
        if self.path == "/health" or status != 200:
            self.send(status, {})
        elif self.is_let_in():
            self.send(200, {"data": [{"id": Path(flags["--model"]).name}], **settings()})

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        if b"crash" in model:
            print("out of memory", file=sys.stderr, flush=True)
            os._exit(3)
        if self.is_let_in():
            self.send(200, {"choices": [{"message": {"content": "Standing in"}, "finish_reason": "stop"}]})

    def log_message(self, *_):
        pass


def settings():
    return {"default_generation_settings": {"n_ctx": int(flags["--ctx-size"])}}


if "STAND_IN_RECORD" in os.environ:
    record = {"pid": os.getpid(), "flags": flags, "variables": list(os.environ)}
    Path(os.environ["STAND_IN_RECORD"]).write_text(json.dumps(record))
if b"unknown" in model:
    print(*(f"loading layer {n}" for n in range(50)), f"key: {key}", sep="\n", flush=True)
    sys.exit("unknown model architecture")
TCPServer.allow_reuse_address = True
server = TCPServer((flags.get("--host", "127.0.0.1"), int(flags["--port"])), Handler)
if "--tls" in flags:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_address[1], flush=True)
server.serve_forever()
