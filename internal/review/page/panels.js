// The parts of the page that only show a view: the status, a row's text, the vote and the finished sheet.

const MORE_AUDITS = 25;
const LONG_CELL = 40; // a longer one gets lines of its own

function advice({ stage, audited, audit_pays: pays, due, queued, settled }) {
  if (stage === "done") return "";
  if (stage === "teaching") return "Teaching ends by itself when more would not pay. The audit comes next.";
  if (settled) return "The audit is over, since it could keep no more rows.";

  let worth = "More auditing is unlikely to pay";
  if (audited < pays) worth = `Auditing stops paying at about ${count(pays, "row")}`;
  if (stage === "queue") return `${worth}; you audited ${count(audited)}.`;

  const stopping = `Stopping now leaves a queue of ${count(queued)}`;
  if (queued <= due) return `${stopping}, which is no more work than the rest of the audit.`;
  return `${stopping}. ${worth}; you have done ${count(audited)}.`;
}

// otherAuditLength returns the length that stops an audit under way, or takes up one that has ended.
function otherAuditLength(view) {
  if (view.stage === "audit") return view.audited;
  return Math.min(Math.max(view.audit_pays, view.audited + MORE_AUDITS), view.rows);
}

function showProgress(view) {
  if (view.stage === "done") {
    $("left").replaceChildren(el("strong", "", count(view.reviewed)), ` of ${count(view.rows, "row")} reviewed`);
    $("progress").replaceChildren();
    $("promise").textContent = "";
    return;
  }
  const rows = view.due === 1 ? "row" : "rows";
  const place = view.stage === "teaching" ? `round ${count(view.round)} of teaching` : `the ${view.stage}`;
  const did = {
    teaching: Math.max(view.round_rows - view.due, 0),
    audit: view.audit_length - view.due,
    queue: Math.max(view.asked - view.taught - view.audited, 0),
  }[view.stage];
  $("left").replaceChildren(el("strong", "", count(view.due)), ` ${rows} left in ${place}`);
  $("progress").replaceChildren(bar(did / (did + view.due || 1)));
  $("promise").textContent = `Once the queue is done: ${view.promise[0].toLowerCase()}${view.promise.slice(1)}`;
}

// inHand tells of the rows that have a label and were not asked here.
function inHand({ earlier, known, copies }) {
  const parts = [
    earlier && `${count(earlier)} labelled in earlier runs`,
    known && `${count(known)} with a known answer`,
    copies && `${count(copies)} equal to a row that was`,
  ].filter(Boolean);
  return parts.length ? `Rows not asked: ${parts.join(", ")}.` : "";
}

// showSheet shows whose answer the rows of the sheet have.
function showSheet(view) {
  const names = {
    kept: view.check ? "Kept unseen" : "With the model's answer",
    reviewed: "With yours",
    queued: view.stage === "queue" ? "Waiting for you" : "In doubt",
  };
  for (const [part, name] of Object.entries(names)) {
    $("sheet").querySelector(`.${part}`).style.flexGrow = view[part];
    const item = $("legend").querySelector(`.${part}`);
    item.hidden = view.stage === "done" && !view[part];
    item.replaceChildren(name, el("b", "", count(view[part])));
  }
}

function showStatus(view) {
  const left = view.stage === "done" ? "Done" : `${count(view.due)} left`;
  document.title = `${left} · ${view.dataset} · mirror review`;
  $("title").textContent = `Review of ${view.dataset}, run ${view.run}`;
  $("stage-teaching").hidden = !view.teaches;
  for (const stage of $("stages").children) {
    stage.ariaCurrent = stage.id === `stage-${view.stage}` ? "step" : null;
  }

  $("status").hidden = false;
  showProgress(view);
  showSheet(view);
  $("lesson").textContent = view.stage === "done" ? "" : view.lesson;
  $("in-hand").textContent = inHand(view);
  $("advice").textContent = advice(view);
  $("show-list").hidden = view.reviewed === 0;

  const more = otherAuditLength(view) - view.audited;
  $("switch").hidden = view.stage === "done" || view.settled;
  $("switch").textContent =
    { teaching: "Stop teaching here", audit: "Stop the audit here" }[view.stage] ?? `Audit ${count(more)} more`;
}

// cellsOf returns what stands between the texts of a template in a question, or undefined if it does not fit them.
function cellsOf(question, texts) {
  if (texts.length < 2 || !question.startsWith(texts[0])) return undefined;
  const cells = [];
  let rest = question.slice(texts[0].length);
  for (const [i, text] of texts.slice(1).entries()) {
    const isLast = i === texts.length - 2;
    const at = isLast ? rest.length - text.length : rest.indexOf(text);
    if (at < 0 || !rest.startsWith(text, at)) return undefined;
    cells.push(rest.slice(0, at));
    rest = rest.slice(at + text.length);
  }
  return cells;
}

// worded returns a question's nodes, with the row's own text set off from the template's.
function worded(question, texts) {
  const cells = cellsOf(question, texts);
  if (!cells) return [question];

  const isApart = (cell) => Boolean(cell) && (cells.length === 1 || cell.length > LONG_CELL);
  return texts.flatMap((text, i) => {
    const besideBlock = isApart(cells[i - 1]) || isApart(cells[i]);
    const wording = el("span", "wording", besideBlock ? text.trim() : text);
    return cells[i] ? [wording, el("bdi", isApart(cells[i]) && "apart", cells[i])] : [wording];
  });
}

// whyAsked says why a row is on show.
function whyAsked({ card, stage }) {
  if (card.change) return `Its label is: ${card.was.words}`;
  if (card.audit) return "Drawn at random. The model's answer is hidden, so that it cannot sway you.";
  if (card.vote.why) return card.vote.why;
  return stage === "teaching" ? "Your label here teaches the learner about rows like it." : "Among the least certain rows.";
}

function showQuestion(view) {
  const { card, template } = view;
  $("row-title").textContent = `Row ${count(card.row)}`;
  $("why").textContent = whyAsked(view);
  $("question").replaceChildren(...worded(card.question, template ?? []));

  // Long instructions are scrolled past.
  const firstCell = $("question").querySelector("bdi");
  $("question").scrollTop = (firstCell?.offsetTop ?? 0) - 60;
}

function votePanel(title, text, ...details) {
  const panel = el("div", "card", el("h3", "", el("span", "muted", title), ...details));
  if (text) {
    const body = said("div", "verbatim", text);
    body.tabIndex = 0;
    panel.append(body);
  }
  return panel;
}

function showVote(card) {
  const { sides = [], checklist, examples } = card?.vote ?? {};
  const panels = sides.map((side, i) => {
    const answer = !isRecord(card) && said("span", "", side.words);
    const reason = side.reason || (isRecord(card) && side.words);
    return votePanel(i === 0 ? "Best guess" : "Rival", reason, answer, el("span", "badge", side.support));
  });
  for (const [title, text] of [["Checklist", checklist], ["Examples shown", examples]]) {
    if (!text) continue;
    const panel = votePanel(title, text);
    panel.classList.add("wide");
    panels.push(panel);
  }
  $("vote").replaceChildren(...panels);
  $("vote").hidden = panels.length === 0;
}

function shareCell(share) {
  if (!share) return el("td", "num muted", "–");
  const interval = `${percent(share.low)} to ${percent(share.high)}`;
  return el("td", "num", `${percent(share.value)} `, el("span", "muted small", interval));
}

// shareTable draws rows that each hold a name and then shares.
function shareTable(titles, rows) {
  const header = el("tr", "", ...titles.map((title, i) => el("th", i > 0 && "num", title)));
  const lines = rows.map(([name, ...shares]) => el("tr", "", said("td", "", name), ...shares.map(shareCell)));
  return el("div", "scroll", el("table", "", el("thead", "", header), el("tbody", "", ...lines)));
}

function shareNodes({ shares, delta }) {
  const meaning =
    "Each label's share of the sheet had you labelled every row, corrected by the audit, " +
    `with its ${percent(1 - delta)} interval.`;
  const rows = shares.map((share) => [share.label, share]);
  return [el("h3", "", "The labels' shares"), el("p", "", meaning), shareTable(["Label", "Share"], rows)];
}

function accuracyNodes({ right, classes, fields }) {
  const agreed = `Its vote agrees with you on about ${percent(right.value)} of the rows`;
  const summary = el("p", "", `${agreed} (95% interval: ${percent(right.low)} to ${percent(right.high)}).`);
  const nodes = [el("h3", "", "How the model did before your review"), summary];
  if (classes) {
    summary.append(" The promise is about the whole sheet, and a rare class may be worse.");
    const rows = classes.map(({ label, precision, recall }) => [label, precision, recall]);
    nodes.push(shareTable(["Class", "Right when given", "Found when true"], rows));
  }
  if (fields) {
    const rows = fields.map((field) => [field.name, field.right]);
    nodes.push(shareTable(["Field", "Right"], rows));
  }
  return nodes;
}

function showDone(view) {
  const { run, promise, untold, check, shares, accuracy } = view;
  $("done-check").textContent = check
    ? `Changed ${count(check.changed)} of the ${count(check.labels, "label")} in the column ${check.column}.`
    : "";
  $("shares").replaceChildren(...(shares ? shareNodes(view) : []));
  $("done-promise").textContent = promise;
  $("done-untold").textContent = `You could not tell of ${count(untold, "row")}, where the answer is left empty.`;
  $("done-untold").hidden = !untold;
  $("command").textContent = `mirror runs export ${run} -o FILE`;
  $("accuracy").replaceChildren(...(accuracy ? accuracyNodes(accuracy) : []));
  $("done-title").focus();
}
