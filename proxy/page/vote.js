
// The vote: asking, following it as it happens, and stopping.

// quietSeconds is how long may pass without a word before the page says so.
const quietSeconds = 10;

// running is the vote in progress, if there is one. It has the request's body, its
// AbortController, the times of the last call and of the last event, and why its calls wait.
let running;

function secondsSince(time) {
  return Math.floor((Date.now() - time) / 1000);
}

// delayText says what a vote is waiting for, if that is worth saying. A server that
// hangs sends no events, and one whose model hangs sends empty ones.
function delayText(vote) {
  const waited = 5 * Math.floor(secondsSince(vote.lastCall) / 5); // a screen reader tells of each change
  if (secondsSince(vote.lastEvent) >= quietSeconds) {
    return `The server has sent nothing for ${waited} seconds. Wait, or press Stop and check that it is running.`;
  }
  if (vote.wait) {
    return `The vote is waiting, because ${vote.wait}. It goes on by itself.`;
  }
  if (waited >= quietSeconds) {
    return `The model has not replied for ${waited} seconds, and the server is still waiting for it. ` +
      "Wait, or press Stop and check the model's service.";
  }
  return "";
}

function showDelay() {
  const text = running ? delayText(running) : "";
  if ($("delay").textContent !== text) showText("delay", text);
}

function setRunning(vote) {
  running = vote;
  if (!running && document.activeElement === $("stop")) $("ask").focus({ preventScroll: true });
  $("stop").disabled = !running;
  $("waiting").hidden = !running;
  showDelay();
}

// readEvents yields the data of each event in a stream.
async function* readEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
    }
  }
}

// follow shows a vote as it happens, until it has ended.
async function follow(vote) {
  const response = await fetchOK("page/vote", {
    method: "POST",
    body: vote.body,
    signal: vote.control.signal,
    headers: { "Content-Type": "application/json" },
  });
  for await (const event of readEvents(response)) {
    if (running !== vote) return;
    if (event.error) throw new Error(event.error);
    vote.lastEvent = Date.now();
    vote.wait = event.wait;
    if (event.call) {
      vote.lastCall = Date.now();
      showCall(event.call);
    }
    if (event.result) showResult(event.result, event.ended);
    if (event.ended) return;
    showDelay();
  }
  throw new Error("the connection ended before the vote did; ask again");
}

// showUnfinished leaves on show what a vote had when it was stopped, or broke off with an error.
function showUnfinished(vote, error) {
  const stopped = vote.control.signal.aborted;
  showState(stopped ? "stopped" : "failed", "bad");
  $("answer-title").textContent = stopped ? "Leading when you stopped it" : "Leading when it failed";
  $("vote").hidden = !$("calls").hasChildNodes();
  if (!stopped) showError(error);
}

function stop() {
  running?.control.abort();
}

// forgetVote ends any vote in progress, and takes the last result off the page.
function forgetVote() {
  stop();
  setRunning(undefined);
  clearResult();
}

async function ask() {
  await loadTasks();
  if (!checkForm()) return;
  const body = requestBody();
  if (running?.body === body) return; // as from a double tap

  forgetVote();
  const vote = { body, control: new AbortController(), lastCall: Date.now(), lastEvent: Date.now() };
  setRunning(vote);
  $("vote").hidden = false;
  bringIntoView($("vote"));
  try {
    await follow(vote);
  } catch (error) {
    if (running === vote) showUnfinished(vote, error);
  }
  if (running === vote) setRunning(undefined);
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask().catch((error) => {
    forgetVote();
    showError(error);
  });
});
$("ask").addEventListener("click", (event) => {
  // A quick vote has ended before the second tap of two, which must not buy another.
  if (event.detail > 1) event.preventDefault();
});
$("task").addEventListener("change", forgetVote);
$("stop").addEventListener("click", stop);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
});
setInterval(showDelay, 1000);
