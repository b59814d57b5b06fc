// The input as what a language model wrote.
#include "llm/answer.h"
#include "llm/deployments.h"
#include "llm/script.h"
#include "sandbox/rule_check.h"
#include "target.h"

enum { CALL_LIMIT = 16 };

static Call deployment_of(const Subject *subject) {
    return (Call){.function = *subject->deployed.items, .sender = subject->rules.actors.deployer};
}

static const Menu *the_menu(void) {
    static Coverage coverage;
    static Survey survey;
    static Menu menu;
    if (menu.sandbox) return &menu;
    Runner *runner = fuzz_runner();
    static Call deployment;
    deployment = deployment_of(runner->sandbox->subject);
    runner_push(runner, &deployment);
    coverage = coverage_new(runner->sandbox->subject->project);
    survey = survey_new(runner->sandbox->subject);
    survey_update(&survey, runner->sandbox, &coverage);
    menu = menu_new(runner->sandbox, &survey);
    return &menu;
}

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    json_t *answer = answer_extract((const char *)input.data);
    float score;
    if (answer_score(json_object_get(answer, "score"), &score)) EXPECT(score >= 0 && score <= 100);
    const Menu *menu = the_menu();
    Runner *runner = fuzz_runner();
    Call deployment = deployment_of(runner->sandbox->subject);
    Sequence chosen;
    bool is_chosen = deployments_read(arena, runner, &chosen, (Sequence){&deployment, 1},
                                      json_object_get(answer, "deployments"), error);
    EXPECT(is_chosen == !error->text.length);
    EXPECT(!rule_broken_in(runner, chosen));
    Script script = script_read(arena, answer, CALL_LIMIT);
    Formulas formulas = {.arena = arena, .sandbox = runner->sandbox};
    FOR_EACH (line, &script) {
        Check check = script_check_line(arena, menu, runner, &formulas, line);
        if (!check.can_run) {
            formulas_note_result(&formulas, NULL, NULL);
            continue;
        }
        AbiValue value;
        EXPECT(abi_decode(arena, &value, check.call.function->abi->inputs, call_arguments(&check.call)));
        FOR_EACH (recipe, &check.call.recipes) {
            EXPECT(recipe->share <= WHOLE_SHARE);
            EXPECT(recipe->place == RECIPE_FOR_VALUE ||
                   recipe->place + recipe_size(recipe) <= call_arguments(&check.call).size);
        }
        Outcome outcome = runner_push(runner, &check.call);
        formulas_note_result(&formulas, &check.call, &outcome);
    }
    script_text(arena, &script);
    json_decref(answer);
}
