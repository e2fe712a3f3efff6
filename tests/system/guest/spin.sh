echo "spinning $((6 * 7))"
while :; do :; done
