// Adds keyboard shortcuts, live updates and decisions without a reload. The pages also work without it.
"use strict";

const refreshEvery = 2000;
const patience = 15000;
const main = () => document.querySelector("main");
const cards = () => [...document.querySelectorAll(".card")];
const current = () => document.querySelector(".card.current");
let served = main().outerHTML;
// draws counts the redraws. servedAs has the HTML of each part of the page as the server sent it.
let draws = 0;
const servedAs = new WeakMap([...main().children].map((part) => [part, part.outerHTML]));
const textBox = "textarea, select, input:not([type=radio], [type=checkbox])";

function select(card, scroll) {
  if (!card) return;
  current()?.classList.remove("current");
  card.classList.add("current");
  if (scroll === undefined) return;
  card.focus({ preventScroll: true });
  if (scroll) card.scrollIntoView({ block: "nearest" });
}

// describe sets the label of a card's button to what it will do, such as "Redact 3 items".
function describe(card) {
  const chosen = card.querySelector("[name=decision]:checked");
  const button = card.querySelector("footer button");
  if (!button) return;
  const size = members(card).filter((m) => !m.out).length;
  const verb = chosen && chosen.value[0].toUpperCase() + chosen.value.slice(1);
  const outcome = chosen?.dataset.outcome ? `: ${chosen.dataset.outcome}` : "";
  button.firstElementChild.textContent = chosen ? `${verb} ${size.toLocaleString("en")} ${size === 1 ? "item" : "items"}${outcome}` : "Confirm";
  button.className = chosen?.value === "delete" ? "danger" : "primary";
  button.disabled = !chosen || size === 0;
  for (const field of card.querySelectorAll("[data-needed]")) field.required = field.closest(".choice").contains(chosen);
}

// prepare restores the drafts. If the current card has gone, it selects the card now at that place,
// without taking the focus from a text box.
function prepare(place = 0, scroll = undefined) {
  const all = cards();
  restore();
  all.forEach(describe);
  if (!current()) select(all[Math.min(place, all.length - 1)], document.activeElement.matches(textBox) ? undefined : scroll);
}

async function load(url, options) {
  const response = await fetch(url, options);
  return [response, new DOMParser().parseFromString(await response.text(), "text/html")];
}

// show replaces the page's content with a newer version. It keeps the parts that are unchanged, are
// being typed in, or wait for an answer.
function show(page, scroll) {
  const fresh = page.querySelector("main");
  const old = [...main().children];
  const place = Math.max(0, cards().indexOf(current()));
  const underway = fresh.querySelector("#underway")?.dataset.items.split(" ") ?? [];
  const inUse = (part) => (part.matches(".accepted") ? members(part).some((m) => underway.includes(m.id)) :
    !part.matches(".answered") && part.matches(`:popover-open, [aria-busy], :has(:is(${textBox}):focus)`));
  served = fresh.outerHTML;
  const parts = [...fresh.children].map((part) => {
    const same = old.find((o) => part.id && o.id === part.id && inUse(o) || servedAs.get(o) === part.outerHTML && !o.matches(".accepted"));
    if (!same) servedAs.set(part, part.outerHTML);
    return same ?? part;
  });
  old.forEach((part, i) => inUse(part) && !parts.includes(part) && parts.splice(i, 0, part));
  for (const part of old) if (!parts.includes(part)) part.remove();
  const focused = parts.findIndex((part) => part.contains(document.activeElement) || part.matches(":popover-open")); // moving this part would lose the focus
  if (focused < 0) {
    main().append(...parts);
  } else {
    parts[focused].before(...parts.slice(0, focused));
    parts[focused].after(...parts.slice(focused + 1));
  }
  main().toggleAttribute("data-live", "live" in fresh.dataset);
  document.title = page.title;
  draws++;
  prepare(place, scroll);
}

// waits marks a form as busy and shows `state` in it. An empty state clears the mark.
function waits(form, state) {
  if (state) form.setAttribute("aria-busy", "true");
  else form.removeAttribute("aria-busy");
  form.querySelector(".state")?.replaceChildren(state);
}

async function send(form) {
  const body = new URLSearchParams(new FormData(form));
  const isCard = form.matches(".card");
  const { record } = isCard && members(form)[0];
  if (isCard) for (const { id, out } of members(form)) if (out) body.append("shown", id);
  const [response, page] = await load(form.action, { method: "POST", body });
  const notice = page.querySelector("#notice");
  const said = notice?.textContent || `The server answered ${response.status}.`;
  waits(form, response.status === 202 ? said : "");
  if (isCard && response.status === 200) forget(form);
  if (response.status === 202) {
    accepted(form);
    form.classList.add("accepted");
  }
  if (response.redirected) {
    location.assign(response.url);
  } else if (response.status === 401) {
    location.reload();
  } else if (response.ok || isCard && response.status === 409) {
    form.classList.add("answered");
    show(page, true);
    form.classList.remove("answered");
    document.querySelector("#notice").append(...notice.children);
    if (response.status === 409) cards().find((card) => members(card)[0].record === record)?.querySelector("[role=alert]")?.replaceChildren(said);
  } else { // the form keeps what was typed
    form.querySelector("[role=alert]").textContent = said;
  }
}

// Each form waits for its own answer, so that a slow one holds up no other.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("fetch" in form.dataset)) return;
  event.preventDefault();
  if (form.matches("[aria-busy]")) return;
  waits(form, "Sent. Waiting for the store…");
  form.querySelector("[role=alert]").textContent = "";
  document.querySelector("#notice").replaceChildren();
  try {
    await send(form);
  } catch {
    waits(form, "");
    form.querySelector("[role=alert]").textContent = "No answer came. Reload to see whether it was taken.";
  }
});

document.addEventListener("change", ({ target }) => {
  const card = target.closest(".card");
  if (!card) return;
  if (target.name === "flip" || target.name === "reword" && target.checked) card.querySelector("[value=redact]:not(:checked)")?.click();
  describe(card);
  if (target.name === "reword" && target.checked) card.elements.wording.focus();
  if (target.name === "field" && [...target.options].some((o) => o.dataset.text === card.elements.wording.value)) {
    card.elements.wording.value = target.selectedOptions[0].dataset.text; // the reviewer has not edited the text yet
    remember(card.elements.wording);
  }
  if (target.value === "hold") card.elements.ground.focus();
});

document.querySelector("#notice").addEventListener("click", ({ currentTarget }) => currentTarget.replaceChildren());

for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => select(target.closest(".card")));
}

function onScreen(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight;
}

// press handles a shortcut key, and returns false if the key is not one.
function press(key, card) {
  if (card && (key === "n" || key === "p")) {
    const all = cards();
    select(all[all.indexOf(card) + (key === "n" ? 1 : -1)], true);
    return true;
  }
  const shortcut = `[data-key="${CSS.escape(key)}"]`;
  if (key === "w" && card?.querySelector(shortcut)) card.querySelector("[value=redact]").click();
  const control = card?.querySelectorAll("[name=ticked]")[key - 1] ?? card?.querySelector(shortcut) ??
    document.querySelector(`${shortcut}:not(.card *)`);
  if (!control?.checkVisibility() || control.closest("[aria-busy]")) return false;
  if (card?.contains(control)) select(card, false);
  control.click();
  if (card?.contains(control)) card.scrollIntoView({ block: "nearest" });
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const card = current();
  const typing = target.matches(textBox);
  const command = event.ctrlKey || event.metaKey;
  if (target.closest("[popover]") || event.isComposing) return;
  if (key === "Enter" && card && !target.matches("a, button") && (command || !target.matches("textarea"))) {
    event.preventDefault();
    // Enter must not confirm a card that is off screen, or repeat while the key is held down.
    if (!onScreen(card)) card.scrollIntoView({ block: "nearest" });
    else if (!event.repeat) card.querySelector("footer button")?.click();
  } else if (key === "Escape" && typing) {
    card?.focus();
  } else if (!typing && !(command && !event.getModifierState("AltGraph")) && !event.altKey && press(key, card)) {
    event.preventDefault();
  }
});

// refresh updates a live page, and clears any page once the session has ended.
async function refresh() {
  const before = draws;
  // Do not redraw the page while the user is filling in a form.
  const busy = () => draws !== before || document.querySelector(":popover-open, form[aria-busy]:not(.card), main input:not([type=checkbox], .card *):focus");
  const live = "live" in main().dataset && !document.hidden && !busy();
  let answered = false;
  try {
    const [response, page] = await load(live ? location.href : document.body.dataset.session, { signal: AbortSignal.timeout(patience) });
    answered = response.status < 500;
    if (response.status === 401 || response.redirected && live) {
      main().replaceChildren();
      location.replace(response.redirected ? response.url : location.pathname + location.search);
    } else if (live && response.ok && !busy() && page.querySelector("main").outerHTML !== served) {
      show(page, false);
    }
  } catch {
    // The next try may get through.
  }
  document.querySelector("#stale").hidden = answered;
  setTimeout(refresh, refreshEvery);
}

prepare(0, false);
if (document.body.dataset.session) setTimeout(refresh, refreshEvery);
