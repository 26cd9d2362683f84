#version 330 core
in Extra { vec4 glow; } given;
in vec2 uv;
in vec3 normal;
out vec4 color;
struct Light { vec3 at; float reach[2]; };
uniform Light lights[3];
uniform bool lit;
uniform sampler2D unused, kernel, layers[2];
uniform sampler2DArrayShadow shadows;
uniform samplerCube sky;
uniform Frame { float time; };
void main() {
    color = texture(kernel, uv) * time + texture(sky, normal) + texture(layers[1], uv) + given.glow;
    if (lit) color *= texture(shadows, vec4(lights[2].at, lights[1].reach[1]));
}
