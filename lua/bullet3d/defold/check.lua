-- Argument checks for the functions that the host exposes to scripts.
local hash = require "bullet3d.defold.hash"

local check = {}

local HOST_SOURCE = debug.getinfo(1, "S").source:match("^(.*)[/\\]check%.lua$") or "bullet3d/defold"

---Raises at the line of the nearest caller that is not part of the host.
---@param format string
---@param ... any
function check.fail(format, ...)
    local level, frame = 2, debug.getinfo(2, "S")
    while frame and (frame.what == "C" or frame.source:sub(1, #HOST_SOURCE) == HOST_SOURCE) do
        level = level + 1
        frame = debug.getinfo(level, "S")
    end
    error(format:format(...), level)
end

---Returns "number", "hash", "url", "vmath.vector3" and so on.
---@param value any
---@return string
function check.get_type_name(value)
    local metatable = getmetatable(value)
    if type(metatable) == "string" then
        return metatable
    end
    return metatable and rawget(metatable, "__name") or type(value)
end

---@param name string The function.
---@param argument_name string The argument.
---@param expected string
---@param value any
function check.reject(name, argument_name, expected, value)
    local actual = type(value) == "number" and tostring(value) or check.get_type_name(value)
    check.fail("%s: %s must be %s, got %s", name, argument_name, expected, actual)
end

---@generic T
---@param name string
---@param argument_name string
---@param type_name string As `check.get_type_name` returns it.
---@param value T
---@return T
function check.expect_type(name, argument_name, type_name, value)
    if check.get_type_name(value) ~= type_name then
        check.reject(name, argument_name, "a " .. type_name, value)
    end
    return value
end

---@param name string
---@param argument_name string
---@param value any
---@return number seconds Finite and not negative.
function check.expect_duration(name, argument_name, value)
    local valid = type(value) == "number" and value >= 0 and value < math.huge
    if not valid then
        check.reject(name, argument_name, "a number of seconds, 0 or more", value)
    end
    return value
end

---@param name string
---@param argument_name string
---@param value any
---@return number number Finite.
function check.expect_number(name, argument_name, value)
    local valid = type(value) == "number" and math.abs(value) < math.huge
    if not valid then
        check.reject(name, argument_name, "a finite number", value)
    end
    return value
end

---@param name string
---@param argument_name string
---@param value any A string or a hash.
---@return string
function check.expect_text(name, argument_name, value)
    local text = hash.get_text(value)
    if not text then
        check.reject(name, argument_name, "a string or a hash", value)
    end
    return text --[[@as string]]
end

---Rejects a table with a field that `field_names` does not list.
---@param name string
---@param options table?
---@param field_names string[]
---@return table
function check.expect_options(name, options, field_names)
    local allowed = {}
    for _, field in ipairs(field_names) do
        allowed[field] = true
    end
    if options == nil then
        return {}
    end
    for field in pairs(check.expect_type(name, "options", "table", options)) do
        if not allowed[field] then
            check.fail("%s: unknown field '%s'; the fields are %s", name, tostring(field),
                table.concat(field_names, ", "))
        end
    end
    return options
end

return check
