// The report's stories and pairs, from catalog.py, and the verdicts that this browser holds on them.
"use strict";

const ROOT = document.body.dataset.root;

/** A scene and a sentence. `confidence` is null unless the warehouse links them. */
class Pair {
  constructor(story, scene, sentence, confidence = null, gold = 0, imported = null, time = "") {
    Object.assign(this, { story, scene, sentence, confidence, gold: !!gold, imported, time });
  }

  /** "yes", "no" or null: this browser's verdict, or else the warehouse's. */
  get verdict() {
    return verdicts.given(this) ?? this.imported;
  }

  get predicted() {
    return this.confidence !== null;
  }

  get linked() {
    return this.verdict ? this.verdict === "yes" : this.predicted;
  }

  /** Whether there is anything to say of this pair. */
  get listed() {
    return this.predicted || this.gold || this.verdict !== null;
  }

  get disagrees() {
    return this.story.hasGold && this.predicted !== this.gold;
  }
}

class Story {
  constructor(entry) {
    Object.assign(this, entry);
    this.pairs = entry.pairs.map((values) => new Pair(this, ...values));
  }

  pair(scene, sentence) {
    const known = this.pairs.find((pair) => pair.scene === scene && pair.sentence === sentence);
    return known ?? this.pairs[this.pairs.push(new Pair(this, scene, sentence)) - 1];
  }

  keysOf({ scene, sentence }) {
    return [this.key, this.sceneKeys.split(" ")[scene], this.sentenceKeys.split(" ")[sentence]];
  }

  /** The pair with these texts, if the story still has both. */
  pairWith(sceneKey, sentenceKey) {
    const scene = this.sceneKeys.split(" ").indexOf(sceneKey);
    const sentence = this.sentenceKeys.split(" ").indexOf(sentenceKey);
    return scene < 0 || sentence < 0 ? null : this.pair(scene, sentence);
  }
}

const stories = new Map(CATALOG.stories.map((entry) => [entry.key, new Story(entry)]));

/** Edits on their way to storage.html. Leaving a page drops its messages, so the next sends them. */
class Outbox {
  edits = [];

  constructor(key) {
    this.key = key;
    this.#attempt(() => (this.edits = JSON.parse(sessionStorage.getItem(key) ?? "[]")));
  }

  push(edit) {
    this.#keep([...this.edits, edit]);
  }

  shift() {
    this.#keep(this.edits.slice(1));
  }

  #keep(edits) {
    this.edits = edits;
    this.#attempt(() => sessionStorage.setItem(this.key, JSON.stringify(edits)));
  }

  #attempt(work) {
    try {
      work();
    } catch {
      // A browser that bars storage bars storage.html too, which tells the reader.
    }
  }
}

/**
 * A log of verdicts. A pair's last entry counts, and undoing removes it. An entry notes what the
 * warehouse said at the time, and gives way once an import has changed that.
 *
 * Sends "change", and "failure" if the browser will not store the log.
 */
class Verdicts extends EventTarget {
  #log = []; // { time, pair, keys, verdict, imported }, oldest first; `pair` is null if it is gone
  #latest = new Map();
  #frame = document.createElement("iframe");
  #outbox = new Outbox(`narrspark:${CATALOG.warehouse}`);

  constructor() {
    super();
    this.ready = new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    addEventListener("message", ({ source, data }) => {
      if (source !== this.#frame.contentWindow) return;
      if (data.handled) return this.#outbox.shift();
      if (data.failure) this.dispatchEvent(new CustomEvent("failure", { detail: data.failure }));
      else this.#load([...new Map([...data.entries, ...this.#outbox.edits])].filter(([, entry]) => entry));
      this.#replay();
    });
    const inherited = [...this.#outbox.edits];
    this.ready.then(() => inherited.forEach((edit) => this.#frame.contentWindow.postMessage(edit, "*")));
    Object.assign(this.#frame, { hidden: true, src: `${ROOT}assets/storage.html#${CATALOG.warehouse}` });
    // By then every script of the page listens.
    addEventListener("DOMContentLoaded", () => document.body.append(this.#frame));
  }

  given(pair) {
    const entry = this.#latest.get(pair);
    return entry?.imported === pair.imported ? entry.verdict : null;
  }

  /** The pairs whose verdicts the warehouse lacks. */
  get pending() {
    return [...this.#latest.keys()].filter((pair) => pair.verdict !== pair.imported);
  }

  /** How many verdicts were given on a text that the report no longer holds. */
  get lapsed() {
    const gone = this.#log.filter((entry) => !entry.pair);
    return [...new Map(gone.map((entry) => [`${entry.keys}`, entry.verdict])).values()].filter(Boolean).length;
  }

  /** A null `verdict` withdraws the last one. */
  give(pair, verdict) {
    if (verdict === this.given(pair)) return;
    const time = Math.max(Date.now(), (this.#log.at(-1)?.time ?? 0) + 1);
    const [keys, imported] = [pair.story.keysOf(pair), pair.imported];
    this.#log.push({ time, pair, keys, verdict, imported });
    this.#store(time, [verdict, imported, ...keys]);
  }

  /** The entry to undo next: the last in `story`, or in any. */
  last(story) {
    return this.#log.findLast((entry) => {
      const counts = this.#latest.get(entry.pair) === entry && entry.imported === entry.pair.imported;
      return counts && (!story || entry.pair.story === story);
    });
  }

  undo(entry) {
    this.#log.splice(this.#log.lastIndexOf(entry), 1);
    this.#store(entry.time, null);
  }

  #store(time, entry) {
    this.#outbox.push([time, entry]);
    this.#frame.contentWindow.postMessage([time, entry], "*");
    this.#replay();
  }

  #load(entries) {
    this.#log = entries.map(([time, [verdict, imported, ...keys]]) => {
      const pair = stories.get(keys[0])?.pairWith(keys[1], keys[2]) ?? null;
      return { time, pair, keys, verdict, imported };
    });
    this.#log.sort((a, b) => a.time - b.time);
  }

  #replay() {
    this.#latest.clear();
    for (const entry of this.#log) if (entry.pair) this.#latest.set(entry.pair, entry);
    this.dispatchEvent(new Event("change"));
  }
}

const verdicts = new Verdicts();
