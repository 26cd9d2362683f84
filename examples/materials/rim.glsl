// Light along a surface's outline.
struct Rim {
    vec3 color;
    float power;
};

vec3 rim_light(vec3 color, float power, vec3 normal, vec3 to_eye) {
    return color * pow(1.0 - max(dot(normal, to_eye), 0.0), power);
}
