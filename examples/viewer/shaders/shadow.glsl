#version 330 core
// Draws a mesh's depth, as the sun sees it.
#include "frame.glsl"
#include "material.glsl"

#ifdef ABUILD_VERTEX
#include "vertex.glsl"

out vec2 uv;

void main() {
    uv = uv_of(BASE_COLOR, uv_sets());
    gl_Position = frame.view_projection * (to_world() * morphed_position());
}
#endif

#ifdef ABUILD_FRAGMENT
uniform sampler2D base_color_map;

in vec2 uv;

void main() {
    if (has(BASE_COLOR) && draw.alpha_cutoff > 0.0 && texture(base_color_map, uv).a < draw.alpha_cutoff) discard;
}
#endif
