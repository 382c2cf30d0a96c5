// The live view: who uses the slots, and how each kind's rewards and outcomes are going.

import { draw, swatch } from "./charts.js";
import { byId, chosen, fill, html, offer } from "./dom.js";
import { amount, byOutcome, counted, duration, hasReward, outcomeColour, percent, reward, sum } from "./format.js";

const CALLER_COLOURS = 8;
// A trend compares the first and the last of this share of the answers, so one small bucket cannot make it.
const END_SHARE = 0.2;
const SHARP_CHANGE = 0.25;

let last = null;
let paused = false;

export const query = () => `live?window=${chosen(byId("window"))}`;

export function start(refresh) {
  byId("window").addEventListener("change", () => {
    pause(false);
    refresh();
  });
  byId("caller").addEventListener("change", render);
  byId("pause").addEventListener("click", () => pause(!paused));
  addEventListener("resize", render);
}

function pause(wanted) {
  paused = wanted;
  fill(byId("pause"), paused ? "Resume" : "Pause");
}

export function update(live) {
  if (paused) return;
  last = live;
  render();
}

export function render() {
  if (!last || byId("live-view").hidden) return;
  const { history } = last;
  const names = [...new Set([...Object.keys(last.callers), ...Object.keys(history?.load ?? {})])].sort();
  const callers = names.map((name, index) => ({ name, colour: `caller-${index % CALLER_COLOURS}` }));
  offer(byId("caller"), [["", "All callers"], ...names.map((name) => [name])]);
  byId("caller").hidden = names.length < 2;
  showTiles(last);
  showCallers(last, callers);
  if (!history) return;

  const shown = callers.filter(({ name }) => [name, ""].includes(byId("caller").value));
  const charts = [];
  const figure = (chart) => {
    const element = html("figure", { class: chart.stacked ? "low" : "high" });
    charts.push([element, chart]);
    return element;
  };
  fill(byId("kinds"), kindCards(history, shown, figure));
  fill(byId("load"), loadCards(last, shown, figure));
  for (const [element, chart] of charts) draw(element, { history, height: element.clientHeight, ...chart });
}

// A caller may be named "constructor".
const own = (object, name) => (object && Object.hasOwn(object, name) ? object[name] : undefined);

function showTiles({ queues, history }) {
  const lately = (figure) => history && sum(Object.values(history.lately).map((each) => each[figure]));
  const results = history?.results ?? [];
  const count = (rows) => sum(rows.flatMap(({ counts }) => counts));
  const lost = count(results.filter(({ outcome }) => outcome === "unavailable"));
  const busy = history && Math.min(lately("slots"), queues.program.slots);
  const tile = (title, figure, note, alarming) =>
    html("div", { class: `card tile${alarming ? " alarming" : ""}` }, html("h2", {}, title), html("b", {}, figure), note);
  fill(
    byId("tiles"),
    tile("Slots in use", `${amount(busy)} of ${queues.program.slots}`, `and ${counted(queues.text.slots, "slot")} for round trips`, !queues.program.slots),
    tile("Queue", amount(queues.program.jobs), `programs, and ${counted(queues.text.jobs, "round trip")}`),
    tile("Throughput", amount(lately("rate")), "answers a second"),
    tile("Unavailable", amount(history && lost), `of ${counted(count(results), "result")} in the charts`, lost),
  );
}

function showCallers({ callers: present, history, you }, callers) {
  const rows = callers.map(({ name, colour }) => {
    const lately = own(history?.lately, name) ?? (history ? { slots: 0, rate: 0 } : {});
    const now = own(present, name);
    const cells = [amount(now?.weight), amount(lately.slots), amount(now?.queued), amount(lately.rate), duration(lately.wait)];
    const heading = html("th", { scope: "row" }, swatch(colour), name, name === you && html("small", {}, " you"));
    return html("tr", {}, heading, cells.map((cell) => html("td", {}, cell)));
  });
  fill(byId("callers").tBodies[0], rows);
}

function loadCards({ history, queues }, callers, figure) {
  const card = (title, name, least) => {
    const series = callers.flatMap((caller) => {
      const values = own(history.load, caller.name)?.[name];
      return values ? [{ ...caller, values }] : [];
    });
    const peaks = series.map((each) => `${each.name} peaked at ${amount(Math.max(...each.values))}`);
    const summary = `${title} over time: ${peaks.join(", ") || "none"}`;
    return html("div", { class: "card" }, html("h3", {}, title), figure({ series, stacked: true, least, summary, show: amount }));
  };
  return [card("Slots in use", "slots", queues.program.slots || 1), card("Waiting", "queued", 2), card("Answers a second", "rate", 1)];
}

const added = (rows, name) => rows[0][name].map((_, index) => sum(rows.map((row) => row[name][index])));

function meanOfEnd(buckets) {
  const wanted = sum(buckets.map(({ count }) => count)) * END_SHARE;
  let count = 0, total = 0;
  for (const bucket of buckets) {
    if (count >= wanted) break;
    count += bucket.count;
    total += bucket.total;
  }
  return total / count;
}

function rewardSeries(rows, caller) {
  const scored = rows.filter((row) => row.caller === caller.name && hasReward(row.outcome));
  if (!scored.length) return [];
  const totals = added(scored, "rewards");
  const buckets = added(scored, "counts").map((count, index) => ({ count, total: totals[index] }));
  const values = buckets.map(({ count, total }) => (count ? total / count : null));
  return [{ ...caller, values, first: meanOfEnd(buckets), latest: meanOfEnd(buckets.toReversed()) }];
}

function trend({ name, colour, first, latest }) {
  const change = latest - first;
  const way = change > 0 ? "up" : "down";
  const look = Math.abs(change) >= SHARP_CHANGE ? `sharp ${way}` : "soft";
  const note = reward(latest) !== reward(first) && html("span", { class: look }, `${way} from ${reward(first)}`);
  return html("li", {}, swatch(colour), name, html("b", {}, reward(latest)), note);
}

function kindCard(kind, rows, callers, figure) {
  const totals = added(rows, "counts");
  const outcomes = [...new Set(rows.map(({ outcome }) => outcome))].sort(byOutcome).map((name) => {
    const counts = added(rows.filter(({ outcome }) => outcome === name), "counts");
    const values = counts.map((count, index) => (count ? count / totals[index] : null));
    return { name, colour: outcomeColour(name), values, count: sum(counts) };
  });
  const rewards = callers.flatMap((caller) => rewardSeries(rows, caller));
  const trends = rewards.map(({ name, first, latest }) => `${name} from ${reward(first)} to ${reward(latest)}`);
  const shares = outcomes.map(({ name, colour, count }) =>
    html("li", {}, swatch(colour), name, html("b", {}, amount(count)), html("span", { class: "soft" }, percent(count / sum(totals)))),
  );
  return html(
    "article",
    { class: "card", "data-kind": kind },
    html("h3", { class: "kind" }, kind || "No known kind", html("small", {}, counted(sum(totals), "result"))),
    html("h4", {}, "Mean reward"),
    figure({ series: rewards, top: 1, show: reward, summary: `Mean reward over time: ${trends.join(", ") || "none"}` }),
    html("ul", { class: "legend rewards" }, rewards.map(trend)),
    html("h4", {}, "Outcomes"),
    figure({ series: outcomes, stacked: true, top: 1, show: percent, label: percent, summary: "The shares of the outcomes over time" }),
    html("ul", { class: "legend outcomes" }, shares),
  );
}

function kindCards({ results }, callers, figure) {
  const rows = results.filter((row) => callers.some(({ name }) => name === row.caller));
  const kinds = [...new Set(rows.map(({ kind }) => kind))].sort((one, other) => !one - !other || one.localeCompare(other));
  if (!kinds.length) return html("p", { class: "card empty" }, "Nothing was scored in this period. Each kind's reward and outcomes will appear here.");
  return kinds.map((kind) => kindCard(kind, rows.filter((row) => row.kind === kind), callers, figure));
}
