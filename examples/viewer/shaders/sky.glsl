#version 330 core
// Fills what no mesh covers.
#include "frame.glsl"

#ifdef ABUILD_VERTEX
#include "screen.glsl"
#endif

#ifdef ABUILD_FRAGMENT
uniform sampler2D panorama;
uniform samplerCube cube;

in vec2 place;

out vec4 color;

void main() {
    const float PI = 3.14159265;
    vec3 ray = normalize(ray_through(place));
    vec2 uv = vec2(0.5 + atan(ray.x, -ray.z) / (2.0 * PI), acos(ray.y) / PI);
    color = vec4(mix(frame.ground_color.rgb, frame.sky_color.rgb, smoothstep(-0.7, 0.3, ray.y)), 1.0);
    if (frame.sky_kind == 1) color.rgb = textureLod(panorama, uv, 0.0).rgb;
    // A cube map's faces are left-handed.
    if (frame.sky_kind == 2) color.rgb = textureLod(cube, vec3(ray.xy, -ray.z), 0.0).rgb;
}
#endif
