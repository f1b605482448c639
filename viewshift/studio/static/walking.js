// Mouse and keys in the 3D view: looking, walking, circling, and dragging furniture.

import * as THREE from "./three.min.js";

export const HOME = Object.freeze({ right: 0, up: 0, forward: 0, yaw: 0, pitch: 0, roll: 0 });
const RADIANS = Math.PI / 180;
const METRES_A_SECOND = 1.4, DEGREES_A_SECOND = 70, DEGREES_A_PIXEL = 0.15;
const ELBOW_ROOM = 0.15, CLICK_PIXELS = 4, LONGEST_DRAG = 30;
// Right, up, forward and yaw, by the key's place on the keyboard.
const KEYS = {
  KeyW: [0, 0, 1, 0], KeyS: [0, 0, -1, 0], KeyA: [-1, 0, 0, 0], KeyD: [1, 0, 0, 0],
  KeyQ: [0, -1, 0, 0], KeyE: [0, 1, 0, 0],
  ArrowUp: [0, 0, 1, 0], ArrowDown: [0, 0, -1, 0], ArrowLeft: [0, 0, 0, -1], ArrowRight: [0, 0, 0, 1],
};

/** As `--path` spells it, to the millimetre. */
export function spelt(move) {
  const terms = Object.entries(move).map(([name, value]) => {
    const isLength = ["right", "up", "forward"].includes(name);
    const rounded = Number(value.toFixed(isLength ? 3 : 2));
    return rounded ? `${name}=${rounded}${isLength ? "m" : ""}` : "";
  });
  return terms.filter(Boolean).join(" ") || "yaw=0";
}

export const isTyping = (event) => event.target.closest("input:not([type=range]), select, dialog");

/** `app` has the `move`, the `selected` object, and what to do with them. */
export class Walker {
  constructor(view, app) {
    Object.assign(this, { view, app, held: new Set() });
    const canvas = view.canvas;
    canvas.onpointerdown = (event) => this.grab(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => (event.preventDefault(), this.step(0, 0, -Math.sign(event.deltaY) * 0.15, 0));
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  press(event) {
    const isSlider = event.target.type === "range" && event.code.startsWith("Arrow");
    if (!KEYS[event.code] || isTyping(event) || isSlider || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (this.held.has(event.code)) return;
    this.held.add(event.code);
    // A tap that ends before the next frame still takes a step.
    this.advance([event.code], 0.04);
    let last = performance.now();
    const walk = (now) => {
      this.walking = this.held.size && requestAnimationFrame(walk);
      if (this.walking) this.advance(this.held, Math.min(Math.max(now - last, 0) / 1000, 0.2));
      last = now;
    };
    this.walking ||= requestAnimationFrame(walk);
  }

  advance(codes, seconds) {
    const metres = seconds * Math.max(METRES_A_SECOND, this.view.scene?.unit / 4);
    const [right, up, forward, yaw] = [0, 1, 2, 3].map((axis) => [...codes].reduce((sum, code) => sum + KEYS[code][axis], 0));
    this.step(right * metres, up * metres, forward * metres, yaw * seconds * DEGREES_A_SECOND);
  }

  /** In the viewer's own directions. At a wall, it slides along it. */
  step(right, up, forward, yaw) {
    if (!this.view.scene) return;
    const move = this.app.move;
    const [sin, cos] = [Math.sin(move.yaw * RADIANS), Math.cos(move.yaw * RADIANS)];
    const from = this.view.place(move);
    const to = this.view.place({
      right: move.right + cos * right + sin * forward,
      up: move.up + up,
      forward: move.forward + cos * forward - sin * right,
    });
    const tries = [[to.x, to.y], [to.x, from.y], [from.x, to.y]];
    const [x, y] = tries.find((xy) => this.isFree(...xy) || !this.isFree(from.x, from.y)) ?? [from.x, from.y];
    const z = Math.min(Math.max(to.z, ELBOW_ROOM), (this.view.scene.ceiling ?? Infinity) - ELBOW_ROOM);
    this.app.go({ ...move, ...this.view.moveTo([x, y, up ? z : from.z]), yaw: move.yaw + yaw });
  }

  isFree(x, y) {
    const outline = this.view.scene.outline;
    const isInside = (px, py) =>
      outline.filter(([ax, ay], at) => {
        const [bx, by] = outline.at(at - 1);
        return ay > py !== by > py && px < ax + ((py - ay) / (by - ay)) * (bx - ax);
      }).length % 2;
    const around = [[1, 0], [-1, 0], [0, 1], [0, -1]];
    return !outline.length || around.every(([dx, dy]) => isInside(x + dx * ELBOW_ROOM, y + dy * ELBOW_ROOM));
  }

  grab(down) {
    if (!this.view.scene) return;
    const { view, app } = this;
    const hit = view.hit(down);
    const object = hit?.part.centre ? hit.part : null;
    const carries = down.button === 0 && object && object === app.selected;
    const gesture = carries ? this.carrying(hit) : down.button === 0 ? this.looking() : this.circling();
    let moved = false;
    view.canvas.setPointerCapture(down.pointerId);
    view.canvas.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if ((moved ||= Math.hypot(dx, dy) > CLICK_PIXELS)) gesture.drag(dx, dy, event);
    };
    view.canvas.onlostpointercapture = () => {
      view.canvas.onpointermove = null;
      if (moved) gesture.drop?.();
      else if (down.button === 0) app.select(object?.id);
    };
  }

  looking() {
    const [start, tilt] = [this.app.move, this.view.scene.tilt[0]];
    return {
      drag: (dx, dy) => {
        const pitch = Math.min(Math.max(start.pitch + dy * DEGREES_A_PIXEL, -85 - tilt), 85 - tilt);
        this.app.go({ ...this.app.move, yaw: start.yaw - dx * DEGREES_A_PIXEL, pitch });
      },
    };
  }

  /** Around the selection, or else around whatever is in the middle of the view. */
  circling() {
    const { view, app } = this;
    const start = app.move;
    const pivot = view.moveTo(app.selected?.centre ?? view.hit()?.point ?? view.place(start));
    const [x, z] = [start.right - pivot.right, start.forward - pivot.forward];
    return {
      drag: (dx) => {
        const degrees = 2 * dx * DEGREES_A_PIXEL;
        const [sin, cos] = [Math.sin(degrees * RADIANS), Math.cos(degrees * RADIANS)];
        const swung = { right: pivot.right + cos * x + sin * z, forward: pivot.forward + cos * z - sin * x };
        const move = { ...start, ...swung, yaw: start.yaw + degrees };
        if (this.isFree(...view.place(move))) app.go(move);
      },
    };
  }

  carrying({ part, point }) {
    const plane = this.view.planeOf(part, point);
    const shift = new THREE.Vector3();
    return {
      drag: (dx, dy, event) => {
        const under = this.view.ray(event).ray.intersectPlane(plane, new THREE.Vector3());
        if (under) this.view.select(part, shift.subVectors(under, point).clampLength(0, LONGEST_DRAG));
      },
      drop: () => this.app.edit({ action: "move", id: part.id, shift: [...shift] }),
    };
  }
}
