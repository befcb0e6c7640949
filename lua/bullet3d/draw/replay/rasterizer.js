// A software rasterizer, so that the page needs no GPU and looks the same everywhere.

// The first pixel whose center is at or past `coordinate`, clamped to [0, limit].
const getNextPixel = (coordinate, limit) =>
  coordinate <= 0 ? 0 : coordinate >= limit ? limit : Math.ceil(coordinate - 0.5) | 0;

// A color buffer (0xAABBGGRR) and an inverse depth buffer. Inverse depth is linear in screen space and increases toward
// the viewer. A point is x, y and inverse depth, at an offset in the array `points`.
export class Framebuffer {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.image = new ImageData(width, height);
    this.colors = new Int32Array(this.image.data.buffer);
    this.inverseDepths = new Float32Array(width * height);
  }

  clear(color) {
    this.colors.fill(color);
    this.inverseDepths.fill(-Infinity);
  }

  // Fills the pixels whose centers are inside the triangle. A translucent one is blended at 25% and writes no depth.
  drawTriangle(points, a, b, c, color, isTranslucent) {
    let swap;
    if (points[a + 1] > points[b + 1]) swap = a, a = b, b = swap;
    if (points[b + 1] > points[c + 1]) swap = b, b = c, c = swap;
    if (points[a + 1] > points[b + 1]) swap = a, a = b, b = swap;
    const ax = points[a], ay = points[a + 1], bx = points[b], by = points[b + 1], cy = points[c + 1];
    const top = getNextPixel(ay, this.height), bottom = getNextPixel(cy, this.height);
    if (top >= bottom) return;
    const ux = bx - ax, uy = by - ay, uz = points[b + 2] - points[a + 2];
    const vx = points[c] - ax, vy = cy - ay, vz = points[c + 2] - points[a + 2];
    const area = ux * vy - uy * vx;
    if (area === 0) return;
    const gradientX = (uz * vy - vz * uy) / area, gradientY = (vz * ux - uz * vx) / area;
    const longSlope = vx / vy, upperSlope = ux / uy, lowerSlope = (points[c] - bx) / (cy - by);
    const { colors, inverseDepths, width } = this;
    for (let row = top; row < bottom; row++) {
      const y = row + 0.5, longX = ax + (y - ay) * longSlope;
      const shortX = y < by ? ax + (y - ay) * upperSlope : bx + (y - by) * lowerSlope;
      const left = getNextPixel(area > 0 ? longX : shortX, width);
      const right = getNextPixel(area > 0 ? shortX : longX, width);
      let z = points[a + 2] + (left + 0.5 - ax) * gradientX + (y - ay) * gradientY;
      for (let i = row * width + left, end = row * width + right; i < end; i++, z += gradientX) {
        if (z <= inverseDepths[i]) continue;
        if (isTranslucent) {
          colors[i] = colors[i] - (colors[i] >> 2 & 0x3f3f3f) + (color >> 2 & 0x3f3f3f);
        } else {
          inverseDepths[i] = z;
          colors[i] = color;
        }
      }
    }
  }

  // Draws a line `thickness` pixels wide. Its inverse depth is multiplied by `depthBias`, so that it passes the depth
  // test against its own surface.
  drawLine(points, a, b, color, thickness, depthBias) {
    const { colors, inverseDepths, width, height } = this;
    const isSteep = Math.abs(points[b + 1] - points[a + 1]) > Math.abs(points[b] - points[a]);
    const major = isSteep ? 1 : 0, minor = 1 - major, minorSize = isSteep ? width : height;
    if (points[a + major] > points[b + major]) [a, b] = [b, a];
    const start = points[a + major], length = points[b + major] - start;
    const slope = (points[b + minor] - points[a + minor]) / length;
    const gradient = (points[b + 2] - points[a + 2]) / length;
    const end = getNextPixel(start + length, isSteep ? height : width);
    for (let step = getNextPixel(start, end); step < end; step++) {
      const offset = step + 0.5 - start, z = (points[a + 2] + offset * gradient) * depthBias;
      const first = Math.round(points[a + minor] + offset * slope - thickness / 2);
      for (let side = Math.max(first, 0); side < first + thickness && side < minorSize; side++) {
        const i = isSteep ? step * width + side : side * width + step;
        if (z >= inverseDepths[i]) colors[i] = color;
      }
    }
  }
}
