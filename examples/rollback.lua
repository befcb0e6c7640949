-- Rollback networking: two peers each steer a ball into a stack of crates, over a link that delays and loses packets.
-- A peer predicts the other's input, and when the real input differs it restores a snapshot and simulates again.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local FRAME_COUNT, TIME_STEP = 240, 1 / 60
local MAX_ROLLBACK = 16 -- frames; a peer waits rather than predict further
local MIN_DELAY, MAX_DELAY, LOSS_PERCENT = 3, 8, 20

-- A Lehmer generator, which gives the same numbers on every Lua.
local seed = 1
local function get_random_integer(low, high)
    seed = seed * 16807 % 2147483647
    return low + seed % (high - low + 1)
end

-- The game

local function create_world()
    local world = bullet3d.world.create()
    world:create_object { type = "static", shape = { type = "plane" } }
    for level = 0, 3 do
        for i = level, 3 do
            world:create_object { position = { 0, level + 0.5, i - level / 2 - 1.5 }, shape = { type = "box" } }
        end
    end
    for player, x in ipairs { -5, 5 } do
        world:create_object { id = "player" .. player, position = { x, 0.5, 0 }, mass = 5, shape = { type = "sphere" } }
    end
    return world
end

-- An input is a direction along x, or "fire". All of the game's state is in the world, so a restore also undoes shots.
local function simulate_frame(world, inputs)
    for player = 1, 2 do
        local ball = world:get_object("player" .. player)
        if inputs[player] == "fire" then
            local position = ball:get_position()
            world:create_object {
                position = { position.x, 2, position.z }, linear_velocity = { -3 * position.x, 1, 0 },
                shape = { type = "sphere", radius = 0.2, density = 20 },
            }
        else
            ball:apply_central_force { 40 * inputs[player], 0, 0 }
        end
    end
    world:step(TIME_STEP)
end

local function record_inputs(direction)
    local inputs = {}
    for frame = 1, FRAME_COUNT do
        if get_random_integer(1, 15) == 1 then
            direction = get_random_integer(-1, 1)
        end
        inputs[frame] = frame % 50 == 25 and "fire" or direction
    end
    return inputs
end

local PLAYER_INPUTS = { record_inputs(1), record_inputs(-1) }

-- A peer

local function create_peer(player)
    return {
        player = player,
        world = create_world(),
        frame = 0, -- the last one simulated
        remote_inputs = {}, -- confirmed, from frame 1 on
        used_inputs = {}, -- the remote input with which each frame was simulated
        states = {}, -- a ring: the state before each of the last frames
        acknowledged_frame = 0, -- the other peer has our inputs up to here
        inbox = {},
        rollback_count = 0,
        resimulated_count = 0,
    }
end

-- The prediction is that the other player keeps steering as before.
local function get_remote_input(peer, frame)
    local last = peer.remote_inputs[#peer.remote_inputs]
    return peer.remote_inputs[frame] or last ~= "fire" and last or 0
end

local function advance_frame(peer)
    local frame = peer.frame + 1
    local slot = frame % MAX_ROLLBACK
    peer.states[slot] = peer.world:save_state(peer.states[slot])
    peer.used_inputs[frame] = get_remote_input(peer, frame)
    local inputs = { [peer.player] = PLAYER_INPUTS[peer.player][frame], [3 - peer.player] = peer.used_inputs[frame] }
    simulate_frame(peer.world, inputs)
    peer.frame = frame
end

local function roll_back(peer, first_wrong_frame)
    local present = peer.frame
    peer.world:restore_state(peer.states[first_wrong_frame % MAX_ROLLBACK])
    peer.frame = first_wrong_frame - 1
    peer.rollback_count, peer.resimulated_count = peer.rollback_count + 1, peer.resimulated_count + present - peer.frame
    while peer.frame < present do
        advance_frame(peer)
    end
end

local function receive_packets(peer, time)
    local first_new_frame = #peer.remote_inputs + 1
    for _, packet in ipairs(peer.inbox[time] or {}) do
        peer.acknowledged_frame = math.max(peer.acknowledged_frame, packet.acknowledged_frame)
        for frame, input in pairs(packet.inputs) do
            peer.remote_inputs[frame] = input
        end
    end
    for frame = first_new_frame, math.min(#peer.remote_inputs, peer.frame) do
        if peer.remote_inputs[frame] ~= peer.used_inputs[frame] then
            roll_back(peer, frame)
            return
        end
    end
end

-- Each packet repeats every input that is not acknowledged, so a lost one needs no retransmission.
local function send_packet(peer, other, time)
    local packet = { acknowledged_frame = #peer.remote_inputs, inputs = {} }
    for frame = peer.acknowledged_frame + 1, peer.frame do
        packet.inputs[frame] = PLAYER_INPUTS[peer.player][frame]
    end
    if get_random_integer(1, 100) > LOSS_PERCENT then
        local arrival = time + get_random_integer(MIN_DELAY, MAX_DELAY)
        other.inbox[arrival] = other.inbox[arrival] or {}
        table.insert(other.inbox[arrival], packet)
    end
end

local peers, time = { create_peer(1), create_peer(2) }, 0
while #peers[1].remote_inputs < FRAME_COUNT or #peers[2].remote_inputs < FRAME_COUNT do
    time = time + 1
    for player, peer in ipairs(peers) do
        receive_packets(peer, time)
        if peer.frame < math.min(FRAME_COUNT, #peer.remote_inputs + MAX_ROLLBACK) then
            advance_frame(peer)
        end
        send_packet(peer, peers[3 - player], time)
    end
end

for player, peer in ipairs(peers) do
    print(("peer %d: %d rollbacks, %d frames simulated again, hash %s"):format(
        player, peer.rollback_count, peer.resimulated_count, peer.world:get_state_hash()))
end

local reference = create_world()
for frame = 1, FRAME_COUNT do
    simulate_frame(reference, { PLAYER_INPUTS[1][frame], PLAYER_INPUTS[2][frame] })
end
print(("without a network: hash %s"):format(reference:get_state_hash()))
