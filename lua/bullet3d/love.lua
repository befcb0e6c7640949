-- A debug renderer for LÖVE 11. See docs/love.md.
local arguments = require "bullet3d.draw.arguments"
local bullet3d = require "bullet3d"
local gpu_meshes = require "bullet3d.love.gpu_meshes"
local renderer = require "bullet3d.love.renderer"

local bullet3d_love = {}

---@class bullet3d.love.Camera
---@field position any
---@field target any
---@field fov? number The vertical field of view, in radians.

---@class bullet3d.love.DrawOptions: bullet3d.draw.LayerOptions
---@field wireframe? boolean
---@field interpolate? boolean
---@field shadows? boolean

local FIELD_OF_VIEW = arguments.define_type("a number of radians between 0 and pi", function(value)
    return type(value) == "number" and value > 0 and value < math.pi
end)
local GEOMETRY = arguments.define_type("a live geometry", bullet3d.geometry.is_valid)

local CAMERA_SCHEMA = arguments.create_schema {
    { "position", arguments.VECTOR, required = true },
    { "target", arguments.VECTOR, required = true },
    { "fov", FIELD_OF_VIEW, math.pi / 3 },
}
local OPTIONS_SCHEMA = arguments.create_schema({
    { "wireframe", arguments.BOOLEAN, false },
    { "interpolate", arguments.BOOLEAN, false },
    { "shadows", arguments.BOOLEAN, true },
}, arguments.LAYER_FIELDS)

local function check_graphics_module(function_name)
    if not (love and love.graphics) then
        error(function_name .. ": love.graphics is not available; this module runs only in LÖVE", 3)
    end
end

---Draws the world to the current render target, which needs a depth buffer. The graphics state is preserved.
---@param world any
---@param camera bullet3d.love.Camera
---@param options? bullet3d.love.DrawOptions
function bullet3d_love.draw(world, camera, options)
    arguments.read("bullet3d.love.draw", "world (argument #1)", arguments.WORLD, world)
    camera = arguments.read_table("bullet3d.love.draw", "camera", 2, CAMERA_SCHEMA, camera)
    options = arguments.read_table("bullet3d.love.draw", "options", 3, OPTIONS_SCHEMA, options)
    if bullet3d.vmath.length(camera.position - camera.target) == 0 then
        error("bullet3d.love.draw: camera.position must differ from camera.target", 2)
    end
    check_graphics_module "bullet3d.love.draw"
    renderer.draw_world(world, camera, options)
end

---Creates a LÖVE Mesh of the geometry's surface, with the attributes VertexPosition and VertexNormal.
---@param geometry any
---@return any mesh
function bullet3d_love.create_mesh(geometry)
    arguments.read("bullet3d.love.create_mesh", "geometry (argument #1)", GEOMETRY, geometry)
    local surface = geometry:get_surface_mesh()
    if not surface.indices[1] then
        error("bullet3d.love.create_mesh: geometry (argument #1) has no triangles, as a plane or a line has none", 2)
    end
    check_graphics_module "bullet3d.love.create_mesh"
    return gpu_meshes.create_with_normals(surface)
end

return bullet3d_love
