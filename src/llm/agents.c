// SmartFuzz's team (3.1 to 3.3). The drafter writes a sequence towards a goal. Then, round by round, the refiner
// reflects on it as a whole, and four checkers on one field each. A checker is asked only about a field that a signal
// or a revert could be the fault of, and only that field is taken from its answer. The rest is the refiner's.
#include <strings.h>

#include "base/thread.h"
#include "llm/format.h"
#include "llm/goal.h"
#include "llm/methods.h"
#include "llm/window.h"
#include "llm/written.h"

PROMPT(agents_drafter);
PROMPT(agents_situation);
PROMPT(agents_refiner);
PROMPT(agents_checked);
PROMPT(agents_function);
PROMPT(agents_argument);
PROMPT(agents_sender);
PROMPT(agents_amount);

enum { STALL_LOOKS = 20 };

static const double TEMPERATURE = 0.6, STALL_SECONDS = 0.25;

typedef struct Team {
    LlmSession *session;
    Goal goal;
    Script script;
    DryRun dry_run; // of the script
    bool has_succeeded, has_given_up;
    unsigned round;
} Team;

typedef struct CheckerAgent {
    const char *role, *prompt, *field;
    Part part;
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
    return check->choice &&
           written_takes_ether(&team->session->menu.sandbox->subject->rules, check->choice->target.function);
}

static json_t *amount_schema(const Menu *menu UNUSED) {
    return schema_of_string();
}

static void take_function(Arena *arena, ScriptLine *line, const json_t *item) {
    line->function = answer_text(arena, item);
}

static void take_arguments(Arena *arena, ScriptLine *line, const json_t *item) {
    line->arguments = written_arguments(arena, item);
}

static void take_sender(Arena *arena, ScriptLine *line, const json_t *item) {
    line->sender = answer_text(arena, item);
}

static void take_amount(Arena *arena, ScriptLine *line, const json_t *item) {
    line->value = answer_text(arena, item);
}

// The function comes first, since it decides what the others may be.
static const CheckerAgent CHECKERS[] = {
    {"function checker", embedded_agents_function_txt, "functions", PART_FUNCTION, lacks_function, menu_function_schema,
     take_function},
    {"argument checker", embedded_agents_argument_txt, "arguments", PART_ARGUMENTS, has_parameters,
     script_arguments_schema, take_arguments},
    {"sender checker", embedded_agents_sender_txt, "senders", PART_SENDER, has_senders, menu_sender_schema,
     take_sender},
    {"amount checker", embedded_agents_amount_txt, "values", PART_VALUE, takes_ether, amount_schema, take_amount},
};

static bool is_needed(const Team *team, const CheckerAgent *checker) {
    FOR_EACH (check, &team->dry_run)
        if (team->dry_run.suspects & checker->part && checker->has_a_say(team, check)) return true;
    return false;
}

// The parts that checkers are to be asked about, as things stand.
static unsigned checked_parts(const Team *team) {
    unsigned parts = 0;
    for (size_t i = 0; i < COUNT_OF(CHECKERS); i++) parts |= is_needed(team, &CHECKERS[i]) ? CHECKERS[i].part : 0;
    return parts;
}

// For the refiner, whose changes to those would be lost. A function that is changed makes a new call.
static const char *describe_checked(const Team *team) {
    Arena *arena = &team->session->scratch;
    const char *fields[COUNT_OF(CHECKERS)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(CHECKERS); i++)
        if (CHECKERS[i].part != PART_FUNCTION && is_needed(team, &CHECKERS[i])) fields[count++] = CHECKERS[i].field;
    if (!count) return "";
    return prompt_fill(arena, embedded_agents_checked_txt,
                       FIELDS({"fields", prompt_list(arena, (Strings){fields, count})}));
}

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

// The answer, which the caller releases.
static json_t *consult(Team *team, const char *role, const char *prompt, json_t *schema) {
    LlmSession *session = team->session;
    Arena *arena = &session->scratch;
    Model *model = session->options.model;
    const char *situation =
        prompt_fill(arena, embedded_agents_situation_txt,
                    FIELDS({"goal", team->goal.text}, {"round", arena_printf(arena, "%u", team->round)},
                           {"script", prompt_fence(arena, script_text(arena, &team->script))},
                           {"feedback", prompt_fence(arena, dry_run_feedback(arena, &team->dry_run))}));
    const char *task =
        prompt_fill(arena, prompt,
                    FIELDS({"goal", team->goal.text}, {"situation", situation}, {"checked", describe_checked(team)},
                           {"format", format_of_calls(arena, model, &session->menu, llm_call_limit(session, 1))},
                           {"values", format_of_values(arena, model, &session->menu)},
                           {"count", arena_printf(arena, "%zu", team->script.count)}));
    return llm_ask(
        session,
        (Question){METHOD_AGENTS, role, {team->goal.entry, 1}, task, schema, TEMPERATURE, window_answer_tokens(model)});
}

// Empty if the agent holds the goal impossible.
static Script ask_for_script(Team *team, const char *role, const char *prompt) {
    static const char *const verdicts[] = {"possible", "impossible"};
    LlmSession *session = team->session;
    json_t *fields = json_pack("{so}", "goal", schema_of_choice((Strings){verdicts, COUNT_OF(verdicts)}));
    json_t *answer = consult(team, role, prompt, script_schema(&session->menu, fields, 0, llm_call_limit(session, 1)));
    team->has_given_up = strcasecmp(answer_text(&session->scratch, json_object_get(answer, "goal")), verdicts[1]) == 0;
    Script script = llm_read_script(session, team->has_given_up ? NULL : answer);
    json_decref(answer);
    return script;
}

static bool name_one_function(const Menu *menu, const ScriptLine *a, const ScriptLine *b) {
    const Choice *choice = menu_find_function(menu, a->function, a->arguments.count);
    return choice && choice == menu_find_function(menu, b->function, b->arguments.count);
}

static bool uses_a_result(Strings texts) {
    FOR_EACH (text, &texts)
        if (strchr(*text, '$')) return true;
    return false;
}

// What names an earlier call by its number belongs with the order.
static void restore(ScriptLine *line, const ScriptLine *old, unsigned parts) {
    if (parts & PART_ARGUMENTS && !uses_a_result(old->arguments)) line->arguments = old->arguments;
    if (parts & PART_SENDER) line->sender = old->sender;
    if (parts & PART_VALUE && !uses_a_result((Strings){&old->value, 1})) line->value = old->value;
}

// A call that was there before keeps the fields that checkers are about to look at. Those that are unchanged are
// matched first, so that a new call is not taken for them.
static void refine(Team *team) {
    Arena *arena = &team->session->scratch;
    const Script *old = &team->script;
    Script script = ask_for_script(team, "refiner", embedded_agents_refiner_txt);
    script.deployments = script.deployments ?: old->deployments;
    unsigned parts = checked_parts(team);
    bool *is_matched = ARENA_ARRAY(arena, bool, script.count), *is_taken = ARENA_ARRAY(arena, bool, old->count);
    for (int is_exact = 1; is_exact >= 0; is_exact--)
        for (size_t i = 0; i < script.count; i++)
            for (size_t j = 0; j < old->count && !is_matched[i]; j++) {
                ScriptLine *line = &script.items[i], kept = old->items[j];
                kept.wait = line->wait;
                if (is_taken[j] ||
                    !(is_exact ? lines_equal(line, &kept) : name_one_function(&team->session->menu, line, &kept)))
                    continue;
                restore(line, &kept, parts);
                is_matched[i] = is_taken[j] = true;
            }
    adopt(team, script);
}

static void check(Team *team, const CheckerAgent *checker) {
    if (!is_needed(team, checker)) return;
    Arena *arena = &team->session->scratch;
    Script script = script_copy(arena, &team->script);
    json_t *schema = schema_of_list(checker->schema(&team->session->menu), script.count, script.count);
    json_t *answer = consult(team, checker->role, checker->prompt, schema_of_field(checker->field, schema));
    const json_t *items = json_object_get(answer, checker->field);
    for (size_t i = 0; i < MIN(script.count, json_array_size(items)); i++)
        if (checker->has_a_say(team, &team->dry_run.items[i]))
            checker->take(arena, &script.items[i], json_array_get(items, i));
    json_decref(answer);
    adopt(team, script);
}

// The search may get there first.
static bool is_finished(Team *team) {
    llm_look(team->session);
    return team->has_succeeded || team->has_given_up || llm_is_over(team->session) ||
           goal_is_reached(&team->goal, &team->session->coverage);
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
