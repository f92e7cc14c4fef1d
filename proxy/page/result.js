
// The result and the calls. The server has put both into words; this only lays them out.

let colouredAnswers = []; // in the order first seen, which gives each its colour

function colour(node, answer) {
  if (!colouredAnswers.includes(answer)) colouredAnswers.push(answer);
  const series = Math.min(colouredAnswers.indexOf(answer) + 1, 6);
  node.style.setProperty("--tone", `var(--series-${series})`);
}

function showText(id, text) {
  $(id).textContent = text;
  $(id).hidden = !text;
}

function showState(text, tone = "") {
  $("state").textContent = text;
  $("state").className = `badge ${tone}`;
}

function rowNode(row) {
  const node = el("li", row.chosen ? "chosen" : "",
    said("span", "label verbatim", row.label),
    said("span", "value verbatim", row.value),
    el("span", "num", row.figure),
    bar(row.share));
  if (row.answer) colour(node, row.answer);
  return node;
}

function tableNode({ caption, rows }) {
  const list = el("ol", "shares", ...rows.map(rowNode));
  return el("figure", "", el("figcaption", caption ? "" : "unseen", caption || "Votes"), list);
}

function factNode({ label, text }) {
  return el("p", "muted small verbatim", el("b", "", label), " ", text);
}

// showAnswer gives the place of the answer only to a vote that has ended and stands by it.
function showAnswer(result, ended) {
  let text = result.answer || "–";
  if (result.abstention) text = result.error ? "None" : "Abstained";
  $("answer-title").textContent = ended ? "Answer" : "Leading so far";
  $("answer").textContent = text;
  $("answer").classList.toggle("long", text.length > 40);
  $("answer").classList.toggle("none", Boolean(result.abstention));

  showText("abstention", result.abstention);
  if (result.abstention && result.answer) {
    $("abstention").append(" Do not act on its best guess: ", said("bdi", "verbatim", result.answer));
  }
}

function showResult(result, ended) {
  showState(result.state, result.tone);
  showAnswer(result, ended);
  $("confidence").textContent = result.confidence || "–";
  showText("basis", result.basis);
  showText("failure", result.error);
  $("votes").replaceChildren(...(result.tables ?? []).map(tableNode));

  const facts = (result.facts ?? []).map(factNode);
  const warnings = (result.warnings ?? []).map((text) => el("p", "note", text));
  $("warnings").replaceChildren(...facts, ...warnings);
  $("checklist").textContent = result.checklist || "Empty. It grows when a reflection finds why two replies disagree.";
  $("checklist").classList.toggle("muted", !result.checklist);
  showText("cost", result.cost);
}

function showCall(call) {
  const text = call.error || call.text;
  const badge = said("span", `badge ${call.tone}`, call.outcome);
  if (call.answer) colour(badge, call.answer);

  const summary = el("summary", "", el("strong", "", call.title), badge, said("span", "gist muted", text.slice(0, 200)));
  const body = el("p", "verbatim", text, call.model && el("span", "muted", `\n— ${call.model}`));
  $("calls").append(el("details", "", summary, body));
}

function clearResult() {
  colouredAnswers = [];
  $("calls").replaceChildren();
  $("error").hidden = true;
  $("vote").hidden = true;
  showResult({ state: "voting" }, false);
}

// bringIntoView scrolls to a node, unless enough of its top is on the screen already.
function bringIntoView(node) {
  const { top, height } = node.getBoundingClientRect();
  const enough = Math.min(height, 200);
  if (top < 0 || top + enough > visualViewport.height) node.scrollIntoView({ block: "start" });
}

function showError(error) {
  const unreachable = `cannot reach the server (${error.message}); check that it is running`;
  showText("error", error instanceof TypeError ? unreachable : error.message);
  bringIntoView($("error"));
}
