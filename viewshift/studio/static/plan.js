// The floor plan, with the camera and the path on it.

import { $ } from "./page.js";

export class PlanView {
  constructor(view, goTo) {
    this.view = view;
    $("plan").onclick = (event) => {
      if (!this.plan) return;
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform($("plan").getScreenCTM().inverse());
      const { side, middle, cell } = this.plan;
      goTo(middle[0] + (side / 2 - y) * cell, middle[1] + (side / 2 - x) * cell);
    };
  }

  show(plan) {
    this.plan = plan;
    const side = plan?.side ?? 900;
    $("plan").setAttribute("viewBox", `0 0 ${side} ${side}`);
    for (const child of $("plan").children) child.toggleAttribute("hidden", (child.id === "no-plan") === Boolean(plan));
    if (plan) $("drawing").setAttribute("href", `data:image/svg+xml,${encodeURIComponent(plan.svg)}`);
  }

  pixel(move) {
    const { x, y } = this.view.place(move);
    const { side, middle, cell } = this.plan;
    return [side / 2 - (y - middle[1]) / cell, side / 2 - (x - middle[0]) / cell];
  }

  look(move) {
    if (!this.plan) return;
    const [[x, y], [x0, y0], [x1, y1]] = [move, { ...move, forward: 0 }, { ...move, forward: 1 }].map((one) => this.pixel(one));
    const degrees = (Math.atan2(x1 - x0, y0 - y1) * 180) / Math.PI + move.yaw;
    const half = 55 / this.view.frame.lens[0];
    $("cone").setAttribute("d", `M0 0L${-half} -110H${half}Z`);
    $("viewer").setAttribute("transform", `translate(${x} ${y}) rotate(${degrees})`);
  }

  route(moves, keys) {
    if (!this.plan) return;
    $("route").setAttribute("points", moves.map((move) => this.pixel(move)).join(" "));
    $("stops").replaceChildren(
      ...keys.map((key) => {
        const dot = document.createElementNS($("plan").namespaceURI, "circle");
        [dot.cx.baseVal.value, dot.cy.baseVal.value, dot.r.baseVal.value] = [...this.pixel(key), 11];
        return dot;
      }),
    );
  }
}
