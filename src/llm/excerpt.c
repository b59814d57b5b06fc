#include "llm/excerpt.h"

#include <ctype.h>

#include "llm/prompt.h"

#include "analysis/facts/scope.h"

enum { WHOLE_SIZE = 6000, PIECE_OVERHEAD = 2, LEAST_CUT = 200, COMMENT_SHARE = 8, HEADING_SHARE = 4 };

typedef struct Piece {
    Span span;
    Bytes owner; // its contract's name; empty for a free function
    const char *text;
    bool is_heading; // the comment above that contract
} Piece;

typedef struct Picker {
    Arena *arena;
    const Archive *archive;
    VECTOR(Piece) pieces;
    size_t room;
    bool has_left_out;
} Picker;

Archive archive_new(const Menu *menu) {
    const Project *project = menu->sandbox->subject->project;
    Archive archive = {.menu = menu};
    archive.members = ARENA_ARRAY(&archive.arena, Members, project->contracts.count);
    FOR_EACH (instance, &menu->sandbox->catalog.instances)
        if (instance->contract && !archive.members[instance->contract->index].items)
            archive.members[instance->contract->index] = members_of(&archive.arena, project, instance->contract);
    return archive;
}

void archive_free(Archive *archive) {
    arena_free(&archive->arena);
}

// The lines of comment just above the span, which say what its author meant. They are of whatever starts the line.
static const char *comment_above(Arena *arena, Span span) {
    const Source *source = span.source;
    unsigned first = source_line_at(source, span.offset), line = first;
    const char *end = (const char *)source_line_text(source, first).data;
    if (end + strspn(end, " \t") != (const char *)source->text.data + span.offset) return "";
    for (bool is_in_block = false; line > 1; line--) {
        const char *text = prompt_squeeze(arena, source_line_text(source, line - 1));
        if (!is_in_block && string_starts_with(text, "//")) continue;
        if (!is_in_block && !string_ends_with(text, "*/")) break;
        is_in_block = !strstr(text, "/*");
        if (!is_in_block && !string_starts_with(text, "/*")) break;
    }
    const uint8_t *start = source_line_text(source, line).data;
    return prompt_squeeze(arena, (Bytes){start, (size_t)((const uint8_t *)end - start)});
}

static bool is_picked(const Picker *p, Span span) {
    FOR_EACH (piece, &p->pieces)
        if (piece->span.source == span.source && piece->span.offset == span.offset) return true;
    return false;
}

// One that is too long is left out, unless its start is better than nothing.
static void add_piece(Picker *p, Piece piece, bool may_cut) {
    if (strlen(piece.text) + PIECE_OVERHEAD > p->room) {
        p->has_left_out = true;
        if (!may_cut || p->room < LEAST_CUT) return;
        piece.text = arena_printf(p->arena, "%s ...", string_clip(p->arena, piece.text, p->room * 2 / 3));
    }
    p->room -= strlen(piece.text) + PIECE_OVERHEAD;
    vector_push(&p->pieces, piece);
}

static void pick(Picker *p, Span span, Bytes owner, bool may_cut) {
    const char *text = is_picked(p, span) ? "" : prompt_squeeze(p->arena, span_text(span));
    if (!*text) return;
    if (!string_ends_with(text, "}") && !string_ends_with(text, ";")) text = arena_printf(p->arena, "%s;", text);
    const char *comment = comment_above(p->arena, span);
    if (*comment && strlen(text) + COMMENT_SHARE * strlen(comment) < p->room)
        text = arena_printf(p->arena, "%s\n%s", comment, text);
    else
        p->has_left_out |= *comment != '\0';
    add_piece(p, (Piece){span, owner, text, false}, may_cut);
}

// The comments above a contract and its bases often have the rules that the code is meant to keep. One may take a
// part of the room, and a dependency's are not about this project.
static void pick_headings(Picker *p, const Contract *contract, Map *seen) {
    if (!map_add(seen, contract->index) || !contract->source || contract->source->is_dependency) return;
    const json_t *node = contract_definition(contract);
    Span span = definition_span(&(Definition){node, NULL, contract->source});
    const char *comment = node && !is_picked(p, span) ? comment_above(p->arena, span) : "";
    if (strlen(comment) > p->room / HEADING_SHARE) {
        p->has_left_out = true;
        comment = arena_printf(p->arena, "%s ...", string_clip(p->arena, comment, p->room / HEADING_SHARE));
    }
    if (*comment) add_piece(p, (Piece){span, bytes_of_string(contract->name), comment, true}, false);
    FOR_EACH (parent, &contract->parents) pick_headings(p, *parent, seen);
}

// Also of the libraries and other contracts whose code has been picked.
static void pick_all_headings(Picker *p, Choices focus) {
    Map seen = {0};
    FOR_EACH (choice, &focus) pick_headings(p, choice->target.function->contract, &seen);
    FOR_EACH (contract, &p->archive->menu->sandbox->subject->project->contracts) {
        bool is_shown = false;
        FOR_EACH (piece, &p->pieces)
            is_shown |= piece->span.source == (*contract)->source &&
                        bytes_equal(piece->owner, bytes_of_string((*contract)->name));
        if (is_shown) pick_headings(p, *contract, &seen);
    }
    map_free(&seen);
}

static void pick_routine(Picker *p, const Routine *routine, bool may_cut) {
    if (!routine) return;
    const char *dot = strchr(routine->name, '.');
    pick(p, routine->span, (Bytes){(const uint8_t *)routine->name, dot ? (size_t)(dot - routine->name) : 0}, may_cut);
}

static bool is_mentioned(const Picker *p, const char *name) {
    FOR_EACH (piece, &p->pieces)
        for (const char *at = piece->text; *name && (at = strstr(at, name)); at++)
            if ((at == piece->text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(name)]))
                return true;
    return false;
}

// Variables and types come only if the code so far names them.
static void pick_members(Picker *p, Choices choices, MemberKind kind) {
    const Contract *previous = NULL;
    FOR_EACH (choice, &choices) {
        const Contract *contract = choice->target.function->contract;
        if (contract == previous) continue;
        previous = contract;
        FOR_EACH (member, &p->archive->members[contract->index])
            if (member->kind == kind && (kind == MEMBER_CONSTRUCTOR || is_mentioned(p, member->name)))
                pick(p, member->span, bytes_of_string(member->owner), false);
    }
}

static void pick_callees(Picker *p, const FunctionFacts *facts) {
    FOR_EACH (routine, &facts->reached) pick_routine(p, *routine, false);
}

// What the function calls in other contracts, going by selectors.
static void pick_partners(Picker *p, const FunctionFacts *facts) {
    const Sandbox *sandbox = p->archive->menu->sandbox;
    FOR_EACH (selector, &facts->external_selectors)
        FOR_EACH (function, &sandbox->subject->functions) {
            const FunctionFacts *callee = p->archive->menu->survey->profiles[function->id].facts;
            if (callee && function->abi->selector == *selector) pick_routine(p, callee->definition, false);
        }
}

static void pick_for(Picker *p, Choices focus) {
    FOR_EACH (choice, &focus)
        if (choice->profile->facts) pick_routine(p, choice->profile->facts->definition, true);
    pick_all_headings(p, focus);
    pick_members(p, focus, MEMBER_VARIABLE);
    FOR_EACH (choice, &focus)
        if (choice->profile->facts) pick_callees(p, choice->profile->facts);
    FOR_EACH (choice, &focus)
        if (choice->profile->facts) pick_partners(p, choice->profile->facts);
    FOR_EACH (choice, &focus)
        FOR_EACH (writer, &p->archive->menu->functions) {
            if (!writer->profile->facts || !footprints_meet(&writer->profile->writes, &choice->profile->reads))
                continue;
            pick_routine(p, writer->profile->facts->definition, false);
            pick_callees(p, writer->profile->facts);
        }
    pick_members(p, focus, MEMBER_CONSTRUCTOR);
    pick_members(p, focus, MEMBER_VARIABLE);
    pick_members(p, focus, MEMBER_TYPE);
    pick_all_headings(p, focus);
}

static int compare_places(const void *left, const void *right) {
    const Span *a = &((const Piece *)left)->span, *b = &((const Piece *)right)->span;
    if (a->source != b->source) return strcmp(a->source->name, b->source->name);
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static const char *lay_out(Picker *p) {
    SORT(&p->pieces, compare_places);
    Text text = {0};
    Bytes open = {0};
    FOR_EACH (piece, &p->pieces) {
        if (open.size && !bytes_equal(open, piece->owner)) text_add(&text, "\n}");
        if (text.length) text_add(&text, "\n");
        if (piece->is_heading) text_printf(&text, "%s\n", piece->text);
        if (piece->owner.size && !bytes_equal(open, piece->owner))
            text_printf(&text, "contract %.*s {%s", (int)piece->owner.size, (const char *)piece->owner.data,
                        piece->is_heading ? "" : "\n");
        open = piece->owner;
        if (!piece->is_heading) text_add(&text, piece->text);
    }
    if (open.size) text_add(&text, "\n}");
    vector_free(&p->pieces);
    return text_finish(&text, p->arena);
}

Excerpt excerpt_of(Arena *arena, const Archive *archive, Choices focus, size_t room) {
    const Menu *menu = archive->menu;
    size_t total = 0;
    FOR_EACH (choice, &menu->functions) total += excerpt_size_of(choice);
    Picker p = {arena, archive, .room = room, .has_left_out = total > WHOLE_SIZE};
    if (!p.has_left_out) {
        pick_for(&p, (Choices){menu->properties.items, menu->properties.count});
        pick_for(&p, (Choices){menu->functions.items, menu->functions.count});
    }
    if (p.has_left_out) {
        p.pieces.count = 0;
        p.room = room;
        p.has_left_out = false;
        pick_for(&p, focus);
    }
    return (Excerpt){lay_out(&p), p.has_left_out};
}

size_t excerpt_size_of(const Choice *choice) {
    const FunctionFacts *facts = choice->profile->facts;
    return facts && facts->definition ? facts->definition->span.length : 0;
}
