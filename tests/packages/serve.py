"""The official Python client opens the demo's page through the server that the arguments start."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(command, *words):
    server = StdioServerParameters(command=command, args=[*words, "mcp", "--allow", "file"], env=dict(os.environ))
    async with Client(server) as client:
        print(ascii((await client.call_tool("open", {"url": "foveal-demo/mail.html"})).content[0].text))


asyncio.run(main(*sys.argv[1:]))
