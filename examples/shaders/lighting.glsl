#pragma once
#include "scene.glsl"

vec3 shade(vec3 color, float roughness, vec3 position, vec3 normal) {
    vec3 halfway = normalize(normalize(scene.eye - position) + scene.to_sun);
    float gloss = 1.0 - roughness;
    float highlight = gloss * pow(max(dot(normal, halfway), 0.0), 4.0 + 124.0 * gloss);
    float sun = max(dot(normal, scene.to_sun), 0.0);
    float sky = 0.5 + 0.5 * normal.y;
    return (color + highlight) * sun * scene.sun_color + color * sky * scene.sky_color;
}

vec3 add_fog(vec3 color, vec3 position) {
    return mix(scene.sky_color, color, exp(-scene.fog_density * distance(scene.eye, position)));
}
