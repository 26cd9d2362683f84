#version 450
#include "lighting.glsl"

layout(set = 1, binding = 0) uniform Material {
    vec4 tint;
    float roughness;
} material;
layout(set = 1, binding = 1) uniform sampler2D albedo;

in vec2 uv;
in vec3 world_position;
in vec3 world_normal;

out vec4 color;

void main() {
    color = texture(albedo, uv) * material.tint;
#ifdef ALPHA_CUTOFF
    if (color.a < ALPHA_CUTOFF) discard;
#endif
    color.rgb = shade(color.rgb, material.roughness, world_position, normalize(world_normal));
#ifdef FOG
    color.rgb = add_fog(color.rgb, world_position);
#endif
}
