# class: integer
# packages: perl-base
PERL_HASH_SEED=0 /usr/bin/perl -ne '
last if $. > 4000;
$pairs{"$1 $2"}++ while /\b(\w{3,}) (\w)/g;
s/([aeiou])(\w)/\u$2$1/g;
$total += length;
END { print "$total\n", map "$_ $pairs{$_}\n", sort keys %pairs }' /data/text
