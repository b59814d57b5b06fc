// The client's side of TLS 1.2 or later. It trusts the system's authorities, or $SSL_CERT_FILE and $SSL_CERT_DIR.
#pragma once

#include <openssl/bio.h>

#include "base/error.h"

// Puts TLS over a socket's BIO, which the result then owns. The handshake checks who signed the certificate, but not
// whose it is: send nothing before tls_is_for() has said so.
BIO *tls_over(BIO *socket, const char *host);

// After the handshake: true if the certificate names that host or IP address.
bool tls_is_for(BIO *tls, const char *host);

// Fills the error and returns true, if TLS is why this thread's last use of the BIO failed. It takes any BIO.
bool tls_explain(BIO *bio, Error *error);

bool host_is_ip_address(const char *host);
