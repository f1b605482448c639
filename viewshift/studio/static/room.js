// The 3D view. The browser draws it alone, and only when something has changed.

import * as THREE from "./three.min.js";
import { Materials, matrix } from "./materials.js";
import { $, unpack } from "./page.js";

const RADIANS = Math.PI / 180;
const GATE = 0.94;

export class RoomView {
  constructor(constants) {
    this.canvas = $("room");
    this.renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true, preserveDrawingBuffer: true });
    this.camera = Object.assign(new THREE.PerspectiveCamera(), { matrixAutoUpdate: false });
    this.materials = new Materials(constants);
    this.solids = new THREE.Group();
    const lines = new THREE.LineBasicMaterial({ color: 0xff8a4c, depthTest: false });
    this.box = new THREE.LineSegments(new THREE.EdgesGeometry(new THREE.BoxGeometry()), lines);
    this.box.renderOrder = 1;
    this.world = new THREE.Scene().add(this.solids, this.box);
    this.frame = { lens: [0.6, 1.07], shape: [9, 16] };
    new ResizeObserver(() => this.fit()).observe($("stage"));
  }

  show(scene, sight) {
    this.scene = scene;
    this.sceneFromRig = matrix(scene.sceneFromRig);
    this.materials.use(scene, sight);
    const old = [...this.solids.children];
    this.solids.clear();
    for (const part of scene.parts) {
      const geometry = new THREE.BufferGeometry()
        .setAttribute("position", new THREE.BufferAttribute(unpack(part.vertices, Float32Array), 3))
        .setIndex(new THREE.BufferAttribute(unpack(part.faces, Uint32Array), 1));
      this.solids.add(Object.assign(new THREE.Mesh(geometry, this.materials.of(part)), { part }));
    }
    // Drawn first, so that the shader is not dropped with the old materials and compiled again.
    this.fit();
    this.renderer.compile(this.world, this.camera);
    for (const mesh of old) [mesh.geometry, mesh.material].forEach((one) => one.dispose());
  }

  /** The output's frame, as large as the stage allows, with more of the room around it. */
  fit(frame = this.frame) {
    this.frame = frame;
    const { clientWidth: width, clientHeight: height } = $("stage");
    const [fx, fy] = frame.lens;
    const focal = GATE * Math.min(width * fx, height * fy);
    Object.assign($("gate").style, { width: `${focal / fx}px`, height: `${focal / fy}px` });
    const fov = (2 * Math.atan(height / 2 / focal)) / RADIANS;
    const [near, far] = this.scene?.ceiling ? [0.05, 300] : [0.3, 60000];
    Object.assign(this.camera, { fov, aspect: width / height, near, far }).updateProjectionMatrix();
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.redraw();
  }

  /** A move is as in a keyframe, in metres and degrees. The rig has y down and z ahead. */
  place({ right, up, forward }) {
    return new THREE.Vector3(right, -up, forward).applyMatrix4(this.sceneFromRig);
  }

  moveTo(point) {
    const { x, y, z } = new THREE.Vector3(...point).applyMatrix4(this.sceneFromRig.clone().invert());
    return { right: x, up: -y, forward: z };
  }

  look(move) {
    const [pitch, roll] = this.scene.tilt;
    const angles = [move.pitch + pitch, move.yaw, move.roll + roll].map((degrees) => degrees * RADIANS);
    const turn = new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(...angles, "YXZ"));
    this.camera.matrix.multiplyMatrices(this.sceneFromRig, turn).scale(new THREE.Vector3(1, -1, -1));
    this.camera.matrix.setPosition(this.place(move));
    this.camera.updateMatrixWorld(true);
    this.redraw();
  }

  /** Through a point of the canvas; with none, through its middle. */
  ray(event) {
    const { width, height } = this.canvas.getBoundingClientRect();
    const at = event ? [(2 * event.offsetX) / width - 1, 1 - (2 * event.offsetY) / height] : [0, 0];
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2(...at), this.camera);
    return caster;
  }

  hit(event) {
    const [first] = this.ray(event).intersectObjects(this.solids.children);
    return first && { part: first.object.part, point: first.point };
  }

  /** The plane through a point in which an object can slide. */
  planeOf(part, point) {
    const turn = part.heading * RADIANS;
    const normal = part.support === "wall" ? [Math.cos(turn), Math.sin(turn), 0] : [0, 0, 1];
    return new THREE.Plane().setFromNormalAndCoplanarPoint(new THREE.Vector3(...normal), point);
  }

  /** With `shift`, the object and its load are shown where a drag has them. */
  select(part, shift = new THREE.Vector3()) {
    const load = new Set([part?.id]);
    for (const id of load) for (const one of this.scene.parts) if (one.carrier === id) load.add(one.id);
    for (const mesh of this.solids.children) {
      mesh.material.uniforms.glow.value = part && mesh.part === part ? 0.18 : 0;
      mesh.position.copy(shift).multiplyScalar(part && load.has(mesh.part.id) ? 1 : 0);
    }
    this.box.visible = Boolean(part);
    if (part) {
      this.box.position.set(...part.centre).add(shift);
      this.box.scale.set(...part.size);
      this.box.rotation.z = (part.heading - 90) * RADIANS;
    }
    this.redraw();
  }

  redraw() {
    this.waiting ||= requestAnimationFrame(() => {
      this.waiting = 0;
      if (this.scene) this.renderer.render(this.world, this.camera);
    });
  }
}
