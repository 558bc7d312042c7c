// Sorts and filters the index's tables.
"use strict";

const filter = document.getElementById("filter");
const troubled = document.getElementById("troubled");
const rows = [...document.querySelectorAll("tbody tr")];
const texts = new Map(rows.map((row) => [row, fold(row.textContent)]));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

/** Lower case without accents, so that "amelie" finds "Amélie". */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
}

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
  document.getElementById("shown").value = shown < rows.length ? `${shown} of ${rows.length}` : "";
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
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

for (const header of document.querySelectorAll("thead th")) {
  header.addEventListener("click", () => sortBy(header));
}
if (rows.length) {
  filter.addEventListener("input", applyFilters);
  troubled.addEventListener("change", applyFilters);
  // Going back to the page restores the fields' values, and fires no input event.
  addEventListener("pageshow", applyFilters);
}
