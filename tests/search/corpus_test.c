#include "search/corpus.h"

#include "check.h"

enum { STEPS = 1200, WORK = 900 };

static CorpusEntry *add_lasting(Corpus *corpus) {
    CorpusEntry *entry = corpus_add(corpus, (Sequence){0}, 0);
    entry->is_lasting = true;
    return entry;
}

static void take_steps(Corpus *corpus) {
    for (int i = 0; i < STEPS; i++) corpus_return(corpus, corpus_take(corpus), WORK);
}

TEST(work_is_shared_by_energy_fitness_and_nearness) {
    Corpus corpus = {.elite_fitness = 2};
    CorpusEntry *plain = add_lasting(&corpus), *elite = add_lasting(&corpus), *nearest = add_lasting(&corpus),
                *energetic = add_lasting(&corpus);
    plain->fitness = 1;
    elite->fitness = 2;
    corpus_set_nearest(&corpus, &(Branch){0}, nearest);
    energetic->energy = 6;
    take_steps(&corpus);
    assert_in_range(plain->picks, 99, 101);
    assert_in_range(elite->picks, 299, 301);
    assert_in_range(nearest->picks, 199, 201);
    assert_in_range(energetic->picks, 599, 601);
    corpus_free(&corpus);
}

TEST(fitness_counts_for_nothing_without_an_elite) {
    Corpus corpus = {0};
    CorpusEntry *plain = add_lasting(&corpus), *fit = add_lasting(&corpus);
    fit->fitness = 100;
    take_steps(&corpus);
    assert_int_equal(plain->picks, fit->picks);
    corpus_free(&corpus);
}

TEST(an_entry_kept_for_its_nearness_goes_when_another_is_nearer) {
    Corpus corpus = {0};
    Branch branch = {0};
    corpus_set_nearest(&corpus, &branch, corpus_add(&corpus, (Sequence){0}, 0));
    CorpusEntry *nearer = corpus_add(&corpus, (Sequence){0}, 0);
    corpus_set_nearest(&corpus, &branch, nearer);
    take_steps(&corpus);
    assert_int_equal(corpus.queue.count, 1);
    assert_int_equal(nearer->picks, STEPS);
    corpus_free(&corpus);
}

TEST(a_claim_ends_when_another_entry_is_nearer_or_a_run_does_not_see_it) {
    Corpus corpus = {0};
    Branch branch = {.near.run = 5, .sides = {{.run = 5}, {.run = 4}}};
    CorpusEntry *entry = add_lasting(&corpus);
    corpus_set_nearest(&corpus, &branch, entry);
    vector_push(&entry->claims, (Claim){&branch.near, &branch});
    for (size_t i = 0; i < 2; i++) vector_push(&entry->claims, (Claim){&branch.sides[i], NULL});
    corpus_check_claims(&corpus, entry, 5);
    assert_int_equal(entry->claims.count, 2);
    corpus_set_nearest(&corpus, &branch, add_lasting(&corpus));
    corpus_check_claims(&corpus, entry, 0);
    assert_int_equal(entry->claims.count, 1);
    assert_ptr_equal(entry->claims.items->sighting, &branch.sides[0]);
    corpus_free(&corpus);
}

TEST(a_large_corpus_retires_its_lightest_quarter) {
    enum { COUNT = 10000 };
    Corpus corpus = {0};
    for (int i = 0; i < COUNT; i++) {
        if (i == 100) assert_false(corpus_retire(&corpus));
        CorpusEntry *entry = add_lasting(&corpus);
        entry->picks = 1;
        entry->weight = entry->due = COUNT - i;
    }
    assert_true(corpus_retire(&corpus));
    corpus_sweep(&corpus);
    assert_int_equal(corpus.queue.count, COUNT - COUNT / 4);
    CorpusEntry *first = corpus_take(&corpus);
    assert_int_equal(first->weight, COUNT / 4 + 1);
    corpus_return(&corpus, first, WORK);
    corpus_free(&corpus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_is_shared_by_energy_fitness_and_nearness),
        cmocka_unit_test(fitness_counts_for_nothing_without_an_elite),
        cmocka_unit_test(an_entry_kept_for_its_nearness_goes_when_another_is_nearer),
        cmocka_unit_test(a_claim_ends_when_another_entry_is_nearer_or_a_run_does_not_see_it),
        cmocka_unit_test(a_large_corpus_retires_its_lightest_quarter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
