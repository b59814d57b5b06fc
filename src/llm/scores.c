// LLM4Fuzz's four producers (4.3 to 4.5). Each is asked at three temperatures, and its answers are averaged.
#include "llm/methods.h"

PROMPT(scores_complexity);
PROMPT(scores_vulnerability);
PROMPT(scores_invariant);
PROMPT(scores_sequences);

enum { INVARIANT_LIMIT = 8, PLANS_PER_ANSWER = 4, TOKENS_PER_NAME = 24 };

static const double TEMPERATURES[] = {0.9, 0.95, 1};

static json_t *scores_schema(Choices group) {
    json_t *fields = json_object();
    FOR_EACH (choice, &group) json_object_set_new(fields, choice->name, schema_of_score());
    return schema_of_object(fields);
}

// Raises each function's entry in `means` to its mean score. One that got none is left as it was.
static void produce(LlmSession *session, Question question, Choices group, float *means) {
    float *sums = ARENA_ARRAY(&session->scratch, float, group.count);
    unsigned *counts = ARENA_ARRAY(&session->scratch, unsigned, group.count);
    question.method = METHOD_SCORES;
    question.token_limit = TOKENS_PER_NAME * (group.count + 1);
    for (size_t t = 0; t < COUNT_OF(TEMPERATURES); t++) {
        question.temperature = TEMPERATURES[t];
        question.schema = scores_schema(group);
        json_t *answer = llm_ask(session, question);
        for (size_t i = 0; answer && i < group.count; i++) {
            float score;
            if (!answer_score(json_object_get(answer, group.items[i].name), &score)) {
                model_note_slip(session->options.model, SLIP_SHAPE, "");
                continue;
            }
            sums[i] += score;
            counts[i]++;
        }
        json_decref(answer);
    }
    for (size_t i = 0; i < group.count; i++)
        if (counts[i]) means[i] = MAX(means[i], sums[i] / (float)counts[i]);
}

static Choices with_property(Arena *arena, const Choice *property, Choices group) {
    Choice *items = ARENA_ARRAY(arena, Choice, group.count + 1);
    items[0] = *property;
    memcpy(items + 1, group.items, group.count * sizeof(Choice));
    return (Choices){items, group.count + 1};
}

// A function's score for the invariants is its highest for any one of them.
static void rate(LlmSession *session, Choices group, Score score) {
    static const char *const roles[] = {"complexity", "vulnerability", "invariant"};
    static const char *const prompts[] = {embedded_scores_complexity_txt, embedded_scores_vulnerability_txt,
                                          embedded_scores_invariant_txt};
    Arena *arena = &session->scratch;
    const char *names = prompt_list(arena, choices_names(arena, group));
    float *means = ARENA_ARRAY(arena, float, group.count);
    for (size_t i = 0; i < group.count; i++) means[i] = -1;
    if (score == SCORE_INVARIANT && session->menu.properties.count > INVARIANT_LIMIT)
        model_note_slip(session->options.model, SLIP_CUT, "functions are rated only for the first eight properties");
    for (size_t i = 0; i < (score == SCORE_INVARIANT ? MIN(session->menu.properties.count, INVARIANT_LIMIT) : 1); i++) {
        const Choice *property = score == SCORE_INVARIANT ? &session->menu.properties.items[i] : NULL;
        const char *task =
            prompt_fill(arena, prompts[score], FIELDS({"names", names}, {"invariant", property ? property->name : ""}));
        produce(session,
                (Question){.role = roles[score],
                           .focus = property ? with_property(arena, property, group) : group,
                           .task = task},
                group, means);
    }
    Advice advice = {.method = METHOD_SCORES};
    for (size_t i = 0; i < group.count; i++)
        if (means[i] >= 0) vector_push(&advice.ratings, (Rating){group.items[i].target.function, score, means[i]});
    if (advice.ratings.count) session->options.on_advice(session->options.context, advice);
}

static bool read_plan(LlmSession *session, const json_t *item, Plan *plan) {
    Model *model = session->options.model;
    const json_t *names = json_object_get(item, "functions");
    *plan = (Plan){.count = MIN(json_array_size(names), PLAN_LIMIT), .method = METHOD_SCORES};
    if (!plan->count || !answer_score(json_object_get(item, "score"), &plan->score)) {
        model_note_slip(model, SLIP_SHAPE, "");
        return false;
    }
    if (json_array_size(names) > PLAN_LIMIT) model_note_slip(model, SLIP_CUT, "the end of a long order of calls");
    for (size_t i = 0; i < plan->count; i++) {
        const Choice *choice =
            menu_find_function(&session->menu, answer_text(&session->scratch, json_array_get(names, i)), 0);
        if (!choice) {
            model_note_slip(model, SLIP_FUNCTION, "");
            return false;
        }
        plan->functions[i] = choice->target.function;
    }
    return true;
}

static Plan *find_plan(Plan *plans, size_t count, const Plan *wanted) {
    for (size_t index = 0; index < count; index++) {
        Plan *plan = &plans[index];
        bool is_same = plan->count == wanted->count;
        for (size_t i = 0; is_same && i < plan->count; i++) is_same = plan->functions[i] == wanted->functions[i];
        if (is_same) return plan;
    }
    return NULL;
}

static json_t *plans_schema(const Menu *menu) {
    json_t *fields = json_pack("{so so}", "functions", schema_of_list(menu_function_schema(menu), 1, PLAN_LIMIT),
                               "score", schema_of_score());
    return schema_of_field("sequences", schema_of_list(schema_of_object(fields), 1, PLANS_PER_ANSWER));
}

static void add_plans(LlmSession *session, Advice *advice, const json_t *items) {
    Spending *spending = &session->options.model->usage.methods[METHOD_SCORES];
    Plan given[2 * PLANS_PER_ANSWER];
    size_t count = 0;
    if (json_array_size(items) > COUNT_OF(given))
        model_note_slip(session->options.model, SLIP_CUT, "far more sequences than were asked for");
    for (size_t i = 0; i < MIN(json_array_size(items), COUNT_OF(given)); i++) {
        spending->proposals++;
        if (!read_plan(session, json_array_get(items, i), &given[count])) continue;
        spending->valid++;
        count += !find_plan(given, count, &given[count]);
    }
    for (size_t i = 0; i < count; i++) {
        Plan *known = find_plan(advice->plans.items, advice->plans.count, &given[i]);
        if (known)
            known->score += given[i].score;
        else
            vector_push(&advice->plans, given[i]);
    }
}

// An answer that leaves a sequence out gives it 0.
static void plan(LlmSession *session, Choices group) {
    Arena *arena = &session->scratch;
    const char *task = prompt_fill(arena, embedded_scores_sequences_txt,
                                   FIELDS({"names", prompt_list(arena, choices_names(arena, group))}));
    Advice advice = {.method = METHOD_SCORES};
    float answers = 0;
    for (size_t t = 0; t < COUNT_OF(TEMPERATURES); t++) {
        json_t *answer =
            llm_ask(session, (Question){METHOD_SCORES, "sequences", group, task, plans_schema(&session->menu),
                                        TEMPERATURES[t], (size_t)TOKENS_PER_NAME * PLANS_PER_ANSWER * PLAN_LIMIT});
        if (!answer) continue;
        add_plans(session, &advice, json_object_get(answer, "sequences"));
        answers++;
        json_decref(answer);
    }
    FOR_EACH (each, &advice.plans) each->score /= answers;
    session->options.model->usage.methods[METHOD_SCORES].executed += advice.plans.count;
    if (advice.plans.count) session->options.on_advice(session->options.context, advice);
}

bool scores_step(LlmSession *session) {
    Choices group = session->groups.items[session->scored_groups++];
    for (Score score = 0; score < SCORE_COUNT; score++) rate(session, group, score);
    plan(session, group);
    return session->scored_groups < session->groups.count;
}
