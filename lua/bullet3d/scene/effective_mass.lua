-- The effective mass of one degree of freedom of a joint, which converts a drive's gains between force and
-- acceleration.
local transform = require "bullet3d.scene.transform"

local AXES = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
local ZERO = { 0, 0, 0 }

local function to_array(v)
    return { v.x, v.y, v.z }
end

-- Adds the terms of one dynamic body to the 6 by 6 matrix J M^-1 J^T. Rows 1 to 3 are linear, and 4 to 6 angular.
local function add_body_terms(matrix, body, frame)
    local object = body.object
    local inverse_mass = body.motion.mass == 0 and 0 or object:get_inverse_mass()
    local inverse_inertia = {}
    local principal_axes = transform.multiply_rotations(body.frame.rotation, body.inertia_rotation or { 0, 0, 0, 1 })
    for i, moment in ipairs(body.inertia or to_array(object:get_local_inertia())) do
        inverse_inertia[i] = moment > 0 and 1 / moment or 0
    end
    local offset = transform.add_scaled(frame.position, to_array(object:get_center_of_mass_position()), -1)
    local linear, angular = {}, {}
    for i = 1, 3 do
        local axis = transform.rotate(frame.rotation, AXES[i])
        linear[i], angular[i] = axis, transform.inverse_rotate(principal_axes, transform.cross(offset, axis))
        linear[i + 3], angular[i + 3] = ZERO, transform.inverse_rotate(principal_axes, axis)
    end
    for i = 1, 6 do
        local response = transform.multiply_components(inverse_inertia, angular[i])
        for j = 1, 6 do
            matrix[i][j] = matrix[i][j] + inverse_mass * transform.dot(linear[i], linear[j])
                + transform.dot(response, angular[j])
        end
    end
end

---Returns the mass or moment of inertia that a force on `axis` accelerates while the locked axes hold, or nil if the
---bodies cannot move on that axis.
---@param ends { body: bullet3d.scene.Body?, frame: bullet3d.scene.Frame }[] The first frame gives the axes.
---@param locked boolean[] For each of the six axes.
---@param axis integer 1 to 3 are linear, and 4 to 6 angular.
---@return number?
return function(ends, locked, axis)
    local matrix = {}
    for i = 1, 6 do
        matrix[i] = { 0, 0, 0, 0, 0, 0 }
    end
    for _, joint_end in ipairs(ends) do
        if joint_end.body and joint_end.body.type == "dynamic" then
            add_body_terms(matrix, joint_end.body,
                { position = joint_end.frame.position, rotation = ends[1].frame.rotation })
        end
    end
    local thresholds = {}
    for i = 1, 6 do
        thresholds[i] = 1e-9 * matrix[i][i]
    end

    -- Gaussian elimination of the locked rows leaves their Schur complement.
    for pivot = 1, 6 do
        local pivot_row = matrix[pivot]
        for i = 1, locked[pivot] and pivot_row[pivot] > thresholds[pivot] and 6 or 0 do
            local factor = i == pivot and 0 or matrix[i][pivot] / pivot_row[pivot]
            for j = 1, 6 do
                matrix[i][j] = matrix[i][j] - factor * pivot_row[j]
            end
        end
    end
    return matrix[axis][axis] > thresholds[axis] and 1 / matrix[axis][axis] or nil
end
