// Reads a cooked vertex, as it lies in the pak, and puts it in the world.
layout(location = 0) in vec4 in_position;
layout(location = 1) in vec4 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec4 in_uv0;
layout(location = 4) in vec4 in_uv1;
layout(location = 5) in vec4 in_color;
layout(location = 6) in vec4 in_joints;
layout(location = 7) in vec4 in_weights;
layout(location = 8) in vec4 in_morph0;
layout(location = 9) in vec4 in_morph1;
layout(location = 10) in vec4 in_morph2;
layout(location = 11) in vec4 in_morph3;
layout(location = 12) in mat4 in_world;

uniform sampler2D joints; // 256 matrices in each row

vec4 unpack(int location, vec4 stored) { return stored * draw.scale[location] + draw.bias[location]; }

mat4 joint(float index) {
    int i = draw.first_joint + int(index);
    ivec2 at = ivec2(i % 256 * 4, i / 256);
    return mat4(texelFetch(joints, at, 0), texelFetch(joints, at + ivec2(1, 0), 0),
                texelFetch(joints, at + ivec2(2, 0), 0), texelFetch(joints, at + ivec2(3, 0), 0));
}

mat4 to_world() {
    if (draw.first_joint < 0) return in_world;
    return in_weights.x * joint(in_joints.x) + in_weights.y * joint(in_joints.y) +
           in_weights.z * joint(in_joints.z) + in_weights.w * joint(in_joints.w);
}

vec4 morphed_position() {
    vec4 sum = unpack(0, in_position) + unpack(8, in_morph0) + unpack(9, in_morph1) + unpack(10, in_morph2) +
               unpack(11, in_morph3);
    return vec4(sum.xyz, 1.0);
}

vec4 uv_sets() { return vec4(unpack(3, in_uv0).xy, unpack(4, in_uv1).xy); }
