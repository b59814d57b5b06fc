// The curve BLS12-381 (EIP-2537), over blst. A point is its affine coordinates, or all zeros for the one at infinity.
#include <blst.h>

#include "evm/precompiles/functions.h"

enum { ELEMENT_SIZE = 48, PADDED_SIZE = 64, SCALAR_BITS = 256, DISCOUNT_COUNT = 128 };

// The value is the number of field elements in one coordinate.
typedef enum Group { G1 = 1, G2 = 2 } Group;

typedef union Affine {
    blst_p1_affine g1;
    blst_p2_affine g2;
    blst_fp elements[4]; // in the order that they are encoded
} Affine;

// A zeroed one is at infinity.
typedef union Point {
    blst_p2 g2;
    blst_p1 g1;
} Point;

// Thousandths of the price of so many single multiplications.
static const uint16_t DISCOUNTS[][DISCOUNT_COUNT] = {
    [G1 - 1] = {1000, 949, 848, 797, 764, 750, 738, 728, 719, 712, 705, 698, 692, 687, 682, 677, 673, 669, 665,
                661,  658, 654, 651, 648, 645, 642, 640, 637, 635, 632, 630, 627, 625, 623, 621, 619, 617, 615,
                613,  611, 609, 608, 606, 604, 603, 601, 599, 598, 596, 595, 593, 592, 591, 589, 588, 586, 585,
                584,  582, 581, 580, 579, 577, 576, 575, 574, 573, 572, 570, 569, 568, 567, 566, 565, 564, 563,
                562,  561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 551, 550, 549, 548, 547, 547, 546, 545,
                544,  543, 542, 541, 540, 540, 539, 538, 537, 536, 536, 535, 534, 533, 532, 532, 531, 530, 529,
                528,  528, 527, 526, 525, 525, 524, 523, 522, 522, 521, 520, 520, 519},
    [G2 - 1] = {1000, 1000, 923, 884, 855, 832, 812, 796, 782, 770, 759, 749, 740, 732, 724, 717, 711, 704, 699,
                693,  688,  683, 679, 674, 670, 666, 663, 659, 655, 652, 649, 646, 643, 640, 637, 634, 632, 629,
                627,  624,  622, 620, 618, 615, 613, 611, 609, 607, 606, 604, 602, 600, 598, 597, 595, 593, 592,
                590,  589,  587, 586, 584, 583, 582, 580, 579, 578, 576, 575, 574, 573, 571, 570, 569, 568, 567,
                566,  565,  563, 562, 561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 552, 551, 550, 549, 548,
                547,  546,  545, 545, 544, 543, 542, 541, 541, 540, 539, 538, 537, 537, 536, 535, 535, 534, 533,
                532,  532,  531, 530, 530, 529, 528, 528, 527, 526, 526, 525, 524, 524},
};

static size_t point_size(Group group) {
    return (size_t)2 * group * PADDED_SIZE;
}

// False unless each is padded with zeros, and is below the modulus.
static bool read_elements(blst_fp *elements, size_t count, const uint8_t *data) {
    for (size_t i = 0; i < count; i++, data += PADDED_SIZE) {
        uint8_t canonical[PADDED_SIZE] = {0};
        blst_fp_from_bendian(&elements[i], data + PADDED_SIZE - ELEMENT_SIZE);
        blst_bendian_from_fp(canonical + PADDED_SIZE - ELEMENT_SIZE, &elements[i]);
        if (memcmp(canonical, data, PADDED_SIZE) != 0) return false;
    }
    return true;
}

static bool read_on_curve(Group group, Affine *point, const uint8_t *data) {
    return read_elements(point->elements, (size_t)2 * group, data) &&
           (group == G1 ? blst_p1_affine_on_curve(&point->g1) : blst_p2_affine_on_curve(&point->g2));
}

static bool read_in_group(Group group, Affine *point, const uint8_t *data) {
    return read_on_curve(group, point, data) &&
           (group == G1 ? blst_p1_affine_in_g1(&point->g1) : blst_p2_affine_in_g2(&point->g2));
}

static bool give_point(Group group, Arena *arena, Bytes *output, const Point *point) {
    Affine affine;
    group == G1 ? blst_p1_to_affine(&affine.g1, &point->g1) : blst_p2_to_affine(&affine.g2, &point->g2);
    uint8_t *data = precompile_output(arena, output, point_size(group));
    for (size_t i = 0; i < (size_t)2 * group; i++)
        blst_bendian_from_fp(data + (i + 1) * PADDED_SIZE - ELEMENT_SIZE, &affine.elements[i]);
    return true;
}

static Point project(Group group, const Affine *affine) {
    Point point;
    group == G1 ? blst_p1_from_affine(&point.g1, &affine->g1) : blst_p2_from_affine(&point.g2, &affine->g2);
    return point;
}

static void add_to(Group group, Point *sum, Point term) {
    group == G1 ? blst_p1_add_or_double(&sum->g1, &sum->g1, &term.g1)
                : blst_p2_add_or_double(&sum->g2, &sum->g2, &term.g2);
}

static bool add(Group group, Arena *arena, Bytes *output, Bytes input) {
    Affine a, b;
    if (input.size != 2 * point_size(group) || !read_on_curve(group, &a, input.data) ||
        !read_on_curve(group, &b, input.data + point_size(group)))
        return false;
    Point sum = project(group, &a);
    add_to(group, &sum, project(group, &b));
    return give_point(group, arena, output, &sum);
}

static uint64_t msm_price(Group group, Bytes input) {
    uint64_t count = input.size / (point_size(group) + WORD_SIZE), single = group == G1 ? 12000 : 22500;
    return count ? count * single * DISCOUNTS[group - 1][MIN(count, DISCOUNT_COUNT) - 1] / 1000 : 0;
}

// Multi-scalar multiplication.
static bool msm(Group group, Arena *arena, Bytes *output, Bytes input) {
    size_t stride = point_size(group) + WORD_SIZE;
    if (!input.size || input.size % stride) return false;
    Point sum = {0};
    for (; input.size; input = bytes_after(input, stride)) {
        Affine affine;
        if (!read_in_group(group, &affine, input.data)) return false;
        blst_scalar scalar;
        blst_scalar_from_bendian(&scalar, input.data + point_size(group));
        Point term = project(group, &affine);
        group == G1 ? blst_p1_mult(&term.g1, &term.g1, scalar.b, SCALAR_BITS)
                    : blst_p2_mult(&term.g2, &term.g2, scalar.b, SCALAR_BITS);
        add_to(group, &sum, term);
    }
    return give_point(group, arena, output, &sum);
}

static bool map(Group group, Arena *arena, Bytes *output, Bytes input) {
    blst_fp2 element;
    if (input.size != (size_t)group * PADDED_SIZE || !read_elements(element.fp, group, input.data)) return false;
    Point point;
    group == G1 ? blst_map_to_g1(&point.g1, element.fp, NULL) : blst_map_to_g2(&point.g2, &element, NULL);
    return give_point(group, arena, output, &point);
}

#define PRECOMPILE(name, operation, group, price)                                 \
    uint64_t name##_gas(UNUSED Bytes input, UNUSED Fork fork) {                   \
        return price;                                                             \
    }                                                                             \
    bool name##_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) { \
        return operation(group, arena, output, input);                            \
    }

PRECOMPILE(bls_g1_add, add, G1, 375)
PRECOMPILE(bls_g2_add, add, G2, 600)
PRECOMPILE(bls_g1_msm, msm, G1, msm_price(G1, input))
PRECOMPILE(bls_g2_msm, msm, G2, msm_price(G2, input))
PRECOMPILE(bls_g1_map, map, G1, 5500)
PRECOMPILE(bls_g2_map, map, G2, 23800)

uint64_t bls_pairing_gas(Bytes input, UNUSED Fork fork) {
    return 37700 + 32600 * (input.size / (point_size(G1) + point_size(G2)));
}

bool bls_pairing_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    size_t stride = point_size(G1) + point_size(G2);
    if (!input.size || input.size % stride) return false;
    blst_fp12 product = *blst_fp12_one(), factor;
    for (; input.size; input = bytes_after(input, stride)) {
        Affine p, q;
        if (!read_in_group(G1, &p, input.data) || !read_in_group(G2, &q, input.data + point_size(G1))) return false;
        if (blst_p1_affine_is_inf(&p.g1) || blst_p2_affine_is_inf(&q.g2)) continue;
        blst_miller_loop(&factor, &q.g2, &p.g1);
        blst_fp12_mul(&product, &product, &factor);
    }
    blst_final_exp(&product, &product);
    word_store(precompile_output(arena, output, WORD_SIZE), word_of(blst_fp12_is_one(&product)));
    return true;
}
