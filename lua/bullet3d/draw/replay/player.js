// The page's entry point: playback and controls.
import { Camera } from "./camera.js";
import { updateInspector } from "./inspector.js";
import { clamp, formatColor } from "./math.js";
import { Overlay } from "./overlay.js";
import { Recording } from "./recording.js";
import { Renderer } from "./renderer.js";

// While the view changes, quality drops one level after several consecutive slow frames. A still view gets the best.
const QUALITY_LEVELS = [[1.5, true], [1, true], [1, false], [0.75, false], [0.5, false]]
  .map(([resolution, hasShadows]) => ({ resolution, hasShadows }));
const STILL_QUALITY = { resolution: 2, hasShadows: true };
const SLOW_FRAME_MILLISECONDS = 24, MAX_SLOW_FRAME_COUNT = 4, STILL_DELAY_MILLISECONDS = 150;

const SELECTION_COLOR = 0xffe14a;

const LAYER_TITLES = {
  shapes: "Shapes",
  labels: "Ids",
  aabbs: "AABBs",
  constraints: "Constraints",
  contacts: "Contacts",
  centers_of_mass: "Centers of mass",
  velocities: "Velocities",
  annotations: "Annotations",
};

const getElement = id => document.getElementById(id);

class Player {
  frame = 0;
  time = 0;
  isPlaying = false;
  lastTimestamp = 0;
  qualityLevel = 0;
  slowFrameCount = 0;
  isFrameRequested = false;
  stillTimer = 0;
  selectedObject;
  layerCheckboxes = {};

  constructor(recording) {
    this.recording = recording;
    this.viewport = getElement("viewport");
    this.renderer = new Renderer(recording);
    this.overlay = new Overlay(getElement("overlay"));
    this.camera = new Camera(this.viewport, recording.view);
  }

  isLayerVisible(name) {
    return this.layerCheckboxes[name]?.checked;
  }

  drawOverlay(instances) {
    const { recording, overlay, frame } = this;
    overlay.begin(this.camera);
    for (const layer of recording.layers)
      if (this.isLayerVisible(layer.name)) overlay.drawLines(recording.getLayerLines(layer, frame));
    if (this.isLayerVisible("labels")) overlay.drawLabels(instances);
    if (this.isLayerVisible("annotations")) {
      const { lines, texts } = recording.getAnnotations(frame);
      overlay.drawLines(lines);
      for (const { position, text } of texts) overlay.drawText(position, text);
    }
  }

  draw(quality) {
    const { recording, viewport, frame, selectedObject } = this, instances = recording.getInstances(frame);
    for (const instance of instances)
      if (selectedObject && instance.object === selectedObject && !instance.isPlane) instance.color = SELECTION_COLOR;
    const image = this.renderer.render(this.isLayerVisible("shapes") ? instances : [], this.camera, quality);
    if (viewport.width !== image.width || viewport.height !== image.height)
      Object.assign(viewport, { width: image.width, height: image.height });
    viewport.getContext("2d", { alpha: false }).putImageData(image, 0, 0);
    this.drawOverlay(instances);
    updateInspector(recording, selectedObject, frame);
    getElement("timeline").value = frame;
    getElement("clock").textContent =
      `${recording.times[frame].toFixed(2)} s, frame ${frame} of ${recording.lastFrame}`;
  }

  advanceTime(timestamp) {
    this.time += clamp((timestamp - this.lastTimestamp) / 1000, 0, 0.25) * getElement("speed").value;
    this.lastTimestamp = timestamp;
    if (this.time > this.recording.times.at(-1) + 1) this.time = 0; // The last frame is shown for one second.
    this.frame = this.recording.findFrame(this.time);
  }

  handleAnimationFrame(timestamp) {
    this.isFrameRequested = false;
    if (this.isPlaying) this.advanceTime(timestamp);
    const start = performance.now();
    this.draw(QUALITY_LEVELS[this.qualityLevel]);
    this.slowFrameCount = performance.now() - start > SLOW_FRAME_MILLISECONDS ? this.slowFrameCount + 1 : 0;
    if (this.slowFrameCount >= MAX_SLOW_FRAME_COUNT && this.qualityLevel < QUALITY_LEVELS.length - 1) {
      this.qualityLevel++;
      this.slowFrameCount = 0;
    }
    if (this.isPlaying) this.requestRedraw();
    else this.stillTimer = setTimeout(() => this.draw(STILL_QUALITY), STILL_DELAY_MILLISECONDS);
  }

  requestRedraw() {
    clearTimeout(this.stillTimer);
    if (!this.isFrameRequested) requestAnimationFrame(timestamp => this.handleAnimationFrame(timestamp));
    this.isFrameRequested = true;
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.lastTimestamp = performance.now();
    getElement("play").textContent = isPlaying ? "Pause" : "Play";
    this.requestRedraw();
  }

  seek(frame) {
    this.frame = clamp(frame, 0, this.recording.lastFrame);
    this.time = this.recording.times[this.frame];
    this.setPlaying(false);
  }

  // A body is selected through a trigger, which is translucent. A trigger is selected if nothing else is there but
  // static shapes.
  selectObjectAt(x, y) {
    const { recording, frame } = this, instances = recording.getInstances(frame);
    const pick = candidates => this.renderer.pickInstance(candidates, this.camera, x, y)?.object;
    const solid = pick(instances.filter(instance => !instance.isTrigger));
    const isMovable = solid && recording.getObjectProperties(solid, frame).state !== "static";
    this.selectedObject = isMovable ? solid : pick(instances);
    this.requestRedraw();
  }

  handleKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) this.seek(this.frame + step);
    else if (event.key === " " && !event.target.matches("button, select, [type=checkbox]"))
      this.setPlaying(!this.isPlaying);
    else return;
    event.preventDefault();
  }

  addLayerCheckbox(name, checked) {
    const label = getElement("layers").appendChild(document.createElement("label"));
    this.layerCheckboxes[name] = Object.assign(document.createElement("input"), { type: "checkbox", checked });
    label.append(this.layerCheckboxes[name], " ", LAYER_TITLES[name]);
  }

  createControls() {
    const { view, style, layers, annotations, planar, lastFrame } = this.recording;
    for (const state of style.states) {
      const entry = getElement("legend").appendChild(document.createElement("span"));
      entry.append(document.createElement("i"), state);
      entry.firstChild.style.background = formatColor(style.colors[state]);
    }
    getElement("hint").textContent = `Drag to ${planar ? "pan" : "orbit"}, shift-drag to ${planar ? "orbit" : "pan"}, ` +
      "scroll to zoom, click to inspect. Space plays; arrows step.";
    getElement("timeline").max = lastFrame;
    this.addLayerCheckbox("shapes", view.shapes);
    this.addLayerCheckbox("labels", view.labels);
    for (const layer of layers) this.addLayerCheckbox(layer.name, true);
    if (annotations.length > 0) this.addLayerCheckbox("annotations", true);
  }

  addListeners() {
    const onChange = () => this.requestRedraw(), onClick = (x, y) => this.selectObjectAt(x, y);
    this.camera.addPointerListeners({ isPlanar: this.recording.planar, onChange, onClick });
    addEventListener("keydown", event => this.handleKey(event));
    addEventListener("resize", onChange);
    getElement("layers").addEventListener("change", onChange);
    getElement("play").addEventListener("click", () => this.setPlaying(!this.isPlaying));
    getElement("timeline").addEventListener("input", event => this.seek(Number(event.target.value)));
    getElement("reset").addEventListener("click", () => {
      this.camera.reset();
      onChange();
    });
  }

  // A URL that ends in #120 opens paused at frame 120.
  start() {
    this.createControls();
    this.addListeners();
    this.camera.reset();
    const requestedFrame = /^#(\d+)$/.exec(location.hash)?.[1];
    if (requestedFrame) this.seek(Number(requestedFrame));
    else this.setPlaying(this.recording.lastFrame > 0 && !matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.draw(STILL_QUALITY);
  }
}

new Player(new Recording(JSON.parse(getElement("recording").textContent))).start();
