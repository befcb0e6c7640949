local compat = require "bullet3d.compat"
local run_lua = require "spec.manual.run_lua"
local system = require "spec.support.system"

-- Asserts that `output` matches these patterns in order, and returns the numbers that they capture.
local function assert_matches_in_order(output, ...)
    local numbers, position = {}, 1
    for _, pattern in ipairs { ... } do
        local found = { output:find(pattern, position) }
        assert(found[1], ("expected %q in:\n%s"):format(pattern, output))
        position = found[2] + 1
        for i = 3, #found do
            numbers[#numbers + 1] = tonumber(found[i])
        end
    end
    return compat.unpack(numbers)
end

local OUTPUT_CHECKS = {}

function OUTPUT_CHECKS.resize(output)
    assert_matches_in_order(output, "1: mass 1, rests at height 0.5, shared", "2: mass 8, rests at height 1.0, its own",
        "3: mass 1, rests at height 0.5, shared")
end

-- The beam spans 5 to 7, the radius is 0.3, and five steps rise by 0.2 each.
function OUTPUT_CHECKS.character(output)
    assert_matches_in_order(output, "crouches at x = 4.7, height 1.0", "stands up at x = 7.3, height 1.0",
        "stops at .*, height 1.0")
end

function OUTPUT_CHECKS.debris(output)
    local attached_count, detached_count, behind_count =
        assert_matches_in_order(output, "has 90 bricks", "a hit at 20 m/s",
            "(%d+) bricks stand, (%d+) came loose and (%d+) lie")
    assert.are.equal(90, attached_count + detached_count)
    assert.is_true(detached_count >= 6 and detached_count <= 30 and behind_count > detached_count / 2)
end

function OUTPUT_CHECKS.rollback(output)
    local first_count, second_count = assert_matches_in_order(output, "peer 1: (%d+) rollbacks",
        "peer 2: (%d+) rollbacks")
    local first, second, reference = output:match "hash (%x+).*hash (%x+).*hash (%x+)"
    assert.is_true(first_count > 5 and second_count > 5 and first == reference and second == reference)
end

function OUTPUT_CHECKS.hitscan(output)
    assert.are.equal("ahead: brick at 4.0 m\nright: glass at 3.0 m\ndown: wood at 1.6 m\nup: nothing\n", output)
end

function OUTPUT_CHECKS.crater(output)
    assert_matches_in_order(output, "near crate is awake", "far crate is asleep",
        "near crate rests on grass at height %-2.0",
        "far crate rests on sand at height 0.0", "fell through the hole")
end

-- A floating body displaces its own mass, so a thrust of 4 m/s^2 against a drag of 2 per second gives 2 m/s.
function OUTPUT_CHECKS.boat(output)
    assert_matches_in_order(output, "capsized: heel 160", "adrift: heel 0 degrees, 1.5 m/s downstream, 0.0",
        "under power: .* 1.5 m/s downstream, 2.0 m/s across")
end

function OUTPUT_CHECKS.conveyor(output)
    for i = 1, 3 do
        assert_matches_in_order(output, "parcel " .. i .. " enters the scanner, moving on at 2.0",
            "parcel " .. i .. " enters the bin")
    end
end

function OUTPUT_CHECKS.ragdoll(output)
    local height, separation = assert_matches_in_order(output, "1.65 m up", "3.0 s: the head is (%S+) m",
        "9 joints is (%S+) mm")
    assert.is_true(height >= 0.1 and height < 0.5 and separation < 10)
end

function OUTPUT_CHECKS.platformer(output)
    assert_matches_in_order(output, "on the ground", "takes the coin", "on the ledge at %(8.0, 3.0%)",
        "on the ground at %(8.0, 1.0%)")
end

-- The ball's top is at 1.5. The lamp's centre is 2.2 below a pin at 4, and its radius is 0.2.
function OUTPUT_CHECKS.cloth_and_rope(output)
    local corner = assert_matches_in_order(output, "middle is 1.5 m up, and its corner (%S+) m", "hangs 1.8 m up",
        "lies 0.2 m up")
    assert.is_true(corner < 1)
end

-- Held out, the parts weigh 20 N at 0.15 m and 15 N at 0.45 m from the shoulder.
function OUTPUT_CHECKS.powered_ragdoll(output)
    local raised, loaded = assert_matches_in_order(output, "held out: the forearm is 1.4 m up, .- applies 10 N m",
        "raised: the forearm is (%S+) m", "loaded: the forearm is (%S+) m")
    assert.is_true(raised > 1.7 and loaded < 1.2)
end

function OUTPUT_CHECKS.car(output)
    local speed, x = assert_matches_in_order(output, "accelerating: (%S+) m/s in gear 2, at x = %-?0,",
        "turning right: .- at x = (%S+),", "braking: 0 m/s", "4 of 4 wheels are on the road", "asleep")
    assert.is_true(speed > 13 and speed < 20 and x > 5)
end

function OUTPUT_CHECKS.demo(output)
    local height = assert_matches_in_order(output, "15 crates", "4.5 m up", "the ball meet", "now (%S+) m up",
        "mass of 8", "demo.html")
    assert.is_true(height < 4)
end

describe("the example", function()
    local root = system.get_output_lines("pwd")[1]
    for _, path in ipairs(system.get_output_lines "ls examples/*.lua") do
        local name = path:match "([^/]*)%.lua$"
        if name ~= "checkout" then
            it(name .. " runs from another directory, with the expected output and files", function()
                local output, files = run_lua(system.quote(root .. "/" .. path))
                OUTPUT_CHECKS[name](output)
                assert.are.same(name == "demo" and { "demo.html" } or {}, files)
            end)
        end
    end
end)
