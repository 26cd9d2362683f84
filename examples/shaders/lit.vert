#version 450
#include "scene.glsl"

layout(push_constant) uniform Draw { mat4 model; } draw;

in vec3 position;
in vec3 normal;
in vec2 texcoord;

out vec3 world_position;
out vec3 world_normal;
out vec2 uv;

void main() {
    world_position = (draw.model * vec4(position, 1.0)).xyz;
    world_normal = mat3(draw.model) * normal;
    uv = texcoord;
    gl_Position = scene.view_projection * vec4(world_position, 1.0);
}
