--[[
The description of the API, from which `bullet3d.help`, the editor annotations in meta/ and docs/reference/ all come.
Run `make reference` after changing it.

Each file in api/ describes a namespace, and its `text` has one declaration to a line, which may break after a comma:

    # Heading
    name(self, a, b?: Type) -> Type, label: Type    a function; `self` is the handle, and no type means a number
    Class:name(...)                                 a method of a type that has no namespace
    property name: Type                             get_name and set_name
    accessors Type                                  the same for each field of a type that has no setter yet
    constant NAME = 1
    alias Name = Type|Type
    type Name: Parent, Parent                       followed by its fields, each as `    .name?: Type`

The description follows ` -- `, or is on the indented lines below. Types are written as in LuaCATS, without their
prefix.
A getter gains an optional parameter to fill for each vmath value that it returns.
]]

local NAMESPACES = {
    "root", "world", "collision_object", "rigid_body", "shape", "geometry", "constraint", "mover", "vehicle", "chain",
    "soft_body", "model", "scene", "vmath", "draw", "love", "defold",
}

-- The type that a getter returns, for each type that its setter accepts.
local RESULT_TYPES = {
    Vector = "vector3", ["Vector?"] = "vector3?", ["Vector|number"] = "vector3", Rotation = "quat",
    ["Color?"] = "vector4?",
}

-- Splits at the commas that are outside all brackets.
local function split_list(list)
    local masked = list:gsub("%b()", function(inner) return ("_"):rep(#inner) end)
    local items = {}
    for first, last in masked:gmatch "()[^, ][^,]*()" do
        items[#items + 1] = list:sub(first, last - 1)
    end
    return items
end

local function read_variable(text)
    local name, optional, type = text:match "^([%w_]+)(%??):? ?(.*)$"
    return { name = name, optional = optional == "?", type = type ~= "" and type or "number" }
end

local function add_entry(namespace, entry)
    entry.namespace = namespace
    entry.is_type = entry.kind == "type" or entry.kind == "alias"
    local prefix = entry.is_type and "" or entry.class and entry.class .. ":" or namespace.name .. "."
    entry.full_name = prefix .. entry.name
    table.insert(namespace.entries, entry)
    table.insert(namespace.sections[#namespace.sections], entry)
    return entry
end

local function add_function(namespace, declaration)
    local name, parameters, results = declaration:match "([%w_]+)(%b())(.*)$"
    assert(name, declaration)
    local entry = { kind = "function", name = name, class = declaration:match "^(%w+):", parameters = {} }
    for i, text in ipairs(split_list(parameters:sub(2, -2))) do
        entry.is_method = entry.is_method or text == "self"
        entry.parameters[i] = read_variable(text == "self" and namespace.receiver or text)
    end
    entry.results = {}
    for i, text in ipairs(split_list((results:gsub("^ %-> ", "")))) do
        local result = text:find "^[%w_]+:" and read_variable(text) or { type = text }
        entry.results[i] = result
        if name:find "^get_" and (result.type == "vector3" or result.type == "quat") then
            local out = result.name and "out_" .. result.name or "out"
            table.insert(entry.parameters, { name = out, optional = true, type = result.type })
        end
    end
    return add_entry(namespace, entry)
end

local function add_accessors(namespace, name, type, description)
    add_function(namespace, ("get_%s(self) -> %s"):format(name, RESULT_TYPES[type] or type)).description = description
    add_function(namespace, ("set_%s(self, %s: %s)"):format(name, name, type)).description = description
end

local function find_entry(namespace, name)
    for _, entry in ipairs(namespace.entries) do
        if entry.name == name then
            return entry
        end
    end
end

local READERS = {}

READERS["#"] = function(namespace, title)
    table.insert(namespace.sections, { title = title })
end

function READERS.property(namespace, text, description)
    local variable = read_variable(text)
    add_accessors(namespace, variable.name, variable.type, description)
end

function READERS.accessors(namespace, name)
    for _, field in ipairs(find_entry(namespace, name).fields) do
        if not find_entry(namespace, "set_" .. field.name) then
            add_accessors(namespace, field.name, field.type, field.description)
        end
    end
end

function READERS.constant(namespace, text, description)
    local name, value = text:match "^(%S+) = (%d+)$"
    add_entry(namespace, { kind = "constant", name = name, value = tonumber(value), description = description })
end

function READERS.alias(namespace, text, description)
    local name, type = text:match "^(%S+) = (.+)$"
    add_entry(namespace, { kind = "alias", name = name, type = type, description = description })
end

function READERS.type(namespace, text, description)
    local name, parents = text:match "^(%w+):? ?(.*)$"
    add_entry(namespace, { kind = "type", name = name, parents = split_list(parents), fields = {},
        description = description })
end

local function read_line(namespace, line)
    local declaration, description = line:match "^(.-) %-%- (.*)$"
    declaration, description = declaration or line, description or ""
    local keyword, rest = declaration:match "^(%S+) (.*)$"
    if declaration:find "^ +%." then
        local field = read_variable(declaration:match "%.(.*)")
        field.description = description
        table.insert(namespace.entries[#namespace.entries].fields, field)
    elseif READERS[keyword] then
        READERS[keyword](namespace, rest, description)
    else
        add_function(namespace, declaration).description = description
    end
end

-- Each declaration with its whole description, on one line.
local function join_continuation_lines(text)
    local lines = {}
    for line in text:gmatch "[^\n]+" do
        local continuation = line:match "^ +([^ .].*)"
        if continuation then
            local is_continued = lines[#lines]:find " %-%- " or lines[#lines]:find ",$"
            lines[#lines] = lines[#lines] .. (is_continued and " " or " -- ") .. continuation
        else
            lines[#lines + 1] = line
        end
    end
    return lines
end

local api = { namespaces = {}, types = {} }

for i, key in ipairs(NAMESPACES) do
    local source = require("bullet3d.api." .. key)
    local namespace = {
        key = key,
        name = key == "root" and "bullet3d" or "bullet3d." .. key,
        summary = source.summary,
        guide = source.guide,
        receiver = source.receiver,
        handle = source.receiver and source.receiver:match "%w+$",
        is_module = source.is_module,
        entries = {},
        sections = {},
    }
    for _, line in ipairs(join_continuation_lines(source.text)) do
        read_line(namespace, line)
    end
    for _, entry in ipairs(namespace.entries) do
        if entry.is_type then
            api.types[entry.name] = entry
        end
    end
    api.namespaces[i] = namespace
end

---The table that a namespace describes. This loads it, if it is a module of its own.
---@return table
function api.get_table(namespace)
    if namespace.is_module or namespace.key == "root" then
        return (require(namespace.name))
    end
    return require "bullet3d"[namespace.key]
end

---A type's fields, followed by those that it inherits and does not replace.
---@return table[]
function api.get_all_fields(entry)
    local fields, seen = {}, {}
    local function collect(type)
        for _, field in ipairs(type.fields) do
            if not seen[field.name] then
                seen[field.name], fields[#fields + 1] = true, field
            end
        end
        for _, parent in ipairs(type.parents) do
            collect(api.types[parent])
        end
    end
    collect(entry)
    return fields
end

---Such as `(world, [filter])`, from the parameter at `first`.
---@return string
function api.format_parameter_list(entry, first)
    local names = {}
    for i = first or 1, #entry.parameters do
        local parameter = entry.parameters[i]
        names[#names + 1] = parameter.optional and "[" .. parameter.name .. "]" or parameter.name
    end
    return "(" .. table.concat(names, ", ") .. ")"
end

---Breaks text into lines of at most `width` characters. The first starts with `prefix`, and the others with `indent`.
---@return string
function api.wrap_text(text, width, prefix, indent)
    local lines, is_empty = { prefix }, true
    for word in text:gmatch "%S+" do
        if is_empty then
            lines[#lines] = lines[#lines] .. word
        elseif #lines[#lines] + 1 + #word <= width then
            lines[#lines] = lines[#lines] .. " " .. word
        else
            lines[#lines + 1] = (indent or prefix) .. word
        end
        is_empty = false
    end
    return (table.concat(lines, "\n"):gsub(" +$", ""))
end

return api
