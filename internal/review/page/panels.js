// The parts of the page that only show a view: the standing, a row's text, the vote and the finished sheet.

const MORE_AUDITS = 25;
const LONG_CELL = 40; // a longer one gets lines of its own

function advice({ stage, audited, audit_pays: pays, due, queued, settled }) {
  if (stage === "done") return "";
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
  const did = view.stage === "audit" ? view.audit_length - view.due : Math.max(view.reviewed - view.audited, 0);
  $("left").replaceChildren(el("strong", "", count(view.due)), ` ${rows} left in the ${view.stage}`);
  $("progress").replaceChildren(bar(did / (did + view.due)));
  $("promise").textContent = `Once the queue is done: ${view.promise[0].toLowerCase()}${view.promise.slice(1)}`;
}

// showShares shows whose answer the rows of the sheet have.
function showShares(view) {
  const names = {
    kept: "With the model's answer",
    reviewed: "With yours",
    queued: view.stage === "audit" ? "In doubt" : "Waiting for you",
  };
  for (const [part, name] of Object.entries(names)) {
    $("sheet").querySelector(`.${part}`).style.flexGrow = view[part];
    const item = $("legend").querySelector(`.${part}`);
    item.hidden = view.stage === "done" && !view[part];
    item.replaceChildren(name, el("b", "", count(view[part])));
  }
}

function showStanding(view) {
  const left = view.card ? `${count(view.due)} left` : "Done";
  document.title = `${left} · ${view.dataset} · mirror review`;
  $("title").textContent = `Review of ${view.dataset}, run ${view.run}`;
  for (const stage of $("stages").children) {
    stage.ariaCurrent = stage.id === `stage-${view.stage}` ? "step" : null;
  }

  $("standing").hidden = false;
  showProgress(view);
  showShares(view);
  $("advice").textContent = advice(view);

  const more = otherAuditLength(view) - view.audited;
  $("switch").hidden = view.stage === "done" || view.settled;
  $("switch").textContent = view.stage === "audit" ? "Stop the audit here" : `Audit ${count(more)} more`;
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

function showQuestion({ card, template }) {
  $("row-title").textContent = `Row ${count(card.row)}`;
  $("why").textContent = card.audit
    ? "Drawn at random. The model's answer is hidden, so that it cannot sway you."
    : (card.vote.why ?? "Among the least certain rows.");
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
  const { sides = [], checklist } = card?.vote ?? {};
  const panels = sides.map((side, i) => {
    const answer = !isRecord(card) && said("span", "", side.answer);
    return votePanel(i === 0 ? "Best guess" : "Rival", side.reason, answer, el("span", "badge", side.support));
  });
  if (checklist) {
    const panel = votePanel("Checklist", checklist);
    panel.classList.add("wide");
    panels.push(panel);
  }
  $("vote").replaceChildren(...panels);
  $("vote").hidden = panels.length === 0;
}

function shareCell(share) {
  if (!share) return el("td", "num muted", "–");
  const counts = `${count(Math.round(share.value * share.n))} of ${count(share.n)}`;
  return el("td", "num", `${percent(share.value)} `, el("span", "muted small", counts));
}

// shareTable draws rows that each hold a name and then shares.
function shareTable(titles, rows) {
  const header = el("tr", "", ...titles.map((title, i) => el("th", i > 0 && "num", title)));
  const lines = rows.map(([name, ...shares]) => el("tr", "", said("td", "", name), ...shares.map(shareCell)));
  return el("div", "scroll", el("table", "", el("thead", "", header), el("tbody", "", ...lines)));
}

function accuracyNodes({ right, classes, fields }) {
  const agreed = `It agreed with you on ${percent(right.value)} of the ${count(right.n, "audited row")}`;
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

function showDone({ run, promise, untold, accuracy }) {
  $("done-promise").textContent = promise;
  $("done-untold").textContent = `You could not tell of ${count(untold, "row")}, where the answer is left empty.`;
  $("done-untold").hidden = !untold;
  $("command").textContent = `mirror runs export ${run} -o FILE`;
  $("accuracy").replaceChildren(...(accuracy ? accuracyNodes(accuracy) : []));
  $("done-title").focus();
}
