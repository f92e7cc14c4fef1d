// Text from the user or the model reaches the page only as text nodes.

const $ = (id) => document.getElementById(id);
const settings = [...$("settings").elements];
const percent = (share) => `${Math.round(share * 100)}%`;
const count = (n, one, many = one + "s") => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

const endings = {
  budget: "every reply drawn",
  decided: "stopped early: the winner could not change",
  beta: "stopped early: the lead was stable",
  deadline: "cut short by the deadline",
  tokens: "cut short by the token limit",
};

let running; // the AbortController of the vote on show
let answers = []; // in the order first seen, which gives each its colour

function element(tag, className, ...children) {
  const e = document.createElement(tag);
  e.className = className;
  e.append(...children);
  return e;
}

function coloured(e, answer) {
  if (!answers.includes(answer)) answers.push(answer);
  e.style.setProperty("--tone", `var(--series-${Math.min(answers.indexOf(answer) + 1, 6)})`);
  return e;
}

function share(label, figure, fraction) {
  const fill = element("span", "");
  fill.style.width = percent(fraction);
  const row = element("li", "", element("span", "", label), element("span", "num", figure), element("div", "bar", fill));
  row.title = label;
  return row;
}

function showState(text, tone = "") {
  $("state").textContent = text;
  $("state").className = `badge ${tone}`;
}

function showResult(r) {
  $("answer").textContent = r.answer ?? "–";
  $("answer").classList.toggle("long", r.answer?.length > 40);
  $("confidence").textContent = r.answer ? percent(r.confidence) : "–";
  $("confidence-title").textContent = `Confidence (${r.calibrated ? "calibrated" : "uncalibrated"})`;
  $("votes").replaceChildren(...r.votes.map((v) => coloured(share(v.answer, count(v.count, "vote"), v.count / r.samples), v.answer)));

  const fields = Object.entries(r.fields ?? {});
  $("fields-part").hidden = fields.length === 0;
  $("fields").replaceChildren(...fields.map(([pointer, agreement]) => share(pointer || "(whole)", percent(agreement), agreement)));

  $("warnings").replaceChildren(...r.warnings.map((w) => element("p", "note", w)));
  $("checklist").textContent = r.checklist || "Empty. It grows when a reflection finds why two replies disagree.";
  $("checklist").classList.toggle("muted", !r.checklist);
  $("cost").textContent = [
    count(r.samples, "reply", "replies"),
    count(r.reflections, "reflection"),
    count(r.usage.input_tokens + r.usage.output_tokens, "token"),
    endings[r.stopped],
  ].filter(Boolean).join(" · ");
}

function verdict(call) {
  if (call.error) return element("span", "badge bad", "failed");
  if (call.purpose === "reflect") return element("span", "badge", call.checklist ? "new checklist" : "no change");
  if (call.answer) return coloured(element("span", "badge", call.answer), call.answer);
  return element("span", "badge warn", call.unfinished ? "unfinished" : "no answer");
}

function showCall(call) {
  const title = call.purpose === "reflect" ? `Reflection on ${call.index + 1}` : `Reply ${call.index + 1}`;
  const text = call.error || call.text;
  const by = [call.model, call.purpose === "guided" && "with the checklist"].filter(Boolean).join(", ");
  $("calls").append(element("details", "",
    element("summary", "", element("strong", "", title), verdict(call), element("span", "gist muted", text.slice(0, 200))),
    element("p", "verbatim", text, element("span", "muted", by && `\n— ${by}`))));
}

// chunks yields the data of each event in a stream.
async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("data: {")) yield JSON.parse(line.slice("data: ".length));
    }
  }
}

// vote shows a vote as it happens, and returns its result.
async function vote(signal) {
  const mirror = { events: true };
  for (const s of settings) {
    if (s.value !== s.dataset.own) mirror[s.name] = s.type === "number" ? s.valueAsNumber : s.value;
  }
  const response = await fetch("v1/chat/completions", {
    method: "POST",
    signal,
    headers: { "Content-Type": "application/json", ...($("key") && { Authorization: `Bearer ${$("key").value}` }) },
    body: JSON.stringify({ model: "mirror", stream: true, mirror, messages: [{ role: "user", content: $("question").value }] }),
  });
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Error(body.error?.message ?? `the server answered ${response.status}`);
  }
  let result;
  for await (const chunk of chunks(response)) {
    if (chunk.error) throw new Error(chunk.error.message);
    if (chunk.mirror_event) {
      showCall(chunk.mirror_event.call);
      showResult(chunk.mirror_event.result);
    }
    result = chunk.mirror ?? result;
  }
  if (!result) throw new Error("the connection ended before the vote did; ask again");
  return result;
}

function setRunning(controller) {
  running = controller;
  if (!running && document.activeElement === $("stop")) $("question").focus();
  $("stop").hidden = $("waiting").hidden = !running;
}

async function ask(event) {
  event.preventDefault();
  running?.abort();
  const mine = new AbortController();
  setRunning(mine);
  answers = [];
  $("calls").replaceChildren();
  $("error").hidden = true;
  $("vote").hidden = false;
  showResult({ votes: [], warnings: [], samples: 0, reflections: 0, usage: { input_tokens: 0, output_tokens: 0 } });
  showState("voting");
  try {
    const r = await vote(mine.signal);
    showResult(r);
    if (!r.answer) showState("no answer", "bad");
    else if (r.abstained) showState("abstained", "warn");
    else if (r.tie) showState("tie", "warn");
    else showState("answered", "good");
  } catch (error) {
    if (running !== mine) return; // a newer question has the page
    showState(mine.signal.aborted ? "stopped" : "failed", "bad");
    $("error").textContent = error instanceof TypeError ? `cannot reach the server (${error.message}); check that it is running` : error.message;
    $("error").hidden = mine.signal.aborted;
    $("vote").hidden = !$("calls").hasChildNodes();
  }
  setRunning(undefined);
}

for (const s of settings) s.value = s.dataset.own;
$("base").textContent = new URL("v1", location.href);
$("form").addEventListener("submit", ask);
$("stop").addEventListener("click", () => running?.abort());
addEventListener("keydown", (event) => event.key === "Escape" && running?.abort());
$("question").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    $("form").requestSubmit();
  }
});
