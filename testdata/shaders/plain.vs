#version 330 core
in vec3 position;
in vec2 texcoord;
out vec3 normal;
out vec2 uv;
out Extra { vec4 glow; } result;
uniform mat4 mvp;
uniform sampler2D height;
uniform Frame { float time; } frame;
void main() {
    normal = position * frame.time + texture(height, texcoord).xyz;
    uv = texcoord;
    result.glow = vec4(gl_VertexID + gl_InstanceID);
    gl_Position = mvp * vec4(position, 1);
}
