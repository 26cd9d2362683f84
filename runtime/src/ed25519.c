/* Verification alone, where every value is public: so this is short and plain, and not
 * constant-time. The curve is -x^2 + y^2 = 1 + d x^2 y^2, modulo p = 2^255 - 19. */
#include "ed25519.h"

#include "bytes.h"
#include "sha512.h"

enum { LIMBS = 8 };

/* 256 bits, the low limb first. Any of them stands for its remainder modulo p. */
typedef struct number {
    uint32_t limb[LIMBS];
} number;

static const number zero = {{0}}, one = {{1}};

/* p */
static const number prime = {
    {0xffffffed, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x7fffffff}};

/* The order of the base point. */
static const number order = {
    {0x5cf5d3ed, 0x5812631a, 0xa2f79cd6, 0x14def9de, 0x00000000, 0x00000000, 0x00000000, 0x10000000}};

/* -121665 / 121666 */
static const number curve_d = {
    {0x135978a3, 0x75eb4dca, 0x4141d8ab, 0x00700a4d, 0x7779e898, 0x8cc74079, 0x2b6ffe73, 0x52036cee}};

/* 2^((p - 1) / 4) */
static const number root_of_minus_one = {
    {0x4a0ea0b0, 0xc4ee1b27, 0xad2fe478, 0x2f431806, 0x3dfbd7a7, 0x2b4d0099, 0x4fc1df0b, 0x2b832480}};

/* The base point has y = 4 / 5, and the even x. */
static const number base_x = {
    {0x8f25d51a, 0xc9562d60, 0x9525a7b2, 0x692cc760, 0xfdd6dc5c, 0xc0a4e231, 0xcd6e53fe, 0x216936d3}};
static const number base_y = {
    {0x66666658, 0x66666666, 0x66666666, 0x66666666, 0x66666666, 0x66666666, 0x66666666, 0x66666666}};

static number read_number(const uint8_t *bytes) {
    number n;
    for (size_t i = 0; i < LIMBS; i++) n.limb[i] = abi_le32(bytes + 4 * i);
    return n;
}

static uint32_t bit(const number *n, int i) { return n->limb[i / 32] >> i % 32 & 1; }

/* Subtracts as integers, and returns the borrow. */
static uint32_t take(number *a, const number *b) {
    uint32_t borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        uint64_t difference = (uint64_t)a->limb[i] - b->limb[i] - borrow;
        a->limb[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> 63);
    }
    return borrow;
}

static int is_below(number a, const number *b) { return take(&a, b) != 0; }

/* Adds back what was carried out of the top, since 2^256 is 38 modulo p. */
static number fold(number n, uint64_t carry) {
    while (carry) {
        carry *= 38;
        for (int i = 0; i < LIMBS; i++, carry >>= 32) n.limb[i] = (uint32_t)(carry += n.limb[i]);
    }
    return n;
}

static number add(number a, number b) {
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++, carry >>= 32) a.limb[i] = (uint32_t)(carry += (uint64_t)a.limb[i] + b.limb[i]);
    return fold(a, carry);
}

static number subtract(number a, number b) {
    static const number wrap = {{38}};
    for (uint32_t borrow = take(&a, &b); borrow;) borrow = take(&a, &wrap);
    return a;
}

static number multiply(number a, number b) {
    uint32_t wide[2 * LIMBS] = {0};
    for (int i = 0; i < LIMBS; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < LIMBS; j++, carry >>= 32) {
            wide[i + j] = (uint32_t)(carry += (uint64_t)a.limb[i] * b.limb[j] + wide[i + j]);
        }
        wide[i + LIMBS] = (uint32_t)carry;
    }
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++, carry >>= 32) {
        a.limb[i] = (uint32_t)(carry += (uint64_t)wide[i + LIMBS] * 38 + wide[i]);
    }
    return fold(a, carry);
}

static number square(number a) { return multiply(a, a); }

static number canonical(number a) {
    while (!is_below(a, &prime)) take(&a, &prime);
    return a;
}

static int equal(number a, number b) {
    a = canonical(subtract(a, b));
    return memcmp(a.limb, zero.limb, sizeof a.limb) == 0;
}

/* a^((p - 5) / 8). The exponent is 2^252 - 3: ones, but for bit 1. */
static number power_for_roots(number a) {
    number n = a;
    for (int i = 250; i >= 0; i--) n = i == 1 ? square(n) : multiply(square(n), a);
    return n;
}

/* Extended coordinates: the point (x / z, y / z), with t = x y / z. */
typedef struct point {
    number x, y, z, t;
} point;

static point point_at(number x, number y) { return (point){x, y, one, multiply(x, y)}; }

/* The formula of RFC 8032, 5.1.4, which holds for any two points, and so doubles too. */
static point sum(const point *p, const point *q) {
    number a = multiply(subtract(p->y, p->x), subtract(q->y, q->x));
    number b = multiply(add(p->y, p->x), add(q->y, q->x));
    number c = multiply(multiply(p->t, q->t), add(curve_d, curve_d));
    number d = multiply(add(p->z, p->z), q->z);
    number e = subtract(b, a), f = subtract(d, c), g = add(d, c), h = add(b, a);
    return (point){multiply(e, f), multiply(g, h), multiply(f, g), multiply(e, h)};
}

/* RFC 8032, 5.1.3. */
static int read_point(const uint8_t *bytes, point *p) {
    number y = read_number(bytes);
    uint32_t odd = bit(&y, 255);
    y.limb[LIMBS - 1] &= 0x7fffffff;
    if (!is_below(y, &prime)) return 0;
    number u = subtract(square(y), one), v = add(multiply(curve_d, square(y)), one);
    number v3 = multiply(square(v), v), uv7 = multiply(u, multiply(square(v3), v));
    number x = multiply(multiply(u, v3), power_for_roots(uv7));
    if (!equal(multiply(v, square(x)), u)) x = multiply(x, root_of_minus_one);
    if (!equal(multiply(v, square(x)), u) || (odd && equal(x, zero))) return 0;
    x = canonical(x);
    *p = point_at(bit(&x, 0) == odd ? x : subtract(zero, x), y);
    return 1;
}

/* Anyone can sign for such a key, and 32 bytes of zeros are one. */
static int has_small_order(point p) {
    for (int i = 0; i < 3; i++) p = sum(&p, &p);
    return equal(p.x, zero);
}

/* The remainder of 512 bits by the order, a bit at a time. */
static number reduce_hash(const uint8_t hash[64]) {
    number n = zero;
    for (int i = 511; i >= 0; i--) {
        for (int j = LIMBS - 1; j > 0; j--) n.limb[j] = n.limb[j] << 1 | n.limb[j - 1] >> 31;
        n.limb[0] = n.limb[0] << 1 | (uint32_t)(hash[i / 8] >> i % 8 & 1);
        if (!is_below(n, &order)) take(&n, &order);
    }
    return n;
}

int abi_ed25519_verify(const uint8_t key[32], const uint8_t signature[64], const uint8_t *message, size_t size) {
    point a, r;
    number s = read_number(signature + 32);
    if (!is_below(s, &order) || !read_point(key, &a) || has_small_order(a) || !read_point(signature, &r)) return 0;

    uint8_t prefix[64], hash[64];
    memcpy(prefix, signature, 32);
    memcpy(prefix + 32, key, 32);
    abi_sha512(prefix, message, size, hash);
    number k = reduce_hash(hash);

    /* [s]B - [k]A, both at once, from the top bit of the order down. */
    point terms[3] = {point_at(base_x, base_y), point_at(subtract(zero, a.x), a.y)}, p = point_at(zero, one);
    terms[2] = sum(&terms[0], &terms[1]);
    for (int i = 252; i >= 0; i--) {
        uint32_t term = bit(&s, i) | bit(&k, i) << 1;
        p = sum(&p, &p);
        if (term) p = sum(&p, &terms[term - 1]);
    }
    return equal(p.x, multiply(r.x, p.z)) && equal(p.y, multiply(r.y, p.z));
}
