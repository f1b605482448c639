// Requests to the server. Any that takes a while shows its progress, and can be stopped.

import { $, make } from "./page.js";

const PATIENCE = 350;
let tab = sessionStorage.getItem("tab");
let running = 0;
let line = Promise.resolve();

export async function ask(label, action) {
  const job = crypto.randomUUID();
  const done = watch(label, job);
  try {
    const response = await fetch("act", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...action, tab, job }),
    }).catch(() => Promise.reject(new Error("the studio has been shut down")));
    if (response.status === 500) throw new Error("the studio failed at that; its terminal says why");
    if (response.headers.get("content-type") !== "application/json") return await response.blob();
    const reply = await response.json();
    if (reply.error) throw Object.assign(new Error(reply.error), reply);
    if (reply.tab) sessionStorage.setItem("tab", (tab = reply.tab));
    return reply;
  } finally {
    done();
  }
}

function watch(label, job) {
  const bar = make("progress");
  const stop = () => fetch(`jobs/${job}`, { method: "DELETE" });
  const row = make("div", {}, label, bar, make("button", { onclick: stop }, "Stop"));
  document.body.ariaBusy = ++running > 0;
  const timer = setInterval(async () => {
    if (!row.isConnected) $("jobs").append(row);
    const { share } = await fetch(`jobs/${job}`).then((response) => response.json(), () => ({}));
    if (share != null) bar.value = share;
  }, PATIENCE);
  return () => {
    clearInterval(timer);
    row.remove();
    // A moment later, in case this reply leads straight to the next request.
    setTimeout(() => (document.body.ariaBusy = --running > 0));
  };
}

/** Changes wait for each other, so that quick clicks all happen, and in order. */
export function inTurn(work) {
  const result = line.then(work);
  line = result.catch(() => {});
  return result;
}

/** For what only shows the present: calls that come while it runs become one more run. */
export function latest(work) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    try {
      while (wanted) {
        wanted = false;
        await work(() => wanted);
      }
    } finally {
      busy = false;
    }
  };
}
