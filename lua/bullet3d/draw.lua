-- Debug views of a world: SVG stills and HTML replays. See docs/drawing.md.
local Recorder = require "bullet3d.draw.recorder"
local arguments = require "bullet3d.draw.arguments"
local svg = require "bullet3d.draw.svg"

local draw = {}

---@class bullet3d.draw.LayerOptions
---@field shapes? boolean
---@field constraints? boolean
---@field contacts? boolean
---@field aabbs? boolean
---@field centers_of_mass? boolean
---@field velocities? boolean

---@class bullet3d.draw.ViewOptions: bullet3d.draw.LayerOptions
---@field title? string
---@field azimuth? number Radians about Y, from looking along -Z.
---@field elevation? number Radians above the horizon.
---@field bounds? { lower: any, upper: any } The region to show.
---@field labels? boolean Whether to write each object's id over it.

---@class bullet3d.draw.StillOptions: bullet3d.draw.ViewOptions
---@field width? integer Pixels.
---@field height? integer
---@field legend? boolean

local VIEW_FIELDS = {
    { "title", arguments.STRING },
    { "azimuth", arguments.ANGLE },
    { "elevation", arguments.ANGLE },
    { "bounds", arguments.BOUNDS },
    { "labels", arguments.BOOLEAN, false },
}
local STILL_FIELDS = {
    { "width", arguments.PIXEL_COUNT, 800 },
    { "height", arguments.PIXEL_COUNT, 500 },
    { "legend", arguments.BOOLEAN, true },
}
local RECORDER_SCHEMA = arguments.create_schema(VIEW_FIELDS, arguments.LAYER_FIELDS)
local SVG_SCHEMA = arguments.create_schema(VIEW_FIELDS, STILL_FIELDS, arguments.LAYER_FIELDS)

local function set_default_angles(world, options)
    options.azimuth = options.azimuth or world:is_planar() and 0 or 0.55
    options.elevation = options.elevation or world:is_planar() and 0 or 0.45
    return options
end

---Renders the current state of the world.
---@param world any
---@param options? bullet3d.draw.StillOptions
---@return string svg
function draw.svg(world, options)
    arguments.read("bullet3d.draw.svg", "world (argument #1)", arguments.WORLD, world)
    options = arguments.read_table("bullet3d.draw.svg", "options", 2, SVG_SCHEMA, options)
    return svg.render(world, set_default_angles(world, options))
end

---Starts a recording, whose first frame is the current state of the world.
---@param world any
---@param options? bullet3d.draw.ViewOptions
---@return bullet3d.draw.Recorder
function draw.recorder(world, options)
    arguments.read("bullet3d.draw.recorder", "world (argument #1)", arguments.WORLD, world)
    options = arguments.read_table("bullet3d.draw.recorder", "options", 2, RECORDER_SCHEMA, options)
    local recorder = Recorder.new(world, set_default_angles(world, options))
    recorder:capture()
    return recorder
end

return draw
