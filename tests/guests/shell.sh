# An interactive shell. cttyhack finds the console through sysfs and gives the shell job control.
mount -t sysfs sys /sys
echo "Linux $(uname -rm) on Orrery. Leave with exit, or Ctrl-A then X."
cd && setsid cttyhack sh
