#version 330 core
// Lights a glTF material with the sun and the sky.
#include "frame.glsl"
#include "material.glsl"

#ifdef ABUILD_VERTEX
#include "vertex.glsl"

out vec3 position;
out vec3 normal;
out vec4 tangent;
out vec4 uvs;
out vec4 tint;

void main() {
    mat4 world = to_world();
    // The cofactors keep normals upright under a scale that is not uniform.
    mat3 cofactors = mat3(cross(world[1].xyz, world[2].xyz), cross(world[2].xyz, world[0].xyz),
                          cross(world[0].xyz, world[1].xyz));
    float handedness = sign(dot(world[0].xyz, cofactors[0]));
    position = (world * morphed_position()).xyz;
    normal = normalize(handedness * (cofactors * in_normal.xyz));
    tangent = vec4(normalize(mat3(world) * in_tangent.xyz), handedness * in_tangent.w);
    uvs = uv_sets();
    tint = unpack(5, in_color) * draw.base_color;
    gl_Position = frame.view_projection * vec4(position, 1.0);
    gl_PointSize = 2.0 * float(frame.antialias);
}
#endif

#ifdef ABUILD_FRAGMENT
#include "sunlight.glsl"

uniform sampler2D base_color_map;
uniform sampler2D metallic_roughness_map;
uniform sampler2D normal_map;
uniform sampler2D occlusion_map;
uniform sampler2D emissive_map;

in vec3 position;
in vec3 normal;
in vec4 tangent;
in vec4 uvs;
in vec4 tint;

out vec4 color;

vec3 bumped(vec3 n) {
    // BC5 and EAC RG hold no z.
    vec2 slope = texture(normal_map, uv_of(NORMAL, uvs)).xy * 2.0 - 1.0;
    float z = sqrt(max(1.0 - dot(slope, slope), 0.0));
    return normalize(mat3(tangent.xyz, cross(n, tangent.xyz) * tangent.w, n) * vec3(slope * strength_of(NORMAL), z));
}

vec3 ambient(float height) { return mix(frame.ground_color.rgb, frame.sky_color.rgb, height); }

// GGX's distribution, with Kelemen's visibility.
float highlight(vec3 n, vec3 to_eye, float roughness) {
    vec3 halfway = normalize(to_eye + frame.to_sun.xyz);
    float a2 = pow(max(roughness, 0.08), 4.0), facing = max(dot(n, halfway), 0.0);
    float spread = facing * facing * (a2 - 1.0) + 1.0, grazing = dot(to_eye, halfway);
    return a2 / (4.0 * spread * spread * max(grazing * grazing, 0.1));
}

vec3 lit(vec3 base) {
    vec2 rough_metal = vec2(draw.roughness, draw.metallic);
    if (has(METALLIC_ROUGHNESS)) rough_metal *= texture(metallic_roughness_map, uv_of(METALLIC_ROUGHNESS, uvs)).gb;
    float open = 1.0, gloss = 1.0 - rough_metal.x;
    if (has(OCCLUSION)) open = mix(1.0, texture(occlusion_map, uv_of(OCCLUSION, uvs)).r, strength_of(OCCLUSION));
    vec3 glow = draw.emissive.rgb;
    if (has(EMISSIVE)) glow *= texture(emissive_map, uv_of(EMISSIVE, uvs)).rgb;

    // A leaf's normal is that of its whole bush, from either side.
    float side = gl_FrontFacing || draw.thin != 0 ? 1.0 : -1.0;
    vec3 smooth_normal = normalize(normal), n = side * (has(NORMAL) ? bumped(smooth_normal) : smooth_normal);
    vec3 to_eye = normalize(frame.eye.xyz - position);
    vec3 diffuse = base * (1.0 - rough_metal.y), mirror = mix(vec3(0.04), base, rough_metal.y);
    float facing = max(dot(n, frame.to_sun.xyz), 0.0);

    vec3 sun = (diffuse + mirror * highlight(n, to_eye, rough_metal.x)) * facing;
    vec3 sky = diffuse * ambient(0.5 + 0.5 * n.y);
    vec3 off_surface = side * smooth_normal;
    if (draw.thin != 0) {
        float behind = pow(0.5 - 0.5 * dot(to_eye, frame.to_sun.xyz), 3.0);
        sun = diffuse * (0.2 + 0.6 * facing) + diffuse * sqrt(diffuse) * 1.6 * behind;
        off_surface = 2.0 * frame.to_sun.xyz;
    } else {
        vec3 fresnel = mirror + (1.0 - mirror) * gloss * gloss * pow(1.0 - min(abs(dot(n, to_eye)), 1.0), 5.0);
        float blur = 0.05 + rough_metal.x;
        sky += fresnel * ambient(1.4 * smoothstep(-blur, blur, reflect(-to_eye, n).y));
    }
    return sun * frame.sun_color.rgb * sunlight(position, off_surface) + sky * open + glow;
}

void main() {
    color = has(BASE_COLOR) ? tint * texture(base_color_map, uv_of(BASE_COLOR, uvs)) : tint;
    if (color.a < draw.alpha_cutoff) discard;
    if (draw.unlit == 0) color.rgb = lit(color.rgb);
}
#endif
