-- Records a simulation for a replay. Only changes are stored.
--
-- A track is a list of keyframes { frame, value }, where false means absent. The motion stream is binary. For each
-- frame it has, for each object whose motion record changed, the increase in object index as a varint and that record;
-- then a zero byte.
local Scene = require "bullet3d.draw.scene"
local arguments = require "bullet3d.draw.arguments"
local binary = require "bullet3d.draw.binary"
local bullet3d = require "bullet3d"
local encode = require "bullet3d.draw.encode"
local framing = require "bullet3d.draw.framing"
local meshes = require "bullet3d.draw.meshes"
local page = require "bullet3d.draw.page"
local replace_file = require "bullet3d.replace_file"
local style = require "bullet3d.draw.style"

local vmath = bullet3d.vmath

-- A debug layer has one track for each block of this many lines, so that unchanged lines are stored once. An AABB
-- fills one block.
local LINES_PER_BLOCK = 12

local ZERO = vmath.vector3()

---@class bullet3d.draw.Recorder
---@field package [string] any
local Recorder = { __name = "bullet3d.draw.recorder" }
Recorder.__index = Recorder

---@param world any
---@param options table Validated, with defaults.
---@return bullet3d.draw.Recorder
function Recorder.new(world, options)
    local recording = {
        options = options,
        planar = world:is_planar(),
        times = {},
        motions = {}, -- The motion stream of each frame.
        objects = {},
        shapes = {},
        soft_bodies = {},
        layers = {},
        annotations = { track = {}, value = false },
        moving_aabbs = {},
        static_aabbs = {},
    }
    for _, name in ipairs(style.OVERLAY_LAYERS) do
        recording.layers[#recording.layers + 1] = options[name] and { name = name, blocks = {} } or nil
    end
    return setmetatable({
        world = world,
        scene = Scene.new(),
        recording = recording,
        entries = {}, -- The elements of recording's lists, by scene node or soft body handle.
        moving_objects = {},
        live_soft_bodies = {},
        pending_annotations = false,
        scratch_lines = {},
        scratch_velocity = vmath.vector3(),
    }, Recorder)
end

local function get_or_create_entry(self, list, key)
    local entry = self.entries[key]
    if not entry then
        entry = { index = #list + 1, track = {}, value = false }
        list[entry.index], self.entries[key] = entry, entry
    end
    return entry
end

-- Adds a keyframe at the current frame if `value` differs from the last one. Bytes are stored as base64.
local function set_value(self, entry, value, is_binary)
    if value ~= entry.value then
        entry.value = value
        entry.track[#entry.track + 1] = { #self.recording.times - 1, is_binary and encode.to_base64(value) or value }
    end
end

local function capture_object(self, node)
    local entry, object = get_or_create_entry(self, self.recording.objects, node), self.scene.handles[node.index]
    if not entry.node then
        entry.node, entry.id, entry.mass = node, node.id, { track = {} }
        entry.initial_matrix = self.scene:get_object_matrix(node)
    end
    set_value(self, entry, node.state)
    set_value(self, entry.mass, node.type == "dynamic" and object:get_mass() or 0)
    return entry
end

local function are_instances_equal(a, b)
    return a and b and a.mesh == b.mesh and a.matrix == b.matrix and a.stretch == b.stretch and a.color == b.color
        and a.is_trigger == b.is_trigger
end

local function capture_shape(self, node)
    local recording, instance = self.recording, node.instance
    local entry = get_or_create_entry(self, recording.shapes, node)
    if not entry.owner then
        entry.owner = self.entries[node.owner]
        if not instance.is_plane then
            table.insert(node.owner.state == "static" and recording.static_aabbs or recording.moving_aabbs,
                self.scene.handles[node.index]:get_aabb())
        end
    end
    if not are_instances_equal(instance, entry.value) then
        set_value(self, entry, instance)
    end
end

-- `candidates` is the set of object entries whose motion may have changed.
local function capture_motions(self, candidates)
    local entries, objects = {}, {}
    for entry in pairs(candidates) do
        entries[#entries + 1] = entry.value and entry or nil
    end
    table.sort(entries, function(a, b) return a.index < b.index end)
    for i, entry in ipairs(entries) do
        objects[i] = self.scene.handles[entry.node.index]
    end
    local transforms, pieces, previous_index = self.world:get_transforms(objects), {}, 0
    self.moving_objects = {}
    for i, entry in ipairs(entries) do
        local is_moving = entry.node.is_moving
        local velocity = is_moving and objects[i]:get_linear_velocity(self.scratch_velocity) or ZERO
        local motion = binary.pack_motion(transforms, i, velocity)
        if motion ~= entry.motion then
            pieces[#pieces + 1] = binary.pack_varint(entry.index - previous_index) .. motion
            entry.motion, previous_index = motion, entry.index
        end
        self.moving_objects[entry] = is_moving or nil
    end
    table.insert(self.recording.motions, table.concat(pieces) .. "\0")
end

local function capture_scene(self)
    local objects, shapes, removed = self.scene:update(self.world)
    local candidates = self.moving_objects
    for _, node in ipairs(removed) do
        if self.entries[node] then
            set_value(self, self.entries[node], false)
            self.entries[node] = nil
        end
    end
    for _, node in ipairs(objects) do
        if node.state or self.entries[node] then
            candidates[capture_object(self, node)] = true
        end
    end
    for _, node in ipairs(shapes) do
        if node.instance or self.entries[node] then
            capture_shape(self, node)
        end
    end
    capture_motions(self, candidates)
end

local function capture_soft_bodies(self)
    local live = {}
    for _, soft_body in ipairs(self.world:get_soft_bodies()) do
        local entry = get_or_create_entry(self, self.recording.soft_bodies, soft_body)
        if not entry.mesh then
            entry.mesh = meshes.create_soft_body_mesh(soft_body)
            table.insert(self.recording.moving_aabbs, framing.compute_aabb(entry.mesh.vertices))
        end
        set_value(self, entry, binary.pack_vertices(meshes.get_soft_body_vertices(soft_body, entry.mesh)), true)
        live[entry] = true
    end
    for entry in pairs(self.live_soft_bodies) do
        if not live[entry] then
            set_value(self, entry, false)
        end
    end
    self.live_soft_bodies = live
end

local function capture_layer(self, layer)
    local lines = self.world:get_debug_lines(self.scratch_lines, { shapes = false, [layer.name] = true })
    for i = 1, math.max(#layer.blocks, math.ceil(lines.count / LINES_PER_BLOCK)) do
        layer.blocks[i] = layer.blocks[i] or { track = {} }
        local bytes = binary.pack_lines(lines, (i - 1) * LINES_PER_BLOCK + 1,
            math.min(i * LINES_PER_BLOCK, lines.count))
        set_value(self, layer.blocks[i], bytes, true)
    end
end

local function capture_annotations(self)
    local pending = self.pending_annotations
    self.pending_annotations = false
    set_value(self, self.recording.annotations,
        pending and { lines = encode.to_base64(table.concat(pending.lines)), texts = pending.texts })
end

local RECORDER = arguments.define_type("a recorder (call it with a colon)", function(value)
    return getmetatable(value) == Recorder
end)
local DURATION = arguments.define_type("a number of seconds, 0 or more", function(value)
    return type(value) == "number" and value >= 0 and value < math.huge
end)
local PATH = arguments.define_type("a string without a zero byte", function(value)
    return type(value) == "string" and not value:find("\0", 1, true)
end)

---Adds a frame with the current state of the world.
---@param dt? number Seconds since the last frame; 1/60 by default.
function Recorder:capture(dt)
    arguments.read("recorder:capture", "self", RECORDER, self)
    dt = dt == nil and 1 / 60 or arguments.read("recorder:capture", "dt", DURATION, dt)
    if not self.world:is_valid() then
        error("recorder:capture: the world has been destroyed", 2)
    end
    local times = self.recording.times
    times[#times + 1] = times[1] and times[#times] + dt or 0
    capture_scene(self)
    capture_soft_bodies(self)
    for _, layer in ipairs(self.recording.layers) do
        capture_layer(self, layer)
    end
    capture_annotations(self)
end

local function get_pending_annotations(self)
    self.pending_annotations = self.pending_annotations or { lines = {}, texts = {} }
    return self.pending_annotations
end

---Adds a line to the next captured frame.
---@param from any
---@param to any
---@param color? any
function Recorder:add_line(from, to, color)
    arguments.read("recorder:add_line", "self", RECORDER, self)
    from = arguments.read("recorder:add_line", "from", arguments.VECTOR, from)
    to = arguments.read("recorder:add_line", "to", arguments.VECTOR, to)
    color = color == nil and style.COLORS.annotation
        or arguments.read("recorder:add_line", "color", arguments.COLOR, color)
    table.insert(get_pending_annotations(self).lines, binary.pack_line(color, from.x, from.y, from.z, to.x, to.y, to.z))
end

---Adds text, centered on a point in the world, to the next captured frame.
---@param position any
---@param text string
function Recorder:add_text(position, text)
    arguments.read("recorder:add_text", "self", RECORDER, self)
    position = arguments.read("recorder:add_text", "position", arguments.VECTOR, position)
    text = encode.sanitize_text(arguments.read("recorder:add_text", "text", arguments.STRING, text))
    table.insert(get_pending_annotations(self).texts, {
        position = { position.x, position.y, position.z }, text = text,
    })
end

---Returns the self-contained page. It also works after the world is destroyed.
---@return string
function Recorder:html()
    arguments.read("recorder:html", "self", RECORDER, self)
    return page.render(self.recording)
end

---Writes the page, replacing the file atomically.
---@param path string
---@return true? saved
---@return string? message
function Recorder:save(path)
    arguments.read("recorder:save", "self", RECORDER, self)
    arguments.read("recorder:save", "path", PATH, path)
    local saved, cause = replace_file(path, self:html())
    if not saved then
        return nil, path .. ": " .. cause
    end
    return true
end

return Recorder
