-- Defold's documented runtime API, apart from the modules that the host implements whole: `go`, `msg`, `physics`,
-- `factory`, `collectionfactory`, `collectionproxy`, `timer`, `vmath` and `bullet3d`. For each module:
--
--   implemented  Functions that have a definition in camera.lua, playback.lua, system.lua, resources.lua or buffer.lua.
--   ignored      Functions that do nothing and return nothing.
--   results      Functions that do nothing and return a copy of this value.
--   unsupported  Functions that raise an error, with `reason` if the module has one.
--   component    The component kind that the first argument of the `ignored` and `results` functions must address.
--   constants    Families of constants. Each is a prefix and its names, numbered from 0 or from the number after "=".
--   values       Other constants.
local vmath = require("bullet3d").vmath

return {
    b2d = {
        unsupported = "get_body get_version get_world",
        reason = "the host does not support the Box2D API; use physics.* and go.*",
    },
    buffer = {
        implemented = "copy_buffer copy_stream create get_bytes get_metadata get_stream set_metadata",
        constants = { VALUE_TYPE_ = "UINT8 UINT16 UINT32 UINT64 INT8 INT16 INT32 INT64 FLOAT32" },
    },
    camera = {
        implemented = [[get_aspect_ratio get_auto_aspect_ratio get_cameras get_enabled get_far_z get_fov get_near_z
            get_orthographic_auto_zoom get_orthographic_mode get_orthographic_zoom get_projection get_view
            screen_to_world screen_xy_to_world set_aspect_ratio set_auto_aspect_ratio set_far_z set_fov set_near_z
            set_orthographic_mode set_orthographic_zoom world_to_screen]],
        ignored = "acquire_focus release_focus",
        constants = { ORTHO_MODE_ = "FIXED AUTO_FIT AUTO_COVER" },
    },
    compute = {
        ignored = "set_constants set_samplers set_textures",
        results = { get_constants = {}, get_samplers = {}, get_textures = {} },
    },
    crash = {
        ignored = "get_sys_field load_previous release set_file_path set_user_field write_dump",
        results = { get_backtrace = {}, get_extra_data = "", get_modules = {}, get_signum = 0, get_user_field = "" },
        constants = {
            SYSFIELD_ = [[ENGINE_VERSION ENGINE_HASH DEVICE_MODEL MANUFACTURER SYSTEM_NAME SYSTEM_VERSION LANGUAGE
                DEVICE_LANGUAGE TERRITORY ANDROID_BUILD_FINGERPRINT MAX]],
        },
        values = { USERFIELD_MAX = 32, USERFIELD_SIZE = 255 },
    },
    font = {
        implemented = "prewarm_text",
        ignored = "add_font remove_font set_style",
        results = { get_info = { fonts = {} }, get_system_fonts = {} },
    },
    graphics = {
        results = {
            get_adapter_info = { family = "null", limits = {}, extensions = {}, features = {} },
            get_engine_adapters = { "null" },
        },
        constants = {
            BLEND_EQUATION_ = "ADD SUBTRACT REVERSE_SUBTRACT MIN MAX",
            BLEND_FACTOR_ = [[ZERO ONE SRC_COLOR ONE_MINUS_SRC_COLOR DST_COLOR ONE_MINUS_DST_COLOR SRC_ALPHA
                ONE_MINUS_SRC_ALPHA DST_ALPHA ONE_MINUS_DST_ALPHA SRC_ALPHA_SATURATE CONSTANT_COLOR
                ONE_MINUS_CONSTANT_COLOR CONSTANT_ALPHA ONE_MINUS_CONSTANT_ALPHA]],
            BUFFER_TYPE_ = "COLOR0_BIT=1 COLOR1_BIT=2 COLOR2_BIT=4 COLOR3_BIT=8 DEPTH_BIT=16 STENCIL_BIT=32",
            COMPARE_FUNC_ = "NEVER LESS LEQUAL GREATER GEQUAL EQUAL NOTEQUAL ALWAYS",
            COMPRESSION_TYPE_ = "DEFAULT WEBP WEBP_LOSSY BASIS_UASTC BASIS_ETC1S",
            COORDINATE_SPACE_ = "DEFAULT WORLD LOCAL",
            DATA_TYPE_ = "BYTE=1 UNSIGNED_BYTE SHORT UNSIGNED_SHORT INT UNSIGNED_INT FLOAT",
            FACE_TYPE_ = "FRONT BACK FRONT_AND_BACK",
            SEMANTIC_TYPE_ = [[NONE=1 POSITION TEXCOORD PAGE_INDEX COLOR NORMAL TANGENT WORLD_MATRIX NORMAL_MATRIX
                BONE_WEIGHTS BONE_INDICES TEXTURE_TRANSFORM_2D]],
            STATE_ = [[DEPTH_TEST SCISSOR_TEST STENCIL_TEST ALPHA_TEST BLEND CULL_FACE POLYGON_OFFSET_FILL
                ALPHA_TEST_SUPPORTED]],
            STENCIL_OP_ = "KEEP ZERO REPLACE INCR INCR_WRAP DECR DECR_WRAP INVERT",
            TEXTURE_FILTER_ = [[DEFAULT NEAREST LINEAR NEAREST_MIPMAP_NEAREST NEAREST_MIPMAP_LINEAR
                LINEAR_MIPMAP_NEAREST LINEAR_MIPMAP_LINEAR]],
            TEXTURE_FORMAT_ = [[LUMINANCE LUMINANCE_ALPHA RGB RGBA RGB_16BPP RGBA_16BPP DEPTH STENCIL RGB_PVRTC_2BPPV1
                RGB_PVRTC_4BPPV1 RGBA_PVRTC_2BPPV1 RGBA_PVRTC_4BPPV1 RGB_ETC1 R_ETC2 RG_ETC2 RGBA_ETC2 RGBA_ASTC_4x4
                RGBA_ASTC_4X4=16 RGB_BC1 RGBA_BC3 R_BC4 RG_BC5 RGBA_BC7 RGB16F RGB32F RGBA16F RGBA32F R16F RG16F R32F
                RG32F RGBA32UI BGRA8U R32UI]],
            TEXTURE_TYPE_ = "2D 2D_ARRAY 3D CUBE_MAP IMAGE_2D IMAGE_3D",
            TEXTURE_USAGE_FLAG_ = "SAMPLE=1 MEMORYLESS=2 STORAGE=4 INPUT=8 COLOR=16",
            TEXTURE_WRAP_ = "CLAMP_TO_BORDER CLAMP_TO_EDGE MIRRORED_REPEAT REPEAT",
        },
    },
    gui = {
        reason = "as in Defold, only a GUI script can call it, and the host does not run GUI scripts",
        unsupported = [[animate cancel_animation cancel_animations cancel_flipbook clone clone_tree delete_node
            delete_texture get get_adjust_mode get_alpha get_blend_mode get_clipping_inverted get_clipping_mode
            get_clipping_visible get_color get_euler get_fill_angle get_flipbook get_flipbook_cursor
            get_flipbook_playback_rate get_font get_font_resource get_height get_id get_index get_inherit_alpha
            get_inner_radius get_layer get_layout get_layouts get_leading get_line_break get_material get_node
            get_outer_bounds get_outline get_parent get_particlefx get_perimeter_vertices get_pivot get_position
            get_rotation get_scale get_screen_position get_shadow get_size get_size_mode get_slice9 get_text get_texture
            get_tracking get_tree get_type get_visible get_width get_xanchor get_yanchor is_enabled move_above
            move_below new_box_node new_particlefx_node new_pie_node new_text_node new_texture pick_node play_flipbook
            play_particlefx reset_material reset_nodes screen_to_local set set_adjust_mode set_alpha set_blend_mode
            set_clipping_inverted set_clipping_mode set_clipping_visible set_color set_enabled set_euler set_fill_angle
            set_flipbook_cursor set_flipbook_playback_rate set_font set_id set_inherit_alpha set_inner_radius set_layer
            set_layout set_leading set_line_break set_material set_outer_bounds set_outline set_parent set_particlefx
            set_perimeter_vertices set_pivot set_position set_render_order set_rotation set_safe_area_mode set_scale
            set_screen_position set_shadow set_size set_size_mode set_slice9 set_text set_texture set_texture_data
            set_tracking set_visible set_xanchor set_yanchor stop_particlefx]],
        ignored = "hide_keyboard reset_keyboard show_keyboard",
        constants = {
            ADJUST_ = "FIT ZOOM STRETCH",
            ANCHOR_ = "NONE LEFT RIGHT TOP=1 BOTTOM",
            BLEND_ = "ALPHA ADD ADD_ALPHA MULT SCREEN",
            CLIPPING_MODE_ = "NONE STENCIL=2",
            KEYBOARD_TYPE_ = "DEFAULT NUMBER_PAD EMAIL PASSWORD",
            PIEBOUNDS_ = "RECTANGLE ELLIPSE",
            PIVOT_ = "CENTER N NE E SE S SW W NW",
            PLAYBACK_ = "ONCE_FORWARD ONCE_BACKWARD ONCE_PINGPONG LOOP_FORWARD LOOP_BACKWARD LOOP_PINGPONG NONE",
            RESULT_ = "TEXTURE_ALREADY_EXISTS=1 OUT_OF_RESOURCES DATA_ERROR",
            SAFE_AREA_ = "NONE LONG SHORT BOTH",
            SIZE_MODE_ = "MANUAL AUTO",
            TYPE_ = "BOX TEXT PIE PARTICLEFX=5 CUSTOM",
        },
        values = {
            PROP_COLOR = "color", PROP_EULER = "euler", PROP_FILL_ANGLE = "fill_angle",
            PROP_INNER_RADIUS = "inner_radius", PROP_LEADING = "leading", PROP_OUTLINE = "outline",
            PROP_POSITION = "position", PROP_ROTATION = "rotation", PROP_SCALE = "scale", PROP_SHADOW = "shadow",
            PROP_SIZE = "size", PROP_SLICE9 = "slice9", PROP_TRACKING = "tracking",
        },
    },
    http = { implemented = "request" },
    image = {
        unsupported = "get_astc_header load load_buffer",
        values = { TYPE_LUMINANCE = "l", TYPE_LUMINANCE_ALPHA = "la", TYPE_RGB = "rgb", TYPE_RGBA = "rgba" },
    },
    json = { implemented = "decode encode" },
    label = {
        component = "label",
        implemented = "get_text set_text",
        results = { get_text_metrics = { width = 0, height = 0, max_ascent = 0, max_descent = 0 } },
    },
    liveupdate = {
        ignored = "store_archive store_manifest store_resource",
        results = {
            add_mount = 0, get_current_manifest = 0, get_mounts = {}, is_built_with_excluded_files = false,
            is_using_liveupdate_data = false, remove_mount = 0,
        },
        constants = {
            LIVEUPDATE_ = [[BUNDLED_RESOURCE_MISMATCH=-8 SCHEME_MISMATCH SIGNATURE_MISMATCH ENGINE_VERSION_MISMATCH
                VERSION_MISMATCH INVALID_RESOURCE MEM_ERROR INVALID_HEADER OK INVAL=-11 IO_ERROR FORMAT_ERROR
                UNKNOWN=-1000]],
        },
    },
    material = {
        ignored = "set_constants set_samplers set_textures set_vertex_attributes",
        results = { get_constants = {}, get_samplers = {}, get_textures = {}, get_vertex_attributes = {} },
        constants = {
            CONSTANT_TYPE_ = "USER VIEWPROJ WORLD TEXTURE VIEW PROJECTION NORMAL WORLDVIEW WORLDVIEWPROJ USER_MATRIX4",
        },
    },
    model = {
        component = "model",
        implemented = "cancel get_go get_mesh_enabled play_anim set_mesh_enabled",
        ignored = "reset_constant set_blend_weights set_constant",
        results = {
            get_aabb = { min = vmath.vector3(), max = vmath.vector3() }, get_blend_weights = {}, get_mesh_aabb = {},
        },
    },
    particlefx = {
        component = "particlefx",
        implemented = "play stop",
        ignored = "reset_constant set_constant",
        constants = { EMITTER_STATE_ = "SLEEPING PRESPAWN SPAWNING POSTSPAWN" },
    },
    profiler = {
        ignored = [[dump_frame enable enable_ui log_text scope_begin scope_end set_ui_mode set_ui_view_mode
            set_ui_vsync_wait_visible view_recorded_frame]],
        results = { get_cpu_usage = 0, get_memory_usage = 0, recorded_frame_count = 0 },
        constants = { MODE_ = "RUN=1 PAUSE SHOW_PEAK_FRAME RECORD", VIEW_MODE_ = "FULL=1 MINIMIZED" },
    },
    render = {
        implemented = "get_height get_width get_window_height get_window_width",
        ignored = [[clear delete_render_target disable_material disable_state disable_texture dispatch_compute draw
            draw_debug3d enable_material enable_state enable_texture set_blend_equation_separate set_blend_func
            set_blend_func_separate set_camera set_color_mask set_compute set_cull_face set_depth_func set_depth_mask
            set_listener set_polygon_offset set_projection set_render_target set_render_target_size set_stencil_func
            set_stencil_mask set_stencil_op set_view set_viewport]],
        results = {
            constant_buffer = {}, get_render_target_height = 0, get_render_target_width = 0, predicate = {},
            render_target = 1,
        },
        constants = {
            CONTEXT_EVENT_ = "CONTEXT_LOST CONTEXT_RESTORED", FRUSTUM_PLANES_ = "SIDES=4 ALL=6",
            SORT_ = "BACK_TO_FRONT=1 FRONT_TO_BACK NONE",
        },
        values = { RENDER_TARGET_DEFAULT = 0 },
    },
    resource = {
        implemented = [[atlas buffer create_atlas create_buffer create_sound_data create_texture create_texture_async
            font get_atlas get_buffer get_texture_info load material render_target set_atlas set_buffer texture
            tile_source]],
        ignored = "release set set_sound set_texture",
        results = {
            get_render_target_info = { handle = 1, attachments = {} },
            get_text_metrics = { width = 0, height = 0, max_ascent = 0, max_descent = 0 },
        },
        constants = { -- The older names of those in `graphics`.
            COMPRESSION_TYPE_ = "DEFAULT BASIS_UASTC=3", TEXTURE_FORMAT_ = "LUMINANCE RGB=2 RGBA",
            TEXTURE_TYPE_ = "2D 2D_ARRAY CUBE_MAP=3",
        },
    },
    socket = {
        implemented = "gettime",
        ignored = "sleep",
        unsupported = "connect newtry protect select skip tcp tcp6 udp udp6",
        reason = "the host never uses the network",
    },
    sound = {
        implemented = [[get_group_gain get_group_name get_groups pause play set_gain set_group_gain set_pan stop
            get_peak get_rms]],
        results = { is_music_playing = false, is_phone_call_active = false },
    },
    sprite = {
        component = "sprite",
        implemented = "play_flipbook",
        ignored = "reset_constant set_constant set_hflip set_vflip",
    },
    sys = {
        implemented = [[deserialize exists exit get_application_path get_config get_config_boolean get_config_int
            get_config_number get_config_string get_save_file get_sys_info load load_buffer load_buffer_async
            load_resource reboot save serialize]],
        ignored = [[set_connectivity_host set_engine_throttle set_error_handler set_render_enabled set_update_frequency
            set_vsync_swap_interval]],
        results = {
            get_application_info = { installed = false },
            get_connectivity = 0,
            get_engine_info = { version = "1.13.2", version_sha1 = ("0"):rep(40), is_debug = true },
            get_ifaddrs = {},
            open_url = false,
        },
        constants = {
            NETWORK_ = "DISCONNECTED CONNECTED CONNECTED_CELLULAR",
            REQUEST_STATUS_ = "ERROR_NOT_FOUND=-2 ERROR_IO_ERROR FINISHED=2",
        },
    },
    tilemap = {
        component = "tilemap",
        ignored = "reset_constant set_constant set_visible",
        unsupported = "get_bounds get_tile get_tile_info get_tiles set_tile",
        reason = "the host does not support tilemaps",
        values = { H_FLIP = 1, V_FLIP = 2, ROTATE_90 = 4, ROTATE_180 = -3, ROTATE_270 = -7 },
    },
    types = { implemented = "is_hash is_matrix4 is_quat is_url is_vector is_vector3 is_vector4" },
    window = {
        implemented = "get_dim_mode get_mouse_lock get_safe_area get_size set_dim_mode set_mouse_lock set_size",
        ignored = "set_listener set_position set_title",
        results = { get_display_scale = 1 },
        constants = {
            DIMMING_ = "UNKNOWN ON OFF", WINDOW_EVENT_ = "FOCUS_LOST FOCUS_GAINED RESIZED ICONFIED DEICONIFIED",
        },
    },
    zlib = { unsupported = "deflate inflate" },
}
