---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.geometry.methods
local methods = {}

---Immutable collision geometry, shared by any number of shapes and worlds.
---@class bullet3d.geometry: bullet3d.geometry.methods
local functions = {}

---A missing radius or half extent is 0.5, and an overall height 2.
---@param definition bullet3d.ShapeDefinition
---@return bullet3d.Geometry
function functions.create(definition) end

---Its convex hull.
---@param geometry bullet3d.Geometry
---@return bullet3d.Geometry
function methods.hull_of(geometry) end

---Convex decomposition: hulls that together contain a mesh or tet mesh, the largest first.
---@param geometry bullet3d.Geometry
---@param options? bullet3d.DecomposeOptions
---@return bullet3d.Geometry[]
function methods.decompose(geometry, options) end

---Releases this handle, as `<close>` and collection do. Shapes and other handles keep the geometry.
---@param geometry bullet3d.Geometry
function methods.release(geometry) end

---Whether the value is a geometry handle that has not been released. It never raises.
---@param geometry any
---@return boolean
function methods.is_valid(geometry) end

---The number of live geometries in this Lua state.
---@return integer
function functions.count() end

---Reads a model file. One that is missing or malformed gives nil and a message.
---@param path string
---@param options? bullet3d.LoadOptions
---@return bullet3d.Geometry? geometry
---@return string? message
function functions.load(path, options) end

---As `load`, from a string. `format` is the extension without its dot.
---@param bytes string
---@param format string
---@param options? bullet3d.LoadOptions
---@return bullet3d.Geometry? geometry
---@return string? message
function functions.load_bytes(bytes, format, options) end

---The geometry of a model table.
---@param model bullet3d.Model
---@return bullet3d.Geometry
function functions.from_model(model) end

---While it is on, `load` reads a file once for each set of options.
---@param enabled boolean
function functions.enable_file_cache(enabled) end

---Evicts one file, or all.
---@param path? string
function functions.clear_file_cache(path) end

---A `shape.SHAPE_TYPE_*` constant.
---@param geometry bullet3d.Geometry
---@return integer
function methods.get_type(geometry) end

---A new table from which `create` makes a copy.
---@param geometry bullet3d.Geometry
---@return bullet3d.ShapeDefinition
function methods.get_definition(geometry) end

---Its bounds in its own frame.
---@param geometry bullet3d.Geometry
---@return bullet3d.Aabb
function methods.get_aabb(geometry) end

---About its origin.
---@param geometry bullet3d.Geometry
---@return number
function methods.get_bounding_radius(geometry) end

---For a planar kind, its area.
---@param geometry bullet3d.Geometry
---@return number
function methods.get_volume(geometry) end

---A copy of the mesh as it was given. Its arrays are empty if there is none.
---@param geometry bullet3d.Geometry
---@return bullet3d.Mesh
function methods.get_mesh(geometry) end

---The triangles of its boundary.
---@param geometry bullet3d.Geometry
---@return bullet3d.Mesh
function methods.get_surface_mesh(geometry) end

---Its model's mesh for drawing.
---@param geometry bullet3d.Geometry
---@return bullet3d.Mesh
function methods.get_visual_mesh(geometry) end

return functions
