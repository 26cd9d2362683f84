// What the viewer sets for each pass. struct frame in src/render.c is its twin.
layout(std140) uniform Frame {
    mat4 view_projection;
    mat4 to_shadow[2]; // the near map, then the far one
    vec4 eye;
    vec4 right; // these three span the view at a depth of 1
    vec4 up;
    vec4 forward;
    vec4 to_sun;
    vec4 sun_color;
    vec4 sky_color;
    vec4 ground_color;
    vec4 fog_color;
    vec2 shadow_texel; // in metres, for each map
    float z_near;
    float z_far;
    float fog_density;
    float sunbeams;
    float exposure;
    int antialias; // samples along each side of a pixel
    int sky_kind;  // 0 for none, 1 for a panorama, 2 for a cube map
} frame;

// The direction through a place on the screen, which spans -1 to 1.
vec3 ray_through(vec2 place) { return frame.forward.xyz + place.x * frame.right.xyz + place.y * frame.up.xyz; }
