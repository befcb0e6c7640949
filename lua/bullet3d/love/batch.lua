-- The instances of one mesh, drawn with one instanced call for its faces and one for its lines.
local gpu_meshes = require "bullet3d.love.gpu_meshes"

local INSTANCE_FORMAT = {
    { "InstanceRow0", "float", 4 },
    { "InstanceRow1", "float", 4 },
    { "InstanceRow2", "float", 4 },
    { "InstanceColor", "float", 4 },
}

---@class bullet3d.love.Batch
---@field faces? any A LÖVE Mesh.
---@field lines? any A LÖVE Mesh.
---@field count integer Of instances. Set it to 0 to start a frame.
---@field is_trigger? boolean
---@field is_plane? boolean
---@field package rows number[][]
---@field package buffer? any
local Batch = {}
Batch.__index = Batch

---@param mesh bullet3d.draw.Mesh The batch does not refer to it afterward.
---@return bullet3d.love.Batch
function Batch.new(mesh)
    local faces, lines = gpu_meshes.create(mesh)
    return setmetatable({ faces = faces, lines = lines, count = 0, rows = {} }, Batch)
end

---@param red number
---@param green number
---@param blue number
---@param stretch number
---@return number[] row For the caller to store the instance's matrix in, as the first twelve numbers.
function Batch:add_instance(red, green, blue, stretch)
    self.count = self.count + 1
    local row = self.rows[self.count] or { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
    self.rows[self.count] = row
    row[13], row[14], row[15], row[16] = red, green, blue, stretch
    return row
end

local function grow_buffer(self)
    self.buffer = love.graphics.newMesh(INSTANCE_FORMAT, 2 * self.count, "points", "stream")
    for _, mesh in pairs { self.faces, self.lines } do
        for _, attribute in ipairs(INSTANCE_FORMAT) do
            mesh:attachAttribute(attribute[1], self.buffer, "perinstance")
        end
    end
end

---Sends the instances to the GPU. There must be at least one.
function Batch:upload()
    if not self.buffer or self.buffer:getVertexCount() < self.count then
        grow_buffer(self)
    end
    self.buffer:setVertices(self.rows, 1, self.count)
end

---@param part "faces"|"lines"
function Batch:draw(part)
    if self[part] then
        love.graphics.drawInstanced(self[part], self.count)
    end
end

return Batch
