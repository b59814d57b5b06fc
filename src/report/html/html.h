// report.html: one page that works offline. It holds the run as JSON, which page.js shows without ever parsing markup.
#pragma once

#include "report/report.h"

void html_print(Text *text, const Report *report);
