#include "campaign/cluster/tls.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/memory.h"

static SSL *session_of(BIO *bio) {
    SSL *session = NULL;
    BIO_get_ssl(bio, &session);
    return session;
}

bool host_is_ip_address(const char *host) {
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

BIO *tls_over(BIO *socket, const char *host) {
    SSL_CTX *context = memory_checked(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_default_verify_paths(context);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    BIO *tls = memory_checked(BIO_new_ssl(context, 1));
    SSL_CTX_free(context);
    // Hosted servers share addresses, and are told apart by name.
    if (!host_is_ip_address(host)) SSL_set_tlsext_host_name(session_of(tls), host);
    return BIO_push(tls, socket);
}

bool tls_is_for(BIO *tls, const char *host) {
    X509 *certificate = SSL_get0_peer_certificate(session_of(tls));
    // To OpenSSL, a name that starts with a dot stands for all its subdomains.
    if (!certificate || *host == '.') return false;
    if (host_is_ip_address(host)) return X509_check_ip_asc(certificate, host, 0) == 1;
    return X509_check_host(certificate, host, 0, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL) == 1;
}

bool tls_explain(BIO *bio, Error *error) {
    const SSL *session = session_of(bio);
    if (!session) return false;
    long verdict = SSL_get_verify_result(session);
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    if (verdict != X509_V_OK)
        error_format(error, "the server's certificate is not trusted: %s ($SSL_CERT_FILE can name your own authority)",
                     X509_verify_cert_error_string(verdict));
    else if (reason)
        error_format(error, "TLS failed: %s", reason);
    return verdict != X509_V_OK || reason;
}
