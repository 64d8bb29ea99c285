# Counts a SAM stream's fragments by the sequences that they map to, in salmon's eq_classes format.
function tally() {
    if (size) counts[size members]++
    size = 0
    members = ""
    split("", seen)
}
BEGIN { FS = "\t"; sequences = 0 }
/^@SQ/ { number[substr($2, 4)] = sequences; names[sequences++] = substr($2, 4) }
/^@/ { next }
$1 != read { tally(); read = $1 }
# Both mates must be mapped: flags 4 and 8.
int($2 / 4) % 4 == 0 && !($3 in seen) { seen[$3]; size++; members = members "\t" number[$3] }
END {
    tally()
    for (class in counts) classes++
    print sequences "\n" classes + 0
    for (at = 0; at < sequences; at++) print names[at]
    for (class in counts) print class "\t" counts[class]
}
