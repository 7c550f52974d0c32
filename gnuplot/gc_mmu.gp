# Minimum mutator utilisation.
# Columns: window (ns), the least percent of any such window outside GC.

graph = "gc_mmu"
table = "gc_mmu.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "Minimum mutator utilisation"
set xlabel "Length of the window"
set ylabel "Least share of any window left to the program (%)"
@duration_axis
set autoscale xfix
set yrange [0:100]
unset key

plot table using 1:2 with filledcurves y = 0 fillstyle transparent solid 0.15 linecolor rgb blue, \
     table using 1:2 with lines linewidth 2 linecolor rgb blue
