uniform sampler2DArrayShadow shadows;

// A position in the finest shadow map that has it: x, y, the map and the depth.
vec4 in_shadow_map(vec3 position, vec3 normal) {
    // Stepping off the surface keeps it from shadowing itself.
    vec3 at = (frame.to_shadow[0] * vec4(position + 2.0 * frame.shadow_texel.x * normal, 1.0)).xyz;
    if (max(abs(at.x), abs(at.y)) < 0.98) return vec4(at.xy, -1.0, at.z) * 0.5 + 0.5;
    at = (frame.to_shadow[1] * vec4(position + 2.0 * frame.shadow_texel.y * normal, 1.0)).xyz;
    return vec4(at.xy, 1.0, min(at.z, 1.0)) * 0.5 + 0.5;
}

// The share of the sun that reaches a surface, with a soft edge.
float sunlight(vec3 position, vec3 normal) {
    vec4 at = in_shadow_map(position, normal);
    vec4 apart = vec4(0.9, 0.4, 0.0, 0.0) / float(textureSize(shadows, 0).x);
    vec4 across = vec4(-apart.y, apart.x, 0.0, 0.0);
    return 0.25 * (texture(shadows, at + apart) + texture(shadows, at - apart) + texture(shadows, at + across) +
                   texture(shadows, at - across));
}
