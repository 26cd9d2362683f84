// The helpers for clips and sounds, with spans for their arrays. abuild/animation.h and
// abuild/adpcm.h say what each does. Include abuild.hpp, not this.
#ifndef ABUILD_CPP_PLAYBACK_HPP
#define ABUILD_CPP_PLAYBACK_HPP

#include "values.hpp"

inline ab_matrix operator*(const ab_matrix &outer, const ab_matrix &inner) noexcept { return ab_matrix_multiply(&outer, &inner); }

namespace abuild {

inline size_t decode(const ab_audio *audio, uint64_t first_frame, span<int16_t> samples) noexcept {
    return ab_audio_decode(audio, first_frame, samples.data(), samples.size());
}

inline size_t decode_adpcm(span<const uint8_t> block, uint32_t channels, uint32_t skip, span<int16_t> samples) noexcept {
    return ab_adpcm_decode(block.data(), block.size(), channels, skip, samples.data(), samples.size());
}

inline size_t sample(const ab_track *track, float seconds, span<float> value) noexcept {
    return ab_track_sample(track, seconds, value.data(), value.size());
}

[[nodiscard]] inline bool pose(const ab_skeleton *skeleton, const ab_clip *clip, float seconds, span<ab_transform> bones) noexcept {
    return ab_skeleton_pose(skeleton, clip, seconds, bones.data(), bones.size()) == AB_OK;
}

[[nodiscard]] inline bool matrices(const ab_skeleton *skeleton, span<const ab_transform> posed, span<ab_matrix> bones) noexcept {
    return ab_skeleton_matrices(skeleton, posed.data(), posed.size(), bones.data(), bones.size()) == AB_OK;
}

[[nodiscard]] inline bool palette(const ab_skeleton *skeleton, span<const ab_matrix> bones, span<ab_matrix> joints) noexcept {
    return ab_skeleton_palette(skeleton, bones.data(), bones.size(), joints.data(), joints.size()) == AB_OK;
}

}  // namespace abuild

#endif
