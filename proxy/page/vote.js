// The vote: asking, and showing it as it happens.

const endings = {
  budget: "every reply drawn",
  decided: "stopped early: the winner could not change",
  beta: "stopped early: the lead was stable",
  deadline: "cut short by the deadline",
  tokens: "cut short by the token limit",
};

// patience is how many seconds may pass without a word before the page says so.
const patience = 10;

let running; // the vote on show: its request, its AbortController, and when it last heard of a call and from the server
let answers = []; // in the order first seen, which gives each its colour

function coloured(node, answer) {
  if (!answers.includes(answer)) answers.push(answer);
  node.style.setProperty("--tone", `var(--series-${Math.min(answers.indexOf(answer) + 1, 6)})`);
  return node;
}

function share(label, figure, fraction) {
  return el("li", "", said("span", "verbatim", label), el("span", "num", figure), bar(fraction));
}

function shares(title, fractions = {}) {
  const rows = Object.entries(fractions).map(([label, fraction]) => share(label || "(whole)", percent(fraction), fraction));
  return rows.length ? [el("h3", "", title), el("ol", "shares", ...rows)] : [];
}

function showState(text, tone = "") {
  $("state").textContent = text;
  $("state").className = `badge ${tone}`;
}

// showResult gives the place of the answer only to a vote that has ended and stands by it.
function showResult(r, ended) {
  const abstained = ended && r.abstained;
  $("answer-title").textContent = ended ? "Answer" : "Leading so far";
  $("answer").textContent = abstained ? "Abstained" : [r.answer ?? "–", r.unit].filter(Boolean).join(" ");
  $("answer").classList.toggle("long", $("answer").textContent.length > 40);
  $("answer").classList.toggle("none", abstained);
  $("abstention").hidden = !abstained;
  $("abstention").replaceChildren(...(r.answer
    ? ["The vote was not sure enough. Do not act on its best guess: ", said("bdi", "verbatim", r.answer)]
    : ["No reply held a valid answer."]));
  $("confidence").textContent = r.answer ? percent(r.confidence) : "–";
  $("confidence-title").textContent = `Confidence (${r.calibrated ? "calibrated" : "uncalibrated"})`;

  const byWords = r.compared === "words";
  const votes = byWords || r.probabilities ? [] : r.votes.filter((v) => v.count > 0);
  $("votes").replaceChildren(...votes.map((v) => coloured(share(v.answer, count(v.count, "vote"), v.count / r.samples), v.answer)));
  $("fields").replaceChildren(...shares("Agreement on each part", r.fields), ...shares("Probability of each label", r.probabilities));

  const remarks = [
    byWords && "The replies are prose, so the confidence shows how alike their words are.",
    r.free && `These fields cast no vote: ${r.free.join(", ")}.`,
    r.escalated && `A first vote abstained at ${percent(r.first.confidence)}, and handed the question on.`,
  ];
  $("warnings").replaceChildren(...remarks.filter(Boolean).map((text) => el("p", "muted small verbatim", text)), ...r.warnings.map((w) => el("p", "note", w)));
  $("checklist").textContent = r.checklist || "Empty. It grows when a reflection finds why two replies disagree.";
  $("checklist").classList.toggle("muted", !r.checklist);
  $("cost").textContent = [
    count(r.samples, "reply", "replies"),
    count(r.reflections, "reflection"),
    count(r.usage.input_tokens + r.usage.output_tokens, "token"),
    endings[r.stopped],
  ].filter(Boolean).join(" · ");
}

function showCall(call) {
  const text = call.error || call.text;
  const badge = callBadge(call);
  const by = [call.model, call.purpose === "guided" && "with the checklist"].filter(Boolean).join(", ");
  $("calls").append(el("details", "",
    el("summary", "", el("strong", "", callTitle(call)), call.answer && call.purpose !== "compare" ? coloured(badge, call.answer) : badge, said("span", "gist muted", text.slice(0, 200))),
    el("p", "verbatim", text, el("span", "muted", by && `\n— ${by}`))));
}

// showDelay tells a model that hangs from a server that does, which would send no keep-alives.
function showDelay() {
  const since = (time) => Math.floor((Date.now() - time) / 1000);
  $("delay").hidden = !running || since(running.called) < patience;
  if ($("delay").hidden) return;
  const waited = 5 * Math.floor(since(running.called) / 5); // a screen reader tells of each change
  const text = since(running.heard) < patience
    ? `The model has not replied for ${waited} seconds, and the server is still waiting for it. Wait, or press Stop and check the model's service.`
    : `The server has sent nothing for ${waited} seconds. Wait, or press Stop and check that it is running.`;
  if ($("delay").textContent !== text) $("delay").textContent = text;
}

// chunks yields the data of each event in a stream, and calls heard at any sign of life.
async function* chunks(response, heard) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    heard();
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("data: {")) yield JSON.parse(line.slice("data: ".length));
    }
  }
}

// follow shows a vote as it happens, and returns its result.
async function follow(vote) {
  const response = await fetch("v1/chat/completions", {
    method: "POST", body: vote.body, signal: vote.control.signal, headers: { "Content-Type": "application/json", ...authorization() },
  });
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Error(body.error?.message ?? `the server answered ${response.status}`);
  }
  let result;
  for await (const chunk of chunks(response, () => (vote.heard = Date.now()))) {
    if (chunk.error) throw new Error(chunk.error.message);
    if (chunk.mirror_event) {
      vote.called = Date.now();
      showCall(chunk.mirror_event.call);
      showResult(chunk.mirror_event.result, false);
    }
    result = chunk.mirror ?? result;
  }
  if (!result) throw new Error("the connection ended before the vote did; ask again");
  return result;
}

function setRunning(vote) {
  running = vote;
  if (!running && document.activeElement === $("stop")) $("question").focus();
  $("stop").disabled = $("waiting").hidden = !running;
  showDelay();
}

function showError(error) {
  $("error").textContent = error instanceof TypeError ? `cannot reach the server (${error.message}); check that it is running` : error.message;
  $("error").hidden = false;
}

async function ask() {
  await loadOffers();
  const body = request();
  if (running?.body === body) return; // as from a double tap
  running?.control.abort();
  const mine = { body, control: new AbortController(), called: Date.now(), heard: Date.now() };
  setRunning(mine);
  answers = [];
  $("calls").replaceChildren();
  $("error").hidden = true;
  $("vote").hidden = false;
  showResult({ votes: [], warnings: [], samples: 0, reflections: 0, usage: { input_tokens: 0, output_tokens: 0 } }, false);
  showState("voting");
  try {
    const r = await follow(mine);
    showResult(r, true);
    if (!r.answer) showState("no answer", "bad");
    else if (r.abstained) showState("abstained", "warn");
    else if (r.tie) showState("tie", "warn");
    else showState("answered", "good");
  } catch (error) {
    if (running !== mine) return; // a newer question has the page
    showState(mine.control.signal.aborted ? "stopped" : "failed", "bad");
    if (!mine.control.signal.aborted) showError(error);
    $("vote").hidden = !$("calls").hasChildNodes();
  }
  setRunning(undefined);
}

setInterval(showDelay, 1000);
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask().catch(showError);
});
// A quick vote has ended before the second tap of two, which must not buy another.
$("ask").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
$("stop").addEventListener("click", () => running?.control.abort());
addEventListener("keydown", (event) => event.key === "Escape" && running?.control.abort());
