// A DoubtedRecord is a record's form in which one key accepts all but the doubtful fields. They fold away, so that Tab
// and the eye go to the doubtful ones alone. Nothing is stored until the record is saved.
class DoubtedRecord extends RecordForm {
  constructor(inputs, start, context) {
    super(inputs, start, context);
    this.agreed = this.fields.filter(({ name }) => !context.doubts.has(name));
    this.accepted = false;

    this.caption = el("span");
    this.button = el("button", "chip accept", this.caption, " ", el("kbd", "", "F2"));
    this.button.type = "button";
    this.button.hidden = this.agreed.length === 0;
    this.button.addEventListener("click", () => this.toggle());
    this.node.prepend(this.button);
    this.fold(false);

    for (const field of this.agreed) {
      const refuse = field.refuse.bind(field);
      field.refuse = (message) => {
        this.fold(false);
        refuse(message);
      };
    }
  }

  fold(accepted) {
    this.accepted = accepted;
    for (const { control } of this.agreed) control.closest(".field").hidden = accepted;
    const fields = count(this.agreed.length, "field");
    this.caption.textContent = accepted ? `${fields} accepted. Show again` : "Accept all but the doubtful fields";
  }

  toggle() {
    this.fold(!this.accepted);
    if (!matchMedia("(pointer: coarse)").matches) this.box.focus(); // a phone's keyboard would cover the document
  }

  actionFor(event) {
    return event.key === "F2" && this.agreed.length > 0 ? () => this.toggle() : super.actionFor?.(event);
  }
}
