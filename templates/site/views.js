// Each view turns the state in the address into elements. Text only ever becomes text nodes.
"use strict";

function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name === "onclick") element.addEventListener("click", value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const FILTERS = ["target", "ptx", "disposition", "evidence"];
const numbers = new Intl.NumberFormat("en-US");
const counted = (count, noun) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const titleOf = (entry) => entry.names.join(", ");
const inWords = (category) => category.replaceAll("-", " ");

/** Text in which backticks mark code. */
const prose = (text) => (text ?? "").split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));

/** The address of a view, with the filters of `state` and some more parameters. */
function address(path, state, more = {}) {
  const given = { ...Object.fromEntries(FILTERS.map((name) => [name, state[name]])), ...more };
  const query = new URLSearchParams(Object.entries(given).filter(([, value]) => value)).toString();
  return `#/${path}${query && "?"}${query}`;
}

const entryAddress = (entry, state, more) => address(`i/${encodeURIComponent(entry.anchor)}`, state, more);

/** Targets, with three or more neighbours as `sm_89 to sm_121a`. */
function inRuns(targets) {
  const runs = [[]];
  for (const { name } of DATA.targets) targets.includes(name) ? runs.at(-1).push(name) : runs.push([]);
  return runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run)).join(", ");
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) groups.has(key(item)) ? groups.get(key(item)).push(item) : groups.set(key(item), [item]);
  return [...groups];
}

const table = (head, rows) =>
  h("div", { class: "scroll" }, h("table", null,
    h("thead", null, h("tr", null, head.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", null, rows.map((cells) => h("tr", null, cells.map((cell) => h("td", null, cell)))))));

function formLinks(entry, forms, state) {
  const spellings = [...new Set(forms.map((form) => form.spelling))];
  return h("ul", { class: "spellings" }, spellings.map((form) =>
    h("li", null, h("a", { href: entryAddress(entry, state, { form }) }, h("code", null, form)))));
}

/** Laying out more would make typing lag. */
const FIRST_HITS = 20;

function searchView(state) {
  const hits = search(state.q ?? "", state);
  const item = ({ entry, count, forms }) => h("li", null,
    h("a", { class: "name", href: entryAddress(entry, state) }, h("code", null, titleOf(entry))),
    h("span", { class: "dim" }, ` ${counted(count, "form")}`, state.q && ` · ${inWords(entry.category)}`),
    h("div", null, prose(entry.summary)),
    forms.length > 0 && formLinks(entry, forms, state));
  const list = (some) => h("ul", { class: "hits" }, some.map(item));
  const first = state.all ? hits : hits.slice(0, FIRST_HITS);
  const more = first.length < hits.length && h("p", null,
    h("a", { id: "more", href: address("", state, { q: state.q, all: "1" }) }, `Show all ${hits.length} sections`));
  const total = hits.reduce((sum, hit) => sum + hit.count, 0);
  return {
    title: state.q || "Instructions",
    body: [
      h("p", { id: "count", role: "status" }, `${counted(total, "form")} in ${counted(hits.length, "section")}`),
      !hits.length && h("p", null, "Nothing matches. Try fewer words, or loosen the filters."),
      state.q ? [list(first), more]
        : groupBy(hits, (hit) => hit.entry.category).map(([name, some]) => [h("h2", null, inWords(name)), list(some)]),
    ],
  };
}

function entryView(state, anchor) {
  const entry = DATA.entries.find((own) => own.anchor === anchor);
  if (!entry) return { title: "Not found", body: h("p", null, `PTX ISA ${DATA.isa} has no section “${anchor}” here.`) };
  const keys = state.form ? keysOf(entry, state.form) : (state.pick ?? "").split(" ");
  const narrowed = narrow(entry, keys, state), { matching, nearest, picked } = narrowed;
  const shown = state.form ?? nearest[0]?.spelling, forms = matching.filter((form) => form.spelling === shown);
  const others = nearest.filter((form) => form.spelling !== shown);
  return {
    title: state.form ?? titleOf(entry),
    body: [
      h("h1", null, h("code", null, titleOf(entry)), entry.deprecated && h("span", { class: "tag warn" }, "deprecated")),
      h("p", null, prose(entry.summary), " ",
        /^https?:/.test(entry.link) && h("a", { href: entry.link, rel: "noreferrer" }, `Section ${entry.number}`),
        h("span", { class: "dim" }, ` · ${inWords(entry.category)}`)),
      h("details", null, h("summary", null, "Syntax"), h("pre", null, entry.syntax.join("\n"))),
      h("div", { class: "columns" },
        h("section", { "aria-label": "Qualifiers" },
          h("p", null, h("span", { id: "count", role: "status" }, counted(matching.length, "form")),
            picked.length > 0 && [" · ", h("a", { id: "clear", href: entryAddress(entry, state) }, "Clear")]),
          picker(entry, narrowed, state)),
        h("section", { "aria-label": "Form" },
          forms.length ? forms.map((form) => formCard(form, state)) : h("p", null, "No form fits these qualifiers and filters."),
          others.length > 0 && [h("h2", null, "Others with these qualifiers"), formLinks(entry, others, state)])),
    ],
  };
}

function picker(entry, { all, picked, matching, open, swaps }, state) {
  const chip = (choice) => {
    const isPicked = picked.includes(choice), usable = isPicked || open.has(choice) || swaps.has(choice);
    const replaced = isPicked ? choice : open.has(choice) ? null : swaps.get(choice);
    const next = [...picked.filter((own) => own !== replaced), ...(isPicked ? [] : [choice])];
    const pick = () => {
      if (usable) location.hash = entryAddress(entry, state, { pick: next.map((own) => own.key).join(" ") });
    };
    const implied = !isPicked && open.get(choice) === matching.length;
    // A greyed one stays in the tab order, so that a screen reader finds it.
    return h("button", {
      type: "button", id: `choice-${choice.key}`, class: implied ? "chip implied" : "chip", onclick: pick,
      "aria-pressed": String(isPicked), "aria-disabled": String(!usable),
      title: implied ? "Every form that is left has this" : !usable && "No form has this with the other qualifiers and filters",
    }, choice.text);
  };
  const rows = groupBy(all, (choice) => choice.label);
  rows.sort(([, [a]], [, [b]]) => (a.row === b.row ? a.place - b.place : firstOf(all, a.row) - firstOf(all, b.row)));
  return rows.map(([label, choices]) =>
    h("div", { class: "row", role: "group", "aria-label": label }, h("span", { class: "dim" }, label), h("div", null, choices.map(chip))));
}

const firstOf = (choices, row) => choices.findIndex((choice) => choice.row === row);

function formCard(form, state) {
  const { group, spelling } = form, call = rustCall(form);
  const signature = DATA.signatures[group.signature], contract = DATA.contracts[group.contract];
  const floors = DATA.floors[group.floors], here = Object.hasOwn(floors.on, state.target) && floors.on[state.target];
  const lowering = loweringsOf(group);
  const alike = groupBy(lowering, ([, own]) => JSON.stringify(own)).map(([, some]) => [some.map(([target]) => target), some[0][1]]);
  const fact = (name, ...body) => [h("dt", null, name), h("dd", { class: name.toLowerCase() }, body)];
  return h("article", { class: "form" },
    h("h2", null, h("code", null, spelling, !spelling.startsWith("%") && h("span", { class: "dim" }, ` ${signature.names}`))),
    h("p", null, h("span", { class: "tag" }, group.disposition), h("span", { class: "tag" }, group.evidence), prose(group.reason)),
    h("dl", null,
      fact("Operands", signature.operands.length
        ? signature.operands.map(([name, words]) => h("div", null, h("code", null, name), " ", words)) : "None"),
      fact("Floors", floors.text, floors.cuda && h("div", { class: "dim" }, `CUDA ${floors.cuda}`),
        here && h("div", null, `On ${state.target}: PTX ${here.replace("-", " to ")}`),
        group.documented !== group.floors && h("div", { class: "dim" }, `The manual says: ${DATA.floors[group.documented].text}`)),
      fact("Lowering", alike.length ? table(["Targets", "Class", "Count", "Opcodes"], alike.map(([targets, own]) => [
        inRuns(targets),
        [h("span", { class: own.class === "emulated" ? "tag warn" : "tag" }, own.class), own.slow_path && "with a slow path"],
        own.count,
        h("code", null, own.opcodes.join(" ")),
      ])) : "Not measured"),
      fact("Contract", contract.text, contract.safety.map((text) => h("div", { class: "dim" }, prose(text)))),
      fact("Rust", call ? h("pre", null, call) : "Out of scope")));
}

function mapView(state) {
  const all = DATA.targets.map((target) => target.name), from = all.indexOf(state.target);
  const targets = from < 0 ? all : [state.target, ...all.filter((name) => name !== state.target)];
  const row = (entry) => {
    const groups = entry.groups.filter((group) => passes(group, { ...state, target: "" })), total = countForms(groups);
    const cell = (target) => {
      const count = countForms(groups.filter((group) => passes(group, { ...state, target })));
      const level = count === total ? 4 : Math.ceil((3 * count) / total);
      const title = `${titleOf(entry)} on ${target}: ${numbers.format(count)} of ${counted(total, "form")}`;
      const href = entryAddress(entry, { ...state, target });
      return h("td", { class: `level${level}`, title }, count > 0 && h("a", { href, tabindex: -1, "aria-label": title }));
    };
    const name = h("a", { href: entryAddress(entry, state), title: titleOf(entry) }, h("code", null, titleOf(entry)));
    return h("tr", null, h("th", { scope: "row" }, name), targets.map(cell));
  };
  const entries = DATA.entries.filter((entry) => entry.groups.some((group) => passes(group, state)));
  const legend = ["none", "up to a third", "up to two thirds", "more", "all"];
  return {
    title: "Heat map",
    body: [
      h("p", null, "The share of each section's forms that a target can use: ",
        legend.map((words, level) => h("span", { class: "legend" }, h("i", { class: `level${level}` }), words))),
      h("div", { class: "scroll heat", tabindex: 0, role: "region", "aria-label": "Heat map" }, h("table", null,
        h("thead", null, h("tr", null, h("td"), targets.map((name) => h("th", { scope: "col" }, h("span", null, name))))),
        groupBy(entries, (entry) => entry.category).map(([name, some]) => h("tbody", null,
          h("tr", null, h("th", { class: "category", scope: "rowgroup", colspan: targets.length + 1 }, h("span", null, inWords(name)))),
          some.map(row))))),
    ],
  };
}
