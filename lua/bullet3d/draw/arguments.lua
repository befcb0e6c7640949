-- Argument validation for bullet3d.draw and bullet3d.love. Call `read` and `read_table` directly from the public
-- function, so that an error points at its caller.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local style = require "bullet3d.draw.style"

local vmath = bullet3d.vmath

local arguments = {}

---@class bullet3d.draw.ArgumentType
---@field expected string Completes "must be".
---@field convert fun(value: any): any Returns nil, or raises an error, for an invalid value.

---@param expected string
---@param is_valid fun(value: any): boolean
---@return bullet3d.draw.ArgumentType
function arguments.define_type(expected, is_valid)
    return { expected = expected, convert = function(value)
        if is_valid(value) then
            return value
        end
    end }
end

local function is_finite(value)
    return type(value) == "number" and math.abs(value) < math.huge
end

-- Accepts a vmath value, { 1, 2, 3 } or { x = 1, y = 2, z = 3 }. A missing z is 0.
local function convert_vector(value)
    local is_array = type(value) == "table" and value.x == nil
    local vector = is_array and vmath.vector3(value[1], value[2], value[3] or 0)
        or vmath.vector3(value.x, value.y, value.z or 0)
    return is_finite(vector.x + vector.y + vector.z) and vector or nil
end

local function convert_bounds(value)
    local lower, upper = convert_vector(value.lower), convert_vector(value.upper)
    local size = upper - lower
    local length = vmath.length(size)
    return math.min(size.x, size.y, size.z) >= 0 and length > 0 and length < math.huge
        and { lower = lower, upper = upper } or nil
end

local function convert_color(value)
    local has_blue = type(value) ~= "table" or value[3] or value.z
    local color = has_blue and convert_vector(value)
    return color and math.min(color.x, color.y, color.z) >= 0 and math.max(color.x, color.y, color.z) <= 1
        and style.pack_color(color.x, color.y, color.z) or nil
end

local function convert_pixel_count(value)
    local count = compat.to_integer(value)
    return count and count >= 128 and count <= 16384 and count or nil
end

arguments.BOOLEAN = arguments.define_type("true or false", function(value) return type(value) == "boolean" end)
arguments.STRING = arguments.define_type("a string", function(value) return type(value) == "string" end)
arguments.ANGLE = arguments.define_type("a finite number of radians", is_finite)
arguments.WORLD = arguments.define_type("a live world", bullet3d.world.is_valid)
arguments.VECTOR = { expected = "a finite vector", convert = convert_vector }
arguments.BOUNDS = { expected = "{ lower = vector, upper = vector } with upper above lower", convert = convert_bounds }
arguments.COLOR = { expected = "red, green and blue, each from 0 to 1", convert = convert_color }
arguments.PIXEL_COUNT = { expected = "an integer from 128 to 16384", convert = convert_pixel_count }

---The options that select debug layers.
arguments.LAYER_FIELDS = { { "shapes", arguments.BOOLEAN, true } }
for _, name in ipairs(style.OVERLAY_LAYERS) do
    table.insert(arguments.LAYER_FIELDS, { name, arguments.BOOLEAN, false })
end

local function raise_error(level, function_name, format, ...)
    error(function_name .. ": " .. format:format(...), level + 1)
end

local function convert_value(function_name, name, argument_type, value)
    local succeeded, result = pcall(argument_type.convert, value)
    if not succeeded or result == nil then
        raise_error(4, function_name, "%s must be %s, got %s", name, argument_type.expected, tostring(value))
    end
    return result
end

---Returns the converted value, or raises an error.
---@param function_name string
---@param name string
---@param argument_type bullet3d.draw.ArgumentType
---@param value any
---@return any
function arguments.read(function_name, name, argument_type, value)
    local result = convert_value(function_name, name, argument_type, value) -- A tail call would change the error level.
    return result
end

---@param ... table[] Lists of fields, each { name, type, default, required = boolean }.
---@return table schema
function arguments.create_schema(...)
    local schema = { names = {}, fields = {} }
    for _, fields in ipairs { ... } do
        for _, field in ipairs(fields) do
            schema.names[#schema.names + 1], schema.fields[field[1]] = field[1], field
        end
    end
    return schema
end

---Returns a table of the converted fields of `value`, with defaults. nil counts as an empty table.
---@param function_name string
---@param name string
---@param position integer Of the argument.
---@param schema table
---@param value any
---@return table
function arguments.read_table(function_name, name, position, schema, value)
    if value ~= nil and type(value) ~= "table" then
        raise_error(3, function_name, "%s (argument #%d) must be a table, got %s", name, position, type(value))
    end
    value = value or {}
    for key in pairs(value) do
        if not schema.fields[key] then
            raise_error(3, function_name, "%s has an unknown field '%s'; the fields are %s", name, tostring(key),
                table.concat(schema.names, ", "))
        end
    end
    local result = {}
    for _, key in ipairs(schema.names) do
        local field, field_value = schema.fields[key], value[key]
        if field_value == nil and not field.required then
            result[key] = field[3]
        else
            result[key] = convert_value(function_name, name .. "." .. key, field[2], field_value)
        end
    end
    return result
end

return arguments
