// The OpenAI-compatible chat API, as llama.cpp's server, Ollama, vLLM and hosted providers offer it.
#pragma once

#include "base/http.h"
#include "base/json.h"

// How the shape of an answer is asked for. A server that refuses one gets the next.
typedef enum AnswerFormat { CONSTRAIN_SCHEMA, CONSTRAIN_JSON, CONSTRAIN_NOTHING } AnswerFormat;

typedef struct Chat {
    Http *http;
    Url url;
    const char *base; // the path before /chat/completions
    const char *model;
    const char *key; // may be null
    double seconds;  // to wait for one answer

    // What this server has turned out to need.
    AnswerFormat constraint;
    bool wants_completion_tokens, refuses_temperature;

    Arena arena;
} Chat;

typedef struct ChatRequest {
    const char *system, *user;
    const json_t *schema; // may be null
    double temperature;
    size_t token_limit; // of the answer
} ChatRequest;

typedef enum ChatEnding {
    CHAT_ANSWERED,
    CHAT_ADAPTED, // the server refused an option, which the next request leaves out
    CHAT_BUSY,    // too many requests, or a fault of the server's that may pass
    CHAT_BROKEN,  // no connection
    CHAT_LATE,
    CHAT_OVERFLOW, // the prompt does not fit the model's window
    CHAT_REFUSED,  // a wrong key, path or model
    CHAT_CUT_OFF,
    CHAT_TOO_LARGE,
    CHAT_NONSENSE,
    CHAT_ABANDONED,
    CHAT_ENDING_COUNT,
} ChatEnding;

// The key is blanked out of all its text.
typedef struct ChatReply {
    ChatEnding ending;
    const char *content;                   // as the model wrote it; "" if there is none
    const char *fault;                     // one line of safe text, unless it was answered
    bool has_reasoned;                     // so it needs many more tokens than its answer takes
    uint64_t prompt_tokens, answer_tokens; // as the server counts them; 0 if it does not
    double retry_after;
} ChatReply;

// The URL is the API's base, such as http://127.0.0.1:8080/v1. Free the chat even if this fails.
MUST_USE bool chat_init(Chat *chat, const char *url, const char *model, const char *key, Error *error);
void chat_free(Chat *chat);

// Fails if the server cannot be reached, or says that it lacks the model. Gives the model's window in
// tokens, or 0 if the server does not tell. A server that is merely slow passes.
MUST_USE bool chat_check_listing(Chat *chat, size_t *window, Error *error);

// Sends one request. The reply's text is in the arena.
ChatReply chat_send(Chat *chat, Arena *arena, const ChatRequest *request, const atomic_bool *stop);

// How long a check before fuzzing waits for an answer.
static const double CHAT_CHECK_SECONDS = 4;
