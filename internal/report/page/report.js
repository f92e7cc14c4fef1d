"use strict";

// The marks of a row, as in questions.go.
const [WRONG, UNANIMOUS, RESCUED, SPOILED, FAILED] = [1, 2, 4, 8, 16];
const PAGE = 25;

const FILTERS = [
  { id: "all", name: "All", marks: 0, applies: () => true },
  { id: "wrong", name: "Wrong", marks: WRONG, applies: () => true },
  { id: "unanimous", name: "Unanimous but wrong", marks: WRONG | UNANIMOUS, applies: (result) => result.votes },
  { id: "rescued", name: "Rescued", marks: RESCUED, applies: (result) => result.baseline },
  { id: "spoiled", name: "Spoiled", marks: SPOILED, applies: (result) => result.baseline },
  { id: "failed", name: "Failed", marks: FAILED, applies: (result) => rowsOf(result).some((row) => row.marks & FAILED) },
];

const $ = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");

// el makes an element. Its children are nodes or text, never markup.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function chip(pressed, onClick, ...children) {
  const button = el("button", "chip", ...children);
  button.type = "button";
  button.setAttribute("aria-pressed", pressed);
  button.addEventListener("click", onClick);
  return button;
}

// data parses an element of JSON when it is first needed.
const parsed = new Map();
function data(id) {
  if (!parsed.has(id)) parsed.set(id, JSON.parse($("data-" + id).textContent));
  return parsed.get(id);
}

const { run, results } = data("index");
results.forEach((result, id) => (result.id = id));
const state = { result: null, filter: FILTERS[0], matches: [] };

function rowsOf(result) {
  const texts = data("texts-" + result.texts);
  return (result.rows ??= data("rows-" + result.id).map(([index, marks, confidence, votes, replies, error]) => {
    const [question, known] = texts[index] ?? ["", ""];
    return { index, marks, confidence, votes, replies, error, question, known, answer: votes[0]?.[0] };
  }));
}

const has = (row, marks) => (row.marks & marks) === marks;
const peersOf = (group) => results.filter((result) => result.group === group);

function showGroup() {
  const group = $("group").selectedIndex;
  document.querySelectorAll(".group").forEach((node, i) => (node.hidden = i !== group));
  const peers = peersOf(group);
  const chosen =
    peers.find((r) => r.method === state.result?.method) ?? peers.find((r) => r.baseline) ?? peers.find((r) => r.votes) ?? peers[0];
  $("method").replaceChildren(...peers.map((r) => new Option(r.method, r.id, false, r === chosen)));
  showMethod();
}

function showMethod() {
  const result = (state.result = results[$("method").value]);
  const filters = FILTERS.filter((filter) => filter.applies(result));
  if (!filters.includes(state.filter)) state.filter = FILTERS[0];
  $("filters").replaceChildren(
    ...filters.map((filter) => {
      const choose = () => {
        state.filter = filter;
        for (const other of $("filters").children) other.setAttribute("aria-pressed", other === button);
        showList();
      };
      const size = rowsOf(result).filter((row) => has(row, filter.marks)).length;
      const button = chip(filter === state.filter, choose, filter.name, el("small", "", count(size)));
      button.id = "filter-" + filter.id;
      if (filter.marks & (RESCUED | SPOILED)) button.title = "Against " + result.baseline;
      return button;
    }),
  );

  const gaps = [];
  if (result.listed < result.questions) gaps.push(`lists the first ${count(result.listed)} of ${count(result.questions)} questions`);
  if (result.traced < result.listed) gaps.push(`holds the replies to ${count(result.traced)} of ${count(result.listed)} questions, the changed and the wrong ones first`);
  $("left-out").hidden = gaps.length === 0;
  $("left-out").textContent = `To stay small, this page ${gaps.join(", and ")}. The tables and figures cover them all.`;
  showList();
}

function showList() {
  const query = $("search").value.trim().toLowerCase();
  const found = (row) => !query || [row.question, row.known, row.answer].some((text) => text?.toLowerCase().includes(query));
  state.matches = rowsOf(state.result).filter((row) => has(row, state.filter.marks) && found(row));
  $("list").replaceChildren();
  showMore();
}

function showMore() {
  const from = $("list").childElementCount;
  const total = state.matches.length;
  const end = Math.min(total, Math.max(PAGE, 2 * from));
  $("list").append(...state.matches.slice(from, end).map((row) => questionOf(state.result, row)));
  $("shown").textContent = total ? `Showing ${count(end)} of ${count(total)}.` : "No question matches.";
  $("more").hidden = end === total;
}

const answerBadge = (row) =>
  el("span", "badge " + (row.marks & WRONG ? "bad" : "good"), (row.marks & WRONG ? "✗ " : "✓ ") + (row.answer ?? (row.error ? "failed" : "no answer")));

function questionOf(result, row) {
  const change = row.marks & RESCUED ? "rescued" : row.marks & SPOILED ? "spoiled" : "";
  const confidence = el("span", "muted", row.confidence.toFixed(2));
  confidence.title = "Confidence";
  const summary = el("summary", "",
    el("span", "number", String(row.index + 1)),
    el("span", "asked", row.question),
    el("span", "outcome", change && el("span", "muted", change), answerBadge(row), confidence));
  const details = el("details", "question", summary);
  const body = el("div", "opened");
  details.addEventListener("toggle", () => details.append(open(body, result, row)), { once: true });
  return details;
}

// open fills body with one method's vote on a question, and offers the others'.
function open(body, result, row) {
  const methods = peersOf(result.group).flatMap((peer) => {
    const other = rowsOf(peer).find((r) => r.index === row.index);
    if (!other) return [];
    const choose = () => open(body, peer, other).querySelector("[aria-pressed=true]").focus();
    return chip(peer === result, choose, peer.method, el("small", "", other.marks & WRONG ? "✗" : "✓"));
  });
  const calls = data("traces-" + result.id)[row.index];
  const missing = () =>
    el("p", "note", "The replies are left out of this page. They are shown by ", el("code", "", `mirror runs show ${run} ${row.index + 1} --part ${result.part}`), ".");
  body.replaceChildren(
    el("div", "",
      methods.length > 1 && el("div", "controls", ...methods),
      el("p", "", "Known answer: ", el("strong", "verbatim", row.known), `. Confidence in the vote: ${row.confidence.toFixed(2)}.`),
      row.error && el("p", "note bad", row.error),
      row.votes.length && el("h3", "", "Votes"),
      votesOf(row),
      el("h3", "", "Replies"),
      ...(calls ? callsOf(calls, row) : [missing()])));
  return body;
}

// toneOf colours an answer as far as the vote shows whether it is right.
function toneOf(row, answer) {
  if (answer === row.answer) return row.marks & WRONG ? "bad" : "good";
  return answer === row.known ? "good" : "";
}

function votesOf(row) {
  return el("div", "votes", ...row.votes.flatMap(([answer, n]) => {
    const fill = el("span", toneOf(row, answer) || "neutral");
    fill.style.width = (100 * n) / row.replies + "%";
    return [el("span", "", answer), el("div", "bar", fill), el("span", "muted", `${n} of ${row.replies}`)];
  }));
}

function callsOf(calls, row) {
  let checklist = [];
  return calls.map((call) => {
    const reflects = call.purpose === "reflect";
    const title = reflects ? `Reflection on reply ${call.index + 1}, beside reply ${call.majority + 1}` : `Reply ${call.index + 1}`;
    let badge = el("span", "badge " + toneOf(row, call.answer), call.answer);
    if (call.error) badge = el("span", "badge bad", "failed");
    else if (call.unfinished) badge = el("span", "badge warn", "unfinished: " + call.unfinished);
    else if (reflects) badge = el("span", "badge", call.checklist ? "new checklist" : "no new checklist");
    else if (!call.answer) badge = el("span", "badge warn", "no answer");
    const aside = [call.purpose === "guided" && "with the checklist", call.model].filter(Boolean).join(", ");
    const node = el("article", reflects ? "call reflect" : "call",
      el("header", "", el("strong", "", title), badge, aside && el("span", "muted", aside)),
      el("div", "verbatim", call.error || call.text));
    if (call.checklist) {
      const lines = call.checklist.split("\n");
      const marked = lines.map((line) => el(checklist.includes(line) ? "span" : "ins", "", line + "\n"));
      node.append(el("div", "checklist", el("strong", "", "The checklist now"), el("div", "verbatim", ...marked)));
      checklist = lines;
    }
    return node;
  });
}

$("group").addEventListener("change", showGroup);
$("method").addEventListener("change", showMethod);
$("search").addEventListener("input", showList);
$("more").addEventListener("click", showMore);
showGroup();
