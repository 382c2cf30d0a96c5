"""The bundled round-trip messages: synthetic English, from templates that the two splits do not share."""

import functools
import random
from typing import Literal, TypeAlias

MessageSplit: TypeAlias = Literal["train", "test"]

TEMPLATES: dict[MessageSplit, tuple[str, ...]] = {
    "train": (
        "Please send {thing} to {team} before {day} {period}.",
        "We moved {count} {goods} from {place} to {other_place} on {day}.",
        "Could you ask {team} whether {thing} is still {state}?",
        "The meeting about {thing} starts at {time} on {day}, in {place}.",
        "Because of {trouble}, {team} will not reach {place} until {day} {period}.",
        "Order {number} holds {count} {goods} and should arrive on {day}.",
        "I left {thing} in {place}; it has been {state} since {day}.",
        "Reminder: {team} must {action} {thing} by {time}.",
        "There are only {count} {goods} left in {place}, so please order more.",
        "If {trouble} continues, we will {action} {thing} on {day} instead.",
        "Thank you for helping {team} to {action} {thing} this {period}.",
        "Ticket {number} says that {place} was closed at {time} after {trouble}.",
        "Nobody from {team} could find the {goods} that were meant for {place}.",
        "Do not {action} {thing} until {team} has counted the {goods}.",
        "On {day} {period}, {count} {goods} were returned because of {trouble}.",
        "Is there room in {place} for another {count} {goods}?",
        "Good news: {thing} is {state}, and {team} can start at {time}.",
        "After {trouble}, it took {count} minutes to get from {place} to {other_place}.",
        "Our plan is to {action} {thing} first and deliver the {goods} on {day}.",
        "Call extension {number} if {thing} is not {state} by {day} {period}.",
    ),
    "test": (
        "Has anyone told {team} that {count} {goods} are waiting outside {place}?",
        "Unless {thing} is {state} at {time}, expect questions from {team}.",
        "Invoice {number} covers the {goods} lost during {trouble} last {day}.",
        "Between {place} and {other_place}, {team} noticed {count} damaged {goods}.",
        "Sorry, {trouble} kept me away; may I {action} {thing} tomorrow {period}?",
        "Every {day} at {time}, somebody should {action} {thing}.",
        "Whoever borrowed {thing} from {place} ought to bring it back by {time}.",
        "Although {team} wanted {count} {goods}, request {number} remains {state}.",
    ),
}
_WORDS = {
    "thing": "the quarterly report, the delivery schedule, the safety checklist, the revised budget, "
    "the floor plan, the service contract, the training manual, the inventory list, the travel request, "
    "the repair estimate",
    "team": "the night shift, the design team, the accounts office, the maintenance crew, the front desk, "
    "the purchasing department, the quality inspectors, the delivery drivers",
    "place": "the north warehouse, the loading dock, the main workshop, the conference room, the basement, "
    "the harbour office, the testing laboratory, the visitor centre",
    "goods": "folding chairs, steel brackets, paper towels, spare batteries, wooden pallets, safety helmets, "
    "printer cartridges, copper pipes, glass bottles, extension cables",
    "trouble": "the heavy snow, the power failure, the rail strike, the water leak, the network outage, "
    "the road works",
    "state": "approved, unfinished, under review, on hold, ready, incomplete",
    "action": "review, update, sign, print, translate, archive, check, publish",
    "day": "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
    "period": "morning, afternoon, evening",
}
_SIZES: dict[MessageSplit, int] = {"train": 800, "test": 200}


@functools.cache
def bundled_messages(split: MessageSplit) -> tuple[str, ...]:
    rng = random.Random(f"messages:{split}")
    templates = TEMPLATES[split]
    drawn: dict[str, None] = {}
    while len(drawn) < _SIZES[split]:
        drawn[templates[len(drawn) % len(templates)].format_map(_draw_slots(rng))] = None
    return tuple(drawn)


def _draw_slots(rng: random.Random) -> dict[str, object]:
    slots: dict[str, object] = {slot: rng.choice(words.split(", ")) for slot, words in _WORDS.items()}
    slots["place"], slots["other_place"] = rng.sample(_WORDS["place"].split(", "), 2)
    return slots | {
        "count": rng.randrange(2, 100),
        "number": rng.randrange(1000, 10_000),
        "time": f"{rng.randrange(6, 20)}:{rng.randrange(0, 60, 15):02}",
    }
