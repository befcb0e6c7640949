local bullet3d = require "bullet3d"
local fixtures = require "spec.defold.fixtures"

-- Every name in Defold's `bullet3d` and `vmath` APIs, by namespace.
local FUNCTIONS = {
    ["bullet3d"] = [[
        get_collision_object get_gameobject_id get_rigid_body get_version get_world]],
    ["bullet3d.world"] = [[
        cast_ray cast_ray_async cast_ray_closest cast_shape cast_shape_async cast_shape_closest contact_pair_test
        contact_test get_collision_object_count get_collision_objects get_gravity is_valid overlap_aabb
        overlap_point overlap_shape set_gravity]],
    ["bullet3d.collision_object"] = [[
        activate force_activation_state get_activation_state get_ccd_motion_threshold get_ccd_swept_sphere_radius
        get_collision_filter_group get_collision_filter_mask get_collision_flags get_contact_processing_threshold
        get_deactivation_time get_friction get_internal_type get_position get_restitution get_rotation get_shape
        get_shape_count get_shapes get_world_transform has_collision_flag has_contact_response is_active is_awake
        is_ghost_object is_kinematic is_rigid_body is_static is_static_or_kinematic is_valid set_activation_state
        set_awake set_ccd_motion_threshold set_ccd_swept_sphere_radius set_contact_processing_threshold
        set_deactivation_time set_friction set_position set_restitution set_rotation set_world_transform]],
    ["bullet3d.rigid_body"] = [[
        apply_central_force apply_central_impulse apply_force apply_force_at_relative_position apply_impulse
        apply_linear_impulse apply_torque apply_torque_impulse clear_forces compute_aabb get_angular_damping
        get_angular_factor get_angular_sleeping_threshold get_angular_velocity get_center_of_mass_position
        get_damping get_flags get_gravity get_inverse_mass get_linear_damping get_linear_factor
        get_linear_sleeping_threshold get_linear_velocity get_linear_velocity_from_local_point
        get_linear_velocity_from_world_point get_local_inertia get_mass get_total_force get_total_torque
        get_velocity_in_local_point get_world has_flag is_valid set_angular_damping set_angular_factor
        set_angular_velocity set_damping set_flags set_gravity set_linear_damping set_linear_factor
        set_linear_velocity set_mass set_mass_properties set_sleeping_thresholds]],
    ["bullet3d.shape"] = [[
        get_collision_object get_index get_local_transform get_shape get_type is_valid set_local_transform set_shape]],
    ["bullet3d.constraint"] = [[
        create_cone_twist create_generic_6dof create_generic_6dof_spring create_hinge create_hinge2
        create_point_to_point create_slider create_universal destroy enable_cone_twist_motor enable_spring
        get_6dof_angle get_6dof_axis get_6dof_motor get_6dof_position get_anchors get_angles get_axes get_body_a
        get_body_b get_collide_connected get_cone_twist_limits get_frame_a get_frame_b get_hinge_angle
        get_hinge_limits get_hinge_motor get_limit get_pivots get_slider_limits get_slider_motor get_slider_position
        get_twist_angle get_type get_type_name get_use_linear_reference_frame_a get_world is_active is_angular_only
        is_limited is_past_swing_limit is_valid set_6dof_motor set_angular_only set_cone_twist_limits
        set_cone_twist_motor_target set_frame_a set_frame_b set_hinge_axis set_hinge_limits set_hinge_motor
        set_hinge_motor_target set_limit set_pivots set_slider_limits set_slider_motor set_spring_damping
        set_spring_equilibrium_point set_spring_stiffness]],
    ["vmath"] = [[
        clamp conj cross dot euler_to_quat inv length length_sqr lerp matrix4 matrix4_axis_angle matrix4_compose
        matrix4_from_quat matrix4_frustum matrix4_look_at matrix4_orthographic matrix4_perspective matrix4_quat
        matrix4_rotation_x matrix4_rotation_y matrix4_rotation_z matrix4_scale matrix4_translation mul_per_elem
        normalize ortho_inv project quat quat_axis_angle quat_basis quat_from_to quat_matrix4 quat_rotation_x
        quat_rotation_y quat_rotation_z quat_to_euler rotate slerp vector vector3 vector4]],
}

local CONSTANTS = {
    ["bullet3d.collision_object"] = {
        ACTIVE_TAG = 1, ISLAND_SLEEPING = 2, WANTS_DEACTIVATION = 3, DISABLE_DEACTIVATION = 4,
        DISABLE_SIMULATION = 5, CF_DYNAMIC_OBJECT = 0, CF_STATIC_OBJECT = 1, CF_KINEMATIC_OBJECT = 2,
        CF_NO_CONTACT_RESPONSE = 4, CF_CUSTOM_MATERIAL_CALLBACK = 8, CF_CHARACTER_OBJECT = 16,
        CF_DISABLE_VISUALIZE_OBJECT = 32, CF_DISABLE_SPU_COLLISION_PROCESSING = 64, CO_COLLISION_OBJECT = 1,
        CO_RIGID_BODY = 2, CO_GHOST_OBJECT = 4, CO_SOFT_BODY = 8, CO_HF_FLUID = 16,
    },
    ["bullet3d.rigid_body"] = {
        BT_DISABLE_WORLD_GRAVITY = 1, BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT = 2,
        BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD = 4, BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY = 8,
    },
    ["bullet3d.shape"] = {
        SHAPE_TYPE_SPHERE = 0, SHAPE_TYPE_BOX = 1, SHAPE_TYPE_CAPSULE = 2, SHAPE_TYPE_HULL = 3, SHAPE_TYPE_MESH = 4,
    },
    ["bullet3d.constraint"] = {
        CONSTRAINT_TYPE_POINT_TO_POINT = 1, CONSTRAINT_TYPE_HINGE = 2, CONSTRAINT_TYPE_CONE_TWIST = 3,
        CONSTRAINT_TYPE_GENERIC_6DOF = 4, CONSTRAINT_TYPE_GENERIC_6DOF_SPRING = 5, CONSTRAINT_TYPE_SLIDER = 6,
        CONSTRAINT_TYPE_UNIVERSAL = 7, CONSTRAINT_TYPE_HINGE2 = 8,
    },
}

local function find_namespace(globals, path)
    for name in path:gmatch("[^.]+") do
        globals = globals[name] or {}
    end
    return globals
end

local function check_names(globals)
    local missing_names, counts = {}, { bullet3d = 0, vmath = 0, constants = 0 }
    for path, names in pairs(FUNCTIONS) do
        local library = path:match("^[^.]+")
        for name in names:gmatch("%S+") do
            counts[library] = counts[library] + 1
            local is_missing = type(rawget(find_namespace(globals, path), name)) ~= "function"
            missing_names[#missing_names + 1] = is_missing and path .. "." .. name or nil
        end
    end
    for path, values in pairs(CONSTANTS) do
        for name, value in pairs(values) do
            counts.constants = counts.constants + 1
            local is_missing = find_namespace(globals, path)[name] ~= value
            missing_names[#missing_names + 1] = is_missing and path .. "." .. name or nil
        end
    end
    table.sort(missing_names)
    assert.same({}, missing_names)
    assert.same({ bullet3d = 173, vmath = 41, constants = 35 }, counts)
end

describe("Defold's names", function()
    after_each(fixtures.clean_up)

    it("are all in the module", function()
        check_names { bullet3d = bullet3d, vmath = bullet3d.vmath }
    end)

    it("are all given to scripts by the host", function()
        check_names(select(2, fixtures.create_game()))
    end)
end)
