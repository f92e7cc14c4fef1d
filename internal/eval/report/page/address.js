// The address holds all that the list shows, as in #method=cot&filter=wrong&q=12.

// addressed returns the view that the address asks for. What the page lacks gives way to a default.
function addressed() {
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const group = peersOf(asked.group - 1).length ? asked.group - 1 : 0;
  const peers = peersOf(group);
  const named = (name) => results.find((r) => r.dataset === peers[0].dataset && nameIn(group, r) === name);

  const result =
    peers.find((r) => r.method === asked.method) ??
    peers.find((r) => r.baseline) ??
    peers.find((r) => r.votes) ??
    peers[0];
  const against = named(asked.against) === result ? undefined : named(asked.against);
  const confusion = data("confusions-" + result.id)[asked.confusion - 1] ? Number(asked.confusion) : 0;
  const filters = filtersOf(result, against, confusion);

  return {
    group,
    result,
    against,
    confusion,
    filters,
    filter: filters.find((filter) => filter.id === asked.filter)?.id ?? "all",
    search: asked.search ?? "",
    number: Number(asked.q) || 0, // of the open question
    voter: named(asked.vote) ?? result, // whose vote it shows
  };
}

// addressOf returns the address of a view, without what is at its default.
function addressOf({ group, result, against, confusion, filter, search, number, voter }) {
  const query = new URLSearchParams();
  if (group > 0) query.set("group", group + 1);
  query.set("method", result.method);
  if (filter !== "all") query.set("filter", filter);
  if (against) query.set("against", nameIn(group, against));
  if (confusion) query.set("confusion", confusion);
  if (search) query.set("search", search);
  if (number) query.set("q", number);
  if (number && voter !== result) query.set("vote", nameIn(group, voter));
  return "#" + query.toString().replaceAll("%40", "@");
}
