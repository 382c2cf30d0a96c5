// The frame of the page: the token, the three views, and the poll that keeps them current.

import * as answers from "./answers.js";
import { byId, fill, html, say } from "./dom.js";
import * as live from "./live.js";
import { ask, sentence, session } from "./service.js";
import * as trying from "./trying.js";

const POLL_MS = 2000;
const VIEWS = ["live", "answers", "try"];
const REFUSED = "The service does not know that token. Give the token alone, without the caller's name.";

let caller = null;
let asking = false;
let polls = 0;
let timer;

const view = () => VIEWS.find((name) => location.hash === `#${name}`) ?? VIEWS[0];

function showView() {
  const open = Boolean(caller) && !asking;
  for (const name of VIEWS) byId(`${name}-view`).hidden = !open || name !== view();
  for (const link of byId("tabs").children) link.setAttribute("aria-current", link.hash === `#${view()}` && "page");
  byId("tabs").hidden = !open;
  byId("token-form").hidden = !asking;
  byId("forget").hidden = !open || !session.token;
  say(byId("you"), open && session.token ? caller : "");
}

function showState(state, trouble) {
  say(byId("state"), state);
  byId("state").classList.toggle("good", state === "Ready");
  say(byId("trouble"), trouble && sentence(trouble));
}

function askForToken(why) {
  asking = true;
  session.keep(null);
  say(byId("token-refused"), why);
  showState("", "");
  showView();
  byId("token").select();
}

function showStatus(status) {
  // Nothing of one caller's may stay on the page for another.
  if (caller && caller !== status.you) return location.reload();
  caller = status.you;
  asking = false;
  byId("token").value = "";
  showView();
  showState(status.trouble ? "Not ready" : "Ready", status.trouble ?? status.gap);
  const reach = status.shared ? "Figures cover every front door on this Redis" : "Figures are in memory, and start anew with the service";
  if (!byId("about").firstChild) fill(byId("about"), `Gaugeblock ${status.version} · ${reach} · `, html("a", { href: "docs" }, "API"));
  live.update(status);
}

async function poll(arriving = false) {
  clearTimeout(timer);
  const turn = ++polls;
  try {
    const status = await ask(live.query());
    if (turn !== polls) return;
    showStatus(status);
    if (view() === "answers") await answers.refresh(arriving);
    if (view() === "try") await trying.refresh();
  } catch (error) {
    if (turn !== polls || error.status === 401) return;
    showState("No answer", `${error.message}; trying again`);
  }
  if (turn === polls && !document.hidden) timer = setTimeout(poll, POLL_MS);
}

session.onRefused = () => askForToken(session.token && REFUSED);

byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const token = byId("token").value.trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) return askForToken("A token is ASCII, without spaces.");
  session.keep(token);
  poll(true);
});

byId("forget").addEventListener("click", () => {
  session.keep(null);
  location.reload();
});

addEventListener("hashchange", () => {
  showView();
  live.render();
  if (!asking) poll(true);
});

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !asking) poll();
});

live.start(poll);
answers.start();
trying.start();
poll(true);
