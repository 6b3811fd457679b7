// Questions about DATA. Nothing here touches the page.
/* global DATA */
/* exported ENTRIES, countForms, cudaCall, floorOn, keysOf, loweringsOf, narrow, nearestMeasured, passes,
   rustCall, search */
"use strict";

const FORMS_PER_HIT = 4;
const NEAREST_FORMS = 30;

/** What a search matched in an entry, best first. */
const RANK = { wholeSpelling: 0, opcode: 1, partOfSpelling: 2, summary: 3 };

/**
 * The spellings of a product such as `add{,.sat}.s32`.
 * @param {string} product
 */
function expand(product) {
  let heads = [""];
  for (const part of product.split(/[{}]/)) {
    if (!part) continue;
    const tails = part.split(",");
    const longer = [];
    for (const head of heads) {
      for (const tail of tails) longer.push(head + tail);
    }
    heads = longer;
  }
  return heads;
}

/**
 * @param {number[]} places
 * @returns {Group}
 */
function unpackGroup(places) {
  /** @type {Partial<Record<keyof GroupFields, unknown>>} */
  const values = {};
  for (const [index, field] of DATA.groupFields.entries()) values[field] = DATA.pool[places[index]];
  const fields = /** @type {GroupFields} */ (values);
  const spellings = fields.products.flatMap(expand);
  return Object.assign(fields, {
    spellings,
    lower: spellings.map((spelling) => spelling.toLowerCase()),
    letters: fields.products.join(" ").toLowerCase().replace(/[{},]/g, " "),
  });
}

/**
 * @param {PackedEntry} packed
 * @returns {Entry}
 */
function unpackEntry(packed) {
  const groups = packed.groups.map(unpackGroup);
  const pieces = new Set(groups.flatMap((group) => group.letters.split(" ")));
  return {
    ...packed,
    groups,
    words: [...packed.names, packed.category, packed.summary ?? ""].join(" ").toLowerCase(),
    letters: [...pieces].join(" "),
  };
}

const ENTRIES = DATA.entries.map(unpackEntry);

/**
 * Each distinct lowering of a group, with the targets on which it was measured.
 * @param {Group} group
 */
function loweringsOf(group) {
  if (group.lowering === null) return [];
  return DATA.lowerings[group.lowering].map(([targets, lowering]) => ({
    targets: /** @type {string[]} */ (DATA.pool[targets]),
    lowering: /** @type {Lowering} */ (DATA.pool[lowering]),
  }));
}

/** @param {string} version */
function versionOrder(version) {
  return version.split(".").reduce((sum, part) => sum * 100 + Number(part), 0);
}

/**
 * Whether a floor, `7.0` or `6.0-6.3`, has a version.
 * @param {string} floor
 * @param {string} version
 */
function allows(floor, version) {
  const [min, max] = floor.split("-").map(versionOrder);
  const wanted = versionOrder(version);
  return min <= wanted && (max === undefined || wanted <= max);
}

/**
 * A group's floor on a target, if it is there at all.
 * @param {Group} group
 * @param {string} target Any text, since it comes from the address.
 */
function floorOn(group, target) {
  const { on } = DATA.floors[group.floors];
  return Object.hasOwn(on, target) ? on[target] : undefined;
}

/**
 * @param {Group} group
 * @param {Filters} filters
 */
function passes(group, { target, ptx, disposition, evidence }) {
  if (disposition && group.disposition !== disposition) return false;
  if (evidence && group.evidence !== evidence) return false;
  if (target) {
    const floor = floorOn(group, target);
    return floor !== undefined && (!ptx || allows(floor, ptx));
  }
  if (ptx) return Object.values(DATA.floors[group.floors].on).some((floor) => allows(floor, ptx));
  return true;
}

/** @param {Group[]} groups */
function countForms(groups) {
  return groups.reduce((sum, group) => sum + group.spellings.length, 0);
}

/**
 * @param {Form} a
 * @param {Form} b
 */
function shorterFirst(a, b) {
  if (a.spelling.length !== b.spelling.length) return a.spelling.length - b.spelling.length;
  if (a.spelling === b.spelling) return 0;
  return a.spelling < b.spelling ? -1 : 1;
}

/**
 * Keeps the shortest few of the forms that it is offered.
 * @param {Form[]} kept
 * @param {string} spelling
 * @param {Group} group
 */
function keepShortest(kept, spelling, group) {
  const isFull = kept.length === FORMS_PER_HIT;
  if (isFull && spelling.length >= kept[FORMS_PER_HIT - 1].spelling.length) return;
  kept.push({ spelling, group });
  kept.sort(shorterFirst);
  if (isFull) kept.pop();
}

/**
 * @param {string} text
 * @param {string[]} terms
 */
function hasAll(text, terms) {
  for (const term of terms) {
    if (!text.includes(term)) return false;
  }
  return true;
}

/**
 * The entries with forms that have every term of a query, best first. Qualifiers may come in any
 * order. A word that is in no spelling of an entry may be in its summary.
 * @param {string} query
 * @param {Filters} filters
 */
function search(query, filters) {
  const text = query.trim().toLowerCase().replace(/;$/, "");
  /** @type {string[]} */
  const terms = text.match(/\.?[^\s.]+/g) ?? [];
  const hits = [];
  for (const entry of ENTRIES) {
    const spelled = terms.filter((term) => entry.letters.includes(term));
    if (!terms.every((term) => spelled.includes(term) || entry.words.includes(term))) continue;
    const rank = spelled.length < terms.length ? RANK.summary : RANK.partOfSpelling;
    /** @type {Hit} */
    const hit = { entry, count: 0, forms: [], rank };
    for (const group of entry.groups) {
      if (!hasAll(group.letters, spelled) || !passes(group, filters)) continue;
      for (let index = 0; index < group.lower.length; index++) {
        const spelling = group.lower[index];
        if (!hasAll(spelling, spelled)) continue;
        hit.count++;
        if (spelling === text) hit.rank = RANK.wholeSpelling;
        if (spelled.length > 0) keepShortest(hit.forms, group.spellings[index], group);
      }
    }
    const opcodes = entry.names.map((name) => name.toLowerCase().split(".")[0]);
    if (opcodes.includes(terms[0]) || opcodes.includes(`%${terms[0]}`)) {
      hit.rank = Math.min(hit.rank, RANK.opcode);
    }
    if (hit.count > 0) hits.push(hit);
  }
  return hits.sort((a, b) => a.rank - b.rank);
}

/**
 * An entry's forms as lists of choices. A choice is a qualifier, with its place among its kind
 * where that matters: `.f32@1` is the first type.
 * @param {Entry} entry
 * @returns {Choices}
 */
function findChoices(entry) {
  const known = new Map(
    entry.qualifiers.map(([text, row, byPlace], order) => [text, { row, byPlace, order }]),
  );
  const unknown = { row: "other", byPlace: false, order: known.size };
  /** @type {Map<string, Choice>} */
  const byKey = new Map();

  /**
   * Forms share their choices, so that they can be compared by identity.
   * @param {string} text
   * @param {string} row
   * @param {number} place
   * @param {number} order
   */
  function sharedChoice(text, row, place, order) {
    const key = place > 0 ? `${text}@${place}` : text;
    let choice = byKey.get(key);
    if (!choice) {
      choice = { key, text, row, place, order, label: row };
      byKey.set(key, choice);
    }
    return choice;
  }

  const forms = [];
  for (const group of entry.groups) {
    for (const spelling of group.spellings) {
      const [opcode, ...qualifiers] = spelling.split(".");
      const choices = [sharedChoice(opcode, "opcode", 0, -1)];
      for (const name of qualifiers) {
        const text = `.${name}`;
        const { row, byPlace, order } = known.get(text) ?? unknown;
        let place = 0;
        if (byPlace) {
          place = 1;
          for (const earlier of choices) {
            if (earlier.place > 0 && earlier.row === row) place++;
          }
        }
        choices.push(sharedChoice(text, row, place, order));
      }
      forms.push({ spelling, group, choices });
    }
  }
  const all = [...byKey.values()].sort((a, b) => a.order - b.order);
  for (const choice of all) {
    const hasSeveralPlaces = all.some((other) => other.row === choice.row && other.place > 1);
    if (hasSeveralPlaces && choice.place > 0) choice.label = `${choice.row} ${choice.place}`;
  }
  return { all, forms };
}

/** @type {Map<Entry, Choices>} */
const choicesByEntry = new Map();

/** @param {Entry} entry */
function choicesOf(entry) {
  let choices = choicesByEntry.get(entry);
  if (!choices) {
    choices = findChoices(entry);
    choicesByEntry.set(entry, choices);
  }
  return choices;
}

/**
 * The forms with the fewest choices.
 * @param {PickableForm[]} forms
 */
function nearestOf(forms) {
  /** @type {PickableForm[]} */
  const nearest = [];
  for (const form of forms) {
    const isFull = nearest.length === NEAREST_FORMS;
    if (isFull && form.choices.length >= nearest[NEAREST_FORMS - 1].choices.length) continue;
    nearest.push(form);
    nearest.sort((a, b) => a.choices.length - b.choices.length || shorterFirst(a, b));
    if (isFull) nearest.pop();
  }
  return nearest;
}

/**
 * The forms that have all the picked choices, and what each other choice would do: `open` ones
 * narrow them further, and `swaps` holds those that fit in the place of a picked one of their row.
 * @param {Entry} entry
 * @param {string[]} keys
 * @param {Filters} filters
 * @returns {Narrowed}
 */
function narrow(entry, keys, filters) {
  const { all, forms } = choicesOf(entry);
  const picked = all.filter((choice) => keys.includes(choice.key));
  const groups = new Set(entry.groups.filter((group) => passes(group, filters)));
  const matching = [];
  /** @type {Narrowed["open"]} */
  const open = new Map();
  /** @type {Narrowed["swaps"]} */
  const swaps = new Map();
  for (const form of forms) {
    if (!groups.has(form.group)) continue;
    const missing = picked.filter((choice) => !form.choices.includes(choice));
    if (missing.length === 0) {
      matching.push(form);
      for (const choice of form.choices) open.set(choice, (open.get(choice) ?? 0) + 1);
    } else if (missing.length === 1) {
      for (const choice of form.choices) {
        if (choice.label === missing[0].label) swaps.set(choice, missing[0]);
      }
    }
  }
  return { all, picked, matching, nearest: nearestOf(matching), open, swaps };
}

/**
 * The keys that pick exactly one spelling.
 * @param {Entry} entry
 * @param {string} spelling
 */
function keysOf(entry, spelling) {
  const form = choicesOf(entry).forms.find((candidate) => candidate.spelling === spelling);
  return form ? form.choices.map((choice) => choice.key) : [];
}

/**
 * The form with a lowering that shares the most types and state spaces with this one, and then
 * differs in the fewest other qualifiers.
 * @param {Entry} entry
 * @param {Form} form
 */
function nearestMeasured(entry, { spelling }) {
  const { forms } = choicesOf(entry);
  const own = forms.find((form) => form.spelling === spelling)?.choices ?? [];
  const weight = (/** @type {Choice} */ { row }) => (row === "type" || row === "space" ? 100 : 1);
  let nearest;
  let least = Infinity;
  for (const form of forms.filter(({ group }) => group.lowering !== null)) {
    const all = [...own, ...form.choices];
    const unshared = all.filter((choice) => own.includes(choice) !== form.choices.includes(choice));
    const distance = unshared.reduce((sum, choice) => sum + weight(choice), 0);
    if (distance < least) [nearest, least] = [form, distance];
  }
  return nearest;
}

/** @param {string} spelling */
const snakeCase = (spelling) => (spelling.match(/[a-z0-9]+/gi) ?? []).join("_").toLowerCase();

/** @param {Form} form */
function rustCall({ spelling, group }) {
  const name = snakeCase(spelling);
  return group.call?.replaceAll("\u0001", () => spelling).replaceAll("\u0002", () => name);
}

/** @param {Form} form */
function cudaCall({ spelling, group }) {
  if (group.binding === null) return undefined;
  const path = `${spelling.startsWith("%") ? "sreg::" : ""}${snakeCase(spelling)}${group.suffix}`;
  const note = group.disposition === "strict" ? "" : "  // emit cuda --disposition strict,generic";
  return DATA.cudaCalls[group.binding].replace("\u0003", () => path) + note;
}
