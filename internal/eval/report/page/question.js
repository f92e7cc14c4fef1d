// One open question: a method's vote on it, and every call.

// opened shows the vote that the address names, and offers the other methods'.
function opened() {
  const result = openRow(view.voter) ? view.voter : view.result;
  const row = openRow(result);
  const { calls, notes = [], fields, words } = data("traces-" + result.id)[row.index] ?? {};

  const node = el("div", "opened", voterChoice(result));
  if (row.question !== openRow(view.result).question) {
    node.append(el("h3", "", `As ${nameIn(view.group, result)} was asked`));
    node.append(said("p", "verbatim wording", row.question));
  }
  node.append(knownAnswer(row, words));

  if (row.error) node.append(el("p", "note bad", row.error));
  for (const note of notes) {
    node.append(el("p", "note", note));
  }
  if (words) {
    const caveat = "These replies were compared by their words. Replies can be worded alike and all be wrong.";
    node.append(el("p", "note", caveat));
  }

  if (fields) node.append(el("h3", "", "Fields"), fieldTable(fields));
  if (row.votes.length) {
    node.append(el("h3", "", words ? "Wordings, the most typical first" : "Votes"), voteBars(row));
  }
  node.append(el("h3", "", "Replies"));
  node.append(...(calls ? callCards(calls, row) : [missingReplies(result, row)]));
  return node;
}

// openRow returns a result's row for the open question, if it has one.
function openRow(result) {
  return rowsByNumber(result).get(view.number);
}

// voterChoice offers each result that has the open question, or returns null if only one does.
function voterChoice(chosen) {
  const voters = results.filter((r) => (r.group === view.group || r === view.against) && openRow(r));
  if (voters.length < 2) return null;

  const choice = el("div", "controls");
  choice.role = "group";
  choice.ariaLabel = "Whose vote to show";
  for (const voter of voters) {
    const choose = () => {
      go({ number: view.number, voter });
      document.querySelector(".opened [aria-pressed=true]").focus();
    };
    const right = !has(openRow(voter), WRONG);
    const button = chip(choose, nameIn(view.group, voter), el("small", "", tick(right)));
    button.ariaPressed = voter === chosen;
    choice.append(button);
  }
  return choice;
}

function knownAnswer(row, byWords) {
  const score = byWords ? "Agreement in wording" : "Confidence";
  const link = el("a", "link", "Link to this question");
  link.href = addressOf(view);
  const known = said("strong", "", row.known);
  return el("p", "", "Known answer: ", known, `. ${score}: ${row.confidence.toFixed(2)}. `, link);
}

function missingReplies(result, row) {
  const command = el("code", "", `mirror runs show ${run} ${row.number} --part ${result.part}`);
  return el("p", "note", "The replies are left out of this page. They are shown by ", command, ".");
}

function fieldTable(fields) {
  const names = ["Field", "Given", "Known", "Agreement"].map((name) => el("th", "", name));
  const head = el("thead", "", el("tr", "", ...names));
  return el("table", "fields", head, el("tbody", "", ...fields.map(fieldRow)));
}

function fieldRow({ name, given, known, right, agreement }) {
  const badge = right === null ? null : el("span", right ? "badge good" : "badge bad", tick(right));
  return el(
    "tr",
    "",
    said("td", "", name),
    el("td", "", badge, " ", el("bdi", "", given)),
    el("td", "", el("bdi", "", known)),
    el("td", "", agreement === null ? "no vote" : percent(agreement)),
  );
}

// toneOf colours an answer as far as the vote shows whether it is right.
function toneOf(row, answer) {
  if (answer === row.answer) return has(row, WRONG) ? "bad" : "good";
  return answer === row.known ? "good" : "";
}

function voteBars(row) {
  const bars = el("div", "votes");
  for (const [answer, votes] of row.votes) {
    bars.append(said("span", "", answer));
    bars.append(bar(votes / row.replies, toneOf(row, answer) || "neutral"));
    bars.append(el("span", "muted", `${votes} of ${row.replies}`));
  }
  return bars;
}

function callCards(calls, row) {
  const cards = [];
  let checklist = "";
  for (const call of calls) {
    const className = call.purpose === "reflect" ? "call reflect" : "call";
    const card = el("article", className, callHeader(call, row), said("div", "verbatim", call.error || call.text));
    if (call.checklist) {
      card.append(checklistBox(call.checklist, checklist));
      checklist = call.checklist;
    }
    cards.push(card);
  }
  return cards;
}

function callHeader(call, row) {
  const header = el("header", "", el("strong", "", callTitle(call)), callBadge(call, toneOf(row, call.answer)));
  const asides = [];
  if (call.first) asides.push("first vote");
  if (call.purpose === "guided") asides.push("with the checklist");
  if (call.model) asides.push(call.model);
  if (asides.length) header.append(el("span", "muted", asides.join(", ")));
  return header;
}

// checklistBox shows a checklist, and marks the lines that the one before it lacked.
function checklistBox(checklist, before) {
  const oldLines = before ? before.split("\n") : [];
  const lines = checklist.split("\n").map((line) => el(oldLines.includes(line) ? "span" : "ins", "", line + "\n"));
  return el("div", "checklist", el("strong", "", "The checklist now"), said("div", "verbatim", ...lines));
}
