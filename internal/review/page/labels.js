// The editors that offer labels. page.js says what an editor is.

const KEYS = [..."1234567890abcdefghijklmnopqrstuvwxyz"];
const NATURAL_KEYS = new Map([
  ["yes", "y"],
  ["no", "n"],
  ["10", "0"],
]);
const MOST_SHOWN = 200;

// keysOf returns the key of each label, or none if there are too many. Labels of one character are their own keys.
function keysOf(labels) {
  const own = labels.map((label) => NATURAL_KEYS.get(label.toLowerCase()) ?? label.toLowerCase());
  if (own.every((key) => KEYS.includes(key)) && new Set(own).size === own.length) return own;
  return labels.length <= KEYS.length ? KEYS.slice(0, labels.length) : [];
}

// keyOf returns the letter or digit of a key press. On a keyboard for another script, it is that of an English one.
function keyOf({ key, code }) {
  if (/^[a-z\d]$/i.test(key)) return key.toLowerCase();
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase();
}

// searchable returns a text in lower case, with a space for what parts the words of a label.
function searchable(text) {
  return text.toLowerCase().replaceAll(/[\s_-]+/g, " ").trim() || text;
}

// matching returns the labels that hold every word of a query, in themselves or in their descriptions. The query itself
// is first, then labels that begin with it, then those in which each word starts one, and descriptions are last.
function matching(labels, descriptions, typed) {
  const query = searchable(typed);
  const words = query.split(" ");
  const rank = (label) => {
    const name = searchable(label);
    const described = `${name} ${searchable(descriptions.get(label) ?? "")}`;
    return [
      label.toLowerCase() === typed,
      name === query,
      name.startsWith(query),
      words.every((word) => ` ${name}`.includes(` ${word}`)),
      words.every((word) => name.includes(word)),
      words.every((word) => described.includes(word)),
    ].indexOf(true);
  };
  const ranks = new Map(labels.map((label) => [label, rank(label)]));
  return labels.filter((label) => ranks.get(label) >= 0).sort((a, b) => ranks.get(a) - ranks.get(b));
}

// breakable returns the nodes of a label that may go on to the next line after an underscore.
function breakable(label) {
  return label.split(/(?<=_)/).flatMap((part) => [part, el("wbr")]);
}

// A LabelGrid shows labels as buttons, with a box to find one if there are more labels than keys. At most one label
// is marked, and it is always on show. A subclass has pick(label), isChosen(label) and resetMark().
class LabelGrid {
  marked;

  constructor(labels, context) {
    this.labels = labels;
    this.context = context;
    this.keys = keysOf(labels);

    const short = labels.every((label) => label.length <= 3) && context.descriptions.size === 0;
    this.grid = el("div", short ? "labels short" : "labels");
    this.grid.id = "labels";
    this.status = said("p", "reading");
    this.status.role = "status";
    if (this.keys.length === 0) this.box = this.searchBox();
    this.node = el("div", "", this.box, this.grid, this.status);
  }

  searchBox() {
    const box = said("input");
    box.type = "search";
    box.autocomplete = "off";
    box.ariaLabel = "Find a label";
    box.placeholder = `Type to find one of ${count(this.labels.length)} labels`;
    box.setAttribute("aria-controls", this.grid.id);
    box.addEventListener("input", () => {
      this.draw();
      this.context.changed();
    });
    return box;
  }

  get query() {
    return this.box?.value.trim().toLowerCase() ?? "";
  }

  get buttons() {
    return [...this.grid.children];
  }

  // found returns the labels to show. A long list that is not being searched has the chosen ones first.
  found() {
    if (this.query) return matching(this.labels, this.context.descriptions, this.query);
    if (!this.box) return this.labels;
    return this.labels.toSorted((a, b) => this.isChosen(b) - this.isChosen(a));
  }

  draw() {
    const found = this.found();
    this.unshown = Math.max(found.length - MOST_SHOWN, 0);
    this.grid.replaceChildren(...found.slice(0, MOST_SHOWN).map((label) => this.button(label)));
    this.grid.scrollTop = 0;

    if (this.query) this.marked = found[0];
    else this.resetMark();
    this.paint();
  }

  button(label) {
    const text = said("span", "", ...breakable(label));
    const description = this.context.descriptions.get(label);
    if (description) text.append(el("small", "", description));

    const key = this.keys[this.labels.indexOf(label)];
    const button = el("button", "", key && key !== label.toLowerCase() && el("kbd", "", key), text);
    button.type = "button";
    button.value = label;
    if (this.box) button.tabIndex = -1; // Tab passes over a long list
    button.addEventListener("focus", () => this.mark(label));
    return button;
  }

  // paint brings the buttons and the line under them up to date.
  paint() {
    for (const button of this.buttons) {
      button.ariaCurrent = button.value === this.marked ? "true" : null;
    }
    if (this.box) this.box.ariaActiveDescendantElement = this.grid.querySelector("[aria-current]");
    this.status.textContent = this.remarks().join(" ");
  }

  remarks() {
    if (this.buttons.length === 0) return ["No label matches."];
    return this.unshown ? [`Type to find ${count(this.unshown)} more.`] : [];
  }

  // mark takes the focus along if a label has it, since Space presses the button that has the focus.
  mark(label) {
    this.marked = label;
    this.paint();
    if (this.grid.contains(document.activeElement)) {
      this.grid.querySelector("[aria-current]").focus({ preventScroll: true });
    }
    this.context.moved();
  }

  // move takes the mark the way of an arrow key. With no line above or below, it goes to the label before or after.
  move(arrow) {
    const buttons = this.buttons;
    if (buttons.length === 0) return;
    const columns = buttons.filter((button) => button.offsetTop === buttons[0].offsetTop).length;
    const across = this.grid.matches(":dir(rtl)") ? -1 : 1;
    const step = { ArrowLeft: -across, ArrowRight: across, ArrowUp: -columns, ArrowDown: columns }[arrow];

    const at = buttons.findIndex((button) => button.value === this.marked);
    const next = at < 0 ? buttons[0] : (buttons[at + step] ?? buttons[at + Math.sign(step)] ?? buttons[at]);
    this.mark(next.value);
    (this.box ?? next).focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
  }

  actionFor(event) {
    const { key, target } = event;
    if (/^Arrow(Left|Right|Up|Down)$/.test(key)) {
      const scrolls = target.matches(".verbatim") && target.scrollHeight > target.clientHeight;
      if (event.shiftKey || (scrolls && /Up|Down/.test(key))) return undefined;
      return () => this.move(key);
    }
    if (this.box) {
      if (/^[\p{L}\p{N}]$/u.test(key)) this.box.focus(); // the letter then lands in the box
      return undefined;
    }
    const index = this.keys.indexOf(keyOf(event));
    return index < 0 ? undefined : () => this.pick(this.labels[index]);
  }
}

// OneLabel answers with a label as soon as it is picked. Saving gives the marked one.
class OneLabel extends LabelGrid {
  constructor(labels, start, context) {
    super(labels, context);
    this.start = labels.includes(start) ? start : undefined;
    this.draw();
  }

  isChosen(label) {
    return label === this.start;
  }

  resetMark() {
    this.marked = this.start;
  }

  button(label) {
    const button = super.button(label);
    onSingleClick(button, () => this.pick(label));
    return button;
  }

  pick(label) {
    this.mark(label);
    this.context.save();
  }

  // paint makes the labels one stop for Tab, so that the way to Save does not move the mark.
  paint() {
    super.paint();
    if (this.box) return;
    const stop = this.marked ?? this.labels[0];
    for (const button of this.buttons) button.tabIndex = button.value === stop ? 0 : -1;
  }

  saveText() {
    if (this.marked === undefined) return undefined;
    return `${this.marked === this.start ? "Accept" : "Save"} ${this.marked}`;
  }

  value() {
    return { answer: this.marked };
  }
}

// LabelSet gathers any number of labels, and waits to be saved.
class LabelSet extends LabelGrid {
  constructor(labels, start, context) {
    super(labels, context);
    this.chosen = new Set(JSON.parse(start || "[]"));
    this.draw();
  }

  isChosen(label) {
    return this.chosen.has(label);
  }

  resetMark() {
    this.marked = undefined;
  }

  button(label) {
    const button = super.button(label);
    const agreement = this.context.doubts.get(label);
    if (agreement !== undefined) button.lastChild.append(agreementBadge(agreement));
    button.addEventListener("click", () => this.pick(label));
    return button;
  }

  paint() {
    super.paint();
    for (const button of this.buttons) button.ariaPressed = this.isChosen(button.value);
  }

  // remarks names the whole set where some of it may be out of sight.
  remarks() {
    if (!this.box) return [];
    return [...super.remarks(), `Chosen: ${[...this.chosen].join(", ") || "none"}.`];
  }

  pick(label) {
    if (!this.chosen.delete(label)) this.chosen.add(label);
    this.mark(label);
    this.context.changed();
  }

  // pickFound picks the label that a search has marked, and clears the search for the next.
  pickFound() {
    if (this.marked === undefined) return;
    this.pick(this.marked);
    this.box.value = "";
    this.draw();
  }

  actionFor(event) {
    const searching = event.target === this.box && this.query !== "";
    if (event.key === "Enter" && searching) return () => this.pickFound();
    if (event.key === " " && !searching && this.marked !== undefined && !event.target.matches("button")) {
      return () => this.pick(this.marked);
    }
    return super.actionFor(event);
  }

  saveText() {
    return this.chosen.size ? `Save ${count(this.chosen.size, "label")}` : "Save with no labels";
  }

  value() {
    return { answer: JSON.stringify([...this.chosen]) };
  }
}
