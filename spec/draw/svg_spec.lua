local bullet3d = require "bullet3d"
local draw = require "bullet3d.draw"
local scenes = require "spec.draw.scenes"
local support = require "spec.support"

local assert_near, assert_raises = support.assert_near, support.assert_raises

local function count_matches(text, pattern)
    return select(2, text:gsub(pattern, ""))
end

-- Returns the object ids, back to front.
local function get_drawing_order(svg)
    local ids = {}
    for id in svg:gmatch("<title>(.-)</title>") do
        ids[#ids + 1] = id
    end
    return ids
end

describe("draw.svg", function()
    for name, shape_types in pairs {
        spatial = "plane heightfield mesh tet_mesh box sphere capsule cylinder cone hull",
        planar = "segment polyline chain_segment circle rectangle capsule polygon",
    } do
        it("draws every " .. name .. " shape type, with a class for each state", function()
            local svg = draw.svg(scenes["create_" .. name .. "_world"]())
            for shape_type in shape_types:gmatch("%S+") do
                assert.matches("<title>" .. shape_type .. "</title>\n<[pc]", svg)
            end
            for _, state in ipairs { "static", "kinematic", "awake", "sleeping", "trigger" } do
                assert.matches('<g class="' .. state .. '">', svg)
            end
            assert.equal(name == "spatial", svg:find('<g class="soft">') ~= nil)
            assert.is_nil(svg:find("[%s\"-]nan") or svg:find("[%s\"-]inf"))
            assert.equal(svg, draw.svg(scenes["create_" .. name .. "_world"]()))
        end)
    end

    it("frames the drawn shapes, with their custom color and scaled size", function()
        local world = bullet3d.world.create()
        local sphere = { type = "sphere", radius = 1, center = { 1, 0, 0 }, custom_color = { 1, 0, 0 } }
        local hidden = { type = "box", world_drawing = false }
        world:create_object { shapes = { sphere, hidden }, scale = 3, position = { 9, 9, 9 } }
        local svg = draw.svg(world, { width = 400, height = 248, legend = false, azimuth = 0, elevation = 0 })
        local x, y, radius = svg:match('<circle cx="(.-)" cy="(.-)" r="(.-)" fill="#ff0000"')
        assert_near({ 200, 124, 100 }, { tonumber(x), tonumber(y), tonumber(radius) }, 0.1)
        assert.equal(0, count_matches(svg, "<path"))
    end)

    it("draws a floor before the bodies on it, near or far, and after them when seen from below", function()
        local world = bullet3d.world.create()
        world:create_object { id = "far", shape = { type = "box" }, position = { -4, 1, -4 } }
        world:create_object { id = "floor", type = "static", shape = { type = "box", dimensions = { 10, 1, 10 } } }
        world:create_object { id = "near", shape = { type = "box" }, position = { 4, 1, 4 } }
        assert.equal("floor", get_drawing_order(draw.svg(world))[1])
        local from_below = table.concat(get_drawing_order(draw.svg(world, { elevation = -1 })), " ")
        assert.matches("near.*floor", from_below)
    end)

    it("projects each enabled layer over the shapes", function()
        local world = bullet3d.world.create()
        world:create_object { shape = { type = "box" }, linear_velocity = { 4, 0, 0 } }
        local options = {
            width = 248, height = 248, legend = false, azimuth = 0, elevation = 0,
            bounds = { lower = { -1, -1, 0 }, upper = { 1, 1, 0 } },
        }
        assert.is_nil(draw.svg(world, options):find "velocities")
        options.velocities, options.aabbs = true, true
        local svg = draw.svg(world, options)
        assert.matches('"awake".*"aabbs".*"velocities"[^>]*>\n<path d="M124.0 124.0 224.0 124.0', svg)
        assert.matches('"aabbs"[^>]*>\n<path d="M74.0 174.0 174.0 174.0', svg)
        options.shapes = false
        assert.is_nil(draw.svg(world, options):find "awake")
    end)

    it("keeps ids and titles as text", function()
        local world = bullet3d.world.create()
        world:create_object { id = '<script>"&\1\xff%s', shape = { type = "box" } }
        local svg = draw.svg(world, { labels = true, title = "<b>" })
        assert.equal(2, count_matches(svg, "&#60;script&#62;&#34;&#38; \u{FFFD}%%s"))
        assert.is_nil(svg:find("<script") or svg:find("<b>"))
    end)

    it("draws shapes at the limits of size and position, and degenerate hulls", function()
        local world = bullet3d.world.create()
        for _, definition in ipairs {
            { shape = { type = "sphere", radius = 1e-6 } },
            { shape = { type = "box", half_extents = { 1e9, 1e-6, 1e9 } }, type = "static" },
            { shape = { type = "capsule", radius = 1e-6, height = 1e6 }, position = { 1e9, -1e9, 1e9 } },
            { shape = { type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0 } } },
            { shape = { type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0 } } },
        } do
            world:create_object(definition)
            local options = { aabbs = true, centers_of_mass = true }
            for _, text in ipairs { draw.svg(world, options),
                draw.recorder(world, options):html():match '"meshes".-\n' } do
                assert.is_nil(text:find "[%s\"%[,:-]nan" or text:find "[%s\"%[,:-]inf")
            end
        end
    end)

    it("draws an empty world, and rejects bad options", function()
        local world = bullet3d.world.create()
        assert.matches("^<svg .*</svg>\n$", draw.svg(world))
        assert_raises({ "draw.svg", "a live world", "got nil" }, draw.svg)
        assert_raises({ "unknown field 'size'", "width" }, draw.svg, world, { size = 1 })
        assert_raises({ "options.width", "got 1.5" }, draw.svg, world, { width = 1.5 })
        assert_raises("options.bounds", draw.svg, world, { bounds = { lower = { 1, 1, 1 } } })
        assert_raises({ "options.contacts", "true or false" }, draw.svg, world, { contacts = 1 })
        assert_raises("unknown field 'width'", draw.recorder, world, { width = 200 })
    end)
end)
