#include "project/codegen.h"

#define IR_STEPS "u" // only drops what is unused

void codegen_apply(Codegen codegen, json_t *settings, Version compiler) {
    if (codegen == CODEGEN_OWN) return;
    json_t *optimizer = json_pack("{sb}", "enabled", false), *yul = json_pack("{sb}", "stackAllocation", true);
    json_object_set_new(settings, "optimizer", optimizer);
    json_object_del(settings, "viaIR");
    if (codegen == CODEGEN_LITERAL_IR) {
        json_object_set_new(settings, "viaIR", json_true());
        json_object_set_new(yul, "optimizerSteps", json_string(IR_STEPS));
    }
    if (compiler >= VERSION(0, 6, 0))
        json_object_set_new(optimizer, "details", json_pack("{sb sO}", "yul", true, "yulDetails", yul));
    json_decref(yul);
}

#define LITERAL(via_ir, steps)                                                                                         \
    {                                                                                                                  \
        "FOUNDRY_OPTIMIZER=false", "FOUNDRY_VIA_IR=" via_ir, "FOUNDRY_COMPILATION_RESTRICTIONS=[]",                    \
            "FOUNDRY_ADDITIONAL_COMPILER_PROFILES=[]", "FOUNDRY_DENY=never", "FOUNDRY_DENY_WARNINGS=false",            \
            "FOUNDRY_OPTIMIZER_DETAILS={peephole=true,inliner=false,jumpdestRemover=true,orderLiterals=false,"         \
            "deduplicate=false,cse=false,constantOptimizer=false,yul=true,yulDetails={stackAllocation=true" steps "}}" \
    }

Strings codegen_for_forge(Codegen codegen) {
    static const char *const plain[] = LITERAL("false", "");
    static const char *const through_ir[] = LITERAL("true", ",optimizerSteps=\"" IR_STEPS "\"");
    return (Strings){codegen == CODEGEN_LITERAL ? plain : through_ir, codegen ? COUNT_OF(plain) : 0};
}
