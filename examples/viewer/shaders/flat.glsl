#version 330 core
// Draws rectangles over the screen: text, waveforms and textures as they are stored.
#ifdef ABUILD_VERTEX
layout(location = 0) in vec4 in_place_and_uv;
layout(location = 1) in vec4 in_color;
layout(location = 2) in float in_gamma;

out vec2 uv;
out vec4 tint;
out float gamma;

void main() {
    uv = in_place_and_uv.zw;
    tint = in_color;
    gamma = in_gamma;
    gl_Position = vec4(in_place_and_uv.xy, 0.0, 1.0);
}
#endif

#ifdef ABUILD_FRAGMENT
uniform sampler2D base_color_map;

in vec2 uv;
in vec4 tint;
in float gamma; // 0 where there is no texture

out vec4 color;

void main() {
    vec4 texel = texture(base_color_map, uv);
    color = gamma == 0.0 ? tint : vec4(pow(max(texel.rgb, 0.0), vec3(1.0 / gamma)), texel.a);
}
#endif
