// Vectors are arrays of three numbers. Matrices are affine: three rows of four, in one array.

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export function multiplyMatrices(a, b) {
  const product = new Array(12);
  for (let row = 0; row < 12; row += 4)
    for (let column = 0; column < 4; column++)
      product[row + column] = a[row] * b[column] + a[row + 1] * b[4 + column] + a[row + 2] * b[8 + column] +
        (column === 3 ? a[row + 3] : 0);
  return product;
}

export const transformPoint = (m, [x, y, z]) => [0, 4, 8].map(i => m[i] * x + m[i + 1] * y + m[i + 2] * z + m[i + 3]);

export function composeMatrix([px, py, pz], [x, y, z, w]) {
  return [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), px,
          2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), py,
          2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), pz];
}

// The right, down and forward axes of a viewer in the given direction from its target.
export function getViewAxes(azimuth, elevation) {
  const sinAzimuth = Math.sin(azimuth), cosAzimuth = Math.cos(azimuth);
  const sinElevation = Math.sin(elevation), cosElevation = Math.cos(elevation);
  return [[cosAzimuth, 0, -sinAzimuth],
          [sinAzimuth * sinElevation, -cosElevation, cosAzimuth * sinElevation],
          [-sinAzimuth * cosElevation, -sinElevation, -cosAzimuth * cosElevation]];
}

// From world to view space, with `target` at `distance` on the forward axis.
export const getViewMatrix = (axes, target, distance) =>
  axes.flatMap((axis, i) => [...axis, (i === 2 ? distance : 0) - dot(axis, target)]);

// Binary search: the last index below `count` whose key is at most `value`, or -1. Keys ascend.
export function findFloorIndex(count, getKey, value) {
  let low = -1, high = count - 1;
  while (low < high) {
    const middle = low + high + 1 >> 1;
    if (getKey(middle) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

export const formatColor = color => "#" + color.toString(16).padStart(6, "0");
