// The studio: what is open, where the camera is and what is selected, and the controls for them.

import { setUpOpener } from "./opener.js";
import { $, make, save, say, swatch } from "./page.js";
import { setUpPainter } from "./painter.js";
import { PlanView } from "./plan.js";
import { ask, inTurn, latest } from "./requests.js";
import { RoomView } from "./room.js";
import { Timeline } from "./timeline.js";
import { HOME, Walker, isTyping, spelt } from "./walking.js";

const TURN = 15, GROWTH = 1.1, USUAL_RATE = 16;
const FILES = { shot: "shot.zip", scene: "room.scene", glb: "room.glb" };

const constants = await (await fetch("constants")).json();
const complain = (error) => say(error.message, error.message !== "stopped");
const objects = () => app.scene.parts.filter((part) => part.centre);

const app = {
  scene: null,
  sight: null,
  move: HOME,
  /** The frame of the path that the camera is at, if it is at one. */
  frame: undefined,
  /** The last settings that the server could make a path of. */
  directed: {},
  selected: null,

  go(move, frame) {
    if (!this.scene) return;
    if (frame === undefined) timeline.pause();
    Object.assign(this, { move, frame });
    view.look(move);
    plan.look(move);
    const shown = (value, digits) => (Number(value.toFixed(digits)) + 0).toFixed(digits);
    $("position").value =
      `${shown(move.forward, 2)} m ahead, ${shown(move.right, 2)} m right, ${shown(view.place(move).z, 2)} m high · ` +
      `turned ${shown(move.yaw, 0)}°, tilted ${shown(move.pitch + this.scene.tilt[0], 0)}°`;
    showOutput();
  },

  select(id) {
    const one = (this.selected = objects().find((part) => part.id === id) ?? null);
    view.select(one);
    $("tools").hidden = !one;
    if (one) $("selected").textContent = constants.names[one.classId];
    if (one) $("selected").title = `${one.size.map((side) => side.toFixed(2)).join(" × ")} m`;
    for (const button of $("objects").querySelectorAll("button")) button.ariaPressed = Number(button.value) === one?.id;
    $("objects").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
  },

  edit(edit) {
    return change("Editing", { do: "edit", edit, camera: spelt(this.move) }).catch((error) => {
      this.select(this.selected?.id);
      complain(error);
    });
  },
};

const view = startView();
const walker = new Walker(view, app);
const timeline = new Timeline(() => showPath(), (move, frame) => app.go(move, frame));
const plan = new PlanView(view, (x, y) => {
  if (walker.isFree(x, y)) app.go({ ...app.move, ...view.moveTo([x, y, view.place(app.move).z]) });
});

function startView() {
  try {
    return new RoomView(constants);
  } catch (error) {
    Object.assign($("message"), { textContent: "this browser has no WebGL 2, which the studio needs", className: "wrong" });
    throw error;
  }
}

function change(label, action) {
  return inTurn(async () => {
    const reply = await ask(label, action);
    if (reply.scene) show(reply, action);
    return reply;
  });
}

function show({ scene, sight, note, has }, action) {
  const [before, was] = [new Set(app.scene?.parts.map((part) => part.id)), app.selected];
  Object.assign(app, { scene, sight: sight ?? app.sight });
  view.show(scene, app.sight);
  plan.show(scene.plan);
  listObjects();
  // Ids are used again by other inventions, so a selection outlives only edits and their undoing.
  const fresh = action.do === "edit" ? objects().find((part) => !before.has(part.id)) : null;
  const same = objects().find((part) => part.id === was?.id);
  const stays = action.do === "edit" || (!sight && same?.classId === was?.classId && same?.source !== "invented");
  app.select(fresh?.id ?? (stays ? was?.id : undefined));
  [$("undo").disabled, $("redo").disabled] = [!has.undo, !has.redo];
  if (!has.photo && $("style").value === "exemplar") $("style").value = "colours";
  say(note);
  if (sight) {
    app.directed = {};
    timeline.use([]);
    timeline.seek(0);
  }
  app.go(sight ? HOME : app.move);
  showPath();
}

function listObjects() {
  const rank = ({ source, size }) => size[0] * size[1] * size[2] - 1e12 * (source === "invented");
  const rows = objects().toSorted((a, b) => rank(b) - rank(a)).map(({ id, classId, source }) => {
    const words = [swatch(constants.colours[classId]), constants.names[classId], make("small", {}, source === "seen" ? "" : source)];
    return make("li", {}, make("button", { value: id, onclick: () => app.select(id) }, ...words));
  });
  $("objects").replaceChildren(...rows);
}

function pathSettings() {
  return { path: $("path").value, frames: $("frames").valueAsNumber || 1, generator: $("generator").value || null };
}

function styleSettings() {
  return { style: $("style").value, prompt: $("prompt").hidden ? null : $("prompt").value || null };
}

const showPath = latest(async (isOutdated) => {
  if (!app.scene) return;
  const settings = pathSettings();
  try {
    const reply = await ask("Planning the path", { do: "path", output: settings });
    if (isOutdated()) return;
    app.directed = settings;
    timeline.rate = constants.generators[settings.generator]?.rate ?? USUAL_RATE;
    timeline.show(reply.moves);
    view.fit(reply);
    $("size").value = reply.shape.toReversed().join(" × ");
    if (reply.note !== app.pathNote) say((app.pathNote = reply.note));
  } catch (error) {
    if (isOutdated()) return;
    app.directed = { generator: settings.generator, frames: constants.generators[settings.generator]?.frames };
    timeline.show([]);
    complain(error);
  }
  plan.route(timeline.moves, timeline.keys);
  const frame = timeline.moves[app.frame] ? app.frame : undefined;
  app.go(timeline.moves[frame] ?? app.move, frame);
});

const fetchOutput = latest(async (isOutdated) => {
  const output = { ...app.directed, ...styleSettings() };
  try {
    const picture = await ask("Drawing the output", { do: "picture", output, camera: app.frame ?? spelt(app.move) });
    URL.revokeObjectURL($("output").src);
    $("output").src = URL.createObjectURL(picture);
    await $("output").decode();
    $("output").classList.toggle("stale", isOutdated());
  } catch (error) {
    if (!isOutdated()) complain(error);
  }
});

function showOutput() {
  $("output").classList.add("stale");
  if (app.scene) fetchOutput();
}

function restyle(event) {
  const needsGenerator = ["depth", "edge"].includes($("style").value) && !$("generator").value;
  if (needsGenerator && event.target === $("style")) $("generator").value = "wan";
  else if (needsGenerator) $("style").value = "colours";
  if (needsGenerator || event.target === $("generator")) {
    $("frames").value = constants.generators[$("generator").value]?.frames ?? $("frames").value;
  }
  $("prompt").hidden = $("style").value !== "controlnet" && $("generator").value !== "cosmos";
  $("output").classList.add("stale");
  showPath();
}

async function download(what) {
  // After the edits that are on their way, but not in the way of later ones.
  await inTurn(() => {});
  const output = what === "shot" ? { ...pathSettings(), ...styleSettings() } : app.directed;
  ask(`Making ${FILES[what]}`, { do: "download", what, output }).then((file) => save(file, FILES[what]), complain);
}

const onSelected = (fields) => () => app.selected && app.edit({ id: app.selected.id, ...fields });
const filming = (verb) => () => timeline.write(`${verb} ${constants.names[app.selected.classId]} ${app.selected.id}`);
const clicks = {
  undo: () => change("Undoing", { do: "undo" }).catch(complain),
  redo: () => change("Redoing", { do: "redo" }).catch(complain),
  refurnish: () => change("Furnishing", { do: "refurnish" }).catch(complain),
  "turn-left": onSelected({ action: "turn", degrees: TURN }),
  "turn-right": onSelected({ action: "turn", degrees: -TURN }),
  smaller: onSelected({ action: "resize", scale: 1 / GROWTH }),
  larger: onSelected({ action: "resize", scale: GROWTH }),
  delete: onSelected({ action: "delete" }),
  circle: filming("orbit"),
  approach: filming("walk to"),
  reset: () => app.go(HOME),
  keyframe: () => timeline.use([...timeline.keys, app.move]),
  ...Object.fromEntries(Object.keys(FILES).map((what) => [`save-${what}`, () => download(what)])),
};
for (const [id, onclick] of Object.entries(clicks)) $(id).onclick = onclick;
for (const id of ["style", "generator", "prompt", "frames"]) $(id).onchange = restyle;

// A list that was chosen from with the mouse would keep the keys that walk.
for (const list of document.querySelectorAll("aside select, nav select")) {
  list.onpointerdown = () => list.addEventListener("change", () => $("room").focus(), { once: true });
}

$("swap").onsubmit = (event) => {
  event.preventDefault();
  onSelected({ action: event.submitter?.value ?? "replace", to: $("other-class").value })();
};
$("add").onsubmit = (event) => {
  event.preventDefault();
  const relation = $("relation").value;
  if (!app.scene || (relation !== "ahead" && !app.selected)) return say("select an object first", true);
  const place = relation === "ahead" ? {} : { [relation]: app.selected.id };
  app.edit({ action: "add", to: $("new-class").value, ...place });
};
addEventListener("keydown", (event) => {
  if (isTyping(event) || !app.scene) return;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return key === "z" && clicks[event.shiftKey ? "redo" : "undo"]();
  if (key === "escape") app.select();
  clicks[{ delete: "delete", backspace: "delete", k: "keyframe", home: "reset" }[key]]?.();
});

$("classes").append(...constants.names.slice(1).toSorted().map((name) => new Option(name)));
const open = (opening) => change("Building the room", { do: "open", opening });
setUpOpener(constants, open, (photo) => change("Reading the photo", { do: "photo", photo }));
setUpPainter(constants, () => app.sight, (opening) => open(opening).catch(complain));

// A page that is loaded again keeps its room.
change("Opening", { do: "resume" }).then((reply) => reply.scene ?? open({ example: constants.examples[0] })).catch(complain);
