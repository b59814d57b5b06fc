// The input as what a language model wrote.
#include "llm/answer.h"
#include "llm/script.h"
#include "target.h"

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

void fuzz_one(Arena *arena, Bytes input, Error *error UNUSED) {
    json_t *answer = answer_extract((const char *)input.data);
    float score;
    if (answer_score(json_object_get(answer, "score"), &score)) EXPECT(score >= 0 && score <= 100);
    Script script = script_read(arena, json_object_get(answer, "calls"));
    FOR_EACH (line, &script) {
        Check check = script_check_line(arena, the_menu(), line);
        AbiValue value;
        EXPECT(!check.can_run ||
               abi_decode(arena, &value, check.call.function->abi->inputs, call_arguments(&check.call)));
    }
    script_text(arena, &script);
    json_decref(answer);
}
