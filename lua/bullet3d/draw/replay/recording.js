// Decodes a recording. recorder.lua and binary.lua describe the format.
import { IDENTITY, composeMatrix, dot, findFloorIndex, multiplyMatrices } from "./math.js";

const MOTION_RECORD_SIZE = 23, LINE_RECORD_SIZE = 27;

function decodeBase64(text) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes.buffer;
}

const sampleTrack = (track, frame) => track[findFloorIndex(track.length, i => track[i][0], frame)]?.[1];

const readPoint = (view, offset) => [0, 4, 8].map(i => view.getFloat32(offset + i, true));

function readUnsigned(view, offset, byteCount) {
  let value = 0;
  for (let i = byteCount - 1; i >= 0; i--) value = value * 256 + view.getUint8(offset + i);
  return value;
}

// Splits `bits` into three low fields of `width` bits and the rest. Returns them highest first.
const splitFields = (bits, width) => [3, 2, 1, 0].map(i => Math.floor(bits / 2 ** (i * width)) % 2 ** width);

function readRotation(view, offset) {
  const [largest, ...fields] = splitFields(readUnsigned(view, offset, 6), 15);
  const components = fields.map(field => (field - 16383) / (16383 * Math.SQRT2));
  components.splice(largest, 0, Math.sqrt(1 - dot(components, components)));
  return components;
}

function readVelocity(view, offset) {
  const [exponent, ...fields] = splitFields(readUnsigned(view, offset, 5), 11);
  return fields.map(field => (field - 1024) * 2 ** (exponent - 100));
}

function decodeLines(text) {
  const view = new DataView(decodeBase64(text)), lines = [];
  for (let offset = 0; offset < view.byteLength; offset += LINE_RECORD_SIZE) {
    const color = readUnsigned(view, offset, 3);
    lines.push({ color, from: readPoint(view, offset + 3), to: readPoint(view, offset + 15) });
  }
  return lines;
}

// One-based vertex indices become offsets into `vertices`.
function decodeMesh(mesh) {
  const centroid = [0, 0, 0], toOffsets = indices => Int32Array.from(indices, index => 3 * (index - 1));
  mesh.vertices.forEach((value, i) => centroid[i % 3] += 3 * value / mesh.vertices.length);
  return {
    vertices: Float64Array.from(mesh.vertices),
    triangles: toOffsets(mesh.triangles),
    lines: toOffsets(mesh.lines),
    isConvex: mesh.is_convex,
    coarse: mesh.coarse && decodeMesh(mesh.coarse),
    centroid,
  };
}

export class Recording {
  constructor(data) {
    Object.assign(this, data);
    this.lastFrame = data.times.length - 1;
    this.meshes = data.meshes.map(decodeMesh);
    this.motions = new DataView(decodeBase64(data.motions));
    this.indexMotions();
  }

  // Gives each object the frames at which it has a motion record, and the offsets of those records.
  indexMotions() {
    for (const object of this.objects) Object.assign(object, { motionFrames: [], motionOffsets: [] });
    for (let offset = 0, frame = 0, index = -1; offset < this.motions.byteLength;) {
      let increase = 0;
      for (let shift = 0, byte = 128; byte > 127; shift += 7) {
        byte = this.motions.getUint8(offset++);
        increase += (byte & 127) << shift;
      }
      if (increase === 0) {
        frame++;
        index = -1;
      } else {
        index += increase;
        this.objects[index].motionFrames.push(frame);
        this.objects[index].motionOffsets.push(offset);
        offset += MOTION_RECORD_SIZE;
      }
    }
  }

  findFrame(time) {
    return findFloorIndex(this.times.length, i => this.times[i], time);
  }

  findMotionOffset({ motionFrames, motionOffsets }, frame) {
    return motionOffsets[findFloorIndex(motionFrames.length, i => motionFrames[i], frame)];
  }

  // Returns { state, mass, velocity }, or undefined if the object is not in the world at `frame`.
  getObjectProperties(object, frame) {
    const state = sampleTrack(object.track, frame);
    if (!state) return undefined;
    const velocity = readVelocity(this.motions, this.findMotionOffset(object, frame) + 18);
    return { state, mass: sampleTrack(object.masses, frame), velocity };
  }

  // An instance has a mesh, its vertices, a matrix to the world and a color, and may have object, stretch, isTrigger
  // and isPlane.
  getInstances(frame) {
    const { colors, plane_color: planeColor } = this.style, instances = [];
    const objectMatrices = this.objects.map(object => {
      const offset = sampleTrack(object.track, frame) && this.findMotionOffset(object, frame);
      return offset && composeMatrix(readPoint(this.motions, offset), readRotation(this.motions, offset + 12));
    });
    for (const shape of this.shapes) {
      const source = sampleTrack(shape.track, frame), object = this.objects[shape.object];
      if (!source) continue;
      const mesh = this.meshes[source.mesh], state = source.is_trigger ? "trigger" : sampleTrack(object.track, frame);
      instances.push({
        object,
        mesh,
        vertices: mesh.vertices,
        matrix: multiplyMatrices(objectMatrices[shape.object], source.matrix),
        color: source.color ?? (source.is_plane && state === "static" ? planeColor : colors[state]),
        stretch: source.stretch,
        isTrigger: source.is_trigger,
        isPlane: source.is_plane,
      });
    }
    for (const body of this.soft_bodies) {
      const text = sampleTrack(body.track, frame);
      if (!text) continue;
      const vertices = new Float32Array(decodeBase64(text));
      instances.push({ mesh: this.meshes[body.mesh], vertices, matrix: IDENTITY, color: colors.soft });
    }
    return instances;
  }

  // A line is { from, to, color }.
  getLayerLines(layer, frame) {
    return layer.blocks.flatMap(track => decodeLines(sampleTrack(track, frame) ?? ""));
  }

  // A text is { position, text }.
  getAnnotations(frame) {
    const { lines = "", texts = [] } = sampleTrack(this.annotations, frame) || {};
    return { lines: decodeLines(lines), texts };
  }
}
