-- A small game on bullet3d: run `love examples/love`. See docs/love.md.
local Game = require "game"
local bullet3d = require "bullet3d"
local bullet3d_love = require "bullet3d.love"

local vector3 = bullet3d.vmath.vector3

local CAMERA_OFFSET, TARGET_OFFSET = vector3(0, 6.5, 7), vector3(0, 0.3, -2.5)
local HELP = "WASD or arrows: walk    Space: jump    F: shoot    E, Q: grow, shrink the ball\n"
    .. "R: restart    Tab: debug layers    V: wireframe"

local game, options

local function get_axis(negative_keys, positive_keys)
    return (love.keyboard.isDown(positive_keys) and 1 or 0) - (love.keyboard.isDown(negative_keys) and 1 or 0)
end

function love.load()
    love.graphics.setBackgroundColor(0.96, 0.96, 0.98)
    love.graphics.setNewFont(15)
    game, options = Game.new(), { interpolate = true }
end

function love.update(dt)
    game:update(dt, {
        direction = vector3(get_axis({ "a", "left" }, { "d", "right" }), 0, get_axis({ "w", "up" }, { "s", "down" })),
        jump = love.keyboard.isDown "space",
        shoot = love.keyboard.isDown "f",
        growth = get_axis("q", "e"),
    })
end

function love.keypressed(key)
    if key == "r" then
        game.world:destroy()
        game = Game.new()
    elseif key == "tab" then
        options.contacts, options.velocities = not options.contacts, not options.velocities
    elseif key == "v" then
        options.wireframe = not options.wireframe
    elseif key == "escape" then
        love.event.quit()
    end
end

local function draw_panel(text, y, line_count)
    local font = love.graphics.getFont()
    love.graphics.setColor(1, 1, 1, 0.85)
    love.graphics.rectangle("fill", 12, y, font:getWidth(text) + 24, line_count * font:getHeight() + 16, 8)
    love.graphics.setColor(0.15, 0.19, 0.24)
    love.graphics.print(text, 24, y + 8)
end

function love.draw()
    -- The camera is interpolated too, or the player would jitter against it.
    local position = game.player:get_object():get_interpolated_transform()
    bullet3d_love.draw(game.world,
        { position = position + CAMERA_OFFSET, target = position + TARGET_OFFSET, fov = math.rad(50) }, options)
    draw_panel(game.score == #game.crates and "You win!"
        or ("Push or shoot the crates into the green goal: %d of %d"):format(game.score, #game.crates), 12, 1)
    draw_panel(HELP, love.graphics.getHeight() - 62, 2)
end
