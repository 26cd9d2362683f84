#version 330 core
struct Material { sampler2D diffuse; sampler2D specular; float shininess; };
uniform Material material;
in vec2 uv; out vec4 c;
void main(){ c = texture(material.diffuse, uv) * material.shininess + texture(material.specular, uv); }
