#include "llm/listing.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"

enum { SIZE_LIMIT = 16 << 20, SHOWN_MODELS = 8, LOADING_SECONDS = 300 };

static EndpointReply get(Endpoint *endpoint, const char *path, Strings headers) {
    return endpoint_exchange(
        endpoint, path, (HttpRequest){.headers = headers, .seconds = ENDPOINT_CHECK_SECONDS, .size_limit = SIZE_LIMIT});
}

// Ollama lists "llama3" as "llama3:latest", and Gemini puts "models/" before each name.
static bool is_name_of(const char *listed, const char *model) {
    if (string_starts_with(listed, "models/") && string_equal(listed + strlen("models/"), model)) return true;
    return string_starts_with(listed, model) &&
           (!listed[strlen(model)] || string_equal(listed + strlen(model), ":latest"));
}

static const json_t *find_entry(const json_t *entries, const char *field, const char *model) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *listed = json_string_at(json_array_get(entries, i), field);
        if (listed && is_name_of(listed, model)) return json_array_get(entries, i);
    }
    return NULL;
}

// Each server has names of its own for the limits.
static void take_limits(Listing *listing, const json_t *entry) {
    static const char *const windows[] = {"max_model_len",
                                          "context_length",
                                          "context_window",
                                          "max_context_length",
                                          "max_input_tokens",
                                          "inputTokenLimit",
                                          "default_generation_settings.n_ctx"};
    static const char *const outputs[] = {"max_tokens", "max_completion_tokens", "top_provider.max_completion_tokens",
                                          "outputTokenLimit"};
    for (size_t i = 0; i < COUNT_OF(windows) && !listing->window; i++) listing->window = count_at(entry, windows[i]);
    for (size_t i = 0; i < COUNT_OF(outputs) && !listing->output_limit; i++)
        listing->output_limit = count_at(entry, outputs[i]);
}

static void take_limits_at(Endpoint *endpoint, Listing *listing, const char *path, Strings headers) {
    EndpointReply reply = get(endpoint, path, headers);
    take_limits(listing, reply.document);
    endpoint_reply_free(&reply);
}

static void take_ollamas_limits(Endpoint *endpoint, Listing *listing, const char *root) {
    EndpointReply running = get(endpoint, arena_printf(&endpoint->arena, "%s/api/ps", root), (Strings){0});
    listing->is_ollama = json_is_array(json_at(running.document, "models"));
    take_limits(listing, find_entry(json_at(running.document, "models"), "name", endpoint->model));
    endpoint_reply_free(&running);
}

// Ollama settles the window when it loads the model, which a request without a prompt makes it do. It would give up
// loading for a request that waits only as long as a check does.
static void ask_ollama(Endpoint *endpoint, Listing *listing, const char *root) {
    take_ollamas_limits(endpoint, listing, root);
    if (!listing->is_ollama || listing->window) return;
    log_progress("Waiting for %s to load its model", endpoint->url.origin);
    json_t *request = json_pack("{ss}", "model", endpoint->model);
    char *body = json_dumps(request, 0);
    EndpointReply loaded =
        endpoint_exchange(endpoint, arena_printf(&endpoint->arena, "%s/api/generate", root),
                          (HttpRequest){.body = body, .seconds = LOADING_SECONDS, .size_limit = SIZE_LIMIT});
    endpoint_reply_free(&loaded);
    free(body);
    json_decref(request);
    take_ollamas_limits(endpoint, listing, root);
}

// The compatible API is then a folder beside the server's own.
static void ask_own_api(Endpoint *endpoint, Listing *listing, const json_t *entry) {
    Arena *arena = &endpoint->arena;
    const char *folder = strrchr(endpoint->base, '/'), *owner = json_string_at(entry, "owned_by");
    if (!folder) return;
    const char *root = arena_substring(arena, endpoint->base, (size_t)(folder - endpoint->base));
    if (string_equal(folder, "/openai") && endpoint->key) {
        const char *header = arena_printf(arena, "x-goog-api-key: %s", endpoint->key);
        take_limits_at(endpoint, listing, arena_printf(arena, "%s/%s", root, json_string_at(entry, "id")),
                       (Strings){&header, 1});
    } else if (owner && string_equal(owner, "llamacpp")) {
        take_limits_at(endpoint, listing, arena_printf(arena, "%s/props", root), (Strings){0});
    } else {
        ask_ollama(endpoint, listing, root);
    }
}

// A provider with a long list may also take names that are not on it, so there a request decides. A server with one
// model answers to any name, which would hide a mistake.
static bool check_unlisted(const Endpoint *endpoint, const json_t *entries, Error *error) {
    if (!json_array_size(entries) || json_array_size(entries) > SHOWN_MODELS) return true;
    error_format(error, "%s has no model %s, only ", endpoint->url.origin, endpoint->model);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *listed = json_string_at(json_array_get(entries, i), "id");
        if (i) text_add(&error->text, ", ");
        text_add_printable(&error->text, listed ? listed : "");
    }
    return false;
}

static bool find_model(Endpoint *endpoint, Listing *listing, const json_t *entries, Strings headers, Error *error) {
    const json_t *entry = find_entry(entries, "id", endpoint->model);
    if (entry) {
        take_limits(listing, entry);
        if (!listing->window) ask_own_api(endpoint, listing, entry);
        return true;
    }
    // An alias is not listed, nor is a model on a later page.
    if (json_array_size(entries))
        take_limits_at(endpoint, listing,
                       arena_printf(&endpoint->arena, "%s/models/%s", endpoint->base, endpoint->model), headers);
    return listing->window || check_unlisted(endpoint, entries, error);
}

// llama-server answers 503 until it has loaded its model.
static EndpointReply get_list(Endpoint *endpoint, Strings headers) {
    const char *path = arena_printf(&endpoint->arena, "%s/models", endpoint->base);
    for (int waited = 0;; waited++) {
        EndpointReply reply = get(endpoint, path, headers);
        if (reply.http.status != 503 || !strstr(text_string(&reply.http.body), "Loading") || waited == LOADING_SECONDS)
            return reply;
        if (!waited) log_progress("Waiting for %s to load its model", endpoint->url.origin);
        endpoint_reply_free(&reply);
        sleep(1);
    }
}

bool listing_read(Endpoint *endpoint, Listing *listing, Error *error) {
    *listing = (Listing){0};
    const char *lines[] = {"anthropic-version: 2023-06-01", NULL};
    Strings headers = {lines, 0};
    EndpointReply list = get_list(endpoint, headers);
    // Anthropic's list is not part of its compatible API, and takes the key in another way.
    if (endpoint->key && (list.http.status == 400 || list.http.status == 401)) {
        lines[1] = arena_printf(&endpoint->arena, "x-api-key: %s", endpoint->key);
        headers.count = COUNT_OF(lines);
        endpoint_reply_free(&list);
        list = get_list(endpoint, headers);
    }
    bool passes = list.http.ending == HTTP_BROKEN
                      ? FAIL(error, "cannot reach %s: %s", endpoint->url.origin, list.http.fault)
                      : find_model(endpoint, listing, json_at(list.document, "data"), headers, error);
    endpoint_reply_free(&list);
    return passes;
}
