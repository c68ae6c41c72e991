// Calls to the gateway, with an API key once it has asked for one.

import { byId, kept } from "./dom.js";
import { explain } from "./language.js";

const key = kept("sessionStorage", "realmwp-key");

export class Failure extends Error {
  /** `status` is 0 when no reply came. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get isAboutInput() {
    return this.status === 400 || this.status === 413;
  }
}

export async function post(route, body, signal) {
  for (;;) {
    try {
      return await send(route, body, signal);
    } catch (failure) {
      const wantsKey = failure.status === 401 || (failure.status === 403 && key.get());
      if (!wantsKey || !(await askForKey(failure.message))) throw failure;
    }
  }
}

async function send(route, body, signal) {
  const headers = { "Content-Type": "application/json", "X-Requested-With": "realmwp" };
  if (key.get()) headers.Authorization = `Bearer ${key.get()}`;
  const request = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(`v1/${route}`, request).catch(() => null);
  // A proxy's own error page is not JSON.
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (reply?.error?.message) throw new Failure(response.status, reply.error.message);
  throw new Failure(0, "cannot reach the server; check that it is running, then try again");
}

function askForKey(reason) {
  const dialog = byId("key-dialog");
  byId("key-reason").textContent = explain(reason);
  byId("key").value = dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => {
    const closed = () => {
      const given = dialog.returnValue === "use";
      if (given) key.set(byId("key").value.trim());
      resolve(given);
    };
    dialog.addEventListener("close", closed, { once: true });
  });
}
