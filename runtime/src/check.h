/* The checks of abi_size_fault for the parts of models. Each names a field that
 * disagrees with another, or returns NULL. */
#ifndef ABUILD_CHECK_H
#define ABUILD_CHECK_H

#include "payload.h"

const char *abi_audio_fault(const ab_audio *audio);
const char *abi_clip_fault(const ab_clip *clip);
const char *abi_collider_fault(const ab_collider *collider);
const char *abi_level_fault(const ab_level *level);
const char *abi_mesh_fault(const ab_mesh *mesh);
const char *abi_prefab_fault(const ab_prefab *prefab);
const char *abi_shader_fault(const ab_shader *shader);
const char *abi_skeleton_fault(const ab_skeleton *skeleton);

#endif
