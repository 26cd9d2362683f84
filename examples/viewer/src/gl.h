/* OpenGL 3.3's functions, which libGL and libOSMesa both export. */
#ifndef VIEWER_GL_H
#define VIEWER_GL_H

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#endif
