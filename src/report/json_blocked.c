#include "report/json_blocked.h"

#include "report/json_parts.h"

static json_t *obstacle_to_json(const Obstacle *obstacle) {
    json_t *object = json_pack("{ss? sI ss}", "contract", obstacle->contract ? obstacle->contract->name : NULL, "pc",
                               (json_int_t)obstacle->pc, "in", obstacle->function);
    json_object_update_new(object, location_to_json(span_location(obstacle->span)));
    json_t *caller = obstacle->caller.source ? location_to_json(span_location(obstacle->caller)) : NULL;
    json_object_update_new(object,
                           json_pack("{so? ss? ss? so ss? ss?}", "caller", caller, "condition", obstacle->condition,
                                     "operands", obstacle->operands, "steps", strings_to_json(obstacle->steps),
                                     "property", obstacle->check, "trace", obstacle->trace));
    return object;
}

static json_t *reasons_to_json(const Tally *tally) {
    json_t *list = json_array();
    FOR_EACH (reason, &tally->reasons)
        json_array_append_new(list, json_pack("{ss sf sb sb so?}", "reason", reason->text, "share",
                                              tally_share(tally, reason), "caught", reason->is_caught, "deliberate",
                                              reason->is_deliberate, "obstacle",
                                              reason->obstacle ? obstacle_to_json(reason->obstacle) : NULL));
    return list;
}

json_t *functions_to_json(const Statistics *statistics) {
    json_t *list = json_array();
    FOR_EACH (row, &statistics->functions) {
        const Function *function = row->function;
        const Tally *tally = &row->tally;
        const char *success = tally_never_succeeds(tally) ? "never" : tally_seldom_succeeds(tally) ? "seldom" : NULL;
        json_array_append_new(list, json_pack("{ss ss ss sI sI sI ss? so sb}", "contract", function->contract->name,
                                              "function", function->abi->name, "signature", function->abi->signature,
                                              "calls", (json_int_t)tally->calls, "reverts", (json_int_t)tally->reverts,
                                              "successes", (json_int_t)tally_successes(tally), "succeeds", success,
                                              "reasons", reasons_to_json(tally), "declared", function->is_declared));
    }
    return list;
}

json_t *blocked_to_json(const Blocked *blocked) {
    static const char *const names[] = {
        [BLOCKED_BY_BRANCH] = "branch", [BLOCKED_BY_FAILURE] = "failure", [BLOCKED_UNCALLED] = "uncalled"};
    json_t *list = json_array();
    FOR_EACH (code, &blocked->list) {
        json_t *object = json_pack("{ss sI sI}", "by", names[code->blockage], "lines", (json_int_t)code->lines.count,
                                   "instructions", (json_int_t)code->instructions);
        json_object_update_new(object, obstacle_to_json(&code->obstacle));
        json_array_append_new(list, object);
    }
    return list;
}
