-- Sounds, animations, particle effects and labels. Nothing is rendered or heard, but each playback takes game time
-- and then completes as in Defold.
local animation = require "bullet3d.defold.runtime.animation"
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local pose = require "bullet3d.defold.pose"
local properties = require "bullet3d.defold.runtime.properties"
local scene_file = require "bullet3d.defold.files.scene_file"
local scripts = require "bullet3d.defold.runtime.scripts"
local timers = require "bullet3d.defold.runtime.timers"

local playback = {}

-- The seconds that a clip lasts when its length is in a file that the host does not decode: a sound or a model.
local NOMINAL_DURATION = 1

local function get_component(game, name, address)
    return instances.get_component(game, name, address, name:match("^%a+"), true)
end

local function get_data(game, component)
    return scene_file.get_component_data(game.project, component.prototype)
end

local function read_options(name, options, callback)
    check.expect_type(name, "the options", "table", options or {})
    if callback ~= nil then
        check.expect_type(name, "the callback", "function", callback)
    end
    return options or {}
end

-- Runs `action` after `duration` seconds, unless `component` or the calling script is deleted. Returns the timer's
-- handle, or nil if `duration` is infinite.
local function schedule(game, component, duration, action)
    return duration < math.huge and timers.start(game, math.max(duration, 0), false, function()
        if not component.instance.is_deleted then
            action()
        end
    end) or nil
end

-- Returns a function of (message_id, data) that calls `callback`, or without one posts to the calling script.
local function create_notifier(game, component, callback)
    local caller = game.current
    return function(message_id, data)
        if callback then
            scripts.call(game, caller, callback, hash.intern(message_id), data, messages.get_url(component))
        elseif caller and not caller.instance.is_deleted then
            messages.post(game, component, messages.get_url(caller), hash.intern(message_id), data)
        end
    end
end

local function cancel_timer(game, playing)
    if playing.timer then
        timers.cancel(game, playing.timer)
        playing.timer = nil
    end
end

-- Replaces the animation of a sprite or model. `duration` is that of one forward pass at a playback rate of 1.
local function start_animation(game, name, component, id, mode, duration, options, on_done)
    local rate = check.expect_number(name, "playback_rate", options.playback_rate or 1)
    local offset = check.expect_number(name, "offset", options.offset or 0)
    local completes = mode:find("^ONCE_") and rate > 0
    duration = duration * (mode == "ONCE_PINGPONG" and 2 or 1) * (1 - offset)
    cancel_timer(game, component)
    properties.set_stored(game, component, "animation", id)
    properties.set_stored(game, component, "playback_rate", rate)
    component.timer = schedule(game, component, completes and duration / rate or math.huge, on_done)
end

-- Returns the playback mode, frame count and frame rate of the animation `id` in the atlas or tile source of `sprite`.
local function find_flipbook(game, sprite, id)
    local data = get_data(game, sprite)
    local texture = data:get_repeated("textures", "block")[1]
    local path = texture and texture:get_optional("texture", "string") or data:get_optional("tile_set", "string")
    local atlas = path and game.project:parse_optional(path)
    if not (atlas and next(atlas.fields)) then
        return "ONCE_FORWARD", 1, 1 / NOMINAL_DURATION
    end
    for _, block in ipairs(atlas:get_repeated("animations", "block")) do
        if block:get_optional("id", "string") == id then
            local first_tile = block:get_optional("start_tile", "integer")
            local frame_count = first_tile and math.abs(block:get_required("end_tile", "integer") - first_tile) + 1
            local mode = block:get_optional("playback", "word", "PLAYBACK_ONCE_FORWARD"):gsub("^PLAYBACK_", "")
            return mode, frame_count or #block:get_repeated("images", "block"), block:get_optional("fps", "number", 30)
        end
    end
    return "NONE", 1, 1 -- A single image of an atlas.
end

local function add_sprite_functions(game, sprite)
    function sprite.play_flipbook(address, id, callback, options)
        local name = "sprite.play_flipbook"
        local component, text = get_component(game, name, address), check.expect_text(name, "the animation id", id)
        local mode, frame_count, fps = find_flipbook(game, component, text)
        local notify = create_notifier(game, component, callback)
        options = read_options(name, options, callback)
        start_animation(game, name, component, hash.intern(text), mode, frame_count / fps, options, function()
            notify("animation_done", { id = hash.intern(text), current_tile = frame_count })
        end)
        properties.set_stored(game, component, "frame_count", frame_count)
    end
end

local function add_model_functions(game, model)
    function model.play_anim(address, id, mode, options, callback)
        local name = "model.play_anim"
        local component = get_component(game, name, address)
        local mode_entry = animation.PLAYBACKS[mode] or check.reject(name, "playback", "a go.PLAYBACK_ constant", mode)
        local notify = create_notifier(game, component, callback)
        id = hash.intern(check.expect_text(name, "the animation id", id))
        options = read_options(name, options, callback)
        start_animation(game, name, component, id, mode_entry.name, NOMINAL_DURATION, options, function()
            notify("model_animation_done", { animation_id = id, playback = mode })
        end)
    end

    function model.cancel(address)
        cancel_timer(game, get_component(game, "model.cancel", address))
    end

    -- A bone is a child game object at the origin of its model, created on first use.
    function model.get_go(address, bone_id)
        local component = instances.get_component(game, "model.get_go", address, "model")
        local name, owner = check.expect_text("model.get_go", "the bone id", bone_id), component.instance
        component.bones = component.bones or {}
        if not component.bones[name] then
            local path = instances.generate_path(owner.collection)
            local bone = instances.create(owner.collection, {
                { path = path, prefix = "/", prototype = {}, pose = pose.IDENTITY, overrides = {} },
            })[1]
            instances.set_parent(bone, owner, false)
            bone.is_bone, component.bones[name] = true, bone
        end
        return component.bones[name].id
    end

    local function get_mesh_state(name, address, mesh_id)
        local component = get_component(game, name, address)
        component.disabled_meshes = component.disabled_meshes or {}
        return component.disabled_meshes, check.expect_text(name, "the mesh id", mesh_id)
    end

    function model.get_mesh_enabled(address, mesh_id)
        local disabled_meshes, id = get_mesh_state("model.get_mesh_enabled", address, mesh_id)
        return not disabled_meshes[id]
    end

    function model.set_mesh_enabled(address, mesh_id, enabled)
        local disabled_meshes, id = get_mesh_state("model.set_mesh_enabled", address, mesh_id)
        disabled_meshes[id] = not enabled
    end
end

local function add_sound_functions(game, sound)
    local play_count, group_gains = 0, { master = 1 }

    -- `component.voices` lists the sounds that are playing or paused, oldest first.
    local function finish_voice(component, voice, message_id)
        for i, other in ipairs(component.voices) do
            if other == voice then
                table.remove(component.voices, i)
            end
        end
        voice.notify(message_id, { play_id = voice.play_id })
    end

    local function resume_voice(component, voice)
        voice.timer = schedule(game, component, voice.remaining, function()
            finish_voice(component, voice, "sound_done")
        end)
    end

    function sound.play(address, options, callback)
        local component = get_component(game, "sound.play", address)
        options = read_options("sound.play", options, callback)
        local data, delay = get_data(game, component), check.expect_number("sound.play", "delay", options.delay or 0)
        local speed = check.expect_number("sound.play", "speed", options.speed or 1)
            * properties.get_stored(game, component, "speed")
        local loop_count = data:get_optional("loopcount", "integer", 0)
        local pass_count = not data:get_optional("looping", "boolean") and 1 or loop_count > 0 and loop_count + 1
        local voice = {
            play_id = play_count,
            remaining = pass_count and speed > 0 and delay + pass_count * NOMINAL_DURATION / speed or math.huge,
            notify = create_notifier(game, component, callback),
        }
        local group = data:get_optional("group", "string", "master")
        play_count, group_gains[group] = play_count + 1, group_gains[group] or 1
        component.voices = component.voices or {}
        table.insert(component.voices, voice)
        resume_voice(component, voice)
        return voice.play_id
    end

    function sound.stop(address, options)
        local component = get_component(game, "sound.stop", address)
        local play_id = read_options("sound.stop", options).play_id
        for _, voice in ipairs(component.voices or {}) do
            if not voice.is_stopped and (play_id == nil or play_id == voice.play_id) then
                cancel_timer(game, voice)
                voice.is_stopped = true
                schedule(game, component, 0, function() finish_voice(component, voice, "sound_stopped") end)
            end
        end
    end

    function sound.pause(address, is_paused)
        local component = get_component(game, "sound.pause", address)
        for _, voice in ipairs(component.voices or {}) do
            local timer = game.timer_by_handle[voice.timer]
            if is_paused and timer then
                voice.remaining = timer.remaining
                cancel_timer(game, voice)
            elseif not is_paused and not timer and not voice.is_stopped then
                resume_voice(component, voice)
            end
        end
    end

    for _, key in ipairs { "gain", "pan" } do
        sound["set_" .. key] = function(address, value)
            local name = "sound.set_" .. key
            properties.set_stored(game, get_component(game, name, address), key, check.expect_number(name, key, value))
        end
    end

    function sound.get_group_gain(group)
        return group_gains[check.expect_text("sound.get_group_gain", "the group", group)] or 1
    end

    function sound.set_group_gain(group, gain)
        local name = "sound.set_group_gain"
        group_gains[check.expect_text(name, "the group", group)] = check.expect_number(name, "the gain", gain)
    end

    function sound.get_group_name(group)
        return check.expect_text("sound.get_group_name", "the group", group)
    end

    function sound.get_groups()
        local groups = {}
        for name in pairs(group_gains) do
            groups[#groups + 1] = hash.intern(name)
        end
        table.sort(groups, function(a, b) return a.text < b.text end)
        return groups
    end

    function sound.get_peak() return 0, 0 end
    sound.get_rms = sound.get_peak
end

local function add_particle_functions(game, particlefx)
    local STATES = { "PRESPAWN", "SPAWNING", "POSTSPAWN", "SLEEPING" }
    local state_values = {}
    for i, state in ipairs(STATES) do
        state_values[i] = particlefx["EMITTER_STATE_" .. state]
    end
    local SPAWNING_INDEX = 2

    -- Enters the next of STATES after `delay`. `emitter.durations` has the time spent in each.
    local function schedule_next_state(component, emitter, delay)
        emitter.timer = schedule(game, component, delay, function()
            local index = emitter.state_index + 1
            emitter.state_index = index
            if index < #STATES then
                schedule_next_state(component, emitter, emitter.durations[index])
            end
            local effect_id = hash.intern(component.prototype.path or component.id)
            scripts.call(game, emitter.caller, emitter.callback, effect_id, emitter.id, state_values[index])
        end)
    end

    function particlefx.play(address, callback)
        local component, emitters = get_component(game, "particlefx.play", address), {}
        read_options("particlefx.play", nil, callback)
        for _, emitter in ipairs(component.emitters or {}) do
            emitters[#emitters + 1] = emitter.state_index <= SPAWNING_INDEX and emitter or nil
        end
        for _, block in ipairs(callback and get_data(game, component):get_repeated("emitters", "block") or {}) do
            local loops = block:get_optional("mode", "word") == "PLAY_MODE_LOOP"
            local duration = loops and math.huge or block:get_optional("duration", "number", 0)
            emitters[#emitters + 1] = {
                id = hash.intern(block:get_optional("id", "string", "emitter")),
                durations = { block:get_optional("start_delay", "number", 0), duration, NOMINAL_DURATION },
                state_index = 0,
                caller = game.current,
                callback = callback,
            }
            schedule_next_state(component, emitters[#emitters], 0)
        end
        component.emitters = emitters
    end

    function particlefx.stop(address)
        local component = get_component(game, "particlefx.stop", address)
        for _, emitter in ipairs(component.emitters or {}) do
            if emitter.state_index <= SPAWNING_INDEX then
                cancel_timer(game, emitter)
                emitter.state_index = SPAWNING_INDEX
                schedule_next_state(component, emitter, 0)
            end
        end
    end
end

local function add_label_functions(game, label)
    function label.get_text(address)
        return properties.get_stored(game, get_component(game, "label.get_text", address), "text")
    end

    function label.set_text(address, text)
        text = type(text) == "number" and ("%.14g"):format(text) or text
        check.expect_type("label.set_text", "the text", "string", text)
        properties.set_stored(game, get_component(game, "label.set_text", address), "text", text)
    end
end

---@param game table
---@param modules table<string, table>
function playback.add_functions(game, modules)
    add_sprite_functions(game, modules.sprite)
    add_model_functions(game, modules.model)
    add_sound_functions(game, modules.sound)
    add_particle_functions(game, modules.particlefx)
    add_label_functions(game, modules.label)
end

return playback
