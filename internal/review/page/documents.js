// The viewer of a row's documents. It shows text as text, and all else as pictures that the server sends.

const ZOOMS = [1, 1.5, 2, 3, 4, 6];

let zoom = 1; // stays from row to row, as documents of one run tend to be alike

// viewerButton does not take the focus from a mouse or a finger, so that typing goes on where it was.
function viewerButton(name, text, action) {
  const button = el("button", "chip", text);
  button.type = "button";
  button.ariaLabel = name;
  button.title = name;
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", action);
  return button;
}

// A Viewer shows one document, a page at a time. Place names it to the server.
class Viewer {
  constructor({ name, text, fault }, place) {
    this.name = name;
    this.place = place;
    this.page = 0;
    this.pages = 1;

    this.pageNumber = el("span", "page-number small");
    this.pager = el(
      "div",
      "controls",
      viewerButton("Previous page", "‹", () => this.turn(-1)),
      this.pageNumber,
      viewerButton("Next page", "›", () => this.turn(1)),
    );
    this.pager.hidden = true;
    this.fit = viewerButton("Fit the width", "", () => this.zoomTo(1));
    const zoomer = el(
      "div",
      "controls",
      viewerButton("Zoom out", "−", () => this.zoomTo(ZOOMS.findLast((step) => step < zoom))),
      this.fit,
      viewerButton("Zoom in", "+", () => this.zoomTo(ZOOMS.find((step) => step > zoom))),
    );

    this.frame = el("div", "frame");
    this.frame.tabIndex = 0;
    this.frame.role = "region";
    this.frame.ariaLabel = `The document ${name}`;
    this.watchPinches();
    this.node = el("div", "viewer", el("div", "tools", said("b", "small", name), this.pager, zoomer), this.frame);
    this.zoomTo(zoom);

    if (fault) this.frame.append(said("p", "note", `This file was not read: ${fault}.`));
    else if (text) this.frame.append(said("div", "verbatim", text));
    else this.showPage();
  }

  async showPage() {
    const { page } = this;
    this.frame.replaceChildren(el("p", "muted", "Loading…"));
    let shown;
    try {
      const { image, pages } = await callForJSON("picture", { ...this.place, page });
      this.pages = pages;
      shown = Object.assign(el("img"), { src: image, alt: `${this.name}, page ${page + 1}` });
    } catch (refusal) {
      const again = viewerButton("Try again", "Try again", () => this.showPage());
      shown = el("p", "note", `This cannot be shown: ${refusal.message} `, again);
    }
    if (page !== this.page) return;

    this.frame.replaceChildren(shown);
    this.pager.hidden = this.pages === 1;
    this.pageNumber.textContent = `${count(page + 1)} / ${count(this.pages)}`;
  }

  turn(step) {
    const page = this.page + step;
    if (page < 0 || page >= this.pages) return;
    this.page = page;
    this.showPage();
  }

  // zoomTo keeps a point of the frame in its place: by default the middle of its top.
  zoomTo(wanted = zoom, x = this.frame.clientWidth / 2, y = 0) {
    const { frame } = this;
    const before = Number(frame.style.getPropertyValue("--zoom") || zoom);
    zoom = Math.min(Math.max(wanted, ZOOMS[0]), ZOOMS.at(-1));
    const left = ((frame.scrollLeft + x) * zoom) / before - x;
    const top = ((frame.scrollTop + y) * zoom) / before - y;

    frame.style.setProperty("--zoom", zoom);
    frame.scrollTo(left, top);
    this.fit.textContent = `${Math.round(zoom * 100)}%`;
  }

  // watchPinches zooms the document, and not the page, with two fingers on a screen or a trackpad.
  watchPinches() {
    const zoomAt = (factor, clientX, clientY) => {
      const { left, top } = this.frame.getBoundingClientRect();
      this.zoomTo(zoom * factor, clientX - left, clientY - top);
    };
    let span; // between two fingers, when they were last seen

    this.frame.addEventListener("touchstart", () => (span = undefined), { passive: true });
    this.frame.addEventListener("touchmove", (event) => {
      if (event.touches.length !== 2) return;
      event.preventDefault();
      const [a, b] = event.touches;
      const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      if (span) zoomAt(now / span, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
      span = now;
    });
    this.frame.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // a trackpad's pinch has it set
      event.preventDefault();
      zoomAt(Math.exp(-event.deltaY / 200), event.clientX, event.clientY);
    });
  }
}

// showDocuments puts the card's documents beside its form, or above it on a narrow screen.
function showDocuments({ run, card }) {
  const viewers = (card?.documents ?? []).map((shown, i) => new Viewer(shown, { run, row: card.row, document: i }));
  $("documents").replaceChildren(...viewers.map((viewer) => viewer.node));
  $("documents").hidden = viewers.length === 0;
}

// withoutDocuments returns a card's question with a mention in place of each text that the viewer shows.
function withoutDocuments({ question, documents = [] }) {
  const texts = documents.filter(({ text }) => text);
  return texts.reduce((rest, { text }) => rest.replace(text, "(see the document)"), question);
}
