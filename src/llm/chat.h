// The OpenAI-compatible chat API, as llama.cpp's server, Ollama, vLLM and hosted providers offer it.
#pragma once

#include "llm/endpoint.h"
#include "llm/request.h"

typedef struct Chat {
    Endpoint endpoint;
    Quirks quirks;
    double seconds; // to wait for one answer
} Chat;

typedef enum ChatEnding {
    CHAT_ANSWERED,
    CHAT_ADAPTED, // the server refused a part of the request, and the quirks now allow for that
    CHAT_BUSY,    // too many requests, or a fault of the server's that may pass
    CHAT_BROKEN,  // no connection
    CHAT_LATE,
    CHAT_OVERFLOW, // the prompt and the longest answer do not fit the model's window, or what the account may send
    CHAT_REFUSED,  // a wrong key, path or model, or no credit
    CHAT_DECLINED, // the model, or a filter before it, will not answer this prompt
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
    uint64_t prompt_tokens, answer_tokens; // as the server counts them, with any reasoning; 0 if it does not
    double retry_after;
} ChatReply;

// Sends one request. The reply's text is in the arena.
ChatReply chat_send(Chat *chat, Arena *arena, const ChatRequest *request, const atomic_bool *stop);
