// The views of all entries: the search and the heat map. Each turns an address into elements.
/* global DATA, ENTRIES, address, code, countForms, counted, dim, entryAddress, formLinks, groupBy,
   h, inWords, numbers, passes, prose, search, titleOf */
/* exported mapView, searchView */
"use strict";

/** Laying out more would make typing lag. */
const FIRST_HITS = 20;

/**
 * @param {Hit[]} hits
 * @param {State} state
 */
function hitList(hits, state) {
  const items = hits.map(({ entry, count, forms }) =>
    h(
      "li",
      null,
      h("a", { class: "name", href: entryAddress(entry, state) }, code(titleOf(entry))),
      dim(` ${counted(count, "form")}`, state.q && ` · ${inWords(entry.category)}`),
      h("div", null, prose(entry.summary)),
      forms.length > 0 && formLinks(entry, forms, state),
    ),
  );
  return h("ul", { class: "hits" }, items);
}

/**
 * @param {Hit[]} hits
 * @param {State} state
 */
function bestHits(hits, state) {
  if (state.all || hits.length <= FIRST_HITS) return hitList(hits, state);
  const href = address("", state, { q: state.q, all: "1" });
  return [
    hitList(hits.slice(0, FIRST_HITS), state),
    h("p", null, h("a", { id: "more", href }, `Show all ${hits.length} sections`)),
  ];
}

/**
 * @param {Hit[]} hits
 * @param {State} state
 */
function hitsByCategory(hits, state) {
  const categories = groupBy(hits, (hit) => hit.entry.category);
  return categories.map(([category, members]) => [
    h("h2", null, inWords(category)),
    hitList(members, state),
  ]);
}

/**
 * @param {State} state
 * @returns {View}
 */
function searchView(state) {
  const hits = search(state.q ?? "", state);
  const total = hits.reduce((sum, hit) => sum + hit.count, 0);
  const summary = `${counted(total, "form")} in ${counted(hits.length, "section")}`;
  return {
    title: state.q || "Instructions",
    body: [
      h("p", { id: "count", role: "status" }, summary),
      hits.length === 0 && h("p", null, "Nothing matches. Try fewer words, or loosen the filters."),
      state.q ? bestHits(hits, state) : hitsByCategory(hits, state),
    ],
  };
}

/** The share of an entry's forms that each shade of the map stands for. */
const LEVELS = ["none", "up to a third", "up to two thirds", "more", "all"];

/**
 * @param {Entry} entry
 * @param {string[]} targets
 * @param {State} state
 */
function mapRow(entry, targets, state) {
  const name = titleOf(entry);
  const groups = entry.groups.filter((group) => passes(group, { ...state, target: "" }));
  const total = countForms(groups);
  const cells = targets.map((target) => {
    const onTarget = { ...state, target };
    const count = countForms(groups.filter((group) => passes(group, onTarget)));
    const level = count === total ? 4 : Math.ceil((3 * count) / total);
    const title = `${name} on ${target}: ${numbers.format(count)} of ${counted(total, "form")}`;
    const href = entryAddress(entry, onTarget);
    const link = count > 0 && h("a", { href, tabindex: -1, "aria-label": title });
    return h("td", { class: `level${level}`, title }, link);
  });
  const heading = h("a", { href: entryAddress(entry, state), title: name }, code(name));
  return h("tr", null, h("th", { scope: "row" }, heading), cells);
}

/**
 * The targets, with the chosen one first.
 * @param {string | undefined} chosen
 */
function mapColumns(chosen) {
  const targets = DATA.targets.map((target) => target.name);
  if (!chosen || !targets.includes(chosen)) return targets;
  return [chosen, ...targets.filter((target) => target !== chosen)];
}

/**
 * @param {State} state
 * @returns {View}
 */
function mapView(state) {
  const targets = mapColumns(state.target);
  const headings = targets.map((target) => h("th", { scope: "col" }, h("span", null, target)));
  const entries = ENTRIES.filter((entry) => entry.groups.some((group) => passes(group, state)));
  const bodies = groupBy(entries, (entry) => entry.category).map(([category, members]) => {
    const attributes = { class: "category", scope: "rowgroup", colspan: targets.length + 1 };
    const heading = h("th", attributes, h("span", null, inWords(category)));
    const rows = members.map((entry) => mapRow(entry, targets, state));
    return h("tbody", null, h("tr", null, heading), rows);
  });
  const map = h("table", null, h("thead", null, h("tr", null, h("td"), headings)), bodies);
  const legend = LEVELS.map((words, level) =>
    h("span", { class: "legend" }, h("i", { class: `level${level}` }), words),
  );
  return {
    title: "Heat map",
    body: [
      h("p", null, "The share of each section's forms that a target can use: ", legend),
      h(
        "div",
        { class: "scroll heat", tabindex: 0, role: "region", "aria-label": "Heat map" },
        map,
      ),
    ],
  };
}
