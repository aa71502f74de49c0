// Finds the browser's login. Its cookie is sent only to addresses under the login's own root, so a bookmark
// arrives without it. The root is kept in local storage, which, unlike a cookie, no other port can read.
"use strict";

(() => {
  const { root, user, next } = document.documentElement.dataset;
  let known = "";
  try {
    known = localStorage.getItem("login") ?? "";
    if (user) localStorage.setItem("login", root ?? "");
  } catch { /* storage is switched off */ }
  if (!known) return;

  // A browser has one login, so that signing out ends every tab.
  if (user && known !== root) fetch(known + "/logout", { method: "POST", keepalive: true, redirect: "manual" });
  if (next === undefined) return;

  // The form for the key is passed over, unless it has something to say or that login has just been tried.
  if (known !== root && !("alert" in document.documentElement.dataset)) return location.replace(known + next + location.hash);
  document.addEventListener("DOMContentLoaded", async () => {
    const link = /** @type {HTMLAnchorElement} */ (document.getElementById("still-in"));
    link.href = known + next;
    link.hidden = !(await fetch(known + "/mail", { method: "HEAD", redirect: "manual" })).ok;
  });
})();
