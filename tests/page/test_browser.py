"""The page in Chromium. A test also fails on a script error, a blocked load, or a call to another host."""

import json
import re
import subprocess
from typing import get_args
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from gaugeblock import Result
from gaugeblock.kinds.part.submission import PartAlignment
from gaugeblock.kinds.shape.submission import Alignment
from gaugeblock.tasks.specs import CadScorer
from gaugeblock_service.page import history
from gaugeblock_service.page.stores import RedisStore
from tests.support.browser import DESKTOP, PHONE, chromium, overflow, tab
from tests.support.designs import design
from tests.support.lab import Caller
from tests.support.processes import Server, clean_environment
from tests.support.samples import RIGHT, ROOT, TOO_THICK, cad, roundtrip, slow

pytestmark = pytest.mark.full

CUBE = ROOT / "tests" / "support" / "cube.step"
MARKUP = "</pre><img src=x onerror=document.title=1><script>document.title=1</script><b id=planted>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(request, browser, doors):
    """At the second front door, while `caller` sends to the first."""
    viewport = getattr(request, "param", DESKTOP)
    with tab(
        browser, doors[1].url, viewport, is_mobile=viewport is PHONE, has_touch=viewport is PHONE
    ) as page:
        yield page


both_widths = pytest.mark.parametrize("page", [DESKTOP, PHONE], ids=["desktop", "phone"], indirect=True)


def give_token(page, token):
    page.get_by_label("Token", exact=True).fill(token)
    page.get_by_role("button", name="Open").click()


def enter(page, caller, view):
    page.goto("/")
    give_token(page, caller.token)
    page.get_by_role("link", name=view).click()


def score(page, program=None):
    if program:
        page.get_by_label("Program, or").fill(program)
    page.get_by_role("button", name="Score").click()
    expect(page.locator("#trial")).to_have_attribute("aria-busy", "false")
    return page.locator("#trial")


def drawn(pane):
    """The SVG, once the browser has decoded it."""
    image = pane.locator(".drawing img")
    assert image.evaluate("async (image) => (await image.decode(), image.naturalWidth)") > 0
    return unquote(image.get_attribute("src").partition(",")[2])


def run_curl(page, caller, folder):
    command, env = page.locator("#curl").text_content(), clean_environment(GAUGEBLOCK_TOKEN=caller.token)
    assert caller.token not in command
    return json.loads(subprocess.check_output(["sh"], input=command, text=True, env=env, cwd=folder))


def test_it_asks_for_the_token_keeps_it_for_the_tab_and_forgets_it(page, caller, doors):
    page.goto("/")
    give_token(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("does not know that token")
    give_token(page, "pässword")
    expect(page.get_by_role("alert")).to_contain_text("ASCII")
    expect(page.get_by_role("navigation")).to_be_hidden()

    give_token(page, f" Bearer {caller.token} ")
    expect(page.locator("#you")).to_have_text(caller.name)
    page.reload()
    expect(page.locator("#state")).to_have_text("Ready")
    expect(page.locator("footer")).to_contain_text("every front door")
    assert caller.token not in page.url + page.content() + doors[1].log
    assert (page.context.cookies(), page.evaluate("localStorage.length")) == ([], 0)

    page.get_by_role("button", name="Forget token").click()
    expect(page.get_by_label("Token", exact=True)).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_an_open_service_asks_for_none_and_the_page_says_when_it_has_gone(browser, rq):
    with (
        Server(redis_url=rq.redis.url, recent_answers=0).wait_for() as server,
        tab(browser, server.url) as page,
    ):
        page.goto("/#answers")
        expect(page.locator("#no-answers")).to_contain_text("keeps no answers")
        expect(page.get_by_label("Token", exact=True)).to_be_hidden()
        server.stop()
        expect(page.locator("#state")).to_have_text("No answer")
        server.start()
        expect(page.locator("#state")).to_have_text("Ready")
        expect(page.locator("#trouble")).to_be_hidden()


@both_widths
def test_the_live_view_follows_the_work_without_a_reload(page, caller):
    enter(page, caller, "Live")
    page.get_by_label("Caller", exact=True).select_option(caller.name)
    job = caller.ask("POST", "/jobs", {"items": [slow(5) for _ in range(8)]}).json()
    cells = page.locator("#callers tr", has_text="you").locator("td")
    weight, slots, waiting = (cells.nth(column) for column in range(3))
    expect(weight).to_have_text("1")
    expect(waiting).to_have_text(re.compile("^[2-6]$"))
    expect(slots).to_have_text(re.compile("[1-9]"))
    caller.ask("DELETE", f"/jobs/{job['id']}")
    expect(waiting).to_have_text("0")

    caller.batch(roundtrip("abcd"), roundtrip("abcd"), roundtrip("abcd"), roundtrip("abcd", text="no"))
    card = page.locator("[data-kind=roundtrip]")
    expect(card.locator(".outcomes li")).to_have_text(["compressed375%", "mismatch125%"])
    expect(card.locator(".rewards li")).to_have_text(f"{caller.name}0.38")
    assert overflow(page) == 0
    for squeezed in ("h1", ".scroll"):
        assert page.locator(squeezed).evaluate("(box) => box.scrollWidth - box.clientWidth") == 0


@pytest.mark.parametrize(
    ("late", "words"), [(0.0, "0.00down from 0.50"), (1.0, "1.00up from 0.50"), (0.5, None)]
)
def test_a_collapse_or_a_leap_in_reward_stands_out(page, caller, rq, late, words):
    def minutes_ago(minutes, reward):
        tally = history.Tally()
        tally.count(caller.name, Result(kind="part", status="scored", outcome="partial", reward=reward))
        return minutes * 60, tally.sums({}, {}, 1)

    run = [minutes_ago(minutes, late if minutes < 20 else 0.5) for minutes in range(10, 40)]
    history.write(RedisStore(rq.redis.connection), run)
    enter(page, caller, "Live")
    page.get_by_label("1 hour").check()
    line = page.locator("[data-kind=part] .rewards li", has_text=re.compile(f"^{caller.name}[01]\\."))
    expect(line).to_have_text(f"{caller.name}{words or '0.50'}")
    expect(line.locator(".sharp")).to_have_count(1 if words else 0)


@both_widths
def test_answers_are_filtered_by_outcome_and_open_with_program_checks_and_drawing(page, caller, stranger):
    stranger.batch(cad(TOO_THICK))
    reply = f"Here it is:\n```python\n{TOO_THICK}\n```"
    [_, thick, *_] = caller.batch(cad(), cad(reply, id="thick"), cad("result = ("), roundtrip("abcd"))
    caller.answers(4)
    enter(page, caller, "Recent answers")
    rows, pane = page.locator("#answer-list button"), page.locator("#answer")
    expect(rows).to_have_count(4)
    page.get_by_role("radio", name="partial").check()
    expect(rows).to_have_count(1)
    rows.click()
    expect(pane.locator(".program pre").last).to_have_text(TOO_THICK)
    failed = [check["name"] for check in thick["checks"] if not check["passed"]]
    expect(pane.locator(".checks .failed b")).to_have_text(failed)
    assert drawn(pane) == caller.batch(cad(reply, drawing=True))[0]["drawing"]
    assert overflow(page) == 0

    if page.viewport_size == PHONE:
        expect(rows).to_be_hidden()
        page.get_by_role("button", name="Back to the list").click()
    expect(rows).to_have_count(1)
    page.get_by_role("button", name="Show 1 newer").click()
    expect(rows).to_have_count(2)


@both_widths
def test_text_from_a_model_stays_text(page, caller):
    text = f"{MARKUP}\u202e\x1b[2J\ud800{'W' * 300}"
    caller.batch(
        cad(f"raise ValueError({text!r})", id=MARKUP, metadata={MARKUP: text}),
        cad(text),
        roundtrip(MARKUP, code=text, text=text),
        design(RIGHT, {"check": "holes", "name": MARKUP[:40], "diameter": 9, "count": 1}),
        {"kind": "cad", MARKUP: 1},
    )
    caller.answers(5)
    enter(page, caller, "Recent answers")
    rows, pane = page.locator("#answer-list button"), page.locator("#answer")
    expect(rows).to_have_count(5)
    for row in rows.all():
        with page.expect_response(re.compile("/page/answer[?]")):
            row.click()
        expect(pane.locator(".outcome")).to_have_text(row.locator(".outcome").text_content())
        expect(pane.locator(".awaited")).to_have_count(0)
        assert MARKUP[:40] in pane.text_content()
        assert not re.search("[\u202e\x1b]", page.locator("main").text_content())
        assert page.locator("main :is(script, #planted, [onerror])").count() == 0
        assert overflow(page) == 0
        if page.viewport_size == PHONE:
            page.get_by_role("button", name="Back to the list").click()
    assert page.title() == "Gaugeblock"


def test_the_browser_would_refuse_markup_from_a_string(page):
    page.goto("/")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>markup</b>'")
    page.get_by_label("Token", exact=True).wait_for()
    page.faults.clear()


@both_widths
def test_a_program_is_tried_against_a_spec_and_curl_gives_the_same(page, caller, tmp_path):
    enter(page, caller, "Try it")
    expect(page.get_by_label("Length")).to_have_value("80")
    trial = score(page, f"{TOO_THICK}\n# it's $(touch ran) `touch ran` ⌀ \\\\n\n'''\nJSON\n'''")
    result = run_curl(page, caller, tmp_path)
    assert result["outcome"] == "partial"
    assert not list(tmp_path.iterdir())
    expect(trial.locator("h2")).to_have_text(f"Reward {round(result['reward'], 4)} partial")
    expect(trial.locator(".checks li")).to_have_count(len(result["checks"]))
    assert drawn(trial) == result["drawing"]
    assert overflow(page) == 0

    page.get_by_label("Thickness").fill("9")
    expect(score(page).locator("h2")).to_have_text("Reward 1 pass")
    expect(score(page, "result = (")).to_contain_text("No drawing: no part was built")


@pytest.mark.parametrize("kind", ["part", "shape"])
def test_a_program_is_tried_against_a_step_file_as_windows_saves_it(page, caller, tmp_path, kind):
    saved = tmp_path / "Würfel.STP"
    saved.write_bytes(CUBE.read_bytes().replace(b"\n", b"\r\n").replace(b"DATA;", b"DATA;/* W\xfcrfel */"))
    enter(page, caller, "Try it")
    page.get_by_role("radio", name="STEP file").check()
    page.get_by_label("Reference").set_input_files(saved)
    page.get_by_label("Compare").select_option(kind)
    page.get_by_label("Align").select_option({"part": "similar", "shape": "unit-box"}[kind])
    trial = score(page, "result = cq.Workplane().box(3, 3, 3)")
    expect(trial.locator("h2")).to_have_text("Reward 1 pass")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download request.json").click()
    download.value.save_as(tmp_path / "request.json")
    result = run_curl(page, caller, tmp_path)
    assert (result["kind"], result["drawing"]) == (kind, drawn(trial))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("part.step", b"not a model", "reference"),
        ("part.iges", b"", "should be a .step"),
        ("part.step", bytes(17 << 20), "over 16 MiB"),
    ],
    ids=["unreadable", "another format", "too large"],
)
def test_a_file_that_cannot_be_a_reference_is_refused_and_has_no_reward(page, doors, name, content, words):
    enter(page, Caller("team0", doors[0]), "Try it")
    page.get_by_role("radio", name="STEP file").check()
    page.get_by_label("Reference").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    expect(score(page).get_by_role("alert")).to_contain_text(words)
    expect(page.locator("#trial h2")).to_have_count(0)


def test_the_form_offers_every_scorer_and_alignment(page, caller):
    def options(name):
        return {*page.locator(f"#{name} option").all_text_contents()}

    enter(page, caller, "Try it")
    assert options("scorer") == {*get_args(CadScorer)}
    page.get_by_role("radio", name="STEP file").check()
    for kind, alignments in (("part", PartAlignment), ("shape", Alignment)):
        page.get_by_label("Compare").select_option(kind)
        assert options("align") == {*get_args(alignments)}


def test_a_program_is_tried_against_requirements_typed_or_loaded(page, caller, tmp_path):
    enter(page, caller, "Try it")
    page.get_by_role("radio", name="Requirements").check()
    trial = score(page)
    expect(trial.locator(".checks .failed b")).to_have_text(["mass"])
    assert drawn(trial) == run_curl(page, caller, tmp_path)["drawing"]

    (file := tmp_path / "needs.toml").write_bytes(
        b'\xef\xbb\xbf[[requirements]]\r\ncheck = "holes"\r\ndiameter = 6.5\ncount = 4'
    )
    page.get_by_label("Or load a file").set_input_files(file)
    expect(page.get_by_label("Written in")).to_have_value("TOML")
    expect(score(page).locator("h2")).to_have_text("Reward 1 pass")

    page.get_by_label("List of requirements").fill("[[requirements]")
    expect(score(page).get_by_role("alert")).to_contain_text("not valid TOML")
