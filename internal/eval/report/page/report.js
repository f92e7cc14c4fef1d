// The list of questions, and the page's controls.

const PAGE = 25; // rows
const MOST_AT_ONCE = 40 * PAGE;

let view = {}; // as addressed returns it
const list = { rows: [], from: 0, end: 0 }; // the rows that match, and those of them on show

// go changes the view, by way of the address. Unless replace is set, that is a step of the history.
function go(change, replace = false) {
  const address = addressOf({ ...view, number: 0, ...change });
  if (replace) {
    history.replaceState(null, "", address);
  } else if (address !== location.hash) {
    history.pushState(null, "", address);
  }
  show();
}

// show redraws only what differs from the address, so that focus stays where it is.
function show() {
  const before = view;
  view = addressed();
  const changed = (...keys) => keys.some((key) => view[key] !== before[key]);
  const newFilters = changed("result", "against", "confusion");

  if (changed("group")) showGroup();
  if (changed("result")) showResult();
  if (newFilters) showFilters();
  for (const button of $("filters").children) {
    button.ariaPressed = button.id === "filter-" + view.filter;
  }
  if ($("search").value !== view.search) $("search").value = view.search;

  const openIsOffList = view.number && !$("q-" + view.number);
  if (newFilters || changed("filter", "search") || openIsOffList) showList();
  showOpen();
}

// arrive is show for a reader who came by a link, or by Back or Forward.
function arrive() {
  show();
  const details = $("q-" + view.number);
  if (details) jumpTo(details.firstChild);
}

function jumpTo(node) {
  node.focus({ preventScroll: true });
  node.scrollIntoView();
}

function showGroup() {
  $("group").selectedIndex = view.group;
  for (const [group, node] of document.querySelectorAll(".group").entries()) {
    node.hidden = group !== view.group;
  }
  $("method").replaceChildren(...peersOf(view.group).map((result) => new Option(result.method, result.id)));
}

function showResult() {
  const { id, model, dataset, questions, listed, traced } = view.result;
  $("method").value = id;
  $("subject").textContent = `${model} on ${dataset}`;

  const limits = [];
  if (listed < questions) {
    limits.push(`lists the first ${count(listed)} of ${count(questions)} questions`);
  }
  if (traced < listed) {
    const share = `${count(traced)} of ${count(listed)} questions`;
    limits.push(`holds the replies to ${share}, the changed and the wrong ones first`);
  }
  $("left-out").hidden = limits.length === 0;
  const limited = limits.join(", and ");
  $("left-out").textContent = `To stay small, this page ${limited}. The tables and figures cover them all.`;
}

function showFilters() {
  const rows = rowsOf(view.result);
  $("filters").replaceChildren();
  for (const filter of view.filters) {
    const size = rows.filter(filter.holds).length;
    const button = chip(() => go({ filter: filter.id }), filter.name, el("small", "", count(size)));
    button.id = "filter-" + filter.id;
    if (filter.title) button.title = filter.title;
    $("filters").append(button);
  }
}

// showList shows the first page of matches, or the one with the open question, which always matches.
function showList() {
  const filter = view.filters.find(({ id }) => id === view.filter);
  const query = view.search.trim().toLowerCase();
  const found = (row) => [row.question, row.known, row.answer].some((text) => text?.toLowerCase().includes(query));
  const isOpen = (row) => row.number === view.number;

  const caption = [view.result.method, filter.name];
  if (query) caption.push(`“${view.search}”`);
  $("caption").textContent = caption.join(" · ");

  list.rows = rowsOf(view.result).filter((row) => isOpen(row) || (filter.holds(row) && (!query || found(row))));
  const openAt = Math.max(0, list.rows.findIndex(isOpen));
  list.from = openAt - (openAt % PAGE);
  list.end = list.from;
  $("list").replaceChildren();
  widen(0, PAGE);
}

// widen shows further rows before and after those on show, and returns the summary of the nearest of them.
function widen(before, after) {
  const { rows, from, end } = list;
  list.from = Math.max(0, from - before);
  list.end = Math.min(rows.length, end + after);
  const earlier = rows.slice(list.from, from).map(questionOf);
  const later = rows.slice(end, list.end).map(questionOf);
  $("list").prepend(...earlier);
  $("list").append(...later);

  const range = list.from > 0 ? `${count(list.from + 1)} to ${count(list.end)}` : count(list.end);
  $("shown").textContent = rows.length ? `Showing ${range} of ${count(rows.length)}.` : "No question matches.";
  $("earlier").hidden = list.from === 0;
  $("more").hidden = list.end === rows.length;

  const nearest = earlier.at(-1) ?? later[0];
  return nearest?.firstChild;
}

function questionOf(row) {
  const number = el("span", "number", String(row.number));
  const summary = el("summary", "", number, said("span", "asked", row.question), outcomeOf(row));
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    const top = summary.getBoundingClientRect().top;
    go({ number: row.number === view.number ? 0 : row.number, voter: view.result });
    scrollBy(0, summary.getBoundingClientRect().top - top); // one above it may have closed
  });

  const details = el("details", "question", summary);
  details.id = "q-" + row.number;
  return details;
}

function outcomeOf(row) {
  const right = !has(row, WRONG);
  const answer = row.answer ?? (row.error ? "failed" : "no answer");
  const badge = el("span", right ? "badge good" : "badge bad", tick(right), " ", el("bdi", "", answer));
  const confidence = el("span", "muted", el("span", "unseen", "confidence "), row.confidence.toFixed(2));
  const change = changeShown(row);
  return el("span", "outcome", change && el("span", "muted", change), badge, confidence);
}

// changeShown words how a row differs from the result that the list is set against, or else from the baseline.
function changeShown(row) {
  if (view.against) return changeOf(row, view.against);
  if (has(row, RESCUED)) return "rescued";
  return has(row, SPOILED) ? "spoiled" : "";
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
  if (details) {
    details.append(opened());
    details.open = true;
  }
}

function chip(onClick, ...children) {
  const button = el("button", "chip", ...children);
  button.type = "button";
  button.addEventListener("click", onClick);
  return button;
}

function tick(right) {
  const mark = el("span", "", right ? "✓" : "✗");
  mark.role = "img";
  mark.ariaLabel = right ? "right" : "wrong";
  return mark;
}

// nextStep is how many more rows a button shows: as many as are on show.
function nextStep() {
  return Math.min(list.end - list.from, MOST_AT_ONCE);
}

$("group").addEventListener("change", () => {
  go({ group: $("group").selectedIndex, against: undefined, confusion: 0 });
});
$("method").addEventListener("change", () => {
  go({ result: results[$("method").value], confusion: 0 });
});
$("search").addEventListener("input", () => {
  // A search is one step of the history, however many keys it took.
  const goesOn = Boolean(view.search && $("search").value);
  go({ search: $("search").value }, goesOn);
});
$("earlier").addEventListener("click", () => widen(nextStep(), 0).focus());
$("more").addEventListener("click", () => widen(0, nextStep()).focus());
addEventListener("popstate", arrive);

// A link to a section leaves the address, and so the view, as it is.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    jumpTo(document.querySelector(link.hash));
  });
}

// A count in a table leads to its questions.
$("tables").addEventListener("click", (event) => {
  const link = event.target.closest("a.counts");
  const inNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || inNewTab) return;
  event.preventDefault();
  history.pushState(null, "", link.hash);
  show();
  jumpTo($("questions"));
});

// Paper cannot unfold.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.unfolds:not([open])");
  const setOpen = (open) => {
    for (const details of folded) {
      details.open = open;
    }
  };
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});

arrive();
if (location.hash.includes("=") && !$("q-" + view.number)) {
  const section = location.hash.includes("method=") ? "questions" : "figures";
  $(section).scrollIntoView();
}
