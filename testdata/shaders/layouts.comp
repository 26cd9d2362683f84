#version 450
layout(local_size_x = 8, local_size_y = 4) in;
struct Particle { vec3 at; uint age; mat2x3 frame; };
layout(set = 1, binding = 3, std430) readonly buffer Before { ivec2 grid[2][3]; Particle particles[]; } before;
layout(set = 1, binding = 4, std430) buffer After { float sums[]; };
layout(binding = 2, row_major) uniform Step { mat3x4 turn; } pace;
layout(binding = 0, rgba8) uniform writeonly image2D picture;
layout(push_constant) uniform Push { vec2 origin; int count; } push;
void main() {
    sums[push.count] = before.particles[before.grid[1][2].x].frame[1].z + pace.turn[2].w;
    imageStore(picture, ivec2(push.origin), vec4(1));
}
