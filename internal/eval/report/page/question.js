// One open question: a method's vote on it, and every call.

// opened shows the vote that the address names, and offers the other methods'.
function opened() {
  const rowOf = (result) => rowsOf(result).find((row) => row.number === view.number);
  const result = rowOf(view.voter) ? view.voter : view.result;
  const row = rowOf(result);
  const methods = peersOf(view.group).filter(rowOf).map((voter) => {
    const choose = () => {
      go({ number: view.number, voter });
      document.querySelector(".opened [aria-pressed=true]").focus();
    };
    return Object.assign(chip(choose, voter.method, el("small", "", tick(!has(rowOf(voter), WRONG)))), { ariaPressed: voter === result });
  });
  const { calls, notes = [], fields, words } = data("traces-" + result.id)[row.index] ?? {};
  const missing = () =>
    el("p", "note", "The replies are left out of this page. They are shown by ", el("code", "", `mirror runs show ${run} ${row.number} --part ${result.part}`), ".");
  return el("div", "opened",
    methods.length > 1 && Object.assign(el("div", "controls", ...methods), { role: "group", ariaLabel: "Whose vote to show" }),
    el("p", "", "Known answer: ", said("strong", "", row.known), `. ${words ? "Agreement in wording" : "Confidence"}: ${row.confidence.toFixed(2)}. `,
      Object.assign(el("a", "link", "Link to this question"), { href: addressOf(view) })),
    row.error && el("p", "note bad", row.error),
    ...notes.map((note) => el("p", "note", note)),
    words && el("p", "note", "These replies were compared by their words. Replies can be worded alike and all be wrong."),
    fields && el("h3", "", "Fields"),
    fields && fieldsOf(fields),
    row.votes.length && el("h3", "", words ? "Wordings, the most typical first" : "Votes"),
    votesOf(row),
    el("h3", "", "Replies"),
    ...(calls ? callsOf(calls, row) : [missing()]));
}

function fieldsOf(fields) {
  const head = el("tr", "", ...["Field", "Given", "Known", "Agreement"].map((name) => el("th", "", name)));
  return el("table", "fields", el("thead", "", head), el("tbody", "", ...fields.map(({ name, given, known, right, agreement }) =>
    el("tr", "",
      said("td", "", name),
      el("td", "", right !== null && el("span", "badge " + (right ? "good" : "bad"), tick(right)), " ", el("bdi", "", given)),
      el("td", "", el("bdi", "", known)),
      el("td", "", agreement === null ? "no vote" : percent(agreement))))));
}

// toneOf colours an answer as far as the vote shows whether it is right.
function toneOf(row, answer) {
  if (answer === row.answer) return has(row, WRONG) ? "bad" : "good";
  return answer === row.known ? "good" : "";
}

function votesOf(row) {
  return el("div", "votes", ...row.votes.flatMap(([answer, n]) =>
    [said("span", "", answer), bar(n / row.replies, toneOf(row, answer) || "neutral"), el("span", "muted", `${n} of ${row.replies}`)]));
}

function callsOf(calls, row) {
  let checklist = [];
  return calls.map((call) => {
    const aside = [call.first && "first vote", call.purpose === "guided" && "with the checklist", call.model].filter(Boolean).join(", ");
    const node = el("article", call.purpose === "reflect" ? "call reflect" : "call",
      el("header", "", el("strong", "", callTitle(call)), callBadge(call, toneOf(row, call.answer)), aside && el("span", "muted", aside)),
      said("div", "verbatim", call.error || call.text));
    if (call.checklist) {
      const lines = call.checklist.split("\n");
      const marked = lines.map((line) => el(checklist.includes(line) ? "span" : "ins", "", line + "\n"));
      node.append(el("div", "checklist", el("strong", "", "The checklist now"), said("div", "verbatim", ...marked)));
      checklist = lines;
    }
    return node;
  });
}
