-- The settings of a game.project file, with the engine's defaults.
local DEFAULT_SETTINGS = require "bullet3d.defold.files.default_settings"

---@class bullet3d.defold.Settings
---@field file string The file name for error messages.
---@field entries table<string, { text: string, line: integer }> By "section.key".
local Settings = {}
Settings.__index = Settings

local BOOLEANS = { ["1"] = true, ["true"] = true, ["0"] = false, ["false"] = false }

---@param text string With "\n" line endings.
---@param file string
---@return bullet3d.defold.Settings
function Settings.parse(text, file)
    local entries, section, line_number = {}, nil, 0
    for untrimmed_line in (text .. "\n"):gmatch("([^\n]*)\n") do
        line_number = line_number + 1
        local start = untrimmed_line:find("%S")
        local line = start and untrimmed_line:match("^.*%S", start) or ""
        local heading = line:match("^%[%s*([^%]%s]+)%s*%]$")
        local key, value = line:match("^([^=%s]+)%s*=%s*(.*)$")
        if (heading or not line:find("^[#;]") and key or ""):find("[\128-\255]") then
            error(("%s:%d: the name '%s' has a non-ASCII character, such as a no-break space"):format(
                file, line_number, heading or key), 0)
        elseif heading then
            section = heading
        elseif line:find("^[^#;]") then
            if not (key and section) then
                local expected = section and "'[section]' or 'key = value'" or "'[section]'"
                error(("%s:%d: expected %s, got '%s'"):format(file, line_number, expected, line:sub(1, 40)), 0)
            end
            entries[section .. "." .. key] = { text = value, line = line_number }
        end
    end
    return setmetatable({ file = file, entries = entries }, Settings)
end

---Raises an error for the value of `key`.
---@param key string
---@param expected string
function Settings:reject(key, expected)
    local entry = self.entries[key]
    local location = entry and ("%s:%d"):format(self.file, entry.line) or self.file
    error(("%s: %s must be %s, got '%s'"):format(location, key, expected, self:get_string(key)), 0)
end

---@param key string Such as "physics.type".
---@return string? value From the file, or else the engine's default.
function Settings:get_string(key)
    return self.entries[key] and self.entries[key].text or DEFAULT_SETTINGS[key]
end

---@param key string
---@param default number? For a key that neither the file nor the engine defines.
---@return number
function Settings:get_number(key, default)
    local text = self:get_string(key)
    local number = text and tonumber(text)
    if text and not (number and math.abs(number) < math.huge) then
        self:reject(key, "a number")
    end
    return number or default --[[@as number]]
end

---@param key string
---@param default boolean? For a key that neither the file nor the engine defines.
---@return boolean
function Settings:get_boolean(key, default)
    local text = self:get_string(key)
    if not text then
        return default or false
    elseif BOOLEANS[text:lower()] == nil then
        self:reject(key, "0 or 1")
    end
    return BOOLEANS[text:lower()]
end

---The URLs of the project's libraries in order: `project.dependencies`, a comma-separated list in older projects, and
---`project.dependencies#0`, `#1` and so on.
---@return string[]
function Settings:get_dependencies()
    local indexed_entries, urls = {}, {}
    for key, entry in pairs(self.entries) do
        local index = key == "project.dependencies" and -1 or tonumber(key:match("^project%.dependencies#(%d+)$") or "")
        indexed_entries[#indexed_entries + 1] = index and { index = index, text = entry.text }
    end
    table.sort(indexed_entries, function(a, b) return a.index < b.index end)
    for _, entry in ipairs(indexed_entries) do
        for url in entry.text:gmatch(entry.index < 0 and "[^,%s]+" or "%S+") do
            urls[#urls + 1] = url
        end
    end
    return urls
end

return Settings
