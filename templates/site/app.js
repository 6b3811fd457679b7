// Ties the address, the controls and the keyboard to the views.
/* global DATA, FILTERS, address, entryView, h, mapView, search, searchView */
"use strict";

/**
 * An element of index.html.
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}`);
  return element;
}

/** @param {keyof Filters} name */
const filterMenu = (name) => byId(name, HTMLSelectElement);
const searchField = byId("q", HTMLInputElement);
const homeLink = byId("home", HTMLAnchorElement);
const mapLink = byId("map", HTMLAnchorElement);
const viewArea = byId("view", HTMLElement);

/**
 * The address is the whole state: `#/PATH?PARAMETERS`.
 * @returns {Address}
 */
function readAddress() {
  const [, path = "", query = ""] = location.hash.match(/^#\/?([^?]*)\??(.*)$/) ?? [];
  return { path, state: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} path
 * @param {State} state
 */
function viewOf(path, state) {
  if (path === "map") return mapView(state);
  if (!path.startsWith("i/")) return searchView(state);
  try {
    return entryView(state, decodeURIComponent(path.slice(2)));
  } catch (error) {
    if (error instanceof URIError) return entryView(state, path.slice(2));
    throw error;
  }
}

/**
 * Leaves alone a control that has the value already, so that its caret stays.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {string} [value]
 */
function showValue(control, value = "") {
  if (control.value !== value) control.value = value;
}

/** @type {string | undefined} */
let shownPath;

/** @param {Address} address */
function render({ path, state }) {
  const view = viewOf(path, state);
  const focused = document.activeElement;
  const focusWasInView = focused !== null && viewArea.contains(focused);
  showValue(searchField, state.q);
  for (const name of FILTERS) showValue(filterMenu(name), state[name]);
  homeLink.href = address("", state);
  mapLink.href = address("map", state);
  document.title = `${view.title} · PTX ${DATA.isa}`;
  viewArea.replaceChildren(h("div", null, view.body));
  if (focusWasInView) {
    const successor = document.getElementById(focused.id) ?? viewArea;
    successor.focus({ preventScroll: true });
  }
  if (path !== shownPath) scrollTo(0, 0);
  shownPath = path;
}

/**
 * Shows a view at once. Only a move to another view makes a step in the history.
 * @param {string} path
 * @param {State} state
 */
function go(path, state) {
  const url = address(path, state, state);
  try {
    if (path === readAddress().path) {
      history.replaceState(null, "", url);
    } else {
      history.pushState(null, "", url);
    }
  } catch {
    // Some browsers limit how often the address may change; the next key sets it.
  }
  render({ path, state });
}

/** @returns {Filters} */
function chosenFilters() {
  return Object.fromEntries(FILTERS.map((name) => [name, filterMenu(name).value]));
}

/** Opens the form that the search spells out, or else the first hit. */
function openFirstHit() {
  const hit = document.querySelector(".hits > li");
  if (!hit) return;
  const typed = searchField.value.trim();
  const spellings = [...hit.querySelectorAll(".spellings a")];
  const link = spellings.find(({ textContent }) => textContent === typed) ?? hit.querySelector("a");
  if (link instanceof HTMLElement) {
    link.focus();
    link.click();
  }
}

/**
 * Moves the focus among the search field and the links of the hits.
 * @param {KeyboardEvent} event
 * @param {1 | -1} step
 */
function moveFocus(event, step) {
  const stops = [searchField, ...document.querySelectorAll(".hits a")];
  const current = stops.findIndex((stop) => stop === document.activeElement);
  const next = stops[current + step];
  if (current >= 0 && next instanceof HTMLElement) {
    event.preventDefault();
    next.focus();
  }
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && event.target !== searchField) {
    event.preventDefault();
    searchField.select();
    searchField.focus();
  } else if (event.key === "ArrowDown") {
    moveFocus(event, 1);
  } else if (event.key === "ArrowUp") {
    moveFocus(event, -1);
  }
}

/** The theme follows the system's until it is chosen. */
function savedTheme() {
  try {
    return localStorage.getItem("theme") ?? "";
  } catch {
    return "";
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = style.colorScheme || systemTheme;
  const theme = current === "dark" ? "light" : "dark";
  style.colorScheme = theme;
  try {
    localStorage.setItem("theme", theme);
  } catch {
    // A page from a file may have nowhere to keep it.
  }
}

/** The newest target and version come first. */
function fillMenus() {
  const targets = DATA.targets.map(({ name }) => h("option", null, name));
  filterMenu("target").append(...targets.reverse());
  const versions = DATA.releases.map(({ version, cuda }) =>
    h("option", { value: version }, `PTX ${version}`, cuda.length > 0 && ` (CUDA ${cuda[0]})`),
  );
  filterMenu("ptx").append(...versions.reverse());
}

searchField.addEventListener("input", () => go("", { ...chosenFilters(), q: searchField.value }));
for (const name of FILTERS) {
  filterMenu(name).addEventListener("change", () => {
    const { path, state } = readAddress();
    go(path, { ...state, ...chosenFilters() });
  });
}
byId("controls", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  openFirstHit();
});
byId("theme", HTMLButtonElement).addEventListener("click", switchTheme);
addEventListener("keydown", handleKey);
addEventListener("hashchange", () => render(readAddress()));

document.documentElement.style.colorScheme = savedTheme();
homeLink.textContent = `PTX ${DATA.isa} explorer`;
byId("source", HTMLElement).textContent = `Generated by ptxgen from ${DATA.source.origin}.`;
fillMenus();
render(readAddress());
// The browser compiles the search on its first run, which is better done before the first key.
search("a.s", {});
