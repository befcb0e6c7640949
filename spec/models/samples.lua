-- Small model files of every format, for the specs and as seeds for the fuzzer.
local compat = require "bullet3d.compat"
local system = require "spec.support.system"
local pack = compat.string_pack

local samples = {}

-- The box from (0, 0, 0) to (1, 2, 3.5), wound outward: volume 7, area 25.
samples.vertices = {
    { 0, 0, 0 }, { 1, 0, 0 }, { 1, 2, 0 }, { 0, 2, 0 }, { 0, 0, 3.5 }, { 1, 0, 3.5 }, { 1, 2, 3.5 }, { 0, 2, 3.5 },
}
samples.quads = { { 0, 3, 2, 1 }, { 4, 5, 6, 7 }, { 0, 1, 5, 4 }, { 2, 3, 7, 6 }, { 1, 2, 6, 5 }, { 3, 0, 4, 7 } }
samples.triangles = {}
for _, quad in ipairs(samples.quads) do
    table.insert(samples.triangles, { quad[1], quad[2], quad[3] })
    table.insert(samples.triangles, { quad[1], quad[3], quad[4] })
end

--- Concatenates the results of `write` on the items of each row.
function samples.concat_rows(rows, write)
    local parts = {}
    for index, row in ipairs(rows) do
        parts[index] = write(compat.unpack(row))
    end
    return table.concat(parts)
end

function samples.format_rows(pattern, rows)
    return samples.concat_rows(rows, function(...) return pattern:format(...) .. "\n" end)
end

function samples.pack_rows(layout, rows)
    return samples.concat_rows(rows, function(...) return pack(layout, ...) end)
end

local concat_rows, format_rows, pack_rows = samples.concat_rows, samples.format_rows, samples.pack_rows

samples.obj = "o cube\n" .. format_rows("v %s %s %s", samples.vertices)
    .. concat_rows(samples.quads,
        function(a, b, c, d) return ("f %d %d %d %d\n"):format(a + 1, b + 1, c + 1, d + 1) end)

samples.off = "OFF\n8 6 12\n" .. format_rows("%s %s %s", samples.vertices)
    .. format_rows("4 %d %d %d %d", samples.quads)

local function make_ply_header(format)
    return "ply\nformat " .. format .. " 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
        .. "element face 6\nproperty list uchar int vertex_indices\nend_header\n"
end

local function make_binary_ply(format, order)
    return make_ply_header(format) .. pack_rows(order .. "fff", samples.vertices)
        .. concat_rows(samples.quads, function(...) return pack(order .. "Bi4i4i4i4", 4, ...) end)
end

samples.ply = make_ply_header("ascii") .. format_rows("%s %s %s", samples.vertices)
    .. format_rows("4 %d %d %d %d", samples.quads)
samples.little_ply = make_binary_ply("binary_little_endian", "<")
samples.big_ply = make_binary_ply("binary_big_endian", ">")

local function get_triangle_vertices(a, b, c)
    return { samples.vertices[a + 1], samples.vertices[b + 1], samples.vertices[c + 1] }
end

samples.stl = "solid cube\n" .. concat_rows(samples.triangles, function(...)
    return "facet normal 0 0 0\nouter loop\n" .. format_rows("vertex %s %s %s", get_triangle_vertices(...))
        .. "endloop\nendfacet\n"
end) .. "endsolid cube\n"

samples.binary_stl = pack("<c80I4", "solid cube", 12) .. concat_rows(samples.triangles, function(...)
    return ("\0"):rep(12) .. pack_rows("<fff", get_triangle_vertices(...)) .. "\0\0"
end)

function samples.encode_base64(bytes)
    local alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    return (bytes:gsub("..?.?", function(group)
        local a, b, c = (group .. "\0\0"):byte(1, 3)
        local bits, text = (a * 256 + b) * 256 + c, ""
        for i = 0, #group do
            local digit = math.floor(bits / 64 ^ (3 - i)) % 64 + 1
            text = text .. alphabet:sub(digit, digit)
        end
        return text .. ("="):rep(3 - #group)
    end))
end

samples.gltf_buffer = pack_rows("<fff", samples.vertices) .. pack_rows("<I2I2I2", samples.triangles)

--- The box as glTF. `changes` maps top-level keys to JSON text, or to false to leave them out.
function samples.make_gltf(changes)
    local parts = {
        asset = '{"version":"2.0"}',
        scenes = '[{"nodes":[0]}]',
        nodes = '[{"mesh":0}]',
        meshes = '[{"name":"cube","primitives":[{"attributes":{"POSITION":0},"indices":1}]}]',
        accessors = '[{"bufferView":0,"componentType":5126,"count":8,"type":"VEC3"},'
            .. '{"bufferView":1,"componentType":5123,"count":36,"type":"SCALAR"}]',
        bufferViews = '[{"buffer":0,"byteLength":96},{"buffer":0,"byteOffset":96,"byteLength":72}]',
        buffers = samples.embed_buffer(samples.gltf_buffer),
    }
    for key, text in pairs(changes or {}) do
        parts[key] = text or nil
    end
    local members = {}
    for key, text in pairs(parts) do
        members[#members + 1] = ('"%s":%s'):format(key, text)
    end
    table.sort(members)
    return "{\n" .. table.concat(members, ",\n") .. "\n}\n"
end

--- The JSON for a list of one buffer that holds `bytes`.
function samples.embed_buffer(bytes)
    return ('[{"byteLength":%d,"uri":"data:application/octet-stream;base64,%s"}]'):format(#bytes,
        samples.encode_base64(bytes))
end

--- The same as GLB. Its JSON chunk is padded to four bytes unless `padding` says otherwise.
function samples.make_glb(changes, padding)
    local all = { buffers = '[{"byteLength":168}]' }
    for key, text in pairs(changes or {}) do
        all[key] = text
    end
    local json = samples.make_gltf(all)
    json = json .. (" "):rep((-#json + (padding or 0)) % 4)
    local chunks = pack("<I4c4", #json, "JSON") .. json .. pack("<I4c4", 168, "BIN") .. samples.gltf_buffer
    return pack("<c4I4I4", "glTF", 2, 12 + #chunks) .. chunks
end

local complex_scene = {
    scene = "0",
    extensionsRequired = '["KHR_mesh_quantization"]',
    nodes = '[{"children":[1,2,3],"rotation":[0,0.6,0,0.8],"scale":[1,-2,1],"translation":[1,2,3]},'
        .. '{"mesh":0,"name":"cube","matrix":[1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1]},{"mesh":1,"skin":0},'
        .. '{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}]',
    meshes = '[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"material":0,"mode":5}]},'
        .. '{"primitives":[{"attributes":{"POSITION":2},"mode":6},{"attributes":{"POSITION":2},"mode":0}]}]',
    materials = '[{"name":"stone"}]',
    accessors = '[{"bufferView":0,"componentType":5126,"count":8,"type":"VEC3"},'
        .. '{"bufferView":1,"componentType":5123,"count":36,"type":"SCALAR"},'
        .. '{"bufferView":2,"byteOffset":2,"componentType":5122,"normalized":true,"count":4,"type":"VEC3","sparse":'
        .. '{"count":2,"indices":{"bufferView":1,"componentType":5123},"values":{"bufferView":0}}}]',
    bufferViews = '[{"buffer":0,"byteLength":96},{"buffer":0,"byteOffset":96,"byteLength":72},'
        .. '{"buffer":0,"byteLength":96,"byteStride":12}]',
}

function samples.read_fixture(name)
    return system.read_file("spec/models/data/" .. name)
end

--- Changes for `make_gltf`: the box with two morph targets and two joint sets. Target 0 displaces each vertex by its
--- position, and the sparse target 1 moves vertex 6 by (0, 0, 2). The vertices at y = 0 belong to joint 0. The others
--- have a weight of 0.2 for joint 0 in set 0, and of 0.8 for joint 1 in set 1. Joint 1 is bound at y = 2.
function samples.make_deformable(changes)
    local function pack_weights(lower, upper)
        return concat_rows(samples.vertices, function(_, y) return pack("<Bxxx", y > 0 and upper or lower) end)
    end
    local buffer = samples.gltf_buffer .. pack_weights(255, 51) .. pack_weights(0, 204) .. ("\1"):rep(32)
        .. pack("<" .. ("f"):rep(16), 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
        .. pack("<" .. ("f"):rep(16), 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1) .. pack("<I4fff", 6, 0, 0, 2)
    local bytes = '{"bufferView":0,"byteOffset":%d,"componentType":5121,"normalized":%s,"count":8,"type":"VEC4"},'
    local parts = {
        buffers = samples.embed_buffer(buffer),
        bufferViews = ('[{"buffer":0,"byteLength":%d}]'):format(#buffer),
        accessors = '[{"bufferView":0,"componentType":5126,"count":8,"type":"VEC3"},'
            .. '{"bufferView":0,"byteOffset":96,"componentType":5123,"count":36,"type":"SCALAR"},'
            .. bytes:format(168, "true") .. bytes:format(200, "true") .. bytes:format(232, "false")
            .. '{"componentType":5121,"count":8,"type":"VEC4"},'
            .. '{"bufferView":0,"byteOffset":264,"componentType":5126,"count":2,"type":"MAT4"},'
            .. '{"componentType":5126,"count":8,"type":"VEC3","sparse":{"count":1,"indices":'
            .. '{"bufferView":0,"byteOffset":392,"componentType":5125},"values":{"bufferView":0,"byteOffset":396}}}]',
        meshes = '[{"weights":[0,0,0],"primitives":[{"indices":1,"targets":[{"POSITION":0},{"POSITION":7},{}],'
            .. '"attributes":{"POSITION":0,"JOINTS_0":5,"WEIGHTS_0":2,"JOINTS_1":4,"WEIGHTS_1":3}}]}]',
        skins = '[{"joints":[1,2],"inverseBindMatrices":6}]',
        nodes = '[{"mesh":0,"skin":0,"weights":[0.5,1,1]},{"children":[2]},{"translation":[0,7,0]}]',
    }
    for key, text in pairs(changes or {}) do
        parts[key] = text
    end
    return parts
end

--- Changes for `make_gltf`: the box in the Draco stream `bytes`, whose vertices at y = 2 belong to joint 1.
function samples.make_draco(bytes)
    return {
        extensionsRequired = '["KHR_draco_mesh_compression"]',
        buffers = samples.embed_buffer(bytes),
        bufferViews = ('[{"buffer":0,"byteLength":%d}]'):format(#bytes),
        accessors = '[{"componentType":5126,"count":8,"type":"VEC3"},{"componentType":5123,"count":36,"type":"SCALAR"},'
            .. '{"componentType":5121,"count":8,"type":"VEC4"},'
            .. '{"componentType":5121,"normalized":true,"count":8,"type":"VEC4"}]',
        meshes = '[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":3},"indices":1,"extensions":{'
            .. '"KHR_draco_mesh_compression":{"bufferView":0,"attributes":{"JOINTS_0":0,"POSITION":1,"WEIGHTS_0":2}}'
            .. "}}]}]",
    }
end

--- Changes for `make_gltf`: the box in the meshopt streams `vertices` and `indices`.
function samples.make_meshopt(vertices, filter, indices, index_mode)
    local view = '{"buffer":1,"byteLength":%d,"extensions":{"EXT_meshopt_compression":{"buffer":0,"byteOffset":%d,'
        .. '"byteLength":%d,"byteStride":%d,"count":%d,"mode":"%s","filter":"%s"}}}'
    return {
        extensionsRequired = '["EXT_meshopt_compression"]',
        buffers = samples.embed_buffer(vertices .. indices):sub(1, -2) .. ',{"byteLength":168}]',
        bufferViews = "[" .. view:format(96, 0, #vertices, 12, 8, "ATTRIBUTES", filter) .. ","
            .. view:format(72, #vertices, #indices, 2, 36, index_mode, "NONE") .. "]",
    }
end

samples.full_json = [[{
"mesh": {"nodesPerElement": 4, "coordinates": [0,0,0, 1,0,0, 0,1,0, 0,0,1], "connectivity": [0,1,2,3],
    "skinning": {"weightsPerNode": 2, "indices": [0,1, 0,1, 0,1, 0,7], "weights": [1,0, 0.5,0.5, 0.25,0.75, 0,1]}},
"visualMesh": {"nodesPerElement": 3, "coordinates": [0,0,0, 0.5,0,0, 0,0.5,0], "connectivity": [0,1,2],
    "skinning": {"weightsPerNode": 2, "indices": [0,1, 0,1, 0,2], "weights": [1,0, 0.5,0.5, 0.5,0.5]}},
"constrainedNodes": [0, 3],
"blending": [{"sourceShape": "skin", "indices": [0,1,2,3], "weights": [0.1,0.2,0.3,0.4]}],
"sdf": {"dims": [2,2,3], "values": [1,2,3,4,5,6,7,8,9,10,11,-12], "bounds": {"min": [0,0,0], "max": [1,1,2]},
    "negativeValueBounds": {"min": [0.5,0.5,1], "max": [1,1,2]},
    "scale": [2,2,2], "rotation": [0,0,0,1], "translation": [1,0,0]},
"material": {"type": "NeoHookean", "psdStrategy": "Projection", "youngsModulus": [1e5], "poissonRatio": [0.45],
    "anisoAlpha": [1], "anisoLength": [2], "anisoTheta": [3], "anisoPhi": [4], "arapStiffness": [5],
    "shapeTargetTensor": [1,2,3,4,5,6]}
}]]

samples.legacy_json = [[{"coordinates": [0,0,0, 1,0,0, 0,1,0, 0,0,1], "connectivity": [0,1,2,3],
    "constrained_nodes": [1],
"indices": [0,0,1,1], "weights": [1,1,1,1],
"visual_coordinates": [0,0,0, 1,0,0, 0,1,0], "visual_connectivity": [0,1,2],
"embedding_indices": [0,1,2,3, 0,1,2,3, 0,1,2,3], "embedding_weights": [1,0,0,0, 0,1,0,0, 0,0,1,0],
"blending_data": {"skin": {"indices": [0,1,2,3], "weights": [0.5,0.5,0,1]}}}]]

samples.rod_json = [[{"mesh": {"nodesPerElement": 2, "coordinates": [0,0,0, 1,0,0, 1,1,0],
"connectivity": [0,1, 1,2, 2,0]}, "elementFrameAxes": [0,0,1, 0,0,1, 0,0,1]}]]

--- Each of these holds the box alone.
samples.boxes = {
    { name = "OBJ", format = "obj", bytes = samples.obj, text = true },
    { name = "OFF", format = "off", bytes = samples.off, text = true },
    { name = "text PLY", format = "ply", bytes = samples.ply, text = true },
    { name = "little-endian PLY", format = "ply", bytes = samples.little_ply },
    { name = "big-endian PLY", format = "ply", bytes = samples.big_ply },
    { name = "text STL", format = "stl", bytes = samples.stl, text = true },
    { name = "binary STL that begins 'solid'", format = "stl", bytes = samples.binary_stl },
    { name = "glTF", format = "gltf", bytes = samples.make_gltf() },
    { name = "GLB", format = "glb", bytes = samples.make_glb() },
}

samples.all = {
    { format = "obj", bytes = "usemtl a #1\ng cube b\nv 0 0 0\nv 4e0 0 0\nv 4 .4e1 0\nv 2,0 1 0 # dent\nv 0 4 0\n"
        .. "vt 0 0\nf 1/1 2//1 -3/1/1 \\\n -2 -1\nusemtl b\nf 1 2 3 6\nv 0.12345678901234567890123 1 1\n" },
    { format = "off", bytes = "COFF5 1 0\n0 0 0 1 1 1\n4 0 0\n4 4 0\n2 1 0 # dent\n0 4 0\n5 0 1 2\n3 4 0.5 0.5 0.5\n" },
    { format = "ply", bytes = samples.ply:gsub("element face", "comment a\nelement tristrips")
        :gsub("\n4 0 3", "\n5 -1 0 3") },
    { format = "gltf", bytes = samples.make_gltf(complex_scene) },
    { format = "gltf", bytes = samples.make_gltf { buffers = samples.embed_buffer(samples.gltf_buffer:rep(2)) } },
    { format = "glb", bytes = samples.make_glb(complex_scene) },
    { format = "gltf", bytes = samples.make_gltf(samples.make_deformable()) },
    { format = "gltf", bytes = samples.make_gltf(samples.make_draco(samples.read_fixture "box.drc")) },
    { format = "gltf", bytes = samples.make_gltf(samples.make_meshopt(samples.read_fixture "exponential.meshopt",
        "EXPONENTIAL", samples.read_fixture "triangles.meshopt", "TRIANGLES")) },
    { format = "mochi.json", bytes = samples.full_json },
    { format = "mochi.json", bytes = samples.legacy_json },
    { format = "mochi.json", bytes = samples.rod_json },
    { format = "mochi.json", bytes = '{"box":{"center":[1,2,3],"halfExtents":[1,2,3],"rotation":[0,0,1,1]}}' },
    { format = "mochi.json", bytes = '{"sphere":{"center":[1,2,3],"radius":2}}' },
    { format = "mochi.json", bytes = '{"plane":{"normal":[0,2,0],"distance":2}}' },
}
table.move(samples.boxes, 1, #samples.boxes, #samples.all + 1, samples.all)

return samples
