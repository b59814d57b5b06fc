#include "report/xml.h"

// Only newlines stay as they are: XML cannot hold other control characters, even as references.
void xml_add_text(Text *text, const char *string) {
    for (const char *at = string; *at;) {
        size_t length = strcspn(at, "<>&\"\n");
        text_add_escaped(text, (Bytes){(const uint8_t *)at, length}, "");
        at += length;
        if (!*at) return;
        text_printf(text, *at == '\n' ? "%c" : "&#%d;", *at);
        at++;
    }
}

void xml_add_attribute(Text *text, const char *name, const char *value) {
    text_printf(text, " %s=\"", name);
    xml_add_text(text, value);
    text_add(text, "\"");
}
