#version 100
#ifdef GL_ES
precision mediump float;
#endif
varying vec2 uv;
uniform sampler2D texture, other;
uniform samplerCube sampler;
void main() { gl_FragColor = texture2D(texture, uv) + texture2D(other, uv) + textureCube(sampler, uv.xyx); }
