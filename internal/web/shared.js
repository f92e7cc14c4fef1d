// What the project's pages share. Text from users and models reaches a page only as text nodes.

const $ = (id) => document.getElementById(id);

// count gives "1,200", or with a noun "1 reply" and "2 replies".
function count(n, one, many = one + "s") {
  return n.toLocaleString("en") + (one ? " " + (n === 1 ? one : many) : "");
}

// percent never rounds a share to all or to none.
function percent(share) {
  const whole = Math.round(share * 100);
  if (whole === 100 && share < 1) return ">99%";
  if (whole === 0 && share > 0) return "<1%";
  return whole + "%";
}

// el makes an element. Its children are nodes or strings; one that is false, null or empty is left out.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

// said is el for text from a user or a model, which sets its own direction.
function said(tag, className, ...children) {
  return Object.assign(el(tag, className, ...children), { dir: "auto" });
}

// bar draws a share, in a tone such as "good". Its figure belongs beside it, as text.
function bar(share, tone) {
  const fill = el("span", tone);
  fill.style.width = 100 * share + "%";
  return el("div", "bar", fill);
}

// callTitle names a call of a trace.
function callTitle({ purpose, index, majority }) {
  if (purpose === "reflect") return `Reflection on reply ${index + 1}, beside reply ${(majority ?? 0) + 1}`;
  if (purpose === "compare") return `Comparison of reply ${index + 1} with an earlier one`;
  return `${purpose === "restate" ? "Restatement of reply" : "Reply"} ${index + 1}`;
}

// callBadge says what came of a call of a trace. An answer takes the tone given.
function callBadge(call, tone = "") {
  if (call.error) return el("span", "badge bad", "failed");
  if (call.unfinished) return el("span", "badge warn", "unfinished: " + call.unfinished);
  if (call.purpose === "reflect") return el("span", "badge", call.checklist ? "new checklist" : "no new checklist");
  if (call.purpose === "compare") return el("span", "badge", { yes: "the same", no: "not the same" }[call.answer] ?? "no verdict");
  return call.answer ? said("span", "badge " + tone, call.answer) : el("span", "badge warn", "no answer");
}
