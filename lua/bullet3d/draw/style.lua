-- The colors, lighting and layers that all renderers share. A color is an integer 0xRRGGBB.
local native = require "bullet3d.draw.native"

local style = {}

---By object state, and by the element of a debug layer.
---@type table<string, integer>
style.COLORS = native.get_debug_colors()

---In legend order.
style.STATES = { "static", "kinematic", "awake", "sleeping", "trigger", "soft" }

---The layers of `world.get_debug_lines` that are drawn over the shapes, bottom first.
style.OVERLAY_LAYERS = { "aabbs", "constraints", "contacts", "centers_of_mass", "velocities" }

---Lighter than other static shapes, so that they are visible on a plane.
style.PLANE_COLOR = 0xd6dbe1

---The unit vector toward the light.
style.LIGHT_DIRECTION = { -0.48, 0.8, 0.36 }

---A face's color is multiplied by AMBIENT + DIFFUSE * dot(normal, LIGHT_DIRECTION).
style.AMBIENT, style.DIFFUSE = 0.78, 0.34

---A curved shape whose radius is below this many pixels is drawn with its coarse mesh.
style.COARSE_RADIUS = 16

local function to_byte(channel)
    return math.floor(math.min(math.max(channel, 0), 1) * 255 + 0.5)
end

---Clamps each channel to [0, 1].
---@param red number
---@param green number
---@param blue number
---@return integer
function style.pack_color(red, green, blue)
    return to_byte(red) * 0x10000 + to_byte(green) * 0x100 + to_byte(blue)
end

---@param color integer
---@return number red, number green, number blue From 0 to 1.
function style.unpack_color(color)
    return math.floor(color / 0x10000) / 255, math.floor(color / 0x100) % 0x100 / 255, color % 0x100 / 255
end

---@param instance bullet3d.draw.Instance
---@param object_state string
---@return integer color
---@return string state
function style.get_instance_color(instance, object_state)
    local state = instance.is_trigger and "trigger" or object_state
    return instance.color or instance.is_plane and state == "static" and style.PLANE_COLOR or style.COLORS[state], state
end

return style
