// Keeps the queue and a pending request up to date. Every page works without this script.
//
// The daemon only says "something changed"; the page is then fetched again and merged, in such a
// way that nothing a person may be about to press moves, and nothing they typed is lost.
"use strict";

const byID = (id) => document.getElementById(id);

// Time left is counted from the daemon's figure, since the browser's clock may be wrong.
const deadlines = new WeakMap();

function countDown() {
  for (const time of document.querySelectorAll("time[data-seconds]")) {
    if (!deadlines.has(time)) deadlines.set(time, Date.now() + time.dataset.seconds * 1000);
    const left = Math.max(0, Math.round((deadlines.get(time) - Date.now()) / 1000));
    const clock = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60];
    time.textContent = clock.slice(clock[0] ? 0 : 1).map((n, i) => String(n).padStart(i ? 2 : 1, "0")).join(":");
    time.classList.toggle("soon", left < 120);
  }
}

// New rows go at the end. A settled row fades where it stands, and goes once no live row is below it.
function mergeQueue(queue, fresh) {
  for (const row of queue.children) row.classList.toggle("settled", !fresh.getElementById(row.id));
  dropSettledTail(queue);
  queue.append(...[...fresh.getElementById("queue").children].filter((row) => !byID(row.id)));
}

function dropSettledTail(queue) {
  while (queue.lastElementChild?.matches(".settled:not(:hover, :focus-within)")) queue.lastElementChild.remove();
}

function showOutcome(fresh) {
  const note = byID("note");
  byID("main").replaceWith(fresh.getElementById("main"));
  if (note?.value && byID("unsent")) {
    note.readOnly = true;
    byID("note").replaceWith(note);
    byID("unsent").hidden = false;
  }
}

function merge(fresh) {
  if (fresh.getElementById("main").dataset.state !== byID("main").dataset.state) showOutcome(fresh);
  if (byID("queue")) mergeQueue(byID("queue"), fresh);
  for (const part of fresh.querySelectorAll("[data-refresh]")) {
    if (!part.isEqualNode(byID(part.id))) byID(part.id).replaceWith(part);
  }
  document.title = fresh.title;
  countDown();
}

let stream, refreshing, stale, submitted;

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale && !submitted) {
    stale = false;
    try {
      const response = await fetch(document.body.dataset.page);
      if (response.redirected && !byID("note")?.value) return location.reload(); // signed out
      if (!response.ok || response.redirected) throw new Error(response.statusText);
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!submitted) merge(fresh);
      byID("offline").hidden = true;
    } catch {
      byID("offline").hidden = false;
    }
    await new Promise((resume) => setTimeout(resume, 300));
  }
  refreshing = false;
}

// A browser has few connections to one host, so a tab out of sight gives its stream up.
function listen() {
  stream?.close();
  if (document.hidden) return document.querySelectorAll(".settled").forEach((row) => row.remove());
  stream = new EventSource(document.body.dataset.live);
  stream.onmessage = stream.onerror = refresh;
}

document.addEventListener("visibilitychange", listen);
// A person's own decision is not news: the page that answers the form shows it.
document.addEventListener("submit", () => { submitted = true; });
addEventListener("pageshow", () => { submitted = false; listen(); });
addEventListener("pagehide", () => stream?.close());
setInterval(countDown, 1000);
setInterval(() => {
  if (byID("queue")) dropSettledTail(byID("queue"));
  if (stream?.readyState === EventSource.CLOSED && !document.hidden) listen();
}, 3000);
countDown();
