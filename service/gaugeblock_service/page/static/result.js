// One result, as both the recent answers and Try it show it.

import { swatch } from "./charts.js";
import { html, visible } from "./dom.js";
import { duration, exactReward, outcomeColour } from "./format.js";

export const outcomeTag = (outcome) => html("span", { class: "outcome" }, swatch(outcomeColour(outcome)), outcome);

export function verdict(result) {
  const facts = [
    result.kind,
    result.scorer && `scorer ${result.scorer}`,
    result.cause && `cause: ${result.cause}`,
    result.cached ? "a reused verdict" : result.timing.run_ms > 0 && `ran for ${duration(result.timing.run_ms / 1000)}`,
    result.id && `id ${result.id}`,
  ];
  const figure = result.reward == null ? "No reward" : `Reward ${exactReward(result.reward)}`;
  return html(
    "div",
    { class: "verdict" },
    html("h2", {}, figure, " ", outcomeTag(result.outcome ?? result.status)),
    html("p", { class: "detail" }, result.detail),
    html("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
  );
}

export function checks({ checks: all }) {
  if (!all.length) return null;
  const failed = all.filter(({ passed }) => !passed);
  const rows = [...failed, ...all.filter(({ passed }) => passed)].map(({ name, passed, detail }) =>
    html(
      "li",
      { class: passed ? "passed" : "failed" },
      html("span", { class: "mark", role: "img", "aria-label": passed ? "Passed" : "Failed" }, passed ? "✓" : "✗"),
      html("b", {}, name),
      html("span", {}, detail),
    ),
  );
  const count = html("small", {}, `${all.length - failed.length} of ${all.length} passed`);
  return [html("h3", {}, "Checks", count), html("ul", { class: "checks" }, rows)];
}

// As an image from a data URL: no script runs in it, and opened alone it has no origin.
export function drawing(text) {
  const src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  const image = html("img", { src, alt: "The part from the top, the front and the right, and in isometric view" });
  const frame = html("div", { class: "drawing", tabindex: 0, role: "region", "aria-label": "Drawing" }, image);
  const zoom = html("button", { type: "button" }, "Enlarge");
  zoom.addEventListener("click", () => (zoom.textContent = frame.classList.toggle("large") ? "Fit" : "Enlarge"));
  const save = html("a", { href: src, download: "drawing.svg" }, "Download");
  return [html("div", { class: "bar" }, html("h3", {}, "Drawing"), save, zoom), frame];
}

export const note = (words) => html("p", { class: "soft" }, words);

export const text = (label, content) =>
  html("pre", { class: "text", tabindex: 0, role: "region", "aria-label": label }, content);

export function program(code) {
  const numbers = visible(code).split("\n").map((_, index) => index + 1);
  const gutter = html("pre", { "aria-hidden": "true" }, numbers.join("\n"));
  return html("div", { class: "program", tabindex: 0, role: "region", "aria-label": "Program" }, gutter, html("pre", {}, code));
}

export const folded = (title, content) => html("details", {}, html("summary", {}, title), text(title, content));

export const asJson = (value) => JSON.stringify(value, null, 2);

export const whole = ({ drawing: _, ...result }) => folded("The whole result", asJson(result));
