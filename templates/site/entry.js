// The view of one entry: a picker of its qualifiers, and a card for the form that is picked.
/* global DATA, ENTRIES, code, counted, cudaCall, dim, entryAddress, floorOn, formLinks, groupBy, h, inWords,
   keysOf, layoutsSection, loweringsOf, narrow, nearestMeasured, prose, rustCall, titleOf */
/* exported entryView */
"use strict";

/**
 * @param {State} state
 * @param {string} anchor
 * @returns {View}
 */
function entryView(state, anchor) {
  const entry = ENTRIES.find((candidate) => candidate.anchor === anchor);
  if (!entry) {
    const body = h("p", null, `PTX ISA ${DATA.isa} has no section “${anchor}” here.`);
    return { title: "Not found", body };
  }
  const keys = state.form ? keysOf(entry, state.form) : (state.pick ?? "").split(" ");
  const narrowed = narrow(entry, keys, state);
  const spelling = state.form ?? narrowed.nearest[0]?.spelling;
  const shown = narrowed.matching.filter((form) => form.spelling === spelling);
  const columns = [pickerColumn(entry, narrowed, state), formColumn(entry, shown, narrowed, state)];
  return {
    title: state.form ?? titleOf(entry),
    body: [introduction(entry), h("div", { class: "columns" }, columns), layoutsSection(shown)],
  };
}

/** @param {Entry} entry */
function introduction(entry) {
  const warning = entry.deprecated && h("span", { class: "tag warn" }, "deprecated");
  const isOnTheWeb = /^https?:/.test(entry.link);
  const link =
    isOnTheWeb && h("a", { href: entry.link, rel: "noreferrer" }, `Section ${entry.number}`);
  return [
    h("h1", null, code(titleOf(entry)), warning),
    h("p", null, prose(entry.summary), " ", link, dim(` · ${inWords(entry.category)}`)),
    h("details", null, h("summary", null, "Syntax"), h("pre", null, entry.syntax.join("\n"))),
  ];
}

/**
 * @param {Entry} entry
 * @param {Narrowed} narrowed
 * @param {State} state
 */
function pickerColumn(entry, narrowed, state) {
  const { all, matching, picked } = narrowed;
  const count = h("span", { id: "count", role: "status" }, counted(matching.length, "form"));
  const clear = h("a", { id: "clear", href: entryAddress(entry, state) }, "Clear");
  const heading = h("p", null, count, picked.length > 0 && [" · ", clear]);
  const rows = pickerRows(all).map(([label, choices]) => {
    const chips = choices.map((choice) => chip(entry, choice, narrowed, state));
    const attributes = { class: "row", role: "group", "aria-label": label };
    return h("div", attributes, dim(label), h("div", null, chips));
  });
  return h("section", { "aria-label": "Qualifiers" }, heading, rows);
}

/**
 * The choices by label. Rows of one kind stay together, in the order of their places.
 * @param {Choice[]} choices
 */
function pickerRows(choices) {
  const kinds = choices.map((choice) => choice.row);
  return groupBy(choices, (choice) => choice.label).sort(([, left], [, right]) => {
    if (left[0].row === right[0].row) return left[0].place - right[0].place;
    return kinds.indexOf(left[0].row) - kinds.indexOf(right[0].row);
  });
}

/**
 * The choices that are picked after a click on one.
 * @param {Choice} clicked
 * @param {Narrowed} narrowed
 */
function pickedAfter(clicked, { picked, open, swaps }) {
  if (picked.includes(clicked)) return picked.filter((choice) => choice !== clicked);
  if (open.has(clicked)) return [...picked, clicked];
  const replaced = swaps.get(clicked);
  return [...picked.filter((choice) => choice !== replaced), clicked];
}

/**
 * @param {Entry} entry
 * @param {Choice} choice
 * @param {Narrowed} narrowed
 * @param {State} state
 */
function chip(entry, choice, narrowed, state) {
  const { picked, matching, open, swaps } = narrowed;
  const isPicked = picked.includes(choice);
  const isUsable = isPicked || open.has(choice) || swaps.has(choice);
  const isImplied = !isPicked && open.get(choice) === matching.length;
  const attributes = {
    type: "button",
    id: `choice-${choice.key}`,
    class: isImplied ? "chip implied" : "chip",
    "aria-pressed": String(isPicked),
    // Not `disabled`: a greyed one stays in the tab order, so that a screen reader finds it.
    "aria-disabled": String(!isUsable),
  };
  const button = h("button", attributes, choice.text);
  if (!isUsable) {
    button.title = "No form has this with the other qualifiers and filters";
    return button;
  }
  if (isImplied) button.title = "Every form that is left has this";
  button.addEventListener("click", () => {
    const keys = pickedAfter(choice, narrowed).map(({ key }) => key);
    location.hash = entryAddress(entry, state, { pick: keys.join(" ") });
  });
  return button;
}

/**
 * @param {Entry} entry
 * @param {Form[]} shown
 * @param {Narrowed} narrowed
 * @param {State} state
 */
function formColumn(entry, shown, { nearest }, state) {
  const others = nearest.filter((form) => !shown.includes(form));
  return h(
    "section",
    { "aria-label": "Form" },
    shown.map((form) => formCard(entry, form, state)),
    shown.length === 0 && h("p", null, "No form fits these qualifiers and filters."),
    others.length > 0 && [
      h("h2", null, "Others with these qualifiers"),
      formLinks(entry, others, state),
    ],
  );
}

/**
 * @param {Entry} entry
 * @param {Form} form
 * @param {State} state
 */
function formCard(entry, form, state) {
  const { group, spelling } = form;
  const signature = DATA.signatures[group.signature];
  const isRegister = spelling.startsWith("%");
  const tags = [group.disposition, group.evidence].map((tag) => h("span", { class: "tag" }, tag));
  const [call, cuda] = [rustCall(form), cudaCall(form)];
  const facts = [
    fact("Operands", describeOperands(signature)),
    fact("Floors", describeFloors(group, state.target)),
    fact(
      "Lowering",
      group.lowering === null ? describeRelative(entry, form) : describeLowerings(group),
    ),
    fact("Timing", describeTimings(group)),
    fact("Contract", describeContract(DATA.contracts[group.contract])),
    fact("Rust", call ? h("pre", null, call) : "Out of scope"),
    cuda && fact("C++", h("pre", null, cuda)),
  ];
  return h(
    "article",
    { class: "form" },
    h("h2", null, code(spelling, !isRegister && dim(` ${signature.names}`))),
    h("p", null, tags, prose(group.reason)),
    h("dl", null, facts),
  );
}

/**
 * @param {string} name
 * @param {Content} body
 */
function fact(name, body) {
  return [h("dt", null, name), h("dd", { class: name.toLowerCase() }, body)];
}

/** @param {Content} body */
const remark = (body) => h("div", { class: "dim" }, body);

/** @param {Signature} signature */
function describeOperands({ operands }) {
  if (operands.length === 0) return "None";
  return operands.map(([name, description]) => h("div", null, code(name), " ", description));
}

/**
 * @param {Group} group
 * @param {string | undefined} target
 */
function describeFloors(group, target) {
  const floors = DATA.floors[group.floors];
  const documented = DATA.floors[group.documented];
  const floor = target && floorOn(group, target);
  return [
    floors.text,
    floors.cuda && remark(`CUDA ${floors.cuda}`),
    floor && h("div", null, `On ${target}: PTX ${floor.replace("-", " to ")}`),
    documented !== floors && remark(`The manual says: ${documented.text}`),
  ];
}

/** @param {Group} group */
function describeLowerings(group) {
  const rows = loweringsOf(group).map(({ targets, lowering }) => {
    const style = ["emulated", "traps"].includes(lowering.class) ? "tag warn" : "tag";
    return [
      inRuns(targets),
      [h("span", { class: style }, lowering.class), lowering.slow_path && "with a slow path"],
      lowering.count,
      code(lowering.opcodes.join(" ")),
    ];
  });
  return table(["Targets", "Class", "Count", "Opcodes"], rows);
}

/**
 * @param {Entry} entry
 * @param {Form} form
 */
function describeRelative(entry, form) {
  const relative = form.group.disposition === "strict" ? undefined : nearestMeasured(entry, form);
  if (!relative) return "Not measured";
  const name = ["The nearest measured relative is ", code(relative.spelling), ":"];
  return ["Not measured. ", name, describeLowerings(relative.group)];
}

/** @param {Group} group */
function describeTimings({ timing }) {
  if (timing === null) return "Not measured";
  return DATA.timings[timing].map(([chip, figures, device]) =>
    h("div", null, `${chip}: ${figures} `, dim(`(${device})`)),
  );
}

/** @param {Contract} contract */
function describeContract({ text, safety }) {
  return [text, safety.map((condition) => remark(prose(condition)))];
}

/**
 * Targets, with three or more neighbours as `sm_89 to sm_121a`.
 * @param {string[]} targets
 */
function inRuns(targets) {
  /** @type {string[][]} */
  const runs = [[]];
  for (const { name } of DATA.targets) {
    if (targets.includes(name)) {
      runs[runs.length - 1].push(name);
    } else {
      runs.push([]);
    }
  }
  return runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run)).join(", ");
}

/**
 * @param {string[]} columns
 * @param {Content[][]} rows
 */
function table(columns, rows) {
  const headings = columns.map((column) => h("th", { scope: "col" }, column));
  const head = h("thead", null, h("tr", null, headings));
  const body = h("tbody");
  for (const row of rows) {
    const cells = row.map((cell) => h("td", null, cell));
    body.append(h("tr", null, cells));
  }
  return h("div", { class: "scroll" }, h("table", null, head, body));
}
