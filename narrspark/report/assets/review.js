// What the queue and a story's page share: the bar of verdicts, and how a pair is shown.
"use strict";

const CONTEXT_ABOVE = 72; // pixels left above evidence that lies deep in a scene

const barButton = (key) => document.querySelector(`#bar [data-key="${key}"]`);
const pairName = ({ sentence, scene }) => `Sentence ${sentence} and scene ${scene}`;
const evidenceFor = (sentence, within) => [...within.querySelectorAll(`mark[data-sentences~="${sentence}"]`)];
const isSelecting = () => !getSelection().isCollapsed;

function verdictName(pair) {
  if (pair.verdict === "no") return "rejected";
  return pair.predicted ? "accepted" : "added";
}

/** A pair's time, its place in the gold, its confidence and its verdict. */
function badges(pair) {
  const made = element("span", { className: "badges" });
  const tag = (className, text) => made.append(element("span", { className: `tag ${className}` }, text), " ");
  if (pair.time) tag("", pair.time);
  if (pair.gold) tag("gold", pair.predicted ? "gold" : "gold, missed");
  else if (pair.disagrees) tag("", "not gold");
  if (pair.predicted && !pair.imported) {
    const meter = element("meter", { value: pair.confidence, ariaLabel: "Confidence" });
    made.append(element("span", { title: "The chance that the link is right" }, meter, `${Math.round(100 * pair.confidence)}%`), " ");
  }
  if (pair.verdict) tag(pair.verdict, verdictName(pair) + (pair.verdict === pair.imported ? ", imported" : ""));
  return made;
}

/** Scrolls the list that holds `scene` to it, or to a sentence's evidence deep inside it. */
function revealEvidence(scene, sentence) {
  const list = scene.closest(".scroller");
  list.scrollTop = scene.offsetTop;
  const marks = evidenceFor(sentence, scene);
  if (!marks.length) return;
  const box = (part) => part.getBoundingClientRect();
  const overhang = box(marks.at(-1)).bottom - box(list).bottom + 16;
  if (overhang <= 0) return;
  // The speaker's name stays in sight too, unless the evidence starts far into a speech.
  const top = Math.max(box(marks[0].closest("p")).top, box(marks[0]).top - 24);
  const furthest = top - box(scene.querySelector("header")).bottom - 4;
  list.scrollTop += Math.min(furthest, Math.max(overhang, furthest - CONTEXT_ABOVE));
}

/**
 * Wires the bar and its keys to a page, and returns the function that brings the bar up to date.
 *
 * The page gives its `current()` pair, can `step(by)` through pairs and `go(pair)` to one, moves on
 * in `settled()`, and has a `hint()` for when no pair is current. Undo keeps to its `story`, if any.
 */
function startReview(page) {
  const say = (text) => (byId("done").textContent = text);

  function settle(verdict) {
    const pair = page.current();
    if (!pair || (verdict === "no" && !pair.listed)) return;
    verdicts.give(pair, verdict);
    say(`${pairName(pair)}${page.story ? "" : ` of ${pair.story.title}`}: ${pair.verdict ? verdictName(pair) : "no verdict"}`);
    if (verdict) page.settled();
  }

  function undo() {
    const entry = verdicts.last(page.story);
    if (!entry) return;
    verdicts.undo(entry);
    page.go(entry.pair);
    say(`Undone: ${pairName(entry.pair).toLowerCase()}${page.story ? "" : ` of ${entry.pair.story.title}`}`);
  }

  Object.assign(KEYS, {
    y: () => settle("yes"),
    n: () => settle("no"),
    x: () => settle(null),
    u: undo,
    j: () => page.step(1),
    k: () => page.step(-1),
  });
  for (const button of byId("bar").querySelectorAll("button")) {
    button.addEventListener("click", () => KEYS[button.dataset.key]());
  }

  return () => {
    const pair = page.current();
    const note = element("span", { className: "note" }, pair ? "not linked" : page.hint());
    byId("pair").replaceChildren(...(pair ? [element("b", {}, pairName(pair)), " ", pair.listed ? badges(pair) : note] : [note]));
    barButton("y").firstChild.textContent = pair && !pair.predicted ? "Link" : "Accept";
    barButton("y").disabled = !pair;
    barButton("n").disabled = !pair?.listed;
    barButton("u").disabled = !verdicts.last(page.story);
  };
}
