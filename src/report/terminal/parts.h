// What the files of this folder share.
#pragma once

#include "report/format.h"
#include "report/style.h"
#include "report/terminal.h"

// As the page has it: never "0%" or "100%" unless that is exact.
WordText percent_text(double part, double whole);

// "Vault.withdraw"
void add_function(Text *text, const Function *function);

// "src/Vault.sol:12"
void add_location(Text *text, Location location);

// The same for a finding, or else its contract and pc.
void add_place(Text *text, const Finding *finding);

// The line with its number.
void add_source_line(Text *text, Location location);

// Numbered, from 1.
void add_steps(Text *text, Strings steps);

// Each of the lines after so many spaces.
void add_indented(Text *text, const char *lines, int indent);

// A file of the run's, as one word of a shell command.
void add_output(Text *text, const Findings *findings, const char *name);

// The summary's short account of what was not reached.
void add_blocked(Text *text, const Statistics *statistics);
