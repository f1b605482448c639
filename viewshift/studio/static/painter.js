// Painting a map. It is kept as class ids, so no edge is ever a blend of two colours.

import { $, make, pack, swatch, unpack } from "./page.js";

const UNDO_STEPS = 50;
const FIRST = "sofa, armchair, bed, table, chair, cabinet, windowpane, door, painting, lamp, plant, rug, wall, floor, ceiling";

export function setUpPainter({ names, palette }, openMap, build) {
  const canvas = $("map");
  const { width, height } = canvas;
  const scratch = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  const history = [];
  let ids = emptyRoom();
  let chosen = names.indexOf("sofa");

  /** A copy of `under`, with a class wherever `trace` draws. */
  function stamped(under, classId, trace) {
    scratch.clearRect(0, 0, width, height);
    scratch.beginPath();
    trace(scratch);
    const { data } = scratch.getImageData(0, 0, width, height);
    return under.map((id, at) => (data[4 * at + 3] > 127 ? classId : id));
  }

  function polygon(points) {
    return (pen) => (points.forEach((point) => pen.lineTo(...point)), pen.fill());
  }

  function emptyRoom() {
    const scaled = (points) => polygon(points.map(([x, y]) => [x * width, y * height]));
    const walls = new Uint8Array(width * height).fill(names.indexOf("wall"));
    const floor = stamped(walls, names.indexOf("floor"), scaled([[0, 1], [0, 0.95], [0.24, 0.69], [0.76, 0.69], [1, 0.95], [1, 1]]));
    return stamped(floor, names.indexOf("ceiling"), scaled([[0.1, 0], [0.24, 0.17], [0.76, 0.17], [0.9, 0]]));
  }

  function show(next) {
    ids = next;
    const image = new ImageData(width, height);
    image.data.fill(255);
    ids.forEach((id, at) => image.data.set(palette[id], 4 * at));
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  function change(next) {
    if (history.push(ids) > UNDO_STEPS) history.shift();
    show(next);
  }

  const tools = {
    box: ([[x, y], ...rest]) => (pen) => rest.length && pen.fillRect(x, y, rest.at(-1)[0] - x, rest.at(-1)[1] - y),
    lasso: polygon,
    brush: (points) => (pen) => {
      Object.assign(pen, { lineWidth: 2 * $("brush").value, lineCap: "round", lineJoin: "round" });
      [points[0], ...points].forEach((point) => pen.lineTo(...point));
      pen.stroke();
    },
  };

  canvas.onpointerdown = (down) => {
    const [under, points] = [ids, []];
    change(ids);
    canvas.setPointerCapture(down.pointerId);
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
    canvas.onpointermove = (event) => {
      points.push([event.offsetX, event.offsetY].map((pixels) => (pixels * width) / canvas.clientWidth));
      show(stamped(under, chosen, tools[$("tool").value](points)));
    };
    canvas.onpointermove(down);
  };

  function list() {
    const wanted = $("search").value.trim().toLowerCase();
    const found = [...new Set([...FIRST.split(", "), ...names.toSorted()])].filter((name) => name.includes(wanted));
    $("swatches").replaceChildren(
      ...found.map((name) => {
        const id = names.indexOf(name);
        const onclick = () => ((chosen = id), list());
        return make("li", {}, make("button", { onclick, ariaPressed: id === chosen }, swatch(palette[id]), name));
      }),
    );
  }

  $("search").oninput = list;
  $("search").onkeydown = (event) => event.key === "Enter" && $("swatches").querySelector("button")?.click();
  $("unpaint").onclick = () => show(history.pop() ?? ids);
  $("clear").onclick = () => change(new Uint8Array(width * height));
  $("bare").onclick = () => change(emptyRoom());
  $("copy").onclick = () => {
    const sight = openMap();
    if (!sight) return;
    // Its middle, so that a map of another form is cut and not stretched.
    const [layout, scale] = [unpack(sight.layout, Uint8Array), Math.min(sight.width / width, sight.height / height)];
    const from = (pixel, side, own) => Math.floor(own / 2 + (pixel + 0.5 - side / 2) * scale);
    change(ids.map((_, at) => layout[from(Math.floor(at / width), height, sight.height) * sight.width + from(at % width, width, sight.width)]));
  };
  $("build").onclick = async () => {
    $("painter").close();
    build({ painting: { width, ids: await pack(new Blob([ids])) } });
  };
  $("show-paint").onclick = () => (list(), show(ids), $("painter").showModal());
}
