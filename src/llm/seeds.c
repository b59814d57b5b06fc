// LLAMA's seeds (IV-A, IV-B3): five layers of prompts, then pre-fuzzing and a ranking.
#include <math.h>

#include "llm/format.h"
#include "llm/methods.h"
#include "llm/window.h"

PROMPT(seeds_summarise);
PROMPT(seeds_infer);
PROMPT(seeds_repair);
PROMPT(seeds_optimise);
PROMPT(seeds_hints);

enum {
    ROUNDS_PER_GROUP = 3,
    SEEDS_PER_ANSWER = 3,
    POOL_LIMIT = 16, // a model that ignores the schema may give more
    OBSERVED_SEQUENCES = 32,
    K_MAX = 8,
};

// Equations 1 and 2. The paper gives no values; an exception is worth a few instructions, and so breaks ties.
static const double LAMBDA = 10, RHO = 0.5;
static const double TEMPERATURE = 0.8;

typedef struct Seed {
    Script script;
    DryRun dry_run;
} Seed;

typedef struct Sowing {
    LlmSession *session;
    Choices group;
    const char *summaries, *hint;
    Seed *items;
    size_t count;
} Sowing;

// Layer 1.
static const char *summarise(LlmSession *session, Choices group) {
    Arena *arena = &session->scratch;
    json_t *fields = json_object();
    FOR_EACH (choice, &group) json_object_set_new(fields, choice->name, schema_of_string());
    const char *task = prompt_fill(arena, embedded_seeds_summarise_txt,
                                   FIELDS({"names", prompt_list(arena, choices_names(arena, group))}));
    json_t *answer = llm_ask(session, (Question){METHOD_SEEDS, "summariser", group, task, schema_of_object(fields), 0.2,
                                                 window_answer_tokens(session->options.model)});
    Text text = {0};
    FOR_EACH (choice, &group) {
        const char *summary = answer_text(arena, json_object_get(answer, choice->name));
        text_printf(&text, "%s%s: ", text.length ? "\n" : "", choice->name);
        text_add_printable(&text, window_clip(session->options.model, arena, summary));
    }
    json_decref(answer);
    return prompt_fence(arena, text_finish(&text, arena));
}

// Layer 5. The file has a line for each shortcoming: "name: hint".
static const char *choose_hint(LlmSession *session, size_t round) {
    Behaviour seen = {0};
    size_t count = session->sequences.count;
    for (size_t i = count - MIN(count, OBSERVED_SEQUENCES); i < count && !llm_is_over(session); i++)
        dry_run_observe(&session->dry_runner, session->sequences.items[i], &seen);
    const char *wanting[5];
    count = 0;
    if (2 * seen.writing <= seen.calls) wanting[count++] = "writes: ";
    if (!seen.paying) wanting[count++] = "ether: ";
    if (10 * seen.calling_out <= seen.calls) wanting[count++] = "calls: ";
    if (seen.depth < 2) wanting[count++] = "depth: ";
    if (2 * seen.reverts > seen.calls) wanting[count++] = "reverts: ";
    if (!count) return "";
    const char *name = wanting[round % count], *hint = strstr(embedded_seeds_hints_txt, name) + strlen(name);
    return arena_substring(&session->scratch, hint, strcspn(hint, "\n") + 1);
}

static json_t *ask_for_calls(Sowing *s, const char *role, const char *task, json_t *schema) {
    return llm_ask(s->session, (Question){METHOD_SEEDS, role, s->group, task, schema, TEMPERATURE,
                                          window_answer_tokens(s->session->options.model)});
}

// Each is of one seed, in an answer that has so many.
static json_t *seed_schema(const LlmSession *session, size_t seeds) {
    return script_schema(&session->menu, json_object(), 1, llm_call_limit(session, seeds));
}

static const char *seed_format(LlmSession *session, size_t seeds) {
    return format_of_calls(&session->scratch, session->options.model, &session->menu, llm_call_limit(session, seeds));
}

static bool can_all_run(const DryRun *dry_run) {
    FOR_EACH (check, dry_run)
        if (!check->can_run) return false;
    return !dry_run->complaint;
}

// Layer 3. The check has mended what the ABI settles. The model gets one chance at the rest, and what is still wrong
// then is left out.
static void repair(Sowing *s, Seed *seed) {
    Arena *arena = &s->session->scratch;
    const char *task = prompt_fill(arena, embedded_seeds_repair_txt,
                                   FIELDS({"script", prompt_fence(arena, script_text(arena, &seed->script))},
                                          {"feedback", prompt_fence(arena, dry_run_feedback(arena, &seed->dry_run))},
                                          {"format", seed_format(s->session, 1)}));
    json_t *answer = ask_for_calls(s, "repairer", task, seed_schema(s->session, 1));
    Seed mended = {.script = llm_read_script(s->session, answer)};
    json_decref(answer);
    if (!mended.script.count) return;
    mended.dry_run = llm_dry_run(s->session, METHOD_SEEDS, &mended.script);
    if (mended.dry_run.sequence.count >= seed->dry_run.sequence.count && !kinds_any(seed->dry_run.found))
        *seed = mended;
}

static bool is_known(const Sowing *s, const Script *script) {
    FOR_EACH (seed, s)
        if (scripts_equal(&seed->script, script)) return true;
    return false;
}

// Layers 2 and 4 differ only in what they ask.
static void sow(Sowing *s, const char *role, const char *task) {
    LlmSession *session = s->session;
    json_t *schema = schema_of_list(seed_schema(session, SEEDS_PER_ANSWER), 1, SEEDS_PER_ANSWER);
    json_t *answer = ask_for_calls(s, role, task, schema_of_field("sequences", schema));
    const json_t *sequences = json_object_get(answer, "sequences");
    if (json_array_size(sequences) > POOL_LIMIT / 2)
        model_note_slip(session->options.model, SLIP_CUT, "far more sequences than were asked for");
    for (size_t i = 0; i < MIN(json_array_size(sequences), POOL_LIMIT / 2) && !llm_is_over(session); i++) {
        Seed seed = {.script = llm_read_script(session, json_array_get(sequences, i))};
        seed.dry_run = llm_dry_run(session, METHOD_SEEDS, &seed.script);
        if (!can_all_run(&seed.dry_run)) repair(s, &seed);
        if (!dry_run_ran(&session->dry_runner, &seed.dry_run) || is_known(s, &seed.script)) continue;
        s->items[s->count++] = seed;
        // A bug need not wait for the ranking, nor be lost by it.
        if (kinds_any(seed.dry_run.found)) llm_propose(session, METHOD_SEEDS, seed.dry_run.sequence, true);
    }
    json_decref(answer);
}

static double score_of(const Seed *seed) {
    return (double)seed->dry_run.instructions + LAMBDA * seed->dry_run.has_exception;
}

static int compare_seeds(const void *left, const void *right) {
    double a = score_of(left), b = score_of(right);
    return (a < b) - (a > b);
}

static void rank(Sowing *s) {
    SORT(s, compare_seeds);
}

bool seeds_step(LlmSession *session) {
    Arena *arena = &session->scratch;
    size_t round = session->seed_rounds / session->groups.count;
    Sowing s = {session, session->groups.items[session->seed_rounds++ % session->groups.count],
                .items = ARENA_ARRAY(arena, Seed, POOL_LIMIT)};
    // The first round comes before the search has shown how it behaves. Later ones have nothing to add without a hint.
    s.hint = round ? choose_hint(session, round - 1) : "";
    if (round && !*s.hint) return false;
    s.summaries = summarise(session, s.group);
    const char *format = seed_format(session, SEEDS_PER_ANSWER);
    sow(&s, "sequencer",
        prompt_fill(arena, embedded_seeds_infer_txt,
                    FIELDS({"summaries", s.summaries}, {"hint", s.hint}, {"format", format})));
    rank(&s);
    if (s.count)
        sow(&s, "optimiser",
            prompt_fill(arena, embedded_seeds_optimise_txt,
                        FIELDS({"script", prompt_fence(arena, script_text(arena, &s.items[0].script))},
                               {"feedback", prompt_fence(arena, dry_run_feedback(arena, &s.items[0].dry_run))},
                               {"hint", s.hint}, {"format", format})));
    rank(&s);
    // The rest are run too, which costs nothing, but stay only if they do something new.
    size_t top = MIN(K_MAX, (size_t)ceil(RHO * (double)s.count));
    for (size_t i = 0; i < s.count; i++)
        if (!kinds_any(s.items[i].dry_run.found))
            llm_propose(session, METHOD_SEEDS, s.items[i].dry_run.sequence, i < top);
    return session->seed_rounds < ROUNDS_PER_GROUP * session->groups.count;
}
