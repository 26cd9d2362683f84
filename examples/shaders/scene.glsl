#pragma once

// What the game sets once a frame.
layout(set = 0, binding = 0) uniform Scene {
    mat4 view_projection;
    vec3 eye;
    float fog_density;
    vec3 to_sun;
    vec3 sun_color;
    vec3 sky_color;
} scene;
