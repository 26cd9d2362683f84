// What the viewer sets for each draw. struct draw in src/mesh.c is its twin.
layout(std140) uniform Draw {
    vec4 scale[12]; // of each vertex attribute, by location; the last four are morph deltas
    vec4 bias[12];
    vec4 uv_rows[10]; // two for each texture: a transform, then its UV set or its strength
    vec4 base_color;
    vec4 emissive;
    float metallic;
    float roughness;
    float alpha_cutoff;
    int first_joint; // or -1
    int maps;        // a bit for each texture that there is
    int unlit;
    int thin; // a leaf, which light passes through
} draw;

const int BASE_COLOR = 0, METALLIC_ROUGHNESS = 1, NORMAL = 2, OCCLUSION = 3, EMISSIVE = 4;

bool has(int map) { return (draw.maps & (1 << map)) != 0; }

float strength_of(int map) { return draw.uv_rows[2 * map + 1].w; }

vec2 uv_of(int map, vec4 sets) {
    vec3 uv = vec3(draw.uv_rows[2 * map].w == 0.0 ? sets.xy : sets.zw, 1.0);
    return vec2(dot(draw.uv_rows[2 * map].xyz, uv), dot(draw.uv_rows[2 * map + 1].xyz, uv));
}
