// Which values of the environment may be secrets. No rule can know, so a doubtful one counts.
#pragma once

#include "project/secrets/secrets.h"

// False for what is short, a path, or made only of flags, ordinary numbers and addresses.
bool value_may_be_secret(const char *variable, const char *value);

// The same for one part of a value that may be a secret, in a form other than its text.
bool part_may_be_secret(const Secret *secret);

// Moves to the value's next part, or from an empty one to the first. False after the last.
bool value_next_part(const char *value, Bytes *part);

// True if half of it is the padding of numbers, as bytes or as digits. Such a piece says nothing of where it is from.
bool is_mostly_padding(Bytes bytes);

// True if the name has a word such as KEY or PASSWORD.
bool name_suggests_secret(const char *variable);
