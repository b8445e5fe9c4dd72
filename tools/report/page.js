// Draws the report from the JSON in the page. Text from the input reaches the page only through textContent.
"use strict";

const ROW_HEIGHT = 18;
const AXIS_WIDTH = 44;
const LOOP_HEIGHT = 5;
const MAX_LOOP_LANES = 4;

const byId = (id) => document.getElementById(id);
const reports = JSON.parse(byId("data").textContent);
// `first` and `last` bound the instructions in view; `cursor` is the one that the listing was sent to.
const state = { report: null, chosen: -1, first: 0, last: 1, cursor: -1, shownVariables: [] };

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const count = (number) => Math.round(number).toLocaleString("en");
const rowCount = (number) => `${count(number)} ${count(number) === "1" ? "row" : "rows"}`;
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// A scrolling list that makes only the rows in view.
class RowList {
  constructor(box, makeRow) {
    Object.assign(this, { box, makeRow, length: 0 });
    box.addEventListener("scroll", () => this.draw());
  }

  setLength(length) {
    this.length = length;
    this.box.firstChild.style.height = `${length * ROW_HEIGHT}px`;
    this.draw();
  }

  reveal(index) {
    const top = index * ROW_HEIGHT - this.box.scrollTop;
    if (top < 0 || top > this.box.clientHeight - ROW_HEIGHT) {
      this.box.scrollTop = index * ROW_HEIGHT - this.box.clientHeight / 3;
    }
    this.draw();
  }

  draw() {
    const first = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    const last = Math.min(this.length, first + Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 1);
    const rows = [];
    for (let index = first; index < last; index++) {
      rows.push(this.makeRow(index));
      rows.at(-1).style.top = `${index * ROW_HEIGHT}px`;
    }
    this.box.firstChild.replaceChildren(...rows);
  }
}

function variableButton(index) {
  const button = element("button", "", state.report.variables[index].name);
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    choose(index);
  });
  return button;
}

const listing = new RowList(byId("listing"), (index) => {
  const [instruction, role, code, variables] = state.report.listing[index];
  const row = element("div", "row");
  if (role) row.classList.add(role === "spill" || role === "fill" ? role : "other");
  row.classList.toggle("chosen", variables.includes(state.chosen));
  row.classList.toggle("current", !role && instruction === state.cursor);
  row.append(element("span", "index dim", role ? "" : instruction), element("span", "where dim", placeOf(instruction)),
             element("span", "role", role), element("span", "code", code), ...variables.map(variableButton));
  return row;
});

const variableList = new RowList(byId("variables"), (position) => {
  const index = state.shownVariables[position];
  const variable = state.report.variables[index];
  const row = element("div", "row");
  row.classList.toggle("spilled", variable.reason !== "");
  row.classList.toggle("chosen", index === state.chosen);
  const traffic = variable.traffic > 0 ? rowCount(variable.traffic) : "";
  row.append(variableButton(index), element("span", "", traffic), element("span", "size dim", `${variable.bytes} B`));
  row.addEventListener("click", () => choose(index));
  return row;
});

const placeOf = (instruction) => state.report.places[instruction] ?? "";

// A canvas whose x axis is the instructions in view.
class Chart {
  constructor(canvas) {
    const scale = window.devicePixelRatio;
    Object.assign(this, { width: canvas.clientWidth, height: canvas.clientHeight, pen: canvas.getContext("2d") });
    canvas.width = this.width * scale;
    canvas.height = this.height * scale;
    this.pen.scale(scale, scale);
    this.pen.font = "11px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
  }

  x(instruction) {
    const share = (instruction - state.first) / (state.last - state.first);
    return AXIS_WIDTH + Math.min(1, Math.max(0, share)) * (this.width - AXIS_WIDTH);
  }

  // Covers the instructions from `first` to `last`, and is never too thin to see.
  bar(first, last, top, height, style) {
    if (last < state.first || first >= state.last) return;
    this.pen.fillStyle = style;
    this.pen.fillRect(this.x(first), top, Math.max(1, this.x(last + 1) - this.x(first)), height);
  }

  label(text, x, y, align, style = colour("faint")) {
    Object.assign(this.pen, { fillStyle: style, textAlign: align });
    this.pen.fillText(text, x, y);
  }
}

function instructionAt(canvas, x) {
  const share = (x - AXIS_WIDTH) / (canvas.clientWidth - AXIS_WIDTH);
  return Math.min(state.last - 1, Math.max(state.first, Math.floor(state.first + share * (state.last - state.first))));
}

// Each column of pixels shows the highest pressure among its instructions, so no peak is lost.
function drawPressureColumns(chart, y, floor) {
  const { pressure, facts } = state.report;
  const [held, over] = [colour("held"), colour("over")];
  for (let x = AXIS_WIDTH; x < chart.width; x++) {
    const first = instructionAt(byId("pressure"), x);
    const last = Math.max(first, instructionAt(byId("pressure"), x + 1) - 1);
    let most = 0;
    for (let i = first; i <= last; i++) most = Math.max(most, pressure[i]);
    const fits = Math.min(most, facts.available_grfs);
    chart.pen.fillStyle = held;
    chart.pen.fillRect(x, y(fits), 1, floor - y(fits));
    chart.pen.fillStyle = over;
    chart.pen.fillRect(x, y(most), 1, y(fits) - y(most));
  }
}

// The chosen variable's life: solid while it is in a register, and a thin line while it is in memory.
function drawLife(chart, top) {
  const chosen = colour("chosen");
  for (const [first, last, grf] of state.report.variables[state.chosen]?.stays ?? []) {
    chart.bar(first, last, grf < 0 ? top + 3 : top, grf < 0 ? 1 : 7, chosen);
  }
}

function drawPressure() {
  const chart = new Chart(byId("pressure"));
  const { facts } = state.report;
  const lanes = Math.min(MAX_LOOP_LANES, facts.loops.reduce((most, loop) => Math.max(most, loop.depth), 0));
  const floor = chart.height - 20 - lanes * (LOOP_HEIGHT + 2);
  const y = (grfs) => floor - grfs / Math.max(facts.peak_pressure_grfs, facts.available_grfs) * (floor - 16);
  drawPressureColumns(chart, y, floor);
  chart.bar(state.first, state.last, y(facts.available_grfs), 1, colour("ink"));
  chart.label(facts.available_grfs, AXIS_WIDTH - 6, y(facts.available_grfs), "right", colour("ink"));
  chart.label("available", chart.width, y(facts.available_grfs) - 7, "right", colour("ink"));
  if (Math.abs(y(facts.peak_pressure_grfs) - y(facts.available_grfs)) > 12) {
    chart.label(facts.peak_pressure_grfs, AXIS_WIDTH - 6, y(facts.peak_pressure_grfs), "right");
  }
  if (lanes > 0) chart.label("loops", AXIS_WIDTH - 6, floor + 7, "right");
  for (const loop of facts.loops.filter(({ depth }) => depth <= lanes)) {
    const top = floor + 4 + (loop.depth - 1) * (LOOP_HEIGHT + 2);
    chart.bar(loop.first.instruction, loop.last.instruction, top, LOOP_HEIGHT,
              colour(loop.weighted_traffic_rows > 0 ? "spilled" : "faint"));
  }
  chart.label(state.first, AXIS_WIDTH, chart.height - 7, "left");
  chart.label(`instruction ${count(state.last - 1)}`, chart.width, chart.height - 7, "right");
  if (state.cursor >= 0) chart.pen.fillRect(chart.x(state.cursor + 0.5), 10, 1, floor - 10);
  drawLife(chart, 0);
}

function drawMap() {
  const chart = new Chart(byId("map"));
  const { variables, facts } = state.report;
  const y = (grf) => Math.round(grf * chart.height / facts.mode_grfs);
  chart.bar(state.first, state.last, 0, chart.height, colour("panel"));
  const drawStays = (variable, style) => {
    for (const [first, last, grf, rows] of variable.stays) {
      if (grf >= 0) chart.bar(first, last, y(grf), Math.max(1, y(grf + rows) - y(grf)), style);
    }
  };
  const shades = ["held", "held-other", "spilled", "spilled-other"].map(colour);
  variables.forEach((variable, index) => drawStays(variable, shades[(variable.reason ? 2 : 0) + index % 2]));
  if (state.chosen >= 0) drawStays(variables[state.chosen], colour("chosen"));
  for (let grf = 0; grf < facts.mode_grfs; grf += 32) chart.label(`r${grf}`, AXIS_WIDTH - 6, y(grf) + 6, "right");
}

function drawCharts() {
  drawPressure();
  drawMap();
}

function variableAt(event) {
  const instruction = instructionAt(byId("map"), event.offsetX);
  const row = Math.floor(event.offsetY / byId("map").clientHeight * state.report.facts.mode_grfs);
  const covers = ([first, last, grf, rows]) =>
    first <= instruction && instruction <= last && grf >= 0 && grf <= row && row < grf + rows;
  return state.report.variables.findIndex((variable) => variable.stays.some(covers));
}

function describe(variable) {
  if (!variable) return "Choose a variable to follow it through all three views.";
  const lines = [`${variable.name}, ${variable.bytes} bytes, from ${variable.origin}`];
  if (variable.reason) lines.push(`${rowCount(variable.traffic)} of traffic: ${variable.reason}.`);
  else lines.push("It stays in registers.");
  return lines.join("\n");
}

function goTo(instruction) {
  state.cursor = instruction;
  listing.reveal(Math.max(0, state.report.listing.findIndex(([index]) => index >= instruction)));
  drawPressure();
}

// Choosing the chosen variable again lets it go.
function choose(index) {
  state.chosen = index === state.chosen ? -1 : index;
  byId("detail").textContent = describe(state.report.variables[state.chosen]);
  drawCharts();
  listing.draw();
  const firstUse = state.report.listing.findIndex((line) => line[3].includes(state.chosen));
  if (firstUse >= 0 && !byId("listing").querySelector(".chosen")) listing.reveal(firstUse);
  const position = state.shownVariables.indexOf(state.chosen);
  if (position >= 0) variableList.reveal(position);
  else variableList.draw();
}

function filterVariables() {
  const wanted = byId("filter").value.toLowerCase();
  const { variables } = state.report;
  state.shownVariables = [...variables.keys()]
    .filter((index) => `${variables[index].name} ${variables[index].origin}`.toLowerCase().includes(wanted))
    .sort((a, b) => variables[b].traffic - variables[a].traffic || variables[b].bytes - variables[a].bytes);
  variableList.setLength(state.shownVariables.length);
}

function showFigures(facts) {
  const figures = [
    ["Peak pressure", `${facts.peak_pressure_grfs} of ${facts.available_grfs} GRFs`],
    ["Spills and fills", `${count(facts.spill_messages)} and ${count(facts.fill_messages)}`],
    ["Traffic, weighted by loops", rowCount(facts.weighted_traffic_rows)],
    ["Scratch per thread", `${count(facts.scratch_bytes_per_thread)} bytes`],
    ["To stop spilling, shed", `${facts.shed_to_fit_grfs} GRFs`],
  ];
  if (facts.igc_spill_bytes !== null) figures.push(["IGC's spill size", `${count(facts.igc_spill_bytes)} bytes`]);
  byId("figures").replaceChildren(...figures.map(([name, value]) => {
    const figure = element("div", "");
    figure.append(element("dt", "", name), element("dd", "", value));
    return figure;
  }));
}

function show(report) {
  Object.assign(state, { report, chosen: -1, first: 0, last: report.pressure.length });
  document.title = `${report.facts.name} · Spillway`;
  byId("title").textContent = report.facts.name;
  byId("machine").textContent = report.machine;
  byId("text").textContent = report.text;
  showFigures(report.facts);
  listing.setLength(report.listing.length);
  filterVariables();
  choose(-1);
  goTo(report.facts.peak.instruction);
}

function zoom(first, last) {
  Object.assign(state, { first, last });
  drawCharts();
}

function showTip(canvas, event) {
  const instruction = instructionAt(canvas, event.offsetX);
  const variable = canvas.id === "map" ? state.report.variables[variableAt(event)] : null;
  const tip = Object.assign(byId("tip"), { hidden: false });
  tip.textContent = `${variable ? `${variable.name}\n` : ""}instruction ${instruction}, ${placeOf(instruction)}\n` +
                    `${state.report.pressure[instruction]} GRFs wanted`;
  tip.style.left = `${Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${event.clientY + 14}px`;
}

function listenTo(canvas) {
  let pressedAt = null;
  canvas.addEventListener("mousedown", (event) => { pressedAt = event.offsetX; });
  canvas.addEventListener("click", (event) => {
    const ends = [pressedAt ?? event.offsetX, event.offsetX].sort((a, b) => a - b);
    const [first, last] = ends.map((x) => instructionAt(canvas, x));
    if (ends[1] - ends[0] > 4) return zoom(first, last + 1);
    if (canvas.id === "map") choose(variableAt(event));
    goTo(first);
  });
  canvas.addEventListener("dblclick", () => zoom(0, state.report.pressure.length));
  canvas.addEventListener("mousemove", (event) => showTip(canvas, event));
  canvas.addEventListener("mouseleave", () => { byId("tip").hidden = true; });
}

listenTo(byId("pressure"));
listenTo(byId("map"));
byId("filter").addEventListener("input", filterVariables);
byId("kernels").hidden = reports.length < 2;
byId("kernels").append(...reports.map((report) => element("option", "", report.facts.name)));
byId("kernels").addEventListener("change", (event) => show(reports[event.target.selectedIndex]));
window.addEventListener("resize", () => [drawCharts(), listing.draw(), variableList.draw()]);
window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
show(reports[0]);
