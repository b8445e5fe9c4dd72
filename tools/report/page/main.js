
// The answer, the overview, and what each action changes.

function describeChoice() {
  const variable = state.view.variables[state.chosen];
  const rows = trafficRows();
  const position = rows.indexOf(listing.current);
  byId("steps").hidden = rows.length === 0;
  byId("step").textContent = `${position < 0 ? "" : `${position + 1} of `}${count(rows.length)} spills and fills` +
                             `${variable ? " of this value" : ""}`;
  byId("detail").classList.toggle("chosen", Boolean(variable));
  if (!variable) {
    byId("detail").textContent = "Choose a value to follow it through all three views.";
    return;
  }
  const leaves = variable.stays.some((stay) => stay[2] < 0);
  const fate = variable.reason ? `${rowCount(variable.traffic)} of traffic: ${variable.reason}.`
    : rows.length > 0 ? "It is stored along with other values."
    : leaves ? "It leaves its registers, and is recomputed or not needed again." : "It stays in registers.";
  byId("detail").textContent = `${variable.name}, ${count(variable.bytes)} bytes, from ${variable.origin}\n${fate}`;
}

function draw() {
  if (byId("report").hidden || byId("details").hidden) return;
  listValues();
  listing.draw();
  describeChoice();
  drawCharts();
}

let frame = null;

// However many actions come before the next frame, it is drawn once.
function redraw() {
  if (!state.drag) saveState();
  frame ??= requestAnimationFrame(() => {
    frame = null;
    draw();
  });
}

function moveCursor(instruction, row) {
  const size = state.last - state.first;
  [state.cursor, state.beforeChoice] = [instruction, null];
  if (!isInView(instruction)) setView(instruction - size / 2, instruction + size / 2);
  listing.reveal(row);
  redraw();
}

const goToRow = (row) => moveCursor(state.view.listing[row][0], row);

function goTo(instruction) {
  const { listing: lines } = state.view;
  const own = lines.findIndex(([at, role]) => at === instruction && !role);
  const near = own >= 0 ? own : lines.findIndex(([at]) => at >= instruction);
  moveCursor(instruction, near >= 0 ? near : lines.length - 1);
}

// Among live values, the listing shows the nearest mention, and the cursor stays. Otherwise it goes to the first spill or
// fill, or else to the first use, and those in view come first.
function followChoice() {
  const { listing: lines } = state.view;
  const mentions = [...lines.keys()].filter((row) => lines[row][3].includes(state.chosen));
  if (mentions.length === 0) return;
  const distance = (row) => Math.abs(lines[row][0] - state.cursor);
  if (state.liveOnly) return listing.reveal(mentions.reduce((best, row) => (distance(row) < distance(best) ? row : best)));
  const rows = [...trafficRows(), ...mentions];
  const { first, last, cursor, beforeChoice } = state;
  goToRow(rows.find((row) => isInView(lines[row][0])) ?? rows[0]);
  state.beforeChoice = beforeChoice ?? (state.first === first ? null : { first, last, cursor });
}

function choose(number, follow = true) {
  state.chosen = number;
  if (number < 0 && state.beforeChoice) goTo(Object.assign(state, state.beforeChoice).cursor);
  if (number >= 0 && follow) followChoice();
  listValues();
  const position = shownValues.findIndex((shown) => shown.number === number);
  if (position >= 0) valueList.reveal(position, true);
  redraw();
}

function stepThroughTraffic(forwards) {
  const rows = trafficRows();
  if (rows.length === 0) return;
  goToRow(forwards ? rows.find((row) => row > listing.current) ?? rows[0]
                   : rows.findLast((row) => row < listing.current) ?? rows.at(-1));
}

function undo() {
  if (state.chosen >= 0) {
    choose(-1);
  } else if (state.liveOnly || byId("filter").value) {
    [state.liveOnly, byId("filter").value] = [false, ""];
  } else {
    zoom(0, Infinity);
  }
  redraw();
}

function tableRow(cells, tag = "td") {
  const row = element("tr", "");
  for (const cell of cells) {
    row.append(element(tag, typeof cell === "string" && /^[\d,]+( rows?)?$/.test(cell) ? "number" : ""));
    row.lastChild.append(cell);
  }
  return row;
}

function link(text, href) {
  return Object.assign(element("a", "", text), { href });
}

function sourceLineRow({ place, rows, kind, names, text }) {
  const button = element("button", "");
  button.append(placeCell(place));
  button.addEventListener("click", () => {
    [byId("filter").value, state.liveOnly] = [place, false];
    listValues();
    choose(shownValues[0]?.number ?? -1);
  });
  return tableRow([button, rowCount(rows), kind.replace("_", " "), names, Object.assign(element("code", "", text), { title: text })]);
}

// IGC names its files by a hash, so there the kernel's name comes first.
function headings() {
  const { name, kernel, views } = state.report;
  return views[0].key === "igc" ? [kernel, name] : [name, kernel];
}

function showAnswer() {
  const MOST_LINES = 4;
  const { report, view } = state;
  Object.assign(byId("verdict"), { textContent: view.answer[0], className: `verdict ${view.tone}` });
  // The advice comes first, and the figures stand beside it. Without advice, they take its place.
  const advice = view.advice ?? [];
  const figures = [...view.answer.slice(1), ...report.notes];
  byId("advice").replaceChildren(...(advice.length > 0 ? advice : figures).map((sentence) => element("li", "", sentence)));
  byId("figures").textContent = advice.length > 0 ? figures.join(" ") : "";
  byId("lines").hidden = view.lines.length === 0;
  byId("lines").tBodies[0].replaceChildren(...view.lines.slice(0, MOST_LINES).map(sourceLineRow));
  byId("machine").textContent = `${report.kernel === report.name ? "" : `${headings()[1]}. `}${view.machine}`;
  byId("text").textContent = report.text;
  byId("pressure-help").textContent = (view.key === "igc" ? "Live values, and in red those in scratch."
    : "Live values, and in red those too many.") + " Click for the values there, and drag to zoom.";
  const hadFocus = byId("views").contains(document.activeElement);
  byId("views").replaceChildren(...report.views.map(({ key, title }) =>
    Object.assign(link(title, hashOf(state.kernel, key)), { ariaCurrent: key === view.key ? "page" : null })));
  if (hadFocus) byId("views").querySelector("[aria-current]").focus();
}

function showOverview() {
  const table = byId("overview").querySelector("table");
  const worst = index.rows.find(({ tone }) => tone === "hot") ?? index.rows.find(({ tone }) => tone === "cold") ?? index.rows[0];
  Object.assign(byId("overview-answer"), { textContent: `${worst.cells[0]}: ${worst.answer}`, className: `verdict ${worst.tone}` });
  table.tHead.replaceChildren(tableRow(index.headings, "th"));
  table.tBodies[0].replaceChildren(...index.rows.map(({ cells, tone }, kernel) =>
    Object.assign(tableRow([link(cells[0], hashOf(kernel)), ...cells.slice(1)]), { className: tone })));
  byId("machine").textContent = "";
  byId("views").replaceChildren();
}

// Kernels of one template differ only far into their names, so what they all share gives way.
function shortName(name) {
  const KEPT = 24;
  const template = name.split("<")[0];
  const kin = index.rows.map(({ kernel }) => kernel).filter((other) => other !== name && other.split("<")[0] === template);
  let shared = 0;
  while (kin.length > 0 && shared < name.length && kin.every((other) => other[shared] === name[shared])) shared++;
  const start = Math.max(name.lastIndexOf(",", shared), name.lastIndexOf("<", shared)) + 1;
  const head = template.length > KEPT && kin.length > 0 ? template.split("::").at(-1) : template;
  return start - template.length > KEPT / 2 ? `${head}<…${name.slice(start)}` : head + name.slice(template.length);
}

function optionText({ kernel, brief, cells }) {
  const isUnique = index.rows.filter((row) => row.kernel === kernel).length === 1;
  return `${shortName(kernel)}${isUnique ? "" : ` (${cells[0]})`}: ${brief}`;
}

function show() {
  const before = [state.kernel, state.view?.key];
  loadState();
  const isNew = before[0] !== null && (before[0] !== state.kernel || before[1] !== state.view?.key);
  if (isNew) window.scrollTo(0, 0);
  const isOverview = state.kernel === OVERVIEW;
  byId("title").textContent = isOverview ? `${index.rows.length} kernels and functions` : headings()[0];
  document.title = `${byId("title").textContent} · Spillway`;
  byId("kernels").selectedIndex = state.kernel + 1;
  [byId("overview").hidden, byId("report").hidden] = [!isOverview, isOverview];
  if (isOverview) return showOverview();
  showAnswer();
  byId("details").hidden = state.view.listing.length === 0;
  if (byId("details").hidden) return;
  if (isNew) [listing, valueList].forEach((list) => list.reset());
  listing.setLength(state.view.listing.length);
  goTo(state.cursor);
  draw();
}

for (const canvas of [byId("pressure"), byId("map")]) {
  listenToPointer(canvas);
  listenToKeys(canvas);
}
document.addEventListener("keydown", (event) => {
  if (byId("report").hidden || byId("details").hidden || event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key === "Escape") {
    event.preventDefault();  // or the browser would empty the filter as well
    if (!event.repeat) undo();
  } else if (/^[np]$/i.test(event.key) && !event.target.matches("input, select")) {
    stepThroughTraffic(/n/i.test(event.key));
  }
});
document.addEventListener("keydown", (event) => { state.keyRepeats = event.repeat; }, true);
for (const name of ["keyup", "blur"]) {
  window.addEventListener(name, () => {
    const wasRepeating = state.keyRepeats;
    state.keyRepeats = false;
    if (wasRepeating) saveState();
  });
}
byId("filter").addEventListener("input", redraw);
byId("next").addEventListener("click", () => stepThroughTraffic(true));
byId("previous").addEventListener("click", () => stepThroughTraffic(false));
byId("unzoom").addEventListener("click", () => [byId("pressure").focus(), zoom(0, Infinity)]);
byId("all-values").addEventListener("click", () => {
  state.liveOnly = false;
  byId("variables").focus();
  redraw();
});
byId("kernels").hidden = index.rows.length < 2;
byId("kernels").append(...["Overview", ...index.rows.map(optionText)].map((name) => element("option", "", name)));
byId("kernels").addEventListener("change", (event) => { location.hash = hashOf(event.target.selectedIndex - 1); });
window.addEventListener("hashchange", show);
// A browser may put back what a form held, after the script has run.
window.addEventListener("pageshow", show);
window.addEventListener("resize", redraw);
window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
show();
