# class: integer
# packages: openssl
for digest in sha256 sha512 sha3-256; do
    /usr/bin/openssl dgst "-$digest" /data/text /data/text /data/text
done
key=000102030405060708090a0b0c0d0e0f
/usr/bin/openssl enc -aes-128-cbc -K $key -iv $key -in /data/text
