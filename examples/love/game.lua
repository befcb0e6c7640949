-- The rules and the physics of the game: get every crate into the goal. This file does not use LÖVE.
local bullet3d = require "bullet3d"

local vector3 = bullet3d.vmath.vector3

local GRAVITY, WALK_SPEED, JUMP_SPEED, SHOT_SPEED = 10, 4.5, 5, 22
local SHOT_INTERVAL, MAX_SHOT_COUNT = 0.25, 12
local MIN_BALL_DIAMETER, MAX_BALL_DIAMETER, BALL_GROWTH_RATE = 0.8, 3.2, 1.6

local Game = {}
Game.__index = Game

local function create_static_box(world, position, dimensions, rotation)
    return world:create_object {
        type = "static", position = position, rotation = rotation, shape = { type = "box", dimensions = dimensions },
    }
end

local function create_arena(world)
    world:create_object { type = "static", shape = { type = "plane" } }
    for _, side in ipairs { -1, 1 } do
        create_static_box(world, { 9.25 * side, 0.6, 0 }, { 0.5, 1.2, 17 })
        create_static_box(world, { 0, 0.6, 8.25 * side }, { 18, 1.2, 0.5 })
    end
    for step = 1, 4 do
        create_static_box(world, { -7.5, step / 8, 1 - 0.8 * step }, { 3, step / 4, 0.8 })
    end
    create_static_box(world, { -7.5, 0.5, -5.3 }, { 3, 1, 5.4 })
end

local function create_crates(world)
    local crates, geometry = {}, bullet3d.geometry.create { type = "box", dimensions = { 0.9, 0.9, 0.9 } }
    local function add_crate(x, y, z)
        crates[#crates + 1] = world:create_object {
            shape = geometry, position = { x, y, z }, mass = 8, friction = 0.3,
        }
    end
    add_crate(0, 0.45, 2)
    add_crate(-7.2, 1.45, -5.5)
    for row = 0, 3 do
        for column = 0, 3 - row do
            add_crate(-3.5 + column + row / 2, 0.45 + 0.9 * row, -3)
        end
    end
    return crates
end

function Game.new()
    local world = bullet3d.world.create { gravity = { 0, -GRAVITY, 0 }, max_substeps = 8 }
    create_arena(world)
    local self = setmetatable({
        world = world,
        crates = create_crates(world),
        -- A sensor: it reports overlaps and has no collision response.
        goal = world:create_object {
            type = "trigger", position = { 1.5, 0.15, -6.25 }, shape = { type = "box", dimensions = { 15, 0.3, 3.5 } },
        },
        ball = world:create_object {
            position = { 4, 0.4, -0.5 }, density = 15, rolling_resistance = 0.02, custom_color = { 0.65, 0.54, 0.85 },
            shape = { type = "sphere", diameter = MIN_BALL_DIAMETER },
        },
        player = world:create_mover { position = { 0, 0, 5 }, radius = 0.35 },
        velocity = vector3(),
        facing = vector3(0, 0, -1),
        input = { direction = vector3() },
        shots = {},
        shot_cooldown = 0,
        score = 0,
    }, Game)
    self.player:get_object():get_shape(1):set_custom_color { 0.9, 0.25, 0.3 }
    -- Game logic runs at the fixed timestep, so it behaves the same at every frame rate.
    world:set_substep_callback(function(_, time_step)
        self:move_player(time_step)
        self:update_shots(time_step)
        self:resize_ball(time_step)
    end)
    return self
end

function Game:move_player(time_step)
    local direction, velocity = self.input.direction, self.velocity
    if bullet3d.vmath.length(direction) > 0 then
        direction = bullet3d.vmath.normalize(direction)
        self.facing = direction
    end
    velocity.x, velocity.z = direction.x * WALK_SPEED, direction.z * WALK_SPEED
    velocity.y = velocity.y - GRAVITY * time_step
    local result = self.player:move(velocity * time_step)
    self.velocity = self.player:clip_velocity(velocity)
    if result.grounded and self.input.jump then
        self.velocity.y = JUMP_SPEED
    end
end

-- Continuous collision detection is automatic, so a fast shot does not tunnel.
function Game:update_shots(time_step)
    self.shot_cooldown = self.shot_cooldown - time_step
    if not self.input.shoot or self.shot_cooldown > 0 then
        return
    end
    self.shot_cooldown = SHOT_INTERVAL
    if #self.shots == MAX_SHOT_COUNT then
        table.remove(self.shots, 1):destroy()
    end
    self.shots[#self.shots + 1] = self.world:create_object {
        position = self.player:get_position() + vector3(0, 1, 0) + self.facing * 0.6,
        linear_velocity = self.facing * SHOT_SPEED,
        mass = 7, rolling_resistance = 0.1, custom_color = { 0.25, 0.3, 0.36 },
        shape = { type = "sphere", radius = 0.16 },
    }
end

-- set_shape resizes the ball in place. Its mass follows its volume, and it pushes aside what it grows into.
function Game:resize_ball(time_step)
    local growth = self.input.growth or 0
    if growth ~= 0 then
        local shape = self.ball:get_shape(1)
        local definition = shape:get_shape()
        local diameter = definition.diameter + growth * BALL_GROWTH_RATE * time_step
        definition.diameter = math.min(math.max(diameter, MIN_BALL_DIAMETER), MAX_BALL_DIAMETER)
        shape:set_shape(definition)
    end
end

local function is_in_list(list, value)
    for _, item in ipairs(list) do
        if item == value then
            return true
        end
    end
    return false
end

function Game:handle_event(event)
    local is_entering = event.type == "trigger_begin"
    if (is_entering or event.type == "trigger_end") and event.visitor_shape:is_valid()
        and is_in_list(self.crates, event.visitor_shape:get_collision_object()) then
        self.score = self.score + (is_entering and 1 or -1)
    end
end

-- `input` has `direction` (a vector3), the booleans `jump` and `shoot`, and `growth` (-1, 0 or 1).
function Game:update(dt, input)
    self.input = input
    self.world:step(dt)
    for _, event in ipairs(self.world:get_events()) do
        self:handle_event(event)
    end
end

return Game
