
// The listing and the list of values.

const ROW_HEIGHT = 18;

// A scrolling list that makes only the rows in view. It is one stop for Tab, and keeps the focus as its rows change.
class RowList {
  constructor(box, makeRow, onMove, onPick) {
    Object.assign(this, { box, makeRow, length: 0, current: 0 });
    box.addEventListener("scroll", () => this.draw());
    box.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (!row) return;
      this.current = Number(row.dataset.row);
      onMove(this.current);
      if (box.id === "variables" || event.target.dataset.value) onPick(this.current, event.target.dataset.value);
    });
    box.addEventListener("keydown", (event) => {
      const page = Math.floor(box.clientHeight / ROW_HEIGHT);
      const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
      if (this.length === 0 || (step === undefined && event.key !== "Enter" && event.key !== " ")) return;
      event.preventDefault();
      if (step === undefined) return onPick(this.current);
      this.reveal(clamp(this.current + step, 0, this.length - 1), true);
      onMove(this.current);
    });
  }

  setLength(length) {
    Object.assign(this, { length, current: clamp(this.current, 0, Math.max(0, length - 1)) });
    this.box.firstChild.style.height = `${length * ROW_HEIGHT}px`;
    this.draw();
  }

  reveal(row, byLeast = false) {
    this.current = row;
    const [top, room] = [row * ROW_HEIGHT, this.box.clientHeight - ROW_HEIGHT];
    const nearest = clamp(this.box.scrollTop, top - room, top);
    if (nearest !== this.box.scrollTop) this.box.scrollTop = byLeast ? nearest : top - room / 3;
  }

  reset() {
    this.current = this.box.scrollTop = this.box.scrollLeft = 0;
  }

  draw() {
    const first = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    const last = Math.min(this.length, first + Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 1);
    const rows = [];
    for (let number = first; number < last; number++) {
      const row = Object.assign(this.makeRow(number), { id: `${this.box.id}-${number}`, role: "option" });
      row.style.top = `${number * ROW_HEIGHT}px`;
      row.dataset.row = number;
      row.classList.toggle("current", number === this.current);
      rows.push(row);
    }
    this.box.firstChild.replaceChildren(...rows);
    this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.current}`);
  }
}

// A long file name gives way, so that the line's number always shows.
function placeCell(place) {
  const cell = Object.assign(element("span", "where dim"), { title: place });
  const colon = Math.max(0, place.lastIndexOf(":"));
  cell.append(element("span", "file", place.slice(0, colon)), element("span", "line", place.slice(colon)));
  return cell;
}

function valueLink(number) {
  const link = element("span", "value", state.view.variables[number].name);
  link.dataset.value = number;
  return link;
}

function listingRow(number) {
  const [instruction, role, code, variables] = state.view.listing[number];
  const row = element("div", "row");
  if (role) row.classList.add(isTraffic(role) ? role : "other");
  row.classList.toggle("chosen", variables.includes(state.chosen));
  const values = element("span", "values");
  values.append(...variables.map(valueLink));
  if (isTraffic(role) && variables.length === 0) values.append(element("span", "dim", "saved registers or a temporary"));
  row.append(element("span", "index dim", role && state.view.key !== "igc" ? "" : instruction),
             placeCell(placeOf(instruction)), element("span", "role", role), element("span", "code", code), values);
  return row;
}

// Enter goes through the values of the row in turn.
function pickInListing(row, clicked) {
  const variables = state.view.listing[row][3];
  const next = variables[variables.indexOf(state.chosen) + 1] ?? -1;
  choose(clicked === undefined ? next : Number(clicked) === state.chosen ? -1 : Number(clicked), false);
}

const listing = new RowList(byId("listing"), listingRow, (row) => goToRow(row), pickInListing);

let shownValues = [];

function valueRow(position) {
  const { number, bytes, note } = shownValues[position];
  const variable = state.view.variables[number];
  const row = element("div", "row");
  row.classList.toggle("spilled", variable.reason !== "");
  row.classList.toggle("chosen", number === state.chosen);
  row.append(Object.assign(element("span", "name", variable.name), { title: variable.name }), placeCell(variable.origin),
             element("span", "traffic", note ?? (variable.traffic > 0 ? rowCount(variable.traffic) : "")),
             element("span", "size dim", `${count(bytes)} B`));
  return row;
}

const valueList = new RowList(byId("variables"), valueRow, () => valueList.draw(), (position) => {
  const { number } = shownValues[position];
  choose(number === state.chosen ? -1 : number);
});

// `line 7` and `file.cl:7` ask for that line and no other.
function matchesFilter(variable, wanted) {
  const origin = variable.origin.toLowerCase();
  const line = wanted.match(/^(?:line\s*|(.*):)(\d+)$/);
  if (line) return origin.match(/[: ](\d+)$/)?.[1] === line[2] && origin.includes(line[1] ?? "");
  return `${variable.name.toLowerCase()} ${origin}`.includes(wanted);
}

function listValues() {
  const { variables } = state.view;
  const wanted = byId("filter").value.trim().toLowerCase();
  const all = state.liveOnly ? [...liveAt(state.cursor)].map(([number, live]) => ({ number, ...live }))
                             : variables.map(({ bytes }, number) => ({ number, bytes }));
  const traffic = ({ number }) => (state.liveOnly ? 0 : variables[number].traffic);
  shownValues = all.filter(({ number }) => matchesFilter(variables[number], wanted))
    .sort((a, b) => traffic(b) - traffic(a) || b.bytes - a.bytes);
  const below = peaksBelow(state.cursor).at(-1);
  byId("variables-title").textContent = !state.liveOnly ? "Values, by traffic and size"
    : `Live at ${placeOf(state.cursor)}${below === undefined ? "" : `, and at ${placeOf(below)} in its subroutine`}: ` +
      `${state.view.pressure[state.cursor]} GRFs`;
  byId("no-values").hidden = shownValues.length > 0;
  byId("no-values").textContent = wanted ? `No ${state.liveOnly ? "live " : ""}value matches “${wanted}”.` : "No value is live here.";
  byId("all-values").hidden = !state.liveOnly;
  valueList.setLength(shownValues.length);
}
