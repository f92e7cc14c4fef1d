// The results and their rows, read from the page's elements of JSON, and the filters on them.

// The marks of a row, as in questions.go.
const WRONG = 1;
const UNANIMOUS = 2;
const RESCUED = 4;
const SPOILED = 8;
const FAILED = 16;
const COPIED = 32;

const parsed = new Map();

// data parses an element of JSON when it is first needed.
function data(id) {
  if (!parsed.has(id)) {
    parsed.set(id, JSON.parse($("data-" + id).textContent));
  }
  return parsed.get(id);
}

const { run, results } = data("index");
for (const [id, result] of results.entries()) {
  result.id = id;
}

function peersOf(group) {
  return results.filter((result) => result.group === group);
}

// nameIn names a result as it is seen from a group.
function nameIn(group, result) {
  return result.group === group ? result.method : `${result.method} of ${result.model}`;
}

// rowsByNumber returns a result's rows in their order, each in that result's own wording.
function rowsByNumber(result) {
  if (result.rows) return result.rows;

  const texts = data("texts-" + result.texts);
  result.rows = new Map();
  for (const [index, marks, confidence, votes, replies, error] of data("rows-" + result.id)) {
    const [question, known] = texts[index];
    const number = index + 1;
    const answer = error ? undefined : votes[0]?.[0];
    result.rows.set(number, { index, number, marks, confidence, votes, replies, error, question, known, answer });
  }
  return result.rows;
}

function rowsOf(result) {
  return [...rowsByNumber(result).values()];
}

// has reports whether a row has all of some marks.
function has(row, marks) {
  return (row.marks & marks) === marks;
}

// changeOf says whether a row was "gained" or "lost" against another result, or returns "".
function changeOf(row, against) {
  const theirs = rowsByNumber(against).get(row.number);
  if (!theirs || has(theirs, WRONG) === has(row, WRONG)) return "";
  return has(row, WRONG) ? "lost" : "gained";
}

// filtersOf returns the filters for a result. Against is another result to set it against,
// and confusion the number of one of its confusions; either may be missing.
function filtersOf(result, against, confusion) {
  const marked = (id, name, marks, title = "") => ({ id, name, title, holds: (row) => has(row, marks) });
  const filters = [marked("all", "All", 0), marked("wrong", "Wrong", WRONG)];

  if (result.votes) {
    filters.push(marked("unanimous", "Unanimous but wrong", WRONG | UNANIMOUS));
  }
  if (result.baseline) {
    filters.push(marked("rescued", "Rescued", RESCUED, "Against " + result.baseline));
    filters.push(marked("spoiled", "Spoiled", SPOILED, "Against " + result.baseline));
  }
  for (const fault of [marked("failed", "Failed", FAILED), marked("copied", "Identical replies", COPIED)]) {
    if (rowsOf(result).some(fault.holds)) filters.push(fault);
  }

  if (against) {
    const other = nameIn(result.group, against);
    const changed = (id, name) => ({ id, name, holds: (row) => changeOf(row, against) === id });
    filters.push(changed("gained", "Gained against " + other), changed("lost", "Lost against " + other));
  }
  if (confusion) {
    const { name, rows } = data("confusions-" + result.id)[confusion - 1];
    const indexes = new Set(rows);
    filters.push({ id: "confused", name: "Gave " + name, holds: (row) => indexes.has(row.index) });
  }
  return filters;
}
