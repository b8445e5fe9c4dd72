
// The answer, the overview, and what each action changes.

function describeChoice() {
  const variable = state.view.variables[state.chosen];
  const rows = trafficRows();
  const position = rows.indexOf(listing.current);
  byId("steps").hidden = rows.length === 0;
  byId("step").textContent = `${position < 0 ? "" : `${position + 1} of `}${count(rows.length)} spills and fills` +
                             `${variable ? " of this value" : ""}`;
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

function redraw() {
  listValues();
  listing.draw();
  describeChoice();
  drawCharts();
  saveState();
}

function goToRow(row) {
  const size = state.last - state.first;
  state.cursor = state.view.listing[row][0];
  if (state.cursor < state.first || state.cursor >= state.last) zoom(state.cursor - size / 2, state.cursor + size / 2);
  listing.reveal(row);
  redraw();
}

function goTo(instruction) {
  const { listing: lines } = state.view;
  const own = lines.findIndex(([at, role]) => at === instruction && !role);
  const near = own >= 0 ? own : lines.findIndex(([at]) => at >= instruction);
  listing.reveal(near >= 0 ? near : lines.length - 1);
  const size = state.last - state.first;
  state.cursor = instruction;
  if (instruction < state.first || instruction >= state.last) zoom(instruction - size / 2, instruction + size / 2);
  redraw();
}

// With `follow`, the listing goes to the value's first spill or fill, or else to its first use.
function choose(number, follow = true) {
  state.chosen = number;
  const row = number < 0 ? -1 : trafficRows()[0] ?? state.view.listing.findIndex((line) => line[3].includes(number));
  if (follow && row >= 0 && !state.liveOnly) goToRow(row);
  else redraw();
  const position = shownValues.findIndex((shown) => shown.number === number);
  if (position >= 0) valueList.reveal(position, true);
}

function stepThroughTraffic(forwards) {
  const rows = trafficRows();
  if (rows.length === 0) return;
  goToRow(forwards ? rows.find((row) => row > listing.current) ?? rows[0]
                   : rows.findLast((row) => row < listing.current) ?? rows.at(-1));
}

function undo() {
  if (state.chosen >= 0) {
    state.chosen = -1;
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

function sourceLineRow({ place, rows, names, text }) {
  const button = element("button", "");
  button.append(placeCell(place));
  button.addEventListener("click", () => {
    [byId("filter").value, state.liveOnly] = [place, false];
    listValues();
    choose(shownValues[0]?.number ?? -1);
  });
  return tableRow([button, rowCount(rows), names, Object.assign(element("code", "", text), { title: text })]);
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
  byId("sentences").textContent = [...view.answer.slice(1), ...report.notes].join(" ");
  byId("lines").hidden = view.lines.length === 0;
  byId("lines").tBodies[0].replaceChildren(...view.lines.slice(0, MOST_LINES).map(sourceLineRow));
  byId("machine").textContent = `${report.kernel === report.name ? "" : `${headings()[1]}. `}${view.machine}`;
  byId("text").textContent = report.text;
  byId("pressure-help").textContent = (view.key === "igc" ? "GRFs in use, and in red the rows in scratch."
    : "GRFs wanted, and in red those too many.") + " Click for the values there, and drag to zoom.";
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

function show() {
  loadState();
  const isOverview = state.kernel === OVERVIEW;
  byId("title").textContent = isOverview ? `${index.rows.length} kernels and functions` : headings()[0];
  document.title = `${byId("title").textContent} · Spillway`;
  byId("kernels").selectedIndex = state.kernel + 1;
  [byId("overview").hidden, byId("report").hidden] = [!isOverview, isOverview];
  if (isOverview) return showOverview();
  showAnswer();
  byId("details").hidden = state.view.listing.length === 0;
  if (byId("details").hidden) return;
  listing.setLength(state.view.listing.length);
  goTo(state.cursor);
}

for (const canvas of [byId("pressure"), byId("map")]) {
  listenToPointer(canvas);
  listenToKeys(canvas);
}
document.addEventListener("keydown", (event) => {
  if (byId("report").hidden || byId("details").hidden || event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key === "Escape") undo();
  else if (/^[np]$/i.test(event.key) && !event.target.matches("input, select")) stepThroughTraffic(/n/i.test(event.key));
});
byId("filter").addEventListener("input", () => [listValues(), saveState()]);
byId("next").addEventListener("click", () => stepThroughTraffic(true));
byId("previous").addEventListener("click", () => stepThroughTraffic(false));
byId("unzoom").addEventListener("click", () => [byId("pressure").focus(), zoom(0, Infinity)]);
byId("all-values").addEventListener("click", () => {
  state.liveOnly = false;
  byId("variables").focus();
  redraw();
});
byId("kernels").hidden = index.rows.length < 2;
byId("kernels").append(...["Overview", ...index.rows.map(({ cells }) => cells[0])].map((name) => element("option", "", name)));
byId("kernels").addEventListener("change", (event) => { location.hash = hashOf(event.target.selectedIndex - 1); });
window.addEventListener("hashchange", show);
// A browser may put back what a form held, after the script has run.
window.addEventListener("pageshow", show);
window.addEventListener("resize", () => [drawCharts(), listing.draw(), valueList.draw()]);
window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
show();
