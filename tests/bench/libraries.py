"""Prints the median milliseconds of one call on the session `bench`: on the daemon's own socket, and through each Python library.

Usage: libraries.py ROUNDS METHOD KEYS
"""

import asyncio
import json
import os
import socket
import statistics
import sys
import time

import foveal

rounds, method, keys = int(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
request = json.dumps({"command": {method: keys}, "format": "json"}).encode() + b"\n"


def on_the_socket():
    """Returns the time from the request to its reply, which is neither parsed nor passed on."""
    with socket.socket(socket.AF_UNIX) as daemon, daemon.makefile("rb") as lines:
        daemon.connect(os.path.join(os.environ["FOVEAL_HOME"], "sessions/bench/socket"))
        lines.readline()
        start = time.perf_counter()
        daemon.sendall(request)
        reply = lines.readline()
        assert reply.startswith(b'{"ok":true'), reply
        return time.perf_counter() - start


async def main():
    times = []
    with foveal.Session("bench") as waiting:
        async with foveal.aio.Session("bench") as awaiting:
            for _ in range(rounds):
                bare, start = on_the_socket(), time.perf_counter()
                getattr(waiting, method)(**keys)
                middle = time.perf_counter()
                await getattr(awaiting, method)(**keys)
                times.append((bare, middle - start, time.perf_counter() - middle))
    print([statistics.median(column) * 1000 for column in zip(*times, strict=True)])


asyncio.run(main())
