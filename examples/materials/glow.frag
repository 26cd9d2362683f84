#version 450
#include "rim.glsl"

// The game fills this block for each frame, and the material fills the next.
layout(set = 0, binding = 0) uniform Frame { vec3 eye; vec3 to_sun; };
layout(set = 1, binding = 0) uniform Material { vec4 tint; Rim rim; };
layout(set = 1, binding = 1) uniform sampler2D albedo;
layout(set = 1, binding = 2) uniform sampler2D normal_map;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 slope = texture(normal_map, uv).xy * 2.0 - 1.0;
    mat3 frame = mat3(tangent.xyz, cross(normal, tangent.xyz) * tangent.w, normal);
    vec3 n = normalize(frame * vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0))));
    color = texture(albedo, uv) * tint;
    color.rgb *= max(dot(n, to_sun), 0.1);
    color.rgb += rim_light(rim.color, rim.power, n, normalize(eye - position));
}
