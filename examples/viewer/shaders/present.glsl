#version 330 core
// Turns the scene's light into pixels: contact shadows, fog, sunbeams, bloom, tone
// mapping, and the mean of each pixel's samples.
#include "frame.glsl"

#ifdef ABUILD_VERTEX
#include "screen.glsl"
#endif

#ifdef ABUILD_FRAGMENT
#include "srgb.glsl"
#include "sunlight.glsl"

uniform sampler2D light;
uniform sampler2D depths;

in vec2 place;

out vec4 color;

float depth_at(vec2 uv) {
    float stored = textureLod(depths, uv, 0.0).r;
    return frame.z_near * frame.z_far / mix(frame.z_far, frame.z_near, stored);
}

// Where both of two opposite neighbours are nearer, the surface lies in a hollow.
float openness(vec2 uv, float depth, float noise) {
    const int PAIRS = 6;
    float shut = 0.0, reach = 0.04 * depth;
    vec2 radius = 0.02 / vec2(length(frame.right.xyz), length(frame.up.xyz));
    for (int i = 0; i < PAIRS; i++) {
        float turn = 2.4 * float(i) + 6.283 * noise, share = (float(i) + 0.5 + noise) / float(PAIRS);
        vec2 apart = vec2(cos(turn), sin(turn)) * radius * share;
        vec2 nearer = (depth - vec2(depth_at(uv + apart), depth_at(uv - apart))) / reach;
        shut += clamp((nearer.x + nearer.y) / share - 0.1, 0.0, 1.0) * smoothstep(5.0, 1.5, max(nearer.x, nearer.y));
    }
    return 1.0 - 0.55 * shut / float(PAIRS);
}

vec3 fogged(vec3 behind, vec3 direction, float span, float noise) {
    const int STEPS = 10;
    float clear = exp(-pow(frame.fog_density * span, 1.7)), sunlit = 0.0;
    for (int i = 0; i < STEPS; i++) {
        vec3 at = frame.eye.xyz + direction * min(span, 60.0) * (float(i) + noise) / float(STEPS);
        sunlit += texture(shadows, in_shadow_map(at, vec3(0.0))) / float(STEPS);
    }
    float toward_sun = 0.1 + pow(0.5 + 0.5 * dot(direction, frame.to_sun.xyz), 6.0);
    return mix(frame.fog_color.rgb + frame.sun_color.rgb * frame.sunbeams * sunlit * toward_sun, behind, clear);
}

// Narkowicz's fit of the ACES curve.
vec3 tone_mapped(vec3 radiance) {
    vec3 x = 0.7 * frame.exposure * radiance;
    return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
}

void main() {
    vec2 size = vec2(textureSize(light, 0)), middle = place * 0.5 + 0.5;
    float wide = log2(size.y / 40.0);
    vec3 bloom = 0.5 * (textureLod(light, middle, wide).rgb + textureLod(light, middle, wide - 2.0).rgb);
    vec3 sum = vec3(0.0);
    int n = frame.antialias;
    for (int i = 0; i < n * n; i++) {
        vec2 texel = floor(gl_FragCoord.xy) * float(n) + vec2(i % n, i / n), uv = (texel + 0.5) / size;
        float noise = fract(52.9829189 * fract(dot(texel, vec2(0.06711056, 0.00583715))));
        float depth = depth_at(uv);
        vec3 ray = ray_through(uv * 2.0 - 1.0), radiance = texelFetch(light, ivec2(texel), 0).rgb;
        bool sky = textureLod(depths, uv, 0.0).r == 1.0;
        if (!sky) radiance *= openness(uv, depth, noise);
        // The sky has its own haze, and takes only that of the nearest air.
        float span = sky ? 10.0 : depth * length(ray);
        if (frame.fog_density > 0.0) radiance = fogged(radiance, normalize(ray), span, noise);
        sum += tone_mapped(mix(radiance, bloom, 0.03));
    }
    color = vec4(to_srgb(sum / float(n * n)), 1.0);
}
#endif
