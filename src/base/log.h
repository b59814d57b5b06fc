// Progress and warnings, a line each, on standard error. Any thread may call these.
#pragma once

#include "base/common.h"

void log_progress(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);
void log_error(const char *format, ...) PRINTF_LIKE(1);

// True if standard error is a terminal on which a line can be redrawn.
bool log_is_live(void);

// Shows lines that the next message replaces. Only for a live log, and they must be fewer than the window's rows.
void log_status(const char *lines);
size_t log_window_rows(void);

// Removes them, if there are any, before something is written to standard output.
void log_clear_status(void);
