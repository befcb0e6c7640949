return {
    summary = "Model files as plain tables: OBJ, OFF, PLY, STL, glTF and SuperDex's.",
    guide = "models.md",
    text = [==[
# Functions
load(path: string, options?: LoadOptions) -> model: Model?, message: string?
    Reads a file. One that is missing or malformed gives nil and a message.
load_bytes(bytes: string, format: string, options?: LoadOptions) -> model: Model?, message: string?
    As `load`, from a string. `format` is the extension without its dot.
save(model: Model, path: string) -> saved: boolean?, message: string?
    Writes a .mochi.json or .mochi.h5 file, replacing it atomically.

# Types
type LoadOptions -- Selects meshes from a file, and transforms them.
    .bake_scale?: Vector|number -- Applied first. A negative component mirrors.
    .bake_rotation?: Rotation -- Applied second.
    .bake_position?: Vector -- Applied last.
    .mesh_name?: string -- Only the glTF mesh or node, OBJ object or group, or STL solid of that name.
    .mesh_index?: integer -- Only that glTF mesh, from 1.
type Model -- Exactly one of `mesh`, `box`, `sphere` and `plane`, and optional data beside it.
    .mesh?: Mesh -- A polyline, triangles or tetrahedra.
    .box?: { half_extents: Vector, center: Vector?, rotation: Rotation? } -- A box.
    .sphere?: { radius: number, center: Vector? } -- A sphere.
    .plane?: { normal: Vector?, distance: number? } -- A plane.
    .visual_mesh?: Mesh -- Triangles for drawing, skinned to the main mesh.
    .contact_skin_mesh?: Mesh -- Kept for other tools: a contact surface, skinned to the main mesh.
    .constrained_nodes?: integer[] -- The nodes that `pinned = true` holds in a soft body.
    .element_frame_axes?: number[] -- Three numbers for each edge of a polyline.
    .blending?: table[] -- Kept for other tools: each has `source_shape`, `indices` and `weights`.
    .sdf?: table -- Kept for other tools: a grid of signed distances.
    .material?: table -- Kept for other tools: an elastic material.
]==],
}
