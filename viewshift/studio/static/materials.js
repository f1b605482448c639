// The look of scene/shading.py, and the cuts of scene/drawing.py, as a shader.

import * as THREE from "./three.min.js";
import { unpack } from "./page.js";

const vertexShader = `
  varying vec3 place, home;
  void main() {
    home = position;
    place = (modelMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
  }`;

const fragmentShader = `
  uniform sampler2D sight, colours;
  uniform mat4 uvzFromScene;
  uniform vec4 lamp;
  uniform vec3 light;
  uniform vec2 lit;
  uniform float id, classId, isFace, glow, sky;
  varying vec3 place, home;
  void main() {
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    vec3 uvz = (uvzFromScene * vec4(home, 1.0)).xyz;
    vec2 uv = uvz.xy / uvz.z;
    float shown = classId;
    if (uvz.z > 0.0 && uv == clamp(uv, 0.0, 1.0)) {
      vec3 seen = texture2D(sight, uv).xyz;  // The id, the depth, and the class if it is shell.
      if (isFace == 0.0 && seen.x != id && uvz.z < seen.y * 0.995) discard;
      if (isFace == 1.0 && seen.z > 0.0 && abs(seen.y / uvz.z - 1.0) < 0.07) shown = seen.z;
    }
    vec3 gap = (place - lamp.xyz) / lamp.w;
    float shade = dot(normal * normal, light) * mix(lit.y, lit.x, 1.0 / (1.0 + dot(gap, gap)));
    vec3 colour = texelFetch(colours, ivec2(shown, 0), 0).rgb * (shown == sky ? 1.0 : shade);
    gl_FragColor = vec4(mix(colour, vec3(1.0), glow), 1.0);
  }`;

export const matrix = (rows) => new THREE.Matrix4().set(...[...rows, [0, 0, 0, 1]].slice(0, 4).flat());

function texture(data, width, height) {
  const made = new THREE.DataTexture(data, width, height, THREE.RGBAFormat, THREE.FloatType);
  return Object.assign(made, { needsUpdate: true });
}

export class Materials {
  constructor({ colours, light, names }) {
    const table = new Float32Array(colours.flatMap((rgb) => [...rgb, 255].map((value) => value / 255)));
    this.shared = {
      colours: { value: texture(table, colours.length, 1) },
      light: { value: light.slice(0, 3) },
      lit: { value: light.slice(3) },
      sky: { value: names.indexOf("sky") },
      sight: { value: null },
      lamp: { value: null },
    };
  }

  use(scene, sight) {
    const [ids, depth] = [unpack(sight.ids, Uint16Array), unpack(sight.freeTo, Float32Array)];
    const data = new Float32Array(4 * ids.length);
    ids.forEach((id, at) => {
      [data[4 * at], data[4 * at + 1], data[4 * at + 2]] = [id, depth[at], scene.shell[id] ?? 0];
    });
    this.shared.sight.value?.dispose();
    this.shared.sight.value = texture(data, sight.width, sight.height);
    this.shared.lamp.value = scene.lamp;
  }

  of(part) {
    const isFace = part.role === "face" || part.role === "beyond";
    const own = { id: part.id, classId: part.classId, isFace: +isFace, glow: 0, uvzFromScene: matrix(part.uvzFromScene) };
    const uniforms = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, { value }]));
    return new THREE.ShaderMaterial({
      vertexShader,
      fragmentShader,
      uniforms: { ...this.shared, ...uniforms },
      side: isFace ? THREE.FrontSide : THREE.DoubleSide,
    });
  }
}
