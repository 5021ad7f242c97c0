#include <openssl/evp.h>
#include <stdio.h>

int main(void)
{
	static unsigned char data[4096], digest[EVP_MAX_MD_SIZE];
	const char *hashes[] = {"SHA1", "SHA256", "SHA512", "SHA3-256", "BLAKE2b512"};
	const char *ciphers[] = {"AES-128-CTR", "AES-256-CBC", "ChaCha20"};
	for (int round = 0; round < 30; round++) {
		int length;
		EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
		if (!EVP_Digest(data, sizeof data, digest, NULL,
				EVP_get_digestbyname(hashes[round % 5]), NULL) ||
		    !EVP_EncryptInit(context, EVP_get_cipherbyname(ciphers[round % 3]), digest,
				     digest) ||
		    !EVP_EncryptUpdate(context, data, &length, data, sizeof data))
			return 1;
		EVP_CIPHER_CTX_free(context);
		printf("%02x%02x\n", digest[0], data[length - 1]);
	}
	return 0;
}
