#include "report/style.h"

#include <stdlib.h>
#include <unistd.h>

const Style *style_of_output(void) {
    static const Style none = {"", "", "", "", "", {"", "", "", ""}};
    static const Style colours = {"\033[1m",  "\033[2m", "\033[32m",
                                  "\033[31m", "\033[0m", {"\033[1m", "\033[1;36m", "\033[1;33m", "\033[1;31m"}};
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_dumb = !terminal || strcmp(terminal, "dumb") == 0;
    return isatty(STDOUT_FILENO) && !is_dumb && !(refusal && *refusal) ? &colours : &none;
}
