// The page's state and actions. Each action returns a view, which is all that there is to show. The only thing that
// the server lacks is an answer that is not yet saved, and the tab keeps that as a draft.
//
// An editor is the way to answer a row. It has:
//   node              what it shows
//   value()           the answer, as the server takes it
//   saveText()        the words on the button that saves it, or undefined if there is nothing to save
//   box               the control to start in, if it takes typing
//   fields            those of its values that the server reads, if any
//   actionFor(event)  what a key does, if the editor has keys of its own

const READING_DELAY = 150; // milliseconds without a key press
const HOLD_EVERY = 20_000; // milliseconds between renewals of the hold on a row
const WAITING_EVERY = 2000; // milliseconds between looks for a row, while others hold them all

let view;
let editor; // of the view's row
let touched = false; // the reviewer has changed something in the editor
let busy = false; // an action is on its way, so a key pressed now was not meant for the next row
let actions = 0; // how many have been sent
let readingTimer;
let needed; // the secret that the server last asked for

function mapOf(object) {
  return new Map(Object.entries(object ?? {}));
}

function isRecord(card) {
  return card.inputs[0].name !== undefined;
}

// onSingleClick ignores the second half of a double click, which would act on a row that was never read.
function onSingleClick(button, action) {
  button.addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) action();
  });
}

// Showing.

function tell(message, tone = "bad") {
  $("error").textContent = message ?? "";
  $("error").className = `note ${tone}`;
  $("error").hidden = !message;
  if (message) $("error").scrollIntoView({ block: "nearest" });
}

// showLock asks for a secret. The row stays on show, with what was typed in it.
function showLock({ needs, message }) {
  needed = needs;
  $("lock").hidden = false;
  $("lock-why").textContent = message;
  $("lock-unsaved").hidden = !editor;
  $("key-name").textContent = needs === "key" ? "Key" : "Address";
  $("key").type = needs === "key" ? "password" : "text";
  tell();
  $("key").focus();
  $("key").select();
}

function showRefusal(refusal) {
  if (!(refusal instanceof Refusal)) throw refusal;
  if (refusal.needs) {
    showLock(refusal);
    return;
  }
  const field = editor?.fields?.find(({ name }) => name === refusal.field);
  tell(field ? undefined : refusal.message);
  field?.refuse(refusal.message);
}

function showSaveButton() {
  const text = editor.saveText();
  $("save").disabled = !text;
  $("save-text").textContent = text ?? "Save";
}

// showReadings asks the server how it reads what is typed, and shows that unless the text has changed since.
async function showReadings() {
  const asked = editor;
  if (!asked?.fields) return;
  const value = asked.value();
  // If the call fails, saving will say why.
  const readings = await callForJSON("read", { run: view.run, row: view.card.row, ...value }).catch(() => ({}));
  if (JSON.stringify(value) !== JSON.stringify(asked.value())) return;
  for (const field of asked.fields) field.showReading(mapOf(readings).get(field.name));
}

// draftKey tells the audit from the queue, where a draft may hold the model's guess.
function draftKey() {
  return `draft ${view.run} ${view.card.row} ${view.card.audit} ${Boolean(view.card.change)}`;
}

function keepDraft() {
  sessionStorage.setItem(draftKey(), JSON.stringify(editor.value()));
}

function editorChanged() {
  touched = true;
  if (!(editor instanceof OneLabel)) keepDraft();
  showSaveButton();
  clearTimeout(readingTimer);
  readingTimer = setTimeout(showReadings, READING_DELAY);
}

// newEditor starts at the answer just undone, or else at a draft, or else at the best guess.
function newEditor({ card, descriptions }) {
  const [guess, rival] = card.vote?.sides ?? [];
  const start = card.was ?? JSON.parse(sessionStorage.getItem(draftKey())) ?? guess ?? {};
  const context = {
    descriptions: mapOf(descriptions),
    doubts: mapOf(card.vote?.doubts),
    rivals: mapOf(rival?.fields),
    rivalWords: mapOf(rival?.field_words),
    changed: editorChanged,
    moved: showSaveButton,
    save,
  };
  if (isRecord(card)) {
    const hasDoubts = card.inputs.some(({ name }) => context.doubts.has(name));
    return new (hasDoubts ? DoubtedRecord : RecordForm)(card.inputs, start.fields, context);
  }

  const [input] = card.inputs;
  if (!input.labels) return new TypedAnswer(input, start.answer, context);
  if (input.multi) return new LabelSet(input.labels, start.answer, context);
  return new OneLabel(input.labels, start.answer, context);
}

function showRow() {
  showQuestion({ ...view, card: { ...view.card, question: withoutDocuments(view.card) } });
  editor = newEditor(view);
  $("inputs").replaceChildren(editor.node);
  $("untold-key").textContent = isRecord(view.card) ? "Esc, ?" : "?";
  $("leave").hidden = !view.card.change;
  if (view.card.was?.answer && !view.card.change) keepDraft(); // a further undo must not lose it
  showSaveButton();
  showReadings();

  const top = $("documents").hidden ? $("row") : $("documents").parentElement;
  if (top.getBoundingClientRect().top < 0) top.scrollIntoView();
  // A phone's keyboard would cover the row, so it opens only where there is nothing to do but type.
  const startsInBox = editor instanceof TypedAnswer || !matchMedia("(pointer: coarse)").matches;
  const start = (startsInBox && editor.box) || $("question");
  start.focus({ preventScroll: true });
  start.select?.();
}

function showLast({ last, card }) {
  $("last").hidden = !last || Boolean(card?.change);
  if (!last) return;
  $("last-text").replaceChildren(`Row ${count(last.row)}: `, el("bdi", "", last.answer));
  if (card && isRecord(card)) $("undo-key").textContent = "Esc, Ctrl+Z";
  else $("undo-key").textContent = editor?.box ? "Ctrl+Z" : "Backspace";
}

function show(next) {
  view = next;
  editor = undefined;
  touched = false;
  $("lock").hidden = true;
  $("row").hidden = !view.card;
  $("done").hidden = Boolean(view.card) || view.stage !== "done";
  $("waiting").hidden = Boolean(view.card) || view.stage === "done";

  showStatus(view);
  showVote(view.card);
  showDocuments(view);
  if (view.card) showRow();
  else if (view.stage === "done") showDone(view);
  showLast(view);
  tell(view.notice, "warn");
}

// Acting.

// act posts an action and shows the view that follows. If the server takes it, taken is called first.
async function act(path, body, taken) {
  if (busy) return;
  busy = true;
  actions++;
  try {
    const next = await callForJSON(path, { run: view.run, ...body });
    taken?.();
    show(next);
  } catch (refusal) {
    showRefusal(refusal);
  } finally {
    busy = false;
  }
}

function label(value) {
  const { row, audit, change } = view.card;
  act("label", { row, audit, change, ...value }, () => sessionStorage.removeItem(draftKey()));
}

function save() {
  if (editor.saveText() && $("row").reportValidity()) label(editor.value());
}

function cannotTell() {
  label({ answer: "?" });
}

function undo() {
  if (!$("last").hidden) act("undo", { row: view.last.row });
}

// leave goes back from a label that was opened to be changed.
function leave() {
  act("state", {}, () => sessionStorage.removeItem(draftKey()));
}

function switchStage() {
  if (view.stage === "teaching") act("teaching/end");
  else act("audit", { length: otherAuditLength(view) });
}

// renewHold keeps the row on show from being given to anyone else. If it has been, as after a sleep, the tab moves on.
async function renewHold() {
  const card = view?.card;
  if (!card || card.change || busy) return;
  const held = await callForJSON("hold", { run: view.run, row: card.row }).catch(() => true);
  if (!held && view.card === card) catchUp();
}

// catchUp shows what was done elsewhere, unless that would take away a row that the reviewer has begun to answer.
async function catchUp() {
  if (busy) return;
  const before = actions;
  let next;
  try {
    next = await callForJSON("state");
  } catch (refusal) {
    showRefusal(refusal);
    return;
  }
  if (actions !== before) return;

  const differs = ["run", "reviewed", "audit_length"].some((key) => next[key] !== view?.[key]);
  const moved = next.card?.row !== view?.card?.row && !view?.card?.was;
  if ((differs || moved) && !touched && !view?.card?.change) {
    show(next);
  } else if (!$("lock").hidden) {
    $("lock").hidden = true;
    tell(editor && "The page works again. This row is not saved yet.", "good");
    (editor?.box ?? $("question")).focus();
  }
}

async function unlock() {
  const typed = $("key").value.trim();
  const token = tokenIn(typed);
  if (needed === "key") {
    useKey(typed);
  } else if (!token) {
    tell("Paste the whole address, which ends in #token= and a code.");
    return;
  } else if (URL.canParse(typed) && new URL(typed).port !== location.port) {
    tell("That address has another port. Open it in a new tab, and give this row's answer there.");
    return;
  } else {
    useToken(token);
  }

  await catchUp();
  if ($("lock").hidden) $("key").value = "";
  else if ($("error").hidden) tell(`That is not the server's ${needed === "key" ? "key" : "present address"}.`);
}

async function download(format) {
  try {
    const response = await call(`sheet/${format}?run=${view.run}`);
    const link = el("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = `${view.dataset}-reviewed.${format}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  } catch (refusal) {
    showRefusal(refusal);
  }
}

// Keys.

// isTyping reports whether keys that edit text are an element's own. They always are among a record's fields. A lone
// box has them once it has been touched, so that a row can be passed over or undone without leaving it.
function isTyping(target) {
  return Boolean(target.closest(".record")) || (touched && target === editor?.box);
}

// actionFor returns what a key does, or undefined if that is left to the browser.
function actionFor(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey) {
    const undoes = keyOf(event) === "z" && !event.shiftKey && !event.altKey;
    return undoes && !isTyping(target) ? undo : undefined;
  }
  if (key === "Backspace") return editor?.box ? undefined : undo;
  if (!editor || event.altKey) return undefined;

  if (key === "Escape" && target.closest(".record")) return () => $("question").focus();
  if (["?", "？", "؟"].includes(key)) return isTyping(target) ? undefined : cannotTell;

  const own = editor.actionFor?.(event);
  if (own) return own;
  const pressesButton = target.matches("button") && !target.closest(".labels");
  return key === "Enter" && !event.shiftKey && !pressesButton ? save : undefined;
}

addEventListener("keydown", (event) => {
  if (!view || event.isComposing || event.target.closest("#lock") || $("list").open) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  const held = event.repeat && !event.key.startsWith("Arrow"); // a key held down answers one row
  if (!held && !busy) action();
});

$("row").addEventListener("submit", (event) => event.preventDefault());
$("lock").addEventListener("submit", (event) => {
  event.preventDefault();
  unlock();
});
onSingleClick($("save"), save);
onSingleClick($("untold"), cannotTell);
onSingleClick($("undo"), undo);
onSingleClick($("leave"), leave);
onSingleClick($("switch"), switchStage);
for (const button of $("downloads").children) {
  onSingleClick(button, () => download(button.value));
}
addEventListener("focus", catchUp);
addEventListener("hashchange", catchUp);
addEventListener("pagehide", () => call("release", {}, { keepalive: true }).catch(() => {}));
setInterval(renewHold, HOLD_EVERY);
setInterval(() => $("waiting").hidden || catchUp(), WAITING_EVERY);
catchUp();
