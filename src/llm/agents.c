// SmartFuzz's team (3.1 to 3.3). The drafter writes a sequence towards a goal. Then, round by round, the refiner
// reflects on it as a whole, and four checkers on one field each. Only an agent's own field is taken from its answer.
#include "base/thread.h"
#include "llm/goal.h"
#include "llm/methods.h"

PROMPT(agents_drafter);
PROMPT(agents_situation);
PROMPT(agents_refiner);
PROMPT(agents_function);
PROMPT(agents_argument);
PROMPT(agents_sender);
PROMPT(agents_amount);

enum { CALLS_PER_DRAFT = 8, TOKENS_PER_CALL = 64, STALL_LOOKS = 20 };

static const double TEMPERATURE = 0.6, STALL_SECONDS = 0.25;

typedef struct Team {
    LlmSession *session;
    Goal goal;
    Script script;
    DryRun dry_run; // of the script
    bool has_succeeded;
    unsigned round;
} Team;

typedef struct CheckerAgent {
    const char *role, *prompt, *field;
    bool (*has_a_say)(const Team *team, const Check *check); // false where the ABI settles the matter
    json_t *(*schema)(const Menu *menu);
    void (*take)(Arena *arena, ScriptLine *line, const json_t *item);
} CheckerAgent;

static bool lacks_function(const Team *team UNUSED, const Check *check) {
    return !check->choice;
}

static bool has_parameters(const Team *team UNUSED, const Check *check) {
    return check->choice && check->choice->target.function->abi->inputs->count;
}

static bool has_senders(const Team *team, const Check *check) {
    return check->choice && team->session->menu.senders.count > 1;
}

static bool takes_ether(const Team *team, const Check *check) {
    return check->choice && check->choice->target.function->abi->mutability == ABI_PAYABLE &&
           rules_send_value(&team->session->menu.sandbox->subject->rules);
}

static json_t *arguments_schema(const Menu *menu UNUSED) {
    return script_arguments_schema();
}

static json_t *amount_schema(const Menu *menu UNUSED) {
    return script_value_schema();
}

static void take_function(Arena *arena, ScriptLine *line, const json_t *item) {
    line->function = answer_text(arena, item);
}

static void take_arguments(Arena *arena, ScriptLine *line, const json_t *item) {
    line->arguments = script_read_arguments(arena, item);
}

static void take_sender(Arena *arena, ScriptLine *line, const json_t *item) {
    line->sender = answer_text(arena, item);
}

static void take_amount(Arena *arena, ScriptLine *line, const json_t *item) {
    line->value = answer_text(arena, item);
}

// The function comes first, since it decides what the others may be.
static const CheckerAgent CHECKERS[] = {
    {"function checker", embedded_agents_function_txt, "functions", lacks_function, menu_function_schema,
     take_function},
    {"argument checker", embedded_agents_argument_txt, "arguments", has_parameters, arguments_schema, take_arguments},
    {"sender checker", embedded_agents_sender_txt, "senders", has_senders, menu_sender_schema, take_sender},
    {"amount checker", embedded_agents_amount_txt, "values", takes_ether, amount_schema, take_amount},
};

// Runs each new state of the script at once, so that the next agent sees what came of it.
static void adopt(Team *team, Script script) {
    LlmSession *session = team->session;
    if (!script.count || scripts_equal(&script, &team->script)) return;
    team->script = script;
    team->dry_run = llm_dry_run(session, METHOD_AGENTS, &team->script);
    team->has_succeeded = kinds_any(team->dry_run.found) || goal_is_reached(&team->goal, &session->dry_runner.coverage);
    if (dry_run_ran(&session->dry_runner, &team->dry_run))
        llm_propose(session, METHOD_AGENTS, team->dry_run.sequence, team->has_succeeded);
}

// The one field of the answer, as a list. The caller releases it.
static json_t *consult(Team *team, const char *role, const char *prompt, const char *field, json_t *schema) {
    LlmSession *session = team->session;
    Arena *arena = &session->scratch;
    const char *situation =
        prompt_fill(arena, embedded_agents_situation_txt,
                    FIELDS({"goal", team->goal.text}, {"round", arena_printf(arena, "%u", team->round)},
                           {"script", prompt_fence(arena, script_text(arena, &team->script))},
                           {"feedback", prompt_fence(arena, dry_run_feedback(arena, &team->dry_run))}));
    const char *task =
        prompt_fill(arena, prompt,
                    FIELDS({"goal", team->goal.text}, {"situation", situation}, {"format", llm_call_format(session)},
                           {"count", arena_printf(arena, "%zu", team->script.count)}));
    json_t *answer = llm_ask(session, (Question){METHOD_AGENTS,
                                                 role,
                                                 {team->goal.entry, 1},
                                                 task,
                                                 schema_of_field(field, schema),
                                                 TEMPERATURE,
                                                 (size_t)(CALLS_PER_DRAFT + 1) * TOKENS_PER_CALL});
    json_t *list = json_incref(json_object_get(answer, field));
    json_decref(answer);
    return list;
}

static Script ask_for_script(Team *team, const char *role, const char *prompt) {
    json_t *calls = consult(team, role, prompt, "calls", script_schema(&team->session->menu, CALLS_PER_DRAFT));
    Script script = script_read(&team->session->scratch, calls);
    json_decref(calls);
    return script;
}

static bool name_one_function(const Menu *menu, const ScriptLine *a, const ScriptLine *b) {
    const Choice *choice = menu_find_function(menu, a->function, a->arguments.count);
    return choice && choice == menu_find_function(menu, b->function, b->arguments.count);
}

// The refiner's field is which calls there are, in what order and when. A call that was there before keeps its
// arguments, sender and amount. Those that are unchanged are matched first, so that a new call is not taken for them.
static void refine(Team *team) {
    const Script *old = &team->script;
    Script script = ask_for_script(team, "refiner", embedded_agents_refiner_txt);
    bool is_matched[SCRIPT_LIMIT] = {0}, is_taken[SCRIPT_LIMIT] = {0};
    for (int is_exact = 1; is_exact >= 0; is_exact--)
        for (size_t i = 0; i < script.count; i++)
            for (size_t j = 0; j < old->count && !is_matched[i]; j++) {
                ScriptLine *line = &script.items[i], kept = old->items[j];
                kept.wait = line->wait;
                if (is_taken[j] ||
                    !(is_exact ? lines_equal(line, &kept) : name_one_function(&team->session->menu, line, &kept)))
                    continue;
                *line = kept;
                is_matched[i] = is_taken[j] = true;
            }
    adopt(team, script);
}

static void check(Team *team, const CheckerAgent *checker) {
    Script script = team->script;
    const Check *checks = team->dry_run.checks;
    bool is_needed = false;
    for (size_t i = 0; i < script.count; i++) is_needed |= checker->has_a_say(team, &checks[i]);
    if (!is_needed) return;
    json_t *items = consult(team, checker->role, checker->prompt, checker->field,
                            schema_of_list(checker->schema(&team->session->menu), script.count, script.count));
    for (size_t i = 0; i < MIN(script.count, json_array_size(items)); i++)
        if (checker->has_a_say(team, &checks[i]))
            checker->take(&team->session->scratch, &script.items[i], json_array_get(items, i));
    json_decref(items);
    adopt(team, script);
}

// The search may get there first.
static bool is_finished(Team *team) {
    llm_look(team->session);
    return team->has_succeeded || llm_is_over(team->session) || goal_is_reached(&team->goal, &team->session->coverage);
}

// What the search is still finding by itself is not worth a request.
static void await_stall(LlmSession *session) {
    for (size_t looks = 0, seen = SIZE_MAX; looks < STALL_LOOKS && seen != session->sequences.count; looks++) {
        seen = session->sequences.count;
        if (!thread_wait(STALL_SECONDS, session->options.stop)) return;
        llm_look(session);
    }
}

bool agents_step(LlmSession *session) {
    Team team = {.session = session};
    await_stall(session);
    if (!goal_choose(session, &team.goal)) return false;
    adopt(&team, ask_for_script(&team, "drafter", embedded_agents_drafter_txt));
    for (team.round = 1;
         team.script.count && team.round <= session->options.model->options.rounds && !is_finished(&team);
         team.round++) {
        Script before = team.script;
        refine(&team);
        for (size_t i = 0; i < COUNT_OF(CHECKERS) && !is_finished(&team); i++) check(&team, &CHECKERS[i]);
        if (scripts_equal(&before, &team.script)) break; // the team has no more ideas
    }
    return true;
}
