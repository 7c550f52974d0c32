# Where each collection's time went. The table comes from: yarv-prof gc --dat > gc.txt

graph = "gc_phases"
table = "gc.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

# Columns, whose names are in the table's first line.
total = 2; allocated = 5; freed = 6; major = 17; number = 18; merged = 19
array phase[7] = [7, 8, 3, 9, 4, 10, 11]
array phase_name[7] = ["wait", "roots", "mark", "weak", "sweep", "compact", "finalize"]
array phase_colour[7] = [grey, sky, blue, purple, orange, yellow, green]

stats table using number name "number" nooutput
stats table using merged name "merged" nooutput
stats table using total name "total" nooutput
stats table using (max(column(allocated), column(freed))) name "pages" nooutput
first = number_min; last = number_max + merged_max

note = merged_max > 1 ? sprintf(" (each bar is the mean of %.0f)", merged_max) : ""
set title "GC phases per collection".note
set xlabel "Collection"
set ylabel "Time (ms)"
set y2label "Heap pages"
set xrange [first - 0.7:last - 0.3]
set yrange [0:max(total_max, 0.001) * 1.1]
set y2range [0:max(pages_max, 5) * 1.1]
set y2tics
set border 11
if (last - first < 12) { set xtics 1 }

middle(x) = column(number) + (column(merged) - 1) / 2.0
half(x) = column(merged) * (rows > 80 ? 0.5 : 0.4)
up_to(n) = sum [p = 1:n] column(phase[p])
dot = rows > 80 ? 0.3 : 0.6

plot for [i = 1:7] table \
         using (middle(0)):(0):(middle(0) - half(0)):(middle(0) + half(0)):(up_to(i - 1)):(up_to(i)) \
         with boxxyerror linecolor rgb phase_colour[i] title phase_name[i], \
     table using (column(major) > 0 ? middle(0) : NaN):(column(total) + total_max * 0.03) \
         with points pointtype 11 pointsize dot * 1.6 linecolor rgb ink title "major", \
     table using (middle(0)):allocated axes x1y2 \
         with linespoints pointtype 7 pointsize dot linecolor rgb red title "pages allocated", \
     table using (middle(0)):freed axes x1y2 \
         with linespoints pointtype 6 pointsize dot dashtype 2 linecolor rgb ink title "pages freed"
