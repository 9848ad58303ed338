"""Serves an application and gives foveal its commands. The benchmark of replies and the jobs share this."""

import base64
import json
import os
import signal
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "Passw0rd-ada"


def foveal(*words):
    return subprocess.run([os.environ["FOVEAL"], *words], capture_output=True, text=True, check=False).stdout


@contextmanager
def serving(apps, name, port):
    url = f"http://127.0.0.1:{port}"
    command = [Path(__file__).with_name("serve"), apps, name, str(port)]
    with open(Path(apps, f"{name}.log"), "w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    try:
        while subprocess.run(["curl", "--silent", "--output", os.devnull, url], check=False).returncode:
            assert server.poll() is None, f"{name} has ended: see its log in {apps}"
            time.sleep(0.2)
        yield url
    finally:
        foveal("close")
        os.killpg(server.pid, signal.SIGTERM)


def api(url, body=None):
    """Calls an application's own interface as the user ada. With a body, it posts that."""
    headers = {
        "Content-Type": "application/json",
        "Authorization": "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode(),
    }
    with urllib.request.urlopen(urllib.request.Request(url, body and json.dumps(body).encode(), headers)) as response:
        return json.load(response)
