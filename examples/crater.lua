-- Editable terrain: an explosion digs a crater, which wakes only the crate above it, and a ball falls through a hole.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local SAMPLE_COUNT = 65 -- along each side, 1 m apart
local CELL_COUNT = SAMPLE_COUNT - 1

local function get_cell_index(x, z)
    return math.floor(z) * CELL_COUNT + math.floor(x) + 1
end

local heights, cell_materials = {}, {}
for i = 1, SAMPLE_COUNT * SAMPLE_COUNT do
    heights[i] = 0
end
for i = 1, CELL_COUNT * CELL_COUNT do
    cell_materials[i] = (i - 1) % CELL_COUNT < 32 and 1 or 2
end

local world = bullet3d.world.create()
local terrain = world:create_object {
    type = "static",
    shape = {
        type = "heightfield", columns = SAMPLE_COUNT, rows = SAMPLE_COUNT, heights = heights,
        materials = { "grass", "sand" }, cell_materials = cell_materials, holes = { get_cell_index(50, 50) },
    },
}:get_shape(1)

-- Digs a parabolic bowl around the sample at (center_x, center_z).
local function dig_crater(center_x, center_z, radius, depth)
    local patch = {}
    for z = -radius, radius do
        for x = -radius, radius do
            patch[#patch + 1] = depth * math.min((x * x + z * z) / radius ^ 2 - 1, 0)
        end
    end
    terrain:set_heights(center_x - radius + 1, center_z - radius + 1, 2 * radius + 1, patch)
end

local crates = {
    world:create_object { id = "near", position = { 20, 0.5, 20 }, shape = { type = "box" } },
    world:create_object { id = "far", position = { 45, 0.5, 20 }, shape = { type = "box" } },
}
world:step(5)
dig_crater(20, 20, 8, 2)
for _, crate in ipairs(crates) do
    print(("the %s crate is %s"):format(crate:get_id(), crate:is_awake() and "awake" or "asleep"))
end

local ball = world:create_object { position = { 50.5, 1, 50.5 }, shape = { type = "sphere", radius = 0.3 } }
world:step(3)
for _, crate in ipairs(crates) do
    local hit = assert(world:cast_ray_closest(crate:get_position(), { 0, -5, 0 }))
    print(("the %s crate rests on %s at height %.1f"):format(
        crate:get_id(), hit.shape:get_material_name(hit.triangle_index), math.floor(10 * hit.point.y + 0.5) / 10))
end
print(ball:get_position().y < -1 and "the ball fell through the hole" or "the ball is on the ground")
