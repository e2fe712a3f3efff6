# class: integer
# packages: zstd
/usr/bin/zstd -3 --single-thread --no-asyncio -c /data/text | /usr/bin/zstd -d --no-asyncio
