-- `bullet3d.describe`: any value as indented text. It reads tables raw, and so runs none of the caller's code.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"

local MAX_DEPTH = 4
local MAX_ITEMS = 12 -- shown of an array
local MAX_FIELDS = 48 -- shown of other keys
local MAX_STRING = 200 -- bytes
local MAX_LINES = 400
local MAX_INLINE = 80 -- characters of an array that goes on one line

local KINDS = {}
for name, value in pairs(bullet3d.shape) do
    local kind = name:match "^SHAPE_TYPE_(.*)"
    if kind then
        KINDS[value], KINDS[kind:lower()] = kind:lower(), kind:lower()
    end
end

local function format_number(value)
    return compat.is_integer(value) and ("%d"):format(value) or ("%.6g"):format(value == 0 and 0 or value)
end

local function quote_string(text)
    local quoted = ("%q"):format(text:sub(1, MAX_STRING)):gsub("\\\n", "\\n")
    return #text > MAX_STRING and ("%s... (%d bytes)"):format(quoted, #text) or quoted
end

local function format_count(count, noun)
    return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

-- The __metatable string of a userdata, such as "bullet3d.shape".
local function get_type_name(value)
    local name = type(value) == "userdata" and getmetatable(value)
    return type(name) == "string" and name or ""
end

local function format_vector(value)
    local w = get_type_name(value) ~= "vmath.vector3" and ", " .. format_number(value.w) or ""
    return ("(%s, %s, %s%s)"):format(format_number(value.x), format_number(value.y), format_number(value.z), w)
end

-- For each namespace with handles: `get_title(handle)` returns one line, and
-- `list_properties(handle, add)` calls add(label, value).
local HANDLES = {}

HANDLES.world = {
    get_title = function(world)
        local count = format_count(world:get_collision_object_count(), "object")
        return ("%sworld with %s"):format(world:is_planar() and "planar " or "", count)
    end,
    list_properties = function(world, add)
        local objects, awake = world:get_collision_objects(), 0
        for _, object in ipairs(objects) do
            awake = awake + (object:get_type() == "dynamic" and object:is_awake() and 1 or 0)
        end
        add("gravity", world:get_gravity())
        add("awake dynamic bodies", awake)
        add("objects", objects)
        add("soft bodies", world:get_soft_bodies())
    end,
}

HANDLES.collision_object = {
    get_title = function(object)
        local id = object:get_id()
        return ("%s object%s at %s"):format(object:get_type(), id and " " .. quote_string(id) or "",
            format_vector(object:get_position()))
    end,
    list_properties = function(object, add)
        local kind = object:get_type()
        add("rotation", object:get_rotation())
        add("scale", object:get_scale() ~= bullet3d.vmath.vector3(1) and object:get_scale() or nil)
        add("enabled", object:is_enabled())
        if kind == "dynamic" then
            add("awake", object:is_awake())
            add("mass", object:get_mass())
        end
        if kind == "dynamic" or kind == "kinematic" then
            add("linear_velocity", object:get_linear_velocity())
            add("angular_velocity", object:get_angular_velocity())
        end
        add("shapes", object:get_shapes())
        add("constraints", kind ~= "trigger" and object:get_constraints() or nil)
        add("user_data", object:get_user_data())
    end,
}

-- A definition's sizes. Meshes and heightfields may be huge, so only their bounds are shown.
local function add_sizes(kind, get_definition, add)
    if kind == "mesh" or kind == "tet_mesh" or kind == "heightfield" then
        return
    end
    local definition, names = get_definition(), {}
    for name in pairs(definition) do
        names[#names + 1] = name ~= "type" and name or nil
    end
    table.sort(names)
    for _, name in ipairs(names) do
        add(name, definition[name])
    end
end

local function add_bounds(kind, aabb, add)
    if kind ~= "plane" then
        add("lower bound", aabb.lower)
        add("upper bound", aabb.upper)
    end
end

HANDLES.shape = {
    get_title = function(shape)
        return ("%s, shape %d of %s"):format(KINDS[shape:get_type()], shape:get_index(),
            HANDLES.collision_object.get_title(shape:get_collision_object()))
    end,
    list_properties = function(shape, add)
        local kind, position, rotation = KINDS[shape:get_type()], shape:get_local_transform()
        add_sizes(kind, function() return shape:get_shape() end, add)
        add("local position", position)
        add("local rotation", rotation)
        add_bounds(kind, shape:get_aabb(), add)
        for _, name in ipairs { "density", "friction", "restitution", "filter", "one_way", "user_data" } do
            add(name, shape["get_" .. name](shape))
        end
        add("tangent_speed", shape:get_tangent_speed() ~= 0 and shape:get_tangent_speed() or nil)
        add("trigger", shape:is_trigger() or nil)
        add("contact_events", shape:get_contact_events() or nil)
        add("hit_events", shape:get_hit_events() or nil)
    end,
}

HANDLES.geometry = {
    get_title = function(geometry) return KINDS[geometry:get_type()] .. " geometry" end,
    list_properties = function(geometry, add)
        local kind = KINDS[geometry:get_type()]
        add_sizes(kind, function() return geometry:get_definition() end, add)
        add_bounds(kind, geometry:get_aabb(), add)
        add("volume", kind ~= "plane" and geometry:get_volume() or nil)
    end,
}

HANDLES.constraint = {
    get_title = function(joint) return joint:get_type_name() .. " constraint" end,
    list_properties = function(joint, add)
        local kind = joint:get_type_name()
        add("body_a", joint:get_body_a())
        add("body_b", joint:get_body_b())
        add("active", joint:is_active())
        add("angle", kind == "hinge" and joint:get_hinge_angle() or nil)
        add("position", kind == "slider" and joint:get_slider_position() or nil)
        add("applied_impulse", joint:get_applied_impulse())
        add("breaking_impulse", joint:get_breaking_impulse())
    end,
}

HANDLES.mover = {
    get_title = function(mover) return "mover with its feet at " .. format_vector(mover:get_position()) end,
    list_properties = function(mover, add)
        local bounds = mover:get_object():compute_aabb()
        add("radius", (bounds.upper.x - bounds.lower.x) / 2)
        add("total_height", bounds.upper.y - bounds.lower.y)
        add("object", mover:get_object())
    end,
}

HANDLES.vehicle = {
    get_title = function(vehicle) return "vehicle with " .. format_count(vehicle:get_wheel_count(), "wheel") end,
    list_properties = function(vehicle, add)
        add("speed", vehicle:get_speed())
        add("gear", vehicle:get_gear())
        add("rpm", vehicle:get_rpm())
        add("object", vehicle:get_object())
    end,
}

HANDLES.chain = {
    get_title = function(chain) return "chain of " .. format_count(#chain:get_segments(), "segment") end,
    list_properties = function(chain, add) add("segments", chain:get_segments()) end,
}

HANDLES.soft_body = {
    get_title = function(body) return "soft body with " .. format_count(#body:get_positions() / 3, "node") end,
    list_properties = function(body, add)
        local geometry, positions = body:get_geometry(), body:get_positions()
        add("geometry", geometry)
        geometry:release()
        add("first node", table.move(positions, 1, 3, 1, {}))
        add("last node", table.move(positions, #positions - 2, #positions, 1, {}))
    end,
}

-- The entry of HANDLES for a live handle, or else nil and the text for an invalid one.
local function find_handle(value)
    local key = get_type_name(value):match "^bullet3d%.(.*)"
    if HANDLES[key] and not bullet3d[key].is_valid(value) then
        return nil, (key == "geometry" and "released " or "destroyed ") .. key:gsub("_", " ")
    end
    return HANDLES[key]
end

-- Any value but a table, on one line.
local function format_scalar(value)
    local handle, invalid_text = find_handle(value)
    local name = get_type_name(value)
    if handle or invalid_text then
        return handle and handle.get_title(value) or invalid_text
    elseif name == "vmath.vector3" or name == "vmath.vector4" or name == "vmath.quat" then
        return format_vector(value)
    elseif type(value) == "number" then
        return format_number(value)
    elseif type(value) == "string" then
        return quote_string(value)
    elseif value == nil or type(value) == "boolean" or name:find "^vmath%." then
        return tostring(value)
    end
    return ("%s: %p"):format(type(value), value)
end

-- Infers the type of a table from its fields.
local function get_table_title(value)
    local function has_field(key)
        return rawget(value, key) ~= nil
    end
    local kind = rawget(value, "type")
    if type(kind) == "string" and (has_field "shape_a" or has_field "trigger_shape" or has_field "constraint") then
        return kind:gsub("%c", "?") .. " event"
    end
    return KINDS[kind] and KINDS[kind] .. " definition"
        or has_field "fraction" and has_field "object" and "hit"
        or (has_field "normal_on_b" or has_field "other_shape") and "contact"
        or has_field "grounded" and has_field "translation" and "move result"
        or (has_field "shapes" or type(rawget(value, "shape")) == "table" and not has_field "fraction")
            and "object definition"
        or compat.rawlen(value) > 0 and format_count(compat.rawlen(value), "item")
        or "table"
end

-- The keys outside the array part, as { label, value } in order of their labels.
local function get_sorted_fields(value)
    local fields, length = {}, compat.rawlen(value)
    for key, item in next, value do
        if not compat.is_integer(key) or key < 1 or key > length then
            local is_name = type(key) == "string" and #key <= MAX_STRING and key:find "^[%a_][%w_]*$"
            local shown = key == "type" and KINDS[item] or item
            fields[#fields + 1] = { is_name and key or "[" .. format_scalar(key) .. "]", shown }
        end
    end
    table.sort(fields, function(a, b) return a[1] < b[1] end)
    return fields
end

-- A short array of plain values as `{ 1, 2, 3 }`, or else nil.
local function format_inline_array(value)
    local texts = {}
    for i = 1, math.min(compat.rawlen(value), MAX_ITEMS + 1) do
        local item = rawget(value, i)
        if type(item) == "table" or type(item) == "userdata" then
            return nil
        end
        texts[i] = i <= MAX_ITEMS and format_scalar(item) or ("... %d in all"):format(compat.rawlen(value))
    end
    local text = texts[1] and "{ " .. table.concat(texts, ", ") .. " }" or "{}"
    return (#text <= MAX_INLINE or type(rawget(value, 1)) == "number") and text or nil
end

-- `ancestors` holds the tables that enclose this value.
local function add_value(lines, ancestors, depth, label, value)
    local indent = ("    "):rep(depth)
    local function add_line(text)
        lines[#lines + 1] = indent .. (label and label .. ": " or "") .. text
    end
    if #lines >= MAX_LINES then
        lines[MAX_LINES + 1] = "..."
        return
    elseif type(value) ~= "table" then
        return add_line(format_scalar(value))
    elseif ancestors[value] then
        return add_line "(a cycle)"
    end
    local fields, length = get_sorted_fields(value), compat.rawlen(value)
    local short = not fields[1] and format_inline_array(value)
    add_line(short or get_table_title(value) .. (depth >= MAX_DEPTH and " ..." or ""))
    if short or depth >= MAX_DEPTH then
        return
    end
    ancestors[value] = true
    for i = 1, math.min(length, MAX_ITEMS) do
        add_value(lines, ancestors, depth + 1, i, rawget(value, i))
    end
    for i = 1, math.min(#fields, MAX_FIELDS) do
        add_value(lines, ancestors, depth + 1, fields[i][1], fields[i][2])
    end
    ancestors[value] = nil
    local hidden = math.max(length - MAX_ITEMS, 0) + math.max(#fields - MAX_FIELDS, 0)
    if hidden > 0 and #lines < MAX_LINES then
        lines[#lines + 1] = ("%s    and %d more"):format(indent, hidden)
    end
end

return function(value)
    local lines = {}
    add_value(lines, {}, 0, nil, value)
    local handle = find_handle(value)
    if handle then
        handle.list_properties(value, function(label, property)
            if property ~= nil and (type(property) ~= "table" or next(property) ~= nil) then
                add_value(lines, {}, 1, label, property)
            end
        end)
    end
    return table.concat(lines, "\n")
end
