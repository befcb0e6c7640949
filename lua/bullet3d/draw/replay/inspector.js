// The panel that shows the properties of the selected object.
import { clamp } from "./math.js";

// The recording keeps about three significant digits of the largest component.
function formatVelocity(velocity) {
  const largest = Math.max(...velocity.map(Math.abs));
  const decimalCount = largest > 0 ? clamp(2 - Math.floor(Math.log10(largest)), 0, 6) : 0;
  return velocity.map(component => Number(component.toFixed(decimalCount)) || 0).join(", ");
}

// `object` may be undefined, which hides the panel.
export function updateInspector(recording, object, frame) {
  document.getElementById("inspector").hidden = !object;
  if (!object) return;
  const properties = recording.getObjectProperties(object, frame);
  const fields = {
    id: object.id ?? "(none)",
    state: properties?.state ?? "not in the world",
    mass: properties ? Number(properties.mass.toPrecision(4)) : "",
    velocity: properties ? formatVelocity(properties.velocity) : "",
  };
  for (const [name, value] of Object.entries(fields)) document.getElementById(`inspector-${name}`).textContent = value;
}
