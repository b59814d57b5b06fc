// Bytes as they are stored where they hold a secret: a list of plain pieces and references to variables.
#pragma once

#include "project/project.h"

// Null if the bytes hold no secret.
json_t *secret_pieces_to_json(const Project *project, Bytes data);

typedef enum PiecesReading { PIECES_WHOLE, PIECES_UNSET, PIECES_DAMAGED } PiecesReading;

// Joins such a list, with today's values. The error names a variable that is not set, or has no fitting value.
MUST_USE PiecesReading secret_pieces_from_json(Arena *arena, Bytes *data, const Project *project, const json_t *list,
                                               Error *error);
