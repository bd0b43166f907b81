/* Real assembly: OpenSSL's has tables with expressions, GMP's and x264's have none.
 * routes: preload
 * cflags: -lcrypto -lgmp -lgcrypt -lx264
 * expect: near(total("time", "main", "hashes"), 250_000, 0.2)
 * expect: near(total("time", "main", "encrypts"), 250_000, 0.2)
 * expect: total("time", "main", "signs") > 200_000
 * expect: total("time", "main", "multiplies") > 200_000
 * expect: total("time", "main", "encrypts_with_gcrypt") > 200_000
 * expect: total("time", "main", "encodes") - own("time", "main", "encodes") > 400_000
 * expect: total("time", "[broken stack]") < 5_000
 */
#include "case.h"

#include <gcrypt.h>
#include <gmp.h>
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <x264.h>

static unsigned char in[1 << 16], out[1 << 17];

/* OpenSSL sets itself up at first use, which on a slow machine would be much of the time. */
FRAME void warms_up(void) {
    EVP_Digest(in, 1, out, NULL, EVP_sha512(), NULL);
    EVP_EncryptInit(EVP_CIPHER_CTX_new(), EVP_aes_128_gcm(), in, in);
}

FRAME void hashes(void) {
    FOR_CPU_MS(250) EVP_Digest(in, sizeof in, out, NULL, EVP_sha512(), NULL);
}

FRAME void encrypts(void) {
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length;
    EVP_EncryptInit(context, EVP_aes_128_gcm(), in, in);
    FOR_CPU_MS(250) EVP_EncryptUpdate(context, out, &length, in, sizeof in);
}

FRAME void signs(void) {
    BN_CTX *context = BN_CTX_new();
    BIGNUM *base = BN_new(), *power = BN_new(), *modulus = BN_new(), *result = BN_new();
    BN_rand(base, 2040, 0, 0), BN_rand(power, 2048, 0, 0), BN_rand(modulus, 2048, 0, 1);
    FOR_CPU_MS(250) BN_mod_exp_mont_consttime(result, base, power, modulus, context, NULL);
}

FRAME void multiplies(void) {
    mpz_t number;
    mpz_init(number);
    FOR_CPU_MS(250) mpz_fac_ui(number, 20000);
}

FRAME void encrypts_with_gcrypt(void) {
    gcry_cipher_hd_t cipher;
    gcry_check_version(NULL);
    gcry_cipher_open(&cipher, GCRY_CIPHER_CHACHA20, GCRY_CIPHER_MODE_POLY1305, 0);
    gcry_cipher_setkey(cipher, in, 32);
    gcry_cipher_setiv(cipher, in, 12);
    FOR_CPU_MS(250) {
        gcry_cipher_encrypt(cipher, out, sizeof out, in, sizeof in);
        gcry_md_hash_buffer(GCRY_MD_SHA512, out, in, sizeof in);
    }
}

FRAME void encodes(void) {
    enum { SIDE = 256 };

    x264_param_t settings;
    x264_param_default_preset(&settings, "medium", "zerolatency");
    settings.i_width = settings.i_height = SIDE;
    settings.i_threads = 1;
    settings.i_log_level = X264_LOG_NONE;
    x264_t *encoder = x264_encoder_open(&settings);
    x264_picture_t picture, encoded;
    x264_picture_alloc(&picture, X264_CSP_I420, SIDE, SIDE);
    x264_nal_t *units;
    int unit_count;
    FOR_CPU_MS(500) {
        memcpy(picture.img.plane[0], out + picture.i_pts++ * 777 % sizeof in, SIDE * SIDE);
        x264_encoder_encode(encoder, &units, &unit_count, &picture, &encoded);
    }
}

int main(void) {
    warms_up(), hashes(), encrypts(), signs(), multiplies(), encrypts_with_gcrypt(), encodes();
}
