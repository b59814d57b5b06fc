// Finds the sources that an artifact was built from.
#pragma once

#include "project/load/loader.h"

// Adds to `notes`, an object by source name, what a contract's metadata says of its sources. Returns the metadata,
// which may have been given as an object or as a string; the caller releases it.
json_t *artifact_read_metadata(json_t *notes, Skim metadata);

// Adds the source from the note's "content", or else from the file of that name near the target. Null if there is no
// such file, or if it no longer has the note's "keccak256": its lines would be wrong. A file that has changed
// is added to the loader's list of those. The note may be null.
SourceFile *artifact_add_source(Loader *loader, const char *name, const json_t *note);

// The same for each of the notes.
void artifact_add_sources(Loader *loader, json_t *notes);

// Takes off that list all but one source of a standard-JSON output, and what that imports.
void artifact_forgive_unrelated(Loader *loader, Skim output, const char *source_name);

// False if the list has a file, unless the artifacts are only to be matched with deployed code.
MUST_USE bool artifact_check_current(const Loader *loader, Error *error);

// Gives the compilation the source indices of the forge build that made an artifact, whose own file had `index`.
// False if the builds in the folder `out` do not tell.
bool artifact_find_forge_build(Loader *loader, Compilation *compilation, const char *out, const SourceFile *file,
                               long index);
