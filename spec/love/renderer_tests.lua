-- Expected pixel positions come from the pinhole camera model.
local bullet3d = require "bullet3d"
local bullet3d_love = require "bullet3d.love"
local scenes = require "spec.draw.scenes"
local screenshot = require "spec.love.screenshot"
local style = require "bullet3d.draw.style"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near, find_color = support.assert_near, screenshot.find_color

local RED, GREEN, BLUE = 0xff0000, 0x00ff00, 0x0000ff

-- In the 960 by 540 window, a unit in the plane z = 0 is 54 pixels long.
local CAMERA, UNIT = { position = { 0, 0, 10 }, target = { 0, 0, 0 }, fov = 2 * math.atan(0.5) }, 54

local function render(world, options, camera, name)
    love.graphics.setBackgroundColor(1, 1, 1)
    return screenshot.capture(function() bullet3d_love.draw(world, camera or CAMERA, options) end, name)
end

local function create_plate(world, color, position, fields)
    fields = fields or {}
    fields.position, fields.custom_color = position, { style.unpack_color(color) }
    fields.shape = { type = "box", dimensions = { 2, 1, 0.001 } }
    return world:create_object(fields)
end

-- The antialiased border makes up to one pixel of the outline uncertain.
local function assert_region(image, color, x, y, area)
    local region = find_color(image, color)
    assert_near({ 480 + x * UNIT, 270 - y * UNIT }, { region.x, region.y }, 1)
    assert_near(area * UNIT ^ 2, region.area, 5 * math.sqrt(area) * UNIT)
end

local function create_world()
    return bullet3d.world.create { gravity = { 0, 0, 0 } }
end

return function(test)
    test("a shape has its projected position and size, on the screen and on a canvas", function()
        local world = create_world()
        create_plate(world, RED, { 3, 2, 0 })
        assert_region(render(world), RED, 3, 2, 2)
        local canvas = love.graphics.newCanvas()
        love.graphics.setCanvas { canvas, depth = true }
        love.graphics.clear(1, 1, 1)
        bullet3d_love.draw(world, CAMERA)
        love.graphics.setCanvas()
        assert_region(canvas:newImageData(), RED, 3, 2, 2)
    end)

    test("a child shape follows its own and its object's rotation, and a capsule has its height", function()
        local world, quarter_turn = create_world(), bullet3d.vmath.quat_rotation_z(math.pi / 2)
        world:create_object { position = { 1, 0, 0 }, rotation = quarter_turn, shapes = {
            { type = "box", dimensions = { 2, 1, 0.001 }, position = { 2, 0, 0 }, custom_color = { 1, 0, 0 } },
        } }
        assert_region(render(world), RED, 1, 2, 2)
        local planar_world = bullet3d.world.create { planar = true }
        planar_world:create_object {
            shapes = { { type = "capsule", radius = 1, height = 3, custom_color = { 0, 0, 1 } } },
        }
        assert_region(render(planar_world), BLUE, 0, 0, 6 + math.pi)
    end)

    test("nearer shapes hide farther ones in either order of creation", function()
        for _, red_z in ipairs { -1, 1 } do
            local world = create_world()
            create_plate(world, RED, { 0, 0, red_z })
            create_plate(world, BLUE, { 0, 0, -red_z })
            local image = render(world)
            assert(find_color(image, red_z > 0 and BLUE or RED).area == 0)
        end
    end)

    test("edits, creation and destruction appear in the next frame", function()
        local world = create_world()
        local plate = create_plate(world, RED, { 0, 0, 0 }, { type = "static" })
        render(world)
        plate:get_shape(1):set_shape { type = "box", dimensions = { 4, 3, 0.001 } }
        for i = 1, 9 do
            create_plate(world, GREEN, { 6, i - 5, 0 })
        end
        local image = render(world)
        assert_region(image, RED, 0, 0, 12)
        assert_region(image, GREEN, 6, 0, 18)
        plate:destroy()
        assert(find_color(render(world), RED).area == 0)
    end)

    test("interpolate draws between the last two substeps", function()
        local world = create_world()
        create_plate(world, RED, { 0, 0, 0 }, { linear_velocity = { 120, 0, 0 } })
        world:step(2.25 / 60)
        assert_region(render(world), RED, 4, 0, 2)
        assert_region(render(world, { interpolate = true }), RED, 2.5, 0, 2)
    end)

    test("a soft body is drawn at its current position", function()
        local world = bullet3d.world.create()
        local cloth = world:create_soft_body { geometry = {
            type = "mesh", vertices = { -1, 0, 0, 1, 0, 0, 1, 1, 0, -1, 1, 0 }, indices = { 1, 2, 3, 1, 3, 4 },
        } }
        assert_region(render(world), style.COLORS.soft, 0, 0.5, 2)
        world:step(0.5)
        assert_region(render(world), style.COLORS.soft, 0, 0.5 + cloth:get_positions()[2], 2)
    end)

    test("a shadow falls along the light direction", function()
        local world, camera = create_world(), { position = { 0, 10, 0 }, target = { 0, 0, 0 }, fov = CAMERA.fov }
        world:create_object { type = "static", custom_color = { 0, 1, 0 }, shape = { type = "plane" } }
        world:create_object { position = vector.scale(style.LIGHT_DIRECTION, 3), shape = { type = "sphere" } }
        local function get_green(options)
            return (select(2, render(world, options, camera):getPixel(488, 278)))
        end
        assert_near(1, get_green { shadows = false }, 0.01)
        assert_near(0.82, get_green {}, 0.02)
    end)

    test("each layer and the wireframe are drawn on request", function()
        local world = create_world()
        local plate = create_plate(world, RED, { 0, 0, 0 }, { linear_velocity = { 0, 16, 0 } })
        assert(find_color(render(world), style.COLORS.velocity).area == 0)
        local image = render(world, { velocities = true, shapes = false })
        local arrow = find_color(image, style.COLORS.velocity)
        assert_near({ 480, 270 - 2 * UNIT }, { arrow.x, arrow.y }, 6)
        assert(find_color(image, RED).area == 0)
        plate:set_position { 1, 1, 0 }
        local outline = find_color(render(world, { wireframe = true }), RED)
        assert(outline.area > 0 and outline.area < 6 * UNIT * 2.5)
        assert_near({ 480 + UNIT, 270 - UNIT }, { outline.x, outline.y }, 2)
    end)

    test("a line that crosses the near plane is clipped", function()
        local world = create_world()
        world:create_object { position = { 0, -1, 10 }, linear_velocity = { 0, 0, -40 }, shape = { type = "sphere" } }
        local line = find_color(render(world, { velocities = true, shapes = false }), style.COLORS.velocity)
        assert_near({ 480, (270 + UNIT + 540) / 2 }, { line.x, line.y }, 8)
    end)

    for _, name in ipairs { "spatial", "planar" } do
        test("a " .. name .. " world shows every state", function()
            local world = scenes["create_" .. name .. "_world"]()
            local camera = { position = name == "planar" and { 0, 1, 8 } or { 3, 6, 8 }, target = { 0, 1, 0 } }
            local image = render(world, { centers_of_mass = true }, camera, name)
            for _, state in ipairs { "static", "kinematic", "awake", "sleeping",
                name == "spatial" and "soft" or nil } do
                assert(find_color(image, style.COLORS[state]).area > 200, state)
            end
        end)
    end

    test("the graphics state is preserved, and a drawn world can be collected", function()
        local references = setmetatable({}, { __mode = "v" })
        local function draw_temporary_world()
            local world = scenes.create_spatial_world()
            references[1] = world
            bullet3d_love.draw(world, CAMERA, { aabbs = true })
        end
        love.graphics.setBlendMode "add"
        draw_temporary_world()
        assert(love.graphics.getBlendMode() == "add" and love.graphics.getDepthMode() == "always")
        assert(not love.graphics.getShader() and not love.graphics.getCanvas() and love.graphics.getStackDepth() == 0)
        collectgarbage()
        assert(not references[1])
    end)

    test("create_mesh has sharp normals on a box and smooth ones on a sphere", function()
        local box = bullet3d_love.create_mesh(bullet3d.geometry.create { type = "box", dimensions = { 2, 2, 2 } })
        assert(box:getVertexCount() == 36)
        for i = 1, 36 do
            local x, y, z, normal_x, normal_y, normal_z = box:getVertex(i)
            assert_near(1, math.max(x * normal_x, y * normal_y, z * normal_z))
        end
        local sphere = bullet3d_love.create_mesh(bullet3d.geometry.create { type = "sphere", radius = 1 })
        for i = 1, sphere:getVertexCount() do
            assert_near({ sphere:getVertexAttribute(i, 1) }, { sphere:getVertexAttribute(i, 2) }, 0.01)
        end
    end)
end
