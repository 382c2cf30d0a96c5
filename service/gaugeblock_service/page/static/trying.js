// Try it: a form that makes one submission.

import { bodyOf, command, fitsInline } from "./curl.js";
import { byId, chosen, fill, html, offer } from "./dom.js";
import * as show from "./result.js";
import { ask, session } from "./service.js";

const MIB = 1 << 20;
const MOST_REFERENCE_BYTES = 16 * MIB;
const FORMS = new Map([["step", "step"], ["stp", "step"], ["stl", "stl"], ["py", "code"]]);
const LANGUAGES = new Map([["yaml", "YAML"], ["yml", "YAML"], ["json", "JSON"], ["toml", "TOML"]]);
const ALIGNMENTS = { part: ["none", "translate", "rigid", "similar"], shape: ["none", "unit-box"] };

const specs = new Map();
let scoring = false;

const dimensions = () => [...byId("spec-fields").querySelectorAll("input")];
const suffix = (file) => file.name.split(".").at(-1).toLowerCase();
const refusal = (words) => html("p", { class: "notice", role: "alert" }, words);

export function start() {
  const form = byId("try-form");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!scoring) score();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("change", showFields);
  byId("spec").addEventListener("change", showSpec);
  for (const input of dimensions()) input.addEventListener("input", () => (byId("spec").value = ""));
  byId("requirements-file").addEventListener("change", loadRequirements);
  byId("copy").addEventListener("click", copy);
  showFields();
}

export async function refresh() {
  if (specs.size) return;
  const splits = await ask("specs").catch(() => ({})); // the next poll asks again
  if (specs.size) return;
  for (const [split, members] of Object.entries(splits)) {
    for (const spec of members) specs.set(spec.id, spec);
    byId("spec").append(html("optgroup", { label: split }, members.map(({ id }) => html("option", {}, id))));
  }
  if (specs.size && dimensions().every(({ value }) => !value)) [byId("spec").value] = specs.keys();
  showSpec();
}

function showSpec() {
  const spec = specs.get(byId("spec").value);
  for (const input of spec ? dimensions() : []) input.value = spec[input.name];
}

function showFields() {
  for (const name of Object.keys(TASKS)) {
    const fields = byId(`${name}-fields`);
    fields.hidden = fields.disabled = name !== chosen(byId("against"));
  }
  offer(byId("align"), ALIGNMENTS[byId("compare").value].map((name) => [name]));
  byId("tolerance").disabled = byId("compare").value !== "part";
}

async function loadRequirements({ target }) {
  const [file] = target.files;
  if (!file) return;
  try {
    if (!LANGUAGES.has(suffix(file))) throw new Error("should be a .yaml, .json or .toml file");
    if (file.size > MIB) throw new Error("is over 1 MiB");
    byId("requirements").value = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    byId("language").value = LANGUAGES.get(suffix(file));
  } catch (error) {
    const why = error instanceof TypeError ? "is not UTF-8; save it as UTF-8" : error.message;
    fill(byId("trial"), refusal(`${file.name} ${why}`));
    byId("request").hidden = true;
    byId("trial").focus();
  }
  target.value = ""; // or the same file, once edited, could not be chosen again
}

async function referenceIn(file) {
  const form = FORMS.get(suffix(file));
  if (!form) throw new Error(`${file.name} should be a .step, .stp, .stl or .py file`);
  if (file.size > MOST_REFERENCE_BYTES) throw new Error(`${file.name} is over ${MOST_REFERENCE_BYTES / MIB} MiB`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed or gone since it was chosen; choose it again`);
  });
  if (form !== "stl") return { [form]: new TextDecoder().decode(bytes) };
  return { stl: btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("")) };
}

const TASKS = {
  spec() {
    const own = Object.fromEntries(dimensions().map((input) => [input.name, input.valueAsNumber]));
    return { kind: "cad", spec: byId("spec").value || own, scorer: byId("scorer").value };
  },

  async reference() {
    const { value: align } = byId("align");
    const tolerance = byId("tolerance");
    return {
      kind: byId("compare").value,
      reference: await referenceIn(byId("reference").files[0]),
      ...(align !== "none" && { align }),
      ...(tolerance.value && !tolerance.disabled && { tolerance: tolerance.valueAsNumber }),
    };
  },

  async requirements() {
    const body = JSON.stringify({ text: byId("requirements").value, language: byId("language").value });
    return { kind: "design", requirements: await ask("requirements", { method: "POST", body }) };
  },
};

async function score() {
  const trial = byId("trial");
  const busy = (now) => {
    scoring = now;
    byId("score").setAttribute("aria-disabled", now);
    trial.setAttribute("aria-busy", now);
    fill(byId("scoring"), now && "Scoring…");
  };
  busy(true);
  byId("request").hidden = true;
  try {
    const task = await TASKS[chosen(byId("against"))]();
    const body = bodyOf({ ...task, completion: byId("program").value, drawing: true });
    showRequest(body);
    const result = await ask("score", { method: "POST", body });
    const why = result.checks.length || result.metrics.built ? "the part could not be drawn" : "no part was built";
    const picture = result.drawing ? show.drawing(result.drawing) : show.note(`No drawing: ${why}.`);
    fill(trial, show.verdict(result), picture, show.checks(result), show.whole(result));
  } catch (error) {
    fill(trial, refusal(error.message));
  }
  busy(false);
  // Side by side, the result is in view, and the cursor should stay in the program.
  if (trial.getBoundingClientRect().top > byId("score").getBoundingClientRect().top) trial.focus();
  else fill(byId("scoring"), trial.querySelector("h2")?.textContent);
}

function showRequest(body) {
  const link = byId("request-file");
  URL.revokeObjectURL(link.href);
  link.hidden = fitsInline(body);
  if (!link.hidden) link.href = URL.createObjectURL(new Blob([body], { type: "application/json" }));
  fill(byId("curl"), command(new URL("score", location.origin + location.pathname).href, body, Boolean(session.token)));
  fill(byId("copy"), "Copy");
  byId("request").hidden = false;
}

// The clipboard's API is only for HTTPS and localhost, and a lab's service is often neither.
async function copy() {
  let copied = true;
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
  } catch {
    getSelection().selectAllChildren(byId("curl"));
    copied = document.execCommand("copy");
  }
  fill(byId("copy"), copied ? "Copied" : "Selected");
}
