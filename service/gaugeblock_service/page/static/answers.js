// The caller's recent answers. The list holds still while it is read, and newer answers come at a click.

import { swatch } from "./charts.js";
import { byId, chosen, fill, html, offer, say } from "./dom.js";
import { byOutcome, exactReward, moment, outcomeColour } from "./format.js";
import * as show from "./result.js";
import { ask, sentence } from "./service.js";

const TITLES = { original: "Original", sender: "Sender's reply", receiver: "Receiver's reply", code: "Code", text: "Restored text" };

let listed = [];
let opened = null;

export function start() {
  byId("newer").addEventListener("click", () => refresh(true));
  byId("kind").addEventListener("change", showFilters);
  byId("outcomes").addEventListener("change", showList);
  byId("back").addEventListener("click", () => {
    byId("answers-panes").classList.remove("reading");
    byId("answer-list").querySelector("[aria-current=true]")?.focus();
  });
  fill(byId("answer"), html("p", { class: "empty" }, "Choose an answer to see its program, checks and drawing."));
}

export async function refresh(wanted) {
  let found;
  try {
    found = await ask("answers");
  } catch (error) {
    say(byId("no-answers"), sentence(error.message));
    return;
  }
  const { answers, most } = found;
  const none = most ? "Answers that you send to be scored will be listed here." : "This service keeps no answers: recent_answers is 0.";
  if (wanted || !listed.length) {
    listed = answers;
    offer(byId("kind"), [["", "All kinds"], ...[...new Set(listed.map(({ kind }) => kind))].filter(Boolean).sort().map((kind) => [kind])]);
    showFilters();
  }
  say(byId("no-answers"), listed.length ? "" : none);
  for (const id of ["kind", "newer", "outcomes", "answers-panes"]) byId(id).hidden = !listed.length;
  const known = new Set(listed.map(({ key }) => key));
  const newer = answers.filter(({ key }) => !known.has(key)).length;
  fill(byId("newer"), newer ? `Show ${newer} newer` : "Refresh");
}

const ofTheKind = () => listed.filter(({ kind }) => [kind, ""].includes(byId("kind").value));

function showFilters() {
  const answers = ofTheKind();
  const outcomes = [...new Set(answers.map(({ outcome }) => outcome))].sort(byOutcome);
  const choice = outcomes.find((outcome) => outcome === chosen(byId("outcomes"))) ?? "";
  const chips = ["", ...outcomes].map((value) => {
    const input = html("input", { type: "radio", name: "outcome", value });
    input.checked = value === choice;
    const count = answers.filter(({ outcome }) => [outcome, ""].includes(value)).length;
    return html("label", {}, input, value && swatch(outcomeColour(value)), value || "All", html("small", {}, count));
  });
  fill(byId("outcomes"), chips);
  showList();
}

function showList() {
  const answers = ofTheKind().filter(({ outcome }) => [outcome, ""].includes(chosen(byId("outcomes"))));
  const rows = answers.map(({ key, at, kind, outcome, reward, id, detail }) => {
    const button = html(
      "button",
      { type: "button", "aria-current": key === opened?.key },
      show.outcomeTag(outcome),
      html("span", { class: "soft" }, [moment(at), kind, id].filter(Boolean).join(" · ")),
      html("b", {}, exactReward(reward)),
      html("span", { class: "detail" }, detail),
    );
    button.addEventListener("click", () => open(key, button));
    return html("li", {}, button);
  });
  fill(byId("answer-list"), rows);
}

async function open(key, button) {
  // A drawing that nobody waits for any more should not hold one of the browser's few connections.
  opened?.leaving.abort();
  opened = { key, leaving: new AbortController() };
  const { signal } = opened.leaving;
  for (const each of byId("answer-list").querySelectorAll("button")) each.setAttribute("aria-current", each === button);
  const picture = html("div");
  let answer;
  try {
    answer = await ask(`answer?key=${encodeURIComponent(key)}`, { signal });
    fill(byId("answer"), parts(answer, picture));
  } catch (error) {
    if (signal.aborted) return;
    fill(byId("answer"), html("p", { class: "notice", role: "alert" }, sentence(error.message)));
  }
  byId("answers-panes").classList.add("reading");
  if (!button.offsetParent) byId("answer").focus(); // a narrow screen shows it in place of the list
  if (answer) fill(picture, await drawingOf(answer, key, picture, signal));
}

function parts({ result, program, texts, task }, picture) {
  const { completion, ...others } = texts;
  return [
    show.verdict(result),
    picture,
    program && [html("h3", {}, "Program"), show.program(program)],
    !program && completion && [html("h3", {}, "Reply"), show.text("Reply", completion)],
    Object.entries(others).map(([name, text]) => [html("h3", {}, TITLES[name] ?? name), show.text(TITLES[name] ?? name, text)]),
    show.checks(result),
    program && completion.trim() !== program && show.folded("The whole reply", completion),
    Object.keys(task).length > 0 && show.folded("The task", show.asJson(task)),
    show.whole(result),
  ];
}

async function drawingOf({ result, program, undrawable }, key, picture, signal) {
  if (result.drawing) return show.drawing(result.drawing);
  if (undrawable) return program && show.note(`No drawing: ${undrawable}.`);
  fill(picture, html("div", { class: "bar" }, html("h3", {}, "Drawing")), html("p", { class: "drawing awaited", role: "status" }, "Drawing…"));
  try {
    const again = await ask(`drawing?key=${encodeURIComponent(key)}`, { method: "POST", signal });
    const differs = again.reward !== result.reward || again.outcome !== result.outcome;
    return [
      again.drawing ? show.drawing(again.drawing) : show.note("No drawing: the part could not be drawn."),
      differs && html("p", { class: "notice" }, `Run again for the drawing, this program gave ${again.outcome}, with reward ${exactReward(again.reward)}.`),
    ];
  } catch (error) {
    return show.note(`No drawing: ${error.message}.`);
  }
}
