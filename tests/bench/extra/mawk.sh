# class: float
# packages: mawk
/usr/bin/mawk 'BEGIN {
    for (i = 1; i <= 250000; i++) {
        x = i / 1000
        sum += sin(x) * exp(-x / 100) + sqrt(x) / (1 + log(i))
    }
    printf "%.6e\n", sum
}'
