"""Both HTTP clients behind one blocking face."""

import asyncio

import pytest

from gaugeblock import AsyncClient, Client


class Blocking:
    """An AsyncClient on a new event loop for every call, as some trainers use it."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, name):
        method = getattr(vars(self)["client"], name)
        return lambda *arguments, **options: asyncio.run(method(*arguments, **options))

    def stream_job(self, *arguments, **options):
        async def whole():
            return [indexed async for indexed in self.client.stream_job(*arguments, **options)]

        return asyncio.run(whole())


def blocking_async_client(*arguments, **options):
    return Blocking(AsyncClient(*arguments, **options))


with_each_client = pytest.mark.parametrize("connect", [Client, blocking_async_client], ids=["sync", "async"])
