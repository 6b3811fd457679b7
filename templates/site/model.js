// Questions about DATA. Nothing here touches the page.
"use strict";

for (const entry of DATA.entries) {
  entry.groups = entry.groups.map((places) =>
    Object.fromEntries(DATA.groupFields.map((field, index) => [field, DATA.pool[places[index]]])));
}

/** Each target on which a group was measured, with its lowering there. */
const loweringsOf = (group) => (DATA.lowerings[group.lowering] ?? [])
  .flatMap(([targets, lowering]) => DATA.pool[targets].map((target) => [target, DATA.pool[lowering]]));

/** The spellings of a product such as `add{,.sat}.s32`. */
function expand(product) {
  let heads = [""];
  for (const part of product.split(/[{}]/)) {
    if (!part) continue;
    const tails = part.split(","), longer = [];
    for (const head of heads) for (const tail of tails) longer.push(head + tail);
    heads = longer;
  }
  return heads;
}

for (const entry of DATA.entries) {
  entry.words = [...entry.names, entry.category, entry.summary ?? ""].join(" ").toLowerCase();
  for (const group of entry.groups) {
    group.spellings = group.products.flatMap(expand);
    group.lower = group.spellings.map((spelling) => spelling.toLowerCase());
    group.letters = group.products.join(" ").toLowerCase().replace(/[{},]/g, " ");
  }
  entry.letters = [...new Set(entry.groups.flatMap((group) => group.letters.split(" ")))].join(" ");
}

const versionOrder = (version) => version.split(".").reduce((sum, part) => sum * 100 + Number(part), 0);

/** Whether a floor, `7.0` or `6.0-6.3`, has a version. */
function allows(floor, version) {
  const [min, max] = floor.split("-").map(versionOrder), own = versionOrder(version);
  return min <= own && (max === undefined || own <= max);
}

function passes(group, { target, ptx, disposition, evidence }) {
  if ((disposition && group.disposition !== disposition) || (evidence && group.evidence !== evidence)) return false;
  if (!target && !ptx) return true;
  const on = DATA.floors[group.floors].on;
  const floors = target ? (Object.hasOwn(on, target) ? [on[target]] : []) : Object.values(on);
  return floors.some((floor) => !ptx || allows(floor, ptx));
}

const countForms = (groups) => groups.reduce((sum, group) => sum + group.spellings.length, 0);
const shorter = (a, b) => a.spelling.length - b.spelling.length || (a.spelling < b.spelling ? -1 : a.spelling > b.spelling ? 1 : 0);

/** Keeps the `limit` shortest forms that it is offered. */
function keepShortest(kept, limit, spelling, group) {
  if (kept.length === limit && spelling.length >= kept[limit - 1].spelling.length) return;
  kept.push({ spelling, group });
  kept.sort(shorter);
  kept.length = Math.min(kept.length, limit);
}

/**
 * The entries with forms that have every term of a query, best first. Qualifiers may come in any order.
 * A word that is in no spelling of an entry may be in its summary.
 */
function search(query, filters) {
  const text = query.trim().toLowerCase().replace(/;$/, "");
  const terms = text.match(/\.?[^\s.]+/g) ?? [];
  const found = [];
  for (const entry of DATA.entries) {
    const spelled = terms.filter((term) => entry.letters.includes(term));
    if (!terms.every((term) => spelled.includes(term) || entry.words.includes(term))) continue;
    const hit = { entry, count: 0, forms: [], rank: spelled.length < terms.length ? 3 : 2 };
    for (const group of entry.groups) {
      if (!spelled.every((term) => group.letters.includes(term)) || !passes(group, filters)) continue;
      next: for (let index = 0; index < group.lower.length; index++) {
        const spelling = group.lower[index];
        for (const term of spelled) if (!spelling.includes(term)) continue next;
        hit.count++;
        if (spelling === text) hit.rank = 0;
        if (spelled.length) keepShortest(hit.forms, 4, group.spellings[index], group);
      }
    }
    const opcodes = entry.names.map((name) => name.toLowerCase().split(".")[0]);
    if (opcodes.includes(terms[0]) || opcodes.includes(`%${terms[0]}`)) hit.rank = Math.min(hit.rank, 1);
    if (hit.count) found.push(hit);
  }
  return found.sort((a, b) => a.rank - b.rank);
}

/**
 * An entry's forms as lists of choices. A choice is a qualifier, with its place among its kind where that matters:
 * `.f32@1` is the first type.
 */
function choicesOf(entry) {
  if (entry.choices) return entry.choices;
  const known = new Map(entry.qualifiers.map(([text, row, byPlace], order) => [text, { row, byPlace, order }]));
  const choices = new Map(), forms = [];
  const choice = (text, row, place, order) => {
    const key = place ? `${text}@${place}` : text;
    if (!choices.has(key)) choices.set(key, { key, text, row, place, order });
    return choices.get(key);
  };
  for (const group of entry.groups) {
    for (const spelling of group.spellings) {
      const [opcode, ...qualifiers] = spelling.split(".");
      const own = [choice(opcode, "opcode", 0, -1)];
      for (const name of qualifiers) {
        const text = `.${name}`, { row, byPlace, order } = known.get(text) ?? { row: "other", order: known.size };
        let place = 0;
        if (byPlace) {
          place = 1;
          for (const earlier of own) if (earlier.place && earlier.row === row) place++;
        }
        own.push(choice(text, row, place, order));
      }
      forms.push({ spelling, group, choices: own });
    }
  }
  const all = [...choices.values()].sort((a, b) => a.order - b.order);
  for (const own of all) {
    const several = all.some((other) => other.row === own.row && other.place > 1);
    own.label = several && own.place ? `${own.row} ${own.place}` : own.row;
  }
  return (entry.choices = { all, forms });
}

/**
 * The forms that have all the picked choices, and what each other choice would do: `open` ones narrow them further,
 * and `swaps` holds those that fit in the place of a picked one of their row.
 */
function narrow(entry, keys, filters) {
  const { all, forms } = choicesOf(entry);
  const picked = all.filter((choice) => keys.includes(choice.key));
  const groups = new Set(entry.groups.filter((group) => passes(group, filters)));
  const matching = [], open = new Map(), swaps = new Map();
  for (const form of forms) {
    if (!groups.has(form.group)) continue;
    const missing = picked.filter((choice) => !form.choices.includes(choice));
    if (!missing.length) {
      matching.push(form);
      for (const choice of form.choices) open.set(choice, (open.get(choice) ?? 0) + 1);
    } else if (missing.length === 1) {
      for (const choice of form.choices) if (choice.label === missing[0].label) swaps.set(choice, missing[0]);
    }
  }
  const nearest = [];
  for (const form of matching) {
    if (nearest.length === 30 && form.choices.length >= nearest[29].choices.length) continue;
    nearest.push(form);
    nearest.sort((a, b) => a.choices.length - b.choices.length || shorter(a, b));
    nearest.length = Math.min(nearest.length, 30);
  }
  return { all, picked, matching, nearest, open, swaps };
}

/** The keys that pick exactly one spelling. */
const keysOf = (entry, spelling) =>
  choicesOf(entry).forms.find((form) => form.spelling === spelling)?.choices.map((choice) => choice.key) ?? [];

function rustCall({ spelling, group }) {
  const snakeCase = (spelling.match(/[a-z0-9]+/gi) ?? []).join("_").toLowerCase();
  return group.call?.replaceAll("\u0001", () => spelling).replaceAll("\u0002", () => snakeCase);
}
