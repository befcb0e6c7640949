return {
    summary = "A debug renderer for LÖVE 11.",
    guide = "love.md",
    is_module = true,
    text = [==[
# Functions
draw(world: World, camera: Camera, options?: DrawOptions)
    Draws the world to the current render target, which needs a depth buffer. The graphics state is preserved.
create_mesh(geometry: Geometry) -> any -- A LÖVE mesh of the geometry's surface, with vertex positions and normals.

# Types
type Camera -- A perspective camera whose up is +Y.
    .position: Vector -- In the world.
    .target: Vector -- The point at the center of the view.
    .fov? -- The vertical field of view in radians; pi / 3 by default.
type DrawOptions: DebugLayers -- What `draw` takes.
    .interpolate?: boolean -- Draws solid rigid bodies between their last two substeps.
    .wireframe?: boolean -- Draws shapes as lines instead of solids.
    .shadows?: boolean -- Whether solids cast shadows; true by default.
]==],
}
