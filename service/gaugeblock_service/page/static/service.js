// Talking to the service. Paths are relative, so the page also works under a proxy's prefix.

const KEY = `gaugeblock token for ${location.pathname}`;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A browser that is set to store nothing throws here, and the token then lasts until a reload.
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export const session = {
  token: stored((storage) => storage.getItem(KEY)),
  onRefused() {},

  keep(token) {
    this.token = token;
    stored((storage) => (token ? storage.setItem(KEY, token) : storage.removeItem(KEY)));
  },
};

export async function ask(path, { method = "GET", body, signal } = {}) {
  const { token } = session;
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  // A poll that hangs must not leave old figures looking current. Scoring is ended by the service.
  signal ??= method === "GET" ? AbortSignal.timeout(15_000) : undefined;
  const response = await fetch(`page/${path}`, { method, headers, body, signal }).catch(() => {
    throw new Refusal("the service is not answering");
  });
  const content = await response.json().catch(() => null);
  if (response.ok && content) return content;
  if (response.status === 401 && token === session.token) session.onRefused();
  throw new Refusal(content?.detail ?? `the service, or a proxy before it, answered ${response.status}`, response.status);
}

export const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;
