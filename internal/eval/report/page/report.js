// The list of questions. The address holds all that it shows, as in #method=cot&filter=wrong&q=12.

// The marks of a row, as in questions.go.
const [WRONG, UNANIMOUS, RESCUED, SPOILED, FAILED, COPIED] = [1, 2, 4, 8, 16, 32];
const PAGE = 25;

const has = (row, marks) => (row.marks & marks) === marks;
const occurs = (marks) => (result) => rowsOf(result).some((row) => has(row, marks));

const FILTERS = [
  { id: "all", name: "All", marks: 0, applies: () => true },
  { id: "wrong", name: "Wrong", marks: WRONG, applies: () => true },
  { id: "unanimous", name: "Unanimous but wrong", marks: WRONG | UNANIMOUS, applies: (result) => result.votes },
  { id: "rescued", name: "Rescued", marks: RESCUED, applies: (result) => result.baseline },
  { id: "spoiled", name: "Spoiled", marks: SPOILED, applies: (result) => result.baseline },
  { id: "failed", name: "Failed", marks: FAILED, applies: occurs(FAILED) },
  { id: "copied", name: "Identical replies", marks: COPIED, applies: occurs(COPIED) },
];

// data parses an element of JSON when it is first needed.
const parsed = new Map();
function data(id) {
  if (!parsed.has(id)) parsed.set(id, JSON.parse($("data-" + id).textContent));
  return parsed.get(id);
}

const { run, results } = data("index");
results.forEach((result, id) => (result.id = id));
const peersOf = (group) => results.filter((result) => result.group === group);

function rowsOf(result) {
  const texts = data("texts-" + result.texts);
  return (result.rows ??= data("rows-" + result.id).map(([index, marks, confidence, votes, replies, error]) => {
    const [question, known] = texts[index] ?? ["", ""];
    return { index, number: index + 1, marks, confidence, votes, replies, error, question, known, answer: votes[0]?.[0] };
  }));
}

// addressed returns the view that the address asks for. What the page lacks gives way to a default.
function addressed() {
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const group = peersOf(asked.group - 1).length ? asked.group - 1 : 0;
  const peers = peersOf(group);
  const named = (method) => peers.find((r) => r.method === method);
  const result = named(asked.method) ?? peers.find((r) => r.baseline) ?? peers.find((r) => r.votes) ?? peers[0];
  const filter = FILTERS.find((f) => f.id === asked.filter && f.applies(result)) ?? FILTERS[0];
  return { group, result, filter, search: asked.search ?? "", number: Number(asked.q) || 0, voter: named(asked.vote) ?? result };
}

function addressOf({ group, result, filter, search, number, voter }) {
  const parts = {
    group: group && group + 1, method: result.method, filter: filter.marks && filter.id, search,
    q: number, vote: number && voter !== result && voter.method,
  };
  return "#" + new URLSearchParams(Object.entries(parts).filter(([, value]) => value)).toString().replaceAll("%40", "@");
}

let view = {};
const list = { rows: [], from: 0, end: 0 }; // the rows that match, and those of them on show

// go changes the view, by way of the address.
function go(change, replace) {
  const address = addressOf({ ...view, number: 0, ...change });
  if (address !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", address);
  show();
}

// show redraws only what differs from the address, so that focus stays where it is.
function show() {
  const before = view;
  view = addressed();
  const changed = (...keys) => keys.some((key) => view[key] !== before[key]);
  if (changed("group")) showGroup();
  if (changed("result")) showMethod();
  for (const button of $("filters").children) button.ariaPressed = button.id === "filter-" + view.filter.id;
  if ($("search").value !== view.search) $("search").value = view.search;
  if (changed("result", "filter", "search") || (view.number && !$("q-" + view.number))) showList();
  showOpen();
}

// arrive is show for a reader who came by a link, or by Back or Forward.
function arrive() {
  show();
  const summary = $("q-" + view.number)?.firstChild;
  summary?.focus({ preventScroll: true });
  summary?.scrollIntoView();
}

function showGroup() {
  $("group").selectedIndex = view.group;
  document.querySelectorAll(".group").forEach((node, i) => (node.hidden = i !== view.group));
  $("method").replaceChildren(...peersOf(view.group).map((r) => new Option(r.method, r.id)));
}

function chip(onClick, ...children) {
  return Object.assign(el("button", "chip", ...children), { type: "button", onclick: onClick });
}

function showMethod() {
  const { result } = view;
  $("method").value = result.id;
  $("filters").replaceChildren(...FILTERS.filter((filter) => filter.applies(result)).map((filter) => {
    const size = rowsOf(result).filter((row) => has(row, filter.marks)).length;
    const button = chip(() => go({ filter }), filter.name, el("small", "", count(size)));
    button.id = "filter-" + filter.id;
    if (filter.marks & (RESCUED | SPOILED)) button.title = "Against " + result.baseline;
    return button;
  }));

  const gaps = [];
  if (result.listed < result.questions) gaps.push(`lists the first ${count(result.listed)} of ${count(result.questions)} questions`);
  if (result.traced < result.listed) gaps.push(`holds the replies to ${count(result.traced)} of ${count(result.listed)} questions, the changed and the wrong ones first`);
  $("left-out").hidden = gaps.length === 0;
  $("left-out").textContent = `To stay small, this page ${gaps.join(", and ")}. The tables and figures cover them all.`;
}

// showList shows the first page of matches, or the one with the open question, which always matches.
function showList() {
  const query = view.search.trim().toLowerCase();
  const found = (row) => !query || [row.question, row.known, row.answer].some((text) => text?.toLowerCase().includes(query));
  const isOpen = (row) => row.number === view.number;
  list.rows = rowsOf(view.result).filter((row) => isOpen(row) || (has(row, view.filter.marks) && found(row)));
  list.from = list.end = PAGE * Math.floor(Math.max(0, list.rows.findIndex(isOpen)) / PAGE);
  $("list").replaceChildren();
  $("caption").textContent = [view.result.method, view.filter.name, query && `“${view.search}”`].filter(Boolean).join(" · ");
  widen(0, PAGE);
}

// widen shows further rows before and after those on show, and returns the nearest of them.
function widen(before, after) {
  const { rows, from, end } = list;
  Object.assign(list, { from: Math.max(0, from - before), end: Math.min(rows.length, end + after) });
  const [earlier, later] = [rows.slice(list.from, from), rows.slice(end, list.end)].map((part) => part.map(questionOf));
  $("list").prepend(...earlier);
  $("list").append(...later);
  const range = (list.from ? count(list.from + 1) + " to " : "") + count(list.end);
  $("shown").textContent = rows.length ? `Showing ${range} of ${count(rows.length)}.` : "No question matches.";
  $("earlier").hidden = list.from === 0;
  $("more").hidden = list.end === rows.length;
  return (earlier.at(-1) ?? later[0])?.firstChild;
}

const tick = (right) => Object.assign(el("span", "", right ? "✓" : "✗"), { role: "img", ariaLabel: right ? "right" : "wrong" });

function questionOf(row) {
  const change = row.marks & RESCUED ? "rescued" : row.marks & SPOILED ? "spoiled" : "";
  const right = !has(row, WRONG);
  const summary = el("summary", "",
    el("span", "number", String(row.number)),
    said("span", "asked", row.question),
    el("span", "outcome",
      change && el("span", "muted", change),
      el("span", "badge " + (right ? "good" : "bad"), tick(right), " ", el("bdi", "", row.answer ?? (row.error ? "failed" : "no answer"))),
      el("span", "muted", el("span", "unseen", "confidence "), row.confidence.toFixed(2))));
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    const top = summary.getBoundingClientRect().top;
    go({ number: row.number === view.number ? 0 : row.number, voter: view.result });
    scrollBy(0, summary.getBoundingClientRect().top - top); // one above it may have closed
  });
  return Object.assign(el("details", "question", summary), { id: "q-" + row.number });
}

// showOpen opens the question of the address, and no other.
function showOpen() {
  for (const details of document.querySelectorAll(".question[open]")) {
    details.open = false;
    details.replaceChildren(details.firstChild);
  }
  const details = $("q-" + view.number);
  $("absent").hidden = Boolean(details) || !view.number;
  $("absent").textContent = `This page has no question ${view.number} for ${view.result.method}.`;
  if (!details) return;
  details.append(opened());
  details.open = true;
}

$("group").addEventListener("change", () => go({ group: $("group").selectedIndex }));
$("method").addEventListener("change", () => go({ result: results[$("method").value] }));
// A search is one step of the history, however many keys it took.
$("search").addEventListener("input", () => go({ search: $("search").value }, view.search && $("search").value));
$("earlier").addEventListener("click", () => widen(Math.min(list.end - list.from, 40 * PAGE), 0).focus());
$("more").addEventListener("click", () => widen(0, Math.min(list.end - list.from, 40 * PAGE)).focus());
addEventListener("popstate", arrive);

// A link to a section leaves the address, and so the view, as it is.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = document.querySelector(link.hash);
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}

// Paper cannot unfold.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.unfolds:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});

arrive();
if (location.hash.includes("=") && !$("q-" + view.number)) $(location.hash.includes("method=") ? "questions" : "figures").scrollIntoView();
