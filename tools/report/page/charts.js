
// The pressure and the register file, over the instructions in view.

const AXIS_WIDTH = 44;
const LOOP_HEIGHT = 14;
const MAX_LOOP_LANES = 3;
const DRAG_PIXELS = 12;
const DOUBLE_CLICK_MILLISECONDS = 400;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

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
    return AXIS_WIDTH + clamp((instruction - state.first) / (state.last - state.first), 0, 1) * (this.width - AXIS_WIDTH);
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

  cursorAndDrag(height) {
    this.pen.fillStyle = colour("ink");
    this.pen.fillRect(Math.min(this.width - 1, this.x(state.cursor + 0.5)), 0, 1, height);
    if (!state.drag) return;
    Object.assign(this.pen, { fillStyle: colour("chosen"), globalAlpha: 0.25 });
    this.pen.fillRect(state.drag[0], 0, state.drag[1] - state.drag[0], height);
    this.pen.globalAlpha = 1;
  }
}

function instructionAt(x) {
  const share = (x - AXIS_WIDTH) / (byId("pressure").clientWidth - AXIS_WIDTH);
  return clamp(Math.floor(state.first + share * (state.last - state.first)), state.first, state.last - 1);
}

// A column of pixels stands for the instruction in it with the highest pressure, so no peak is lost.
function highestBetween(left, right) {
  const { pressure } = state.view;
  let highest = instructionAt(left);
  for (let at = highest; at <= instructionAt(right - 0.01); at++) if (pressure[at] > pressure[highest]) highest = at;
  return highest;
}

// Where instructions are narrower than the hand is steady, the pointer takes in the columns beside it.
function pointedAt(x) {
  const slack = state.last - state.first > byId("pressure").clientWidth / 2 ? 2 : 0;
  return highestBetween(Math.floor(x) - slack, Math.floor(x) + 1 + slack);
}

function drawPressureColumns(chart, y) {
  const { pressure, excess } = state.view;
  const [held, over] = [colour("held"), colour("over")];
  for (let x = AXIS_WIDTH; x < chart.width; x++) {
    const at = highestBetween(x, x + 1);
    const inRegisters = y(pressure[at] - excess[at]);
    chart.pen.fillStyle = held;
    chart.pen.fillRect(x, inRegisters, 1, y(0) - inRegisters);
    chart.pen.fillStyle = over;
    chart.pen.fillRect(x, y(pressure[at]), 1, inRegisters - y(pressure[at]));
  }
}

// A loop that is too narrow for its label has it beside it, if its neighbours leave room.
function drawLoops(chart, top, lanes) {
  if (lanes > 0) chart.label("loops", AXIS_WIDTH - 6, top + LOOP_HEIGHT / 2, "right");
  for (let depth = 1; depth <= lanes; depth++) {
    const y = top + (depth - 1) * (LOOP_HEIGHT + 2);
    const lane = state.view.loops.filter((loop) => loop.depth === depth && loop.last >= state.first && loop.first < state.last)
      .sort((a, b) => a.first - b.first);
    let taken = AXIS_WIDTH;
    lane.forEach((loop, number) => {
      chart.bar(loop.first, loop.last, y, LOOP_HEIGHT, colour(loop.rows > 0 ? "spilled" : "rule"));
      const [left, right] = [chart.x(loop.first), chart.x(loop.last + 1)];
      const next = number + 1 < lane.length ? chart.x(lane[number + 1].first) : chart.width;
      const place = loop.name.replace("the loop at ", "");
      const texts = [`${place}, ${rowCount(loop.rows)}`, place, place.replace(/.*:/, ":")];
      for (const [from, to] of [[left, right], [right, next], [taken, left]]) {
        const text = texts.find((each) => chart.pen.measureText(each).width <= to - from - 6);
        if (!text) continue;
        const width = chart.pen.measureText(text).width;
        const x = to === left ? to - width - 3 : from + 3;
        chart.label(text, x, y + LOOP_HEIGHT / 2 + 1, "left", from === left && loop.rows > 0 ? "#15181c" : colour("ink"));
        taken = x + width;
        break;
      }
      taken = Math.max(taken, right);
    });
  }
}

// The chosen value's life is solid in a register and thin in memory. Ticks are spills and fills.
function drawLife(chart) {
  const chosen = colour("chosen");
  for (const [first, last, grf] of state.view.variables[state.chosen]?.stays ?? []) {
    chart.bar(first, last, grf < 0 ? 3 : 0, grf < 0 ? 1 : 7, chosen);
  }
  const tints = { spill: colour("over"), fill: colour("fill") };
  for (const [instruction, role] of trafficRows().map((row) => state.view.listing[row])) {
    chart.bar(instruction, instruction, 9, 6, tints[role]);
  }
}

function drawPressure() {
  const chart = new Chart(byId("pressure"));
  const { pressure, peak, available, loops } = state.view;
  const lanes = Math.min(MAX_LOOP_LANES, loops.reduce((most, loop) => Math.max(most, loop.depth), 0));
  const floor = chart.height - 18 - lanes * (LOOP_HEIGHT + 2);
  const y = (grfs) => floor - grfs / Math.max(pressure[peak], available) * (floor - 22);
  drawPressureColumns(chart, y);
  chart.bar(state.first, state.last, y(available), 1, colour("ink"));
  chart.label(available, AXIS_WIDTH - 6, y(available), "right", colour("ink"));
  if (Math.abs(y(pressure[peak]) - y(available)) > 12) chart.label(pressure[peak], AXIS_WIDTH - 6, y(pressure[peak]), "right");
  drawLoops(chart, floor + 3, lanes);
  chart.label(count(state.first), AXIS_WIDTH, chart.height - 7, "left");
  chart.label(`instruction ${count(state.last - 1)}`, chart.width, chart.height - 7, "right");
  byId("here").textContent = `${pressureText(state.cursor)}, at ${placeOf(state.cursor)}`;
  drawLife(chart);
  chart.cursorAndDrag(floor);
}

function drawMap() {
  const chart = new Chart(byId("map"));
  const { variables, mode } = state.view;
  const y = (grf) => Math.round(grf * chart.height / mode);
  chart.bar(state.first, state.last, 0, chart.height, colour("panel"));
  const drawStays = (variable, wantParked, style) => {
    for (const [first, last, grf, rows, , parked] of variable.stays) {
      if (grf >= 0 && Boolean(parked) === wantParked) chart.bar(first, last, y(grf), Math.max(1, y(grf + rows) - y(grf)), style);
    }
  };
  const [parked, ...shades] = ["parked", "held", "held-other", "spilled", "spilled-other"].map(colour);
  chart.pen.globalAlpha = state.chosen >= 0 ? 0.35 : 1;
  variables.forEach((variable) => drawStays(variable, true, parked));
  variables.forEach((variable, number) => drawStays(variable, false, shades[(variable.reason ? 2 : 0) + number % 2]));
  for (const wantParked of state.chosen >= 0 ? [true, false] : []) {
    chart.pen.globalAlpha = wantParked ? 0.5 : 1;
    drawStays(variables[state.chosen], wantParked, colour("chosen"));
  }
  chart.pen.globalAlpha = 1;
  for (let grf = 0; grf < mode; grf += 32) chart.label(`r${grf}`, AXIS_WIDTH - 6, y(grf) + 6, "right");
  chart.cursorAndDrag(chart.height);
  if (byId("map").matches(":focus-visible")) chart.bar(state.first, state.last, y(state.row + 0.5), 1, colour("ink"));
}

function drawCharts() {
  if (state.kernel === OVERVIEW || state.view.pressure.length === 0) return;
  byId("unzoom").hidden = state.last - state.first === state.view.pressure.length;
  drawPressure();
  drawMap();
}

// A value of the active channels hides a parked one.
function valueAt(instruction, row) {
  const find = (wantParked) => state.view.variables.findIndex(({ stays }) => stays.some(([first, last, grf, rows, , parked]) =>
    first <= instruction && instruction <= last && grf >= 0 && grf <= row && row < grf + rows && parked === wantParked));
  return find(0) >= 0 ? { number: find(0), parked: false } : { number: find(1), parked: true };
}

const rowAt = (y) => clamp(Math.floor(y / byId("map").clientHeight * state.view.mode), 0, state.view.mode - 1);

function setView(first, last) {
  const size = Math.min(state.view.pressure.length, Math.max(1, Math.round(last - first)));
  state.first = clamp(Math.round(first), 0, state.view.pressure.length - size);
  state.last = state.first + size;
  state.beforeChoice = null;
}

// A cursor that would be left behind goes to the peak of what is in view.
function zoom(first, last) {
  setView(first, last);
  if (isInView(state.cursor)) redraw();
  else goTo(highestBetween(AXIS_WIDTH, byId("pressure").clientWidth));
}

function showTip(canvas, event) {
  const instruction = canvas.id === "map" ? instructionAt(event.offsetX) : pointedAt(event.offsetX);
  const { number, parked } = canvas.id === "map" ? valueAt(instruction, rowAt(event.offsetY)) : { number: -1 };
  const loop = state.view.loops.findLast(({ first, last }) => first <= instruction && instruction <= last);
  const tip = Object.assign(byId("tip"), { hidden: false });
  tip.textContent = [number >= 0 && `${state.view.variables[number].name}${parked ? ", parked" : ""}`,
                     `instruction ${instruction}, ${placeOf(instruction)}`, pressureText(instruction),
                     loop && `in ${loop.name}: ${rowCount(loop.rows)}`].filter(Boolean).join("\n");
  tip.style.left = `${Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, window.innerHeight - tip.offsetHeight - 4)}px`;
}

// In a narrow window the values are below the chart. The page must not move between the clicks of a double one.
function showFirstValues() {
  const below = byId("variables").getBoundingClientRect().top + 5 * ROW_HEIGHT - window.innerHeight;
  if (state.liveOnly && below > 0) window.scrollBy(0, below);
}

function pickIn(canvas, instruction) {
  if (canvas.id === "map") choose(valueAt(instruction, state.row).number, false);
  else state.liveOnly = true;
  goTo(instruction);
  if (canvas.id === "pressure") setTimeout(showFirstValues, DOUBLE_CLICK_MILLISECONDS);
}

function listenToPointer(canvas) {
  let pressedAt = null;
  let beforeClick = null;
  const release = () => {
    if (state.drag) redraw();
    [pressedAt, state.drag] = [null, null];
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return release();
    pressedAt = event.offsetX;
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    showTip(canvas, event);
    if (pressedAt === null) return;
    const [left, right] = [pressedAt, event.offsetX].map((x) => clamp(x, AXIS_WIDTH, canvas.clientWidth)).sort((a, b) => a - b);
    state.drag = right - left > DRAG_PIXELS ? [left, right] : null;
    redraw();
  });
  canvas.addEventListener("click", (event) => {
    const { drag, chosen, cursor, liveOnly, row } = state;
    release();
    if (drag) return zoom(instructionAt(drag[0]), instructionAt(drag[1]) + 1);
    if (event.detail > 1) return;
    beforeClick = { chosen, cursor, liveOnly, row };
    if (canvas.id === "map") state.row = rowAt(event.offsetY);
    pickIn(canvas, canvas.id === "map" ? instructionAt(event.offsetX) : pointedAt(event.offsetX));
  });
  // Its first click was not meant as one.
  canvas.addEventListener("dblclick", () => {
    Object.assign(state, beforeClick);
    setView(0, Infinity);
    goTo(state.cursor);
  });
  for (const name of ["pointercancel", "contextmenu"]) canvas.addEventListener(name, release);
  canvas.addEventListener("pointerleave", () => { byId("tip").hidden = true; });
}

function listenToKeys(canvas) {
  canvas.addEventListener("keydown", (event) => {
    const { cursor, first, last } = state;
    const stride = Math.max(1, Math.round((last - first) / 100));
    const around = (share) => zoom(cursor - (cursor - first) * share, cursor + (last - cursor) * share);
    const moveRow = (by) => { state.row = clamp(state.row + by, 0, state.view.mode - 1); redraw(); };
    const move = (to) => { state.liveOnly ||= canvas.id === "pressure"; goTo(clamp(to, 0, state.view.pressure.length - 1)); };
    const action = {
      ArrowLeft: () => move(cursor - (event.shiftKey ? 1 : stride)), ArrowRight: () => move(cursor + (event.shiftKey ? 1 : stride)),
      Home: () => move(first), End: () => move(last - 1), Enter: () => pickIn(canvas, cursor),
      "+": () => around(0.5), "=": () => around(0.5), "-": () => around(2),
      ...(canvas.id === "map" && { ArrowUp: () => moveRow(-1), ArrowDown: () => moveRow(1) }),
    }[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  for (const name of ["focus", "blur"]) canvas.addEventListener(name, drawCharts);
}
