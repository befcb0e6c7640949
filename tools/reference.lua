-- Turns the description in lua/bullet3d/api/ into editor annotations and reference pages. It returns their texts by
-- path: `make reference` writes them, and a spec compares them with what is committed.
local api = require "bullet3d.api"

local WIDTH = 120
local NOTICE = "Generated from lua/bullet3d/api/ by `make reference`."

-- What LuaCATS needs to know of vmath's types, beyond their fields.
local function get_vector_operators(name)
    return (([[
---@operator add(V): V
---@operator sub(V): V
---@operator unm: V
---@operator mul(number): V
---@operator div(number): V]]):gsub("V", name))
end
local EXTRAS = {
    vector3 = get_vector_operators "vmath.vector3",
    vector4 = get_vector_operators "vmath.vector4",
    quat = "---@operator mul(vmath.quat): vmath.quat",
    vector = "---@field [integer] number\n---@operator len: integer",
    matrix4 = [[
---@operator mul(vmath.matrix4): vmath.matrix4
---@operator mul(vmath.vector4): vmath.vector4
---@operator mul(number): vmath.matrix4]],
}
for i = 0, 15 do
    EXTRAS.matrix4 = EXTRAS.matrix4 .. ("\n---@field m%d%d number"):format(math.floor(i / 4), i % 4)
end

local function create_line_buffer(...)
    local lines = { ... }
    return lines, function(format, ...)
        lines[#lines + 1] = select("#", ...) > 0 and format:format(...) or format
    end
end

-- Annotations ---------------------------------------------------------------------------------------------------------

local function qualify_type(type)
    return (type:gsub("%w+", function(word)
        local entry = api.types[word]
        return entry and (entry.namespace.key == "vmath" and "vmath." or "bullet3d.") .. word
    end))
end

local function format_comment(text)
    return api.wrap_text(text, WIDTH, "---")
end

local function annotate_function(add, entry, owner)
    add("\n%s", format_comment(entry.description))
    if entry.results[1] and entry.results[1].type == "T" then
        add "---@generic T"
    end
    local names = {}
    for i, parameter in ipairs(entry.parameters) do
        names[i] = parameter.name
        local type = entry.name == "is_valid" and "any" or qualify_type(parameter.type)
        add("---@param %s%s %s", parameter.name, parameter.optional and "?" or "", type)
    end
    for _, result in ipairs(entry.results) do
        add("---@return %s%s", qualify_type(result.type), result.name and " " .. result.name or "")
    end
    add("function %s%s(%s) end", owner, entry.name, table.concat(names, ", "))
end

-- A namespace and its handle both inherit from a class that holds the methods, so that each is written once.
local function annotate_namespace(namespace)
    local is_required = namespace.is_module or namespace.key == "root"
    local lines, add = create_line_buffer("---@meta " .. (is_required and namespace.name or "_"), "-- " .. NOTICE)
    if namespace.handle then
        add("\n---@class %s.methods\nlocal methods = {}", namespace.name)
    end
    add("\n%s", format_comment(namespace.summary))
    add("---@class %s%s", namespace.name, namespace.handle and ": " .. namespace.name .. ".methods" or "")
    for _, other in ipairs(namespace.key == "root" and api.namespaces or {}) do
        if other ~= namespace then
            add("---@field %s %s", other.key, other.name)
        end
    end
    for _, entry in ipairs(namespace.entries) do
        if entry.kind == "constant" then
            add("---@field %s integer %s", entry.name, entry.description)
        end
    end
    add "local functions = {}"
    for _, entry in ipairs(namespace.entries) do
        if entry.kind == "function" and not entry.class then
            annotate_function(add, entry, entry.is_method and "methods." or "functions.")
        end
    end
    add "\nreturn functions"
    return lines
end

local function annotate_class(add, entry)
    local parents = {}
    for i, parent in ipairs(entry.parents) do
        parents[i] = qualify_type(parent)
    end
    for _, namespace in ipairs(api.namespaces) do
        parents[#parents + 1] = namespace.handle == entry.name and namespace.name .. ".methods" or nil
    end
    add("---@class %s%s", qualify_type(entry.name), parents[1] and ": " .. table.concat(parents, ", ") or "")
    for _, field in ipairs(entry.fields) do
        add("%s\n---@field %s%s %s", format_comment(field.description), field.name, field.optional and "?" or "",
            qualify_type(field.type))
    end
    if EXTRAS[entry.name] then
        add(EXTRAS[entry.name])
    end
    local is_declared = false
    for _, method in ipairs(entry.namespace.entries) do
        if method.class == entry.name then
            if not is_declared then
                add("local %s = {}", entry.name)
            end
            is_declared = true
            annotate_function(add, method, entry.name .. ":")
        end
    end
end

local function annotate_types(namespace)
    local lines, add = create_line_buffer("---@meta _", "-- " .. NOTICE)
    for _, entry in ipairs(namespace.entries) do
        if entry.is_type then
            add("\n%s", format_comment(entry.description))
            if entry.kind == "alias" then
                add("---@alias %s %s", qualify_type(entry.name), qualify_type(entry.type))
            else
                annotate_class(add, entry)
            end
        end
    end
    return lines[3] and lines
end

-- Pages ---------------------------------------------------------------------------------------------------------------

local function get_page_name(namespace)
    return (namespace.key == "root" and "bullet3d" or namespace.key) .. ".md"
end

local function link_type(type)
    return (type:gsub("%?$", " or nil"):gsub("|", " or "):gsub("%[%]", "\\[]"):gsub("%w+", function(word)
        local entry = api.types[word]
        return entry and ("[%s](%s#%s)"):format(word, get_page_name(entry.namespace), word:lower())
    end))
end

local function format_variables(variables, first)
    local texts = {}
    for i = first, #variables do
        local variable = variables[i]
        texts[#texts + 1] = (variable.name and "`" .. variable.name .. "`: " or "") .. link_type(variable.type)
    end
    return table.concat(texts, "<br>")
end

local function write_type(add, entry)
    add("\n### %s\n", entry.name)
    if entry.kind == "alias" then
        return add("%s\n\n%s", link_type(entry.type), entry.description)
    end
    local parents = table.concat(entry.parents, " and ")
    add("%s%s", entry.description, parents ~= "" and " It also has the fields of " .. link_type(parents) .. "." or "")
    if entry.fields[1] then
        add "\n| Field | Type | Meaning |\n| --- | --- | --- |"
    end
    for _, field in ipairs(entry.fields) do
        local name = field.optional and "[" .. field.name .. "]" or field.name
        add("| `%s` | %s | %s |", name, link_type(field.type), field.description)
    end
end

local HEADERS = {
    ["function"] = "\n| Function | Takes | Gives | Meaning |\n| --- | --- | --- | --- |",
    constant = "\n| Constant | Value | Meaning |\n| --- | --- | --- |",
}

local function write_page(namespace)
    local lines, add = create_line_buffer("<!-- " .. NOTICE .. " -->")
    add("# %s\n\n%s See [the guide](../%s).", namespace.name, namespace.summary, namespace.guide)
    if namespace.is_module then
        add('\nLoad it with `require "%s"`.', namespace.name)
    elseif namespace.handle then
        add("\nA function whose first argument is `%s` is also a method of that %s.", namespace.receiver:match "%w+",
            link_type(namespace.handle))
    end
    for _, section in ipairs(namespace.sections) do
        add("\n## %s", section.title)
        lines[#lines + 1] = HEADERS[section[1].kind]
        for _, entry in ipairs(section) do
            if entry.is_type then
                write_type(add, entry)
            elseif entry.kind == "constant" then
                add("| `%s` | %d | %s |", entry.name, entry.value, entry.description)
            else
                add("| `%s%s` | %s | %s | %s |", entry.class and entry.full_name or entry.name,
                    api.format_parameter_list(entry), format_variables(entry.parameters, entry.is_method and 2 or 1),
                    format_variables(entry.results, 1), entry.description)
            end
        end
    end
    return lines
end

local function write_index()
    local lines, add = create_line_buffer("<!-- " .. NOTICE .. " -->", [[
# Reference

Every function, constant and table type. `[x]` is optional, and an `out` argument is filled and returned in place of a
new value. [The rules for every call](../worlds.md#rules-for-every-call) apply throughout. The same text is at hand
[at the REPL and in your editor](../repl.md).

| Namespace | For |
| --- | --- |]])
    for _, namespace in ipairs(api.namespaces) do
        add("| [%s](%s) | %s |", namespace.name, get_page_name(namespace), namespace.summary)
    end
    return lines
end

local files = { ["docs/reference/README.md"] = write_index() }
for _, namespace in ipairs(api.namespaces) do
    files["docs/reference/" .. get_page_name(namespace)] = write_page(namespace)
    files["lua/bullet3d/meta/" .. namespace.key .. ".lua"] = annotate_namespace(namespace)
    files["lua/bullet3d/meta/" .. namespace.key .. "_types.lua"] = annotate_types(namespace)
end
for path, lines in pairs(files) do
    files[path] = table.concat(lines, "\n") .. "\n"
end
return files
