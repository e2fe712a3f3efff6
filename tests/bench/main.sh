# Runs the workloads named in $workloads, between markers that the host times.
echo "@@ end boot -"
for name in $(echo "$workloads" | tr , ' '); do
    echo "@@ start $name -"
    sh -e "/workloads/$name.sh" >/tmp/out && sum=$(md5sum </tmp/out | cut -c1-16) || sum=failed
    echo "@@ end $name $sum"
    rm -rf /tmp/*
done
echo "@@ end all -"
