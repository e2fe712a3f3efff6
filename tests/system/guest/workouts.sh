for program in /bin/workout-*; do
    echo "== $program"
    "$program" || echo "exit status $?"
done
