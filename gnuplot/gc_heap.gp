# The heap after each collection. The table comes from: yarv-prof gc --dat > gc.txt

graph = "gc_heap"
table = "gc.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

# Columns, whose names are in the table's first line.
pages = 14; live = 15; start = 16

stats table using pages name "pages" nooutput
stats table using live name "live" nooutput
stats table using start name "start" nooutput
set xrange [0:max(start_max / 1000, 1e-6) * 1.03]
set yrange [0:max(pages_max, 1) * 1.1]
set y2range [0:max(live_max, 1) * 1.25]

set title "The heap after each collection"
set xlabel "Wall time (s)"
set ylabel "Heap pages" textcolor rgb blue
set y2label "Live slots" textcolor rgb green
set y2tics
set format y2 "%.1s%c"
set border 11
dot = rows > 80 ? 0 : 0.6

plot table using (column(start) / 1000):pages title "heap pages" \
         with linespoints linewidth 2 pointtype 7 pointsize dot linecolor rgb blue, \
     table using (column(start) / 1000):live axes x1y2 title "live slots" \
         with linespoints linewidth 2 pointtype 5 pointsize dot linecolor rgb green
