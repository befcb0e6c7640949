-- The models that commit 2fac97d saved as NAME.mochi.json and NAME.mochi.h5 in this directory.
return {
    -- Has values that model.save now expands or rejects: one material entry for two elements, two blending values for
    -- each vertex, a blending weight above 1, a scalar sdf.scale, and no sdf.negative_value_bounds.
    tetrahedra = {
        mesh = {
            nodes_per_element = 4, vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0.1, 1 / 3, -1 },
            indices = { 1, 2, 3, 4, 1, 3, 2, 5 },
            skinning = { weights_per_node = 1, indices = { 1, 2, 3, 9, 9 }, weights = { 1, 1, 1, 1, 1 } },
        },
        visual_mesh = {
            nodes_per_element = 3, vertices = { 0, 0, 0, 0.5, 0, 0, 0, 0.5, 0 }, indices = { 1, 2, 3 },
            skinning = { weights_per_node = 2, indices = { 1, 2, 1, 2, 1, 3 }, weights = { 1, 0, 0.5, 0.5, 0.5, 0.5 } },
        },
        constrained_nodes = { 2, 5 },
        blending = {
            { source_shape = "pairs", indices = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 },
                weights = { 0, 1, 0, 1, 0.5, 0.5, 1, 0, 1, 0 } },
            { source_shape = "flat", indices = { 3, 1, 2 }, weights = { 0.25, 2, -1 } },
        },
        sdf = {
            dims = { 2, 2, 2 }, values = { 1, 2, 3, 4, 5, 6, 7, -8 }, bounds = { min = { 0, 0, 0 }, max = { 1, 1, 2 } },
            scale = { 2 }, rotation = { 0, 0.6, 0, 0.8 }, translation = { 1, 0, 0 },
        },
        material = {
            type = "Arap", psd_strategy = "Projection", youngs_modulus = { 1e5 }, poisson_ratio = { 0.3, 0.45 },
            aniso_alpha = { 1 }, aniso_length = { 2 }, aniso_theta = { 3 }, aniso_phi = { 4 }, arap_stiffness = { 5 },
            shape_target_tensor = { 1, 2, 3, 4, 5, 6 },
        },
    },
    triangles = {
        mesh = {
            nodes_per_element = 3, vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, indices = { 1, 2, 3, 3, 2, 1 },
            materials = { "gräs" }, triangle_materials = { 0, 1 },
        },
    },
    rod = {
        mesh = { nodes_per_element = 2, vertices = { 0, 0, 0, 1, 0, 0, 1, 1, 0 }, indices = {} },
        element_frame_axes = { 0, 0, 1, 1, 0, 0 },
    },
    box = { box = { center = { 1, 2, 3 }, half_extents = { 0.1, 0.2, 0.3 }, rotation = { 0.6, 0, 0, 0.8 } } },
}
