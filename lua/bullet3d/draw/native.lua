-- The private functions of src/binding/api/draw_support.c, which documents them.
local core = require "bullet3d.core" --[[@as table<string, function>]]

return {
    compute_hull_2d = core.__compute_hull_2d,
    find_feature_edges = core.__find_feature_edges,
    get_debug_colors = core.__get_debug_colors,
    get_geometry_key = core.__get_geometry_key,
    read_change_log = core.__read_change_log,
    tessellate = core.__tessellate,
}
