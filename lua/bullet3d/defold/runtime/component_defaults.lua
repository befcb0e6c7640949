-- The initial property values of the components that the host does not simulate.
local hash = require "bullet3d.defold.hash"
local scene_file = require "bullet3d.defold.files.scene_file"
local vmath = require("bullet3d").vmath

local component_defaults = {}

-- A reader takes the component's parsed file and the property's name, and returns the value.

local function from_constant(value)
    return function() return value end
end

local function from_number(default)
    return function(data, key) return data:get_optional(key, "number", default) end
end

-- Files store a flag either as a boolean or as 0 or 1, and the "boolean" type reads both.
local function read_flag(data, key)
    return data:get_optional(key, "boolean", false)
end

local function from_hash(field)
    return function(data) return hash.intern(data:get_optional(field, "string", "")) end
end

local function from_vector(default)
    return function(data, key)
        local block = data:get_optional(key, "block")
        if not block then
            return default
        end
        local vector = default * 0
        for axis in (getmetatable(default) == "vmath.vector3" and "xyz" or "xyzw"):gmatch(".") do
            vector[axis] = block:get_optional(axis, "number", 0)
        end
        return vector
    end
end

local ORTHOGRAPHIC_MODES = { ORTHO_MODE_FIXED = 0, ORTHO_MODE_AUTO_FIT = 1, ORTHO_MODE_AUTO_COVER = 2 }
local WHITE, UNIT_SCALE, EMPTY_HASH = vmath.vector4(1), from_constant(vmath.vector3(1)), from_constant(hash.intern(""))

local READERS = {
    camera = {
        aspect_ratio = from_number(1), fov = from_number(math.pi / 4), near_z = from_number(0.1),
        far_z = from_number(1000), orthographic_zoom = from_number(1), auto_aspect_ratio = read_flag,
        orthographic_projection = read_flag,
        orthographic_mode = function(data, key) return ORTHOGRAPHIC_MODES[data:get_optional(key, "word")] or 0 end,
    },
    gui = { material = from_hash("material"), materials = EMPTY_HASH, fonts = EMPTY_HASH, textures = EMPTY_HASH },
    label = {
        color = from_vector(WHITE), outline = from_vector(vmath.vector4(0, 0, 0, 1)),
        shadow = from_vector(vmath.vector4(0, 0, 0, 1)), size = from_vector(vmath.vector3()), scale = UNIT_SCALE,
        leading = from_number(1), tracking = from_number(0), line_break = read_flag, font = from_hash("font"),
        material = from_hash("material"), text = function(data, key) return data:get_optional(key, "string", "") end,
    },
    mesh = { material = from_hash("material"), vertices = from_hash("vertices"), tint = from_constant(WHITE) },
    model = {
        animation = from_hash("default_animation"), cursor = from_constant(0), playback_rate = from_constant(1),
        material = from_hash("material"), tint = from_constant(WHITE),
    },
    sound = { gain = from_number(1), pan = from_number(0), speed = from_number(1), sound = from_hash("sound") },
    sprite = {
        animation = from_hash("default_animation"), cursor = from_constant(0), playback_rate = from_number(1),
        frame_count = from_constant(1), image = from_hash("tile_set"), material = from_hash("material"),
        scale = UNIT_SCALE, size = from_vector(vmath.vector3()), slice = from_constant(vmath.vector4()),
        tint = from_constant(WHITE),
    },
    tilemap = { material = from_hash("material"), tile_source = from_hash("tile_set"), tint = from_constant(WHITE) },
}
for unit = 0, 15 do
    READERS.model["texture" .. unit], READERS.mesh["texture" .. unit] = EMPTY_HASH, EMPTY_HASH
end

---The initial value of the property `key`, or nil if there is none. The caller must not modify it.
---@param game table
---@param component table
---@param key string
---@return any
function component_defaults.get(game, component, key)
    local read = READERS[component.kind] and READERS[component.kind][key]
    return read and read(scene_file.get_component_data(game.project, component.prototype), key)
end

return component_defaults
