// Draws debug lines and text over the rendered image, without a depth test.
import { formatColor, transformPoint } from "./math.js";

export class Overlay {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
  }

  // Clears the canvas, and adopts the camera's current view.
  begin(camera) {
    [this.width, this.height] = camera.getViewportSize();
    this.view = camera.getViewMatrix();
    this.focalLength = camera.getFocalLength();
    this.near = camera.getNearDistance();
    Object.assign(this.canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    this.context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.context, { font: "13px sans-serif", textAlign: "center", lineCap: "round", lineJoin: "round" });
  }

  projectPoint([x, y, z]) {
    return [this.width / 2 + x * this.focalLength / z, this.height / 2 + y * this.focalLength / z];
  }

  // Lines of one color share a path.
  drawLines(lines) {
    const paths = new Map();
    for (const { from, to, color } of lines) {
      let nearEnd = transformPoint(this.view, from), farEnd = transformPoint(this.view, to);
      if (nearEnd[2] > farEnd[2]) [nearEnd, farEnd] = [farEnd, nearEnd];
      if (farEnd[2] < this.near) continue;
      if (nearEnd[2] < this.near) {
        const fraction = (farEnd[2] - this.near) / (farEnd[2] - nearEnd[2]);
        nearEnd = nearEnd.map((value, i) => farEnd[i] + (value - farEnd[i]) * fraction);
      }
      if (!paths.has(color)) paths.set(color, new Path2D());
      paths.get(color).moveTo(...this.projectPoint(nearEnd));
      paths.get(color).lineTo(...this.projectPoint(farEnd));
    }
    for (const [color, path] of paths) {
      Object.assign(this.context, { strokeStyle: formatColor(color), lineWidth: 1.5 });
      this.context.stroke(path);
    }
  }

  drawText(position, text) {
    const point = transformPoint(this.view, position);
    if (point[2] < this.near) return;
    Object.assign(this.context, { fillStyle: "#27313c", strokeStyle: "#f4f6f9", lineWidth: 3 });
    this.context.strokeText(text, ...this.projectPoint(point));
    this.context.fillText(text, ...this.projectPoint(point));
  }

  // Each id is drawn on the first instance of its object.
  drawLabels(instances) {
    const labeledObjects = new Set();
    for (const { object, mesh, matrix, isPlane } of instances) {
      if (!object?.id || isPlane || labeledObjects.has(object)) continue;
      labeledObjects.add(object);
      this.drawText(transformPoint(matrix, mesh.centroid), object.id);
    }
  }
}
