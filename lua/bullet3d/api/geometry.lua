return {
    summary = "Immutable collision geometry, shared by any number of shapes and worlds.",
    guide = "shapes.md",
    receiver = "geometry: Geometry",
    text = [==[
# Creation
create(definition: ShapeDefinition) -> Geometry -- A missing radius or half extent is 0.5, and an overall height 2.
hull_of(self) -> Geometry -- Its convex hull.
decompose(self, options?: DecomposeOptions) -> Geometry[]
    Convex decomposition: hulls that together contain a mesh or tet mesh, the largest first.
release(self) -- Releases this handle, as `<close>` and collection do. Shapes and other handles keep the geometry.
is_valid(self) -> boolean -- Whether the value is a geometry handle that has not been released. It never raises.
count() -> integer -- The number of live geometries in this Lua state.

# From files
load(path: string, options?: LoadOptions) -> geometry: Geometry?, message: string?
    Reads a model file. One that is missing or malformed gives nil and a message.
load_bytes(bytes: string, format: string, options?: LoadOptions) -> geometry: Geometry?, message: string?
    As `load`, from a string. `format` is the extension without its dot.
from_model(model: Model) -> Geometry -- The geometry of a model table.
enable_file_cache(enabled: boolean) -- While it is on, `load` reads a file once for each set of options.
clear_file_cache(path?: string) -- Evicts one file, or all.

# Reading
get_type(self) -> integer -- A `shape.SHAPE_TYPE_*` constant.
get_definition(self) -> ShapeDefinition -- A new table from which `create` makes a copy.
get_aabb(self) -> Aabb -- Its bounds in its own frame.
get_bounding_radius(self) -> number -- About its origin.
get_volume(self) -> number -- For a planar kind, its area.
get_mesh(self) -> Mesh -- A copy of the mesh as it was given. Its arrays are empty if there is none.
get_surface_mesh(self) -> Mesh -- The triangles of its boundary.
get_visual_mesh(self) -> Mesh -- Its model's mesh for drawing.

# Types
type Geometry -- A handle to geometry, with the methods of `bullet3d.geometry`. `==` tests for the same geometry.
type DecomposeOptions -- What `decompose` takes.
    .max_hulls?: integer -- From 1 to 256; 16 by default.
    .tolerance? -- The accepted distance from a hull to the mesh, over the bounding diagonal; 0.02 by default.
alias SolidName = "sphere"|"box"|"capsule"|"cylinder"|"cone"|"hull" -- The convex kinds of a 3D world.
alias MeshName = "mesh"|"plane"|"heightfield"|"tet_mesh"|"polyline" -- The kinds for terrain and soft bodies.
alias PlanarName = "circle"|"rectangle"|"polygon"|"segment"|"chain_segment" -- The kinds only for a planar world.
type ShapeDefinition -- A kind of geometry and its sizes. Give each size in only one of its two forms.
    .type?: SolidName|MeshName|PlanarName|integer -- A name or a `SHAPE_TYPE_*` constant. Results hold the constant.
    .diameter? -- Of a sphere, circle, capsule, cylinder or cone.
    .radius? -- Instead of `diameter`.
    .dimensions?: Vector -- The full side lengths of a box or rectangle.
    .half_extents?: Vector -- Instead of `dimensions`.
    .height? -- Of a cylinder or cone, or of a capsule's straight part.
    .total_height? -- Of a capsule with its caps, instead of `height`.
    .center?: Vector -- Baked into a sphere, circle, box or rectangle.
    .orientation?: Rotation -- Baked into a box or rectangle.
    .vertices?: Points -- Of a hull, mesh, tet mesh, polyline or polygon.
    .indices?: integer[]|integer[][] -- From 1: three for each triangle, or four for each tetrahedron.
    .materials?: string[] -- The material names of a mesh or heightfield.
    .triangle_materials?: integer[] -- An index into `materials` for each triangle, or 0 for none.
    .normal?: Vector -- Of a plane; +Y by default.
    .distance? -- Of a plane from the origin; 0 by default.
    .heights?: number[] -- Of a heightfield (heightmap), x fastest. The first is at x = z = 0.
    .columns?: integer -- A heightfield's samples along X.
    .rows?: integer -- A heightfield's samples along Z.
    .spacing?: number|number[] -- Between a heightfield's samples: one number, or x and z. 1 by default.
    .holes?: integer[] -- The cells of a heightfield that are open, from 1 and x fastest.
    .cell_materials?: integer[] -- An index into `materials` for each cell of a heightfield, or 0 for none.
    .closed?: boolean -- Whether a polyline returns to its start.
    .frame_axes?: Points -- One for each edge of a polyline, at right angles to it.
    .point1?: Vector -- The start of a segment.
    .point2?: Vector -- The end of a segment.
    .ghost1?: Vector -- The vertex before a chain segment.
    .ghost2?: Vector -- The vertex after a chain segment.
type Mesh -- Vertices and elements, in flat arrays.
    .nodes_per_element?: integer -- 2 for a polyline, 3 (the default) for triangles and 4 for tetrahedra.
    .vertices: number[] -- Three numbers for each.
    .indices: integer[] -- From 1.
    .skinning?: Skinning -- The skinning weights of its vertices.
    .materials?: string[] -- Material names.
    .triangle_materials?: integer[] -- An index into `materials` for each triangle, or 0 for none.
type Skinning -- The weights of a mesh's vertices.
    .weights_per_node: integer -- For each vertex.
    .indices: integer[] -- The node or segment of each weight, from 1.
    .weights: number[] -- Those of one vertex sum to 1.
]==],
}
