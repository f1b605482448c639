// The path: its text, its keyframes, and playing it. The server works out each frame's camera.

import { $, make } from "./page.js";
import { HOME, spelt } from "./walking.js";

export class Timeline {
  /** `changed` is called when the path's text has changed, and `go` with a move and its frame. */
  constructor(changed, go) {
    Object.assign(this, { changed, go, keys: [], moves: [], rate: 16 });
    $("path").onchange = () => this.write($("path").value);
    $("scrub").oninput = () => (this.pause(), this.seek($("scrub").valueAsNumber));
    $("play").onclick = () => (this.playing ? this.pause() : this.play());
  }

  write(text, keys = []) {
    this.pause();
    this.keys = keys;
    $("path").value = text;
    $("keys").replaceChildren(
      ...keys.map((key, at) =>
        make(
          "span",
          {},
          make("button", { onclick: () => this.go(key), title: spelt(key), ariaLabel: `Keyframe ${at + 1}` }, at + 1),
          make("button", { onclick: () => this.use(keys.toSpliced(at, 1)), ariaLabel: `Remove keyframe ${at + 1}` }, "×"),
        ),
      ),
    );
    this.changed();
  }

  use(keys) {
    this.write(keys.map(spelt).join("; ") || "dolly", keys);
  }

  show(rows) {
    this.moves = rows.map((row) => Object.fromEntries(Object.keys(HOME).map((name, at) => [name, row[at]])));
    $("scrub").max = Math.max(rows.length - 1, 0);
    this.tell();
  }

  tell() {
    const seconds = (frames) => (frames / this.rate).toFixed(1);
    $("time").value = `${seconds($("scrub").valueAsNumber)} / ${seconds($("scrub").max)} s`;
  }

  seek(frame) {
    $("scrub").value = frame;
    this.tell();
    if (this.moves[frame]) this.go(this.moves[frame], frame);
  }

  play() {
    const first = $("scrub").value === $("scrub").max ? 0 : $("scrub").valueAsNumber;
    const start = performance.now();
    const advance = () => {
      const frame = first + Math.floor(((performance.now() - start) / 1000) * this.rate);
      this.playing = requestAnimationFrame(advance);
      this.seek(Math.min(frame, this.moves.length - 1));
      if (frame >= this.moves.length - 1) this.pause();
    };
    $("play").textContent = "Pause";
    advance();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
    $("play").textContent = "Play";
  }
}
