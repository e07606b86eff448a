"""FastMCP on an OpenAPI document: `serve PATH` over stdio, or `convert PATH` once for each line of input."""

import json
import sys
import time

import httpx
from fastmcp import FastMCP


def load(path):
    with open(path, "rb") as file:
        return FastMCP.from_openapi(json.load(file), client=httpx.AsyncClient(base_url="http://127.0.0.1:9"))


action, path = sys.argv[1:]
if action == "serve":
    load(path).run(show_banner=False)
else:
    import asyncio

    for _ in sys.stdin:
        start = time.perf_counter()
        # Its middleware, which expands references at each listing, is left out of the time.
        tools = asyncio.run(load(path).list_tools(run_middleware=False))
        print(json.dumps({"ms": (time.perf_counter() - start) * 1000, "tools": len(tools)}), flush=True)
