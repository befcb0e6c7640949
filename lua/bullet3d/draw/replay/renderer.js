// Perspective, lighting, shadow mapping and picking, on top of the rasterizer.
import { dot, getViewAxes, getViewMatrix, multiplyMatrices } from "./math.js";
import { Framebuffer } from "./rasterizer.js";

const BACKGROUND_COLOR = 0xfff9f6f4 | 0;

// The alpha of pixels that face the light and so can receive a shadow. The shadow pass makes them opaque.
const RECEIVER_ALPHA = 0xfe;

// The width in pixels within which a click selects a line.
const PICK_LINE_THICKNESS = 9;

// Converts 0xRRGGBB to a framebuffer color.
function shadeColor(color, brightness, alpha) {
  return alpha << 24 | Math.min((color & 255) * brightness, 255) << 16 |
    Math.min((color >> 8 & 255) * brightness, 255) << 8 | Math.min((color >> 16) * brightness, 255);
}

const isLineMesh = instance => instance.mesh.triangles.length === 0;

// Draws the instances of Recording.getInstances.
export class Renderer {
  constructor(recording) {
    this.recording = recording;
    // Four more vertices hold the results of near-plane clipping.
    this.clipOffset = recording.meshes.reduce((length, mesh) => Math.max(length, mesh.vertices.length), 0);
    this.viewPoints = new Float64Array(this.clipOffset + 12);
    this.screenPoints = new Float64Array(this.clipOffset + 12);
    this.framebuffers = new Map();
  }

  getFramebuffer(purpose, width, height) {
    const key = `${purpose} ${width} ${height}`;
    if (!this.framebuffers.has(key)) {
      if (this.framebuffers.size >= 4) this.framebuffers.clear();
      this.framebuffers.set(key, new Framebuffer(width, height));
    }
    return this.framebuffers.get(key);
  }

  transformVertices(instance, view, out) {
    const m = multiplyMatrices(view, instance.matrix), { vertices, stretch = 0 } = instance;
    for (let i = 0; i < vertices.length; i += 3) {
      const x = vertices[i], y = vertices[i + 1] + (vertices[i + 1] > 0 ? stretch : -stretch), z = vertices[i + 2];
      out[i] = m[0] * x + m[1] * y + m[2] * z + m[3];
      out[i + 1] = m[4] * x + m[5] * y + m[6] * z + m[7];
      out[i + 2] = m[8] * x + m[9] * y + m[10] * z + m[11];
    }
  }

  selectLevelOfDetail(instance, view) {
    const m = instance.matrix, depth = view[8] * m[3] + view[9] * m[7] + view[10] * m[11] + view[11];
    const radius = Math.hypot(m[0], m[4], m[8]);
    if (instance.mesh.coarse && radius * this.focalLength < this.recording.style.coarse_radius * depth) {
      instance.mesh = instance.mesh.coarse;
      instance.vertices = instance.mesh.vertices;
    }
  }

  projectPoint(offset, x, y, z) {
    this.screenPoints[offset] = this.framebuffer.width / 2 + x * this.focalLength / z;
    this.screenPoints[offset + 1] = this.framebuffer.height / 2 + y * this.focalLength / z;
    this.screenPoints[offset + 2] = 1 / z;
  }

  // Projects the intersection of the edge from `a` to `b` with the near plane into `offset`, and returns `offset`.
  clipEdge(offset, a, b) {
    const points = this.viewPoints, fraction = (this.near - points[a + 2]) / (points[b + 2] - points[a + 2]);
    const interpolate = axis => points[a + axis] + (points[b + axis] - points[a + axis]) * fraction;
    this.projectPoint(offset, interpolate(0), interpolate(1), this.near);
    return offset;
  }

  drawClippedTriangle(corners, color, isTranslucent) {
    const polygon = [], isInFront = i => this.viewPoints[i + 2] >= this.near;
    corners.forEach((corner, i) => {
      const next = corners[(i + 1) % 3];
      if (isInFront(corner)) polygon.push(corner);
      if (isInFront(corner) !== isInFront(next)) polygon.push(this.clipEdge(this.clipOffset + 3 * i, corner, next));
    });
    for (let i = 2; i < polygon.length; i++)
      this.framebuffer.drawTriangle(this.screenPoints, polygon[0], polygon[i - 1], polygon[i], color, isTranslucent);
  }

  // With `flatColor`, the faces are opaque and unlit.
  drawFaces(instance, view, flatColor) {
    const { viewPoints: p, screenPoints, framebuffer, near } = this, { triangles, isConvex } = instance.mesh;
    const { planar, style: { ambient, diffuse } } = this.recording, [lightX, lightY, lightZ] = this.lightDirection;
    const isTranslucent = instance.isTrigger && !flatColor;
    this.transformVertices(instance, view, p);
    for (let i = 0; i < instance.vertices.length; i += 3) this.projectPoint(i, p[i], p[i + 1], p[i + 2]);
    for (let t = 0; t < triangles.length; t += 3) {
      const a = triangles[t], b = triangles[t + 1], c = triangles[t + 2];
      const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], uz = p[b + 2] - p[a + 2];
      const vx = p[c] - p[a], vy = p[c + 1] - p[a + 1], vz = p[c + 2] - p[a + 2];
      const x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
      const isBackFace = x * p[a] + y * p[a + 1] + z * p[a + 2] >= 0;
      if (isBackFace && isConvex) continue;
      const light = (x * lightX + y * lightY + z * lightZ) / Math.sqrt(x * x + y * y + z * z) * (isBackFace ? -1 : 1);
      const color = flatColor ??
        shadeColor(instance.color, planar ? 1 : ambient + diffuse * light, light > 0.25 ? RECEIVER_ALPHA : 255);
      if (p[a + 2] >= near && p[b + 2] >= near && p[c + 2] >= near)
        framebuffer.drawTriangle(screenPoints, a, b, c, color, isTranslucent);
      else
        this.drawClippedTriangle([a, b, c], color, isTranslucent);
    }
  }

  drawLines(instance, view, color, thickness) {
    const { viewPoints: p, near } = this, { lines } = instance.mesh, depthBias = 1 + 3 * thickness / this.focalLength;
    if (lines.length > 0) this.transformVertices(instance, view, p);
    for (let i = 0; i < lines.length; i += 2) {
      let a = lines[i], b = lines[i + 1];
      if (p[a + 2] < near) [a, b] = [b, a];
      if (p[a + 2] < near) continue;
      this.projectPoint(a, p[a], p[a + 1], p[a + 2]);
      if (p[b + 2] < near) b = this.clipEdge(this.clipOffset, a, b);
      else this.projectPoint(b, p[b], p[b + 1], p[b + 2]);
      this.framebuffer.drawLine(this.screenPoints, a, b, color, thickness, depthBias);
    }
  }

  // Renders the shadow map around the camera's target. Returns the matrix from the world to that map.
  renderShadowMap(instances, camera) {
    const [x, y, z] = this.recording.style.light_direction, points = this.screenPoints;
    const size = Math.min(Math.ceil(this.focalLength), 2048), scale = size / (1.2 * camera.distance);
    const view = getViewMatrix(getViewAxes(Math.atan2(x, z), Math.asin(y)), camera.target, 0)
      .map((value, i) => i < 8 ? value * scale + (i % 4 === 3 ? size / 2 : 0) : -value * scale);
    this.shadowMap = this.getFramebuffer("shadow", size, size);
    this.shadowMap.inverseDepths.fill(-Infinity);
    for (const instance of instances) {
      if (instance.isTrigger || instance.isPlane) continue;
      const { triangles, isConvex } = instance.mesh;
      this.transformVertices(instance, view, points);
      for (let t = 0; t < triangles.length; t += 3) {
        const a = triangles[t], b = triangles[t + 1], c = triangles[t + 2];
        const signedArea = (points[b] - points[a]) * (points[c + 1] - points[a + 1]) -
          (points[b + 1] - points[a + 1]) * (points[c] - points[a]);
        if (signedArea < 0 || !isConvex) this.shadowMap.drawTriangle(points, a, b, c, 0, false);
      }
    }
    return view;
  }

  // Darkens the receiver pixels that are occluded in the shadow map. `m` transforms from view space to that map.
  applyShadows(m) {
    const { colors, inverseDepths, width, height } = this.framebuffer, pixelSize = 1 / this.focalLength;
    const { inverseDepths: shadowMap, width: size } = this.shadowMap;
    for (let row = 0, i = 0; row < height; row++) {
      const y = (row + 0.5 - height / 2) * pixelSize;
      const rowU = m[1] * y + m[2], rowV = m[5] * y + m[6], rowZ = m[9] * y + m[10];
      for (let column = 0; column < width; column++, i++) {
        const color = colors[i];
        if (color >>> 24 !== RECEIVER_ALPHA) continue;
        const x = (column + 0.5 - width / 2) * pixelSize, depth = 1 / inverseDepths[i];
        const u = (m[0] * x + rowU) * depth + m[3], v = (m[4] * x + rowV) * depth + m[7];
        const isOccluded = u >= 0 && v >= 0 && u < size && v < size &&
          shadowMap[(v | 0) * size + (u | 0)] > (m[8] * x + rowZ) * depth + m[11] + 4;
        colors[i] = (isOccluded ? color - (color >> 3 & 0x1f1f1f) - (color >> 4 & 0x0f0f0f) : color) | 0xff000000;
      }
    }
  }

  // `resolution` is the number of framebuffer pixels across one CSS pixel.
  beginPass(camera, resolution, clearColor) {
    const [width, height] = camera.getViewportSize();
    this.framebuffer = this.getFramebuffer("color", Math.ceil(width * resolution), Math.ceil(height * resolution));
    this.framebuffer.clear(clearColor);
    this.focalLength = camera.getFocalLength() * resolution;
    this.near = camera.getNearDistance();
    this.lightDirection = camera.getAxes().map(axis => dot(axis, this.recording.style.light_direction));
  }

  render(instances, camera, { resolution, hasShadows }) {
    const axes = camera.getAxes(), view = camera.getViewMatrix();
    this.beginPass(camera, resolution, BACKGROUND_COLOR);
    for (const instance of instances) {
      this.selectLevelOfDetail(instance, view);
      if (!instance.isTrigger) this.drawFaces(instance, view);
    }
    for (const instance of instances) {
      const brightness = instance.isPlane ? 0.95 : isLineMesh(instance) || instance.isTrigger ? 0.75 : 0.55;
      this.drawLines(instance, view, shadeColor(instance.color, brightness, instance.isPlane ? RECEIVER_ALPHA : 255),
        Math.max(Math.round(resolution * (isLineMesh(instance) ? 2.5 : 1)), 1));
    }
    if (hasShadows && !this.recording.planar) {
      const eye = camera.target.map((value, i) => value - axes[2][i] * camera.distance);
      const viewToWorld = eye.flatMap((value, i) => [axes[0][i], axes[1][i], axes[2][i], value]);
      this.applyShadows(multiplyMatrices(this.renderShadowMap(instances, camera), viewToWorld));
    }
    // The offset puts a trigger in front of a coplanar surface.
    const offsetView = getViewMatrix(axes, camera.target, camera.distance * 0.9999);
    for (const instance of instances) if (instance.isTrigger) this.drawFaces(instance, offsetView);
    return this.framebuffer.image;
  }

  // The nearest of `instances` at the CSS pixel (x, y), or undefined. Each is rendered with its index as its color.
  pickInstance(instances, camera, x, y) {
    const view = camera.getViewMatrix();
    this.beginPass(camera, 1, 0);
    instances.forEach((instance, i) => this.drawFaces(instance, view, i + 1));
    instances.forEach((instance, i) => {
      if (isLineMesh(instance)) this.drawLines(instance, view, i + 1, PICK_LINE_THICKNESS);
    });
    return instances[this.framebuffer.colors[Math.floor(y) * this.framebuffer.width + Math.floor(x)] - 1];
  }
}
