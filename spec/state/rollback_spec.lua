-- Property tests: a world that is rolled back or serialized continues exactly as one that never was.
-- ROLLBACK_SEEDS=100 runs more games than the default.
local Game = require "spec.state.random_game"
local actions = require "spec.state.random_actions"
local format = require "spec.state.world_format"
local support = require "spec.support"

local SEED_COUNT, FRAME_COUNT = tonumber(os.getenv "ROLLBACK_SEEDS") or 2, 40

local function assert_same_log(expected, actual, label)
    if expected == actual then
        return
    end
    local next_actual, previous = actual:gmatch "[^\n]*", {}
    for line in expected:gmatch "[^\n]*" do
        local actual_line = next_actual()
        if line ~= actual_line then
            error(("%s, after\n%s\nexpected %s\ngot      %s"):format(label,
                table.concat(previous, "\n", math.max(#previous - 5, 1)), line, tostring(actual_line)), 2)
        end
        previous[#previous + 1] = line:sub(1, 200)
    end
    error(label .. ": the log is longer than expected", 2)
end

-- The logs and the final bytes of a game that is never saved.
local function play_reference(seed, planar)
    local game, logs = Game.create(seed, planar), {}
    for frame = 1, FRAME_COUNT do
        logs[frame] = game:play_frame(1000 * seed + frame)
    end
    local bytes = game:serialize()
    game.world:destroy()
    return logs, bytes
end

for seed = 1, SEED_COUNT do
    local planar = seed % 3 == 2
    describe(("the random %s game %d"):format(planar and "planar" or "3D", seed), function()
        local logs, final_bytes
        setup(function() logs, final_bytes = play_reference(seed, planar) end)

        it("is unchanged by other calls that are rolled back, to earlier and later states", function()
            local random, game, saves, frame = support.random(seed), Game.create(seed, planar), {}, 0
            support.close_after_test(game.world)
            for round = 1, math.huge do
                local slot = random:integer(math.min(#saves + 1, 5))
                if random:chance(0.4) or #saves == 0 then
                    saves[slot] = { frame = frame, state = game.world:save_state(saves[slot] and saves[slot].state) }
                    for i = 1, random:integer(0, 3) do
                        game:play_frame(-(round * 10 + i))
                    end
                    slot = round < 2 * FRAME_COUNT and random:chance(0.2) and random:integer(#saves) or slot
                    game.world:restore_state(saves[slot].state)
                    frame = saves[slot].frame
                end
                frame = frame + 1
                assert_same_log(logs[frame], game:play_frame(1000 * seed + frame), "frame " .. frame)
                if frame == FRAME_COUNT then
                    break
                end
            end
            assert.is_nil(format.find_difference(final_bytes, game:serialize()))
        end)

        it("continues identically in each deserialized copy", function()
            local game = Game.create(seed, planar)
            for frame = 1, FRAME_COUNT do
                if frame % 3 == 1 then
                    local bytes, hash = game:serialize(), game.world:get_state_hash()
                    game.world:destroy()
                    game = Game.deserialize(bytes, game.has_substep_callback)
                    assert.equal(hash, game.world:get_state_hash(), "frame " .. frame)
                    assert.is_nil(format.find_difference(bytes, game:serialize()))
                end
                assert_same_log(logs[frame], game:play_frame(1000 * seed + frame), "frame " .. frame)
            end
            game.world:destroy()
        end)
    end)
end

describe("each function that edits a world", function()
    it("is undone by a restore, and is redone by the next, on sleeping and awake bodies", function()
        for _, planar in ipairs { false, true } do
            local game = Game.create(7, planar)
            local world = support.close_after_test(game.world)
            for _, object in ipairs(world:get_collision_objects()) do
                object:set_awake(false)
            end
            local before, before_bytes, after = world:save_state(), game:serialize(), nil
            for _, action in ipairs(actions.edits) do
                for _ = 1, 50 do
                    actions.call_action(game, action)
                    if Game.succeeded[action.path] then
                        break
                    end
                end
                local after_bytes = game:serialize()
                after = world:save_state(after)
                world:restore_state(before)
                assert.is_nil(format.find_difference(before_bytes, game:serialize()), action.path)
                world:restore_state(after)
                assert.is_nil(format.find_difference(after_bytes, game:serialize()), action.path)
                world:restore_state(before)
            end
        end
        local untested = {}
        for _, action in ipairs(actions.edits) do
            untested[#untested + 1] = not Game.succeeded[action.path] and action.path or nil
        end
        assert.same({}, untested)
    end)
end)
