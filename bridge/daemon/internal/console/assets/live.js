// Keeps a page up to date, and says when it cannot. Every page works without this script.
//
// The page is fetched again and again, and merged into what is shown. No connection is held
// open, since a browser has only six to one host, and a seventh tab would wait for ever.
"use strict";

(() => {
  const silenceMs = 6000, maxShown = 120;
  const page = document.body.dataset, root = document.documentElement.dataset.root ?? "";

  /** @type {(id: string) => HTMLElement} For the parts of the layout, which every page has. */
  const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const hasTyped = (/** @type {ParentNode} */ within) => [...within.querySelectorAll("textarea")].some((box) => box.value);

  // Time left is counted from the daemon's figure, since the browser's clock may be wrong.
  /** @type {WeakMap<Element, number>} */
  const deadlines = new WeakMap();

  function countDown() {
    for (const time of document.querySelectorAll("time")) {
      const deadline = deadlines.get(time) ?? Date.now() + Number(time.dataset.seconds) * 1000;
      deadlines.set(time, deadline);
      const left = Math.max(0, Math.round((deadline - Date.now()) / 1000));
      const clock = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60];
      time.textContent = clock.slice(clock[0] ? 0 : 1).map((n, i) => String(n).padStart(i ? 2 : 1, "0")).join(":");
      time.classList.toggle("soon", left < 120);
    }
  }

  // A form that is gone stays in sight while it holds typed words. If they can no longer be sent, it says so.
  /** @type {(node: ChildNode) => void} */
  function drop(node) {
    if (!(node instanceof HTMLFormElement) || !hasTyped(node)) return node.remove();
    const box = /** @type {HTMLTextAreaElement} */ (node.querySelector("textarea"));
    if (!node.dataset.unsent || box.readOnly) return;
    box.readOnly = true;
    box.labels[0].textContent = node.dataset.unsent;
    node.classList.add("unsent");
  }

  const leftAlone = ["style", "open", "checked", "selected"];

  // Changes only what differs, so that focus, selection, scrolling and typed words all stay.
  /** @type {(shown: Element, fresh: Element) => void} */
  function morph(shown, fresh) {
    if (shown.matches("textarea, time, select")) return;
    for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (leftAlone.includes(name) || value === shown.getAttribute(name)) continue;
      if (value === null) shown.removeAttribute(name); else shown.setAttribute(name, value);
    }
    const idOf = (/** @type {Node | undefined} */ node) => node instanceof Element ? node.id : "";
    const wanted = new Set(Array.from(fresh.children, idOf));
    const rest = Array.from(shown.childNodes).filter((node) => !idOf(node) || wanted.has(idOf(node)) || drop(node));
    for (const node of Array.from(fresh.childNodes)) {
      const at = idOf(node) ? rest.findIndex((old) => idOf(old) === idOf(node)) : !idOf(rest[0]) && rest[0]?.nodeName === node.nodeName ? 0 : -1;
      rest.splice(0, at).forEach(drop);
      const old = at < 0 ? undefined : rest.shift();
      if (!old) shown.insertBefore(node, rest[0] ?? null);
      else if (old instanceof Element) morph(old, /** @type {Element} */ (node));
      else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    }
    rest.forEach(drop);
  }

  // A row keeps its place and never shrinks, and a settled one fades where it stands: else the rest would slide under the finger.
  // New rows go at the end. Only one that has come to need a person goes to the front, unless it is in use.
  /** @type {(list: Element, fresh: Document) => void} */
  function mergeRows(list, fresh) {
    const rows = /** @type {HTMLElement[]} */ (Array.from(list.children)), heights = rows.map((row) => row.getBoundingClientRect().height);
    const front = [];
    rows.forEach((row, i) => {
      row.style.minHeight = heights[i] + "px";
      if (!fresh.getElementById(row.id)) row.classList.add("settled");
    });
    for (const update of Array.from(fresh.getElementById(list.id)?.children ?? [])) {
      const row = document.getElementById(update.id);
      const rises = update.hasAttribute("data-first") && !row?.hasAttribute("data-first") && !row?.matches(":focus-within");
      if (row) morph(row, update);
      if (rises) front.push(row ?? update);
      else if (!row && (list.children.length < maxShown || !list.hasAttribute("data-follow"))) list.append(update);
    }
    list.prepend(...front);
  }

  // The outcome takes the place of the buttons, at the same size. The note stays.
  /** @type {(outcome: HTMLTemplateElement, fresh: Document) => void} */
  function showOutcome(outcome, fresh) {
    part("news").textContent = outcome.content.textContent;
    const actions = document.getElementById("actions"), note = document.querySelector("textarea");
    part("main").append(outcome);
    if (!actions || !note) return;
    actions.style.minHeight = actions.offsetHeight + "px";
    actions.replaceChildren(outcome.content.cloneNode(true));
    note.readOnly = true;
    if (note.value) note.labels[0].textContent = fresh.querySelector("#unsent label")?.textContent ?? "";
  }

  const buttonPlaces = () => new Map(Array.from(document.querySelectorAll("main button"), (button) => [button, Math.round(button.getBoundingClientRect().top)]));

  /** @type {(fresh: Document) => void} */
  function merge(fresh) {
    const before = buttonPlaces(), outcome = fresh.querySelector("template");
    if (outcome && !document.getElementById("outcome")) showOutcome(outcome, fresh);
    for (const list of document.querySelectorAll("[data-rows]")) mergeRows(list, fresh);
    for (const update of fresh.querySelectorAll("[data-refresh]")) {
      const shown = document.getElementById(update.id);
      if (shown) morph(shown, update);
    }
    document.title = fresh.title;
    countDown();
    for (const [button, top] of buttonPlaces()) if (before.get(button) !== top) button.dispatchEvent(new Event("moved", { bubbles: true }));
  }

  let heardAt = Date.now(), quietUntil = 0, wake = () => {};

  // A page that is not merged, as History is not, only finds out how the daemon, the mail and the login are.
  async function fetchPage() {
    const address = new URL(root + (page.page || "/mail"), location.href);
    const followed = Array.from(document.querySelectorAll("[data-follow] > *"), (row) => row.id.slice("s-".length));
    if (followed.length) address.searchParams.set("shown", followed.slice(0, maxShown).join(" "));
    const response = await fetch(address, { headers: page.version ? { "If-None-Match": page.version } : {}, signal: AbortSignal.timeout(3 * silenceMs) });
    // Signed out. What is typed stays in sight, unless a newer login will take the page up, with its drafts.
    if (response.redirected && (!hasTyped(document) || localStorage.getItem("login") !== root)) return location.replace(location.pathname + location.search);
    if (response.status === 304) return;
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (Date.now() < quietUntil) return;
    if (page.page) merge(fresh); else morph(part("mail-fault"), /** @type {Element} */ (fresh.getElementById("mail-fault")));
    page.version = fresh.body.dataset.version;
  }

  // A page that is slow to fetch is asked for less often.
  async function follow() {
    for (let took = 0; ;) {
      await new Promise((resume) => {
        wake = () => resume(undefined);
        setTimeout(wake, Math.min(700 + 5 * took, 3000));
      });
      const began = Date.now();
      if (!document.hidden && began >= quietUntil) part("offline").hidden = await fetchPage().then(() => true, () => false);
      heardAt = Date.now();
      took = heardAt - began;
    }
  }

  // Such a form is sent without leaving the page, which would come back in another order. If that fails, the daemon's own page says why.
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !("stay" in form.dataset)) return;
    event.preventDefault();
    const body = new URLSearchParams({ csrf: form.csrf.value });
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => undefined);
    if (response?.type === "opaqueredirect") wake(); else form.submit();
  });

  // A person's own decision is not news: the page that answers the form shows it.
  document.addEventListener("sending", (event) => { quietUntil = Date.now() + /** @type {CustomEvent<number>} */ (event).detail; });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) document.querySelectorAll(".settled").forEach((row) => row.remove());
    heardAt = Date.now();
    wake();
  });
  // The page that answers a refused form must not be sent again by a reload, nor a new draft be taken for sent.
  if (/\/(decision|message|tasks)$/.test(location.pathname) || location.search.startsWith("?sent=")) history.replaceState(null, "", root + page.page);
  setInterval(() => {
    countDown();
    if (!document.hidden && Date.now() - heardAt > silenceMs) part("offline").hidden = false;
  }, 1000);
  countDown();
  follow();
})();
