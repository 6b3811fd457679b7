// The types of the explorer in templates/site/. They are here because that folder is copied whole
// into the site.

// What codegen/src/site.rs writes.

declare const DATA: {
  isa: string;
  source: { origin: string };
  toolkits: { version: string; cuda: string }[];
  targets: { name: string; inherits: string[] }[];
  gpus: [name: string, target: string][];
  everyday: { words: string[]; means: string[] }[];
  entries: PackedEntry[];
  /** The field that each place in a packed group gives. */
  groupFields: (keyof GroupFields)[];
  signatures: Signature[];
  contracts: Contract[];
  floors: Floors[];
  /** Places in the pool: of a list of targets, and of their `Lowering`. */
  lowerings: [targets: number, lowering: number][][];
  timings: [chip: string, figures: string, device: string][][];
  /** For each binding, the C++ that stands around the function's path in a call. */
  cudaCalls: { before: string; after: string }[];
  layoutSets: LayoutSet[];
  layouts: Layout[];
  /** Values that recur, each written once. */
  pool: unknown[];
};

interface PackedEntry {
  anchor: string;
  number: string;
  category: string;
  names: string[];
  deprecated: boolean;
  summary: string | null;
  link: string;
  syntax: string[];
  qualifiers: [text: string, row: string, byPlace: boolean][];
  /** The labels of a row that a form has as many times. */
  places: { row: string; labels: string[] }[];
  /** For each group, the place in the pool of each of `DATA.groupFields`. */
  groups: number[][];
}

/** The numbers, but for `rule`, are places in the tables of `DATA`. */
interface GroupFields {
  rule: number;
  signature: number;
  contract: number;
  floors: number;
  /** The floors that the manual gives. */
  documented: number;
  lowering: number | null;
  timing: number | null;
  layout_set: number | null;
  disposition: string;
  reason: string | null;
  evidence: string;
  /** The Rust that stands around the function's name or the spelling in a call. */
  call: { before: string; name: "function" | "spelling"; after: string } | null;
  binding: number | null;
  /** What a function's name has after the spelling in snake case. */
  suffix: string;
  /** The spellings, as products such as `add{,.sat}.s32`. */
  products: string[];
}

interface Signature {
  names: string;
  operands: [name: string, description: string][];
}

interface Contract {
  text: string;
  safety: string[];
}

interface Floors {
  text: string;
  cuda: string;
  /** The PTX versions on each target that has the form: `7.0` or `6.0-6.3`. */
  on: Record<string, string>;
}

interface LayoutSet {
  /** The place of each operand's layout in `DATA.layouts`. */
  operands: Record<string, number>;
  evidence: string;
  text: string;
}

interface Layout {
  name: string;
  about: string;
  matrices: number;
  rows: number;
  columns: number;
  threads: number;
  elements: number;
  bits: number;
  matrix: string;
  row: string;
  column: string;
  selectors: { operand: string; formula: string }[];
  terms: Record<string, Term[]>;
}

interface Term {
  variable: "thread" | "index";
  divisor: number;
  modulus: number | null;
  scale: number;
}

interface Lowering {
  class: string;
  count: number;
  opcodes: string[];
  slow_path: boolean;
}

// What model.js makes of it.

/** An instruction or a special register. */
interface Entry extends Omit<PackedEntry, "groups"> {
  groups: Group[];
  /** In lower case. */
  opcodes: string[];
  /** The names, category and summary, in lower case. */
  words: string;
  /** The distinct pieces of its groups' `letters`. */
  letters: string;
}

/** Forms that differ in their spelling alone. */
interface Group extends GroupFields {
  spellings: string[];
  /** The spellings in lower case. */
  lower: string[];
  /** The pieces of the products, in lower case, which let a search pass over the group. */
  letters: string;
}

interface Form {
  spelling: string;
  group: Group;
}

/** Text that a spelling must have, in lower case. */
interface Fragment {
  text: string;
  isStart: boolean;
  /** What is between its dots. */
  parts: string[];
}

interface SearchTerm {
  typed: string;
  isEveryday: boolean;
  anyOf: Fragment[];
}

interface Query {
  /** In lower case, and without the rest of a statement or a call. */
  text: string;
  terms: SearchTerm[];
  /** Set, with `qualifiers`, if it is written like a spelling. */
  opcode?: string;
  qualifiers: string[];
  /** Set if it is written like the name of a function. */
  functionName?: string;
}

/** Tells the forms of one entry that a query asks for. */
interface Matcher {
  mayMatch: (group: Group) => boolean;
  /** Takes the spelling in lower case. */
  matches: (spelling: string, group: Group) => boolean;
  rank: number;
  /** Whether it asks for some forms, and not for the entry as a whole. */
  narrows: boolean;
}

interface Hit {
  entry: Entry;
  /** How many forms match. */
  count: number;
  /** The shortest of them. */
  forms: Form[];
  /** The lowest comes first. */
  rank: number;
}

/** An opcode or a qualifier in the picker. */
interface Choice {
  /** Its name in an address: `.rn`, or `.f32@1` for the first type. */
  key: string;
  /** Empty for "none of these". */
  text: string;
  /** Its kind, such as `type`. */
  row: string;
  /** Its place among its kind, from 1; 0 where the place does not matter. */
  place: number;
  order: number;
  /** The heading of its row in the picker, such as `source type`. */
  label: string;
}

interface PickableForm extends Form {
  choices: Choice[];
  /** How many of them, from the first, are written in its spelling. */
  size: number;
}

interface Choices {
  all: Choice[];
  forms: PickableForm[];
}

interface Narrowed {
  all: Choice[];
  picked: Choice[];
  /** The forms that have every picked choice. */
  matching: PickableForm[];
  /** Those of them with the fewest qualifiers. */
  nearest: PickableForm[];
  /** How many matching forms have each choice. */
  open: Map<Choice, number>;
  /** The picked choice in whose place each of these fits. */
  swaps: Map<Choice, Choice>;
}

// The page.

interface Filters {
  target?: string;
  /** A target that must lack the form, or `inherited`. */
  without?: string;
  ptx?: string;
  disposition?: string;
  evidence?: string;
}

/** The parameters of an address. */
interface State extends Filters {
  /** The search. */
  q?: string;
  /** Set when every hit is shown. */
  all?: string;
  /** The spelling that is shown. */
  form?: string;
  /** The keys of the picked choices, with spaces between them. */
  pick?: string;
  /** The targets that are compared. */
  from?: string;
  to?: string;
}

/** `#/PATH?PARAMETERS`. */
interface Address {
  path: string;
  state: State;
}

/** What an element can hold. `false`, `null` and `undefined` give nothing. */
type Content = Node | string | number | false | null | undefined | Content[];

/** An attribute that is `false` is left out. */
type Attributes = Record<string, string | number | false>;

interface View {
  title: string;
  body: Content;
}
