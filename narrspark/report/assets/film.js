// Choosing a sentence or a scene. The choice is kept in the URL's fragment, to be shared.
"use strict";

const CONTEXT_ABOVE = 96; // pixels left above evidence that lies deep in a scene
const summary = document.querySelector("#summary > ol");
const script = document.querySelector("#script > ol");
let chosen = null;

const buttonOf = (item) => item.firstElementChild;
const itemAt = (fragment) => document.getElementById(fragment.slice(1))?.closest(".item");
const scrolls = (list) => list.scrollHeight > list.clientHeight;

function linkedTo(item) {
  return [...item.querySelectorAll("[data-linked] a")].map((link) => itemAt(link.hash));
}

function evidenceOf(item) {
  const [kind, index] = item.id.split("-");
  return kind === "scene"
    ? [...item.querySelectorAll("mark")]
    : [...script.querySelectorAll(`mark[data-sentences~="${index}"]`)];
}

/** Each list is one stop for Tab; the arrow keys move within it. */
function makeTabStop(item) {
  item.parentElement.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  buttonOf(item).tabIndex = 0;
}

/** Scrolls a pane, never the page, to an item and to its evidence if that is out of sight. */
function reveal(item, evidence) {
  const list = item.parentElement;
  if (!scrolls(list)) return;
  const deep = item.contains(evidence) && evidence.offsetTop - item.offsetTop > list.clientHeight / 2;
  list.scrollTop = deep ? evidence.offsetTop - CONTEXT_ABOVE : item.offsetTop;
}

function clear() {
  for (const element of document.querySelectorAll(".chosen, .related, .lit")) {
    element.classList.remove("chosen", "related", "lit");
  }
  if (chosen) buttonOf(chosen).setAttribute("aria-expanded", "false");
  chosen = null;
}

function choose(item) {
  // The last choice folds away, which must not move this one from under the pointer.
  const top = item?.getBoundingClientRect().top;
  clear();
  history.replaceState(null, "", item ? `#${item.id}` : location.pathname);
  if (!item) return;
  chosen = item;
  item.classList.add("chosen");
  const scroller = scrolls(item.parentElement) ? item.parentElement : window;
  scroller.scrollBy(0, item.getBoundingClientRect().top - top);
  buttonOf(item).setAttribute("aria-expanded", "true");
  makeTabStop(item);

  const [kind, index] = item.id.split("-");
  const evidence = evidenceOf(item);
  const points = document.querySelectorAll(`circle[data-${kind}="${index}"]`);
  for (const element of [...evidence, ...points]) element.classList.add("lit");
  const related = linkedTo(item);
  for (const other of related) other.classList.add("related");
  if (related.length) {
    makeTabStop(related[0]);
    reveal(related[0], evidence[0]);
  }
}

function goTo(item) {
  if (!item) return;
  // Coming from a sentence, the reader wants its evidence, however long the scene.
  const evidence = item.querySelector("mark.lit");
  choose(item);
  buttonOf(item).focus({ preventScroll: true });
  const fits = item.offsetHeight < Math.min(item.parentElement.clientHeight, innerHeight);
  item.scrollIntoView({ block: fits ? "nearest" : "start" });
  if (evidence?.getBoundingClientRect().top > innerHeight * 0.75) {
    evidence.scrollIntoView({ block: "center" });
  }
}

function across(item, list) {
  if (item.parentElement === list) return null;
  return linkedTo(item)[0] ?? list.querySelector('[tabindex="0"]')?.parentElement;
}

const MOVES = {
  ArrowUp: (item) => item.previousElementSibling,
  ArrowDown: (item) => item.nextElementSibling,
  Home: (item) => item.parentElement.firstElementChild,
  End: (item) => item.parentElement.lastElementChild,
  ArrowLeft: (item) => across(item, summary),
  ArrowRight: (item) => across(item, script),
};

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const item = event.target.closest(".item");
  if (event.key === "Escape") {
    if (item) buttonOf(item).focus({ preventScroll: true });
    choose(null);
  } else if (item && event.key in MOVES) {
    event.preventDefault();
    goTo(MOVES[event.key](item));
  }
});

document.addEventListener("click", ({ target }) => {
  const item = target.closest(".item > button")?.parentElement;
  const point = target.closest("circle");
  if (item) {
    choose(item === chosen ? null : item);
  } else if (point) {
    goTo(itemAt(`#sentence-${point.dataset.sentence}`));
    const scene = itemAt(`#scene-${point.dataset.scene}`);
    reveal(scene, scene.querySelector("mark.lit"));
  }
});

for (const button of document.querySelectorAll(".item > button")) button.tabIndex = -1;
for (const item of document.querySelectorAll(".item:first-child")) makeTabStop(item);
addEventListener("hashchange", () => goTo(itemAt(location.hash)));
goTo(itemAt(location.hash));
