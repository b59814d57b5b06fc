// The loader's sources and contracts in one file that is quick to read, in place of a build's hundreds of megabytes of
// JSON. Only the program that wrote a digest reads it.
#pragma once

#include "project/load/loader.h"

// Writes what the loader holds, before it is linked. `key` stands for all that this was made from. Only warns if it
// fails.
void digest_write(Loader *loader, const char *path, uint64_t key);

// Fills an empty loader. False, with the loader as it was, unless the file is a digest with that key.
bool digest_read(Loader *loader, const char *path, uint64_t key);
