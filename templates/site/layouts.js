// Draws which thread and register hold each element of a form's matrices.
/* global DATA, code, dim, h, prose */
/* exported layoutsSection */
"use strict";

/** A larger drawing starts closed, and is drawn when it is opened. */
const MOST_CELLS_OPEN = 4096;

/**
 * @param {Term[]} terms
 * @param {Record<Term["variable"], number>} values
 */
function evaluate(terms, values) {
  let sum = 0;
  for (const { variable, divisor, modulus, scale } of terms) {
    sum += (Math.floor(values[variable] / divisor) % (modulus ?? Infinity)) * scale;
  }
  return sum;
}

/**
 * The holder of each element, in row-major order, when every selector is 0.
 * @param {Layout} layout
 */
function holdersOf({ threads, elements, rows, columns, selectors, terms }) {
  const holders = [];
  for (let thread = 0; thread < threads; thread++) {
    for (let index = 0; index < elements; index++) {
      const at = (/** @type {string} */ name) => evaluate(terms[name], { thread, index });
      if (selectors.some(({ operand }) => at(operand) !== 0)) continue;
      holders[(at("matrix") * rows + at("row")) * columns + at("column")] = { thread, index };
    }
  }
  return holders;
}

/** @param {Layout} layout */
function drawMatrices(layout) {
  const { matrices, rows, columns, bits } = layout;
  const holders = holdersOf(layout);
  const perRegister = Math.max(1, 32 / bits);
  const upTo = (/** @type {number} */ count) => [...Array(count).keys()];
  return upTo(matrices).map((matrix) => {
    const lines = upTo(rows).map((row) => {
      const cells = upTo(columns).map((column) => {
        const { thread, index } = holders[(matrix * rows + row) * columns + column];
        const element = perRegister > 1 ? `.${index % perRegister}` : "";
        const register = `r${Math.floor(index / perRegister)}${element}`;
        const title = `Row ${row}, column ${column}: thread ${thread}, ${register}`;
        const attributes = { "data-thread": thread, class: `shade${thread % 2}`, title };
        return h("td", attributes, `T${thread}\n${register}`);
      });
      return h("tr", null, h("th", { scope: "row" }, row), cells);
    });
    const headings = upTo(columns).map((column) => h("th", { scope: "col" }, column));
    const caption = matrices > 1 && h("caption", null, `Matrix ${matrix}`);
    return h("table", null, caption, h("tr", null, h("td"), headings), lines);
  });
}

/**
 * @param {string} operand
 * @param {Layout} layout
 * @param {() => void} afterDrawing
 */
function operandDrawing(operand, layout, afterDrawing) {
  const { matrices, rows, columns, selectors } = layout;
  const formulas = [
    ...(matrices > 1 ? [`matrix = ${layout.matrix};`] : []),
    `row = ${layout.row};`,
    `column = ${layout.column};`,
    ...selectors.map((selector) => `// Used if ${selector.formula} == ${selector.operand}`),
    `// In Rust: ptx::layout::${layout.name}`,
  ];
  const selected = selectors.map((selector) => `, with ${selector.operand} = 0`);
  const summary = h("summary", null, code(operand), ` ${rows} × ${columns}`, selected);
  const room = h("div", { class: "scroll matrices", tabindex: 0 });
  const isOpen = matrices * rows * columns <= MOST_CELLS_OPEN;
  const parts = [h("p", null, dim(prose(layout.about))), room, h("pre", null, formulas.join("\n"))];
  const drawing = h("details", { open: isOpen && "", "data-operand": operand }, summary, parts);
  if (isOpen) room.append(...drawMatrices(layout));
  drawing.addEventListener("toggle", () => {
    if (room.childElementCount > 0) return;
    room.append(...drawMatrices(layout));
    afterDrawing();
  });
  return drawing;
}

/**
 * @param {Form[]} forms Those of one spelling.
 * @returns {Content}
 */
function layoutsSection(forms) {
  if (forms[0]?.spelling.startsWith("wmma.")) {
    return h(
      "p",
      null,
      "The manual leaves the layout of ",
      code("wmma"),
      " fragments unspecified.",
    );
  }
  const sets = forms.flatMap(({ group }) =>
    group.layout_set === null ? [] : DATA.layoutSets[group.layout_set],
  );
  if (sets.length === 0) return null;
  const operands = Object.entries(
    Object.fromEntries(sets.flatMap((set) => Object.entries(set.operands))),
  );
  operands.sort();
  const threads = Math.max(...operands.map(([, place]) => DATA.layouts[place].threads));
  const options = [...Array(threads).keys()].map((thread) => h("option", null, thread));
  const chooser = /** @type {HTMLSelectElement} */ (
    h("select", { id: "thread" }, h("option", { value: "" }, "None"), options)
  );
  const section = h("section", { class: "layouts", "aria-label": "Layouts" });

  /** @param {string} thread */
  function lightUp(thread) {
    for (const cell of section.querySelectorAll(".lit")) cell.classList.remove("lit");
    for (const cell of section.querySelectorAll(`[data-thread="${thread}"]`)) {
      cell.classList.add("lit");
    }
  }
  const lightUpChosen = () => lightUp(chooser.value);
  const threadAt = (/** @type {Event} */ { target }) =>
    target instanceof HTMLElement ? target.dataset.thread : undefined;

  chooser.addEventListener("change", lightUpChosen);
  section.addEventListener("mouseover", (event) => lightUp(threadAt(event) ?? chooser.value));
  section.addEventListener("mouseleave", lightUpChosen);
  section.addEventListener("click", (event) => {
    chooser.value = threadAt(event) ?? chooser.value;
    lightUpChosen();
  });
  const legend = "A cell shows its thread, its register and its place in that, from the low bits.";
  section.append(
    h("h2", null, "Layouts"),
    h("p", null, h("span", { class: "tag" }, sets[0].evidence), dim(sets[0].text)),
    h("p", null, h("label", null, "Light up thread ", chooser), " ", dim(legend)),
    ...operands.map(([name, place]) => operandDrawing(name, DATA.layouts[place], lightUpChosen)),
  );
  return section;
}
