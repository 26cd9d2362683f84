#version 330 core
// Draws rectangles over the screen: text, waveforms and textures as they are stored.
#ifdef ABUILD_VERTEX
layout(location = 0) in vec4 in_place_and_uv;
layout(location = 1) in vec4 in_color;
layout(location = 2) in float in_source;

out vec2 uv;
out vec4 tint;
flat out float source;

void main() {
    uv = in_place_and_uv.zw;
    tint = in_color;
    source = in_source;
    gl_Position = vec4(in_place_and_uv.xy, 0.0, 1.0);
}
#endif

#ifdef ABUILD_FRAGMENT
#include "srgb.glsl"

uniform sampler2D base_color_map;

in vec2 uv;
in vec4 tint;
flat in float source; // 0 for the tint, 1 for the texture, and 2 for one that holds light

out vec4 color;

void main() {
    vec4 texel = texture(base_color_map, uv);
    color = source == 0.0 ? tint : source == 1.0 ? texel : vec4(to_srgb(texel.rgb), texel.a);
}
#endif
