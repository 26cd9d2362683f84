/* A game looks resources up by a slot's indices, and hands the text to a driver
 * with its length. */
#include "check.h"

const char *abi_shader_fault(const ab_shader *shader) {
    const ab_shader_stage *stages = ab_shader_stages(shader);
    if (shader->stages.count == 0) return "Shader.stages";
    for (uint32_t i = 0; i < shader->stages.count; i++) {
        const ab_shader_slot *slots = ab_shader_stage_slots(&stages[i]);
        unsigned stage = stages[i].stage;
        int is_spirv = shader->language == AB_SHADER_LANGUAGE_SPIRV;
        if (stage == 0 || (stage & (stage - 1)) != 0) return "ShaderStage.stage";
        if (is_spirv && stages[i].spirv.count == 0) return "ShaderStage.spirv";
        if (!is_spirv && stages[i].text.count == 0) return "ShaderStage.text";
        for (uint32_t j = 0; j < stages[i].slots.count; j++) {
            if (slots[j].resource >= shader->resources.count) return "ShaderSlot.resource";
            if (slots[j].sampler < -1 || slots[j].sampler >= (int64_t)shader->resources.count) return "ShaderSlot.sampler";
        }
    }
    return NULL;
}
