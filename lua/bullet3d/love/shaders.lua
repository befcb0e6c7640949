-- The GLSL of bullet3d.love. It is Lua text because `require` is the one way to find a file both in an installed rock
-- and inside a .love archive.
local shaders = {}

local COMMON = [[
#pragma language glsl3

#ifdef VERTEX
// The first three rows of the instance's matrix, and its color with the capsule stretch as w.
attribute vec4 InstanceRow0, InstanceRow1, InstanceRow2, InstanceColor;

uniform mat4 view_matrix;
uniform float focal_length; // In half viewport heights.
uniform float near;

vec4 to_world(vec3 point) {
    vec4 stretched = vec4(point.x, point.y + (point.y > 0.0 ? InstanceColor.w : -InstanceColor.w), point.z, 1.0);
    return vec4(dot(InstanceRow0, stretched), dot(InstanceRow1, stretched), dot(InstanceRow2, stretched), 1.0);
}

// The far plane is at infinity. LÖVE's own projection has opposite signs of Y for the screen and for a canvas.
vec4 to_clip(vec3 point) {
    vec2 scale = focal_length * vec2(love_ScreenSize.y / love_ScreenSize.x, -sign(ProjectionMatrix[1][1]));
    return vec4(point.xy * scale, -point.z - 2.0 * near, -point.z);
}
#endif
]]

shaders.shadow = COMMON .. [[
#ifdef VERTEX
uniform mat4 shadow_matrix;

vec4 position(mat4 transform, vec4 vertex) {
    vec4 clip = shadow_matrix * to_world(vertex.xyz);
    return vec4(clip.xy, max(clip.z, -1.0), 1.0); // A caster in front of the near plane still casts a shadow.
}
#endif
]]

shaders.face = COMMON .. [[
varying vec3 world_position, face_color;

#ifdef VERTEX
uniform float depth_scale;

vec4 position(mat4 transform, vec4 vertex) {
    vec4 point = to_world(vertex.xyz);
    world_position = point.xyz;
    face_color = InstanceColor.rgb;
    return to_clip((view_matrix * point).xyz * depth_scale);
}
#endif

#ifdef PIXEL
uniform vec3 eye_position, light_direction;
uniform float ambient, diffuse, opacity, shadow_strength, shadow_texel_size;
uniform mat4 shadow_matrix;
uniform DepthImage shadow_map;

vec4 effect(vec4 color, Image image, vec2 texture_coordinates, vec2 screen_coordinates) {
    vec3 normal = normalize(cross(dFdx(world_position), dFdy(world_position)));
    normal = faceforward(normal, world_position - eye_position, normal);
    float light = dot(normal, light_direction);
    // The offset along the normal prevents self-shadowing.
    vec3 clip = (shadow_matrix * vec4(world_position + 2.0 * shadow_texel_size * normal, 1.0)).xyz;
    float occlusion = all(lessThan(abs(clip), vec3(1.0))) ? Texel(shadow_map, clip * 0.5 + 0.5) : 0.0;
    float shadow = shadow_strength * occlusion * smoothstep(0.05, 0.3, light);
    return gammaCorrectColor(vec4(face_color * (ambient + diffuse * light) * (1.0 - shadow), opacity));
}
#endif
]]

-- LÖVE has no line primitive with depth, so each line is a quadrilateral that is widened in screen space.
shaders.line = COMMON .. [[
varying vec3 line_color;

#ifdef VERTEX
attribute vec4 OtherEnd; // w is 1 or -1: the side of the line that this vertex is on.
uniform float line_width; // In pixels.

vec3 clip_to_near_plane(vec3 point, vec3 other) {
    return point.z > -near ? mix(other, point, (other.z + near) / (other.z - point.z)) : point;
}

vec4 position(mat4 transform, vec4 vertex) {
    line_color = InstanceColor.rgb;
    vec3 point = (view_matrix * to_world(vertex.xyz)).xyz, other = (view_matrix * to_world(OtherEnd.xyz)).xyz;
    if (min(point.z, other.z) >= -near)
        return vec4(0.0, 0.0, 2.0, 1.0);
    // Moving the line toward the eye lets it pass the depth test against its own surface.
    float depth_scale = max(1.0 - 6.0 * line_width / (focal_length * love_ScreenSize.y), 0.5);
    vec4 clip = to_clip(clip_to_near_plane(point, other) * depth_scale);
    vec4 other_clip = to_clip(clip_to_near_plane(other, point));
    vec2 along = (other_clip.xy / other_clip.w - clip.xy / clip.w) * love_ScreenSize.xy;
    vec2 across = vec2(-along.y, along.x) / max(length(along), 1e-6);
    return clip + vec4(across * OtherEnd.w * line_width / love_ScreenSize.xy * clip.w, 0.0, 0.0);
}
#endif

#ifdef PIXEL
uniform float brightness, opacity;

vec4 effect(vec4 color, Image image, vec2 texture_coordinates, vec2 screen_coordinates) {
    return gammaCorrectColor(vec4(line_color * brightness, opacity));
}
#endif
]]

return shaders
