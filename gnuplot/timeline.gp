# The program against GC. Columns: from (s), to (s), percent of that time in GC pauses.

graph = "timeline"
table = "timeline.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

set title "Timeline: the program against GC"
set xlabel "Wall time (s)"
set ylabel "Share of the time (%)"
set autoscale xfix
set yrange [0:100]

set object rectangle from graph 0, 0 to graph 1, 1 behind fillcolor rgb sky fillstyle solid noborder

plot keyentry with boxes linecolor rgb sky title "running or waiting", \
     table using 1:3:1:2:(0):3 with boxxyerror linecolor rgb orange title "paused for GC"
