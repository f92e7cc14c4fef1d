// The form: the server's tasks, and the request that its fields make.

const settings = $("settings").elements;
const formatNames = ["kind", "scale", "choices", "multi", "schema"];

let tasks = []; // empty until the server has told of them

function currentTask() {
  return tasks[$("task").selectedIndex];
}

function slotNames() {
  return [...new Set(currentTask()?.slots ?? [])];
}

// questionBoxes returns the box of each slot in order, or the one box of a whole question.
function questionBoxes() {
  return [$("question"), ...$("slots").querySelectorAll("textarea")];
}

// isChanged reports whether a setting differs from the task's own.
function isChanged(field) {
  return field.value !== field.dataset.own;
}

function authorization() {
  return $("key") ? { Authorization: `Bearer ${$("key").value}` } : {};
}

// fetchOK is fetch with the key. It throws the server's own words for a refusal.
async function fetchOK(path, options = {}) {
  const response = await fetch(path, { ...options, headers: { ...options.headers, ...authorization() } });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error?.message ?? `the server answered ${response.status}`);
}

// loadTasks fills the form with the server's tasks, unless it has them already.
async function loadTasks() {
  if (tasks.length > 0) return;
  const response = await fetchOK("page.json");
  const list = await response.json();
  // To change the form under a finger or a mouse button would move its target away.
  await pointerReleased;
  if (tasks.length > 0) return;

  tasks = list;
  $("task").replaceChildren(...tasks.map((task) => el("option", "", task.model)));
  $("task").parentElement.hidden = tasks.length === 1;
  showTask({ keepChanges: !currentTask().fixed });
}

// pointerReleased resolves once no press is under way, and its click has been handled.
let pointerReleased = Promise.resolve();

function trackPress() {
  pointerReleased = new Promise((resolve) => {
    const done = () => setTimeout(resolve);
    addEventListener("click", done, { once: true, capture: true });
    // Not every press ends in a click.
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => setTimeout(done, 400), { once: true });
    }
  });
}

// joinLabels and splitLabels write and read labels as one line of CSV.
function joinLabels(labels) {
  const quote = (label) => (/[",]/.test(label) ? `"${label.replaceAll('"', '""')}"` : label);
  return labels.map(quote).join(", ");
}

function splitLabels(line) {
  const matches = [...line.matchAll(/\s*"((?:[^"]|"")*)"\s*|[^,]+/g)];
  const labels = matches.map(([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.trim());
  return labels.filter(Boolean);
}

function showTask({ keepChanges }) {
  const task = currentTask();
  const { format } = task;
  const own = {
    method: task.method,
    samples: task.samples,
    kind: format.scale ? "scale" : format.kind,
    scale: format.scale,
    choices: joinLabels(format.choices ?? []),
    multi: Boolean(format.multi),
    schema: format.schema && JSON.stringify(format.schema),
  };
  for (const field of settings) {
    const keep = keepChanges && isChanged(field);
    field.dataset.own = own[field.name] ?? "";
    if (!keep) field.value = field.dataset.own;
  }

  $("settings").disabled = task.fixed;
  $("fixed").hidden = !task.fixed;
  $("model").textContent = task.model;
  showTemplate(task);
  showFields();
}

function showTemplate({ texts, slots, format }) {
  const pieces = [];
  for (const [i, text] of (texts ?? []).entries()) {
    pieces.push(text);
    if (slots[i]) pieces.push(el("b", "", `{${slots[i]}}`));
  }
  $("template").replaceChildren(...pieces);

  const [first, ...others] = slotNames();
  $("template").hidden = !first;
  $("question-title").textContent = first ?? "Question";
  $("question").placeholder = first || format.choices ? "" : $("question").dataset.example;
  $("slots").replaceChildren(...others.map(slotBox));
}

function slotBox(name) {
  const box = said("textarea", "");
  box.rows = 2;
  box.required = true;
  return el("label", "", name, box);
}

// showFields leaves only the fields that bear on the method and the kind chosen.
function showFields() {
  const kind = settings.kind.value;
  const hasOwnLabels = !isChanged(settings.kind) && settings.choices.dataset.own !== "";
  const takesLabels = ["auto", "choice", "text"].includes(kind) || hasOwnLabels;
  const wanted = {
    samples: !["cot", "direct"].includes(settings.method.value),
    scale: kind === "scale",
    schema: kind === "json",
    choices: takesLabels,
    multi: takesLabels && settings.choices.value !== "",
  };
  for (const [name, shown] of Object.entries(wanted)) {
    settings[name].disabled = !shown;
    settings[name].parentElement.hidden = !shown;
  }
}

// checkForm reports whether the form can be sent, and otherwise has the browser say why not.
function checkForm() {
  for (const box of questionBoxes()) {
    if (box.value.trim() === "") box.value = ""; // so that blanks do not pass for a required text
  }
  return $("form").reportValidity();
}

// questionText returns what to send: a lone text where the server can word it, or else the filled template.
function questionText() {
  const { texts, slots, fills } = currentTask();
  const boxes = questionBoxes();
  if (!slots || (fills && boxes.length === 1)) return boxes[0].value;

  const filling = (slot) => boxes[slotNames().indexOf(slot)]?.value.trim() ?? "";
  return texts.map((text, i) => text + filling(slots[i])).join("");
}

function settingValue(name) {
  return settings[name].disabled ? "" : settings[name].value.trim();
}

// formatOptions returns the whole format, since any part of one sets all of the task's aside.
function formatOptions() {
  const options = {
    kind: settingValue("scale") ? "auto" : settingValue("kind"),
    choices: splitLabels(settingValue("choices")),
  };
  if (settingValue("scale")) options.scale = settingValue("scale");
  if (settingValue("multi") === "true") options.multi = true;
  if (!isChanged(settings.kind)) options.pattern = currentTask().format.pattern;
  if (settingValue("kind") !== "json") options.free = [];
  try {
    if (settingValue("schema")) options.schema = JSON.parse(settingValue("schema"));
  } catch (error) {
    throw new Error(`the schema is not JSON (${error.message}); mend it, or empty the field`);
  }
  return options;
}

// voteOptions returns the request's "mirror" object.
function voteOptions() {
  if (currentTask().fixed) return {};
  const options = { method: settingValue("method") };
  if (settingValue("samples")) options.samples = Number(settingValue("samples"));
  if (formatNames.some((name) => isChanged(settings[name]))) Object.assign(options, formatOptions());
  return options;
}

function requestBody() {
  return JSON.stringify({
    model: currentTask().model,
    mirror: voteOptions(),
    messages: [{ role: "user", content: questionText() }],
  });
}

function askOnEnter(event) {
  const inQuestion = questionBoxes().includes(event.target);
  if (inQuestion && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    $("form").requestSubmit();
  }
}

// preloadTasks leaves the page as it is if the key is wrong, which asking will show.
function preloadTasks() {
  loadTasks().catch(() => {});
}

for (const field of settings) field.value = field.dataset.own;
showFields();
$("base").textContent = new URL("v1", location.href);
addEventListener("pointerdown", trackPress, { capture: true });
$("task").addEventListener("change", () => showTask({ keepChanges: false }));
$("settings").addEventListener("input", showFields);
$("form").addEventListener("keydown", askOnEnter);
if ($("key")) {
  $("key").addEventListener("change", preloadTasks);
} else {
  preloadTasks();
}
