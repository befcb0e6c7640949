-- Reads the Protocol Buffers text in which Defold's editor saves its files. Every error names the file and the line.
local compat = require "bullet3d.compat"

local text_format = {}

local MAX_DEPTH = 64

---A parsed message. Fields that are never read are ignored.
---@class bullet3d.defold.Message
---@field file string
---@field line integer
---@field fields table<string, table[]> For each name its values, each with a `kind` and a `line`.
local Message = {}
Message.__index = Message

local function fail(file, line, format, ...)
    error(("%s:%d: %s"):format(file, line, format:format(...)), 0)
end

-- Scanning. A scanner has `text`, `position`, `row` (its own line count), `file`, and for text that came out of a
-- string `lines`, which maps rows to lines of the file.

local function get_file_line(scanner)
    local lines = scanner.lines
    return lines and (lines[scanner.row] or lines[#lines]) or scanner.row
end

-- Skips whitespace and comments, and returns the next character: "" at the end.
local function peek_character(scanner)
    local text = scanner.text
    while true do
        local position = text:find("[^ \t\r\f\v]", scanner.position) or #text + 1
        local character = text:sub(position, position)
        if character == "\n" then
            scanner.position, scanner.row = position + 1, scanner.row + 1
        elseif character == "#" then
            scanner.position = text:find("\n", position, true) or #text + 1
        else
            scanner.position = position
            return character
        end
    end
end

local function accept_character(scanner, character)
    local found = peek_character(scanner) == character
    if found then
        scanner.position = scanner.position + 1
    end
    return found
end

local function fail_unexpected(scanner, expected)
    local found = scanner.text:sub(scanner.position, scanner.position + 23):match("^[^\r\n]+")
    found = found and found:gsub("[^ -~]", function(byte) return ("\\x%02X"):format(byte:byte()) end)
    found = found and "'" .. found .. "'" or "the end of the text"
    fail(scanner.file, get_file_line(scanner), "expected %s, got %s", expected, found)
end

local ESCAPES = {
    a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v",
    ["\\"] = "\\", ["'"] = "'", ['"'] = '"', ["?"] = "?",
}

-- Decodes the escape sequence whose backslash is at `position`. Also returns the position after it.
local function read_escape(scanner, position)
    local text = scanner.text
    local simple = ESCAPES[text:sub(position + 1, position + 1)]
    if simple then
        return simple, position + 2
    end
    local digits, after = text:match("^([0-7][0-7]?[0-7]?)()", position + 1)
    if digits then
        return string.char(tonumber(digits, 8) % 256), after
    end
    digits, after = text:match("^x(%x%x?)()", position + 1)
    if digits then
        return string.char(tonumber(digits, 16)), after
    end
    digits, after = text:match("^u(%x%x%x%x)()", position + 1)
    if not digits then
        scanner.position = position
        fail_unexpected(scanner, "an escape such as \\n or \\\\")
    end
    return compat.utf8.char(tonumber(digits, 16)), after
end

-- Appends one quoted piece to `parts`, and to `lines` the file's line for each row of the value that starts in it.
local function read_quoted(scanner, quote, parts, lines)
    local text, position, stops = scanner.text, scanner.position + 1, "[\\\n" .. quote .. "]"
    lines[lines.row] = lines[lines.row] or get_file_line(scanner)
    while true do
        local stop = text:find(stops, position)
        local character = stop and text:sub(stop, stop)
        if character ~= quote and character ~= "\\" then
            fail(scanner.file, get_file_line(scanner), "a string has no closing quote")
        end
        parts[#parts + 1] = text:sub(position, stop - 1)
        if character == quote then
            scanner.position = stop + 1
            return
        end
        parts[#parts + 1], position = read_escape(scanner, stop)
        if parts[#parts] == "\n" then
            lines.row = lines.row + 1
            lines[lines.row] = text:sub(position, position) ~= quote and get_file_line(scanner) or nil
        end
    end
end

local read_fields
local CLOSING_BRACKETS = { ["{"] = "}", ["<"] = ">" }

local function read_value(scanner, name, depth)
    local character = peek_character(scanner)
    local line = get_file_line(scanner)
    if CLOSING_BRACKETS[character] then
        scanner.position = scanner.position + 1
        local block = read_fields(scanner, name, CLOSING_BRACKETS[character], depth + 1)
        return { kind = "block", line = line, value = block }
    elseif character == '"' or character == "'" then
        local parts, lines = {}, { row = 1 }
        repeat
            read_quoted(scanner, character, parts, lines)
            character = peek_character(scanner)
        until character ~= '"' and character ~= "'"
        return { kind = "string", line = line, value = table.concat(parts), lines = lines }
    end
    local word = scanner.text:match("^[%w_.+-]+", scanner.position)
        or fail_unexpected(scanner, "a value for " .. name)
    scanner.position = scanner.position + #word
    return { kind = "word", line = line, value = word }
end

local function read_field(scanner, fields, depth)
    local name = scanner.text:match("^[%a_][%w_]*", scanner.position)
    if not name then
        return fail_unexpected(scanner, "the name of a field")
    end
    scanner.position = scanner.position + #name
    if not accept_character(scanner, ":") and not CLOSING_BRACKETS[peek_character(scanner)] then
        fail_unexpected(scanner, "':' or '{' after " .. name)
    end
    local values = fields[name] or {}
    fields[name] = values
    if not accept_character(scanner, "[") then
        values[#values + 1] = read_value(scanner, name, depth)
    elseif not accept_character(scanner, "]") then
        repeat
            values[#values + 1] = read_value(scanner, name, depth)
        until not accept_character(scanner, ",")
        if not accept_character(scanner, "]") then
            fail_unexpected(scanner, "',' or ']'")
        end
    end
end

function read_fields(scanner, name, closing_bracket, depth)
    local message = setmetatable({ file = scanner.file, line = get_file_line(scanner), fields = {} }, Message)
    if depth > MAX_DEPTH then
        message:fail(nil, "blocks are nested more than %d deep", MAX_DEPTH)
    end
    while not accept_character(scanner, closing_bracket) do
        if peek_character(scanner) == "" then
            message:fail(nil, "the block %s has no closing '%s'", name, closing_bracket)
        end
        read_field(scanner, message.fields, depth)
        local _ = accept_character(scanner, ",") or accept_character(scanner, ";")
    end
    return message
end

---@param text string
---@param file string For messages.
---@param lines? integer[] The line of the file for each line of `text`, where they differ.
---@return bullet3d.defold.Message
function text_format.parse(text, file, lines)
    return read_fields({ text = text, position = 1, row = 1, file = file, lines = lines }, nil, "", 0)
end

-- Reading fields.

local BOOLEANS = { ["true"] = true, True = true, t = true, ["1"] = true }
for _, word in ipairs { "false", "False", "f", "0" } do
    BOOLEANS[word] = false
end

local function to_number(word)
    local number = tonumber(word) or tonumber(word:match("^(.*)[fF]$") or "")
    return number and math.abs(number) < math.huge and number or nil
end

local function identity(value)
    return value
end

-- For each type: the kind of token that holds it, how to convert_value that, and its name in error messages.
local TYPES = {
    string = { "string", identity, "a quoted string" },
    word = { "word", identity, "a name" },
    block = { "block", identity, "a block in braces" },
    number = { "word", to_number, "a finite number" },
    integer = { "word", function(word) return compat.to_integer(to_number(word)) end, "an integer" },
    boolean = { "word", function(word) return BOOLEANS[word] end, "true or false" },
}

local function convert_value(message, name, type_name, entry)
    local kind, conversion, expected = compat.unpack(TYPES[type_name])
    local value
    if entry.kind == kind then
        value = conversion(entry.value)
    end
    if value == nil then
        local found = entry.kind == "word" and entry.value or "a " .. entry.kind
        fail(message.file, entry.line, "%s must be %s, got %s", name, expected, found)
    end
    return value
end

---"file:line" of the field `name`, or of the message where it has no such field.
---@param name string?
---@return string
function Message:get_location(name)
    local entry = self.fields[name] and self.fields[name][1]
    return ("%s:%d"):format(self.file, (entry or self).line)
end

---@param name string? The field whose line the error names.
---@param format string
---@param ... any
function Message:fail(name, format, ...)
    error(self:get_location(name) .. ": " .. format:format(...), 0)
end

---A field that appears at most once.
---@param name string
---@param type_name "string"|"word"|"block"|"number"|"integer"|"boolean"
---@param default any
---@return any
function Message:get_optional(name, type_name, default)
    local entries = self.fields[name]
    if not entries or not entries[1] then
        return default
    elseif entries[2] then
        fail(self.file, entries[2].line, "%s is given twice", name)
    end
    return convert_value(self, name, type_name, entries[1])
end

---@param name string
---@param type_name "string"|"word"|"block"|"number"|"integer"|"boolean"
---@return any
function Message:get_required(name, type_name)
    local value = self:get_optional(name, type_name)
    if value == nil then
        self:fail(nil, "the field %s is missing", name)
    end
    return value
end

---@param name string
---@param type_name "string"|"word"|"block"|"number"|"integer"|"boolean"
---@return any[]
function Message:get_repeated(name, type_name)
    local values = {}
    for i, entry in ipairs(self.fields[name] or values) do
        values[i] = convert_value(self, name, type_name, entry)
    end
    return values
end

---A required enumeration, written by name or by number. Returns the lower-case name without its prefix.
---@param name string
---@param prefix string
---@param choices string[] In the order of their numbers, which start at 0.
---@return string
function Message:get_enum(name, prefix, choices)
    local word, enum_names = self:get_required(name, "word"), {}
    for i, choice in ipairs(choices) do
        enum_names[i] = prefix .. choice:upper()
        if word == enum_names[i] or word == tostring(i - 1) then
            return choice
        end
    end
    local expected = table.concat(enum_names, ", ")
    return self:fail(name, "%s must be one of %s, got %s", name, expected, word) --[[@as string]]
end

---Parses a string field that holds the text of another file.
---@param name string
---@return bullet3d.defold.Message
function Message:parse_embedded(name)
    return text_format.parse(self:get_required(name, "string"), self.file, self.fields[name][1].lines)
end

return text_format
