# The process's memory over time. The table has a line for each moment, in seconds and MiB:
#     time, resident, outside the heap, heap pages, slots of live objects

graph = "gc_memory"
table = "gc_memory.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

stats table using 1:(max($2, $4)) name "all" nooutput
set xrange [all_min_x:max(all_max_x, all_min_x + 1e-6)]
set yrange [0:max(all_max_y, 1) * 1.1]

set title "Memory over time"
set xlabel "Wall time (s)"
set ylabel "MiB"

plot table using 1:2 title "resident (RSS)" with lines linewidth 2 linecolor rgb ink, \
     table using 1:3 title "malloc, outside the heap" with lines linewidth 2 linecolor rgb orange, \
     table using 1:4 title "heap pages" with lines linewidth 2 linecolor rgb blue, \
     table using 1:5 title "live objects' slots" with lines linewidth 2 linecolor rgb green
