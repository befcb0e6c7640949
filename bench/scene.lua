-- An engine-independent benchmark scene: geometries, bodies, joints, and the workload to measure.
local random = require "spec.support.random"

local Scene = {}
Scene.__index = Scene

local IDENTITY, ZERO = { 0, 0, 0, 1 }, { 0, 0, 0 }

-- `size` multiplies the number of bodies and triangles.
function Scene.new(size)
    return setmetatable({ size = size, random = random(1), geometries = {}, bodies = {}, joints = {} }, Scene)
end

-- Returns the item count along each of `dimensions` (1) axes, given `base_count` at size 1.
function Scene:scale_count(base_count, dimensions)
    return math.max(2, math.floor(base_count * self.size ^ (1 / (dimensions or 1)) + 0.5))
end

-- Returns the number of queries or steps to measure: `base_count` at size 1 or more, and fewer below.
function Scene:scale_repeats(base_count)
    return math.ceil(base_count * math.min(1, math.sqrt(self.size)))
end

-- Returns the geometry's index. What its numbers and indices mean:
--   sphere, circle: radius             box, rectangle: half extents
--   capsule, cylinder: radius, height  hull: points
--   mesh: points; triangles from 1     heightfield: a square of heights, 1 apart; samples along a side
--   compound: position and rotation of each child; the children's geometries
function Scene:add_geometry(kind, numbers, indices)
    table.insert(self.geometries, { type = kind, numbers = numbers, indices = indices or {} })
    return #self.geometries
end

-- Returns the body's index. A mass of 0 makes it static.
function Scene:add_body(geometry, mass, position, rotation, velocity)
    table.insert(self.bodies, {
        geometry = geometry,
        mass = mass,
        position = position,
        rotation = rotation or IDENTITY,
        velocity = velocity or ZERO,
    })
    return #self.bodies
end

-- Joins two unrotated bodies at a world point. A "hinge" rotates about Z, from 0 to `limit` radians; a "cone" twists
-- about X and swings, by `limit` each way.
function Scene:add_joint(kind, a, b, pivot, limit)
    table.insert(self.joints, { type = kind, a = a, b = b, pivot = pivot, limit = limit })
end

-- Sets the workload. `kind` is a key of WORKLOADS in bench/engine.lua. Options:
--   data: its input, flat             repeats: how many steps, or passes over `data`
--   warmup: untimed steps before it   asleep: bodies sleep after those, where otherwise they never do
--   events: collect contact events    churn: bodies to destroy and create again before each step
function Scene:set_workload(kind, options)
    options.kind, options.data, options.repeats = kind, options.data or {}, options.repeats or 1
    options.warmup, options.churn = options.warmup or 0, options.churn or 0
    self.workload = options
end

-- The file that bench/peers/scene.hpp reads: words and numbers, with a count before each list.
function Scene:save(path)
    local file = assert(io.open(path, "w"))
    local function write_line(...)
        for _, value in ipairs { ... } do
            assert(file:write(type(value) == "table" and table.concat(value, " ") or value, " "))
        end
        assert(file:write("\n"))
    end
    write_line(#self.geometries)
    for _, geometry in ipairs(self.geometries) do
        write_line(geometry.type, #geometry.numbers, geometry.numbers, #geometry.indices, geometry.indices)
    end
    write_line(#self.bodies)
    for _, body in ipairs(self.bodies) do
        write_line(body.geometry, body.mass, body.position, body.rotation, body.velocity)
    end
    write_line(#self.joints)
    for _, joint in ipairs(self.joints) do
        write_line(joint.type, joint.a, joint.b, joint.pivot, joint.limit)
    end
    local workload = self.workload
    write_line(workload.kind, workload.repeats, workload.warmup, workload.asleep and 1 or 0, workload.events and 1 or 0,
        workload.churn)
    write_line(#workload.data, workload.data)
    assert(file:close())
end

return Scene
