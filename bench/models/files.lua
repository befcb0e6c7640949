-- Rolling terrain as a file of each format, written a row at a time so that any size fits in memory.
local pack = require("bullet3d.compat").string_pack

local files = {}

local Terrain = {}
Terrain.__index = Terrain

-- About `triangles` of them, on a square grid.
function files.create_terrain(triangles)
    local cells = math.max(1, math.floor(math.sqrt(triangles / 2) + 0.5))
    return setmetatable({ cells = cells, vertex_count = (cells + 1) * (cells + 1), triangle_count = 2 * cells * cells },
        Terrain)
end

-- Indices start at 0.
function Terrain:get_vertex(index)
    local x, z = index % (self.cells + 1) * 0.37, math.floor(index / (self.cells + 1)) * 0.37
    return x, 3 * math.sin(x * 0.21) * math.cos(z * 0.17), z
end

function Terrain:get_triangle(index)
    local cell, side = math.floor(index / 2), self.cells + 1
    local vertex = math.floor(cell / self.cells) * side + cell % self.cells
    if index % 2 == 0 then
        return vertex, vertex + side, vertex + 1
    end
    return vertex + 1, vertex + side, vertex + side + 1
end

-- Calls `write` with the text that `encode` makes of each vertex or triangle, a few thousand at a time.
function Terrain:write_all(kind, write, encode)
    local parts, get, count = {}, self["get_" .. kind], self[kind .. "_count"]
    for index = 0, count - 1 do
        parts[#parts + 1] = encode(get(self, index))
        if #parts == 3000 or index == count - 1 then
            write(table.concat(parts))
            parts = {}
        end
    end
end

local function make_text_encoder(pattern)
    return function(...) return pattern:format(...) end
end

local function make_binary_encoder(layout)
    return function(...) return pack(layout, ...) end
end

local function make_ply_header(terrain, format)
    return ("ply\nformat %s 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\n"
        .. "element face %d\nproperty list uchar int vertex_indices\nend_header\n")
        :format(format, terrain.vertex_count, terrain.triangle_count)
end

local function get_buffer_size(terrain)
    return 12 * (terrain.vertex_count + terrain.triangle_count)
end

local function write_buffer(terrain, write)
    terrain:write_all("vertex", write, make_binary_encoder "<fff")
    terrain:write_all("triangle", write, make_binary_encoder "<I4I4I4")
end

-- The document, without the end of its buffer object.
local function make_gltf_prefix(terrain)
    local vertex_bytes, extent = 12 * terrain.vertex_count, terrain.cells * 0.37
    return ('{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],'
        .. '"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],"accessors":['
        .. '{"bufferView":0,"componentType":5126,"count":%d,"type":"VEC3","min":[0,-3,0],"max":[%f,3,%f]},'
        .. '{"bufferView":1,"componentType":5125,"count":%d,"type":"SCALAR"}],'
        .. '"bufferViews":[{"buffer":0,"byteLength":%d},{"buffer":0,"byteOffset":%d,"byteLength":%d}],'
        .. '"buffers":[{"byteLength":%d'):format(terrain.vertex_count, extent, extent, 3 * terrain.triangle_count,
        vertex_bytes, vertex_bytes, 12 * terrain.triangle_count, get_buffer_size(terrain))
end

local function add_file(name, extension, write)
    files[#files + 1] = { name = name, extension = extension, write = write }
end

add_file("obj", "obj", function(terrain, write)
    terrain:write_all("vertex", write, make_text_encoder "v %.6f %.6f %.6f\n")
    terrain:write_all("triangle", write, function(a, b, c) return ("f %d %d %d\n"):format(a + 1, b + 1, c + 1) end)
end)

add_file("off", "off", function(terrain, write)
    write(("OFF\n%d %d 0\n"):format(terrain.vertex_count, terrain.triangle_count))
    terrain:write_all("vertex", write, make_text_encoder "%.6f %.6f %.6f\n")
    terrain:write_all("triangle", write, make_text_encoder "3 %d %d %d\n")
end)

add_file("ply_text", "ply", function(terrain, write)
    write(make_ply_header(terrain, "ascii"))
    terrain:write_all("vertex", write, make_text_encoder "%.6f %.6f %.6f\n")
    terrain:write_all("triangle", write, make_text_encoder "3 %d %d %d\n")
end)

add_file("ply_binary", "ply", function(terrain, write)
    write(make_ply_header(terrain, "binary_little_endian"))
    terrain:write_all("vertex", write, make_binary_encoder "<fff")
    terrain:write_all("triangle", write, function(...) return pack("<Bi4i4i4", 3, ...) end)
end)

add_file("stl_text", "stl", function(terrain, write)
    local vertex = make_text_encoder "vertex %e %e %e\n"
    write("solid terrain\n")
    terrain:write_all("triangle", write, function(a, b, c)
        return "facet normal 0 1 0\nouter loop\n" .. vertex(terrain:get_vertex(a)) .. vertex(terrain:get_vertex(b))
            .. vertex(terrain:get_vertex(c)) .. "endloop\nendfacet\n"
    end)
    write("endsolid terrain\n")
end)

add_file("stl_binary", "stl", function(terrain, write)
    local vector = make_binary_encoder "<fff"
    write(pack("<c80I4", "terrain", terrain.triangle_count))
    terrain:write_all("triangle", write, function(a, b, c)
        return vector(0, 1, 0) .. vector(terrain:get_vertex(a)) .. vector(terrain:get_vertex(b))
            .. vector(terrain:get_vertex(c))
            .. "\0\0"
    end)
end)

add_file("gltf_embedded", "gltf", function(terrain, write)
    local base64 = require("spec.models.samples").encode_base64
    write(make_gltf_prefix(terrain) .. ',"uri":"data:application/octet-stream;base64,')
    write_buffer(terrain, function(bytes) write(base64(bytes)) end)
    write('"}]}')
end)

add_file("glb", "glb", function(terrain, write)
    local json = make_gltf_prefix(terrain) .. "}]}"
    json = json .. (" "):rep(-#json % 4)
    write(pack("<c4I4I4I4c4", "glTF", 2, 28 + #json + get_buffer_size(terrain), #json, "JSON") .. json)
    write(pack("<I4c4", get_buffer_size(terrain), "BIN"))
    write_buffer(terrain, write)
end)

return files
