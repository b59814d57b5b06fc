#include "cli/command.h"

const char *command_parse(const CliCommand *command, void *options, const Invocation *invocation, Error *error) {
    Strings operands;
    if (!flags_parse(command->flags, options, invocation->words, invocation->arena, &operands, error)) return NULL;
    if (operands.count == 1) return operands.items[0];
    if (operands.count)
        error_format(error, "%s takes one %s, but got both %s and %s", command->name, command->operands,
                     operands.items[0], operands.items[1]);
    else
        error_format(error, "%s needs a %s", command->name, command->operands);
    return NULL;
}
