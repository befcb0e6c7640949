-- `bullet3d.help`: the description in api/, as text for a terminal.
local api = require "bullet3d.api"

local WIDTH = 100
local MAX_MATCHES = 40

local OVERVIEW = [[
bullet3d: 3D physics for game scripts. Try:

    world = bullet3d.world.create()
    world:create_object { type = "static", shape = { type = "plane" } }
    box = world:create_object { position = { 0, 3, 0 }, shape = { type = "box" } }
    world:step(2)
    print(bullet3d.describe(box))
]]

local HINT = [[
bullet3d.help takes a function, a namespace, a handle or a name, as in bullet3d.help(box),
bullet3d.help "create_object" and bullet3d.help "Hit". It searches for any other text.]]

local function format_overview()
    local lines = { OVERVIEW }
    for i = 2, #api.namespaces do
        lines[i] = ("%-26s %s"):format(api.namespaces[i].name, api.namespaces[i].summary)
    end
    return table.concat(lines, "\n") .. "\n\n" .. HINT
end

local function add_paragraph(lines, text, indent)
    lines[#lines + 1] = api.wrap_text(text, WIDTH, indent)
end

local function add_fields(lines, entry, indent)
    for _, field in ipairs(entry) do
        local name = field.optional and "[" .. field.name .. "]" or field.name
        local text = field.type:gsub("%?$", "") .. ". " .. field.description
        lines[#lines + 1] = api.wrap_text(text, WIDTH, ("%s%-22s "):format(indent, name), indent .. (" "):rep(23))
    end
end

local function format_signature(entry)
    local results = {}
    for i, result in ipairs(entry.results) do
        results[i] = (result.name and result.name .. ": " or "") .. result.type:gsub("%?$", " or nil")
    end
    return entry.full_name .. api.format_parameter_list(entry)
        .. (results[1] and " -> " .. table.concat(results, ", ") or "")
end

-- Lists the fields of a table parameter, since the caller has to write them.
local function add_parameter(lines, parameter)
    local type = api.types[parameter.type:match "^%w*"]
    local parents = type and type.parents and type.parents[1] and table.concat(type.parents, " and ")
    local text = ("%s: %s"):format(parameter.name, (parameter.type:gsub("%?$", " or nil")))
    if type and type.kind == "alias" then
        text = ("%s, which is %s"):format(text, type.type)
    elseif parents then
        text = ("%s, with the fields of %s, and:"):format(text, parents)
    end
    lines[#lines + 1] = api.wrap_text(text, WIDTH, "    ", "        ")
    if type and type.kind == "type" and type.namespace.key ~= "vmath" then
        add_fields(lines, type.fields, "        ")
    end
end

local function format_function_page(entry)
    local lines = { format_signature(entry) }
    if entry.is_method then
        lines[2] = ("%s:%s%s"):format(entry.parameters[1].name, entry.name, api.format_parameter_list(entry, 2))
    end
    lines[#lines + 1] = ""
    add_paragraph(lines, entry.description, "    ")
    local first = entry.is_method and 2 or 1
    lines[#lines + 1] = entry.parameters[first] and "" or nil
    for i = first, #entry.parameters do
        add_parameter(lines, entry.parameters[i])
    end
    return table.concat(lines, "\n")
end

local function format_namespace_page(namespace)
    local lines = { namespace.name .. ": " .. namespace.summary }
    if namespace.is_module then
        lines[2] = ('Load it with require "%s".'):format(namespace.name)
    elseif namespace.receiver then
        local receiver = namespace.receiver:match "%w+"
        lines[2] = ("A function whose first argument is `%s` is also a method of it."):format(receiver)
    end
    for _, section in ipairs(namespace.sections) do
        lines[#lines + 1] = "\n" .. section.title
        local names = {}
        for _, entry in ipairs(section) do
            if entry.kind == "function" then
                local name = entry.class and entry.full_name or entry.name
                lines[#lines + 1] = "    " .. name .. api.format_parameter_list(entry)
            else
                names[#names + 1] = entry.name
            end
        end
        if names[1] then
            add_paragraph(lines, table.concat(names, ", "), "    ")
        end
    end
    lines[#lines + 1] = "\nThe guide is docs/" .. namespace.guide .. "."
    return table.concat(lines, "\n")
end

local function format_type_page(entry)
    local lines = { entry.kind == "alias" and entry.name .. " = " .. entry.type or entry.name, "" }
    add_paragraph(lines, entry.description, "    ")
    if entry.kind == "type" and api.get_all_fields(entry)[1] then
        lines[#lines + 1] = ""
        add_fields(lines, api.get_all_fields(entry), "    ")
    end
    for _, namespace in ipairs(api.namespaces) do
        if namespace.handle == entry.name or namespace.is_module and namespace == entry.namespace
            and not entry.name:find "Options$" then
            lines[#lines + 1] = "\n" .. format_namespace_page(namespace)
        end
    end
    return table.concat(lines, "\n")
end

local function format_entry_page(entry)
    if entry.kind == "constant" then
        return ("%s = %d\n\n%s"):format(entry.full_name, entry.value, api.wrap_text(entry.description, WIDTH, "    "))
    end
    return entry.is_type and format_type_page(entry) or format_function_page(entry)
end

local function select_entries(accept)
    local found = {}
    for _, namespace in ipairs(api.namespaces) do
        for _, entry in ipairs(namespace.entries) do
            found[#found + 1] = accept(entry) and entry or nil
        end
    end
    return found
end

local function join_entries(entries, render, separator)
    local texts = {}
    for i, entry in ipairs(entries) do
        texts[i] = render(entry)
    end
    return table.concat(texts, separator)
end

-- Ignores case, underscores and spaces, so that "getPosition" and "ray cast" match.
local function normalize_query(text)
    return (text:lower():gsub("[_ ]", ""))
end

local function search_entries(text)
    local query = normalize_query(text)
    local function mentions(words)
        return normalize_query(words):find(query, 1, true)
    end
    local found = select_entries(function(entry)
        for _, field in ipairs(entry.fields or {}) do
            if mentions(field.name) then
                return true
            end
        end
        return mentions(entry.full_name) or mentions(entry.description)
    end)
    if not found[1] then
        return ('Nothing in bullet3d is called or mentions "%s".\n%s'):format(text, HINT)
    end
    local shown = table.move(found, 1, MAX_MATCHES, 1, {})
    local list = join_entries(shown, function(entry) return "    " .. entry.full_name end, "\n")
    local more = #found > #shown and ("\n    and %d more"):format(#found - #shown) or ""
    return ('These mention "%s":\n%s%s'):format(text, list, more)
end

local function get_name_help(text)
    local name = text:gsub(":", "."):gsub("^bullet3d%.", "")
    for _, namespace in ipairs(api.namespaces) do
        if name == namespace.key or name == namespace.name then
            return format_namespace_page(namespace)
        end
    end
    local found = select_entries(function(entry)
        local receiver = entry.is_method and entry.parameters[1].name
        return name == entry.name or name == (entry.class or entry.namespace.key) .. "." .. entry.name
            or receiver and name == receiver .. "." .. entry.name
    end)
    return found[1] and join_entries(found, format_entry_page, "\n\n") or search_entries(text)
end

-- Returns an empty table for a module that is not loaded, instead of loading it.
local function get_loaded_table(namespace)
    return (not namespace.is_module or package.loaded[namespace.name]) and api.get_table(namespace) or {}
end

-- The types of values with methods, by what `getmetatable` gives or names.
local TYPE_NAMES = { ["bullet3d.defold.game"] = "Game", ["bullet3d.draw.recorder"] = "Recorder" }
for _, namespace in ipairs(api.namespaces) do
    TYPE_NAMES[namespace.name] = namespace.handle
end

local function find_type_entry(value)
    local metatable = getmetatable(value)
    local name = type(metatable) == "table" and rawget(metatable, "__name") or metatable
    return type(name) == "string" and api.types[TYPE_NAMES[name] or name:match "^vmath%.(.*)"] or nil
end

local function get_value_help(value)
    for _, namespace in ipairs(api.namespaces) do
        if rawequal(value, get_loaded_table(namespace)) then
            return format_namespace_page(namespace)
        end
    end
    local found = type(value) == "function" and select_entries(function(entry)
        return get_loaded_table(entry.namespace)[entry.name] == value
    end)[1] or find_type_entry(value)
    if found then
        return format_entry_page(found)
    end
    return ("There is no help on this %s. bullet3d.describe shows what a value holds.\n%s"):format(type(value), HINT)
end

return function(...)
    local subject = ...
    if select("#", ...) == 0 or subject == "" then
        return format_overview()
    elseif subject == nil then
        return "The argument is nil: is a name misspelt? Give it as a string to search for it.\n" .. HINT
    end
    return type(subject) == "string" and get_name_help(subject) or get_value_help(subject)
end
