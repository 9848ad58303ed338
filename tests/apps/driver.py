"""Serves an application and gives foveal its commands. The benchmark of replies and the jobs share this."""

import base64
import json
import os
import shlex
import signal
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "Passw0rd-ada"
FORBIDDEN = {"eval", "--selector", "--test-id", "--id", "--x", "--from", "--to"}
commands = []


def foveal(*words):
    return subprocess.run([os.environ["FOVEAL"], *words], capture_output=True, text=True, check=False).stdout


def do(line, text=None):
    """Runs one command, whose last word is `text` if that is given."""
    words = shlex.split(line) + ([] if text is None else [str(text)])
    assert not FORBIDDEN.intersection(words), line
    reply = foveal(*words)
    commands.append(line)
    if os.environ.get("SHOW"):
        print(f"$ {line}\n{reply}")
    assert reply.startswith("ok: "), f"{line}\n{reply}"
    return reply


def expect(read, wanted):
    """An application may save a moment after it has answered."""
    deadline = time.monotonic() + 10
    while True:
        try:
            held = read()
        except (OSError, ValueError, StopIteration) as error:
            held = error
        if held == wanted:
            return
        assert time.monotonic() < deadline, f"the application holds {held!r}, not {wanted!r}"
        time.sleep(0.2)


@contextmanager
def serving(apps, name, port):
    url = f"http://127.0.0.1:{port}"
    command = [Path(__file__).with_name("serve"), apps, name, str(port)]
    with open(Path(apps, f"{name}.log"), "w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    try:
        deadline = time.monotonic() + 180
        while subprocess.run(["curl", "--silent", "--output", os.devnull, url], check=False).returncode:
            assert server.poll() is None and time.monotonic() < deadline, (
                f"{name} does not answer: see its log in {apps}"
            )
            time.sleep(0.2)
        yield url
    finally:
        foveal("close")
        os.killpg(server.pid, signal.SIGTERM)


def api(url, body=None, method=None):
    """Calls an application's own interface as the user ada. With a body and no method, it posts that."""
    headers = {
        "Content-Type": "application/json",
        "Authorization": "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode(),
    }
    with urllib.request.urlopen(
        urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
    ) as response:
        return json.load(response)
