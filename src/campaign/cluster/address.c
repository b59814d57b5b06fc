#include "campaign/cluster/address.h"

#include <ctype.h>
#include <curl/curl.h>

#include "base/memory.h"

enum { DEFAULT_PORT = 6379, NAME_LIMIT = 64 };

// "" if the URL has no such part, and null if that cannot be decoded.
static const char *part_of(Arena *arena, CURLU *url, CURLUPart part, unsigned flags) {
    char *text = NULL;
    CURLUcode code = curl_url_get(url, part, &text, flags);
    const char *copy = code == CURLUE_URLDECODE ? NULL : arena_string(arena, text ? text : "");
    curl_free(text);
    return copy;
}

static bool is_name(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (length && name[length] && strchr("._-", name[length]))) length++;
    return length && length <= NAME_LIMIT && !name[length];
}

static bool read_parts(Arena *arena, ClusterAddress *address, CURLU *url, Error *error) {
    const char *scheme = part_of(arena, url, CURLUPART_SCHEME, 0), *host = part_of(arena, url, CURLUPART_HOST, 0);
    const char *port = part_of(arena, url, CURLUPART_PORT, 0), *path = part_of(arena, url, CURLUPART_PATH, 0);
    address->is_tls = string_equal(scheme, "rediss");
    address->user = part_of(arena, url, CURLUPART_USER, CURLU_URLDECODE);
    address->password = part_of(arena, url, CURLUPART_PASSWORD, CURLU_URLDECODE);
    if (!(address->is_tls || string_equal(scheme, "redis")) || !*host || !address->user || !address->password ||
        *part_of(arena, url, CURLUPART_QUERY, 0) || *part_of(arena, url, CURLUPART_FRAGMENT, 0))
        return FAIL(error, "expected redis://[USER:PASSWORD@]HOST[:PORT]/NAME, or rediss:// for TLS, with the password "
                           "percent-encoded");
    if (*path != '/' || !is_name(path + 1))
        return FAIL(error, "the URL must end in /NAME, of at most %d letters, digits, dots, dashes and underscores",
                    NAME_LIMIT);
    address->host = *host == '[' ? arena_substring(arena, host + 1, strlen(host) - 2) : host;
    address->port = *port ? (int)strtol(port, NULL, 10) : DEFAULT_PORT;
    address->name = path + 1;
    address->shown = arena_printf(arena, "%s://%s:%d%s", scheme, host, address->port, path);
    return true;
}

bool cluster_address_parse(Arena *arena, ClusterAddress *address, Error *error) {
    CURLU *url = memory_checked(curl_url());
    if (curl_url_set(url, CURLUPART_URL, address->url, CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK)
        curl_url_set(url, CURLUPART_URL, NULL, 0);
    bool is_read = read_parts(arena, address, url, error);
    curl_url_cleanup(url);
    return is_read;
}
