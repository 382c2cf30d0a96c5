// A request as a command for a POSIX shell.

import { escaped } from "./dom.js";

// Past this, a terminal may cut a pasted line.
const MOST_LINE_CHARACTERS = 4000;
const MOST_CHARACTERS = 32_000;

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// All printable ASCII, so that nothing in a program can act on the terminal that it is pasted into.
export function bodyOf(submission) {
  const value = (given) =>
    Array.isArray(given) ? `[\n${given.map((each) => `    ${JSON.stringify(each)}`).join(",\n")}\n  ]` : JSON.stringify(given);
  const fields = Object.entries(submission).map(([name, given]) => `  "${name}": ${value(given)}`);
  return `{\n${fields.join(",\n")}\n}`.replace(/[^\n -~]/g, escaped);
}

export const fitsInline = (body) =>
  body.length <= MOST_CHARACTERS && body.split("\n").every((line) => line.length <= MOST_LINE_CHARACTERS);

// A shell expands nothing in a quoted here-document, and no line of the body can be its delimiter.
export function command(url, body, needsToken) {
  return [
    `curl -sS ${quoted(url)}`,
    ...(needsToken ? ['-H "Authorization: Bearer $GAUGEBLOCK_TOKEN"'] : []),
    "-H 'Content-Type: application/json'",
    fitsInline(body) ? `--data-binary @- <<'JSON'\n${body}\nJSON\n` : "--data-binary @request.json\n",
  ].join(" \\\n  ");
}
