/* Answers the questions in a file, a line of hex for each, for Go to judge. A question
 * is a letter, a little-endian u32 and that many bytes. The sources are included, to
 * reach the field's arithmetic and to take this program's flags. */
#include "../src/ed25519.c" /* NOLINT(bugprone-suspicious-include) */
#include "../src/sha256.c"  /* NOLINT(bugprone-suspicious-include) */
#include "whole_file.h"

static void print(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) printf("%02x", bytes[i]);
}

static void print_number(number n) {
    n = canonical(n);
    for (int i = LIMBS - 1; i >= 0; i--) printf("%08lx", (unsigned long)n.limb[i]);
}

static void answer(int kind, const uint8_t *data, size_t size, abi_sha256_function *fastest) {
    uint8_t hash[64];
    if (kind == '2') {
        abi_sha256(data, size, hash);
        fastest(data, size, hash + 32);
        print(hash, 64);
    } else if (kind == '5') {
        abi_sha512(data, data + 64, size - 64, hash);
        print(hash, 64);
    } else if (kind == 'f') {
        number a = read_number(data), b = read_number(data + 32);
        print_number(add(a, b));
        print_number(subtract(a, b));
        print_number(multiply(a, b));
        print_number(reduce_hash(data));
    } else {
        printf("%s", abi_ed25519_verify(data, data + 32, data + 96, size - 96) ? "true" : "false");
    }
    printf("\n");
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    whole_file file = read_whole_file(argv[1]);
    abi_sha256_function *fastest = abi_sha256_fastest();
    printf("%s\n", fastest == abi_sha256 ? "plain" : "hardware");
    for (size_t at = 0, size; at < file.size; at += 5 + size) {
        size = abi_le32(file.bytes + at + 1);
        /* A block of its own shows a read past the end, and an odd address a misaligned one. */
        uint8_t *copy = malloc(size + 1);
        EXPECT(copy);
        answer(file.bytes[at], memcpy(copy + 1, file.bytes + at + 5, size), size, fastest);
        free(copy);
    }
    free(file.bytes);
    return 0;
}
