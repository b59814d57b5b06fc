#include "llm/model.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "evm/keccak.h"
#include "llm/answer.h"
#include "llm/listing.h"

enum {
    USUAL_WINDOW = 128000,
    OLLAMAS_WINDOW = 4096, // its least default
    LEAST_WINDOW = 1024,
    USUAL_REASONING = 16384,
    REASONING_LIMIT = 32768,
    CHECK_TOKENS = 16,  // the fewest that every provider takes
    FAILURE_LIMIT = 5,  // in a row, after which a server is given up
    ATTEMPT_LIMIT = 12, // at one request
    WARNED_OF_CACHE = CHAT_ENDING_COUNT + SLIP_COUNT,
    WARNED_OF_LOG,
};

static const double FIRST_WAIT = 0.25, LONGEST_WAIT = 600;

Spending model_usage_total(const ModelUsage *usage) {
    Spending total = {0};
    for (const Spending *part = usage->methods; part < usage->methods + METHOD_COUNT; part++) {
        total.requests += part->requests;
        total.cached += part->cached;
        total.failures += part->failures;
        total.prompt_tokens += part->prompt_tokens;
        total.answer_tokens += part->answer_tokens;
        total.seconds += part->seconds;
        total.proposals += part->proposals;
        total.valid += part->valid;
        total.executed += part->executed;
    }
    return total;
}

static void warn_once(Model *model, unsigned topic, const char *what, const char *detail) {
    if (!(model->warned >> topic & 1)) log_warning("%s%s%s. Fuzzing goes on.", what, *detail ? ": " : "", detail);
    model->warned |= 1u << topic;
}

void model_note_slip(Model *model, Slip slip, const char *detail) {
    static const char *const texts[] = {
        [SLIP_SHAPE] = "the model gave an answer that is not what it was asked for",
        [SLIP_FUNCTION] = "the model proposed a function that cannot be called",
        [SLIP_TYPE] = "the model proposed a call that does not fit the contract",
        [SLIP_WINDOW] = "a question was left out, as it does not fit the model's window (--llm-window)",
        [SLIP_CUT] = "part of a prompt or of an answer was left out",
    };
    warn_once(model, CHAT_ENDING_COUNT + slip, texts[slip], detail);
}

static void warn_of(Model *model, const ChatReply *reply) {
    switch (reply->ending) {
    case CHAT_BUSY: warn_once(model, CHAT_BUSY, "the model's server is busy or failing", reply->fault); break;
    case CHAT_BROKEN: warn_once(model, CHAT_BROKEN, "the model's server has gone", reply->fault); break;
    case CHAT_REFUSED: warn_once(model, CHAT_REFUSED, "the model's server refused a request", reply->fault); break;
    case CHAT_DECLINED: warn_once(model, CHAT_DECLINED, "the model declined to answer", reply->fault); break;
    case CHAT_LATE: warn_once(model, CHAT_LATE, "the model did not answer within --llm-timeout", ""); break;
    case CHAT_OVERFLOW:
        warn_once(model, CHAT_OVERFLOW, "a prompt overflowed the model's window, so prompts are now shorter",
                  reply->fault);
        break;
    case CHAT_CUT_OFF: warn_once(model, CHAT_CUT_OFF, "an answer of the model's was cut off", ""); break;
    case CHAT_TOO_LARGE:
        warn_once(model, CHAT_TOO_LARGE, "an answer of the model's was over 1 MiB, and was dropped", "");
        break;
    case CHAT_NONSENSE: model_note_slip(model, SLIP_SHAPE, ""); break;
    default: break;
    }
}

static void write_log(Model *model, const Query *query, const ChatReply *reply, bool is_cached) {
    if (model->log < 0) return;
    bool has_fault = reply->ending != CHAT_ANSWERED && !*reply->content;
    json_t *entry = json_pack("{ss ss sf ss ss ss sb ss?}", "method", method_name(query->method), "role", query->role,
                              "temperature", query->request.temperature, "system", query->request.system, "prompt",
                              query->request.user, "answer", reply->content, "cached", is_cached, "fault",
                              has_fault ? reply->fault : NULL);
    if (json_dumpfd(entry, model->log, JSON_REAL_PRECISION(3)) != 0 || write(model->log, "\n", 1) != 1)
        warn_once(model, WARNED_OF_LOG, "cannot write to the --llm-log file", strerror(errno));
    json_decref(entry);
}

static uint64_t prompt_tokens_of(const ChatRequest *request) {
    return (strlen(request->system) + strlen(request->user)) / BYTES_PER_TOKEN + 1;
}

void model_share(Model *model, size_t subjects_left) {
    const ModelOptions *options = &model->options;
    Spending spent = model_usage_total(&model->usage);
    uint64_t tokens = spent.prompt_tokens + spent.answer_tokens;
    model->request_limit =
        spent.requests + (options->request_limit - MIN(spent.requests, options->request_limit)) / subjects_left;
    model->token_limit = options->token_limit
                             ? tokens + (options->token_limit - MIN(tokens, options->token_limit)) / subjects_left
                             : UINT64_MAX;
    model->is_spent = false;
}

static uint64_t tokens_left(const Model *model) {
    Spending spent = model_usage_total(&model->usage);
    return model->token_limit - MIN(model->token_limit, spent.prompt_tokens + spent.answer_tokens);
}

// Reasoning gets only what is spare: servers refuse a request whose longest answer would pass the window.
static size_t tokens_for(const Model *model, const ChatRequest *request) {
    uint64_t room = MIN(model->window, tokens_left(model)), needed = prompt_tokens_of(request) + request->token_limit;
    size_t tokens = request->token_limit + MIN(model->reasoning_tokens, room - MIN(room, needed));
    size_t most = model->chat.quirks.output_limit;
    return most ? MIN(tokens, most) : tokens;
}

// A request is sent only if the longest answer to it would stay within the limits.
static bool can_afford(Model *model, const ChatRequest *request) {
    bool has_requests = model_usage_total(&model->usage).requests < model->request_limit;
    if (has_requests && prompt_tokens_of(request) + request->token_limit <= tokens_left(model)) return true;
    log_progress("The model has reached --llm-%s for this contract, and is asked no more.",
                 has_requests ? "tokens" : "requests");
    model->is_spent = true;
    return false;
}

static ChatReply send_counted(Model *model, Arena *arena, Method method, const ChatRequest *request,
                              const atomic_bool *stop) {
    Spending *spending = &model->usage.methods[method];
    double began = clock_seconds();
    ChatReply reply = chat_send(&model->chat, arena, request, stop);
    spending->seconds += clock_seconds() - began;
    spending->requests++;
    // A request that was given up on may still have been worked on, and charged for.
    bool was_read = *reply.content || reply.answer_tokens || reply.ending == CHAT_LATE ||
                    reply.ending == CHAT_TOO_LARGE || reply.ending == CHAT_ABANDONED;
    spending->prompt_tokens += reply.prompt_tokens || !was_read ? reply.prompt_tokens : prompt_tokens_of(request);
    spending->answer_tokens += reply.answer_tokens ? reply.answer_tokens : strlen(reply.content) / BYTES_PER_TOKEN;
    return reply;
}

// The room comes before an answer is cut off, since asking again pays for the prompt and the reasoning twice.
static void allow_reasoning(Model *model, const ChatReply *reply) {
    if (!reply->has_reasoned) return;
    bool needs_more = model->reasoning_tokens && reply->ending == CHAT_CUT_OFF;
    model->reasoning_tokens = MAX(model->reasoning_tokens, needs_more ? REASONING_LIMIT : USUAL_REASONING);
}

// Learns from a reply that was of no use. True if the same prompt is worth sending again.
static bool recover(Model *model, const Query *query, const ChatRequest *sent, const ChatReply *reply,
                    const atomic_bool *stop) {
    if (reply->ending == CHAT_ADAPTED) return true;
    if (reply->ending == CHAT_CUT_OFF && tokens_for(model, &query->request) > sent->token_limit) return true;
    warn_of(model, reply);
    if (reply->ending == CHAT_OVERFLOW)
        model->window = MAX(MIN(model->window, prompt_tokens_of(sent) + sent->token_limit) * 2 / 3, LEAST_WINDOW);
    bool may_pass = reply->ending == CHAT_BUSY || reply->ending == CHAT_BROKEN;
    if (!may_pass && reply->ending != CHAT_LATE && reply->ending != CHAT_REFUSED) return false;
    // A server that names a time to come back is alive.
    if (!reply->retry_after) model->failures_in_a_row++;
    model->is_gone = model->failures_in_a_row >= FAILURE_LIMIT || reply->retry_after > LONGEST_WAIT;
    if (model->is_gone) log_progress("The model's server keeps failing, and is asked no more.");
    // A server that is busy, as with loading its model, gets longer than one that has gone.
    double wait = FIRST_WAIT * pow(reply->ending == CHAT_BUSY ? 4 : 2, model->failures_in_a_row - 1.0);
    return may_pass && !model->is_gone && thread_wait(reply->retry_after > 0 ? reply->retry_after : wait, stop);
}

static json_t *read_answer(const char *content, const Query *query) {
    json_t *answer = answer_extract(content);
    if (answer_fits(answer, query->request.schema)) return answer;
    json_decref(answer);
    return NULL;
}

static json_t *ask_server(Model *model, Arena *arena, const Query *query, const atomic_bool *stop) {
    for (int attempt = 0; attempt < ATTEMPT_LIMIT && !model->is_spent && !model->is_gone && !*stop; attempt++) {
        ChatRequest request = query->request;
        request.token_limit = tokens_for(model, &request);
        if (!can_afford(model, &request)) break;
        ChatReply reply = send_counted(model, arena, query->method, &request, stop);
        json_t *answer = reply.ending == CHAT_ANSWERED ? read_answer(reply.content, query) : NULL;
        if (reply.ending == CHAT_ANSWERED && !answer) reply.ending = CHAT_NONSENSE;
        write_log(model, query, &reply, false);
        allow_reasoning(model, &reply);
        if (*reply.content) model->failures_in_a_row = 0;
        if (answer) return answer;
        model->usage.methods[query->method].failures += reply.ending != CHAT_ABANDONED;
        if (!recover(model, query, &request, &reply, stop)) break;
    }
    return NULL;
}

static const char *cache_path(const Model *model, Arena *arena, const ChatRequest *request) {
    const Endpoint *endpoint = &model->chat.endpoint;
    json_t *key = json_pack("[sssssO?f]", endpoint->url.origin, endpoint->base, endpoint->model, request->system,
                            request->user, request->schema, request->temperature);
    char *text = json_dumps(key, JSON_COMPACT);
    WordText digest = word_hex(keccak(bytes_of_string(text ? text : request->user)), 2 * WORD_SIZE);
    free(text);
    json_decref(key);
    const char *folder = model->options.cache ? model->options.cache : path_in_cache(arena, "answers");
    return path_join(arena, folder, arena_printf(arena, "%s.json", digest.text + 2));
}

json_t *model_ask(Model *model, const Query *query, const atomic_bool *stop) {
    Arena arena = {0};
    Error error = {0};
    const char *path = cache_path(model, &arena, &query->request);
    const char *cached = file_exists(path) ? file_read_text(&arena, path, &error) : NULL;
    json_t *answer = cached ? read_answer(cached, query) : NULL;
    if (answer) {
        model->usage.methods[query->method].cached++;
        write_log(model, query, &(ChatReply){.content = cached}, true);
    } else if ((answer = ask_server(model, &arena, query, stop)) && !json_write(path, answer, &error)) {
        warn_once(model, WARNED_OF_CACHE, "cannot cache the model's answers", error_message(&error));
    }
    error_free(&error);
    arena_free(&arena);
    return answer;
}

// Many servers list their models to anyone, so only a request shows whether the key is right.
static bool check_with_request(Model *model, Error *error) {
    Arena arena = {0};
    const ChatRequest request = {
        .system = "Answer in one word.", .user = "Ready?", .temperature = 1, .token_limit = CHECK_TOKENS};
    ChatReply reply;
    model->chat.seconds = ENDPOINT_CHECK_SECONDS;
    do reply = send_counted(model, &arena, METHOD_NONE, &request, NULL);
    while (reply.ending == CHAT_ADAPTED);
    model->chat.seconds = model->options.seconds;
    allow_reasoning(model, &reply);
    if (reply.ending == CHAT_BUSY) warn_of(model, &reply);
    bool is_refused = reply.ending == CHAT_REFUSED;
    bool is_wrong = is_refused || reply.ending == CHAT_BROKEN || reply.ending == CHAT_NONSENSE;
    if (is_wrong)
        error_format(error, "%s %s: %s", model->chat.endpoint.url.origin,
                     is_refused ? "refused a request" : "did not answer as a chat API does", reply.fault);
    if (is_wrong && (string_starts_with(reply.fault, "HTTP 401") || string_starts_with(reply.fault, "HTTP 403") ||
                     strstr(reply.fault, "API key")))
        text_printf(&error->text, "\nThe key comes from $ASSAY_LLM_KEY, which is %s.",
                    model->options.key ? "set" : "not set");
    arena_free(&arena);
    return !is_wrong;
}

static bool open_log(Model *model, Error *error) {
    const char *path = model->options.log;
    if (path) model->log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return !path || model->log >= 0 || FAIL(error, "cannot write to %s: %s", path, strerror(errno));
}

static size_t choose_window(const ModelOptions *options, const Listing *listing) {
    if (options->window && listing->window && options->window > listing->window)
        log_warning("--llm-window is more than the %zu tokens that the model's server gives it.", listing->window);
    if (options->window) return options->window;
    size_t window = listing->window ? listing->window : listing->is_ollama ? OLLAMAS_WINDOW : USUAL_WINDOW;
    if (!listing->window)
        log_progress("The server does not tell the model's window, so it is taken to be %zu tokens (--llm-window).",
                     window);
    else if (listing->is_ollama)
        log_progress("Ollama gives the model a window of %zu tokens. Start it with $OLLAMA_CONTEXT_LENGTH for more.",
                     window);
    return window;
}

Model *model_open(const ModelOptions *options, Error *error) {
    Model *model = NEW(Model);
    *model = (Model){.options = *options, .usage.name = options->name, .log = -1};
    Listing listing;
    bool is_ready = endpoint_init(&model->chat.endpoint, options->url, options->name, options->key, error) &&
                    listing_read(&model->chat.endpoint, &listing, error) && check_with_request(model, error);
    if (!is_ready) error_prefix(error, "--llm");
    if (!is_ready || !open_log(model, error)) {
        model_close(model);
        return NULL;
    }
    size_t window = choose_window(options, &listing);
    model->window = MAX(window, LEAST_WINDOW);
    model->chat.quirks.output_limit = listing.output_limit;
    return model;
}

void model_close(Model *model) {
    if (!model) return;
    if (model->log >= 0) close(model->log);
    endpoint_free(&model->chat.endpoint);
    quirks_free(&model->chat.quirks);
    free(model);
}
