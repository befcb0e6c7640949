// An orbit camera, and the pointer input that controls it.
import { clamp, dot, getViewAxes, getViewMatrix } from "./math.js";

const PIXELS_PER_RADIAN = 150;

// A press that moves at most this many pixels is a click, not a drag.
const MAX_CLICK_DISTANCE = 4;

export class Camera {
  // `initialView` has azimuth, elevation, and the `aabbs` to show with their union `bounds`.
  constructor(viewport, initialView) {
    this.viewport = viewport;
    this.initialView = initialView;
  }

  getViewportSize() {
    return [this.viewport.clientWidth || 1, this.viewport.clientHeight || 1];
  }

  // In CSS pixels.
  getFocalLength() {
    return 1.5 * Math.min(...this.getViewportSize());
  }

  getNearDistance() {
    return this.distance / 100;
  }

  getAxes() {
    return getViewAxes(this.azimuth, this.elevation);
  }

  getViewMatrix() {
    return getViewMatrix(this.getAxes(), this.target, this.distance);
  }

  // Restores the initial angles, at the distance at which every corner of the AABBs is in view.
  reset() {
    const { azimuth, elevation, bounds, aabbs } = this.initialView;
    const target = [0, 1, 2].map(i => (bounds[i] + bounds[i + 3]) / 2);
    Object.assign(this, { azimuth, elevation, target, distance: 1e-6 });
    const [width, height] = this.getViewportSize(), axes = this.getAxes(), focalLength = this.getFocalLength();
    for (const aabb of aabbs) {
      for (let corner = 0; corner < 8; corner++) {
        const offset = target.map((center, i) => aabb[i + 3 * (corner >> i & 1)] - center);
        const [x, y, z] = axes.map(axis => dot(axis, offset));
        const depth = 2.3 * focalLength * Math.max(Math.abs(x) / width, Math.abs(y) / height);
        this.distance = Math.max(this.distance, depth - z);
      }
    }
  }

  orbit(dx, dy) {
    this.azimuth -= dx / PIXELS_PER_RADIAN;
    this.elevation = clamp(this.elevation + dy / PIXELS_PER_RADIAN, -Math.PI / 2, Math.PI / 2);
  }

  pan(dx, dy) {
    const [right, down] = this.getAxes(), pixelSize = this.distance / this.getFocalLength();
    this.target = this.target.map((value, i) => value - (right[i] * dx + down[i] * dy) * pixelSize);
  }

  zoom(factor) {
    this.distance = clamp(this.distance / factor, 1e-6, 1e12);
  }

  // Calls onChange() after the camera moves, and onClick(x, y) for a click. With `isPlanar`, a plain drag pans.
  addPointerListeners({ isPlanar, onChange, onClick }) {
    const lastEvents = new Map(), getDistance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    let dragDistance = 0;
    this.viewport.addEventListener("pointerdown", event => {
      lastEvents.set(event.pointerId, event);
      dragDistance = lastEvents.size > 1 ? Infinity : 0;
    });
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, event => lastEvents.delete(event.pointerId));
    addEventListener("pointermove", event => {
      const previous = lastEvents.get(event.pointerId);
      if (!previous) return;
      const other = [...lastEvents.values()].find(lastEvent => lastEvent !== previous);
      const dx = event.clientX - previous.clientX, dy = event.clientY - previous.clientY;
      if (other) this.zoom((getDistance(event, other) + 1) / (getDistance(previous, other) + 1));
      else if (isPlanar !== (event.shiftKey || event.buttons > 1)) this.pan(dx, dy);
      else this.orbit(dx, dy);
      dragDistance += Math.hypot(dx, dy);
      lastEvents.set(event.pointerId, event);
      onChange();
    });
    this.viewport.addEventListener("click", event => {
      if (dragDistance <= MAX_CLICK_DISTANCE) onClick(event.offsetX, event.offsetY);
    });
    this.viewport.addEventListener("contextmenu", event => event.preventDefault());
    this.viewport.addEventListener("wheel", event => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
      onChange();
    }, { passive: false });
  }
}
