// The editors that take typed values. page.js says what an editor is. Only the server reads a value.

function agreementBadge(share) {
  return el("span", "badge warn", `${percent(share)} agree`);
}

function textBox({ wants }) {
  const box = said("textarea");
  box.rows = 1;
  box.spellcheck = false;
  box.placeholder = wants;
  return box;
}

function menu({ labels }) {
  return said("select", "", ...["", ...labels].map((label) => new Option(label, label)));
}

// checkboxes returns a group that has a value and takes the focus, as a single control does. The value is a JSON list.
function checkboxes({ labels }) {
  const boxes = labels.map((value) => Object.assign(el("input"), { type: "checkbox", value }));
  const group = el("div", "controls", ...boxes.map((box) => said("label", "", box, box.value)));
  group.role = "group";
  group.focus = (options) => boxes[0].focus(options);
  return Object.defineProperty(group, "value", {
    get: () => JSON.stringify(boxes.filter((box) => box.checked).map((box) => box.value)),
    set: (list) => {
      const chosen = JSON.parse(list || "[]");
      for (const box of boxes) box.checked = chosen.includes(box.value);
    },
  });
}

// A number that JSON reads as any person would. 1.200 is not one, since some mean 1200 by it.
const PLAIN_NUMBER = /^(?!-?[1-9]\d{0,2}\.\d{3}$)-?(0|[1-9]\d*)(\.\d+)?$/;

// gridCell returns the control for one value of an object, which starts at a value in JSON or undefined. Its json()
// gives the value, or undefined if there is none.
function gridCell({ name, type }, start) {
  const cell = type === "boolean" ? menu({ labels: ["yes", "no"] }) : textBox({ wants: name });
  cell.ariaLabel = name;
  if (start?.startsWith('"')) cell.value = JSON.parse(start);
  else cell.value = { true: "yes", false: "no", null: "" }[start] ?? start ?? "";

  const shown = cell.value;
  cell.json = () => {
    const text = cell.value.trim();
    if (cell.value === shown) return start;
    if (text === "") return undefined;
    if (type === "boolean") return String(text === "yes");
    return type === "number" ? text : JSON.stringify(text);
  };
  cell.addEventListener("input", () => {
    const misread = type === "number" && cell.value !== shown && !PLAIN_NUMBER.test(cell.value.trim() || "0");
    cell.setCustomValidity(misread ? "Write a plain number, such as 1200 or 1.2." : "");
  });
  return cell;
}

// itemsOf returns the objects of a list in JSON, with each value still in JSON, so that no number is rounded.
function itemsOf(list) {
  const asJSON = (_, value, context) =>
    value && typeof value === "object" ? value : (context?.source ?? JSON.stringify(value));
  try {
    return JSON.parse(list || "[]", asJSON);
  } catch {
    return []; // a draft that was left with half a number
  }
}

// grid returns a line of controls for each object of a list, as a single control. The value is the list in JSON.
function grid({ columns }) {
  const lines = el("div");
  const add = el("button", "chip add", "Add a line");
  const group = el("div", "grid", lines, add);

  const addLine = (item) => {
    const cells = columns.map((column) => gridCell(column, mapOf(item).get(column.name)));
    const named = cells.map((cell) => el("label", "", said("small", "muted", cell.ariaLabel), cell));
    const remove = el("button", "chip remove", "Remove");
    const line = Object.assign(el("div", "line", ...named, remove), { cells });
    remove.type = "button";
    remove.addEventListener("click", () => {
      line.remove();
      add.focus();
      group.dispatchEvent(new Event("input"));
    });
    lines.append(line);
    return line;
  };
  const members = ({ cells }) =>
    cells.filter((cell) => cell.json()).map((cell) => `${JSON.stringify(cell.ariaLabel)}:${cell.json()}`);

  add.type = "button";
  add.addEventListener("click", () => addLine({}).cells[0].focus());
  group.role = "group";
  group.focus = (options) => group.querySelector("textarea, select, button").focus(options);
  return Object.defineProperty(group, "value", {
    get: () => {
      const items = [...lines.children].map(members).filter((item) => item.length > 0);
      return items.length ? `[${items.map((item) => `{${item}}`)}]` : "";
    },
    set: (list) => {
      lines.replaceChildren();
      itemsOf(list).forEach(addLine);
    },
  });
}

function controlFor(input) {
  if (input.columns) return grid(input);
  if (!input.labels) return textBox(input);
  return input.multi ? checkboxes(input) : menu(input);
}

// A Field is the control for one value, and a line that says how the value was read.
class Field {
  constructor(input, start, index, context) {
    this.name = input.name ?? "";
    this.line = said("p", "reading");
    this.line.id = `reading-${index}`;
    this.line.role = "status";

    this.control = controlFor(input);
    this.control.value = start ?? "";
    this.control.ariaLabel = input.name ?? `Your answer: ${input.wants}`;
    this.control.setAttribute("aria-describedby", this.line.id);
    this.control.addEventListener("input", () => {
      this.control.ariaInvalid = null;
      context.changed();
    });
  }

  // showReading leaves a refusal on show until the value changes.
  showReading(text) {
    if (!this.control.ariaInvalid) this.line.textContent = text ?? "";
  }

  refuse(message) {
    this.line.textContent = message;
    this.control.ariaInvalid = "true";
    this.control.focus();
    this.control.select?.();
    this.line.scrollIntoView({ block: "nearest" });
  }
}

// TypedAnswer takes a single answer that is not a label.
class TypedAnswer {
  constructor(input, start, context) {
    const field = new Field(input, start, 0, context);
    this.fields = [field];
    this.box = field.control;
    this.box.required = true;
    this.node = el("div", "", field.control, field.line);
  }

  saveText() {
    return "Save";
  }

  value() {
    return { answer: this.box.value };
  }
}

// RecordForm has a control for each field of a record. It starts in the first doubtful one.
class RecordForm {
  constructor(inputs, start, context) {
    const values = mapOf(start);
    this.context = context;
    this.fields = inputs.map((input, i) => new Field(input, values.get(input.name), i, context));
    this.node = el("div", "record", ...this.fields.map((field) => this.row(field)));

    const doubtful = this.fields.find((field) => context.doubts.has(field.name));
    this.box = (doubtful ?? this.fields[0]).control;
  }

  row(field) {
    const row = el("div", "field", said("span", "", field.name), field.control, field.line);
    const agreement = this.context.doubts.get(field.name);
    if (agreement !== undefined) {
      row.classList.add("doubtful");
      row.append(el("div", "controls", agreementBadge(agreement), this.rivalButton(field)));
    }
    return row;
  }

  // rivalButton returns a button that fills in the rival's value, if the rival has another.
  rivalButton({ name, control }) {
    const rival = this.context.rivals.get(name);
    if (!rival || rival === control.value) return undefined;

    const button = said("button", "chip", `Rival: ${this.context.rivalWords.get(name) ?? rival}`);
    button.type = "button";
    button.addEventListener("click", () => {
      control.value = rival;
      control.dispatchEvent(new Event("input"));
      control.focus();
    });
    return button;
  }

  saveText() {
    return "Save";
  }

  value() {
    return { fields: Object.fromEntries(this.fields.map((field) => [field.name, field.control.value])) };
  }
}
