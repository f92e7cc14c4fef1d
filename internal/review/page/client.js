// Calls to the server, and the secret that they need: the token in the address, or a key that the reviewer types.

const UNREACHABLE =
  "The server cannot be reached, and nothing more can be saved. Your earlier answers are safe. " +
  "Keep this tab open, start mirror review again, and try once more.";

// A Refusal is a call that failed. It may name the field at fault, or the secret that is needed: "token" or "key".
class Refusal extends Error {
  constructor({ message, field, needs }) {
    super(message);
    this.field = field;
    this.needs = needs;
  }
}

// tokenIn returns the token of an address, or undefined if it has none.
function tokenIn(address) {
  return /#token=(\w+)/.exec(address)?.[1];
}

function secret() {
  return tokenIn(location.hash) ?? sessionStorage.serverKey ?? "";
}

function useKey(key) {
  sessionStorage.serverKey = key;
  history.replaceState(null, "", location.pathname);
}

function useToken(token) {
  history.replaceState(null, "", `#token=${token}`);
}

// tabName tells this tab from those of other reviewers, also after a reload.
function tabName() {
  sessionStorage.tab ??= crypto.getRandomValues(new Uint32Array(2)).join("-");
  return sessionStorage.tab;
}

// call gets a path, or posts a body to it. It returns the response, or throws a Refusal.
async function call(path, body, options) {
  const request = { headers: { Authorization: `Bearer ${secret()}`, "Mirror-Tab": tabName() }, ...options };
  if (body) {
    request.method = "POST";
    request.body = JSON.stringify(body);
  }

  let response;
  try {
    response = await fetch(path, request);
  } catch {
    throw new Refusal({ message: UNREACHABLE });
  }
  if (!response.ok) {
    throw new Refusal(await response.json().catch(() => ({ message: UNREACHABLE })));
  }
  return response;
}

async function callForJSON(path, body) {
  const response = await call(path, body);
  return response.json();
}
