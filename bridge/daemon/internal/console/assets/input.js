// Protects what a person does: a tap never lands on something that they have not seen,
// a form is sent once, and neither a note nor the place in a list is lost.
// It runs before the page is drawn, since a second tap does not wait. Every page works without it.
"use strict";

(() => {
  // A control must have stood where it is for this long before a tap that began elsewhere counts.
  const settleMs = 900;
  const samePlacePx = 60;
  const resendMs = 3000;
  // How long a tap is believed to have waited for a busy page. Some iPhones date taps far too early
  // after they have slept, and without a limit their buttons would stay dead.
  const longestWaitMs = 10000;

  /** @typedef {{x: number, y: number, at: number, row?: string, top?: number}} Tap */

  /** @type {(key: string) => string} */
  const recall = (key) => { try { return sessionStorage.getItem(key) ?? ""; } catch { return ""; } };
  /** @type {(key: string, value: string) => void} */
  const remember = (key, value) => {
    try { if (value) sessionStorage.setItem(key, value); else sessionStorage.removeItem(key); } catch { /* storage is switched off */ }
  };

  /** @type {Tap | null} The tap that led to this page. */
  let earlier = null;
  let shownAt = 0, sentAt = -Infinity;
  /** @type {WeakMap<EventTarget, number>} When a button last appeared, or was pushed to another place. */
  const movedAt = new WeakMap();

  function begin() {
    earlier = JSON.parse(recall("tap") || "null");
    shownAt = performance.now();
    sentAt = -Infinity;
  }

  // When the finger lifted, which on a busy page is well before the click is handled.
  /** @type {(click: MouseEvent) => number} */
  function madeAt(click) {
    const now = performance.now();
    return Math.min(now, Math.max(click.timeStamp, now - longestWaitMs));
  }

  /** @type {(click: MouseEvent, control: Element) => boolean} */
  function isUnmeant(click, control) {
    const at = madeAt(click);
    if (click.detail === 0) return false; // the keyboard has no place
    if (at - (movedAt.get(control) ?? -Infinity) < settleMs) return true;
    return !!earlier && !control.closest("nav") && at - shownAt < settleMs && Date.now() - earlier.at < 30000 &&
      Math.hypot(click.clientX - earlier.x, click.clientY - earlier.y) < samePlacePx;
  }

  document.addEventListener("click", (click) => {
    const control = click.target instanceof Element && click.target.closest("a, button, label.option");
    if (!control) return;
    if (isUnmeant(click, control)) return click.preventDefault();
    const row = control.closest("[data-rows] > li") ?? control.closest("li[id]");
    remember("tap", JSON.stringify({ x: click.clientX, y: click.clientY, at: Date.now() }));
    if (row) remember("place " + location.pathname, JSON.stringify({ row: row.id, top: row.getBoundingClientRect().top }));
  }, true);

  // The pause ends by itself, because a browser does not say when its Stop button has been pressed.
  document.addEventListener("submit", (event) => {
    if (!(event.target instanceof HTMLFormElement) || "stay" in event.target.dataset) return;
    if (performance.now() - sentAt < resendMs && event.target.method === "post") return event.preventDefault();
    sentAt = performance.now();
    document.dispatchEvent(new CustomEvent("sending", { detail: resendMs }));
  });

  document.addEventListener("moved", ({ target }) => { if (target) movedAt.set(target, performance.now()); });

  document.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLTextAreaElement && target.dataset.draft) remember("draft " + target.dataset.draft, target.value);
  });

  function restoreDrafts() {
    const sent = document.getElementById("news")?.dataset.sent;
    if (sent) remember("draft " + sent, "");
    for (const box of document.querySelectorAll("textarea")) {
      const key = "draft " + box.dataset.draft;
      if ("mine" in box.dataset) remember(key, "");
      box.value ||= recall(key);
      if (box.value) box.closest("#unsent")?.removeAttribute("hidden");
      if (box.value) box.closest("details")?.setAttribute("open", "");
    }
  }

  // The address names the row that was left. It goes back to where it stood on the screen.
  function restorePlace() {
    /** @type {Tap | null} */
    const place = JSON.parse(recall("place " + location.pathname) || "null");
    const row = location.hash && place?.row && document.getElementById(place.row);
    if (row) scrollBy(0, row.getBoundingClientRect().top - (place.top ?? 0));
  }

  begin();
  document.addEventListener("DOMContentLoaded", () => {
    shownAt = performance.now();
    restoreDrafts();
    restorePlace();
  });
  addEventListener("pageshow", (event) => {
    if (event.persisted) begin(); else restorePlace();
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (!event.persisted && visit?.type === "navigate") return;
    // After Back, a browser puts in the filter's boxes what was typed last, and not what the list shows.
    setTimeout(() => {
      for (const form of document.forms) if (form.method === "get" && (event.persisted || !form.contains(document.activeElement))) form.reset();
    });
  });
})();
