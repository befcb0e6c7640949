-- The `buffer` table of scripts. A buffer and its streams are arrays, so that `#` works on every Lua version.
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"

local buffers = {}

local Buffer, Stream = { __name = "buffer" }, { __name = "bufferstream" }

-- The `string.pack` format of each VALUE_TYPE_ constant.
local FORMATS = { [0] = "<I1", "<I2", "<I4", "<I8", "<i1", "<i2", "<i4", "<i8", "<f" }
local UINT8, FLOAT32 = 0, 8
local MAX_VALUE_COUNT = 2 ^ 26

local function create_array(length, value, fields, metatable)
    for i = 1, length do
        fields[i] = value
    end
    return setmetatable(fields, metatable)
end

local function expect_count(name, argument_name, value, maximum)
    local count = compat.to_integer(value)
    if not count or count < 0 or count > maximum then
        check.reject(name, argument_name, ("an integer from 0 to %d"):format(maximum), value)
    end
    return count --[[@as integer]]
end

local function create_buffer(element_count, declaration)
    local name, streams = "buffer.create", {}
    element_count = expect_count(name, "the element count", element_count, MAX_VALUE_COUNT)
    for _, entry in ipairs(check.expect_type(name, "the declaration", "table", declaration)) do
        local max_width = math.floor(MAX_VALUE_COUNT / math.max(element_count, 1))
        local width = expect_count(name, "a stream's count", entry.count, max_width)
        if not FORMATS[entry.type] then
            check.reject(name, "a stream's type", "a buffer.VALUE_TYPE_ constant", entry.type)
        end
        streams[check.expect_text(name, "a stream's name", entry.name)] =
            create_array(element_count * width, 0, { value_type = entry.type, width = width }, Stream)
    end
    return create_array(element_count, true, { streams = streams, metadata = {} }, Buffer)
end

---Returns a buffer whose stream "data" has `bytes`.
---@param bytes string
---@return table
function buffers.create_from_bytes(bytes)
    local buffer = create_buffer(#bytes, { { name = "data", type = UINT8, count = 1 } })
    for i = 1, #bytes do
        buffer.streams.data[i] = bytes:byte(i)
    end
    return buffer
end

---@return table
local function get_stream(name, buffer, stream_name)
    stream_name = check.expect_text(name, "the stream name", stream_name)
    return check.expect_type(name, "the buffer", "buffer", buffer).streams[stream_name]
        or check.fail("%s: the buffer has no stream '%s'", name, stream_name) --[[@as table]]
end

local function check_range(name, type_name, target, target_offset, source, source_offset, count)
    check.expect_type(name, "the destination", type_name, target)
    check.expect_type(name, "the source", type_name, source)
    expect_count(name, "the count", count, math.min(#target, #source))
    expect_count(name, "the destination offset", target_offset, #target - count)
    expect_count(name, "the source offset", source_offset, #source - count)
end

-- An integer is truncated and wraps, as in C.
local function pack_value(value_type, value)
    if value_type == FLOAT32 then
        return compat.string_pack(FORMATS[FLOAT32], value)
    end
    return compat.string_pack("<i8", (math.modf(value))):sub(1, tonumber(FORMATS[value_type]:sub(-1)))
end

---@param _ table The game.
---@param modules table<string, table>
function buffers.add_functions(_, modules)
    local api = modules.buffer
    api.create = create_buffer

    function api.get_stream(buffer, stream_name)
        return get_stream("buffer.get_stream", buffer, stream_name)
    end

    function api.copy_stream(target, target_offset, source, source_offset, count)
        check_range("buffer.copy_stream", "bufferstream", target, target_offset, source, source_offset, count)
        table.move(source, source_offset + 1, source_offset + count, target_offset + 1, target)
    end

    function api.copy_buffer(target, target_offset, source, source_offset, count)
        check_range("buffer.copy_buffer", "buffer", target, target_offset, source, source_offset, count)
        for stream_name, stream in pairs(source.streams) do
            local target_stream = target.streams[stream_name]
            if not target_stream or target_stream.width ~= stream.width then
                check.fail("buffer.copy_buffer: the destination has no stream '%s' with a count of %d", stream_name,
                    stream.width)
            end
        end
        for stream_name, stream in pairs(source.streams) do
            local width = stream.width
            table.move(stream, source_offset * width + 1, (source_offset + count) * width, target_offset * width + 1,
                target.streams[stream_name])
        end
    end

    function api.get_bytes(buffer, stream_name)
        local stream, parts = get_stream("buffer.get_bytes", buffer, stream_name), {}
        for i, value in ipairs(stream) do
            parts[i] = pack_value(stream.value_type, value)
        end
        return table.concat(parts)
    end

    function api.set_metadata(buffer, key, values, value_type)
        local name = "buffer.set_metadata"
        check.expect_type(name, "the values", "table", values)
        check.expect_type(name, "the buffer", "buffer", buffer).metadata[check.expect_text(name, "the name", key)] =
            { values = table.move(values, 1, #values, 1, {}), value_type = value_type }
    end

    function api.get_metadata(buffer, key)
        local name = "buffer.get_metadata"
        check.expect_type(name, "the buffer", "buffer", buffer)
        local entry = buffer.metadata[check.expect_text(name, "the name", key)]
        return entry and table.move(entry.values, 1, #entry.values, 1, {}), entry and entry.value_type
    end
end

return buffers
