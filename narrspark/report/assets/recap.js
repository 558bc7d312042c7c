// Plays a recap's clips, one after another, from the episodes' own videos.
"use strict";

const video = document.querySelector("video");
const clips = [...document.querySelectorAll("[data-video]")];
let playing = null;

function highlight(clip) {
  for (const old of document.querySelectorAll(".current")) old.classList.remove("current");
  if (!clip) return;
  clip.classList.add("current");
  document.querySelector(`.track [href="#${clip.id}"]`).classList.add("current");
}

function cue(clip) {
  if (video.getAttribute("src") !== clip.dataset.video || video.error) video.src = clip.dataset.video;
  video.currentTime = Number(clip.dataset.start);
}

function play(clip) {
  playing = clip ?? null;
  highlight(clip);
  byId("playing").value = clip ? `Clip ${clip.querySelector("b").textContent}` : "";
  if (!clip) return video.pause();
  cue(clip);
  // A file that cannot be played is reported by its error event.
  video.play().catch(() => {});
}

function playNext() {
  if (playing) play(clips[clips.indexOf(playing) + 1]);
}

function endClipOnTime() {
  if (playing && !video.paused && !video.seeking && video.currentTime >= Number(playing.dataset.end)) playNext();
}

/** timeupdate comes only four times a second, which would let the next line start. */
function watchFrames() {
  endClipOnTime();
  if (!video.paused) requestAnimationFrame(watchFrames);
}

if (video && clips.length) {
  video.addEventListener("play", () => {
    if (!playing) play(clips[0]);
    watchFrames();
  });
  video.addEventListener("timeupdate", endClipOnTime);
  video.addEventListener("ended", playNext);
  video.addEventListener("error", () => {
    const name = video.getAttribute("src").split("/").at(-1).replace(/(%\w\w)+/g, decodeURIComponent);
    notify(`This browser cannot play ${name}, or it has moved. narrspark export video cuts an MP4 from any format.`);
    playNext();
  });
  byId("play").addEventListener("click", () => play(clips[0]));
  for (const clip of clips) clip.querySelector("button").addEventListener("click", () => play(clip));
  cue(clips[0]);
} else if (video) {
  video.hidden = byId("play").disabled = true;
  byId("playing").value = "No clip has both a time and a video.";
}

document.querySelector(".timeline")?.addEventListener("click", ({ target }) => {
  const clip = byId(target.closest("a")?.hash.slice(1));
  if (clips.includes(clip)) play(clip);
  else highlight(clip);
});

/** Lifts a clip's number above its neighbours' where they would overlap. */
function stackNumbers(track) {
  const rowEnds = [];
  for (const number of track.querySelectorAll("span")) {
    const { left, right } = number.getBoundingClientRect();
    const free = rowEnds.findIndex((end) => end <= left);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = right;
    number.style.setProperty("--row", row);
  }
  track.style.setProperty("--rows", rowEnds.length);
}

const stackAll = () => document.querySelectorAll(".track").forEach(stackNumbers);
addEventListener("resize", stackAll);
stackAll();
