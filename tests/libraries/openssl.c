/* OpenSSL: signs the input with a new key, and digests it, also by a provider that it must load. */
#include <spoold/plugin.h>

#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

static bool digest(const char *name, const struct spoold_input *input, struct spoold_output *output)
{
    unsigned char sum[EVP_MAX_MD_SIZE];
    size_t size;
    if (!EVP_Q_digest(NULL, name, NULL, input->data, input->size, sum, &size))
        return false;
    for (size_t i = 0; i < size; i++)
        spoold_printf(output, "%02x", sum[i]);
    return spoold_printf(output, "\n");
}

static bool sign_and_verify(const unsigned char *data, size_t size)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    unsigned char signature[128];
    size_t signature_size = sizeof signature;
    return EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
           EVP_DigestSign(context, signature, &signature_size, data, size) == 1 &&
           EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
           EVP_DigestVerify(context, signature, signature_size, data, size) == 1;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    bool worked = OSSL_PROVIDER_load(NULL, "legacy") && OSSL_PROVIDER_load(NULL, "default") &&
                  digest("SHA256", input, output) && digest("MD4", input, output) &&
                  sign_and_verify((const unsigned char *)input->data, input->size);
    return worked ? SPOOLD_OK : SPOOLD_ERROR;
}

SPOOLD_PLUGIN(.name = "openssl", .process = process);
