-- The engine's default for each setting, by "section.key". Defold's build writes them into the compiled game.project.
local SECTIONS = {
    android = [[version_code=1 minimum_sdk_version=21 target_sdk_version=36 package=com.example.todo
        iap_provider=GooglePlay input_method=KeyEvent immersive_mode=0 display_cutout=1 debuggable=0]],
    bootstrap = "main_collection=/logic/main.collectionc render=/builtins/render/default.renderc",
    box2d = "velocity_iterations=10 position_iterations=10 sub_step_count=4",
    collection = "max_instances=1024 max_input_stack_entries=16",
    collection_proxy = "max_count=8",
    collectionfactory = "max_count=128",
    display = [[width=960 height=640 high_dpi=0 samples=0 fullscreen=0 dynamic_orientation=0 update_frequency=0
        swap_interval=1 vsync=1 variable_dt=0 display_device_info=0
        display_profiles=/builtins/render/default.display_profilesc]],
    engine = "run_while_iconified=0 fixed_update_frequency=60 max_time_step=0.033333",
    factory = "max_count=128",
    graphics = [[default_texture_min_filter=linear default_texture_mag_filter=linear max_draw_calls=1024
        max_characters=8192 max_font_batches=128 max_debug_vertices=10000 verify_graphics_calls=1 memory_size=512]],
    gui = "max_count=64 max_animation_count=1024 max_particle_count=1024 max_particlefx_count=64 safe_area_mode=none",
    html5 = "heap_size=256 scale_mode=downscale_fit show_fullscreen_button=1 show_made_with_defold=1",
    input = [[repeat_delay=0.5 repeat_interval=0.2 gamepad_deadzone=0.2 use_accelerometer=0
        gamepads=/builtins/input/default.gamepadsc game_binding=/input/game.input_bindingc]],
    ios = "bundle_identifier=example.unnamed default_language=en localizations=en",
    label = "max_count=64 subpixels=1",
    light = "max_count=64",
    liveupdate = "enabled=1",
    mesh = "max_count=128",
    model = "max_count=128 split_meshes=0",
    network = "http_timeout=0 http_thread_count=4 http_cache_enabled=1",
    osx = "bundle_identifier=example.unnamed bundle_version=1 default_language=en localizations=en",
    particle_fx = "max_count=64 max_emitter_count=64 max_particle_count=1024 max_particle_buffer_count=1024",
    physics = [[type=2D gravity_x=0 gravity_y=-10 gravity_z=0 scale=1 use_fixed_timestep=0 max_fixed_timesteps=2
        allow_dynamic_transforms=1 debug=0 debug_alpha=0.9 debug_scale=30 world_count=4 max_collision_object_count=128
        max_collisions=64 max_contacts=128 contact_impulse_limit=0 velocity_threshold=1 ray_cast_limit_2d=64
        ray_cast_limit_3d=128 trigger_overlap_capacity=16]],
    profiler = "enabled=1 track_cpu=0",
    project = "title=unnamed version=1.0 write_log=0 write_log_file=0 minimum_log_level=1 compress_archive=1",
    render = "clear_color_red=0 clear_color_green=0 clear_color_blue=0 clear_color_alpha=1",
    resource = "http_cache=0 max_resources=1024",
    sound = [[gain=1 use_linear_gain=1 max_sound_data=128 max_sound_buffers=32 max_sound_sources=16
        max_sound_instances=256 max_component_count=32 sample_frame_count=0 use_thread=1 stream_enabled=0]],
    sprite = "max_count=128 subpixels=1",
    tilemap = "max_count=16 max_tile_count=2048",
}

---@type table<string, string>
local defaults = {}
for section, assignments in pairs(SECTIONS) do
    for key, value in assignments:gmatch("(%S+)=(%S+)") do
        defaults[section .. "." .. key] = value
    end
end
return defaults
