#include "subject/recipe.h"

static uint8_t *place_of(const Call *call, const Recipe *recipe) {
    Bytes rest = bytes_after(call_arguments(call), recipe->place);
    return rest.size >= recipe_size(recipe) ? (uint8_t *)rest.data : NULL;
}

void recipe_write_share(Call *call, const Recipe *recipe, Word whole) {
    Word parts = word_of(WHOLE_SHARE), share = word_of(recipe->share), most = word_mask(recipe->bits);
    Word amount =
        word_add(word_mul(word_div(whole, parts), share), word_div(word_mul(word_mod(whole, parts), share), parts));
    Word sum = word_add(amount, word_sign_extend(word_of((uint32_t)recipe->plus), 32));
    if (word_less(sum, amount) == (recipe->plus < 0)) amount = sum; // unless it wraps
    if (word_less(most, amount)) amount = most;
    uint8_t *place = place_of(call, recipe);
    if (recipe->place == RECIPE_FOR_VALUE) call->value = amount;
    if (place) word_store(place, amount);
}

void recipe_write_signature(const Call *call, const Recipe *recipe, Signature signature) {
    uint8_t *place = place_of(call, recipe);
    if (!place) return;
    if (recipe->kind == RECIPE_SPLIT_SIGNATURE) {
        word_store(place, word_of(signature.v));
        place += WORD_SIZE;
    } else {
        place[SIGNATURE_SIZE - 1] = signature.v;
    }
    word_store(place, signature.r);
    word_store(place + WORD_SIZE, signature.s);
}
