# The program against GC. Columns: from (s), to (s), percent of that time in GC pauses.

graph = "timeline"
table = "timeline.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

stats table using 1:2 nooutput
set title "Timeline: the program against GC"
set xlabel "Wall time (s)"
set ylabel "Share of the time (%)"
set xrange [STATS_min_x:STATS_max_y]
set yrange [0:100]

plot table using 1:(100):1:2:(0):(100) \
         with boxxyerror fillstyle solid border linecolor rgb sky title "running or waiting", \
     table using 1:3:1:2:(0):3 with boxxyerror linecolor rgb orange title "paused for GC"
