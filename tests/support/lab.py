"""A caller with a token, and what the page's routes tell it."""

import dataclasses
import json
from collections import Counter

from tests.support.processes import Server, eventually


@dataclasses.dataclass(frozen=True)
class Caller:
    name: str
    door: Server

    @property
    def token(self):
        return f"{self.name}-secret"

    def at(self, door):
        return Caller(self.name, door)

    def ask(self, method, route, document=None, **params):
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        content = None if document is None else json.dumps(document)
        return self.door.http.request(method, route, params=params, content=content, headers=headers)

    def get(self, route, **params):
        return self.ask("GET", route, **params).raise_for_status().json()

    def batch(self, *items, **more):
        return self.ask("POST", "/score/batch", {"items": items, **more}).raise_for_status().json()["results"]

    def answers(self, count):
        """By their ids, once so many are listed."""

        def listed():
            answers = self.get("/page/answers")["answers"]
            return len(answers) >= count and {answer["id"]: answer for answer in answers}

        return eventually(listed)

    def charted(self, count, window="5m"):
        """Its counts and its summed rewards by kind and outcome, once so many are in the charts."""

        def figures():
            counts, rewards = Counter(), Counter()
            for row in self.get("/page/live", window=window)["history"]["results"]:
                if row["caller"] == self.name:
                    counts[row["kind"], row["outcome"]] = sum(row["counts"])
                    rewards[row["kind"], row["outcome"]] = sum(row["rewards"])
            return counts.total() >= count and (counts, rewards)

        return eventually(figures)
