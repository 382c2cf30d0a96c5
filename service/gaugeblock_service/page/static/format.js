// Numbers, times and outcomes as the page writes them.

const NONE = "–";
// From best to worst, and then those that have no reward. Each has a colour in page.css.
const OUTCOMES = [
  "pass", "compressed", "partial", "gated", "not_shorter", "mismatch", "runtime_error", "syntax_error", "no_solid",
  "no_code", "errored", "timeout", "out_of_memory", "crashed", "too_large", "unmeasurable", "invalid", "unavailable",
];

const rank = (outcome) => (OUTCOMES.includes(outcome) ? OUTCOMES.indexOf(outcome) : OUTCOMES.indexOf("invalid") - 0.5);

export const byOutcome = (one, other) => rank(one) - rank(other);
export const outcomeColour = (outcome) => `outcome-${OUTCOMES.includes(outcome) ? outcome : "other"}`;
export const hasReward = (outcome) => outcome !== "invalid" && outcome !== "unavailable";

export const sum = (numbers) => numbers.reduce((total, number) => total + (number ?? 0), 0);

export function amount(number) {
  if (number == null) return NONE;
  return number.toLocaleString("en", { maximumFractionDigits: number >= 100 ? 0 : number >= 1 ? 1 : 2 });
}

export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
export const reward = (number) => number?.toFixed(2) ?? NONE;
export const exactReward = (number) => (number == null ? NONE : String(Number(number.toFixed(4))));
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

export function duration(seconds) {
  if (seconds == null) return NONE;
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${amount(seconds)} s`;
}

export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const day = date.toDateString() === new Date().toDateString() ? "" : date.toLocaleDateString("en", { month: "short", day: "numeric" });
  return `${day} ${clock(seconds)}`.trim();
}

export function clock(seconds, exact = true) {
  const parts = { hour: "2-digit", minute: "2-digit", second: exact ? "2-digit" : undefined, hourCycle: "h23" };
  return new Date(seconds * 1000).toLocaleTimeString("en", parts);
}
