/* FIPS 180-4. With a key in its settings a game hashes all that it loads, so this uses
 * the processor's SHA instructions: on x86 where it finds them, and on ARM where the
 * compiler is told that they are there, since each system has its own way to ask. */
#include "sha256.h"

#include "bytes.h"

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define X86_SHA __attribute__((target("sha,ssse3,sse4.1")))
#include <cpuid.h>
#include <immintrin.h>
#elif defined(_MSC_VER) && !defined(__clang__) && defined(_M_X64) && !defined(_M_ARM64EC)
#define X86_SHA
#include <intrin.h>
#elif defined(__ARM_FEATURE_SHA2) && !defined(__ARM_BIG_ENDIAN)
#define ARM_SHA
#include <arm_neon.h>
#endif

enum { BLOCK = 64 };

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static const uint32_t initial_state[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

typedef void compressor(uint32_t state[8], const uint8_t *data, size_t blocks);

static void hash_with(compressor *compress, const uint8_t *data, size_t size, uint8_t hash[32]) {
    uint32_t state[8];
    uint8_t tail[2 * BLOCK] = {0};
    size_t left = size % BLOCK, tail_size = left < BLOCK - 8 ? BLOCK : 2 * BLOCK;
    memcpy(state, initial_state, sizeof state);
    compress(state, data, size / BLOCK);
    if (left) memcpy(tail, data + (size - left), left);
    tail[left] = 0x80;
    for (size_t i = 0; i < 8; i++) tail[tail_size - 1 - i] = (uint8_t)((uint64_t)size * 8 >> 8 * i);
    compress(state, tail, tail_size / BLOCK);
    for (int i = 0; i < 32; i++) hash[i] = (uint8_t)(state[i / 4] >> (24 - i % 4 * 8));
}

static uint32_t rotate(uint32_t x, int by) { return x >> by | x << (32 - by); }

/* The caller turns the names round, which saves moving eight values in each round. */
#define ROUND(a, b, c, d, e, f, g, h, i)                                                                 \
    (h) += (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((g) ^ ((e) & ((f) ^ (g)))) + w[i] +         \
           round_constants[i];                                                                           \
    (d) += (h);                                                                                          \
    (h) += (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((b) ^ (((a) ^ (b)) & ((b) ^ (c))))

static void compress_plain(uint32_t state[8], const uint8_t *data, size_t blocks) {
    for (; blocks; blocks--, data += BLOCK) {
        uint32_t w[64];
        for (size_t i = 0; i < 16; i++) w[i] = abi_swap32(abi_le32(data + 4 * i));
        for (size_t i = 16; i < 64; i++) {
            uint32_t x = w[i - 15], y = w[i - 2];
            w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] +
                   (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
        }
        uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
        uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
        for (size_t i = 0; i < 64; i += 8) {
            ROUND(a, b, c, d, e, f, g, h, i);
            ROUND(h, a, b, c, d, e, f, g, i + 1);
            ROUND(g, h, a, b, c, d, e, f, i + 2);
            ROUND(f, g, h, a, b, c, d, e, i + 3);
            ROUND(e, f, g, h, a, b, c, d, i + 4);
            ROUND(d, e, f, g, h, a, b, c, i + 5);
            ROUND(c, d, e, f, g, h, a, b, i + 6);
            ROUND(b, c, d, e, f, g, h, a, i + 7);
        }
        const uint32_t sums[8] = {a, b, c, d, e, f, g, h};
        for (size_t i = 0; i < 8; i++) state[i] += sums[i];
    }
}

void abi_sha256(const uint8_t *data, size_t size, uint8_t hash[32]) { hash_with(compress_plain, data, size, hash); }

#if defined(X86_SHA)

X86_SHA static __m128i load(const void *p) { return _mm_loadu_si128((const __m128i *)p); }

X86_SHA static void compress_hardware(uint32_t state[8], const uint8_t *data, size_t blocks) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    __m128i abef = _mm_set_epi32((int)state[0], (int)state[1], (int)state[4], (int)state[5]);
    __m128i cdgh = _mm_set_epi32((int)state[2], (int)state[3], (int)state[6], (int)state[7]);
    for (; blocks; blocks--, data += BLOCK) {
        const __m128i abef_before = abef, cdgh_before = cdgh;
        __m128i w0 = _mm_shuffle_epi8(load(data), big_endian), w1 = _mm_shuffle_epi8(load(data + 16), big_endian);
        __m128i w2 = _mm_shuffle_epi8(load(data + 32), big_endian), w3 = _mm_shuffle_epi8(load(data + 48), big_endian);
        for (size_t i = 0; i < 64; i += 4) {
            __m128i sums = _mm_add_epi32(w0, load(round_constants + i)), next = w0;
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(sums, 0x0e));
            if (i < 48) {
                next = _mm_add_epi32(_mm_sha256msg1_epu32(w0, w1), _mm_alignr_epi8(w3, w2, 4));
                next = _mm_sha256msg2_epu32(next, w3);
            }
            w0 = w1, w1 = w2, w2 = w3, w3 = next;
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    _mm_storeu_si128((__m128i *)(void *)state, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b));
    _mm_storeu_si128((__m128i *)(void *)(state + 4), _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b));
}

/* Every processor with SHA has SSE4.1, but a virtual one may hide either. */
static int has_hardware(void) {
    const unsigned sse41 = 1U << 19, sha = 1U << 29;
#ifdef __GNUC__
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && (c & sse41) && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & sha);
#else
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return highest[0] >= 7 && ((unsigned)basic[2] & sse41) && ((unsigned)extended[1] & sha);
#endif
}

#elif defined(ARM_SHA)

static uint32x4_t load(const uint8_t *p) { return vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(p))); }

static void compress_hardware(uint32_t state[8], const uint8_t *data, size_t blocks) {
    uint32x4_t abcd = vld1q_u32(state), efgh = vld1q_u32(state + 4);
    for (; blocks; blocks--, data += BLOCK) {
        const uint32x4_t abcd_before = abcd, efgh_before = efgh;
        uint32x4_t w0 = load(data), w1 = load(data + 16), w2 = load(data + 32), w3 = load(data + 48);
        for (size_t i = 0; i < 64; i += 4) {
            uint32x4_t sums = vaddq_u32(w0, vld1q_u32(round_constants + i)), previous = abcd;
            uint32x4_t next = i < 48 ? vsha256su1q_u32(vsha256su0q_u32(w0, w1), w2, w3) : w0;
            abcd = vsha256hq_u32(abcd, efgh, sums);
            efgh = vsha256h2q_u32(efgh, previous, sums);
            w0 = w1, w1 = w2, w2 = w3, w3 = next;
        }
        abcd = vaddq_u32(abcd, abcd_before);
        efgh = vaddq_u32(efgh, efgh_before);
    }
    vst1q_u32(state, abcd);
    vst1q_u32(state + 4, efgh);
}

static int has_hardware(void) { return 1; }

#endif

#if defined(X86_SHA) || defined(ARM_SHA)

static void sha256_hardware(const uint8_t *data, size_t size, uint8_t hash[32]) {
    hash_with(compress_hardware, data, size, hash);
}

abi_sha256_function *abi_sha256_fastest(void) { return has_hardware() ? sha256_hardware : abi_sha256; }

#else

abi_sha256_function *abi_sha256_fastest(void) { return abi_sha256; }

#endif
