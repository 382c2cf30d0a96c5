"""Whether a receiver's failure is the code's fault, told by a real client from a server's real answers."""

import asyncio

import httpx
import openai
import pytest

from gaugeblock.trainers import ask_receiver, ask_receiver_async, receiver_prompt
from tests.support.scripted_model import scripted_model

PROMPT = receiver_prompt("<code>x</code>")


def by_httpx(url, original=None):
    def ask(messages):
        response = httpx.post(
            f"{url}/chat/completions", json={"model": "m", "messages": messages}, verify=False
        )
        return response.raise_for_status().json()["choices"][0]["message"]["content"]

    return ask_receiver(ask, PROMPT, original)


def by_openai(url, original=None):
    async def relay():
        async with openai.AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:

            async def ask(messages):
                completion = await client.chat.completions.create(model="m", messages=messages)
                return completion.choices[0].message.content

            return await ask_receiver_async(ask, PROMPT, original)

    return asyncio.run(relay())


@pytest.mark.parametrize("relay", [by_httpx, by_openai])
@pytest.mark.parametrize(
    ("answers", "original", "returned"),
    [
        pytest.param(["text"], None, "text", id="all is well"),
        pytest.param([400], None, "", id="a refusal"),
        pytest.param([500, "hi", 500, "hi"], "long", "", id="a short code that breaks it"),
        pytest.param([503, "hi", "text"], None, "text", id="a server that has just come back"),
        pytest.param([503], "y", "", id="a code that is no shorter"),
        pytest.param([503, 502], None, 503, id="an outage"),
        pytest.param([503, "hi", 502, 503], None, 502, id="a server that comes and goes"),
        pytest.param([429], None, 429, id="a rate limit"),
    ],
)
def test_only_a_failure_that_follows_the_code_is_blamed_on_it(relay, answers, original, returned):
    left = list(answers)
    with scripted_model(lambda *_: left.pop(0)) as model:
        if isinstance(returned, str):
            assert relay(model.url, original) == returned
        else:
            with pytest.raises((httpx.HTTPStatusError, openai.APIStatusError)) as raised:
                relay(model.url, original)
            assert raised.value.response.status_code == returned
    asked = [request["messages"] for request in model.requests]
    assert [messages == PROMPT for messages in asked] == [True, False, True, False][: len(answers)]
    assert all(messages[0] == PROMPT[0] for messages in asked)
