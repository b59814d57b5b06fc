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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_is_shared_by_energy_fitness_and_nearness),
        cmocka_unit_test(fitness_counts_for_nothing_without_an_elite),
        cmocka_unit_test(an_entry_kept_for_its_nearness_goes_when_another_is_nearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
