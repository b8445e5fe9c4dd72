// What the page shows, and how its URL records that. Text from the input reaches the page only through textContent.
"use strict";

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const reportElements = document.querySelectorAll("script.report");
const OVERVIEW = -1;

// `first` and `last` bound the instructions in view, and `cursor` is the current one. With `liveOnly`, the list of
// values has those that are live there. The cursor is always in view. `row` is its GRF, and `drag` the pixels that a
// drag has covered. `beforeChoice` is the view that a choice had to leave.
const state = {
  kernel: null, report: null, view: null, chosen: -1, first: 0, last: 1, cursor: 0, liveOnly: false, row: 0, drag: null,
  beforeChoice: null, keyRepeats: false,
};

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const count = (number) => Math.round(number).toLocaleString("en");
const rowCount = (number) => `${count(number)} ${count(number) === "1" ? "row" : "rows"}`;
const clamp = (number, least, most) => Math.min(most, Math.max(least, number));
const placeOf = (instruction) => state.view.places[instruction] ?? "";
const isInView = (instruction) => state.first <= instruction && instruction < state.last;
const isTraffic = (role) => role === "spill" || role === "fill";

function hashOf(kernel, view) {
  return kernel === OVERVIEW ? "#" : `#${new URLSearchParams({ kernel, ...(view && { view }) })}`;
}

// Only a change of kernel or view adds to the history. Browsers drop changes that come as fast as a key repeats.
function saveState() {
  if (state.kernel === OVERVIEW || state.keyRepeats) return;
  const { chosen, cursor, first, last, liveOnly, view } = state;
  const rest = new URLSearchParams({ at: cursor });
  if (chosen >= 0) rest.set("value", chosen);
  if (liveOnly) rest.set("live", 1);
  if (last - first < view.pressure.length) rest.set("zoom", `${first}-${last}`);
  if (byId("filter").value) rest.set("filter", byId("filter").value);
  history.replaceState(null, "", `${hashOf(state.kernel, view.key)}&${rest}`);
}

function loadState() {
  const hash = new URLSearchParams(location.hash.slice(1));
  const number = (text, least, most, otherwise) =>
    /^\d+$/.test(text ?? "") ? clamp(Number(text), least, most) : otherwise;
  const kernel = number(hash.get("kernel"), 0, reportElements.length - 1, reportElements.length > 1 ? OVERVIEW : 0);
  if (kernel !== OVERVIEW && kernel !== state.kernel) state.report = JSON.parse(reportElements[kernel].textContent);
  state.kernel = kernel;
  if (kernel === OVERVIEW) return;
  const view = state.report.views.find(({ key }) => key === hash.get("view")) ?? state.report.views[0];
  const size = view.pressure.length;
  const zoom = (hash.get("zoom") ?? "").split("-");
  const first = number(zoom[0], 0, size - 1, 0);
  Object.assign(state, {
    view, first, last: number(zoom[1], first + 1, size, size), cursor: number(hash.get("at"), 0, size - 1, view.peak),
    chosen: number(hash.get("value"), 0, view.variables.length - 1, -1), liveOnly: hash.has("live"), row: 0,
    beforeChoice: null,
  });
  byId("filter").value = hash.get("filter") ?? "";
}

// The peak of the subroutine that an instruction calls, then that of the one that is called there, and so on.
function peaksBelow(instruction) {
  const peak = state.view.calls[instruction];
  return peak === undefined ? [] : [peak, ...peaksBelow(peak)];
}

function callsAbove(instruction) {
  const call = state.view.subroutines.find(([first, last]) => first <= instruction && instruction <= last)?.[2];
  return call === undefined ? [] : [call, ...callsAbove(call)];
}

// The bytes of each value that make up the pressure at an instruction.
function liveAt(instruction) {
  const live = new Map();
  for (const at of [...peaksBelow(instruction).reverse(), instruction, ...callsAbove(instruction)]) {
    state.view.variables.forEach((variable, number) => {
      const here = variable.stays.filter(([first, last, , , bytes]) => first <= at && at <= last && bytes > 0);
      if (here.length === 0 || live.has(number)) return;
      live.set(number, {
        bytes: here.reduce((sum, stay) => sum + stay[4], 0),
        note: here.every((stay) => stay[5]) ? "parked" : here.every((stay) => stay[2] < 0) ? "spilled" : "",
      });
    });
  }
  return live;
}

function pressureText(instruction) {
  const { pressure, excess, key } = state.view;
  const over = excess[instruction] === 0 ? "" : `, ${excess[instruction]} ${key === "igc" ? "in scratch" : "too many"}`;
  return `${pressure[instruction]} GRFs of values${over}`;
}

// The rows of the listing that spill or fill the chosen value, or with none chosen any value.
function trafficRows() {
  const { listing } = state.view;
  return [...listing.keys()].filter((row) =>
    isTraffic(listing[row][1]) && (state.chosen < 0 || listing[row][3].includes(state.chosen)));
}
