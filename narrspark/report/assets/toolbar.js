// What every page has: the counts in its toolbar, the download, and keys.
"use strict";

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** What each key does. A page adds its own, with letters in lower case. */
const KEYS = { d: () => byId("download").click() };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Lower case without accents, so that "amelie" finds "Amélie". */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
}

function notify(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
}

/** What `narrspark import WAREHOUSE corrections` reads. The byte-order mark is for Excel. */
function correctionsCsv(pairs) {
  const withEpisodes = pairs.some((pair) => "series_id" in pair.story.ids);
  const ids = withEpisodes ? ["movie_id", "series_id", "episode_id"] : ["movie_id"];
  const rows = pairs.map((pair) => [...ids.map((id) => pair.story.ids[id] ?? ""), pair.scene, pair.sentence, pair.verdict]);
  const cell = (value) => (/[",;\t\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const header = [...ids, "scene_index", "sentence_index", "verdict"];
  return `\ufeff${[header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

byId("download").addEventListener("click", () => {
  const file = new Blob([correctionsCsv(verdicts.pending)], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
  if (verdicts.lapsed) {
    notify(`The file leaves out ${counted(verdicts.lapsed, "verdict")} on text that has since changed.`);
  }
});

verdicts.addEventListener("change", () => {
  let unsettled = 0;
  for (const story of stories.values()) {
    for (const pair of story.pairs) unsettled += pair.predicted && !pair.verdict;
  }
  const pending = verdicts.pending.length;
  byId("unsettled").textContent = unsettled.toLocaleString("en");
  byId("pending").textContent = counted(pending, "verdict");
  byId("download").disabled = !pending;
});

verdicts.addEventListener("failure", ({ detail }) => {
  notify(`This browser cannot store verdicts (${detail}). Download them before you leave this page.`);
});

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key?.length === 1 ? event.key.toLowerCase() : event.key];
  const typing = event.target.matches("input[type=search], video");
  if (!action || typing || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.shiftKey && event.key.length > 1) return;
  event.preventDefault();
  // A key held down must not settle links that nobody saw.
  if (!(event.repeat && /^[ynud]$/i.test(event.key))) action();
});
