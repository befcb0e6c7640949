// Tests the pages from write_replays.lua in headless Chromium, through real input events: `make test-replay`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const DIRECTORY = resolve("build/replay");
const RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff, TEXT_COLOR = 0x27313c;

assert.ok(process.env.CHROMIUM, "Chromium was not found: install it, or set CHROMIUM to its path");
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync"],
});
after(() => browser.close());

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `expected ${expected} within ${tolerance}, got ${actual}`);
}

// The page's clock only advances on request, so no result depends on the machine's speed.
async function openReplay(context, name, frame) {
  const page = await browser.newPage({ viewport: { width: 900, height: 640 } }), errors = [];
  page.on("pageerror", error => errors.push(error.stack));
  page.on("request", request => request.isNavigationRequest() || errors.push(`requested ${request.url()}`));
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await page.goto(`${pathToFileURL(`${DIRECTORY}/${name}.html`)}#${frame}`);
  return page;
}

const renderFrame = page => page.clock.runFor(17);

async function seek(page, frame) {
  await page.getByLabel("Frame", { exact: true }).fill(String(frame));
  await renderFrame(page);
}

async function click(page, x, y) {
  await page.mouse.click(x, y);
  await renderFrame(page);
}

async function setLayer(page, title, isVisible) {
  await page.getByLabel(title).setChecked(isVisible);
  await renderFrame(page);
}

// The area and the centroid, in CSS pixels, of the opaque pixels of a canvas that are a shade of `color`.
function findColor(page, color, canvasId = "viewport") {
  return page.locator(`#${canvasId}`).evaluate((canvas, rgb) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const length = Math.hypot(...rgb), scale = canvas.clientWidth / canvas.width;
    let count = 0, sumX = 0, sumY = 0;
    for (let i = 0; i < data.length; i += 4) {
      const r = data[i], g = data[i + 1], b = data[i + 2];
      const cosine = (r * rgb[0] + g * rgb[1] + b * rgb[2]) / Math.sqrt(r * r + g * g + b * b) / length;
      if (data[i + 3] < 128 || !(cosine > 0.99975)) continue;
      count++;
      sumX += i / 4 % canvas.width + 0.5;
      sumY += Math.floor(i / 4 / canvas.width) + 0.5;
    }
    return { area: count * scale * scale, x: sumX / count * scale, y: sumY / count * scale };
  }, [color >> 16, color >> 8 & 255, color & 255]);
}

const getColors = async page => JSON.parse(await page.locator("#recording").textContent()).style.colors;

const getInspectorValues = page => page.locator("#inspector dd").allTextContents();

test("shape edits, teleports and destruction appear at their frames", async context => {
  const page = await openReplay(context, "edits", 19), initial = await findColor(page, RED);
  assert.ok(initial.area > 1000 && initial.x < 360 && (await findColor(page, BLUE)).x > 540);
  await page.keyboard.press("ArrowRight");
  await renderFrame(page);
  assertNear((await findColor(page, RED)).area / initial.area, 4, 0.3);
  await seek(page, 40);
  assert.equal((await findColor(page, BLUE)).area, 0);
  assertNear((await findColor(page, RED)).x, 900 - initial.x, 3);
});

test("rotations survive quantization", async context => {
  const page = await openReplay(context, "rotations", 0), initial = await findColor(page, RED);
  for (const [index, degrees] of [60, -120, 120, -60].entries()) {
    await seek(page, index + 1);
    const { x, y } = await findColor(page, RED), radius = initial.x - 450, angle = degrees * Math.PI / 180;
    assertNear(x, 450 + radius * Math.cos(angle), 1);
    assertNear(y, initial.y - radius * Math.sin(angle), 1);
  }
});

test("the camera orbits, zooms and resets", async context => {
  const page = await openReplay(context, "edits", 0), initial = await findColor(page, RED);
  await page.mouse.move(initial.x, initial.y);
  await page.mouse.down();
  await page.mouse.move(initial.x + 150 * Math.PI, initial.y);
  await page.mouse.up();
  await renderFrame(page);
  assertNear((await findColor(page, RED)).x, 900 - initial.x, 3);
  assert.ok(await page.locator("#inspector").isHidden(), "a drag selects nothing");
  await page.getByText("Reset view").click();
  await page.locator("#viewport").dispatchEvent("wheel", { deltaY: Math.log(2) / 0.0015 });
  await renderFrame(page);
  assertNear(initial.area / (await findColor(page, RED)).area, 4, 0.4);
});

test("playback follows the clock, and pauses", async context => {
  const page = await openReplay(context, "edits", 0), timeline = page.getByLabel("Frame", { exact: true });
  await page.keyboard.press("Space");
  for (let i = 0; i < 5; i++) await page.clock.fastForward(101);
  assert.equal(await timeline.inputValue(), "30");
  await page.getByText("Pause").click();
  await page.clock.fastForward(200);
  assert.equal(await timeline.inputValue(), "30");
});

test("a click shows a body's id, mass and velocity at each frame", async context => {
  const page = await openReplay(context, "edits", 0);
  const sphere = await findColor(page, RED), box = await findColor(page, BLUE);
  await click(page, sphere.x, sphere.y);
  assert.deepEqual(await getInspectorValues(page), ["sphere", "awake", "2.5", "1.5, -20, 0"]);
  await page.screenshot({ path: `${DIRECTORY}/inspector.png` });
  await seek(page, 20);
  assert.deepEqual(await getInspectorValues(page), ["sphere", "awake", "4", "0, 0.003, -0.004"]);
  await click(page, box.x, box.y);
  assert.deepEqual(await getInspectorValues(page), ["(none)", "awake", "1", "0, 0, 0"]);
  await seek(page, 40);
  assert.deepEqual(await getInspectorValues(page), ["(none)", "not in the world", "", ""]);
  await click(page, 450, sphere.y + 0.75 * (450 - sphere.x));
  assert.deepEqual(await getInspectorValues(page), ["sensor", "trigger", "0", "0, 0, 0"]);
  await click(page, 450, sphere.y);
  assert.ok(await page.locator("#inspector").isHidden());
});

test("annotations appear in their frame only", async context => {
  const page = await openReplay(context, "edits", 10), sphere = await findColor(page, RED);
  const line = await findColor(page, GREEN, "overlay"), text = await findColor(page, TEXT_COLOR, "overlay");
  assertNear(line.x, sphere.x, 2);
  assertNear(line.y, sphere.y - 0.75 * (450 - sphere.x), 2);
  assertNear(text.x, 900 - sphere.x, 8);
  await setLayer(page, "Annotations", false);
  assert.equal((await findColor(page, GREEN, "overlay")).area, 0);
  await setLayer(page, "Annotations", true);
  for (const frame of [9, 11]) {
    await seek(page, frame);
    assert.equal((await findColor(page, GREEN, "overlay")).area, 0);
  }
});

test("each layer can be switched off", async context => {
  const page = await openReplay(context, "layers", 20), colors = await getColors(page);
  await page.screenshot({ path: `${DIRECTORY}/layers.png` });
  for (const [title, color, canvasId] of [
    ["AABBs", colors.aabb, "overlay"],
    ["Constraints", colors.limit, "overlay"],
    ["Contacts", colors.impulse, "overlay"],
    ["Centers of mass", colors.axis_y, "overlay"],
    ["Velocities", colors.velocity, "overlay"],
    ["Shapes", colors.awake, "viewport"],
  ]) {
    assert.ok((await findColor(page, color, canvasId)).area > 30, `${title} is visible`);
    await setLayer(page, title, false);
    assert.equal((await findColor(page, color, canvasId)).area, 0, `${title} is hidden`);
  }
});

for (const name of ["spatial", "planar"]) {
  test(`a ${name} world shows every state, and its ids and title stay text`, async context => {
    const page = await openReplay(context, name, 0), colors = await getColors(page);
    const markup = readFileSync(`${DIRECTORY}/markup.txt`, "utf8");
    await page.screenshot({ path: `${DIRECTORY}/${name}.png` });
    for (const state of ["static", "kinematic", "awake", "sleeping", ...name === "spatial" ? ["soft"] : []])
      assert.ok((await findColor(page, colors[state])).area > 250, `${state} is visible`);
    assert.equal(await page.locator("h1").textContent(), markup);
    assert.equal(await page.locator("img").count(), 0);
    assert.ok(JSON.parse(await page.locator("#recording").textContent()).objects.some(({ id }) => id === markup));

    await page.goto(pathToFileURL(`${DIRECTORY}/${name}.svg`).href);
    assert.equal(await page.locator("parsererror, img").count(), 0);
    assert.ok(await page.evaluate(id => [...document.querySelectorAll("title")].some(title => title.textContent === id),
      markup));
  });
}
