local bullet3d = require "bullet3d"
local helpers = require "spec.models.helpers"
local samples = require "spec.models.samples"
local support = require "spec.support"
local system = require "spec.support.system"

local FRAGMENTS = { "-1", "0", "4294967295", "99999999999999999999", "1e308", "nan", "\n", " ", "\0",
    "\xff\xff\xff\x7f",
    "[", "{}", "null", "#", "\\", "/" }

local function mutate(random, bytes)
    for _ = 1, random:integer(3) do
        local at, other = random:integer(#bytes + 1), random:integer(#bytes + 1)
        local byte = string.char(random:integer(0, 255))
        local fragment = random:pick { random:pick(FRAGMENTS), byte, bytes:sub(other, other + 20) }
        bytes = bytes:sub(1, at - 1) .. fragment
            .. bytes:sub(at + random:pick { 0, #fragment, #fragment, random:integer(9) })
    end
    return bytes
end

-- Asserts valid geometry or an error message, and returns whether the file loaded.
local function try_load(bytes, format)
    local geometry, message = bullet3d.geometry.load_bytes(bytes, format)
    if geometry then
        local box = geometry:get_aabb()
        assert(box.lower.x <= box.upper.x and box.lower.y <= box.upper.y and box.lower.z <= box.upper.z)
        geometry:release()
    else
        assert(message:find("^%(bytes%): %S"), message)
    end
    return geometry ~= nil
end

describe("a mutated file", function()
    it("of any format gives valid geometry or a message", function()
        local random, loaded, attempt_count = support.random(2024), 0, 0
        for _, sample in ipairs(samples.all) do
            for _ = 1, 300 do
                loaded = loaded + (try_load(mutate(random, sample.bytes), sample.format) and 1 or 0)
                attempt_count = attempt_count + 1
            end
        end
        assert.is_true(loaded > 0 and loaded < attempt_count)
    end)

    it("in HDF5 does too, though it may crash libhdf5", function()
        local directory = helpers.create_temporary_directory()
        bullet3d.model.save(helpers.read_model(samples.full_json, "mochi.json"), directory:get_path("a.mochi.h5"))
        local random, bytes, loaded = support.random(5), directory:read("a.mochi.h5"), 0
        for _ = 1, 20 do
            local changed = bytes
            for _ = 1, 8 do
                local at = random:integer(#bytes)
                changed = changed:sub(1, at - 1) .. string.char(random:integer(0, 255)) .. changed:sub(at + 1)
            end
            loaded = loaded + (try_load(changed, "mochi.h5") and 1 or 0)
        end
        assert.is_true(loaded < 20)
    end)
end)

describe("the process locale", function()
    it("does not affect reading or writing, with a decimal comma or a multibyte decimal point", function()
        local directory = helpers.create_temporary_directory()
        directory:write("charmap", "<code_set_name> UTF-8\n<mb_cur_max> 2\n<mb_cur_min> 1\nCHARMAP\n<U002C> \\x2c\n"
            .. "<U002E> \\x2e\n<U066B> \\xd9\\xab\nEND CHARMAP\n")
        for name, point in pairs { comma = "<U002C>", arabic = "<U066B>" } do
            directory:write("source",
                ('LC_NUMERIC\ndecimal_point "%s"\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'):format(point))
            directory:run(("localedef -c -f ./charmap -i ./source ./%s 2>/dev/null; test -f %s/LC_NUMERIC"):format(name,
                name))
        end
        for index, sample in ipairs(samples.all) do
            directory:write(index .. "." .. sample.format, sample.bytes)
        end
        local output = directory:run_lua([[
            local model, paths = require("bullet3d").model, {}
            for path in io.popen("ls [0-9]*"):lines() do
                paths[#paths + 1] = path
            end
            local function convert(path)
                assert(model.save(assert(model.load(path)), "out.mochi.json"))
                local file = io.open("out.mochi.json")
                return file:read("*a"), file:close()
            end
            for _, path in ipairs(paths) do
                os.setlocale("C", "numeric")
                local expected = convert(path)
                for _, name in ipairs { "comma", "arabic" } do
                    assert(os.setlocale(name, "numeric"))
                    assert(convert(path) == expected, path)
                end
            end
            print(#paths, jit and "0\u{66b}5" or ("%.1f"):format(0.5)) -- LuaJIT does not use the locale.
        ]], "LOCPATH=" .. system.quote(directory.path))
        assert.equal(#samples.all .. "\t0\u{66b}5\n", output)
    end)
end)

describe("a host with its own Jansson allocator #needs_luajit", function()
    it("gets back every block that it allocated", function()
        local directory = helpers.create_temporary_directory()
        directory:write("a.mochi.json", samples.full_json)
        assert.equal("true\t0\n", directory:run_lua [[
            local ffi, model = require "ffi", require("bullet3d").model
            ffi.cdef "void *malloc(size_t); void free(void *);"
            ffi.cdef "void json_set_alloc_funcs(void *(*)(size_t), void (*)(void *));"
            local jansson, allocation_count, free_count = ffi.load "libjansson.so.4", 0, 0
            jansson.json_set_alloc_funcs(function(size)
                allocation_count = allocation_count + 1
                return ffi.C.malloc(size)
            end, function(block)
                free_count = free_count + 1
                ffi.C.free(block)
            end)
            assert(model.save(assert(model.load("a.mochi.json")), "b.mochi.json"))
            print(allocation_count > 0, allocation_count - free_count)
        ]])
    end)
end)

describe("an error in the middle of a model's table", function()
    it("passes through and leaves no geometry", function()
        collectgarbage()
        collectgarbage()
        local before = bullet3d.geometry.count()
        local model = helpers.read_model(samples.full_json, "mochi.json")
        model.material = setmetatable({}, { __index = function() error("midway") end })
        support.assert_raises("midway", bullet3d.geometry.from_model, model)
        support.assert_raises("midway", bullet3d.model.save, model, "never.mochi.json")
        assert.equal(before, bullet3d.geometry.count())
    end)
end)
