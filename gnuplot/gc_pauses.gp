# How long GC stopped the program each time. Columns: from (ns), to (ns), count.

graph = "gc_pauses"
table = "gc_pauses.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "GC pauses"
set xlabel "Length of the pause"
set ylabel "Pauses"
colour = orange
load here."include/histogram.gp"
