-- Builds the same small levels in a 3D and in a planar world. A level is drawn in XY, and in 3D is 20 deep in Z.
local bullet3d = require "bullet3d"

local Level = {}
Level.__index = Level

local DT, GRAVITY = 1 / 60, 10

local function merge_fields(base, overrides)
    for key, value in pairs(overrides or {}) do
        base[key] = value
    end
    return base
end

-- A block from (left, bottom) to (right, top), static unless `overrides`, which adds to its definition, says otherwise.
function Level:create_block(left, bottom, right, top, overrides)
    local shape = self.planar and { type = "rectangle", dimensions = { right - left, top - bottom } }
        or { type = "box", dimensions = { right - left, top - bottom, 20 } }
    local definition = { type = "static", position = { (left + right) / 2, (bottom + top) / 2, 0 }, shape = shape }
    return self.world:create_object(merge_fields(definition, overrides))
end

-- Its top is at y = 0.
function Level:create_floor(overrides)
    return self:create_block(-50, -1, 50, 0, overrides)
end

-- The convex solid with these { x, y } points.
function Level:create_prism(points)
    local vertices = {}
    for _, point in ipairs(points) do
        for _, z in ipairs(self.planar and { 0 } or { -10, 10 }) do
            vertices[#vertices + 1] = { point[1], point[2], z }
        end
    end
    local shape = { type = self.planar and "polygon" or "hull", vertices = vertices }
    return self.world:create_object { type = "static", shape = shape }
end

-- Rises from (left, 0) at `degrees` for a horizontal `length`.
function Level:create_ramp(left, degrees, length)
    return self:create_prism {
        { left, 0 }, { left + length, 0 }, { left + length, length * math.tan(math.rad(degrees)) },
    }
end

-- A hollow surface through the { x, y } points: a mesh or a polyline.
function Level:create_surface(points, overrides)
    local shape = { type = "polyline", vertices = points }
    if not self.planar then
        shape = { type = "mesh", vertices = {}, indices = {} }
        for i, point in ipairs(points) do
            shape.vertices[2 * i - 1], shape.vertices[2 * i] = { point[1], point[2], -10 }, { point[1], point[2], 10 }
            if i > 1 then
                local k = 2 * i - 3
                table.move({ k, k + 1, k + 2, k + 1, k + 3, k + 2 }, 1, 6, #shape.indices + 1, shape.indices)
            end
        end
    end
    return self.world:create_object(merge_fields({ type = "static", shape = shape }, overrides))
end

function Level:create_mover(x, y, overrides)
    return self.world:create_mover(merge_fields({ position = { x, y, 0 } }, overrides))
end

-- Runs frames of a game loop: gravity, a move at `speed` along X, a clipped velocity and a step. `options` may hold
-- `jump` (a first upward speed), `speed_z` (a speed along Z) and `on_frame(result, frame)`. Returns the last result.
function Level:run_frames(mover, speed, frames, options)
    options = options or {}
    local speed_y, result = options.jump or 0, nil
    for frame = 1, frames do
        local velocity = bullet3d.vmath.vector3(speed, speed_y - GRAVITY * DT, options.speed_z or 0)
        result = mover:move(velocity * DT)
        speed_y = mover:clip_velocity(velocity).y
        self.world:step(DT)
        if options.on_frame then
            options.on_frame(result, frame)
        end
    end
    return result
end

function Level:destroy()
    self.world:destroy()
end

return function(planar, options)
    local world = bullet3d.world.create(merge_fields({ planar = planar }, options))
    return setmetatable({ planar = planar, world = world }, Level)
end
