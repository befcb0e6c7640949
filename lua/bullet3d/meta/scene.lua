---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---Levels from glTF files, with their bodies, triggers and joints.
---@class bullet3d.scene
local functions = {}

---Adds the default scene of a .gltf or .glb file to a 3D world. A failure gives nil and a message, and adds nothing.
---@param world bullet3d.World
---@param path string
---@param options? bullet3d.SceneOptions
---@return bullet3d.Scene? scene
---@return string? message
function functions.load(world, path, options) end

---As `load`, from a string. `format` is "gltf" or "glb".
---@param world bullet3d.World
---@param bytes string
---@param format string
---@param options? bullet3d.SceneOptions
---@return bullet3d.Scene? scene
---@return string? message
function functions.load_bytes(world, bytes, format, options) end

return functions
