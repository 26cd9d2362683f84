#version 330
in mat4 m; in vec4 p; layout(location=0) in vec3 q;
void main(){gl_Position=m*p*q.x;}