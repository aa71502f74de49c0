// Keeps a page up to date, and says when it cannot. Every page works without this script.
//
// The daemon only says "something changed"; the page is then fetched again and merged, in such a
// way that nothing a person may be about to press moves, and nothing they typed is lost.
"use strict";

(() => {
  // The daemon sends a heartbeat every two seconds.
  const silenceMs = 6000;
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

  // New rows go at the end. A settled row fades where it stands: taking even the last one away would scroll the rest.
  /** @type {(list: Element, fresh: Document) => void} */
  function mergeRows(list, fresh) {
    for (const row of list.children) if (!fresh.getElementById(row.id)) row.classList.add("settled");
    list.append(...[...fresh.getElementById(list.id)?.children ?? []].filter((row) => !document.getElementById(row.id)));
  }

  // A card whose state has changed is replaced, unless something is typed in it: then only its buttons go.
  /** @type {(list: Element, fresh: Document) => void} */
  function mergeCards(list, fresh) {
    // A copy, since a card that is moved leaves the live collection.
    const cards = Array.from(fresh.getElementById(list.id)?.children ?? []);
    for (const card of cards) {
      const shown = document.getElementById(card.id);
      if (shown?.dataset.state === card.getAttribute("data-state")) continue;
      if (!shown) {
        list.append(card);
        continue;
      }
      const kept = [...shown.querySelectorAll("textarea")].filter((box) => box.value);
      for (const box of kept) box.readOnly = true;
      card.append(...kept);
      shown.replaceWith(card);
      document.dispatchEvent(new Event("moved"));
    }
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

  /** @type {(fresh: Document) => void} */
  function merge(fresh) {
    const outcome = fresh.querySelector("template");
    if (outcome && !document.getElementById("outcome")) showOutcome(outcome, fresh);
    for (const list of document.querySelectorAll("[data-rows]")) mergeRows(list, fresh);
    for (const list of document.querySelectorAll("[data-cards]")) mergeCards(list, fresh);
    for (const update of fresh.querySelectorAll("[data-refresh]")) {
      const shown = document.getElementById(update.id), height = shown?.offsetHeight;
      if (!shown || update.isEqualNode(shown)) continue;
      shown.replaceWith(update);
      if (update.closest("[data-cards], #actions") && part(update.id).offsetHeight !== height) document.dispatchEvent(new Event("moved"));
    }
    warnOfMail(fresh.querySelector("#mail-fault span")?.textContent ?? "");
    document.title = fresh.title;
    countDown();
  }

  /** @type {(warning: string) => void} */
  function warnOfMail(warning) {
    const bar = part("mail-fault");
    if (bar.children[0].textContent !== warning) bar.children[0].textContent = warning;
    bar.hidden = !warning;
  }

  /** @type {EventSource | undefined} */
  let stream;
  let refreshing = false, stale = false, heardAt = Date.now(), quietUntil = 0;

  async function refresh() {
    stale = true;
    if (refreshing) return;
    refreshing = true;
    while (stale) {
      try {
        if (Date.now() >= quietUntil) await fetchPage();
      } catch {
        part("offline").hidden = false;
      }
      await new Promise((resume) => setTimeout(resume, 300));
    }
    refreshing = false;
  }

  // A page that is not merged, as History is not, only finds out whether the daemon and the login are still there.
  async function fetchPage() {
    stale = false;
    const response = await fetch(root + (page.page || "/mail"), { signal: AbortSignal.timeout(3 * silenceMs) });
    // Signed out. What is typed stays in sight, unless a newer login will take the page up, with its drafts.
    if (response.redirected && (!hasTyped(document) || localStorage.getItem("login") !== root)) return location.replace(location.pathname + location.search);
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (Date.now() < quietUntil) stale = true;
    else if (page.page) merge(fresh);
    part("offline").hidden = true;
  }

  // A browser has few connections to one host, so a tab out of sight gives its stream up.
  function listen() {
    stream?.close();
    heardAt = Date.now();
    if (document.hidden) return document.querySelectorAll(".settled").forEach((row) => row.remove());
    stream = new EventSource(page.live ?? "");
    stream.onerror = refresh;
    stream.onmessage = () => {
      heardAt = Date.now();
      refresh();
    };
    stream.addEventListener("alive", (event) => {
      heardAt = Date.now();
      warnOfMail(event.data);
      if ("poll" in page || !part("offline").hidden) refresh();
    });
  }

  function watch() {
    countDown();
    if (document.hidden) return;
    const silence = Date.now() - heardAt;
    if (silence > silenceMs) part("offline").hidden = false;
    if (silence > silenceMs || (stream?.readyState === EventSource.CLOSED && silence > 2000)) listen();
  }

  // A person's own decision is not news: the page that answers the form shows it.
  document.addEventListener("sending", (event) => { quietUntil = Date.now() + /** @type {CustomEvent<number>} */ (event).detail; });
  document.addEventListener("visibilitychange", listen);
  addEventListener("pageshow", listen);
  addEventListener("pagehide", () => stream?.close());
  // The page that answers a refused form must not be sent again by a reload.
  if (location.pathname.endsWith("/decision")) history.replaceState(null, "", root + page.page);
  setInterval(watch, 1000);
  countDown();
})();
