// Questions about DATA. Nothing here touches the page.
/* global DATA */
/* exported ENTRIES, INHERITED, countForms, cudaCall, floorOn, loweringsOf, opcodeOf, passes, rustCall,
   shorterFirst, snakeCase, targetsThatLack */
"use strict";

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

/** @param {string} product */
function opcodesOf(product) {
  const starts = product.startsWith("{") ? expand(product) : [product];
  return starts.map((start) => start.split(/[.{]/)[0].toLowerCase());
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
    opcodes: [...new Set(groups.flatMap((group) => group.products.flatMap(opcodesOf)))],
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

/** The value of the filter `without` that stands for every target that the chosen one inherits from. */
const INHERITED = "inherited";

/**
 * The targets that must not have a form.
 * @param {Filters} filters
 */
function targetsThatLack({ target, without }) {
  if (without !== INHERITED) return without ? [without] : [];
  return DATA.targets.find(({ name }) => name === target)?.inherits ?? [];
}

/**
 * @param {Group} group
 * @param {string} target
 * @param {string | undefined} version
 */
function isUsable(group, target, version) {
  const floor = floorOn(group, target);
  return floor !== undefined && (!version || allows(floor, version));
}

/**
 * @param {Group} group
 * @param {Filters} filters
 */
function passes(group, filters) {
  const { target, without, ptx, disposition, evidence } = filters;
  if (disposition && group.disposition !== disposition) return false;
  if (evidence && group.evidence !== evidence) return false;
  const version = without === INHERITED ? undefined : ptx;
  if (targetsThatLack(filters).some((other) => isUsable(group, other, version))) return false;
  if (target) return isUsable(group, target, ptx);
  if (ptx) return Object.values(DATA.floors[group.floors].on).some((floor) => allows(floor, ptx));
  return true;
}

/** @param {string} spelling */
const opcodeOf = (spelling) => spelling.split(".")[0];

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

/** @param {string} spelling */
const snakeCase = (spelling) => (spelling.match(/[a-z0-9]+/gi) ?? []).join("_").toLowerCase();

/** @param {Form} form */
function rustCall({ spelling, group }) {
  if (group.call === null) return undefined;
  const name = group.call.name === "function" ? snakeCase(spelling) + group.suffix : spelling;
  return group.call.before + name + group.call.after;
}

/** @param {Form} form */
function cudaCall({ spelling, group }) {
  if (group.binding === null) return undefined;
  const path = `${spelling.startsWith("%") ? "sreg::" : ""}${snakeCase(spelling)}${group.suffix}`;
  const note = group.disposition === "strict" ? "" : "  // emit cuda --disposition strict,generic";
  const { before, after } = DATA.cudaCalls[group.binding];
  return before + path + after + note;
}
