// Sorts and filters the index's tables.
"use strict";

const filter = byId("filter");
const troubled = byId("troubled");
const rows = [...document.querySelectorAll("tbody tr")];
const texts = new Map(rows.map((row) => [row, fold(`${row.closest("section").firstElementChild.textContent} ${row.textContent}`)]));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function applyFilters() {
  const words = fold(filter.value).split(/\s+/);
  for (const row of rows) {
    const matches = words.every((word) => texts.get(row).includes(word));
    row.hidden = !matches || (troubled.checked && !("troubled" in row.dataset));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.querySelector("tbody tr:not([hidden])");
  }
  const shown = rows.filter((row) => !row.hidden).length;
  byId("shown").value = shown < rows.length ? `${shown} of ${rows.length}` : "";
}

function sortBy(header, sign) {
  const body = header.closest("table").tBodies[0];
  const compare = header.classList.contains("number") ? (a, b) => a - b : collator.compare;
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: cell.dataset.sort ?? cell.textContent.trim() };
  });
  // Empty cells go last in either direction.
  keyed.sort((a, b) => !a.key - !b.key || sign * compare(a.key, b.key));
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

// Each table's order is kept in the history, for Back and for a reload.
for (const header of document.querySelectorAll("thead th")) {
  const table = header.closest("section").id;
  const [column, sign] = history.state?.[table] ?? [];
  if (column === header.cellIndex) sortBy(header, sign);
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    sortBy(header, sign);
    history.replaceState({ ...history.state, [table]: [header.cellIndex, sign] }, "");
  });
}
// Following a link within the page would start a new entry in the history, without the order.
document.querySelector(".tabs")?.addEventListener("click", (event) => {
  event.preventDefault();
  byId(event.target.hash?.slice(1))?.scrollIntoView();
});
if (rows.length) {
  filter.addEventListener("input", applyFilters);
  troubled.addEventListener("change", applyFilters);
  // Going back to the page restores the fields' values, and fires no input event.
  addEventListener("pageshow", applyFilters);
}
