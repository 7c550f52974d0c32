# How often collections began. Columns: from (s), to (s), minor and major ones a second.

graph = "gc_frequency"
table = "gc_frequency.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "GC frequency"
set xlabel "Application time (s), which leaves out GC"
set ylabel "Collections a second"
set autoscale xfix
set yrange [0:*]
set style fill solid border linecolor rgb "white"

plot table using 1:3:1:2:(0):3 with boxxyerror linecolor rgb blue title "minor", \
     table using 1:3:1:2:3:($3 + $4) with boxxyerror linecolor rgb orange title "major"
