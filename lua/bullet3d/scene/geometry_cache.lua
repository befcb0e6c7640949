-- Creates the geometry of a scene, once for each source and scale, so that instances share it.
local bullet3d = require "bullet3d.core"
local document = require "bullet3d.scene.document"
local implicit_shapes = require "bullet3d.scene.implicit_shapes"
local transform = require "bullet3d.scene.transform"

---What a collider is made of: `shape`, `mesh` or `root`.
---@class bullet3d.scene.Source
---@field shape table? An implicit shape.
---@field mesh integer?
---@field node bullet3d.scene.Node? Supplies the skin and morph weights of `mesh`.
---@field root bullet3d.scene.Node? The meshes of this node and its descendants.
---@field is_root_transformed boolean? Whether the local transform of `root` applies.
---@field convex_hull boolean?

---@class bullet3d.scene.GeometryCache
---@field private create_mesh fun(parts: table[], convex_hull: boolean?): any, string?
---@field private items table<any, table<string, table>> By source, then by scale matrix.
local GeometryCache = {}
GeometryCache.__index = GeometryCache

function GeometryCache.create(create_mesh)
    return setmetatable({ create_mesh = create_mesh, items = {} }, GeometryCache)
end

-- Removes rounding noise from a matrix without shear, and returns it with a key that is equal for equal matrices.
local function normalize_matrix(matrix)
    local values = {}
    if transform.get_axis_scales(matrix) then
        for i = 1, 3 do
            local scale = matrix[i][i]
            values[i] = transform.is_close(scale, 1) and 1 or transform.is_close(scale, -1) and -1 or scale
        end
        matrix = transform.make_scale_matrix(values[1], values[2], values[3])
        return matrix, ("%.7g %.7g %.7g"):format(values[1], values[2], values[3])
    end
    for i, column in ipairs(matrix) do
        values[i] = ("%.7f %.7f %.7f"):format(column[1] + 1, column[2] + 1, column[3] + 1) -- 1 absorbs the noise in 0
    end
    return matrix, table.concat(values, " ")
end

-- A skinned mesh is positioned by its joints, so the transforms of its ancestors do not apply to it.
local function collect_parts(parts, node, matrix, root_matrix)
    if node.mesh then
        parts[#parts + 1] = { mesh = node.mesh, node = node.index, matrix = node.is_skinned and root_matrix or matrix }
    end
    for _, child in ipairs(node.children or {}) do
        collect_parts(parts, child, transform.multiply_matrices(matrix, child.matrix), root_matrix)
    end
    return parts
end

---@private
function GeometryCache:create_item(source, matrix)
    if source.shape then
        local definition, fields = implicit_shapes.convert(source.shape, matrix)
        return { geometry = bullet3d.geometry.create(definition), fields = fields }
    end
    local parts = { { mesh = source.mesh, node = source.node and source.node.index, matrix = matrix } }
    if source.root then
        local node_matrix = source.is_root_transformed and transform.multiply_matrices(matrix, source.root.matrix)
        parts = collect_parts({}, source.root, node_matrix or matrix, matrix)
    end
    local geometry, message = self.create_mesh(parts, source.convex_hull)
    if geometry == nil then
        document.fail("%s", message)
    end
    return { geometry = geometry or nil, fields = not source.convex_hull and { collider = "mesh" } or nil }
end

---Returns the geometry of `source` under `matrix`, or nil if its meshes are empty, and the entry fields that it needs.
---@param source bullet3d.scene.Source
---@param matrix bullet3d.scene.Matrix
---@return any geometry
---@return table? entry_fields
function GeometryCache:get(source, matrix)
    local normalized, key = normalize_matrix(matrix)
    key = key .. (source.convex_hull and " hull" or "") .. (source.root and " root" or "")
        .. (source.is_root_transformed and " transformed" or "")
    local identity = source.shape or source.root or source.node or source.mesh --[[@as any]]
    local variants = self.items[identity] or {}
    self.items[identity] = variants
    variants[key] = variants[key] or self:create_item(source, normalized)
    return variants[key].geometry, variants[key].fields
end

---Releases the cache's handles. Objects keep their geometry.
function GeometryCache:release()
    for _, variants in pairs(self.items) do
        for _, item in pairs(variants) do
            if item.geometry then
                item.geometry:release()
            end
        end
    end
end

return GeometryCache
