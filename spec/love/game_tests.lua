-- Plays examples/love through its LÖVE callbacks, with a scripted keyboard and a frame rate that is not the timestep's.
local screenshot = require "spec.love.screenshot"
local style = require "bullet3d.draw.style"
local support = require "spec.support"

local assert_near, find_color = support.assert_near, screenshot.find_color

local FRAME_RATE, PLAYER_COLOR, BALL_COLOR = 75, style.pack_color(0.9, 0.25, 0.3), style.pack_color(0.65, 0.54, 0.85)

local pressed_keys, game = {}, nil

local function is_key_down(keys)
    for _, key in ipairs(type(keys) == "table" and keys or { keys }) do
        if pressed_keys[key] then
            return true
        end
    end
    return false
end

-- Runs the game for `seconds` with the space-separated `keys` held down.
local function hold_keys(keys, seconds)
    pressed_keys = {}
    for key in keys:gmatch "%S+" do
        pressed_keys[key] = true
    end
    for _ = 1, seconds * FRAME_RATE + 0.5 do
        love.update(1 / FRAME_RATE)
    end
end

-- Wraps Game.new, to inspect the game that main.lua creates.
local function load_example()
    package.path = "examples/love/?.lua;" .. package.path
    local Game = require "game"
    local create_game = Game.new
    function Game.new()
        game = create_game()
        return game
    end
    love.keyboard.isDown = is_key_down
    dofile "examples/love/main.lua"
end

return function(test)
    load_example()

    test("the player walks, jumps, and pushes a crate into the goal", function()
        love.load()
        hold_keys("d", 0.4)
        assert_near({ 1.8, 0, 5 }, game.player:get_position(), 0.1)
        hold_keys("space", 0.5)
        assert_near(5 ^ 2 / (2 * 10), game.player:get_position().y, 0.1)
        hold_keys("", 0.8)
        game.crates[1]:set_position { game.player:get_position().x, 0.45, 2 }
        assert(game.score == 0)
        hold_keys("w", 2.1)
        hold_keys("", 1)
        assert(game.crates[1]:get_position().z < -4.5 and game.score == 1)
    end)

    test("the interpolated player advances equally in every frame", function()
        love.load()
        hold_keys("d", 0.2)
        local object = game.player:get_object()
        for _ = 1, 10 do
            local previous_x = object:get_interpolated_transform().x
            hold_keys("d", 1 / FRAME_RATE)
            assert_near(4.5 / FRAME_RATE, object:get_interpolated_transform().x - previous_x, 1e-3)
        end
    end)

    test("shots knock crates into the goal, the ball grows, and the screenshot shows both", function()
        love.load()
        local before = screenshot.capture(love.draw)
        local ball_mass = game.ball:get_mass()
        hold_keys("a e", 0.36)
        hold_keys("w e", 0.5)
        hold_keys("f e", 0.3)
        hold_keys("a e", 0.2)
        hold_keys("w e", 0.08)
        hold_keys("f e", 0.6)
        local image = screenshot.capture(love.draw, "game")
        assert_near(4 ^ 3, game.ball:get_mass() / ball_mass, 0.01)
        assert(find_color(image, BALL_COLOR).area > 12 * find_color(before, BALL_COLOR).area)
        assert(find_color(image, style.COLORS.awake).area > 5000)
        -- The camera follows the player, whose position in the window therefore does not change.
        local player, initial_player = find_color(image, PLAYER_COLOR), find_color(before, PLAYER_COLOR)
        assert(player.area > 1000)
        assert_near({ 480, initial_player.y }, { player.x, player.y }, 1)
        hold_keys("f", 2)
        assert(game.score >= 1)
    end)

    test("the keys switch the debug layers, and restart", function()
        love.load()
        hold_keys("f", 0.1)
        love.keypressed "tab"
        assert(find_color(screenshot.capture(love.draw, "game_layers"), style.COLORS.velocity).area > 20)
        local world = game.world
        love.keypressed "r"
        assert(not world:is_valid() and #game.shots == 0)
        screenshot.capture(love.draw)
    end)
end
