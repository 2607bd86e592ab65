// Saves what the user has chosen or typed but not yet sent, so that a page update does not lose it.
// A review card's draft is kept in sessionStorage by record, because item ids can change.
// Other forms can hold a customer's name, so their drafts are kept only in memory.
"use strict";

const shelf = "drafts " + location.pathname;
const cardDrafts = JSON.parse(sessionStorage.getItem(shelf) ?? "{}");
const formDrafts = {};
const draftOf = (record) => (cardDrafts[record] ??= {});
const shelve = () => sessionStorage.setItem(shelf, JSON.stringify(cardDrafts));

const wordingOf = (record) => (cardDrafts[record]?.fields?.reword && cardDrafts[record].fields.wording) || "";

// members lists a card's items. `out` marks an item that the group's decision leaves out, because it
// was unticked or has its own wording.
function members(card) {
  const records = card.dataset.records.match(/\d+/g);
  return card.querySelector("[name=items]").value.split(" ").map((id, i) => (
    { id, record: records[i], out: records.length > 1 && Boolean(cardDrafts[records[i]]?.out || wordingOf(records[i])) }
  ));
}

// holders are the members under which a card's draft is saved. Using several keeps the draft when
// another reviewer decides some of them.
const holders = (card) => members(card).filter((m) => !m.out).slice(0, 20);

// A saved decision applies only to the items that its card had. `offered` drops the decision from
// the draft if the card now has any other item.
const cardKey = (card) => `card ${members(card).length} ${members(card)[0].record}`;
function offered(card, draft) {
  const covered = new Set(cardDrafts[draft.chosenOn]?.split(" "));
  const { decision, ...rest } = draft.fields;
  return members(card).every((m) => covered.has(m.id)) ? draft.fields : rest;
}

function remember(field) {
  const { form, name } = field;
  const value = field.type === "checkbox" ? field.checked : field.value;
  if (form?.matches("[data-draft]")) {
    (formDrafts[form.id] ??= {})[name] = value;
  } else if (form?.matches(".card") && name === "ticked") {
    const draft = draftOf(members(form).find((m) => m.id === field.value).record);
    draft.out = !value;
    delete draft.fields?.decision;
    shelve();
  } else if (form?.matches(".card") && name === "flip") {
    const { record } = members(form).find((m) => field.value.startsWith(m.id + "."));
    (draftOf(record).flips ??= {})[field.value] = value;
    shelve();
  } else if (form?.matches(".card")) {
    if (name === "reword") remember(form.elements.wording);
    for (const { record } of holders(form)) (draftOf(record).fields ??= {})[name] = value;
    if (name === "decision") {
      const key = cardKey(form);
      cardDrafts[key] = form.querySelector("[name=items]").value;
      for (const { record } of holders(form)) draftOf(record).chosenOn = key;
    }
    shelve();
  }
}

function forget(card) {
  delete cardDrafts[cardKey(card)];
  for (const { record, out } of members(card)) if (!out) delete cardDrafts[record];
  shelve();
}

// accepted hides a sent wording but keeps it, in case the write fails and the item returns.
function accepted(card) {
  for (const { record, out } of members(card)) if (!out && wordingOf(record)) cardDrafts[record].sent = true;
  shelve();
}

// listUnused shows the saved wordings whose card is no longer on the page.
function listUnused() {
  const panel = document.querySelector("#unused");
  if (!panel) return;
  const onCards = [...document.querySelectorAll(".card:has(textarea)")].map((card) => members(card)[0].record);
  const unused = Object.keys(cardDrafts).filter((record) => wordingOf(record) && !cardDrafts[record].sent && !onCards.includes(record));
  panel.hidden = unused.length === 0;
  panel.querySelector("ul").replaceChildren(...unused.map((record) => {
    const [line, discard] = [document.createElement("li"), document.createElement("button")];
    Object.assign(discard, { className: "link", textContent: "Discard" });
    discard.addEventListener("click", () => {
      delete cardDrafts[record];
      shelve();
      prepare();
    });
    line.append(wordingOf(record) + " ", discard);
    return line;
  }));
}

function fill(form, draft = {}) {
  for (const [name, value] of Object.entries(draft)) {
    const field = form.elements.namedItem(name);
    const property = field?.type === "checkbox" ? "checked" : "value";
    if (field && field[property] !== value) field[property] = value; // setting a value moves the caret
  }
}

function restore() {
  for (const form of document.querySelectorAll("[data-draft]")) fill(form, formDrafts[form.id]);
  for (const card of document.querySelectorAll(".card")) {
    const byId = new Map(members(card).map((m) => [m.id, m]));
    if (!card.matches("[aria-busy]")) for (const { record } of byId.values()) delete cardDrafts[record]?.sent;
    for (const tick of card.querySelectorAll("[name=ticked]")) {
      const { out, record } = byId.get(tick.value);
      Object.assign(tick, { checked: !out, disabled: Boolean(wordingOf(record)) });
    }
    for (const flip of card.querySelectorAll("[name=flip]")) flip.checked = Boolean(cardDrafts[byId.get(flip.value.split(".")[0]).record]?.flips?.[flip.value]);
    const draft = holders(card).map((m) => cardDrafts[m.record]).find((d) => d?.fields);
    if (draft) fill(card, offered(card, draft));
  }
  listUnused();
}

for (const type of ["input", "change"]) document.addEventListener(type, ({ target }) => remember(target), true);
document.querySelector("#sign-out")?.addEventListener("submit", () => sessionStorage.clear());
