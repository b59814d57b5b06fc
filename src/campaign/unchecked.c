#include "campaign/unchecked.h"

// In the contract itself, or in an heir.
static bool is_checked_anywhere(const Checklist *checklist, const Contract *contract, const AbiFunction *abi) {
    FOR_EACH (subject, &checklist->subjects)
        FOR_EACH (function, &(*subject)->functions)
            if (role_is_check(function->role) && string_equal(function->abi->signature, abi->signature) &&
                (subject_is_about(*subject, function->contract) || (*subject)->rules.checks_all_contracts) &&
                (function->contract == contract || contract_inherits(function->contract, contract)))
                return true;
    return false;
}

static void note_disabled(Checklist *checklist) {
    FOR_EACH (subject, &checklist->subjects) {
        FOR_EACH (function, &(*subject)->functions) {
            if (function->role < ROLE_DISABLED || !subject_is_about(*subject, function->contract) ||
                is_checked_anywhere(checklist, function->contract, function->abi))
                continue;
            bool is_chosen = function->role == ROLE_DISABLED;
            checklist_omit(checklist, checklist_name_of(&checklist->arena, function),
                           is_chosen ? "the configuration or --mode does not check it"
                                     : "it is named like a property, so it must take no arguments, and return bool, or "
                                       "int256 to be maximised",
                           is_chosen);
        }
    }
}

static bool is_omitted(const Checklist *checklist, const Contract *contract) {
    FOR_EACH (omission, &checklist->omissions)
        if (string_equal(omission->what, contract->unique_name)) return true;
    return false;
}

// Properties with another tool's prefix, or in a contract that is no harness. An heir answers for what it inherits.
static void note_foreign_properties(Checklist *checklist, const Contract *contract) {
    FOR_EACH (abi, &contract->abi.functions) {
        bool is_named = string_starts_with(abi->name, "echidna_") || string_starts_with(abi->name, "property_");
        if (is_named && abi->outputs->count == 1 && abi->outputs->items->kind == ABI_BOOL &&
            !is_checked_anywhere(checklist, contract, abi))
            checklist_omit(checklist, arena_printf(&checklist->arena, "%s.%s", contract->unique_name, abi->signature),
                           "no suite's rules make it a property", true);
    }
}

// A suite stands in for the audit of what it deploys, and yet may never call it.
static void note_uncalled(Checklist *checklist, const Coverage *coverage, const Contract *contract) {
    bool has_writers = false;
    FOR_EACH (abi, &contract->abi.functions) has_writers |= abi->mutability > ABI_VIEW;
    if (contract->kind != CONTRACT_CONCRETE || contract->is_test_code || !has_writers) return;
    FOR_EACH (ran, coverage)
        if (ran->contract && (ran->contract == contract || contract_inherits(ran->contract, contract)) &&
            coverage_count(ran).instructions_covered)
            return;
    checklist_omit(checklist, contract->unique_name,
                   "a suite has it, and never called it; name it with --contract to fuzz it", true);
}

static void note_stale_filter(Checklist *checklist, const Subject *subject) {
    Rules rules = subject->rules;
    FOR_EACH (entry, &subject->rules.function_filter) {
        rules.function_filter = (Strings){entry, 1};
        bool is_known = rules.filter_excludes;
        FOR_EACH (function, &subject->functions)
            is_known = is_known || rules_pass_filter(&rules, function->contract, function->abi);
        if (!is_known)
            checklist_omit(checklist, *entry, "the configuration lists it, but there is no such function", false);
    }
}

void unchecked_note(Checklist *checklist, const Coverage *coverage, bool is_whole) {
    note_disabled(checklist);
    FOR_EACH (subject, &checklist->subjects) note_stale_filter(checklist, *subject);
    FOR_EACH (contract, &checklist->project->own) {
        if ((*contract)->heir || (*contract)->kind == CONTRACT_INTERFACE || is_omitted(checklist, *contract)) continue;
        bool is_subject = false;
        FOR_EACH (subject, &checklist->subjects) is_subject |= subject_is_about(*subject, *contract);
        if (is_whole || is_subject) note_foreign_properties(checklist, *contract);
        if (is_whole && !is_subject) note_uncalled(checklist, coverage, *contract);
    }
}
