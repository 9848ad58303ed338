"""Runs an IMAP server with a few messages, and an SMTP server that saves what it gets to the folder sent.

The two arguments are their ports, both on loopback.
"""

import subprocess
import sys
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox

imap_port, smtp_port = sys.argv[1:]
Controller(Mailbox("sent"), hostname="127.0.0.1", port=int(smtp_port)).start()
server = [Path(sys.executable).with_name("pymap"), "--no-tls", "--host", "127.0.0.1", "--port", imap_port]
server += ["--no-service", "admin", "--no-service", "managesieve"]
subprocess.run([*server, "dict", "--demo-data", "--demo-user", "ada", "--demo-password", "Passw0rd-ada"], check=True)
